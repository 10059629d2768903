package inject

import (
	"fmt"
	"maps"
	"time"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// usualLease is the lease that most programs come with. A program that a longer one harms has no room for a goal.
const usualLease = 15 * time.Second

// toSetAnyway is the way to overrule a goal that leaves a program alone.
const toSetAnyway = "to set its timers all the same, give it a profile of three timers"

// meetGoal adds the leader-election timers that a goal gives the program. If the goal leaves the program alone, it returns
// the reason, unless the program takes some other timer of the profile. The reason is then a warning.
func (c *choice) meetGoal(s subject, goal election.Goal) *reason.Skip {
	skip := s.whyLeftAlone()
	var fitted election.Fitted
	if skip == nil {
		fitted = election.Fit(s.Program, goal)
		switch {
		case fitted.Limit == election.ByUncertainty:
			skip = reason.Skipf(reason.UnknownTimers, "its own timers may outlive %s, and no safe timers within the goal's limits do, so a goal might shorten them; "+
				"write all three of its timers into its spec, or give it a profile of three timers", timers.Format(s.Guarantees(s.Own.Longest).Outage))
		case fitted.Timers.IsZero():
			skip = reason.Skipf(reason.InvalidTimers, "no timers that it takes meet the goal, %s", s.explain(fitted.Limit, goal))
		}
	}
	switch {
	case skip != nil && len(c.timers) == 0:
		return skip
	case skip != nil:
		c.warnings = append(c.warnings, describeLeftAlone(skip))
		return nil
	}
	maps.Copy(c.timers, fitted.Timers.Values())
	c.keepsOwn = s.Own.IsCertain() && fitted.Timers == s.Own.Longest && !s.isPatched
	c.warnOfUnknownStandby(s, fitted.Timers)
	if fitted.Limit != "" {
		c.warnings = append(c.warnings, fmt.Sprintf("it survives an outage of %s, which is %s short of the goal, %s",
			timers.Format(fitted.Survives), timers.Format(goal.Survive-fitted.Survives), s.explain(fitted.Limit, goal)))
	}
	if !goal.Start.IsZero() && fitted.Limit == "" && s.Guarantees(fitted.Timers).Outage < s.Guarantees(s.Shape.Under(goal.Start)).Outage {
		c.warnings = append(c.warnings, fmt.Sprintf("it meets the goal with %s, since the profile's starting timers, %s, are beyond its limits; remove them from the profile",
			fitted.Timers, goal.Start))
	}
	if failover := s.Guarantees(fitted.Timers).Failover; goal.IsExceededBy(failover) {
		c.warnings = append(c.warnings, fmt.Sprintf("it keeps its own timers, which take up to %s to fail over, since no safe timers do so within %s; raise failover",
			timers.Format(failover), timers.Format(goal.Failover)))
	}
	return nil
}

// describeLeftAlone returns the warning for a program that gets some timer, but no leader-election timers.
func describeLeftAlone(skip *reason.Skip) string {
	return fmt.Sprintf("its leader election is left alone (%s): %s", skip.Reason, skip.Message)
}

// whyLeftAlone says why no goal gives the program leader-election timers, or returns nil.
func (s subject) whyLeftAlone() *reason.Skip {
	switch obstacle := s.dialect.Obstacle(s.Container); {
	case s.harm.Exists() && s.harm.MaxLease <= usualLease:
		return reason.Skipf(reason.UnsafeTimers, "a goal leaves it alone, since %s; annotate it with the profile none, or accept that harm with a profile that sets all three timers", s.harm)
	case s.RejoinsUnharmed():
		return reason.Skipf(reason.Rejoins, "it rejoins its election after an outage, so longer timers would only slow a takeover; %s", toSetAnyway)
	case s.Standby == election.CountsOwnLease:
		return reason.Skipf(reason.CountsOwnLease, "a standby of this version counts its own lease and not the leader's, so replicas with different timers "+
			"can lead together; run a newer version, or stop all its replicas and give it a profile of three timers")
	case obstacle != nil:
		return obstacle
	case s.isUnreadable:
		return reason.Skipf(reason.UnknownTimers, "one of its own timers is not a duration in its spec, as with valueFrom, so a goal might shorten it; "+
			"write that value into the spec, or remove it, or give it a profile of three timers")
	}
	return nil
}

// explain says how a limit keeps the program from a goal, and what to do. It continues a sentence.
func (s subject) explain(limit election.Limit, goal election.Goal) string {
	switch limit {
	case election.ByProbe:
		return "because " + s.Probe.Advice(goal.Survive)
	case election.ByFailover:
		cause := "because a takeover would take over " + timers.Format(goal.MaxFailover())
		if reaching, fitted := goal.Reaching(s.Program); fitted.Limit == "" {
			return fmt.Sprintf("%s; to meet the goal, give it a profile with failover: %s", cause, timers.Format(reaching.Failover))
		}
		return cause + "; a longer failover brings it nearer to the goal"
	case election.ByHarm:
		return fmt.Sprintf("because %s; only a profile of three timers overrides that", s.harm)
	case election.ByOverlap:
		return "because it derives its timers, and longer ones would let a leader that is cut off overlap with its successor for longer; " +
			"ask its authors for a setting for each timer"
	case election.ByRetry:
		return fmt.Sprintf("because it derives its timers, and would renew its Lease only once in %s or more; ask its authors for a setting for each timer",
			timers.Format(election.MaxDerivedRetry))
	}
	return "because no longer timers are valid for it, or would help it; ask to survive less"
}
