package recorder

import (
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/leasetune/leasetune/internal/holder"
)

const (
	// shortestOutage is the least that counts as an outage. The usual timers survive 8 s.
	shortestOutage = 5 * time.Second
	// together is how close the first missed renewals of several leaders must be, for one cause to be assumed.
	together = 10 * time.Second
	// settleTime lets the kubelets, which try every 10 s, report the containers that have ended in an outage.
	settleTime = 20 * time.Second
	// longestWait is how long after an outage a leader may take to renew, however long its Lease lasts.
	longestWait = 2 * time.Minute
	// longestOpenPause is how long a leader that has not renewed is waited for, unless its Lease expires sooner.
	longestOpenPause = 10 * time.Minute
	// maxDeleted is how many deleted Leases are remembered, so that a tenant cannot fill the memory with them.
	maxDeleted = 1000
	// memory is how long a pause is remembered. It is also the longest outage that is waited out while the API server answers.
	memory = time.Hour
)

// tracker remembers the pauses of all Leases, and the times in which the API server did not answer. It makes no request.
type tracker struct {
	leases map[types.NamespacedName]*history
	// deleted counts those among them that no longer exist.
	deleted int
	// own is the Lease of the controller's own election.
	own types.NamespacedName
	// answeredAt is when the API server last answered a probe. unanswered has the times without an answer that are yet to be
	// judged, and judgedUnanswered has the earlier ones.
	answeredAt                   time.Time
	unanswered, judgedUnanswered []span
	// judgedUntil is the time up to which the beginnings of pauses have been judged.
	judgedUntil time.Time
}

// suspect is a time that may have been an outage. Whether it was can depend on the leaders' Pods.
type suspect struct {
	span
	// wasUnanswered is set if the API server did not answer in that time. Otherwise only some leaders have paused together.
	wasUnanswered bool
	// wasCutOff is set if they have, and the controller could not reach the API server for some of that time.
	wasCutOff bool
	// namespaces counts the namespaces that have leaders.
	namespaces int
	// pauses has, for each Lease, the pauses that end after the suspect's start, the oldest first.
	pauses [][]pause
}

func (t *tracker) write(lease *coordinationv1.Lease, now time.Time, isNext bool) {
	name := nameOf(lease)
	if t.leases[name] == nil {
		t.leases[name] = &history{}
	}
	t.leases[name].write(lease, now, isNext)
}

// listed takes a Lease from a list, after the versions that were missed before it. areAll is set if no other version was missed.
func (t *tracker) listed(lease *coordinationv1.Lease, missed []*coordinationv1.Lease, areAll bool, listedAt, now time.Time) {
	for i, version := range append(missed, lease) {
		t.write(version, now, areAll || i > 0)
	}
	h := t.leases[nameOf(lease)]
	h.storedUntil = latest(h.storedUntil, listedAt)
}

// remove ends the term of a Lease that was deleted. Its history stays for as long as it has a pause.
func (t *tracker) remove(name types.NamespacedName, now time.Time) {
	switch h := t.leases[name]; {
	case h == nil || h.lease == nil:
	case t.deleted >= maxDeleted:
		delete(t.leases, name)
	default:
		h.end(replaced, now, false)
		h.pause, h.isRenewed = pause{}, false
		t.deleted++
	}
}

// answered notes that the API server has answered a probe.
func (t *tracker) answered(now time.Time) {
	silence := span{start: t.answeredAt.Add(probeInterval), end: now}
	switch last := len(t.unanswered) - 1; {
	case t.answeredAt.IsZero() || silence.length() < shortestOutage:
	case last >= 0 && silence.start.Sub(t.unanswered[last].end) < settleTime:
		t.unanswered[last].end = now
	default:
		t.unanswered = append(t.unanswered, silence)
	}
	t.answeredAt = now
}

// forget drops the pauses that are too old to be judged, and the Leases that are gone.
func (t *tracker) forget(now time.Time) {
	t.judgedUnanswered = slices.DeleteFunc(t.judgedUnanswered, func(s span) bool { return now.Sub(s.end) > memory })
	t.deleted = 0
	for name, h := range t.leases {
		h.earlier = slices.DeleteFunc(h.earlier, func(p pause) bool { return now.Sub(p.next) > memory })
		if h.lease == nil && len(h.earlier) == 0 {
			delete(t.leases, name)
		} else if h.lease == nil {
			t.deleted++
		}
	}
}

// due returns the oldest suspect, if that is over and each of its leaders has had the time to renew.
func (t *tracker) due(now time.Time) (s suspect, isDue bool) {
	if now.Sub(t.answeredAt) > shortestOutage {
		return s, false
	}
	s.namespaces = t.namespacesWithLeaders()
	s.span, isDue = t.pausedTogether(now, s.namespaces)
	// A time without an answer is the more exact, so it goes first unless the renewals had failed clearly earlier.
	if s.wasUnanswered = len(t.unanswered) > 0 && (!isDue || t.unanswered[0].start.Sub(s.start) <= 2*slack); s.wasUnanswered {
		s.span = t.unanswered[0]
	} else if !isDue {
		return s, false
	}
	if now.Sub(s.end) < settleTime {
		return s, false
	}
	s.wasCutOff = slices.ContainsFunc(slices.Concat(t.judgedUnanswered, t.unanswered), func(u span) bool { return u.within(s.span).length() > 0 })
	for _, h := range t.leases {
		isAwaited := h.isRenewed && h.renewed.Before(s.end) && now.Sub(h.renewed) < holder.DurationOf(h.lease)
		if isAwaited && now.Sub(s.end) < longestWait {
			return s, false
		}
		if pauses := slices.DeleteFunc(slices.Clone(h.pauses()), func(p pause) bool { return p.ending != stillOpen && p.next.Before(s.start) }); len(pauses) > 0 {
			s.pauses = append(s.pauses, pauses)
		}
	}
	return s, true
}

// done notes that a suspect has been taken to be judged.
func (t *tracker) done(s suspect) {
	if s.wasUnanswered {
		t.judgedUnanswered, t.unanswered = append(t.judgedUnanswered, t.unanswered[0]), t.unanswered[1:]
	} else {
		t.judgedUntil = s.start.Add(together)
	}
}

func (t *tracker) namespacesWithLeaders() int {
	namespaces := sets.Set[string]{}
	for name, h := range t.leases {
		if h.isRenewed {
			namespaces.Insert(name.Namespace)
		}
	}
	return namespaces.Len()
}

// pausedTogether returns the time of the first group of pauses that began together, and has not been judged.
func (t *tracker) pausedTogether(now time.Time, namespaces int) (span, bool) {
	var pauses []pause
	for _, h := range t.leases {
		for _, p := range h.pauses() {
			if p.ending == stillOpen {
				// That is only a suspicion, which a list confirms before anything is judged.
				p.storedUntil = now
			}
			if p.failing().length() >= shortestOutage && p.failing().start.After(t.judgedUntil) {
				pauses = append(pauses, p)
			}
		}
	}
	slices.SortFunc(pauses, func(a, b pause) int { return a.failing().start.Compare(b.failing().start) })
	var triedFrom time.Time
	for i, first := range pauses {
		whole, group := first.failing(), pauses[i:]
		// One group a second keeps the work linear.
		if whole.start.Sub(triedFrom) < time.Second {
			continue
		}
		triedFrom = whole.start
		if count := slices.IndexFunc(group, func(p pause) bool { return p.failing().start.Sub(whole.start) > together }); count >= 0 {
			group = group[:count]
		}
		if !areSeveral(group, namespaces) {
			continue
		}
		whole.end = whole.start
		for _, p := range group {
			// A leader that is gone never renews. But the controller runs, so its own Lease shows how long renewals fail.
			limit := min(holder.DurationOf(p.lease), longestOpenPause)
			if p.ending == resumed || p.name() == t.own {
				limit = memory
			}
			whole.end = latest(whole.end, earliest(p.failing().end, p.renewed.Add(limit)))
		}
		return whole, true
	}
	return span{}, false
}

// areSeveral reports whether the pauses are of at least three Leases in two namespaces, and in a twentieth of the namespaces that have
// leaders. So a tenant cannot fill the record, and a few leaders of a large cluster do not make an outage by chance.
func areSeveral(pauses []pause, namespacesWithLeaders int) bool {
	names, namespaces := sets.Set[types.NamespacedName]{}, sets.Set[string]{}
	for _, p := range pauses {
		names.Insert(p.name())
		namespaces.Insert(p.lease.Namespace)
	}
	return names.Len() >= 3 && namespaces.Len() >= max(2, namespacesWithLeaders/20)
}
