package handover

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy/dialect"
)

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

// replica is the real Controller, behind late watches and slow requests.
type replica struct {
	*Controller
	world                *world
	podWatch, leaseWatch lateWatch
	longestLatency       time.Duration
	stop                 context.CancelFunc
}

// startReplica starts a Controller that knows only what a list would show.
func (w *world) startReplica() *replica {
	ctx, stop := context.WithCancel(w.ctx)
	r := &replica{
		world: w, stop: stop, longestLatency: w.upTo(3*time.Second) + time.Millisecond,
		podWatch: lateWatch{longestLag: w.upTo(20*time.Second) + time.Second}, leaseWatch: lateWatch{longestLag: w.upTo(8*time.Second) + time.Second},
	}
	r.Controller = newController(r, Options{Events: &record.FakeRecorder{}, Metrics: prometheus.NewRegistry()})
	for _, p := range w.pods {
		if !p.isGone {
			r.addPod(p.stored)
			p.seenBy = append(p.seenBy, r)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.leases)) {
		r.addLease(w.leases[name].Lease)
	}
	go func() { _ = r.Start(ctx) }()
	return r
}

// request lets some time pass, and then does its work with the lock held.
func (r *replica) request(ctx context.Context, work func() error) error {
	r.world.Lock()
	latency := r.world.upTo(r.longestLatency)
	r.world.Unlock()
	if err := pause(ctx, latency); err != nil {
		return err
	}
	if err := r.world.reach(ctx, time.Time{}, false); err != nil {
		return err
	}
	r.world.Lock()
	defer r.world.Unlock()
	return work()
}

func (*replica) dialects() *dialect.Set { return dialect.Builtin() }

func (*replica) isOptedIn(*release.PodState) bool { return true }

func (r *replica) listPodsWithSameName(ctx context.Context, _ *release.PodState, _ holder.Naming) (pods []*release.PodState, err error) {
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

func (*replica) mayWrite(context.Context, types.NamespacedName, *coordinationv1.Lease) (bool, error) {
	return true, nil
}

func (r *replica) update(ctx context.Context, lease *coordinationv1.Lease, dryRun ...string) error {
	return r.request(ctx, func() error {
		w := r.world
		if dryRun != nil {
			return w.checkVersion(lease)
		}
		writer := w.leases[lease.Name].writer
		if err := w.store(lease, nil); err != nil {
			return err
		}
		w.note("%s is released", lease.Name)
		if lease.Name == w.leaseOfContainer(0) {
			w.releases++
		}
		if w.form.takesALock {
			w.violations = append(w.violations, "the release of a lock")
		} else if writer != nil && writer.lives {
			w.violations = append(w.violations, "the release of a living holder")
		}
		return nil
	})
}
