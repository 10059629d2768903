package recorder

import (
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/leasetune/leasetune/internal/holder"
)

const (
	// slack is how late a renewal may be without making a pause.
	slack = 2 * time.Second
	// maxPauses bounds the memory that one Lease takes.
	maxPauses = 8
)

// ending says how a pause has ended.
type ending int

const (
	stillOpen ending = iota
	// resumed means that the same holder has renewed the Lease again.
	resumed
	// reacquired means that a holder of the same identity had stopped leading, and has acquired the Lease anew.
	reacquired
	// replaced means that the Lease was released or deleted, or has changed hands.
	replaced
)

// pause is the time from one renewal of a Lease until the next write, where that write was late or ended the holder's term.
// Its times are those that the holder wrote, converted to this machine's clock. So a late watch lengthens no pause.
type pause struct {
	// lease is the version that the renewal wrote.
	lease *coordinationv1.Lease
	// period is the holder's retry period, and heldSince is when its term began.
	period    time.Duration
	heldSince time.Time
	// renewed is the time of the renewal, and next is that of the next write that is known, or zero.
	renewed, next time.Time
	// ledAgain is when the Lease next had a holder that wrote it. It is later than next if the Lease was released in between.
	ledAgain time.Time
	// storedUntil is the latest time at which that version is known to have been the stored one. It is before next if the watch
	// has missed some writes.
	storedUntil time.Time
	ending      ending
}

func (p pause) name() types.NamespacedName {
	return nameOf(p.lease)
}

// isProven reports whether the holder is known to have missed a renewal.
func (p pause) isProven() bool {
	return p.storedUntil.Sub(p.renewed) > p.period+slack
}

// failing returns the time in which the holder is known to have been unable to renew, if it ran. That begins with its first try
// after the renewal, and ends with its last try that cannot have succeeded.
func (p pause) failing() span {
	return span{start: p.renewed.Add(p.period), end: p.storedUntil.Add(-p.period)}
}

// history is what the recorder remembers of one Lease. Its embedded pause is still open, and follows the latest renewal.
type history struct {
	pause
	// earlier has the pauses that have ended, the oldest first.
	earlier []pause
	// isRenewed is set once the holder has been seen to renew. A lock that is only left held makes no pause.
	isRenewed bool
	// isPeriodKnown is set once two gaps in a row have agreed.
	isPeriodKnown bool
	// lastGap is the time between the last two renewals, and arrivedAt is when the last one arrived.
	lastGap   time.Duration
	arrivedAt time.Time
	// behind is how far the holder's clock is behind this machine's.
	behind time.Duration
}

// pauses returns the earlier pauses, and then the open one if the Lease has a leader.
func (h *history) pauses() []pause {
	if !h.isRenewed {
		return h.earlier
	}
	return append(slices.Clip(h.earlier), h.pause)
}

// longestUsualGap returns the longest time between two renewals that is no pause. Until the period is known, any gap may be one.
func (h *history) longestUsualGap() time.Duration {
	if !h.isPeriodKnown {
		return slack
	}
	return h.period + slack
}

// write takes a version of the Lease that has arrived. isNext is set if no version lies between it and the one before.
func (h *history) write(lease *coordinationv1.Lease, now time.Time, isNext bool) {
	lease = trimmed(lease, now)
	if h.lease == nil || holder.IdentityOf(lease) == "" || !isSameTerm(h.lease, lease) {
		h.beginTerm(lease, now, isNext)
	} else {
		h.renew(lease, now, isNext)
	}
	if last := len(h.earlier) - 1; last >= 0 && h.earlier[last].ledAgain.IsZero() && holder.IdentityOf(lease) != "" {
		h.earlier[last].ledAgain = h.renewed
	}
}

// renew takes a further version of the same holder.
func (h *history) renew(lease *coordinationv1.Lease, now time.Time, isNext bool) {
	stamp := lease.Spec.RenewTime.Time
	gap := stamp.Sub(h.lease.Spec.RenewTime.Time)
	if gap == 0 {
		h.lease = lease
		return
	}
	// A renewal that arrives at the pace of its stamps shows the holder's clock. Any other has arrived late, and only bounds that clock.
	if behind := now.Sub(stamp); behind < h.behind || (gap <= h.period+slack && (now.Sub(h.arrivedAt)-gap).Abs() < gap/4) {
		h.behind = behind
	}
	renewed := earliest(stamp.Add(h.behind), now)
	switch last := len(h.earlier) - 1; {
	case min(gap, renewed.Sub(h.renewed)) > h.longestUsualGap():
		// A clock that steps forward makes a gap in the stamps, and none in the arrivals.
		h.end(resumed, renewed, isNext)
	case last >= 0 && h.earlier[last].ending == resumed && h.earlier[last].next.Equal(h.renewed) && gap > 0 && gap < min(h.period/4, time.Second):
		// client-go renews at once after it has acquired a Lease. Nothing else shows that a holder with a constant identity has started again.
		h.earlier[last].ending = reacquired
	}
	if period, isSteady := holder.RetryPeriodFrom(h.lastGap, gap); isNext && isSteady {
		h.learnPeriod(period)
	}
	h.lease, h.renewed, h.storedUntil = lease, renewed, renewed
	h.lastGap, h.arrivedAt, h.isRenewed = gap, now, true
}

// learnPeriod also corrects the pauses of this term that have ended before the period was known.
func (h *history) learnPeriod(period time.Duration) {
	for i, p := range h.earlier {
		if !h.isPeriodKnown && p.heldSince.Equal(h.heldSince) {
			h.earlier[i].period = period
		}
	}
	h.period, h.isPeriodKnown = period, true
}

// beginTerm takes the first version of a new holder, or a released Lease. Until two gaps in a row agree, the retry period counts as
// half the lease, which is too long for any real elector, and so proves too little.
func (h *history) beginTerm(lease *coordinationv1.Lease, now time.Time, isNext bool) {
	stamp := lease.Spec.RenewTime.Time
	// The clocks of a cluster are nearly always alike, so the old holder's offset places the write better than its arrival does.
	began := earliest(now, latest(stamp.Add(h.behind), h.storedUntil))
	h.end(replaced, began, isNext)
	h.pause = pause{lease: lease, period: holder.DurationOf(lease) / 2, heldSince: began, renewed: began, storedUntil: began}
	h.isRenewed, h.isPeriodKnown, h.lastGap, h.arrivedAt, h.behind = false, false, 0, now, now.Sub(stamp)
}

// end closes the open pause at the time of the next write.
func (h *history) end(how ending, next time.Time, isNext bool) {
	if !h.isRenewed {
		return
	}
	p := h.pause
	p.ending, p.next = how, next
	if isNext || p.storedUntil.After(next) {
		p.storedUntil = next
	}
	h.earlier = append(h.earlier[max(0, len(h.earlier)+1-maxPauses):], p)
}

func isSameTerm(a, b *coordinationv1.Lease) bool {
	return holder.IdentityOf(a) == holder.IdentityOf(b) && ptr.Equal(a.Spec.LeaseTransitions, b.Spec.LeaseTransitions)
}

// trimmed returns the parts of a Lease that the recorder keeps. A Lease that lacks its times counts as just released.
func trimmed(lease *coordinationv1.Lease, now time.Time) *coordinationv1.Lease {
	kept := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: lease.Namespace, Name: lease.Name, ResourceVersion: lease.ResourceVersion},
		Spec:       coordinationv1.LeaseSpec{LeaseDurationSeconds: new(int32), RenewTime: &metav1.MicroTime{Time: now}},
	}
	if lease.Spec.RenewTime != nil && lease.Spec.LeaseDurationSeconds != nil {
		kept.Spec = lease.Spec
		kept.Spec.HolderIdentity, kept.Spec.PreferredHolder, kept.Spec.Strategy = new(holder.ClippedIdentityOf(lease)), nil, nil
	}
	if holder.IsOfAnAPIServer(lease) {
		kept.Labels = lease.Labels
	}
	return kept
}
