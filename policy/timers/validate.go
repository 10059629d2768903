package timers

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	minRetry    = 100 * time.Millisecond
	maxDuration = 24 * time.Hour
)

// Violation is a rule that a timer breaks.
type Violation struct {
	Timer Name
	// Message reads on from the timer's name, and ends with what to do.
	Message string
}

// Validate returns every rule that v breaks. It applies each rule whose timers are present,
// so that one missing value does not hide the other problems.
func (v Values) Validate() []Violation {
	var found []Violation
	add := func(name Name, message string) {
		found = append(found, Violation{name, Format(v[name]) + " " + message})
	}
	lease, hasLease := v[LeaseDuration]
	renew, hasRenew := v[RenewDeadline]
	retry, hasRetry := v[RetryPeriod]

	if hasLease && lease%time.Second != 0 {
		add(LeaseDuration, "is not a whole number of seconds, and the Lease would truncate it; write "+
			Format(RoundUp(lease, time.Second)))
	}
	if hasLease && hasRenew && lease <= renew {
		add(LeaseDuration, fmt.Sprintf("must exceed renewDeadline (%s); raise it or lower renewDeadline", Format(renew)))
	}
	// 1.2 is client-go's jitter factor: its elector refuses to start unless this holds.
	if jittered := retry + retry/5; hasRenew && hasRetry && renew <= jittered {
		add(RenewDeadline, fmt.Sprintf("must exceed 1.2 × retryPeriod (%s); raise it or lower retryPeriod", Format(jittered)))
	}
	if hasRetry && retry < minRetry {
		add(RetryPeriod, "is below 100ms; raise it")
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if v[name] > maxDuration {
			add(name, "is over 24h; lower it")
		}
	}
	return found
}

// Warnings returns what is risky about a valid triple. Each reads on from the triple's name.
func (t Triple) Warnings() []string {
	var warnings []string
	if t.Renew <= 2*t.Retry {
		warnings = append(warnings, fmt.Sprintf(
			"only one retry fits in renewDeadline %s, so a leader exits after two failed requests; "+
				"lower retryPeriod to below %s", Format(t.Renew), Format(t.Renew/2)))
	}
	if overlap := t.Renew + t.Retry - t.Lease; overlap > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"two leaders can overlap for up to %s, since renewDeadline + retryPeriod exceeds leaseDuration; "+
				"to rule that out, raise leaseDuration to %s", Format(overlap), Format(RoundUp(t.Lease+overlap, time.Second))))
	}
	return warnings
}
