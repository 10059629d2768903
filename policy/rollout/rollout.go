// Package rollout restarts the workloads whose Pods lack the policy's timers, one at a time.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
)

// Result is what became of a workload.
type Result string

// The results. docs/status.md explains each.
const (
	Pending       Result = "Pending"
	Restarted     Result = "Restarted"
	Current       Result = "Current"
	Deleted       Result = "Deleted"
	Failed        Result = "Failed"
	CannotRestart Result = "CannotRestart"
)

// Step is one workload of a plan.
type Step struct {
	audit.Workload
	Result Result `json:"result"`
	// Message says why the workload failed or cannot be restarted, and what to do.
	Message string `json:"message,omitempty"`
	// Warning is set if the workload's own strategy stops all of its Pods at once.
	Warning string `json:"warning,omitempty"`

	rows []*audit.Row
	// needsEviction is set if a new revision would not restart the workload's Pods.
	needsEviction bool
	// isOtherKind is set if the workload is not a Deployment, a StatefulSet or a DaemonSet.
	isOtherKind bool
}

// CanEvict reports whether the step cannot be restarted, and could be tried with Plan.AllowEviction.
func (s *Step) CanEvict() bool {
	return s.needsEviction && s.Result == CannotRestart
}

// Plan lists the workloads to restart, in order, and the workloads that cannot be restarted.
type Plan struct {
	Steps []*Step `json:"workloads"`
	// Changes are set only in a preview.
	Changes []audit.Change `json:"changes,omitempty"`

	cluster  audit.Cluster
	policies audit.Policies
	mayEvict bool
	// evictable has the Pods that existed when the run began, and that the run has not evicted yet.
	evictable sets.Set[types.UID]
}

const deleteItsPods = "delete its Pods, so that their controller makes new ones"

// New plans the restart of each workload that the status shows as Stale or Missed. An unfinished earlier restart comes
// first, so that no other workload is touched until that restart has succeeded.
func New(ctx context.Context, cluster audit.Cluster, status *audit.Status) (*Plan, error) {
	p := &Plan{Steps: []*Step{}, Changes: status.Changes, cluster: cluster, policies: status.Policies}
	rows := map[audit.Workload][]*audit.Row{}
	workloads := slices.Clone(status.Restarting)
	for _, row := range status.Rows {
		rows[row.Workload] = append(rows[row.Workload], row)
		if row.State.IsBehind() && !slices.Contains(status.Restarting, row.Workload) {
			workloads = append(workloads, row.Workload)
		}
	}
	for _, w := range slices.Compact(workloads) {
		step := &Step{Workload: w, Result: Pending, rows: rows[w]}
		l, err := p.get(ctx, w)
		switch {
		case w.Kind == audit.StaticPod:
			step.Message = "it is a static Pod; write the timers into its file with leasetune render"
		case w.Kind == audit.BarePod:
			step.Message = "it has no controller; delete it and create it again"
		case apierrors.IsNotFound(err) && p.isDeleted(ctx, w):
			step.Result = Deleted
		case apierrors.IsNotFound(err):
			step.Message = "its ReplicaSet has no Deployment; " + deleteItsPods
			step.needsEviction, step.isOtherKind = true, true
		case errors.Is(err, errOtherKind):
			step.Message = fmt.Sprintf("%v; %s", errOtherKind, deleteItsPods)
			step.needsEviction, step.isOtherKind = true, true
		case err != nil:
			return nil, err
		case !slices.Contains(status.Restarting, w):
			step.Message = l.obstacle
			step.needsEviction = l.isOnDelete
		}
		if step.Message != "" {
			step.Result = CannotRestart
		} else {
			step.Warning = l.warning
		}
		p.Steps = append(p.Steps, step)
	}
	return p, nil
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

func (p *Plan) get(ctx context.Context, w audit.Workload) (liveWorkload, error) {
	return request(ctx, w, p.cluster.Client.AppsV1().RESTClient().Get())
}

// Options say how to run a plan.
type Options struct {
	// Timeout is how long a workload may take to become ready. The time for its old Lease to expire is added to the
	// timeout.
	Timeout time.Duration
	// Progress is called with a message at each stage of a restart.
	Progress func(w audit.Workload, message string)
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
		result, err := r.run(ctx)
		step.Result = result
		if err != nil {
			step.Message = err.Error()
		}
		if step.Result == Failed {
			return err
		}
	}
	return nil
}

// rollbackAdvice says how to give a workload its previous timers again.
func (r *restart) rollbackAdvice(ctx context.Context) string {
	const restore = "to go back, restore the policy and run leasetune rollout again, or opt it out with"
	if r.isEvicting {
		return restore + " a rule that has profile: none, or with " + inject.ProfileKey + ": none on its Pods"
	}
	w := r.Workload
	command := fmt.Sprintf("kubectl annotate %s -n %s --overwrite %s=none", w, w.Namespace, inject.ProfileKey)
	if l, err := r.get(ctx, w); err == nil && l.Template.Annotations[inject.ProfileKey] != "" {
		command = fmt.Sprintf(`kubectl patch %s -n %s -p '{"spec":{"template":{"metadata":{"annotations":{"%s":"none"}}}}}'`, w, w.Namespace, inject.ProfileKey)
	}
	return restore + ": " + command
}
