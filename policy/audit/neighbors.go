package audit

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// neighbor is a workload that gets no remedy, in a namespace where another does. A label or a rule may reach it too. It
// may lead through a Lease that the audit cannot tie to it, so it counts whether or not it is known to lead.
type neighbor struct {
	// pod is a leader's Pod, or else the workload's template.
	pod *corev1.Pod
	// lease is the longest Lease that it holds. isSafe is set if it has a leader that survives, or may survive.
	lease  time.Duration
	isSafe bool
}

// neighborsIn returns the neighbors in the namespaces that map to true.
func (p *plan) neighborsIn(namespaces map[string]bool) map[Workload]neighbor {
	neighbors := map[Workload]neighbor{}
	isNeighbor := func(w Workload) bool { return namespaces[w.Namespace] && p.granted[w] == nil && w.Kind != StaticPod }
	for w, owner := range p.Owners {
		if isNeighbor(w) {
			neighbors[w] = neighbor{pod: &corev1.Pod{ObjectMeta: owner.Template.ObjectMeta, Spec: owner.Template.Spec}}
		}
	}
	for _, l := range p.leaders {
		if l.Workload != nil && isNeighbor(*l.Workload) {
			n := neighbors[*l.Workload]
			isSafe := l.Verdict == Survives || l.Verdict == Unknown
			neighbors[*l.Workload] = neighbor{pod: l.lease.Pod.Pod, lease: max(n.lease, holder.DurationOf(l.lease.Lease)), isSafe: n.isSafe || isSafe}
		}
	}
	return neighbors
}

// disturbedByLabel returns the programs of a neighbor that a label on its namespace should leave alone. The timers would
// harm them or let their leaders overlap, or they may do better with the timers that they have.
func (p *plan) disturbedByLabel(w Workload, n neighbor) (programs []inject.Program) {
	if p.Inspect(w, n.pod).Containers != nil {
		return nil
	}
	for _, c := range p.inspectIfLabelled(w, n.pod).Containers {
		isHarmed := c.Skip != nil && c.Skip.Reason == reason.UnsafeTimers
		isChanged := c.Wanted != nil && !c.Current
		if program, ok := programIn(p.Snapshot, n.pod, c.Name); ok && (isHarmed || c.AddsOverlap || (isChanged && n.isSafe) || p.shortens(n, c)) {
			programs = append(programs, program)
		}
	}
	return programs
}

// isShortened reports whether a rollout under the policies would shorten the timers of any of a neighbor's containers.
func (p *plan) isShortened(w Workload, n neighbor, policies Policies) bool {
	for _, c := range p.Owners[w].Inspect(n.pod, policies.For(w.Namespace)).Containers {
		if p.shortens(n, c) {
			return true
		}
	}
	return false
}

func (p *plan) shortens(n neighbor, c inject.InspectedContainer) bool {
	if c.Current || (c.Skip != nil && c.Running == nil) {
		return false
	}
	lease := max(n.lease, c.Running[timers.LeaseDuration])
	if lease == 0 {
		lease = defaultLease(p.Snapshot, n.pod, c.Name)
	}
	return c.Wanted[timers.LeaseDuration] < lease || c.Wanted[timers.RenewDeadline] < c.Running[timers.RenewDeadline]
}
