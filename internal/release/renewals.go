package release

import (
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/internal/holder"
)

// Renewals is what a watcher has seen of the writes to one Lease, by its own clock. The zero value has seen none.
type Renewals struct {
	// lastWrite is when the latest version of the Lease arrived, whoever wrote it and whatever it changed.
	lastWrite time.Time
	// lastRenewal is when the present holder's latest renewal arrived. It is zero if none has.
	lastRenewal time.Time
	// gaps are the times between that holder's latest renewals. A few gaps are enough to show how often the holder
	// renews, and the long gap of an outage that the holder has survived soon drops out.
	gaps [3]time.Duration
}

// After returns the Renewals once a new version of the Lease has arrived. previous is the version before it, or nil.
//
// No gap is measured from the first version that shows a holder. That version may be an old one from a list, and
// client-go renews at once after acquiring a Lease. In both cases the holder would seem to renew more often than it
// does.
func (r Renewals) After(previous, lease *coordinationv1.Lease, now time.Time) Renewals {
	isSameHolder := previous != nil && previous.UID == lease.UID && holder.IdentityOf(previous) == holder.IdentityOf(lease) &&
		previous.Spec.AcquireTime.Equal(lease.Spec.AcquireTime)
	if !isSameHolder || previous.Spec.RenewTime == nil || lease.Spec.RenewTime == nil {
		return Renewals{lastWrite: now}
	}
	r.lastWrite = now
	if previous.Spec.RenewTime.Equal(lease.Spec.RenewTime) {
		return r
	}
	if !r.lastRenewal.IsZero() {
		// A watch that has lagged delivers renewals in a bunch. So the holder's own timestamps may lengthen a gap,
		// though they never shorten one.
		copy(r.gaps[1:], r.gaps[:])
		r.gaps[0] = max(now.Sub(r.lastRenewal), lease.Spec.RenewTime.Sub(previous.Spec.RenewTime.Time))
	}
	r.lastRenewal = now
	return r
}

// Period returns the longest gap between the holder's latest renewals. It is zero until two renewals have been seen.
func (r Renewals) Period() time.Duration {
	return slices.Max(r.gaps[:])
}
