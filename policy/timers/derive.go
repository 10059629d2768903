package timers

import (
	"errors"
	"fmt"
	"time"
)

// Needs are a user's requirements for a triple. At least one field is set.
type Needs struct {
	// Survive is the minimum for Guarantees.Outage, and Failover the maximum for Guarantees.Failover. Zero means no
	// requirement.
	Survive, Failover time.Duration
}

// UnmetError says that no triple fails over as quickly as Needs.Failover asks.
type UnmetError struct {
	// Shortest is the shortest failover of any triple that survives the requested outage.
	Shortest time.Duration
}

func (e UnmetError) Error() string {
	return fmt.Sprintf("no timers meet that; the shortest failover that would do is %.2fs", e.Shortest.Seconds())
}

// Derive returns a valid triple that meets the needs and causes no warning, in steps of 100 ms. Given both needs, it
// picks the longest retry period that meets them, which gives the fewest writes. Given one need, it picks a moderate
// retry period, and makes the other figure as good as that period allows.
func Derive(n Needs) (Triple, error) {
	fastest := surviving(n.Survive, minRetry)
	if fastest.Lease > maxDuration {
		return Triple{}, errors.New("no timers meet that, since the lease would be over 24h; ask to survive less")
	}
	if shortest := fastest.Guarantees().Failover; n.Failover != 0 && n.Failover < shortest {
		if shortest > maxDuration {
			return Triple{}, errors.New("no timers meet that, since the failover would be over 24h; ask to survive less")
		}
		return Triple{}, UnmetError{Shortest: shortest}
	}
	longest := n.Failover
	if n.Survive == 0 || n.Failover == 0 {
		longest = min(max((n.Survive+n.Failover)/12, time.Second), 5*time.Second)
	}
	t := fastest
	for retry := max(longest.Truncate(time.Second), time.Second); retry >= minRetry; retry = nextShorter(retry) {
		t = surviving(n.Survive, retry)
		meetsFailover := n.Failover == 0 || t.Guarantees().Failover <= n.Failover
		if t.Lease <= maxDuration && meetsFailover {
			break
		}
	}
	if n.Failover == 0 {
		return t, nil
	}
	spare := min(n.Failover-t.Guarantees().Failover, maxDuration-t.Lease).Truncate(time.Second)
	if n.Survive == 0 {
		t.Lease += spare
		t.Renew = t.Lease - t.Retry - unseenRenewals(t.Retry)
		return t, nil
	}
	// Real requests take time, so some of the spare time goes to the safety margin, and then to the last renewal
	// attempt.
	margin := min(spare, time.Second)
	lastTry := min(spare-margin, 2*time.Second)
	return Triple{Lease: t.Lease + margin + lastTry, Renew: t.Renew + lastTry, Retry: t.Retry}, nil
}

// nextShorter returns the next retry period to try: whole seconds down to 1s, and then tenths of a second.
func nextShorter(retry time.Duration) time.Duration {
	if retry > time.Second {
		return retry - time.Second
	}
	return retry - minRetry
}

// surviving returns the shortest triple that has the given retry period, survives the outage and causes no warning. The
// last renewal attempt gets one second to succeed, or one retry period if that is shorter.
func surviving(outage, retry time.Duration) Triple {
	renew := max(RoundUp(outage, retry), 2*retry) + min(retry, time.Second)
	lease := RoundUp(renew+retry+unseenRenewals(retry), time.Second)
	return Triple{Lease: lease, Renew: renew, Retry: retry}
}
