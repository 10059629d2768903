package timers

import (
	"fmt"
	"time"
)

// Guarantees describe the worst case of client-go's leader election with a valid triple. They assume that successful
// requests are fast, and that all clocks run at the same rate. docs/timers.md derives each figure.
type Guarantees struct {
	// Outage is the longest outage of the API server that a leader survives, when its requests fail at once.
	Outage time.Duration
	// HangingOutage is like Outage, but for requests that hang until a client timeout like controller-runtime's. A
	// client with no timeout survives no such outage.
	HangingOutage time.Duration
	// Look is the longest time between two reads of the Lease by a standby. It is therefore also the longest takeover
	// after the Lease is released.
	Look time.Duration
	// Failover is the longest time from a leader's crash until a standby leads.
	Failover time.Duration
	// Margin is the shortest time from when a leader that cannot reach the API server stops until a standby leads. If it
	// is negative, two leaders can overlap.
	Margin time.Duration
	// ReleasingMargin is like Margin, for a leader that tries to release the Lease before it stops, when the release
	// request hangs too.
	ReleasingMargin time.Duration
	WritesPerMinute float64
}

// Guarantees computes the guarantees of the triple, which must be valid.
func (t Triple) Guarantees() Guarantees {
	// A standby may take the Lease this long after the last renewal, so a try that comes later may come too late.
	expiry := t.Lease - unseenRenewals(t.Retry)
	tries := min(RoundUp(t.Renew, t.Retry), RoundUp(expiry, t.Retry)-t.Retry) / t.Retry
	look := t.Retry + maxJitter(t.Retry)
	g := Guarantees{
		Outage:          max(tries-1, 0) * t.Retry,
		Look:            look,
		Failover:        t.Lease + 2*look,
		Margin:          expiry - t.Retry - t.Renew,
		ReleasingMargin: expiry - t.Retry - 2*t.Renew,
		WritesPerMinute: float64(time.Minute) / float64(t.Retry),
	}
	if timeout := max(t.Renew/2, time.Second); timeout < t.Renew && t.Retry+timeout < expiry {
		g.HangingOutage = timeout
	}
	return g
}

// reportTime is the time allowed for a healthy kubelet to report that a container has terminated, and for leasetune's
// own requests.
const reportTime = 3 * time.Second

// Handover returns the longest time from a leader's end until a standby leads, where leasetune releases its Lease.
func (g Guarantees) Handover() time.Duration {
	// Guarantees has no field for the retry period, but Look is always 2.2 times that period.
	retry := g.Look * 5 / 11
	return reportTime + Silence(retry) + g.Look
}

// Silence returns how long a Lease must go without a write before leasetune releases it, if its holder renewed it once
// in each period. A holder that still runs would have written by then.
func Silence(period time.Duration) time.Duration {
	return max(period+period/2, time.Second)
}

// maxJitter returns the most that client-go adds to a standby's retry period, which is 1.2 times the period.
func maxJitter(retry time.Duration) time.Duration {
	return retry + retry/5
}

// unseenRenewals returns how long a leader's renewals can go unnoticed by a standby, which compares renewal times in
// whole seconds.
func unseenRenewals(retry time.Duration) time.Duration {
	return RoundUp(time.Second, retry) - retry
}

// Warnings returns what is risky about a valid triple. The caller puts the triple's name in front of each warning.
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
			Format(overlap), cause, t.adviseAgainstOverlap(overlap)))
	}
	return warnings
}

// adviseMoreRetries suggests a shorter retry period, or a longer renew deadline if the period would fall below 100 ms.
func (t Triple) adviseMoreRetries() string {
	if t.Renew/2 > minRetry {
		return "lower retryPeriod to below " + Format(t.Renew/2)
	}
	return "raise renewDeadline to " + Format(3*t.Retry)
}

// adviseAgainstOverlap suggests a lease that is longer by the overlap, or shorter renewal timers if that lease would
// exceed 24 hours.
func (t Triple) adviseAgainstOverlap(overlap time.Duration) string {
	if lease := RoundUp(t.Lease+overlap, time.Second); lease <= maxDuration {
		return "raise leaseDuration to " + Format(lease)
	}
	retry := min(t.Retry, (t.Lease / 4).Truncate(time.Second))
	advice := "set renewDeadline to " + Format(t.Lease-retry-unseenRenewals(retry))
	if retry != t.Retry {
		advice += " and retryPeriod to " + Format(retry)
	}
	return advice
}
