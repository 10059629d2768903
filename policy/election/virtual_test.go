// rand.Seed must work here: it is how a test chooses the jitter that client-go draws.
//go:debug randseednop=0

package election

import (
	"cmp"
	"context"
	"errors"
	"math/rand"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/leasetune/leasetune/policy/timers"
)

// simulation is client-go's real elector and Lease lock, in virtual time, over an API server in memory.
// Times count from its start, which is on a whole second.
type simulation struct {
	t      *testing.T
	triple timers.Triple
	start  time.Time

	mu     sync.Mutex
	lease  *coordinationv1.Lease
	writes int
}

func inVirtualTime(t *testing.T, triple timers.Triple, f func(*simulation)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { f(&simulation{t: t, triple: triple, start: time.Now()}) })
}

func (e *simulation) now() time.Duration { return time.Since(e.start) }

func (e *simulation) written() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.writes
}

// advanceTo moves the virtual clock, and lets everything happen that is due by then.
func (e *simulation) advanceTo(at time.Duration) {
	time.Sleep(at - e.now())
	synctest.Wait()
}

// candidate is one replica, and its way to the API server.
type candidate struct {
	coordinationclient.LeaseInterface
	*simulation

	// The API server is away from awayFrom until awayUntil. Requests then fail at once, or else hang until the timeout, if any.
	awayFrom, awayUntil time.Duration
	hangs               bool
	timeout             time.Duration
	releases            bool
	// nextLook, if set, chooses when a standby looks next. It gets the nearest time that the jitter can give, from below.
	nextLook func(now time.Duration) time.Duration

	stop context.CancelFunc
	// led and stopped get the times at which it starts and stops leading.
	led, stopped chan time.Duration
}

func (e *simulation) join(name string, c *candidate) *candidate {
	c.simulation, c.led, c.stopped = e, make(chan time.Duration, 1), make(chan time.Duration, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:          &resourcelock.LeaseLock{Client: c, LockConfig: resourcelock.ResourceLockConfig{Identity: name}},
		LeaseDuration: e.triple.Lease, RenewDeadline: e.triple.Renew, RetryPeriod: e.triple.Retry, ReleaseOnCancel: c.releases,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { c.led <- e.now() },
			OnStoppedLeading: func() { c.stopped <- e.now() },
		},
	})
	if err != nil {
		e.t.Fatal(err)
	}
	var ctx context.Context
	ctx, c.stop = context.WithCancel(logr.NewContext(e.t.Context(), logr.Discard()))
	go elector.Run(ctx)
	synctest.Wait()
	return c
}

func (c *candidate) Leases(string) coordinationclient.LeaseInterface { return c }

func (c *candidate) reach(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	if c.now() < c.awayFrom || c.now() >= c.awayUntil {
		return nil
	}
	if c.hangs {
		select {
		case <-ctx.Done():
		case <-time.After(cmp.Or(c.timeout, forever)):
		}
	}
	return errors.New("the API server is away")
}

func (c *candidate) Get(ctx context.Context, _ string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	err := c.reach(ctx)
	if c.nextLook != nil {
		drawNext((float64(c.nextLook(c.now())-c.now())/float64(c.triple.Retry) - 1) / leaderelection.JitterFactor)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.lease == nil {
		err = apierrors.NewNotFound(coordinationv1.Resource("leases"), "")
	}
	return c.lease.DeepCopy(), err
}

func (c *candidate) Create(ctx context.Context, lease *coordinationv1.Lease, _ metav1.CreateOptions) (*coordinationv1.Lease, error) {
	return c.Update(ctx, lease, metav1.UpdateOptions{})
}

func (c *candidate) Update(ctx context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	if err := c.reach(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lease != nil && c.lease.ResourceVersion != lease.ResourceVersion {
		return nil, apierrors.NewConflict(coordinationv1.Resource("leases"), "", errors.New("it has changed"))
	}
	c.writes++
	c.lease = lease.DeepCopy()
	c.lease.ResourceVersion = strconv.Itoa(c.writes)
	return c.lease.DeepCopy(), nil
}

type draw struct {
	value float64
	seed  int64
}

// draws has the first random number of many seeds, in rising order.
var draws = sync.OnceValue(func() []draw {
	all := make([]draw, 4000)
	for i := range all {
		all[i] = draw{rand.New(rand.NewSource(int64(i))).Float64(), int64(i)}
	}
	return slices.SortedFunc(slices.Values(all), func(a, b draw) int { return cmp.Compare(a.value, b.value) })
})

// drawNext makes the next random number as near to value as it can be from below. Only a standby draws any.
func drawNext(value float64) {
	i, _ := slices.BinarySearchFunc(draws(), value, func(d draw, value float64) int { return cmp.Compare(d.value, value) })
	seedJitter(draws()[max(i-1, 0)].seed)
}

func seedJitter(seed int64) {
	rand.Seed(seed) //nolint:staticcheck // client-go draws from the global source.
}

// lookingAt plans a standby's looks so that one falls just before the target. After it, they are as rare as can be.
func lookingAt(target, retry time.Duration) func(time.Duration) time.Duration {
	return func(now time.Duration) time.Duration {
		if left := target - now; left >= retry {
			return now + left/(left/(retry*219/100)+1)
		}
		return now + 3*retry
	}
}
