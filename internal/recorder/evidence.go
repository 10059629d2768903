package recorder

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/snapshot"
)

// evidence is all that is known of a suspect.
type evidence struct {
	suspect
	// own is the Lease of the controller's own election.
	own       types.NamespacedName
	isDrilled func(pause) bool
	// cluster and holders say who held each Lease of an election as the suspect began. They are read only if it may be an outage.
	cluster *snapshot.Snapshot
	holders map[types.NamespacedName]snapshot.Lease
}

func (e *evidence) setHolders(s *snapshot.Snapshot) {
	e.cluster, e.holders = s, map[types.NamespacedName]snapshot.Lease{}
	for _, l := range s.Leases {
		e.holders[nameOf(l.Lease)] = l
	}
}

// mayBeAnOutage says what it can without the Pods.
func (e *evidence) mayBeAnOutage() bool {
	if e.wasUnanswered {
		_, isOutage := e.apiServerWasAway()
		return isOutage
	}
	return areSeveral(e.group(), e.namespaces)
}

// outage returns the time of the outage. It reports false if there was none.
func (e *evidence) outage() (span, bool) {
	if e.wasUnanswered {
		return e.apiServerWasAway()
	}
	return e.leadersCouldNotRenew()
}

// apiServerWasAway tells an outage from a time in which only the controller was cut off. In an outage, most API servers have missed a
// renewal of their own Leases. If none of those was due, the other Leases must show the same.
func (e *evidence) apiServerWasAway() (span, bool) {
	witnesses := slices.DeleteFunc(slices.Clone(e.pauses), func(pauses []pause) bool {
		first := pauses[0]
		return first.name() == e.own || !first.ledAt(e.start) || first.period+2*slack > e.length()
	})
	isOther := func(pauses []pause) bool { return !holder.IsOfAnAPIServer(pauses[0].lease) }
	if ofAPIServers := slices.DeleteFunc(slices.Clone(witnesses), isOther); len(ofAPIServers) > 0 {
		witnesses = ofAPIServers
	}
	// The controller may have been cut off for longer than the outage lasted, so the renewals narrow its time. But in a stall a
	// renewal is stamped up to a period before it is answered, so only a greater difference counts.
	outage, paused := span{start: e.end, end: e.end}, 0
	for _, pauses := range witnesses {
		pauses = slices.DeleteFunc(slices.Clone(pauses), func(p pause) bool { return !p.isProven() || !p.renewed.Before(e.end) })
		if len(pauses) == 0 {
			continue
		}
		paused++
		began := e.start
		if first := pauses[0]; first.renewed.Sub(e.start) > first.period+slack {
			began = first.renewed
		}
		outage.start = earliest(outage.start, began)
		if last := pauses[len(pauses)-1]; last.ending == resumed && e.end.Sub(last.next) > last.period+slack {
			outage.end = earliest(outage.end, last.next)
		}
	}
	return outage, paused > len(witnesses)/2 && outage.length() >= shortestOutage
}

// ledAt reports whether the holder led at a time before the pause was over. A holder that had stopped for good by then did not.
func (p pause) ledAt(t time.Time) bool {
	return p.heldSince.Before(t) && (p.ending == resumed || t.Sub(p.renewed) < p.period+2*slack)
}

// group returns the pauses that began together at the start of the suspect, apart from those of drills.
func (e *evidence) group() (group []pause) {
	for _, p := range slices.Concat(e.pauses...) {
		if after := p.failing().start.Sub(e.start); after > -slack && after <= together && p.failing().length() >= shortestOutage && !e.isDrilled(p) {
			group = append(group, p)
		}
	}
	return group
}

// leadersCouldNotRenew looks for several leaders that ran, and still did not renew. A leader that was stopped, as in a rollout or a
// drain, is no witness. The witnesses must be known to run on several nodes, since one node may have been lost.
func (e *evidence) leadersCouldNotRenew() (span, bool) {
	var witnesses []pause
	var failedUntil, ranUntil []time.Time
	outage, nodes, hasOwnWitness := span{start: e.end}, sets.Set[string]{}, false
	for _, p := range e.group() {
		l, failing := e.holders[p.name()], p.failing()
		switch exit, hasExited := exitOf(l, p.renewed); {
		case !hasExited && p.ending == resumed, p.name() == e.own && p.ending != stillOpen:
			// The controller competes again after it has lost its election, so any end of its pause counts.
			failedUntil = append(failedUntil, failing.end)
		case hasExited && exit.MayHaveGivenUp() && exit.FinishedAt.Sub(failing.start) > slack:
			ranUntil = append(ranUntil, earliest(exit.FinishedAt, latest(failing.end, p.next)))
		default:
			continue
		}
		witnesses, outage.start = append(witnesses, p), earliest(outage.start, failing.start)
		if l.Pod != nil && l.Holder.Certainty != holder.OfWorkload {
			nodes.Insert(l.Pod.Node)
		}
		hasOwnWitness = hasOwnWitness || p.name() == e.own
	}
	// If the controller reached the API server and could not renew either, no lost node explains the pauses.
	if !areSeveral(witnesses, e.namespaces) || (nodes.Len() <= 1 && (!hasOwnWitness || e.wasCutOff)) {
		return span{}, false
	}
	// The leaders that have renewed again show the end. If all have exited, the outage lasted at least until the last exit.
	if slices.SortFunc(failedUntil, time.Time.Compare); failedUntil != nil {
		outage.end = failedUntil[len(failedUntil)/2]
	} else {
		outage.end = slices.MaxFunc(ranUntil, time.Time.Compare)
	}
	return outage, outage.length() >= shortestOutage
}

// exitOf returns the last termination of a holder's container, if that came after a time. If the holder's container is not known, any
// container of its Pod counts.
func exitOf(l snapshot.Lease, after time.Time) (snapshot.Restarts, bool) {
	if l.Pod == nil || l.Holder.Certainty == holder.OfWorkload {
		return snapshot.Restarts{}, false
	}
	for _, exit := range l.Pod.Restarts {
		if exit.Container == cmp.Or(l.Holder.Container, exit.Container) && !exit.FinishedAt.Before(after.Truncate(time.Second)) {
			return exit, true
		}
	}
	return snapshot.Restarts{}, false
}
