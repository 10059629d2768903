package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// world is one history of a cluster, in virtual time: an API server in memory, client-go's real electors, and two
// replicas of the handover. One lock guards all of it.
type world struct {
	sync.Mutex
	ctx    context.Context
	random *rand.Rand
	form   form
	traits traits

	leases map[string]storedLease
	writes int
	// The API server is away until outageEnds. Meanwhile its requests hang, or else they are refused.
	outageEnds  time.Time
	outageHangs bool

	processes []*process
	pods      []*simulatedPod
	nodes     []*node
	replicas  []*replica

	releases int
	// violations are two leaders, the release of a Lease whose writer lives, and the release of a lock.
	violations []string
	diary      []string
	began      time.Time
}

// storedLease is a Lease, with the process that last wrote it. That is nil after a release.
type storedLease struct {
	*coordinationv1.Lease
	writer *process
}

func (w *world) note(format string, args ...any) {
	w.diary = append(w.diary, fmt.Sprintf("%6.2fs ", time.Since(w.began).Seconds())+fmt.Sprintf(format, args...))
}

// upTo draws a duration. Short ones are as likely as long ones, since races lie among them.
func (w *world) upTo(longest time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(longest >> (2 * w.random.IntN(3)))))
}

// after runs f later, with the lock held, unless the history is over by then.
func (w *world) after(d time.Duration, f func()) {
	// Go 1.26 runs a timer of no duration on the spot, which can crash the race detector in virtual time.
	time.AfterFunc(max(d, time.Nanosecond), func() {
		w.Lock()
		defer w.Unlock()
		if w.ctx.Err() == nil {
			f()
		}
	})
}

// pause lets virtual time pass, as a request does.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(max(d, time.Nanosecond)):
		return nil
	}
}

// reach is the way of a request to the API server, for a client that has troubles of its own until some time.
// The lock must not be held.
func (w *world) reach(ctx context.Context, troubledUntil time.Time, hangs bool) error {
	w.Lock()
	if w.outageEnds.After(troubledUntil) {
		troubledUntil, hangs = w.outageEnds, w.outageHangs
	}
	w.Unlock()
	switch left := time.Until(troubledUntil); {
	case left <= 0:
		return ctx.Err()
	case hangs:
		return pause(ctx, left)
	}
	return errors.New("the API server is away")
}

// checkVersion is the API server's precondition. Like the real one for most kinds, it takes any update that has no
// resourceVersion.
func (w *world) checkVersion(lease *coordinationv1.Lease) error {
	if stored, exists := w.leases[lease.Name]; exists && lease.ResourceVersion != "" && lease.ResourceVersion != stored.ResourceVersion {
		return apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, errors.New("it has changed"))
	}
	return nil
}

// store is the API server's update.
func (w *world) store(lease *coordinationv1.Lease, writer *process) error {
	if err := w.checkVersion(lease); err != nil {
		return err
	}
	w.writes++
	lease.ResourceVersion = strconv.Itoa(w.writes)
	old := cmp.Or(w.leases[lease.Name].Lease, &coordinationv1.Lease{})
	w.leases[lease.Name] = storedLease{lease, writer}
	for _, r := range w.replicas {
		r.leaseWatch.send(w, func() { r.updateLease(old, lease) })
	}
	return nil
}
