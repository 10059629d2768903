package drill

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/klog/v2"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	// maxSkew is how far a holder's clock may be from the API server's, whose time is known only to the second.
	maxSkew = 5 * time.Second
	// leadTime lets every API server load a new policy, which each looks for once a second.
	leadTime = 4 * time.Second
	// longestWaitForRenewal is how long a drill waits for one renewal, however long the Lease lasts. No goal gives a longer retry period.
	longestWaitForRenewal = 2 * time.Minute
	// maxRenewals is how many renewals a drill watches, for two gaps in a row that agree.
	maxRenewals = 8
)

// watchedLease is a Lease whose holder has been seen to renew it.
type watchedLease struct {
	// last is the latest version of the Lease, and writes delivers the next ones.
	last   *coordinationv1.Lease
	writes watch.Interface
	// period is the shorter of two gaps between renewals, since a delay only lengthens a gap.
	period, longerGap time.Duration
	// ahead is how far the holder's clock is ahead of this machine's.
	ahead time.Duration
	// keepsAcquireTime is set unless the holder writes a new acquireTime with each renewal.
	keepsAcquireTime bool
}

func (h *watchedLease) identity() string {
	return holder.ClippedIdentityOf(h.last)
}

// local returns when the holder's clock will show a time.
func (h *watchedLease) local(t time.Time) time.Time {
	return t.Add(-h.ahead)
}

// observe watches the holder renew, which shows its retry period and its clock.
func (t *trial) observe(ctx context.Context) (*watchedLease, error) {
	c, name := t.cluster, t.Lease
	leases := c.Client.CoordinationV1().Leases(name.Namespace)
	lease, err := leases.Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil {
		return nil, kube.Explained(err)
	}
	if !holder.IsElection(lease) || holder.IdentityOf(lease) == "" {
		return nil, errors.New("nobody holds its Lease; try again once somebody does")
	}
	h := &watchedLease{last: lease}
	if h.identity() != t.Holder || holder.DurationOf(lease) != t.Duration {
		return nil, errChangedHands
	}
	// The watcher would log each request that ends, though it resumes without a gap.
	h.writes, err = watchtools.NewRetryWatcherWithContext(klog.NewContext(ctx, klog.Logger{}), lease.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = "metadata.name=" + name.Name
			// The API server sends a bookmark just before a watch times out. Without one, a long outage would leave the
			// watch too far behind a busy cluster to resume.
			options.TimeoutSeconds = new(int64(10))
			return leases.Watch(ctx, options)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := h.learnPeriod(ctx, &t.narrator); err != nil {
		return nil, err
	}
	if skew := (h.ahead - time.Until(c.Time())).Abs(); skew > maxSkew {
		return nil, fmt.Errorf("its holder's clock is %s off the API server's, so an outage might not end on time; set that clock right", wholeSeconds(skew))
	}
	return h, nil
}

// learnPeriod waits until two gaps in a row agree. One gap is no retry period, since the holder may have paused.
func (h *watchedLease) learnPeriod(ctx context.Context, n *narrator) error {
	var earlierGap, gap time.Duration
	for renewals := range maxRenewals {
		previous := h.last
		if err := h.awaitRenewal(ctx, n); err != nil {
			return err
		}
		// A renewal arrives a moment after it was stamped, so the greatest difference is the truest.
		if ahead := time.Until(h.last.Spec.RenewTime.Time); renewals == 0 || ahead > h.ahead {
			h.ahead = ahead
		}
		if previous.Spec.RenewTime != nil {
			earlierGap, gap = gap, h.last.Spec.RenewTime.Sub(previous.Spec.RenewTime.Time)
		}
		h.keepsAcquireTime = h.last.Spec.AcquireTime.Equal(previous.Spec.AcquireTime)
		if period, isSteady := holder.RetryPeriodFrom(earlierGap, gap); isSteady && period <= longestWaitForRenewal {
			h.period, h.longerGap = period, max(earlierGap, gap)
			return nil
		}
	}
	return fmt.Errorf("its holder kept no steady retry period in %d renewals, so no outage can be timed for it", maxRenewals)
}

// awaitRenewal waits for the next write that changes the renewTime.
func (h *watchedLease) awaitRenewal(ctx context.Context, n *narrator) error {
	patience := min(holder.DurationOf(h.last), longestWaitForRenewal)
	n.await("its holder to renew", time.Now().Add(patience))
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("its holder did not renew the Lease in %s, so there is no leader to drill", wholeSeconds(patience)))
	defer cancel()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case event := <-h.writes.ResultChan():
			lease, err := leaseIn(event)
			if err != nil {
				return err
			}
			if !holder.IsElection(lease) || holder.ClippedIdentityOf(lease) != h.identity() {
				return errChangedHands
			}
			isRenewal := h.isRenewal(lease)
			h.last = lease
			if isRenewal {
				return nil
			}
		}
	}
}

var errChangedHands = errors.New("its Lease changed hands before the outage; try again")

func (h *watchedLease) isRenewal(lease *coordinationv1.Lease) bool {
	return lease.Spec.RenewTime != nil && !lease.Spec.RenewTime.Equal(h.last.Spec.RenewTime)
}

func leaseIn(event watch.Event) (*coordinationv1.Lease, error) {
	lease, isLease := event.Object.(*coordinationv1.Lease)
	switch {
	case !isLease:
		return nil, errors.New("the watch on its Lease has failed; try again")
	case event.Type == watch.Deleted:
		return nil, errors.New("its Lease was deleted")
	}
	return lease, nil
}

// window is the time whose renewals are refused, by the holder's clock.
type window struct {
	from, until time.Time
	// freshSince is the earliest that the holder's last renewal before the window may be, for the window to refuse anything.
	freshSince time.Time
}

// newWindow returns a window for a holder that renews at least so often.
func newWindow(from time.Time, length, longestGap time.Duration) window {
	from = from.Truncate(time.Millisecond)
	return window{from: from, until: from.Add(length), freshSince: from.Add(-longestGap)}
}

// headStart is how long before a renewal is due a window starts. That is the worst moment for the holder.
func (h *watchedLease) headStart() time.Duration {
	return min(h.period/4, 500*time.Millisecond)
}

// runsOutIn reports whether the Lease would run out in an outage, before the holder's first try after it.
func (h *watchedLease) runsOutIn(length time.Duration) bool {
	return h.period+timers.RoundUp(length-h.headStart(), h.period) > holder.DurationOf(h.last)
}

// schedule returns the first window that starts after the lead time.
func (h *watchedLease) schedule(lead, length time.Duration) window {
	from := h.last.Spec.RenewTime.Add(-h.headStart())
	for time.Until(h.local(from)) < lead {
		from = from.Add(h.period)
	}
	return newWindow(from, length, h.longerGap+h.headStart())
}
