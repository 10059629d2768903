// Package rollout restarts the workloads whose Pods lack the policy's timers, one at a time.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

// Result is what became of a workload.
type Result string

// The results. Failed and CannotRestart are findings.
const (
	// Pending means that the workload has not been touched.
	Pending Result = "Pending"
	// Restarted means that it runs with the policy's timers.
	Restarted Result = "Restarted"
	// Current means that something else gave it the policy's timers during the run.
	Current Result = "Current"
	// Deleted means that it was deleted during the run, or just before it.
	Deleted Result = "Deleted"
	// Failed means that the run halted here.
	Failed Result = "Failed"
	// CannotRestart means that it is paused, has a partition, is a bare or static Pod, or needs `--evict`. Or a dry run is
	// refused, as by a full quota or another webhook. Or a rule selects it by a label that a new Pod does not start with. Or
	// the webhook leaves its namespace out, which `rollout` sees if it may list mutating webhook configurations. Or a new Pod
	// could lead beside an old one. The message says what to do, and the run goes on.
	CannotRestart Result = "CannotRestart"
)

// Step is one workload of a plan.
type Step struct {
	workload.Workload
	Result Result `json:"result"`
	// Message says why the workload failed or cannot be restarted, and what to do.
	Message string `json:"message,omitempty"`
	// Warning is set if the workload's own strategy stops all of its Pods at once.
	Warning string `json:"warning,omitempty"`

	rows []*status.Row
	// needsEviction is set if a new revision would not restart the workload's Pods.
	needsEviction bool
	// isOtherKind is set if the workload is not a Deployment, a StatefulSet or a DaemonSet.
	isOtherKind bool
}

// CanEvict reports whether the step cannot be restarted, and could be tried with Plan.AllowEviction.
func (s *Step) CanEvict() bool {
	return s.needsEviction && s.Result == CannotRestart
}

// IsLeftBehind reports whether the step has failed or cannot be restarted. Its Message then says why.
func (s *Step) IsLeftBehind() bool {
	return s.Result == Failed || s.Result == CannotRestart
}

// Plan lists the workloads to restart, in order, and the workloads that cannot be restarted. It is the output of
// `leasetune rollout -o json`.
type Plan struct {
	Steps []*Step `json:"workloads"`
	// Changes are set only in a preview.
	Changes []status.Change `json:"changes,omitempty"`

	cluster  kube.Cluster
	policies kube.Policies
	mayEvict bool
	// evictable has the Pods that existed when the run began, and that the run has not evicted yet.
	evictable sets.Set[types.UID]
}

// New plans the restart of each workload that the status shows as Stale or Missed. An unfinished earlier restart comes
// first, so that no other workload is touched until that restart has succeeded.
func New(ctx context.Context, cluster kube.Cluster, st *status.Status) (*Plan, error) {
	p := &Plan{Steps: []*Step{}, Changes: st.Changes, cluster: cluster, policies: st.Policies}
	rows := map[workload.Workload][]*status.Row{}
	for _, row := range st.Rows {
		rows[row.Workload] = append(rows[row.Workload], row)
	}
	for _, w := range needingRestart(st) {
		live, err := p.get(ctx, w)
		if err != nil && !errors.Is(err, errDeleted) {
			return nil, err
		}
		step := &Step{Workload: w, Result: Deleted}
		if err == nil || p.mayHaveOrphanedReplicaSet(ctx, w) {
			step = stepFor(w, live, slices.Contains(st.Restarting, w))
		}
		step.rows = rows[w]
		step.refuseUnsafeRestart()
		p.Steps = append(p.Steps, step)
	}
	return p, nil
}

// needingRestart lists the workloads whose restart is unfinished, and then those that are Stale or Missed.
func needingRestart(st *status.Status) []workload.Workload {
	workloads := slices.Clone(st.Restarting)
	for _, row := range st.Rows {
		if row.State.IsBehind() && !slices.Contains(st.Restarting, row.Workload) {
			workloads = append(workloads, row.Workload)
		}
	}
	return slices.Compact(workloads)
}

// stepFor decides whether a workload can be restarted. An unfinished restart is Pending despite any obstacle, so that
// the run halts there.
func stepFor(w workload.Workload, live liveWorkload, isRestarting bool) *Step {
	const deleteItsPods = "delete its Pods, so that their controller makes new ones"
	step := &Step{Workload: w, Result: CannotRestart}
	switch {
	case w.Kind == workload.StaticPod:
		step.Message = "it is a static Pod; leasetune audit says where it takes its timers"
	case w.Kind == workload.BarePod:
		step.Message = "it has no controller; delete it and create it again"
	case !workload.PassesAnnotationsOn(w.Kind):
		step.Message = "it is not a Deployment, a StatefulSet or a DaemonSet; " + deleteItsPods
		step.needsEviction, step.isOtherKind = true, true
	case live.Meta == nil:
		step.Message = "its ReplicaSet has no Deployment; " + deleteItsPods
		step.needsEviction, step.isOtherKind = true, true
	case live.obstacle != "" && !isRestarting:
		step.Message, step.needsEviction = live.obstacle, live.isOnDelete
	default:
		step.Result, step.Warning = Pending, live.warning
	}
	return step
}

// refuseUnsafeRestart leaves a workload alone if a new Pod could lead beside an old one. Only stopping all its replicas
// together would be safe, and that is for a person to decide.
func (s *Step) refuseUnsafeRestart() {
	i := slices.IndexFunc(s.rows, func(row *status.Row) bool { return row.UnsafeRestart != "" })
	if i >= 0 && s.Result != Deleted {
		s.Result, s.Warning, s.needsEviction = CannotRestart, "", false
		s.Message = fmt.Sprintf("a restart could give its container %s two leaders: %s", s.rows[i].Container, s.rows[i].UnsafeRestart)
	}
}

// AllowEviction makes the plan evict the Pods of each workload that a new revision cannot restart.
func (p *Plan) AllowEviction() {
	p.mayEvict = true
	for _, step := range p.Steps {
		if step.CanEvict() {
			step.Result, step.Message = Pending, ""
		}
	}
}

// Options say how to run a plan.
type Options struct {
	// Timeout is how long a workload may take to become ready. The time for its old Lease to expire is added to the
	// timeout.
	Timeout time.Duration
	// Progress is called with a message at each stage of a restart.
	Progress func(w workload.Workload, message string)
}

// Run restarts the Pending workloads, and halts at the first failure. It sets the result of each step that it reaches,
// and returns the error of the failed step.
func (p *Plan) Run(ctx context.Context, o Options) error {
	if err := p.noteEvictablePods(ctx); err != nil {
		return err
	}
	for _, step := range p.Steps {
		if step.Result != Pending {
			continue
		}
		r := &restart{Plan: p, Step: step, Options: o}
		err := r.run(ctx)
		switch {
		case err == nil && r.hasRestarted:
			step.Result = Restarted
		case err == nil:
			step.Result = Current
		case ctx.Err() != nil:
			step.Result, step.Message = Failed, errInterrupted.Error()
			return errInterrupted
		case errors.Is(err, errDeleted):
			step.Result = Deleted
		case isObstacle(err):
			step.Result, step.Message = CannotRestart, err.Error()
		default:
			step.Result, step.Message = Failed, err.Error()
			return err
		}
	}
	return nil
}
