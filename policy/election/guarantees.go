package election

import (
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// Guarantees describe the worst case of one program's leader election. They assume that successful requests are fast,
// and that all clocks run at the same rate. docs/timers.md derives each figure.
type Guarantees struct {
	// Outage is the longest time for which the API server may be down, may stall, or may not reach etcd. A liveness probe may end the program sooner.
	Outage time.Duration
	// FatalOutage is the shortest outage that is sure to end the leader's election, whenever it begins.
	FatalOutage time.Duration
	// OutlivesDeadConnection is set if the leader also outlives a connection that dies in silence, where a new connection works.
	OutlivesDeadConnection bool
	// HangingOutage is like Outage for a dark path, on which nothing that is sent in the outage is ever answered.
	HangingOutage time.Duration
	// MaxPollInterval is the longest time between two reads of the Lease by a standby. It is therefore also the longest
	// takeover after the Lease is released.
	MaxPollInterval time.Duration
	// Failover is the longest time from a leader's crash until a standby leads.
	Failover time.Duration
	// Handover is the longest time from a leader's end until a standby leads, where leasetune releases the Lease.
	Handover time.Duration
	// Margin is the shortest time from when a leader that is cut off stops until a standby leads. It counts a release that
	// hangs, unless the program never releases. If the margin is negative, two leaders can overlap.
	Margin          time.Duration
	WritesPerMinute float64
}

// Overlap returns how long a leader that is cut off can run beside its successor.
func (g Guarantees) Overlap() time.Duration {
	return max(-g.Margin, 0)
}

// reportTime is the time allowed for a healthy kubelet to report that a container has terminated, and for leasetune's
// own requests.
const reportTime = 3 * time.Second

// Guarantees returns what timers guarantee to the program. Timers without a retry period are not known, and guarantee
// nothing. If the elector is not modelled, the figures are client-go's, and are only a guide for choosing timers.
func (b Behavior) Guarantees(t timers.Triple) Guarantees {
	if t.Retry <= 0 {
		return Guarantees{}
	}
	poll := t.Retry + timers.MaxJitter(t.Retry)
	g := Guarantees{
		MaxPollInterval: poll,
		Handover:        reportTime + Silence(t.Retry) + poll,
		WritesPerMinute: float64(time.Minute) / float64(t.Retry),
	}
	if b.Elector == Fabric8 {
		return b.underFabric8(t, g)
	}
	return b.underClientGo(t, g)
}

// IsModelled reports whether Guarantees knows the program's elector.
func (b Behavior) IsModelled() bool {
	return b.UsesClientGo() || b.Elector == Fabric8
}

// UsesClientGo reports whether the program elects with client-go. Only then is anything known of its connections, so for any other
// program Guarantees.HangingOutage is just the best that can be hoped for.
func (b Behavior) UsesClientGo() bool {
	return b.Elector == "" || b.Elector == ClientGo
}

// ReleaseHang returns how long a leader that is cut off goes on working while it tries to release its Lease. Before 0.31
// client-go gives that request no deadline of its own, and the renew deadline is counted for it too.
func (b Behavior) ReleaseHang(t timers.Triple) time.Duration {
	switch {
	case b.Release == Never:
		return 0
	case b.Elector == Fabric8:
		return fabric8AllPauses
	case b.RequestTimeout == HalfRenewDeadline:
		return min(halfTimeout(t), t.Renew)
	}
	return t.Renew
}

// IsOverlapAssumed reports whether the timers let two leaders overlap only if the program releases its Lease, and it is not
// known whether it does.
func (b Behavior) IsOverlapAssumed(t timers.Triple) bool {
	withoutRelease := b
	withoutRelease.Release = Never
	return b.Release == "" && b.Guarantees(t).Margin < 0 && withoutRelease.Guarantees(t).Margin >= 0
}

// IsUnsafeToMix reports whether a standby with other timers than its leader's can overlap with that leader for longer than
// if all replicas had the same timers. Replicas differ in every rolling update that changes the timers.
func (b Behavior) IsUnsafeToMix(leader, standby timers.Triple) bool {
	if (b.Standby != CountsOwnLease && b.Standby != MayCountOwnLease) || standby.Lease == 0 {
		return false
	}
	mixed := timers.Triple{Lease: standby.Lease, Renew: leader.Renew, Retry: leader.Retry}
	return b.Guarantees(mixed).Overlap() > max(b.Guarantees(leader).Overlap(), b.Guarantees(standby).Overlap())
}

func (b Behavior) underClientGo(t timers.Triple, g Guarantees) Guarantees {
	// A standby may take the Lease this long after the last renewal, so a try that comes later may come too late.
	expiry := t.Lease - unseenRenewals(t.Retry)
	tries := min(timers.RoundUp(t.Renew, t.Retry), timers.RoundUp(expiry, t.Retry)-t.Retry) / t.Retry
	g.Outage = max(tries-1, 0) * t.Retry
	window := min(t.Renew, expiry-t.Retry)
	if t.Retry < 2*requestInterval {
		// A try that fails sends two requests, so the tries outrun the rate limiter. It may then hold up the first try, and both
		// requests of the last.
		window = max(window-3*requestInterval, 0)
		g.Outage = min(g.Outage, window)
	}
	g.OutlivesDeadConnection, g.HangingOutage = b.darkPath(t, window)
	g.FatalOutage = t.Retry + t.Renew
	g.Failover = t.Lease + 2*g.MaxPollInterval
	g.Margin = expiry - t.Retry - t.Renew - b.ReleaseHang(t)
	return g
}

// halfTimeout returns the request timeout of controller-runtime, and of Kubernetes' own programs.
func halfTimeout(t timers.Triple) time.Duration {
	return max(t.Renew/2, time.Second)
}

// unseenRenewals returns how long a leader's renewals can go unnoticed by a standby, which compares renewal times in
// whole seconds.
func unseenRenewals(retry time.Duration) time.Duration {
	return timers.RoundUp(time.Second, retry) - retry
}

// These are the defaults of fabric8's HTTP client. It sends a failed request again ten times, after pauses that double
// from 100 ms up to a limit.
const (
	fabric8LongestPause = 3200 * time.Millisecond
	fabric8AllPauses    = 19100 * time.Millisecond
)

// underFabric8 differs from underClientGo because fabric8 checks its deadline only between two attempts to renew.
func (b Behavior) underFabric8(t timers.Triple, g Guarantees) Guarantees {
	// Attempts follow one another at once, unless the retry period is longer than an attempt.
	attempt := max(t.Retry, fabric8AllPauses)
	idle := attempt - fabric8AllPauses
	givesUp := t.Retry + ((t.Renew-t.Retry)/attempt+1)*attempt

	g.Outage = max(0, min(t.Renew-idle, t.Lease-max(fabric8LongestPause, idle))-t.Retry)
	g.HangingOutage, g.FatalOutage = g.Outage, givesUp
	g.Margin = t.Lease - givesUp - b.ReleaseHang(t)
	// A standby counts the lease from the time in the record, and not from when it first saw the record.
	g.Failover = t.Lease + g.MaxPollInterval
	return g
}

// Silence returns how long a Lease must go without a write before leasetune releases it, if its holder renewed it once
// in each period. A holder that still runs would have written by then.
func Silence(period time.Duration) time.Duration {
	return max(period+period/2, time.Second)
}
