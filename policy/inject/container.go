package inject

import (
	"slices"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// maxEdits bounds the patch of one container, because applying a JSON patch copies a list for each operation on it.
const maxEdits = 1000

// containerPlan is the status and the patch of one container under a profile. The patch is empty if the status has a skip.
type containerPlan struct {
	recognition recognition
	status      containerStatus
	patch       patch
	choice      choice
	settings    dialect.Settings
	// electionSkip is the skip that the container would have, if it did not get the timer deadConnection.
	electionSkip *reason.Skip
}

// choice is the timers that a profile gives one program.
type choice struct {
	// timers are all that the program will run with, and that the profile has a say in.
	timers timers.Values
	// keepsOwn is set if the program has its leader-election timers already, so that they are not written.
	keepsOwn bool
	// harm says how the timers harm the program, and addsOverlap is set if they let two leaders overlap for longer than the
	// program's own. A goal does neither.
	harm        string
	addsOverlap bool
	warnings    []string
}

// planContainer plans the edits that give a container the profile's timers. A program that takes none of those timers
// is marked as a bystander, unless an annotation names its container or its dialect.
func planContainer(r recognition, profile policy.Profile) containerPlan {
	plan := planDialectTimers(r, profile).withDeadConnection(profile)
	plan.patch.editWords(r.target, plan.settings.Edits)
	plan.patch.setEnv(r.target, plan.settings.Env)
	if len(plan.patch) > maxEdits {
		return r.skipped(reason.Skipf(reason.InvalidTimers,
			"it repeats its timers so often that setting them takes over %d edits; remove the repeats", maxEdits))
	}
	return plan
}

// planDialectTimers plans the timers that the container's dialect describes. The plan has settings, and no patch yet.
func planDialectTimers(r recognition, profile policy.Profile) containerPlan {
	if r.skip != nil {
		return r.skipped(r.skip)
	}
	if skip := r.dialect.Refusal(profile.Timers, profile.SetsElection()); skip != nil {
		r.bystander = r.isBystander(skip)
		return r.skipped(skip)
	}
	var c choice
	var own timers.Values
	var skip *reason.Skip
	c.timers, c.warnings = r.dialect.TimersUnder(profile.Timers)
	if profile.SetsElection() && r.dialect.HasTriple() {
		s := r.subject()
		own = s.ownToRecord()
		if profile.Goal.IsSet() {
			skip = c.meetGoal(s, profile.Goal)
		} else {
			written, _ := profile.Timers.Triple()
			skip = c.checkExact(s, written)
		}
	}
	if skip != nil {
		return r.skipped(skip)
	}
	settings, skip := r.dialect.Settings(r.Container, c.toWrite())
	switch {
	case skip != nil:
		return r.skipped(skip)
	case c.harm != "" && !r.annotated:
		return r.skipped(&reason.Skip{Reason: reason.UnsafeTimers, Message: c.harm})
	}
	warnings := slices.Concat(r.warnings, c.warnings)
	if c.harm != "" {
		warnings = slices.Insert(warnings, 0, c.harm)
	}
	if !c.timers.Has(timers.LeaseDuration) {
		own = nil
	}
	return containerPlan{
		recognition: r,
		status:      containerStatus{Name: r.Name, Dialect: r.dialect.Speaks(), Timers: c.timers, Own: own, Warnings: warnings},
		settings:    settings,
		choice:      c,
	}
}

// toWrite returns the timers that the container's spec must state.
func (c choice) toWrite() timers.Values {
	if c.keepsOwn {
		return c.timers.WithoutTriple()
	}
	return c.timers
}

func (r recognition) skipped(skip *reason.Skip) containerPlan {
	return containerPlan{recognition: r, status: containerStatus{Name: r.Name, Skip: skip}}
}

func (p containerPlan) setsTimers() bool {
	return p.status.Skip == nil
}
