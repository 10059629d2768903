package dialect

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// maxStretch is the most seconds that advice adds to a profile's timers, since no timer may be over 24 hours.
const maxStretch = 24 * 60 * 60

// shortfalls warns where the timers that a program runs with are worse than those of the profile.
func (d *Dialect) shortfalls(image string, profile, running timers.Triple) []string {
	if running == profile {
		return nil
	}
	var faults []string
	survived, promised := running.Guarantees().Outage, profile.Guarantees().Outage
	if survived < promised {
		faults = append(faults, fmt.Sprintf("it survives an outage of %s, and not the profile's %s", timers.Format(survived), timers.Format(promised)))
	}
	for _, warning := range running.Warnings() {
		// The advice after the semicolon is to change a timer that this program may not take.
		fault, _, _ := strings.Cut(warning, "; ")
		faults = append(faults, fault)
	}
	if faults == nil {
		return nil
	}
	advice := "see leasetune explain " + running.String()
	if survived < promised {
		advice = d.adviseLongerTimers(image, profile)
	}
	return []string{fmt.Sprintf("it runs with %s, after what it fixes, derives or rounds: %s; %s", running, strings.Join(faults, ", and "), advice)}
}

// Stretch lengthens a profile's lease and renew deadline as little as possible, so that the program survives the outage.
// It returns the new profile, and the timers that the program runs with under it. ok is false if no valid profile is
// long enough.
func (d *Dialect) Stretch(profile timers.Triple, outage time.Duration) (longer, running timers.Triple, ok bool) {
	if !d.hasTriple() {
		return longer, running, false
	}
	stretched := func(seconds int) timers.Triple {
		by := time.Duration(seconds) * time.Second
		return timers.Triple{Lease: profile.Lease + by, Renew: profile.Renew + by, Retry: profile.Retry}
	}
	survives := func(seconds int) bool { return d.tripleUnder(stretched(seconds)).Guarantees().Outage >= outage }
	longer = stretched(sort.Search(maxStretch, survives))
	running = d.tripleUnder(longer)
	// A lease that the program derives by a ratio can come out a little longer. The profile then states that longer
	// lease.
	longer.Lease = max(longer.Lease, running.Lease)
	if running.Guarantees().Outage < outage {
		return longer, running, false
	}
	areValid := longer.Values().Validate() == nil && running.Values().Validate() == nil
	return longer, running, areValid
}

// adviseLongerTimers names the shortest timers with which the program would survive the outage that the profile
// promises.
func (d *Dialect) adviseLongerTimers(image string, profile timers.Triple) string {
	longer, running, ok := d.Stretch(profile, profile.Guarantees().Outage)
	if !ok {
		return "no longer lease would reach that, so see leasetune explain " + d.tripleUnder(profile).String()
	}
	if d.Harm(image, running.Lease) != "" {
		return fmt.Sprintf("only a lease of %s would reach that, which is unsafe for it", timers.Format(running.Lease))
	}
	keys := fmt.Sprintf("%s %s", timers.LeaseDuration, timers.Format(longer.Lease))
	if d.bindings[timers.RenewDeadline].settable() {
		keys += fmt.Sprintf(" and %s %s", timers.RenewDeadline, timers.Format(longer.Renew))
	}
	return fmt.Sprintf("to reach that, give it a profile with %s, under which a takeover can take %s",
		keys, timers.Format(timers.RoundUp(running.Guarantees().Failover, time.Second)))
}

// tripleUnder is like timersUnder, for the leader-election timers alone.
func (d *Dialect) tripleUnder(profile timers.Triple) timers.Triple {
	running, _ := d.timersUnder(profile.Values()).Triple()
	return running
}
