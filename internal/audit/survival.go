package audit

import (
	"cmp"
	"time"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// Outage is what leaders are to survive.
type Outage struct {
	// Length is zero for the outage that the cluster's profile default states.
	Length time.Duration
	// Hangs is set for a dark path, on which nothing that is sent in the outage is ever answered. Otherwise the API server is
	// down, stalls, or cannot reach etcd.
	Hangs bool
}

// newAuditor returns an auditor whose outage has a length.
func newAuditor(s *snapshot.Snapshot, outage Outage) auditor {
	outage.Length = cmp.Or(outage.Length, s.Policies.ClusterGoal().Survive)
	return auditor{Snapshot: s, outage: outage}
}

// survival is the longest outage that a leader survives.
type survival struct {
	length time.Duration
	// isSure is set if the leader is sure to survive that long. Otherwise it is only known to survive less.
	isSure bool
}

// survivalOf returns what a program survives of this kind of outage. Of unknown timers, only the lease is set.
func (o Outage) survivalOf(facts election.Facts, t timers.Triple) survival {
	s := survival{length: t.Lease}
	switch g := facts.Guarantees(t); {
	case facts.OnLoss == election.Continues:
		s = survival{length: o.Length, isSure: true}
	case t.Retry == 0 || !facts.IsModelled():
	case o.Hangs:
		s = survival{length: g.HangingOutage, isSure: facts.UsesClientGo()}
	default:
		s = survival{length: g.Outage, isSure: true}
	}
	switch probe := facts.Probe; {
	case probe.Exists() && s.isSure:
		s.length = min(s.length, probe.Survives())
	case probe.Exists():
		s.length = min(s.length, probe.Survives()+probe.Period)
	}
	return s
}

// verdictOn judges a program that leads with the timers.
func (o Outage) verdictOn(facts election.Facts, t timers.Triple) Verdict {
	switch s := o.survivalOf(facts, t); {
	case s.isSure && s.length >= o.Length:
		return Survives
	case s.isSure || s.length <= o.Length:
		return Exposed
	}
	return Unknown
}

// verdictOnProgram is like verdictOn, but a program that loses nothing with its election is not at risk.
func (o Outage) verdictOnProgram(program inject.Program, t timers.Triple) Verdict {
	verdict := o.verdictOn(program.Election, t)
	if verdict != Survives && program.Model().RejoinsUnharmed() {
		return Rejoins
	}
	return verdict
}

// verdictOnTimers is like verdictOn, but leaves out the probe, which no timers can mend.
func (o Outage) verdictOnTimers(facts election.Facts, t timers.Triple) Verdict {
	facts.Probe = election.Probe{}
	return o.verdictOn(facts, t)
}
