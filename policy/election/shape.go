package election

import (
	"math"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// Source is how a program gets one timer. The zero value stands for a timer that can be set to any duration.
type Source struct {
	// Unit is what the program counts, if it takes a whole number.
	Unit time.Duration
	// Fixed is set if the program always uses this value.
	Fixed time.Duration
	// From is set if the program computes the timer from another one, as From × Times + Plus. The other one can be set.
	From  timers.Name
	Times float64
	Plus  time.Duration
}

// CanBeSet reports whether the program takes the timer as it is given.
func (s Source) CanBeSet() bool {
	return s.Fixed == 0 && s.From == ""
}

// RoundUp returns the least value that is at least d, and that the program can be given.
func (s Source) RoundUp(d time.Duration) time.Duration {
	return timers.RoundUp(d, max(s.Unit, time.Nanosecond))
}

// Shape is how a program gets its three leader-election timers. The zero value takes any triple as it is.
type Shape struct {
	Lease, Renew, Retry Source
}

// Complete returns the timers that the program runs with, given those that can be set. The result may be invalid.
func (s Shape) Complete(given timers.Triple) timers.Triple {
	valueOf := func(source Source, own time.Duration) time.Duration {
		switch {
		case source.Fixed != 0:
			return source.Fixed
		case source.From != "":
			return scale(*timerOf(&given, source.From), source.Times) + source.Plus
		}
		return own
	}
	return timers.Triple{Lease: valueOf(s.Lease, given.Lease), Renew: valueOf(s.Renew, given.Renew), Retry: valueOf(s.Retry, given.Retry)}
}

// Under returns the timers that the program runs with under a profile of three timers. If the program derives its lease
// as a multiple of another timer, that timer gets the fewest whole seconds that reach the profile's lease.
func (s Shape) Under(profile timers.Triple) timers.Triple {
	if s.Lease.From != "" && s.Lease.Times != 1 {
		*timerOf(&profile, s.Lease.From) = timers.RoundUp(scale(profile.Lease, 1/s.Lease.Times), time.Second)
	}
	return s.rounded(profile)
}

// rounded is like Complete, but first rounds each timer up to its unit.
func (s Shape) rounded(t timers.Triple) timers.Triple {
	return s.Complete(timers.Triple{Lease: s.Lease.RoundUp(t.Lease), Renew: s.Renew.RoundUp(t.Renew), Retry: s.Retry.RoundUp(t.Retry)})
}

// hasFreeLease reports whether the lease can be lengthened while the renew deadline stays as it is.
func (s Shape) hasFreeLease() bool {
	return s.Lease.CanBeSet() && s.Renew.From != timers.LeaseDuration
}

// hasFreeRetry reports whether the retry period can stay as it is while the renew deadline is lengthened.
func (s Shape) hasFreeRetry() bool {
	return s.Retry.From == "" && s.Renew.From != timers.RetryPeriod
}

func timerOf(t *timers.Triple, name timers.Name) *time.Duration {
	switch name {
	case timers.LeaseDuration:
		return &t.Lease
	case timers.RenewDeadline:
		return &t.Renew
	}
	return &t.Retry
}

func scale(d time.Duration, factor float64) time.Duration {
	return time.Duration(math.Round(float64(d) * factor))
}
