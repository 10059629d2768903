// Package rollout restarts the workloads whose Pods lack the policy's timers, one at a time.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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
	// Message says why it failed or cannot be restarted, and what to do.
	Message string `json:"message,omitempty"`

	rows []*audit.Row
	// needsEviction is set where no revision can restart it. isOtherKind is set where that is for its kind.
	needsEviction, isOtherKind bool
}

// CanEvict reports whether the step cannot be restarted, and could be tried with Plan.AllowEviction.
func (s *Step) CanEvict() bool {
	return s.needsEviction && s.Result == CannotRestart
}

// Plan is the workloads to restart, in order, and those that cannot be.
type Plan struct {
	Steps []*Step `json:"workloads"`
	// Changes are there only in a preview.
	Changes []audit.Change `json:"changes,omitempty"`

	cluster  audit.Cluster
	policies audit.Policies
	mayEvict bool
}

// New plans for what a status has found Stale or Missed. A restart that was begun and has not succeeded comes first,
// so that nothing else is touched until it has.
func New(ctx context.Context, cluster audit.Cluster, status *audit.Status) (*Plan, error) {
	p := &Plan{Steps: []*Step{}, Changes: status.Changes, cluster: cluster, policies: status.Policies}
	rows, workloads := map[audit.Workload][]*audit.Row{}, slices.Clone(status.Restarting)
	for _, row := range status.Rows {
		rows[row.Workload] = append(rows[row.Workload], row)
		if row.State.IsBehind() && !slices.Contains(status.Restarting, row.Workload) {
			workloads = append(workloads, row.Workload)
		}
	}
	for _, w := range slices.Compact(workloads) {
		step := &Step{Workload: w, Result: Pending, rows: rows[w]}
		switch l, err := p.get(ctx, w); {
		case w.Kind == audit.StaticPod:
			step.Message = "it is a static Pod; write the timers into its file with leasetune render"
		case w.Kind == audit.BarePod:
			step.Message = "it has no controller; delete it and create it again"
		case errors.Is(err, errOtherKind) || apierrors.IsNotFound(err):
			step.Message = fmt.Sprintf("%v; delete its Pods, so that their controller makes new ones", errOtherKind)
			step.needsEviction, step.isOtherKind = true, true
		case err != nil:
			return nil, err
		case !slices.Contains(status.Restarting, w):
			step.Message, step.needsEviction = l.obstacle, l.isOnDelete
		}
		if step.Message != "" {
			step.Result = CannotRestart
		}
		p.Steps = append(p.Steps, step)
	}
	return p, nil
}

// AllowEviction has the plan evict the Pods of each workload that a revision cannot restart.
func (p *Plan) AllowEviction() {
	p.mayEvict = true
	for _, step := range p.Steps {
		if step.CanEvict() {
			step.Result, step.Message = Pending, ""
		}
	}
}

func (p *Plan) get(ctx context.Context, w audit.Workload) (live, error) {
	return request(ctx, w, p.cluster.Client.AppsV1().RESTClient().Get())
}

// Options say how to run a plan.
type Options struct {
	// Timeout is how long a workload may take to be ready. The time for its old Lease to run out is added to it.
	Timeout time.Duration
	// Progress is told of each thing that happens.
	Progress func(w audit.Workload, message string)
}

// Run restarts the Pending workloads, and halts at the first that fails. It sets the result of each that it reaches,
// and returns the error of the one that failed.
func (p *Plan) Run(ctx context.Context, o Options) error {
	for _, step := range p.Steps {
		if step.Result != Pending {
			continue
		}
		var err error
		if step.Result, err = (&restart{Plan: p, Step: step, Options: o}).run(ctx); err != nil {
			step.Message = err.Error()
		}
		if step.Result == Failed {
			return err
		}
	}
	return nil
}

// wayBack says how to give a workload its own timers again.
func (r *restart) wayBack(ctx context.Context) string {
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
