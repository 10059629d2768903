package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/configfile"
	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// Verdict says whether the holder of a Lease would survive an outage. docs/audit.md explains each.
type Verdict string

// The verdicts.
const (
	Leaderless Verdict = "Leaderless"
	Exposed    Verdict = "Exposed"
	Unknown    Verdict = "Unknown"
	Rejoins    Verdict = "Rejoins"
	Survives   Verdict = "Survives"
	Abandoned  Verdict = "Abandoned"
)

// Verdicts returns all verdicts in the order of a report, the worst first. Abandoned is last, since such a Lease is
// harmless.
func Verdicts() []Verdict {
	return []Verdict{Leaderless, Exposed, Unknown, Rejoins, Survives, Abandoned}
}

// rankOf is lower for a worse verdict.
func rankOf(v Verdict) int {
	return slices.Index(Verdicts(), v)
}

// auditor judges the Leases of a snapshot against an outage of the API server.
type auditor struct {
	*snapshot.Snapshot
	outage Outage
}

// leader is an Election, with what it was judged from.
type leader struct {
	*Election
	lease snapshot.Lease
	// program has no container if the holder's is not known.
	program inject.Program
	// timers has only the lease if the other two are not known.
	timers timers.Triple
	// remedy is set if the leader is exposed, and a profile would make its timers long enough.
	remedy *remedy
	// note says what could not be read of the leader, if that matters to its verdict.
	note string
}

func (a auditor) judge(l snapshot.Lease) *leader {
	e := &leader{
		Election: &Election{
			Namespace: l.Namespace, Name: l.Name, Lock: l.Lock, Holder: holder.IdentityOf(l.Lease),
			DurationSeconds: *l.Spec.LeaseDurationSeconds, IsOutside: a.isOutside(l),
		},
		lease: l, timers: timers.Triple{Lease: holder.DurationOf(l.Lease)},
	}
	if l.Pod != nil {
		a.describeHolder(e)
	}
	switch s := a.outage.survivalOf(e.program.Election, e.timers); {
	case s.isSure:
		e.Survives = new(timers.Seconds(s.length))
	case !l.HasRunOut:
		e.SurvivesUnder = new(timers.Seconds(s.length))
	}
	switch {
	case l.HasRunOut && (l.Pod != nil || l.IsAmbiguous()):
		e.Verdict = Leaderless
	case l.HasRunOut && (a.LacksPods() || e.IsOutside):
		// Whether any workload is missing its leader depends on Pods that were not read.
		e.Verdict = Unknown
	case l.HasRunOut:
		e.Verdict = Abandoned
	default:
		e.Verdict = a.outage.verdictOnProgram(e.program, e.timers)
	}
	if l.Pod != nil && !l.HasRunOut {
		a.checkFailover(e)
	}
	e.Claimants = l.FirstClaimants()
	if e.Claimants != nil && e.Verdict == Unknown {
		e.note = fmt.Sprintf("The holder of %s/%s is ambiguous: %s", l.Namespace, l.Name, l.WhyAmbiguous())
	}
	return e
}

// checkFailover notes a takeover that is longer than the failover of the leader's profile, or of the cluster's default if the
// leader is not opted in. Where the timers are not known, the lease is the least that a takeover takes.
func (a auditor) checkFailover(e *leader) {
	goal := a.Policies.ClusterGoal()
	if name := a.Inspect(*e.Workload, e.lease.Pod.Pod).Profile; name != "" {
		profile, _ := a.Policies.For(e.Workload.Namespace).Policies.Resolve(name)
		goal = profile.Goal
	}
	if goal.IsExceededBy(time.Duration(*cmp.Or(e.Takeover, new(timers.Seconds(e.timers.Lease))))) {
		e.ExceedsFailover = new(timers.Seconds(goal.Failover))
	}
}

// isOutside reports whether a Lease belongs to something other than the Pods that were read.
func (a auditor) isOutside(l snapshot.Lease) bool {
	switch {
	case l.Pod != nil || l.IsAmbiguous():
		return false
	case a.LacksPods():
		return l.IsOfTheControlPlane()
	}
	// The controllers of any namespace may keep their Leases in kube-system.
	return !l.HasRunOut || a.Namespace == metav1.NamespaceSystem
}

// describeHolder fills in what is known about the holder of a Lease. The Lease must have a Pod.
func (a auditor) describeHolder(e *leader) {
	l := e.lease
	e.Workload = &l.Pod.Workload
	e.Container = cmp.Or(l.Holder.Container, confirmLikely(l))
	if l.Holder.Certainty != holder.OfWorkload {
		e.Pod = l.Pod.Name
	}
	e.addRestarts(a.RestartsAround(l.Pod))
	e.program, _ = l.Pod.Program(e.Container)
	if e.program.Entry == nil {
		return
	}
	facts := e.program.Election
	e.Program, e.OnLoss = e.program.Entry.Name(), facts.OnLoss
	triple, source := timersOf(e.program, l)
	if config := configOf(l, e.program); config != nil && config.Unread != nil && !l.HasRunOut {
		// The defaults are then only likely. That is enough to call a leader exposed, and not to say that it survives.
		if source != "" && a.outage.verdictOn(facts, triple) != Exposed {
			source = ""
		}
		if source == "" || kube.LacksPermission(config.Unread) || errors.Is(config.Unread, configfile.ErrLimit) {
			e.note = fmt.Sprintf("The timers in the config of %s %s are not known: %v", l.Pod.Namespace, l.Pod.Workload, config.Unread)
		}
	}
	if source == "" {
		return
	}
	e.timers, e.Timers, e.TimersFrom = triple, triple.Values(), source
	if g := facts.Guarantees(triple); facts.IsModelled() {
		e.Takeover, e.Margin = new(timers.Seconds(g.Failover)), new(timers.Seconds(g.Margin))
		e.IsOverlapAssumed = facts.IsOverlapAssumed(triple)
		if facts.UsesClientGo() {
			e.OutlivesDeadConnection = &g.OutlivesDeadConnection
		}
	}
}

// afterRollout returns a program in a leader's Pod, and its timers, as they would be after a rollout in a namespace.
// The timers are zero if the program would go back to timers of its own.
func (a auditor) afterRollout(l *leader, program inject.Program, ns inject.Namespace) (_ inject.Program, t timers.Triple, isChanged bool) {
	if program.Container == nil || l.Workload.Kind == workload.StaticPod || l.Workload.Kind == workload.BarePod {
		return program, l.timers, false
	}
	for _, c := range a.Owners[*l.Workload].Inspect(l.lease.Pod.Pod, ns).Containers {
		// A container that is skipped loses the timers that it was given earlier.
		if c.Name != program.Container.Name || c.Current || (c.Skip != nil && c.Running == nil) {
			continue
		}
		if c.Wanted.Has(timers.DeadConnection) || c.Running.Has(timers.DeadConnection) {
			program.Election.DeadConnection = c.Wanted[timers.DeadConnection]
		}
		t, isWanted := c.Wanted.Triple()
		if changesOthers := len(c.Wanted) > 0 || !c.Running.Has(timers.LeaseDuration); !isWanted && changesOthers && !program.HasTimersFromLeasetune() {
			// Only some other timer changes.
			t = l.timers
		}
		return program, t, true
	}
	return program, l.timers, false
}

// verdictAfterRollout predicts what an audit would say after a rollout under the policies.
func (a auditor) verdictAfterRollout(l *leader, policies kube.Policies) Verdict {
	if l.Workload == nil {
		return l.Verdict
	}
	return a.verdictIn(l, policies.For(l.Workload.Namespace))
}

// verdictIn is like verdictAfterRollout, but is given the namespace in place of the policies. The leader must have a workload.
func (a auditor) verdictIn(l *leader, ns inject.Namespace) Verdict {
	program := l.program
	if l.remedy != nil {
		// The holder may only be likely now, and the duration of its new Lease will confirm it.
		program = l.remedy.program
	}
	switch program, t, isChanged := a.afterRollout(l, program, ns); {
	case !isChanged || l.lease.HasRunOut:
		return l.Verdict
	case t.IsZero() && !program.Model().RejoinsUnharmed():
		return Unknown
	default:
		return a.outage.verdictOnProgram(program, t)
	}
}
