package audit

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
	"github.com/leasetune/leasetune/policy/internal/cluster/snapshot"
	"github.com/leasetune/leasetune/policy/timers"
)

// Verdict says whether the holder of a Lease would survive an outage. docs/audit.md explains each.
type Verdict string

// The verdicts.
const (
	Leaderless Verdict = "Leaderless"
	Exposed    Verdict = "Exposed"
	Unknown    Verdict = "Unknown"
	Survives   Verdict = "Survives"
	Abandoned  Verdict = "Abandoned"
)

// Verdicts returns all verdicts in the order of a report, the worst first. Abandoned is last, since such a Lease is
// harmless.
func Verdicts() []Verdict {
	return []Verdict{Leaderless, Exposed, Unknown, Survives, Abandoned}
}

// auditor judges the Leases of a snapshot against an outage of the API server.
type auditor struct {
	*snapshot.Snapshot
	outage time.Duration
}

func (a auditor) judge(l snapshot.Lease) *Election {
	e := &Election{Namespace: l.Namespace, Name: l.Name, Holder: holder.IdentityOf(l.Lease), DurationSeconds: *l.Spec.LeaseDurationSeconds}
	if l.Pod != nil {
		a.describeHolder(e, l)
	}
	e.IsOutside = a.isOutside(l)
	switch {
	case l.HasRunOut && (l.Pod != nil || l.Holder.IsAmbiguous):
		e.Verdict = Leaderless
	case l.HasRunOut && (a.LacksPods() || e.IsOutside):
		// Whether any workload is missing its leader depends on Pods that were not read.
		e.Verdict = Unknown
	case l.HasRunOut:
		e.Verdict = Abandoned
	case e.Survives != nil && time.Duration(*e.Survives) >= a.outage:
		e.Verdict = Survives
	case e.Survives != nil || holder.DurationOf(l.Lease) <= a.outage:
		e.Verdict = Exposed
	default:
		e.Verdict = Unknown
	}
	e.Fix = a.fixFor(e, l)
	return e
}

// isOutside reports whether a Lease belongs to something other than the Pods that were read.
func (a auditor) isOutside(l snapshot.Lease) bool {
	switch {
	case l.Pod != nil || l.Holder.IsAmbiguous:
		return false
	case a.LacksPods():
		return isOfTheControlPlane(l)
	}
	// The controllers of any namespace may keep their Leases in kube-system.
	return !l.HasRunOut || a.Namespace == metav1.NamespaceSystem
}

// describeHolder fills in what is known about the holder of a Lease. The Lease must have a Pod.
func (a auditor) describeHolder(e *Election, l snapshot.Lease) {
	e.Workload = &l.Pod.Workload
	e.Container = cmp.Or(l.Holder.Container, a.confirmLikely(l))
	if l.Holder.Certainty != holder.OfWorkload {
		e.Pod = l.Pod.Name
	}
	e.addRestarts(a.RestartsAround(l.Pod))
	program, ok := programIn(a.Snapshot, l.Pod.Pod, e.Container)
	if !ok || program.Entry == nil {
		return
	}
	e.Program = program.Entry.Name()
	if triple, source := timersOf(program, l); source != "" {
		g := triple.Guarantees()
		e.Timers, e.TimersFrom = triple.Values(), source
		e.Survives, e.Takeover = new(timers.Seconds(g.Outage)), new(timers.Seconds(g.Failover))
	}
}
