// Package handover releases the Lease of a holder that has terminated, so that a standby need not wait for the Lease to
// expire.
//
// It watches Pods and Leases, and notes by its own clock when each write and each termination arrives. Whether a Lease
// may be released is decided by the package release, and docs/handover.md has the rules.
package handover

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	events "k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy"
)

// maxRetries adds up to about five minutes, by which time a Lease of the longest preset has expired anyway.
const maxRetries = 68

// PolicySource gives the cluster's policy, of which the handover uses only the dialects and the namespaces. A store.Store implements it.
type PolicySource interface {
	Synced() bool
	View(namespace string) policy.View
}

// Options configure a Controller.
type Options struct {
	// Client must have no timeout, because a timeout would end its watches.
	Client kubernetes.Interface
	// Policies is started by the caller.
	Policies PolicySource
	// Namespace limits the Pods whose Leases are released. It is empty for all namespaces. Every Pod is watched either
	// way.
	Namespace string
	// DryRun only logs and counts what would be released.
	DryRun  bool
	Events  events.EventRecorder
	Metrics prometheus.Registerer
}

// Controller watches Pods and Leases. Any number of Controllers may run at once.
type Controller struct {
	releaser releaser
	reporter *reporter
	// queue has the keys of the Leases to look at.
	queue     workqueue.TypedRateLimitingInterface[string]
	informers []cache.SharedInformer
	// policiesSynced must hold before the informers start, since they describe each Pod by the cluster's dialects.
	policiesSynced, informersSynced []cache.InformerSynced
	isReady                         atomic.Bool
}

// New returns a Controller that does nothing until it is started.
func New(o Options) (*Controller, error) {
	namespaces := newNamespaceInformer(o.Client)
	apiServer := &client{Interface: o.Client, namespace: o.Namespace, namespaces: namespaces.GetStore(), policies: o.Policies}
	pods, leases := newPodInformer(apiServer), newLeaseInformer(apiServer)
	c := newController(apiServer, o)
	c.informers = []cache.SharedInformer{pods, leases, namespaces}
	for _, informer := range c.informers {
		if err := informer.SetTransform(apiServer.trim); err != nil {
			return nil, err
		}
	}
	podEvents, podsErr := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.addPod, UpdateFunc: c.updatePod, DeleteFunc: c.deletePod})
	leaseEvents, leasesErr := leases.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.addLease, UpdateFunc: c.updateLease, DeleteFunc: c.deleteLease})
	if err := errors.Join(podsErr, leasesErr); err != nil {
		return nil, err
	}
	c.informersSynced = []cache.InformerSynced{podEvents.HasSynced, leaseEvents.HasSynced, namespaces.HasSynced}
	c.policiesSynced = []cache.InformerSynced{o.Policies.Synced}
	return c, nil
}

// newController returns a Controller with no informers, whose handlers are yet to be called.
func newController(apiServer cluster, o Options) *Controller {
	return &Controller{
		releaser: releaser{cluster: apiServer, pods: newPodMemory(), leases: newLeaseMemory(), isDryRun: o.DryRun},
		reporter: newReporter(o),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](20*time.Millisecond, 5*time.Second)),
	}
}

// Start runs the Controller until ctx ends. It releases no Lease before its caches have synced.
func (c *Controller) Start(ctx context.Context) error {
	context.AfterFunc(ctx, c.queue.ShutDown)
	if !cache.WaitForCacheSync(ctx.Done(), c.policiesSynced...) {
		return nil
	}
	for _, informer := range c.informers {
		go informer.RunWithContext(ctx)
	}
	if !cache.WaitForCacheSync(ctx.Done(), c.informersSynced...) {
		return nil
	}
	c.isReady.Store(true)
	c.reporter.ready.Set(1)
	var running sync.WaitGroup
	running.Go(func() { wait.Until(c.releaser.pods.sweep, time.Minute, ctx.Done()) })
	// A release mostly waits, so each Lease has a goroutine of its own. The queue never gives out one key twice at once.
	for key, isShutDown := c.queue.Get(); !isShutDown; key, isShutDown = c.queue.Get() {
		running.Go(func() { c.process(ctx, key) })
	}
	running.Wait()
	return nil
}

// IsReady reports whether the Controller's caches have synced, so that it is processing Leases.
func (c *Controller) IsReady() bool {
	return c.isReady.Load()
}

func (c *Controller) addPod(object any) {
	c.releaser.pods.put(object.(*release.PodState))
	c.enqueueLeasesOf(object.(*release.PodState))
}

// updatePod also handles a Pod that was replaced by another of the same name, which arrives as an update if the watch
// missed the deletion.
func (c *Controller) updatePod(old, object any) {
	if old.(*release.PodState).UID != object.(*release.PodState).UID {
		c.deletePod(old)
	}
	c.addPod(object)
}

func (c *Controller) deletePod(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	if p, ok := object.(*release.PodState); ok {
		c.releaser.pods.putGone(p)
		c.enqueueLeasesOf(p)
	}
}

func (c *Controller) enqueueLeasesOf(p *release.PodState) {
	for _, key := range c.releaser.leases.mayBeHeldBy(p) {
		c.queue.Add(key)
	}
}

func (c *Controller) addLease(object any) {
	c.updateLease(&coordinationv1.Lease{}, object)
}

// updateLease notes every write. It looks at a Lease again only for a new holder, because a renewal can never be
// evidence that the holder has terminated.
func (c *Controller) updateLease(old, object any) {
	lease := object.(*coordinationv1.Lease)
	key := cache.MetaObjectToName(lease).String()
	c.releaser.leases.put(key, lease, c.releaser.cluster.dialects())
	if holder.IdentityOf(old.(*coordinationv1.Lease)) != holder.IdentityOf(lease) {
		c.queue.Add(key)
	}
}

func (c *Controller) deleteLease(object any) {
	if key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(object); err == nil {
		c.releaser.leases.remove(key)
		c.queue.Add(key)
	}
}

func (c *Controller) process(ctx context.Context, key string) {
	defer c.queue.Done(key)
	isSettled := c.attempt(ctx, key)
	if !isSettled && c.queue.NumRequeues(key) < maxRetries {
		c.queue.AddRateLimited(key)
	} else {
		c.queue.Forget(key)
	}
}

// attempt releases one Lease if the rules allow it. It returns false if it is to be tried again.
func (c *Controller) attempt(ctx context.Context, key string) (isSettled bool) {
	held, isHeld := c.releaser.leases.get(key)
	if !isHeld {
		c.reporter.forget(key)
		return true
	}
	j, err := c.releaser.releaseIfSafe(ctx, held)
	switch {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err) || errors.Is(err, context.Canceled):
		// There is nothing to report yet. The Controller is stopping, or the Lease was written: by another replica, by a
		// successor, or by a holder that lives. The next attempt judges that write.
		return false
	case err != nil:
		c.reporter.failed(held.lease, err)
		// If dry runs pass and the release fails, etcd may be refusing every write, including the renewals of a live
		// holder. A retry could then land just before that holder's next renewal.
		return j.holder != nil
	}
	c.reporter.report(key, held.lease, j)
	return j.refusal != release.NotSeenSilent
}
