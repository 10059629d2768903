// Package handover releases the Lease of a holder that has terminated, so that a standby need not wait for the Lease to
// expire.
//
// One wrong release makes two leaders. So the package acts only on a termination that the kubelet reports (pod.go), and
// only if no process that is still running can have written the Lease (judge.go). docs/handover.md has the rules.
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

	"github.com/leasetune/leasetune/policy/internal/holder"
)

const (
	workers = 8
	// maxRetries adds up to about five minutes, by which time a Lease of the longest preset has expired anyway.
	maxRetries = 68
)

// Options configure a Controller.
type Options struct {
	// Client must have no timeout, because a timeout would end its watches.
	Client kubernetes.Interface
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
	leases   cache.Indexer
	// queue has the keys of the Leases to look at.
	queue     workqueue.TypedRateLimitingInterface[string]
	informers []cache.SharedInformer
	synced    []cache.InformerSynced
	isReady   atomic.Bool
}

// New returns a Controller that does nothing until it is started.
func New(o Options) (*Controller, error) {
	pods := newPodInformer(o.Client)
	leases := newLeaseInformer(o.Client)
	namespaces := newNamespaceInformer(o.Client)
	apiServer := client{Interface: o.Client, namespace: o.Namespace, namespaces: namespaces.GetStore()}
	c := &Controller{
		releaser:  releaser{cluster: apiServer, memory: newMemory(), isDryRun: o.DryRun},
		reporter:  newReporter(o),
		leases:    leases.GetIndexer(),
		queue:     workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](20*time.Millisecond, 5*time.Second)),
		informers: []cache.SharedInformer{pods, leases, namespaces},
	}
	if err := errors.Join(pods.SetTransform(trim), leases.SetTransform(trim), namespaces.SetTransform(trim)); err != nil {
		return nil, err
	}
	podEvents, podsErr := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.addPod, UpdateFunc: c.updatePod, DeleteFunc: c.deletePod})
	_, leasesErr := leases.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.addLease, UpdateFunc: c.updateLease, DeleteFunc: c.addLease})
	if err := errors.Join(podsErr, leasesErr); err != nil {
		return nil, err
	}
	c.synced = []cache.InformerSynced{podEvents.HasSynced, leases.HasSynced, namespaces.HasSynced}
	return c, nil
}

// Start runs the Controller until ctx ends. It releases no Lease before its caches have synced.
func (c *Controller) Start(ctx context.Context) error {
	context.AfterFunc(ctx, c.queue.ShutDown)
	for _, informer := range c.informers {
		go informer.RunWithContext(ctx)
	}
	if !cache.WaitForCacheSync(ctx.Done(), c.synced...) {
		return nil
	}
	c.isReady.Store(true)
	c.reporter.ready.Set(1)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { c.work(ctx) })
	}
	wait.Until(c.releaser.memory.sweep, time.Minute, ctx.Done())
	running.Wait()
	return nil
}

// IsReady reports whether the Controller's caches have synced, so that it is processing Leases.
func (c *Controller) IsReady() bool {
	return c.isReady.Load()
}

func (c *Controller) addPod(object any) {
	c.releaser.memory.put(object.(*pod))
	c.enqueueLeasesOf(object.(*pod))
}

// updatePod also handles a Pod that was replaced by another of the same name, which arrives as an update if the watch
// missed the deletion.
func (c *Controller) updatePod(old, object any) {
	if old.(*pod).UID != object.(*pod).UID {
		c.deletePod(old)
	}
	c.addPod(object)
}

func (c *Controller) deletePod(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	if p, ok := object.(*pod); ok {
		c.releaser.memory.putGone(p)
		c.enqueueLeasesOf(p)
	}
}

func (c *Controller) enqueueLeasesOf(p *pod) {
	for _, key := range p.described.Keys() {
		// This fails only if the index does not exist.
		leases, _ := c.leases.IndexKeys(byHolder, key)
		for _, lease := range leases {
			c.queue.Add(lease)
		}
	}
}

func (c *Controller) addLease(object any) {
	if key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(object); err == nil {
		c.queue.Add(key)
	}
}

// updateLease ignores a renewal, because a renewal can never be evidence that the holder has terminated.
func (c *Controller) updateLease(old, object any) {
	if holder.IdentityOf(old.(*coordinationv1.Lease)) != holder.IdentityOf(object.(*coordinationv1.Lease)) {
		c.addLease(object)
	}
}

func (c *Controller) work(ctx context.Context) {
	for {
		key, isShutDown := c.queue.Get()
		if isShutDown {
			return
		}
		err := c.attempt(ctx, key)
		if err != nil && c.queue.NumRequeues(key) < maxRetries {
			c.queue.AddRateLimited(key)
		} else {
			c.queue.Forget(key)
		}
		c.queue.Done(key)
	}
}

// attempt releases one Lease if the rules allow it. It returns an error if the Lease should be retried.
func (c *Controller) attempt(ctx context.Context, key string) error {
	object, exists, _ := c.leases.GetByKey(key)
	if !exists {
		c.reporter.forget(key)
		return nil
	}
	lease := object.(*coordinationv1.Lease)
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	o, err := c.releaser.releaseIfSafe(ctx, record{lease, c.neighborsOf(lease)})
	switch {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err) || errors.Is(err, context.Canceled):
		// Nothing to report. The Controller is stopping, or the Lease was changed by another replica, by a successor,
		// or by the holder just before it terminated.
	case err != nil:
		c.reporter.failed(lease, err)
	default:
		c.reporter.report(key, lease, o)
	}
	return err
}

// neighborsOf returns the other Leases in the namespace that have the same holder identity, as the Leases of CSI
// sidecars do.
func (c *Controller) neighborsOf(lease *coordinationv1.Lease) (neighbors []*coordinationv1.Lease) {
	// This fails only if the index does not exist.
	all, _ := c.leases.Index(byIdentity, lease)
	for _, object := range all {
		if other := object.(*coordinationv1.Lease); other.Name != lease.Name {
			neighbors = append(neighbors, other)
		}
	}
	return neighbors
}
