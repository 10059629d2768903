package election

import (
	"slices"
	"time"

	"k8s.io/utils/lru"

	"github.com/leasetune/leasetune/policy/timers"
)

const (
	// spare is the margin against two leaders that a fitted lease keeps, for slow requests and clocks that drift.
	spare = 5 * time.Second
	// A fitted retry period is within these bounds, since a shorter one would load the API server and meet client-go's
	// rate limiter, and a longer one would slow each takeover.
	shortestRetry = time.Second
	longestRetry  = 5 * time.Second
	// MaxDerivedRetry is what a retry period must stay under, where the program ties it to its other timers.
	MaxDerivedRetry = 2 * time.Minute
)

// Program is everything about a program that decides its timers.
type Program struct {
	Behavior
	Shape Shape
	Own   Own
	// MaxLease is the longest lease that does not harm the program. It is zero if no lease does.
	MaxLease time.Duration
}

// Own bounds the timers that a program has without leasetune. The bounds differ where its defaults differ by version. A
// bound is zero where it is not known.
type Own struct {
	Shortest, Longest timers.Triple
}

// IsCertain reports whether the program's own timers are known exactly.
func (o Own) IsCertain() bool {
	return o.Shortest == o.Longest && !o.Longest.IsZero()
}

// OwnOverlap returns how long the program is sure to be able to overlap with its successor, with its own timers.
func (p Program) OwnOverlap() time.Duration {
	return min(p.Guarantees(p.Own.Shortest).Overlap(), p.Guarantees(p.Own.Longest).Overlap())
}

// FatalToOwnTimers returns the shortest outage that is sure to end the program if it has its own timers. It reports false if no
// outage is: those timers or its elector are not known, or the program goes on after it has lost its election.
func (p Program) FatalToOwnTimers() (outage time.Duration, isSure bool) {
	isSure = !p.Own.Shortest.IsZero() && p.IsModelled() && p.OnLoss != Rejoins && p.OnLoss != Continues
	return max(p.Guarantees(p.Own.Shortest).FatalOutage, p.Guarantees(p.Own.Longest).FatalOutage), isSure
}

// RejoinsUnharmed reports whether an outage only pauses the program: it competes again, no probe ends it, and nothing
// depends on its having a leader at every moment.
func (p Program) RejoinsUnharmed() bool {
	return p.OnLoss == Rejoins && p.MaxLease == 0 && !p.Probe.Exists()
}

// Limit is what keeps a program's timers from being longer.
type Limit string

// The limits.
const (
	// ByFailover means that a takeover would take longer than the goal allows.
	ByFailover Limit = "Failover"
	// ByHarm means that a longer lease would harm the program.
	ByHarm Limit = "Harm"
	// ByProbe means that a liveness probe ends the program sooner, whatever its timers.
	ByProbe Limit = "Probe"
	// ByOverlap means that the program derives its timers, and longer ones would let two leaders overlap for longer.
	ByOverlap Limit = "Overlap"
	// ByRetry means that the program derives its timers, and its retry period would reach 2 minutes.
	ByRetry Limit = "Retry"
	// ByUncertainty means that the program may have timers that outlive more than any within its limits.
	ByUncertainty Limit = "Uncertainty"
	// ByValidity means that no longer timers are valid for the program, or would help it.
	ByValidity Limit = "Validity"
)

// Fitted is the result of Fit.
type Fitted struct {
	// Timers are what the program is to run with. They are zero if none are within its limits, and its own are not certain.
	Timers timers.Triple
	// Survives is the outage that the program survives with those timers and its probe.
	Survives time.Duration
	// Limit is set if that is less than the goal, and says why.
	Limit Limit
}

// recentFits caches the results of Fit, since a cluster has few goals and few programs, and many Pods.
var recentFits = lru.New(512)

// Fit returns the shortest timers with which a program meets a goal, or else the best that its limits allow. Where demands
// collide, their order is: no harm, no overlap, a written failover, no less than the program had, and the goal's outage.
func Fit(p Program, goal Goal) Fitted {
	f := fitter{Program: p, goal: goal}
	if fitted, ok := recentFits.Get(f); ok {
		return fitted.(Fitted)
	}
	fitted := f.fit()
	recentFits.Add(f, fitted)
	return fitted
}

// fitter fits one program to one goal.
type fitter struct {
	Program
	goal Goal
	// maxFailover is the longest takeover that timers may have.
	maxFailover time.Duration
	// minLease is the lease that the program had, unless a written failover or a harm shortens it.
	minLease time.Duration
}

func (f fitter) fit() Fitted {
	need := f.goal.Survive
	if f.Probe.Defeats(need) {
		need = f.Probe.Survives()
	}
	t, limit := f.choose(need)
	fitted := Fitted{Timers: t, Survives: f.outageOf(t)}
	switch {
	case fitted.Survives < need || t.IsZero():
		fitted.Limit = limit
	case need < f.goal.Survive:
		fitted.Survives, fitted.Limit = need, ByProbe
	}
	return fitted
}

// choose decides between the program's own timers and new ones. The limit is meaningful if the result outlives less than
// is needed.
func (f fitter) choose(need time.Duration) (timers.Triple, Limit) {
	f.maxFailover = f.goal.MaxFailover()
	var floor timers.Triple
	if !f.goal.Start.IsZero() {
		floor = f.Shape.Under(f.goal.Start)
		need = max(need, f.outageOf(floor))
		if f.goal.Failover == 0 {
			// Only a written failover shortens the starting timers.
			f.maxFailover = max(f.maxFailover, f.Guarantees(f.lengthened(floor, 0)).Failover)
		}
	}
	own := f.Own.Longest
	had := f.outageOf(own)
	mayShorten := f.goal.IsExceededBy(f.Guarantees(own).Failover)
	if f.Own.IsCertain() && had >= need && !mayShorten {
		return f.kept(own), ""
	}
	if !mayShorten && f.Shape.hasFreeLease() && (f.MaxLease == 0 || own.Lease <= f.MaxLease) {
		f.minLease = own.Lease.Truncate(time.Second)
	}
	if !f.Own.IsCertain() {
		// Timers that the program may or may not have cannot be left as they are. So they are written out, or else replaced by
		// timers whose takeover is no slower.
		if had >= need && had > f.outageOf(floor) {
			floor = own
		}
		if f.goal.Failover == 0 {
			f.maxFailover = max(f.maxFailover, f.Guarantees(own).Failover)
		}
	}

	t, limit := f.newTimers(floor, need, had)
	switch gain := f.outageOf(t) - had; {
	case f.Own.IsCertain() && (t.IsZero() || (gain <= 0 && !mayShorten)):
		return f.kept(own), limit
	case gain < 0 && !mayShorten:
		return timers.Triple{}, ByUncertainty
	}
	return t, limit
}

// newTimers returns timers that outlive both outages, or else the one that is needed, or else as much of that as the limits
// allow. It prefers timers that grow from the floor, and then the longest retry period.
func (f fitter) newTimers(floor timers.Triple, need, had time.Duration) (timers.Triple, Limit) {
	for _, outage := range slices.Compact([]time.Duration{max(need, had), need}) {
		var candidates []timers.Triple
		if !floor.IsZero() {
			candidates = append(candidates, f.lengthened(floor, outage))
		}
		for _, retry := range retriesFor(outage) {
			candidates = append(candidates, f.ladder(retry).outliving(outage))
		}
		for _, t := range candidates {
			if f.outageOf(t) >= outage && f.limitOn(t) == "" {
				return t, ""
			}
		}
	}
	retries := retriesFor(need)
	if !floor.IsZero() && floor.Retry < shortestRetry {
		retries = append(retries, floor.Retry)
	}
	var best timers.Triple
	var limit Limit
	for _, retry := range retries {
		if t, itsLimit := f.ladder(retry).bestBelow(need); best.IsZero() || f.outageOf(t) > f.outageOf(best) {
			best, limit = t, itsLimit
		}
	}
	return best, limit
}

// retriesFor returns the retry periods to try for an outage: a twelfth of it, and then each shorter one.
func retriesFor(outage time.Duration) (retries []time.Duration) {
	for retry := min(max((outage/12).Truncate(time.Second), shortestRetry), longestRetry); retry >= shortestRetry; retry -= time.Second {
		retries = append(retries, retry)
	}
	return retries
}

// kept returns the program's own timers, with a longer lease if that closes an overlap within the limits. The lease gets as
// much of the spare time as the limits allow.
func (f fitter) kept(own timers.Triple) timers.Triple {
	if f.Guarantees(own).Margin >= 0 {
		return own
	}
	for t := f.withSafeLease(own); f.Guarantees(t).Margin >= 0; t.Lease -= time.Second {
		if closed := f.Shape.Complete(t); f.limitOn(closed) == "" {
			return closed
		}
	}
	return own
}

// lengthened returns the floor, with its renew deadline lengthened if that is too short for the outage, and its lease
// lengthened if two leaders could overlap.
func (f fitter) lengthened(floor timers.Triple, outage time.Duration) timers.Triple {
	floor.Lease = max(floor.Lease, f.minLease)
	if floor = f.Shape.Complete(floor); f.Guarantees(floor).Margin < 0 {
		floor = f.withSafeLease(floor)
	}
	if f.outageOf(floor) >= outage {
		return floor
	}
	t := f.ladder(floor.Retry).outliving(outage)
	t.Lease = max(t.Lease, floor.Lease)
	return f.Shape.Complete(t)
}

// withSafeLease lengthens the lease until the margin has its spare time, if the program takes its lease by itself.
func (f fitter) withSafeLease(t timers.Triple) timers.Triple {
	// One round is enough, unless the retry period is derived from the lease, and grows with it.
	const maxRounds = 16
	for range maxRounds {
		lack := spare - f.Guarantees(t).Margin
		if lack <= 0 || !f.Shape.hasFreeLease() || t.Lease > timers.Longest {
			break
		}
		t.Lease = timers.RoundUp(t.Lease+lack, time.Second)
		t = f.Shape.Complete(t)
	}
	return t
}

// limitOn returns the limit that the timers break, or "".
func (f fitter) limitOn(t timers.Triple) Limit {
	var allowedOverlap time.Duration
	if !f.Shape.hasFreeLease() {
		allowedOverlap = f.OwnOverlap()
	}
	switch g := f.Guarantees(t); {
	case f.MaxLease != 0 && t.Lease > f.MaxLease:
		return ByHarm
	case t.Values().Validate() != nil || f.Elector.Refusal(t) != nil:
		return ByValidity
	case g.Overlap() > allowedOverlap:
		return ByOverlap
	case !f.Shape.hasFreeRetry() && t.Retry >= MaxDerivedRetry:
		return ByRetry
	case g.Failover > f.maxFailover && (t.Lease > f.minLease || g.Failover > f.Guarantees(f.Own.Longest).Failover):
		// A program may keep a lease that was beyond the limit already, if its takeover gets no longer.
		return ByFailover
	}
	return ""
}

func (f fitter) outageOf(t timers.Triple) time.Duration {
	return f.Guarantees(t).Outage
}
