package handover

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// process is one run of a program, with its way to the API server.
type process struct {
	coordinationclient.LeaseInterface
	world           *world
	lease, identity string
	// skew is how far ahead the times are that it writes.
	skew          time.Duration
	stop          context.CancelFunc
	lives, leads  bool
	cutOffUntil   time.Time
	isFrozenIfCut bool
}

// startProcess runs an elector, or else takes a lock. ended is called, with the world's lock held, if it gives up.
func (w *world) startProcess(lease, identity string, skew time.Duration, ended func()) *process {
	ctx, stop := context.WithCancel(logr.NewContext(w.ctx, logr.Discard()))
	p := &process{world: w, lease: lease, identity: identity, skew: skew, stop: stop, lives: true}
	w.processes = append(w.processes, p)
	w.note("%s starts, for %s", identity, lease)
	if w.form.takesALock {
		go p.takeLock(ctx)
		return p
	}
	go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: lease}, Client: p, LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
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

// takeLock writes a Lease that is meant to outlast the process. It marks its progress there once, and renews nothing.
func (p *process) takeLock(ctx context.Context) {
	now := metav1.NowMicro()
	lock, err := p.Create(ctx, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: p.lease},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &p.identity, LeaseDurationSeconds: new(int32(3600)), AcquireTime: &now, RenewTime: &now},
	}, metav1.CreateOptions{})
	if err == nil && pause(ctx, time.Second) == nil {
		lock.Annotations = map[string]string{"step": "reboot"}
		_, _ = p.Update(ctx, lock, metav1.UpdateOptions{})
	}
}

func (p *process) lead() {
	if !p.lives {
		return
	}
	w := p.world
	w.note("%s leads, through %s", p.identity, p.lease)
	if slices.ContainsFunc(w.processes, func(other *process) bool { return other.leads && other.lease == p.lease }) {
		w.violations = append(w.violations, "two leaders")
	}
	p.leads = true
}

func (p *process) kill() {
	p.lives, p.leads = false, false
	p.stop()
}

func (p *process) Leases(string) coordinationclient.LeaseInterface { return p }

// stall cuts the process off from the API server, or freezes its requests, for a while.
func (p *process) stall() {
	w := p.world
	w.note("%s is cut off or frozen", p.identity)
	p.cutOffUntil, p.isFrozenIfCut = time.Now().Add(w.upTo(20*time.Second)+time.Second), w.random.IntN(2) == 0
}

func (p *process) isStalled() bool {
	return p.lives && time.Now().Before(p.cutOffUntil)
}

func (p *process) reach(ctx context.Context) error {
	p.world.Lock()
	until, isFrozen := p.cutOffUntil, p.isFrozenIfCut
	p.world.Unlock()
	return p.world.reach(ctx, until, isFrozen)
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
	stored, exists := p.world.leases[name]
	if !exists {
		return nil, apierrors.NewNotFound(coordinationv1.Resource("leases"), name)
	}
	return shifted(stored.Lease, -p.skew), nil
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
