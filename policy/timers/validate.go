package timers

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// ShortestRetry is the shortest valid retry period.
	ShortestRetry = 100 * time.Millisecond
	// Longest is the longest valid timer.
	Longest = 24 * time.Hour
)

// MaxJitter returns the most that client-go adds to a standby's retry period, which is 1.2 times the period.
func MaxJitter(retry time.Duration) time.Duration {
	return retry + retry/5
}

// Violation is a rule that a timer breaks.
type Violation struct {
	Timer Name
	// Message continues a sentence that starts with the timer's name, and ends with what to do.
	Message string
}

// Validate returns every rule that v breaks. It applies each rule whose timers are present,
// so that one missing value does not hide the other problems.
func (v Values) Validate() []Violation {
	var found []Violation
	add := func(name Name, message string) {
		found = append(found, Violation{Timer: name, Message: Format(v[name]) + " " + message})
	}
	lease, hasLease := v[LeaseDuration]
	renew, hasRenew := v[RenewDeadline]
	retry, hasRetry := v[RetryPeriod]

	if hasLease && lease%time.Second != 0 {
		add(LeaseDuration, "is not a whole number of seconds, and the Lease would truncate it; write "+
			Format(RoundUp(lease, time.Second)))
	}
	if hasLease && hasRenew && lease <= renew {
		add(LeaseDuration, fmt.Sprintf("must exceed renewDeadline (%s); %s", Format(renew), raiseOrLower(renew, RenewDeadline, true)))
	}
	// client-go's elector refuses to start unless the renew deadline exceeds the jitter.
	if jitter := MaxJitter(retry); hasRenew && hasRetry && renew <= jitter {
		canLowerRetry := renew > MaxJitter(ShortestRetry)
		advice := raiseOrLower(jitter, RetryPeriod, canLowerRetry)
		add(RenewDeadline, fmt.Sprintf("must exceed 1.2 × retryPeriod (%s); %s", Format(jitter), advice))
	}
	if hasRetry && retry < ShortestRetry {
		add(RetryPeriod, "is below 100ms; raise it")
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if v[name] > Longest {
			add(name, "is over 24h; lower it")
		}
	}
	return found
}

// raiseOrLower returns the advice for a timer that must exceed a bound set by the other timer. It suggests only changes
// that stay within the limits of 100 ms and 24 hours.
func raiseOrLower(bound time.Duration, other Name, canLower bool) string {
	switch {
	case !canLower:
		return "raise it"
	case bound >= Longest:
		return "lower " + string(other)
	}
	return "raise it or lower " + string(other)
}

// NearestValid makes an invalid triple valid by raising each timer as little as possible. It lowers a timer only to stay
// within 24 hours. A timer in whole seconds stays in whole seconds.
func (t Triple) NearestValid() Triple {
	t.Retry = min(max(t.Retry, ShortestRetry), Longest*3/4)
	if least := MaxJitter(t.Retry); t.Renew <= least {
		step := time.Second
		if t.Renew%step != 0 {
			step = time.Millisecond
		}
		t.Renew = least.Truncate(step) + step
	}
	t.Renew = min(t.Renew, Longest-time.Second)
	t.Lease = RoundUp(max(t.Lease, t.Renew+1), time.Second)
	return t
}

// CanElect reports whether client-go's elector would start with the timers. Its rules are looser than a policy's. A lease
// of decades does not count, since the sums of such timers overflow.
func (t Triple) CanElect() bool {
	const decades = 50 * 365 * 24 * time.Hour
	return t.Lease < decades && t.Lease > t.Renew && t.Renew > t.Retry && t.Retry > 0 && t.Renew > MaxJitter(t.Retry)
}
