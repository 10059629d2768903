package timers

import (
	"fmt"
	"time"
)

// Guarantees are what client-go's elector does with a valid triple, at worst. They take the requests that succeed to be
// prompt, and clocks to run at one rate. docs/timers.md derives each.
type Guarantees struct {
	// Outage is the longest outage of the API server that a leader survives, when its requests fail at once.
	Outage time.Duration
	// HangingOutage is the same when they hang, for a client that times out as controller-runtime's does.
	// A client with no timeout survives none.
	HangingOutage time.Duration
	// Look is the longest time between two looks of a standby at the Lease, and so the takeover after a release.
	Look time.Duration
	// Failover is the longest time from a leader's crash until a standby leads.
	Failover time.Duration
	// Margin is the least time from when a cut-off leader stops until a standby leads. Below zero, the two overlap.
	Margin time.Duration
	// ReleasingMargin is the same for a leader that tries to release the Lease before it stops, and hangs in that too.
	ReleasingMargin time.Duration
	WritesPerMinute float64
}

// Guarantees returns those of a valid triple.
func (t Triple) Guarantees() Guarantees {
	// A standby may take the Lease this long after the last renewal, so a try that comes later may come too late.
	expiry := t.Lease - unseen(t.Retry)
	tries := min(RoundUp(t.Renew, t.Retry), RoundUp(expiry, t.Retry)-t.Retry) / t.Retry
	g := Guarantees{
		Outage:          max(tries-1, 0) * t.Retry,
		Look:            look(t.Retry),
		Failover:        t.Lease + 2*look(t.Retry),
		Margin:          expiry - t.Retry - t.Renew,
		ReleasingMargin: expiry - t.Retry - 2*t.Renew,
		WritesPerMinute: float64(time.Minute) / float64(t.Retry),
	}
	if timeout := max(t.Renew/2, time.Second); timeout < t.Renew && t.Retry+timeout < expiry {
		g.HangingOutage = timeout
	}
	return g
}

// reportTime is what a healthy kubelet is allowed for reporting that a container has ended, and leasetune for acting on it.
const reportTime = 3 * time.Second

// Handover returns the longest time from a leader's end until a standby leads, where leasetune releases its Lease.
func (g Guarantees) Handover() time.Duration {
	return reportTime + g.Look
}

// look adds client-go's jitter, which is up to 1.2 times the period.
func look(retry time.Duration) time.Duration {
	return 2*retry + retry/5
}

// unseen is for how long renewals can look the same to a standby, which compares their times in whole seconds.
func unseen(retry time.Duration) time.Duration {
	return RoundUp(time.Second, retry) - retry
}

// Warnings returns what is risky about a valid triple. Each reads on from the triple's name.
func (t Triple) Warnings() []string {
	var warnings []string
	if t.Renew <= 2*t.Retry {
		warnings = append(warnings, fmt.Sprintf("only one retry fits in renewDeadline %s, so a leader exits after two failed requests; %s",
			Format(t.Renew), t.adviseMoreRetries()))
	}
	if overlap := -t.Guarantees().Margin; overlap > 0 {
		cause := "renewDeadline + retryPeriod exceeds leaseDuration"
		if t.Renew+t.Retry <= t.Lease {
			cause = "a standby sees renewals only to the second"
		}
		warnings = append(warnings, fmt.Sprintf("two leaders can overlap for up to %s, since %s; to rule that out, %s",
			Format(overlap), cause, t.adviseAgainst(overlap)))
	}
	return warnings
}

// adviseMoreRetries lowers the retry period, unless that would take it below its limit.
func (t Triple) adviseMoreRetries() string {
	if t.Renew/2 > minRetry {
		return "lower retryPeriod to below " + Format(t.Renew/2)
	}
	return "raise renewDeadline to " + Format(3*t.Retry)
}

// adviseAgainst raises the lease by an overlap, unless that would take it over its limit.
func (t Triple) adviseAgainst(overlap time.Duration) string {
	if lease := RoundUp(t.Lease+overlap, time.Second); lease <= maxDuration {
		return "raise leaseDuration to " + Format(lease)
	}
	retry := min(t.Retry, (t.Lease / 4).Truncate(time.Second))
	advice := "set renewDeadline to " + Format(t.Lease-retry-unseen(retry))
	if retry != t.Retry {
		advice += " and retryPeriod to " + Format(retry)
	}
	return advice
}
