// Package handover releases the Lease of a holder that has ended, so that a standby need not wait for it to run out.
//
// One wrong release makes two leaders. So it acts only on the kubelet's word (pod.go), and only where no process that
// still lives can have written the record (judge.go). docs/handover.md has the rules.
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
	// maxRetries comes to about five minutes, by which time the longest preset has run out anyway.
	maxRetries = 68
)

// Options are what a Controller works with.
type Options struct {
	// Client must have no timeout, which would end its watches.
	Client kubernetes.Interface
	// Namespace limits the Pods whose Leases are released. It is empty for all. Every Pod is watched either way.
	Namespace string
	// DryRun only logs and counts what would be released.
	DryRun  bool
	Events  events.EventRecorder
	Metrics prometheus.Registerer
}

// Controller watches Pods and Leases. Any number may run at once.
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
	pods, leases, namespaces := newPodInformer(o.Client), newLeaseInformer(o.Client), newNamespaceInformer(o.Client)
	c := &Controller{
		releaser:  releaser{cluster: client{o.Client, o.Namespace, namespaces.GetStore()}, memory: newMemory(), isDryRun: o.DryRun},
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

// Start works until ctx ends. It releases nothing before it knows every Pod.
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

// IsReady reports whether it has read the cluster, and is at work.
func (c *Controller) IsReady() bool {
	return c.isReady.Load()
}

func (c *Controller) addPod(object any) {
	c.releaser.memory.put(object.(*pod))
	c.enqueueLeasesOf(object.(*pod))
}

// updatePod also gets a new Pod in place of an old one of the same name, where the watch has missed the change.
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
		// The only error is that of an index which does not exist.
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

// updateLease passes over a renewal, which cannot make a holder any more ended than it was.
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
		if c.attempt(ctx, key) != nil && c.queue.NumRequeues(key) < maxRetries {
			c.queue.AddRateLimited(key)
		} else {
			c.queue.Forget(key)
		}
		c.queue.Done(key)
	}
}

// attempt returns an error where the Lease is to be looked at again.
func (c *Controller) attempt(ctx context.Context, key string) error {
	object, exists, _ := c.leases.GetByKey(key)
	if !exists {
		c.reporter.forget(key)
		return nil
	}
	lease := object.(*coordinationv1.Lease)
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	o, err := c.releaser.consider(ctx, record{lease, c.neighborsOf(lease)})
	switch {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err) || errors.Is(err, context.Canceled):
		// Someone else has written it: the other replica, a successor, or the holder just before its end.
	case err != nil:
		c.reporter.failed(lease, err)
	default:
		c.reporter.report(key, lease, o)
	}
	return err
}

// neighborsOf returns the other Leases of the namespace that have the same identity, as those of CSI sidecars do.
func (c *Controller) neighborsOf(lease *coordinationv1.Lease) (neighbors []*coordinationv1.Lease) {
	// The only error is that of an index which does not exist.
	all, _ := c.leases.Index(byIdentity, lease)
	for _, object := range all {
		if other := object.(*coordinationv1.Lease); other.Name != lease.Name {
			neighbors = append(neighbors, other)
		}
	}
	return neighbors
}
