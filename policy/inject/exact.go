package inject

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// checkExact judges the timers that the program has under a profile of three written timers. It returns a skip if the
// program would not start with them, and otherwise notes where they do worse than they seem to promise.
func (c *choice) checkExact(s subject, written timers.Triple) *reason.Skip {
	running, _ := c.timers.Triple()
	if violations := c.timers.Validate(); len(violations) > 0 {
		return reason.Skipf(reason.InvalidTimers, "after what dialect %s fixes, derives or rounds, %s %s, or use another profile",
			text.Quote(s.dialect.Name()), violations[0].Timer, violations[0].Message)
	}
	if err := s.Elector.Refusal(running); err != nil {
		return &reason.Skip{Reason: reason.InvalidTimers, Message: err.Error()}
	}
	c.harm = s.harm.Of(running.Lease)
	g, promised := s.Guarantees(running), election.NoRelease.Guarantees(written).Outage
	if g.Outage < promised {
		c.warnings = append(c.warnings, fmt.Sprintf("it runs with %s, and survives an outage of %s, and not the profile's %s; %s",
			running, timers.Format(g.Outage), timers.Format(promised), s.adviseGoal(election.Goal{Survive: promised, Start: written})))
	}
	if s.Probe.Defeats(g.Outage) {
		c.warnings = append(c.warnings, s.Probe.Advice(g.Outage))
	}
	if own := s.OwnOverlap(); g.Overlap() > own {
		c.addsOverlap = true
		c.warnings = append(c.warnings, s.describeOverlap(running, own))
	}
	if s.Standby == election.CountsOwnLease && s.IsUnsafeToMix(running, s.Own.Shortest) {
		c.addsOverlap = true
		c.warnings = append(c.warnings, fmt.Sprintf("a standby of this version counts its own lease, so a replica that still has its own %s can lead beside this one; "+
			"stop all its replicas together whenever its timers change, or run a newer version", s.Own.Shortest))
	}
	c.warnOfUnknownStandby(s, running)
	return nil
}

// adviseGoal names the keys with which a profile of three timers would let the program outlive an outage.
func (s subject) adviseGoal(goal election.Goal) string {
	reaching, fitted := goal.Reaching(s.Program)
	switch skip := s.whyLeftAlone(); {
	case s.written == nil:
		return "its own timers are not known, so only longer timers in the profile are sure to reach that"
	case skip != nil:
		return fmt.Sprintf("a goal would leave it alone (%s), so only longer timers in the profile reach that", skip.Reason)
	case fitted.Limit != "":
		return "no goal reaches that, " + s.explain(fitted.Limit, reaching)
	}
	return fmt.Sprintf("to reach that, add %s to the profile", reaching)
}

func (s subject) describeOverlap(running timers.Triple, own time.Duration) string {
	warning := fmt.Sprintf("with %s a leader that is cut off may run for %s beside its successor", running, timers.Format(s.Guarantees(running).Overlap()))
	if s.IsOverlapAssumed(running) {
		warning += " if it releases its Lease, which is not known"
	}
	if !s.Own.Shortest.IsZero() {
		warning += ", against " + timers.Format(own) + " with its own timers"
	}
	return warning + "; state a goal in the profile, such as survive: " + timers.Format(max(s.Guarantees(running).Outage, time.Second))
}
