package recorder

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
)

const (
	// probeInterval is how often the API server is asked, and so how exact the times of an outage are.
	probeInterval = 2 * time.Second
	// maxMissedVersions and longestLookBack bound the requests for the versions that the watch has missed.
	maxMissedVersions = 30
	longestLookBack   = 20 * time.Second
	// exceptNodes leaves out the Leases of nodes, whose renewals are most of a cluster's writes.
	exceptNodes = "metadata.namespace!=" + corev1.NamespaceNodeLease
)

// watcher feeds the tracker. It is no informer, because an informer does not say when it has missed versions of a Lease, and a gap in
// the watch must never pass for a gap in the renewals.
type watcher struct {
	tracker
	client, forWatches kubernetes.Interface
	// answers has the time of each answer to a probe. It has room for those of a long list.
	answers  chan time.Time
	suspects chan suspect
}

func newWatcher(client, forWatches kubernetes.Interface, own types.NamespacedName) *watcher {
	return &watcher{
		tracker: tracker{leases: map[types.NamespacedName]*history{}, own: own},
		client:  client, forWatches: forWatches, answers: make(chan time.Time, 1000), suspects: make(chan suspect, 1),
	}
}

// probe reads one Lease again and again. Such a read goes to etcd, as a renewal does.
func (w *watcher) probe(ctx context.Context) {
	wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
		_, err := w.client.CoordinationV1().Leases(w.own.Namespace).Get(ctx, w.own.Name, metav1.GetOptions{})
		if err == nil || apierrors.IsNotFound(err) || kube.LacksPermission(err) {
			select {
			case w.answers <- time.Now():
			case <-ctx.Done():
			}
		}
	}, probeInterval)
}

// watch lists and watches until ctx ends. It passes a suspect on only right after a list, which confirms the pauses that are open.
func (w *watcher) watch(ctx context.Context) {
	var logged string
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		version, err := w.list(ctx)
		s, isDue := w.nextSuspect()
		if err == nil {
			if isDue {
				w.done(s)
				w.suspects <- s
			}
			err = w.follow(ctx, version)
		}
		switch {
		case err == nil || ctx.Err() != nil || apierrors.IsResourceExpired(err):
			logged = ""
		case err.Error() != logged:
			logged = err.Error()
			log.Log.Error(kube.Explained(err), "Could not watch the Leases for the record of outages, and will go on trying")
		case kube.LacksPermission(err):
			// An API server that starts denies everything for a moment, but a second denial is likely to last.
			select {
			case <-time.After(retryInterval):
			case <-ctx.Done():
			}
		}
	}, time.Second)
}

// nextSuspect takes in the probe's answers, and returns a suspect that is due, if there is room for one.
func (w *watcher) nextSuspect() (suspect, bool) {
	for len(w.answers) > 0 {
		w.answered(<-w.answers)
	}
	if len(w.suspects) > 0 {
		return suspect{}, false
	}
	return w.due(time.Now())
}

// follow takes in each write after a resourceVersion. It returns nil once a suspect is due.
func (w *watcher) follow(ctx context.Context, version string) error {
	// That watcher resumes without a gap, or else ends with an error. It would log each of its tries, which come every second.
	writes, err := watchtools.NewRetryWatcherWithContext(klog.NewContext(ctx, klog.Logger{}), version, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = exceptNodes
			return w.forWatches.CoordinationV1().Leases("").Watch(ctx, options)
		},
	})
	if err != nil {
		return err
	}
	defer writes.Stop()
	for tick := time.Tick(probeInterval); ; {
		select {
		case now := <-tick:
			w.forget(now)
			if _, isDue := w.nextSuspect(); isDue {
				return nil
			}
		case event, isOpen := <-writes.ResultChan():
			switch lease, isLease := event.Object.(*coordinationv1.Lease); {
			case !isOpen:
				return errors.New("the watch has ended")
			case !isLease:
				return apierrors.FromObject(event.Object)
			case event.Type == watch.Deleted:
				w.remove(nameOf(lease), time.Now())
			default:
				w.write(lease, time.Now(), true)
			}
		}
	}
}

// list takes in the stored version of every Lease, and returns the resourceVersion of the list.
func (w *watcher) list(ctx context.Context) (version string, err error) {
	listedAt := time.Now()
	var leases []*coordinationv1.Lease
	list, err := kube.ListReduced(ctx, w.client.CoordinationV1().Leases("").List, metav1.ListOptions{FieldSelector: exceptNodes},
		func(lease *coordinationv1.Lease) runtime.Object {
			leases = append(leases, trimmed(lease, listedAt))
			return leases[len(leases)-1]
		})
	if err != nil {
		return "", err
	}
	lookBack, cancel := context.WithTimeout(ctx, longestLookBack)
	defer cancel()
	gone := sets.KeySet(w.leases)
	// The API servers' own Leases say most about an outage, so they come first.
	others := slices.DeleteFunc(slices.Clone(leases), holder.IsOfAnAPIServer)
	for _, lease := range append(slices.DeleteFunc(leases, func(l *coordinationv1.Lease) bool { return !holder.IsOfAnAPIServer(l) }), others...) {
		missed, areAll := w.missedBefore(lookBack, lease)
		w.listed(lease, missed, areAll, listedAt, time.Now())
		gone.Delete(nameOf(lease))
	}
	for name := range gone {
		w.remove(name, listedAt)
	}
	return meta.NewAccessor().ResourceVersion(list)
}

// missedBefore returns the versions that lie between the known version of a Lease and a listed one, the oldest first, if they could hide
// a pause. It reports whether it has found them all.
//
// An API server that has restarted cannot resume a watch, and a leader may renew before the list. But etcd keeps the earlier versions for
// some minutes, and its revisions are consecutive numbers. If a store's are not, the request fails, and no pause is proved.
func (w *watcher) missedBefore(ctx context.Context, lease *coordinationv1.Lease) (missed []*coordinationv1.Lease, areAll bool) {
	h := w.leases[nameOf(lease)]
	if h == nil || !h.isRenewed || (isSameTerm(h.lease, lease) && lease.Spec.RenewTime.Sub(h.lease.Spec.RenewTime.Time) <= h.longestUsualGap()) {
		return nil, false
	}
	for range maxMissedVersions {
		revision, err := strconv.ParseUint(lease.ResourceVersion, 10, 64)
		if err != nil {
			break
		}
		before, err := w.client.CoordinationV1().Leases(lease.Namespace).List(ctx, metav1.ListOptions{
			FieldSelector: "metadata.name=" + lease.Name, ResourceVersion: strconv.FormatUint(revision-1, 10), ResourceVersionMatch: metav1.ResourceVersionMatchExact,
		})
		if err != nil || len(before.Items) == 0 {
			break
		}
		if lease = &before.Items[0]; lease.ResourceVersion == h.lease.ResourceVersion {
			return missed, true
		}
		missed = slices.Insert(missed, 0, lease)
	}
	return missed, false
}

func nameOf(lease *coordinationv1.Lease) types.NamespacedName {
	return types.NamespacedName{Namespace: lease.Namespace, Name: lease.Name}
}
