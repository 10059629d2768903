package timers

import (
	"errors"
	"fmt"
	"iter"
	"time"
)

// Needs are what a user wants of a triple. At least one is set.
type Needs struct {
	// Survive is the least Outage of its Guarantees, and Failover the most Failover. Zero leaves one open.
	Survive, Failover time.Duration
}

// UnmetError says that no triple fails over so soon.
type UnmetError struct {
	// Shortest is the least failover that goes with the outage to survive.
	Shortest time.Duration
}

func (e UnmetError) Error() string {
	return fmt.Sprintf("no timers meet that; the shortest failover that would do is %.2fs", e.Shortest.Seconds())
}

// Derive returns a valid triple that meets the needs and earns no warning, in steps of 100 ms. With both needs it has
// the longest retry period that can, and so the fewest writes. With one, its retry period is moderate, and the other
// figure is as good as that allows.
func Derive(n Needs) (Triple, error) {
	fastest := surviving(n.Survive, minRetry)
	if fastest.Lease > maxDuration {
		return Triple{}, errors.New("no timers meet that, since the lease would be over 24h; ask to survive less")
	}
	if shortest := fastest.Guarantees().Failover; n.Failover != 0 && n.Failover < shortest {
		if shortest > maxDuration {
			return Triple{}, errors.New("no timers meet that, since the failover would be over 24h; ask to survive less")
		}
		return Triple{}, UnmetError{shortest}
	}
	longest := n.Failover
	if n.Survive == 0 || n.Failover == 0 {
		longest = min(max((n.Survive+n.Failover)/12, time.Second), 5*time.Second)
	}
	t := fastest
	for retry := range retryPeriods(longest) {
		if t = surviving(n.Survive, retry); t.Lease <= maxDuration && (n.Failover == 0 || t.Guarantees().Failover <= n.Failover) {
			break
		}
	}
	if n.Failover == 0 {
		return t, nil
	}
	spare := min(n.Failover-t.Guarantees().Failover, maxDuration-t.Lease).Truncate(time.Second)
	if n.Survive == 0 {
		t.Lease += spare
		t.Renew = t.Lease - t.Retry - unseen(t.Retry)
		return t, nil
	}
	// Real requests take time, so a little of what is left goes to the margin, and then to the last try.
	margin := min(spare, time.Second)
	lastTry := min(spare-margin, 2*time.Second)
	return Triple{t.Lease + margin + lastTry, t.Renew + lastTry, t.Retry}, nil
}

// retryPeriods yields whole seconds from longest down, and then tenths.
func retryPeriods(longest time.Duration) iter.Seq[time.Duration] {
	return func(yield func(time.Duration) bool) {
		for retry := max(longest.Truncate(time.Second), time.Second); retry >= minRetry && yield(retry); {
			if retry > time.Second {
				retry -= time.Second
			} else {
				retry -= minRetry
			}
		}
	}
}

// surviving returns the shortest timers with a retry period that survive an outage and earn no warning.
// The last try gets a second to succeed in, or else the whole period.
func surviving(outage, retry time.Duration) Triple {
	renew := max(RoundUp(outage, retry), 2*retry) + min(retry, time.Second)
	return Triple{RoundUp(renew+retry+unseen(retry), time.Second), renew, retry}
}
