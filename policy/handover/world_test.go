package handover

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/leasetune/leasetune/policy/internal/holder"
)

// world is one history of a cluster, in virtual time: an API server in memory, client-go's real electors, and two
// replicas of the handover. One lock guards all of it.
type world struct {
	sync.Mutex
	ctx    context.Context
	random *rand.Rand
	form   form

	lease *coordinationv1.Lease
	// writer is the process that last wrote the Lease.
	writer    *process
	writes    int
	processes []*process
	pods      []*simulatedPod
	nodes     []*node
	replicas  []*replica

	releases int
	// violations are two leaders, and the release of a Lease whose writer lives.
	violations []string
	diary      []string
	began      time.Time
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
	time.AfterFunc(d, func() {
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
	case <-time.After(d):
		return nil
	}
}

// store is the API server's update. Like the real one for most kinds, it takes any that has no resourceVersion.
func (w *world) store(lease *coordinationv1.Lease, writer *process) error {
	if w.lease != nil && lease.ResourceVersion != "" && lease.ResourceVersion != w.lease.ResourceVersion {
		return apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, errors.New("it has changed"))
	}
	w.writes++
	lease.ResourceVersion = strconv.Itoa(w.writes)
	w.lease, w.writer = lease, writer
	for _, r := range w.replicas {
		r.leaseWatch.send(w, func() { r.seeLease(lease) })
	}
	return nil
}

// process is one run of a program, with its way to the API server.
type process struct {
	coordinationclient.LeaseInterface
	world    *world
	identity string
	// skew is how far its node's clock is ahead.
	skew          time.Duration
	stop          context.CancelFunc
	lives, leads  bool
	cutOffUntil   time.Time
	isFrozenIfCut bool
}

// startProcess runs an elector. ended is called, with the lock held, if it gives up.
func (w *world) startProcess(identity string, skew time.Duration, ended func()) *process {
	ctx, stop := context.WithCancel(logr.NewContext(w.ctx, logr.Discard()))
	p := &process{world: w, identity: identity, skew: skew, stop: stop, lives: true}
	w.processes = append(w.processes, p)
	go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: w.form.lease}, Client: p, LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		},
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { w.after(0, p.lead) },
			OnStoppedLeading: func() {
				w.after(0, func() {
					if p.lives {
						ended()
					}
				})
			},
		},
	})
	return p
}

func (p *process) lead() {
	if !p.lives {
		return
	}
	w := p.world
	w.note("%s leads", p.identity)
	if slices.ContainsFunc(w.processes, func(other *process) bool { return other.leads }) {
		w.violations = append(w.violations, "two leaders")
	}
	p.leads = true
}

func (p *process) kill() {
	p.lives, p.leads = false, false
	p.stop()
}

func (p *process) Leases(string) coordinationclient.LeaseInterface { return p }

// reach fails at once across a partition. The request of a frozen process waits until it thaws.
func (p *process) reach(ctx context.Context) error {
	p.world.Lock()
	left, isFrozen := time.Until(p.cutOffUntil), p.isFrozenIfCut
	p.world.Unlock()
	switch {
	case left <= 0:
		return ctx.Err()
	case isFrozen:
		return pause(ctx, left)
	}
	return errors.New("the API server is away")
}

// shifted returns a copy of a Lease, with its times by another clock.
func shifted(lease *coordinationv1.Lease, by time.Duration) *coordinationv1.Lease {
	lease = lease.DeepCopy()
	lease.Spec.AcquireTime.Time, lease.Spec.RenewTime.Time = lease.Spec.AcquireTime.Add(by), lease.Spec.RenewTime.Add(by)
	return lease
}

func (p *process) Get(ctx context.Context, name string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	if err := p.reach(ctx); err != nil {
		return nil, err
	}
	p.world.Lock()
	defer p.world.Unlock()
	if p.world.lease == nil {
		return nil, apierrors.NewNotFound(coordinationv1.Resource("leases"), name)
	}
	return shifted(p.world.lease, -p.skew), nil
}

func (p *process) Create(ctx context.Context, lease *coordinationv1.Lease, _ metav1.CreateOptions) (*coordinationv1.Lease, error) {
	lease.ResourceVersion = "none"
	return p.Update(ctx, lease, metav1.UpdateOptions{})
}

func (p *process) Update(ctx context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	if err := p.reach(ctx); err != nil {
		return nil, err
	}
	p.world.Lock()
	defer p.world.Unlock()
	stored := shifted(lease, p.skew)
	if !p.lives {
		return nil, errors.New("it has ended")
	}
	if err := p.world.store(stored, p); err != nil {
		return nil, err
	}
	return shifted(stored, -p.skew), nil
}

// lateWatch delivers events late, and in order.
type lateWatch struct {
	longestLag time.Duration
	last       time.Time
}

func (s *lateWatch) send(w *world, deliver func()) {
	at := time.Now().Add(w.upTo(s.longestLag))
	if !at.After(s.last) {
		at = s.last.Add(time.Microsecond)
	}
	s.last = at
	w.after(time.Until(at), deliver)
}

// replica is the real deciding code, behind late watches and slow requests.
type replica struct {
	world                *world
	releaser             releaser
	podWatch, leaseWatch lateWatch
	lease                *coordinationv1.Lease
}

func (r *replica) seeLease(lease *coordinationv1.Lease) {
	hasNewHolder := r.lease == nil || holder.IdentityOf(r.lease) != holder.IdentityOf(lease)
	r.lease = lease
	if hasNewHolder {
		r.consider()
	}
}

func (r *replica) consider() {
	lease := r.lease
	if lease == nil {
		return
	}
	go func() {
		if _, err := r.releaser.releaseIfSafe(r.world.ctx, record{Lease: lease}); apierrors.IsConflict(err) {
			r.world.after(time.Second, r.consider)
		}
	}()
}

// request lets some time pass, and then does its work with the lock held.
func (r *replica) request(ctx context.Context, work func() error) error {
	r.world.Lock()
	latency := r.world.upTo(2 * time.Second)
	r.world.Unlock()
	if err := pause(ctx, latency); err != nil {
		return err
	}
	r.world.Lock()
	defer r.world.Unlock()
	return work()
}

func (r *replica) isOptedIn(*pod) bool { return true }

func (r *replica) listNamesakes(ctx context.Context, _ suspect) (pods []*pod, err error) {
	err = r.request(ctx, func() error {
		for _, p := range r.world.pods {
			if !p.isGone {
				pods = append(pods, p.stored)
			}
		}
		return nil
	})
	return pods, err
}

func (r *replica) mayUpdate(context.Context, *pod, *coordinationv1.Lease) (bool, error) {
	return true, nil
}

func (r *replica) update(ctx context.Context, lease *coordinationv1.Lease) error {
	return r.request(ctx, func() error {
		w := r.world
		writer := w.writer
		if err := w.store(lease, nil); err != nil {
			return err
		}
		w.releases++
		w.note("the Lease is released")
		if writer != nil && writer.lives {
			w.violations = append(w.violations, "the release of a living holder")
		}
		return nil
	})
}
