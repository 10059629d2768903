package election

import (
	"cmp"
	"sort"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// ladder is all the timers that a program can be given with one retry period, from the shortest to the longest. Each
// rung outlives at least the outage of the rung below it, and takes at least as long to fail over.
type ladder struct {
	fitter
	// retry is ignored if the program fixes or derives its retry period.
	retry time.Duration
	// driver is the timer that decides the renew deadline. On the rung n, it is n steps long.
	driver timers.Name
	step   time.Duration
	// first is the lowest rung.
	first int
}

func (f fitter) ladder(retry time.Duration) ladder {
	l := ladder{fitter: f, retry: retry, driver: cmp.Or(f.Shape.Renew.From, timers.RenewDeadline), step: time.Second, first: 1}
	if f.Shape.Renew.CanBeSet() && f.Shape.hasFreeRetry() {
		// The last try gets a whole retry period to succeed, and at least two retries come before the deadline.
		l.step, l.first = cmp.Or(f.Shape.Retry.Fixed, f.Shape.Retry.RoundUp(retry)), 3
	}
	// A Lease records whole seconds, so a lease that is 1.5 times the driver needs steps of 2 s.
	const maxMultiple = 100
	for multiple := 1; multiple <= maxMultiple; multiple++ {
		if l.rung(multiple).Lease%time.Second == 0 {
			l.step *= time.Duration(multiple)
			break
		}
	}
	return l
}

func (l ladder) rung(n int) timers.Triple {
	t := timers.Triple{Lease: max(time.Second, l.minLease), Retry: l.retry}
	*timerOf(&t, l.driver) = time.Duration(n) * l.step
	return l.withSafeLease(l.Shape.rounded(t))
}

// lowestOutliving returns the lowest rung that outlives an outage, or the top of the ladder if none does.
func (l ladder) lowestOutliving(outage time.Duration) int {
	return l.first + sort.Search(int(timers.Longest/l.step), func(i int) bool { return l.outageOf(l.rung(l.first+i)) >= outage })
}

// outliving returns the shortest timers that outlive an outage, whatever the limits. If none do, it returns the longest.
func (l ladder) outliving(outage time.Duration) timers.Triple {
	return l.rung(l.lowestOutliving(outage))
}

// bestBelow is for an outage that no timers within the limits outlive. It returns the shortest timers that outlive as much
// as the limits allow, and the limit that longer ones break. The timers are zero if even the lowest rung breaks a limit.
func (l ladder) bestBelow(outage time.Duration) (timers.Triple, Limit) {
	allowed := sort.Search(l.lowestOutliving(outage)-l.first, func(i int) bool { return l.limitOn(l.rung(l.first+i)) != "" })
	limit := cmp.Or(l.limitOn(l.rung(l.first+allowed)), ByValidity)
	if allowed == 0 {
		return timers.Triple{}, limit
	}
	longest := l.rung(l.first + allowed - 1)
	if shortest := l.outliving(l.outageOf(longest)); l.limitOn(shortest) == "" {
		return shortest, limit
	}
	return longest, limit
}
