package election

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// Warnings returns what is risky about a valid triple in any program, even in one that never releases its Lease. The
// caller puts the triple's name in front of each warning.
func Warnings(t timers.Triple) []string {
	var warnings []string
	if t.Renew <= 2*t.Retry {
		warnings = append(warnings, fmt.Sprintf("only one retry fits in renewDeadline %s, so a leader exits after two failed requests; %s",
			timers.Format(t.Renew), adviseMoreRetries(t)))
	}
	if overlap := NoRelease.Guarantees(t).Overlap(); overlap > 0 {
		cause := "renewDeadline + retryPeriod exceeds leaseDuration"
		if t.Renew+t.Retry <= t.Lease {
			cause = "a standby sees renewals only to the second"
		}
		warnings = append(warnings, fmt.Sprintf("two leaders can overlap for up to %s, since %s; to rule that out, %s",
			timers.Format(overlap), cause, adviseAgainstOverlap(t, overlap)))
	}
	return warnings
}

// adviseMoreRetries suggests a shorter retry period, or a longer renew deadline if the period would fall below 100 ms.
func adviseMoreRetries(t timers.Triple) string {
	if t.Renew/2 > timers.ShortestRetry {
		return "lower retryPeriod to below " + timers.Format(t.Renew/2)
	}
	return "raise renewDeadline to " + timers.Format(3*t.Retry)
}

// adviseAgainstOverlap suggests a lease that is longer by the overlap, or shorter renewal timers if that lease would
// exceed 24 hours.
func adviseAgainstOverlap(t timers.Triple, overlap time.Duration) string {
	if lease := timers.RoundUp(t.Lease+overlap, time.Second); lease <= timers.Longest {
		return "raise leaseDuration to " + timers.Format(lease)
	}
	retry := min(t.Retry, (t.Lease / 4).Truncate(time.Second))
	advice := "set renewDeadline to " + timers.Format(t.Lease-retry-unseenRenewals(retry))
	if retry != t.Retry {
		advice += " and retryPeriod to " + timers.Format(retry)
	}
	return advice
}
