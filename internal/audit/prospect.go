package audit

import (
	"time"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// Prospect is how a leader would fare if only its renewals were refused. Its liveness probe would still reach the API server.
type Prospect struct {
	// Program has no container if the holder's container is not known.
	Program inject.Program
	// Timers has only the lease if the other two timers are not known.
	Timers timers.Triple
	// Verdict is Survives, Exposed or Unknown.
	Verdict Verdict
	// Survives is the longest refusal that the leader is sure to survive. It is nil if no such figure is known.
	Survives *timers.Seconds
}

// ProspectOf judges the holder of a Lease by its timers alone, against a refusal of the given length.
func ProspectOf(s *snapshot.Snapshot, l snapshot.Lease, length time.Duration) Prospect {
	a := newAuditor(s, Outage{Length: length})
	e := a.judge(l)
	facts := e.program.Election
	facts.Probe = election.Probe{}
	p := Prospect{Program: e.program, Timers: e.timers, Verdict: a.outage.verdictOn(facts, e.timers)}
	if survived := a.outage.survivalOf(facts, e.timers); survived.isSure {
		p.Survives = new(timers.Seconds(survived.length))
	}
	return p
}
