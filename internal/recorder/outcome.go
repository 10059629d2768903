package recorder

import (
	"cmp"
	"time"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/election"
)

// leadersIn returns what became of each leader that led as the outage began.
func (e *evidence) leadersIn(outage span) (leaders []outages.Leader) {
	for _, pauses := range e.pauses {
		if l, isElection := e.holders[pauses[0].name()]; isElection && pauses[0].ledAt(outage.start) {
			leaders = append(leaders, e.leaderIn(outage, l, pauses))
		}
	}
	return leaders
}

func (e *evidence) leaderIn(outage span, l snapshot.Lease, pauses []pause) outages.Leader {
	leader := outages.Leader{Namespace: l.Namespace, Name: l.Name, Outcome: outages.Survived}
	prospect := audit.ProspectOf(e.cluster, l, outage.length())
	facts := prospect.Program.Election
	// Such a program loses nothing if it gets its own Lease back.
	carriesOn := facts.OnLoss == election.Rejoins || facts.OnLoss == election.Continues
	exit, hasExited := exitOf(l, outage.start)
	isLost := hasExited && exit.FinishedAt.Before(outage.end.Add(settleTime))
	// failedFor is the longest time in the outage in which the leader is known to have been unable to renew.
	var failedFor time.Duration
	for _, p := range pauses {
		if !p.renewed.Before(outage.end) {
			break
		}
		p.period = cmp.Or(prospect.Timers.Retry, p.period)
		failedFor = max(failedFor, p.failing().within(outage).length())
		isLost = isLost || (p.ending != resumed && (p.ending != reacquired || !carriesOn))
		if leader.RenewedAfter = 0; !p.ledAgain.IsZero() {
			leader.RenewedAfter = wholeSeconds(p.ledAgain.Sub(outage.start))
		}
	}
	// A kubelet can be late with an exit, and a restarted program may have the same identity. Its timers still tell.
	if fatal := facts.Guarantees(prospect.Timers).FatalOutage; fatal > 0 && facts.IsModelled() && !carriesOn {
		isLost = isLost || failedFor >= fatal
	}
	switch ownLimit, isSure := prospect.Program.Model().FatalToOwnTimers(); {
	case isLost:
		leader.Outcome = outages.Lost
	case isSure && failedFor >= ownLimit && prospect.Timers.Retry > 0 && !l.Holder.IsGone && prospect.Program.HasTimersFromLeasetune():
		leader.Outcome, leader.OwnLimit = outages.Saved, wholeSeconds(ownLimit)
	}
	return leader
}

func wholeSeconds(d time.Duration) int {
	return int(max(d, 0).Round(time.Second) / time.Second)
}
