package audit

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// configFix returns the lines to paste for a program that reads its timers from a file or a ConfigMap. It returns nil
// for any other program.
func (f fixer) configFix(trial inject.Trial, profile policy.Profile) *Fix {
	entry := f.program.Entry
	if trial.Skip == nil || trial.Skip.Reason != reason.NotConfigurable || entry == nil || !entry.Describes(f.program.Container.Image) {
		return nil
	}
	triple := survivingTimers(profile, f.outage)
	place, lines := entry.ConfigLines(triple)
	if place == "" {
		return nil
	}
	message := fmt.Sprintf("its timers are in %s; merge these lines into that and restart it, and its Lease should then last %s", place, timers.Format(triple.Lease))
	return &Fix{Kind: FixKind(reason.NotConfigurable), Message: message, Lines: lines}
}

// survivingTimers returns the profile's timers if they survive the outage. Otherwise it returns the default preset,
// lengthened until it survives.
func survivingTimers(profile policy.Profile, outage time.Duration) timers.Triple {
	if triple, ok := profile.Timers.Triple(); ok && triple.Guarantees().Outage >= outage {
		return triple
	}
	preset, _ := timers.Preset(policy.DefaultProfile)
	more := timers.RoundUp(max(0, outage-preset.Guarantees().Outage), time.Second)
	return timers.Triple{Lease: preset.Lease + more, Renew: preset.Renew + more, Retry: preset.Retry}
}
