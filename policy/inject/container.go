package inject

import (
	"cmp"
	"slices"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// maxEdits bounds the patch of one container, since whoever applies it copies a list for each operation.
const maxEdits = 1000

// containerPlan is what becomes of one container under a profile. Its patch is empty where its status has a skip.
type containerPlan struct {
	verdict verdict
	status  containerStatus
	patch   patch
}

// planContainer gives a container the profile's timers. A program that takes none of them becomes a bystander,
// unless it was asked for.
func planContainer(v verdict, profile policy.Profile) containerPlan {
	if v.skip != nil {
		return v.skipped(v.skip)
	}
	settings, skip := v.dialect.Settings(v.Container, profile.Timers)
	if skip != nil {
		v.bystander = v.excused(skip)
		return v.skipped(skip)
	}
	harm := v.harm(settings.Timers)
	if harm != "" && !v.annotated {
		return v.skipped(&reason.Skip{Reason: reason.UnsafeTimers, Message: harm})
	}
	var p patch
	p.editWords(v.target, settings.Edits)
	p.setEnv(v.target, settings.Env)
	if len(p) > maxEdits {
		return v.skipped(reason.Skipf(reason.InvalidTimers,
			"it repeats its timers so often that setting them takes over %d edits; remove the repeats", maxEdits))
	}
	warnings := slices.Concat(v.doubts, settings.Warnings)
	if harm != "" {
		warnings = slices.Insert(warnings, 0, harm)
	}
	return containerPlan{v, containerStatus{Name: v.Name, Dialect: v.dialect.Speaks(), Timers: settings.Timers, Warnings: warnings}, p}
}

func (v verdict) skipped(skip *reason.Skip) containerPlan {
	return containerPlan{verdict: v, status: containerStatus{Name: v.Name, Skip: skip}}
}

// harm says what the timers would do to the program, or returns "". A program comes to the same harm when an
// annotation gives it another dialect than the one that lists it.
func (v verdict) harm(running timers.Values) string {
	lease := running[timers.LeaseDuration]
	return cmp.Or(v.dialect.Harm(v.Image, lease), cmp.Or(v.listed, v.dialect).HarmTo(v.Container, lease))
}

func (p containerPlan) setsTimers() bool {
	return p.status.Skip == nil
}
