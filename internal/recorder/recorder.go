// Package recorder watches every Lease, and records each outage once it is over, with what became of each leader.
//
//  1. A probe notes when the API server does not answer, and a watch delivers the renewals (watch.go). A history for each Lease keeps
//     the pauses between its renewals (history.go).
//  2. A time without an answer is a suspect, and so are pauses that began together (tracker.go).
//  3. The pauses, the drills and the leaders' Pods say whether a suspect was an outage (evidence.go), and who was lost or saved (outcome.go).
//  4. The outage goes into the record, an Event and the metrics (publish.go).
//
// docs/outages.md has the rules.
package recorder

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/snapshot"
)

// retryInterval is the time between two tries to read the Pods, or to write the record.
const retryInterval = 15 * time.Second

// Recorder needs no election. If several replicas run, the first that records an outage also reports it.
type Recorder struct {
	cluster kube.Cluster
	drills  *drills
	watcher *watcher
	*publisher
	// recordedUntil is the end of the latest outage. The pauses of that outage make no second one.
	recordedUntil time.Time
}

// New returns a recorder that does nothing until it is started. The client for its watches must have no timeout.
func New(cluster kube.Cluster, forWatches kubernetes.Interface, registry prometheus.Registerer) *Recorder {
	own := types.NamespacedName{Namespace: cluster.PolicyNamespace, Name: kube.ControllerLease}
	return &Recorder{
		cluster: cluster, drills: &drills{client: forWatches}, watcher: newWatcher(cluster.Client, forWatches, own), publisher: newPublisher(cluster, registry),
	}
}

// Start records until ctx ends. Reading the Pods of a large cluster takes a while, so the watch has a goroutine of its own.
func (r *Recorder) Start(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { r.drills.watch(ctx) })
	running.Go(func() { r.watcher.probe(ctx) })
	running.Go(func() { r.watcher.watch(ctx) })
	r.checkRecord(ctx)
	for retry := time.Tick(retryInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-retry:
			r.saveAgain(ctx)
		case s := <-r.watcher.suspects:
			_ = wait.PollUntilContextCancel(ctx, retryInterval, true, func(ctx context.Context) (bool, error) {
				err := r.judge(ctx, s)
				if err != nil && ctx.Err() == nil {
					log.Log.Error(err, "Could not read the leaders' Pods after a possible outage, and will try again")
				}
				return err == nil, nil
			})
		}
	}
}

// judge publishes the suspect if it was an outage.
func (r *Recorder) judge(ctx context.Context, s suspect) error {
	e := evidence{suspect: s, own: r.watcher.own, isDrilled: r.drills.cover}
	if s.start.Before(r.recordedUntil) || !e.mayBeAnOutage() {
		return nil
	}
	var leases []*coordinationv1.Lease
	for _, pauses := range s.pauses {
		if lease := pauses[0].lease; holder.IsElection(lease) {
			leases = append(leases, lease)
		}
	}
	holders, err := snapshot.Take(ctx, r.cluster, snapshot.ForPast(leases, s.start))
	if err != nil {
		return err
	}
	e.setHolders(holders)
	if outage, isOutage := e.outage(); isOutage {
		r.recordedUntil = outage.end
		r.publish(ctx, outages.New(outage.start, outage.end, e.leadersIn(outage)))
	}
	return nil
}
