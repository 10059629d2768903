package election

import (
	"cmp"
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// Goal is what a profile asks of each program's timers. The zero value stands for no goal.
type Goal struct {
	// Survive is the outage of the API server that a leader must outlive.
	Survive time.Duration
	// Failover is the longest takeover after a crash. It is zero unless it was written.
	Failover time.Duration
	// Start holds the three timers that were written beside the goal, if any were. They are lengthened as needed.
	Start timers.Triple
}

// DefaultGoal is the built-in profile default.
var DefaultGoal = Goal{Survive: time.Minute}

// IsSet reports whether there is a goal.
func (g Goal) IsSet() bool {
	return g.Survive != 0
}

// String returns the goal as a policy states it.
func (g Goal) String() string {
	written := "survive: " + timers.Format(g.Survive)
	if g.Failover != 0 {
		written += ", failover: " + timers.Format(g.Failover)
	}
	return written
}

// MaxFailover returns the longest takeover that the goal allows. Unless one was written, that is three times Survive, or
// for an outage of a few seconds the least with which any timers outlive it.
func (g Goal) MaxFailover() time.Duration {
	if g.Failover != 0 {
		return g.Failover
	}
	return max(3*g.Survive, NoRelease.Guarantees(quickest(g.Survive)).Failover)
}

// IsExceededBy reports whether a takeover is longer than a failover that was written.
func (g Goal) IsExceededBy(takeover time.Duration) bool {
	return g.Failover != 0 && takeover > g.Failover
}

// UnmetError says that no timers meet a goal, even in a program that never releases its Lease. It has the two nearest
// goals that can be met.
type UnmetError struct {
	Goal
	// ShortestFailover goes with the same Survive. It is zero if no failover would do.
	ShortestFailover time.Duration
	// LongestSurvive goes with the same Failover. It is zero if no timers fail over so soon.
	LongestSurvive time.Duration
}

// Error implements error.
func (e *UnmetError) Error() string {
	return e.Describe("survive", "failover")
}

// Describe says what is wrong and what to write, with the caller's names for the goal's two values.
func (e *UnmetError) Describe(survive, failover string) string {
	lowerSurvive := fmt.Sprintf("lower %s to %s", survive, timers.Format(e.LongestSurvive))
	if e.ShortestFailover == 0 {
		problem := fmt.Sprintf("%s %s cannot be met, since it needs timers of over 24h; ", survive, timers.Format(e.Survive))
		if e.LongestSurvive == 0 {
			return problem + fmt.Sprintf("lower %s, and raise %s", survive, failover)
		}
		return problem + lowerSurvive
	}
	message := fmt.Sprintf("%s %s cannot be met together with %s %s, since a standby must wait for longer than a leader holds on; raise %[1]s to %[5]s",
		failover, timers.Format(e.Failover), survive, timers.Format(e.Survive), timers.Format(e.ShortestFailover))
	if e.LongestSurvive != 0 {
		message += ", or " + lowerSurvive
	}
	return message
}

// Unmet returns nil if some program can meet the goal.
func (g Goal) Unmet() *UnmetError {
	t := quickest(g.Survive)
	failover := NoRelease.Guarantees(t).Failover
	if t.Lease <= timers.Longest && !g.IsExceededBy(failover) {
		return nil
	}
	best := Fit(Program{Behavior: NoRelease}, Goal{Survive: g.Survive, Failover: g.Failover})
	unmet := &UnmetError{Goal: g, LongestSurvive: NoRelease.Guarantees(best.Timers).Outage}
	if failover <= timers.Longest {
		unmet.ShortestFailover = failover
	}
	return unmet
}

// Reaching returns a goal under which a program outlives the outage of this one, whatever its probe. If a takeover must
// then take longer than this goal allows, the result has the failover that the program needs. Fitted says whether some
// other limit stands in the way.
func (g Goal) Reaching(p Program) (Goal, Fitted) {
	p.Probe = Probe{}
	fitted := Fit(p, g)
	if fitted.Limit != ByFailover {
		return g, fitted
	}
	if g.Failover != 0 {
		// Whoever wrote a failover wants to raise it as little as can be.
		nearest := g
		nearest.Failover = timers.RoundUp(p.Guarantees(Fit(p.retryingSoonest(), Goal{Survive: g.Survive, Failover: timers.Longest}).Timers).Failover, time.Second)
		if fitted := Fit(p, nearest); nearest.Failover > g.Failover && fitted.Limit == "" {
			return nearest, fitted
		}
	}
	g.Failover = timers.Longest
	fitted = Fit(p, g)
	g.Failover = timers.RoundUp(p.Guarantees(fitted.Timers).Failover, time.Second)
	return g, fitted
}

// retryingSoonest returns the program as if it had no timers to keep, and could only have the shortest retry period.
func (p Program) retryingSoonest() Program {
	if p.Shape.hasFreeLease() && p.Shape.hasFreeRetry() {
		p.Own, p.Shape.Retry.Fixed = Own{}, cmp.Or(p.Shape.Retry.Fixed, shortestRetry)
	}
	return p
}

// quickest returns the timers with the shortest failover among those that Fit may choose for an outage.
func quickest(outage time.Duration) timers.Triple {
	l := fitter{Program: Program{Behavior: NoRelease}}.ladder(shortestRetry)
	return l.rung(max(l.first, int(timers.RoundUp(outage, l.step)/l.step)+1))
}
