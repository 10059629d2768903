package handover

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/leasetune/leasetune/internal/release"
)

const (
	// keepEnded is how long a terminated Pod is remembered after its deletion, so that a release can be retried.
	keepEnded = 2 * time.Minute
	// keepUnconfirmed is how long a Pod is remembered that was deleted without proof of termination, as by a forced
	// deletion. Its processes may still run, and write the same identity as a later Pod. They cannot renew a Lease for
	// long, since their ServiceAccount token is bound to the deleted Pod.
	keepUnconfirmed = time.Hour
)

// byName indexes the Pods by each name that a holder identity may use for them.
const byName = "name"

// rememberedPod is the latest version of a Pod. It is never modified.
type rememberedPod struct {
	*release.PodState
	// forgetAt is the time after which sweep removes the Pod. It is zero while the Pod exists.
	forgetAt time.Time
}

// podMemory holds the Pods that exist, and the Pods that were recently deleted, by UID. It is safe for one writer, beside sweep
// and any number of readers.
type podMemory struct {
	store cache.ThreadSafeStore
}

func newPodMemory() podMemory {
	return podMemory{cache.NewThreadSafeStore(cache.Indexers{
		byName: func(object any) ([]string, error) { return object.(rememberedPod).Keys(), nil },
	}, cache.Indices{})}
}

// put records a version of a Pod that has just arrived.
func (m podMemory) put(p *release.PodState) {
	m.putUntil(p, time.Time{})
}

// putGone records the last known state of a deleted Pod.
func (m podMemory) putGone(p *release.PodState) {
	gone := *p
	gone.SeemsEnded = true
	keep := keepUnconfirmed
	if p.HasEnded || p.Node == "" {
		keep = keepEnded
	}
	m.putUntil(&gone, time.Now().Add(keep))
}

func (m podMemory) putUntil(p *release.PodState, forgetAt time.Time) {
	object, _ := m.store.Get(string(p.UID))
	previous, _ := object.(rememberedPod)
	m.store.Update(string(p.UID), rememberedPod{PodState: p.ArrivedAt(time.Now(), previous.PodState), forgetAt: forgetAt})
}

// sweep forgets the Pods that have been gone for long enough.
func (m podMemory) sweep() {
	for _, object := range m.store.List() {
		if p := object.(rememberedPod); !p.forgetAt.IsZero() && time.Now().After(p.forgetAt) {
			m.store.Delete(string(p.UID))
		}
	}
}

// find returns the Pods that have any of the keys, in the order of their UIDs.
func (m podMemory) find(keys []string) (found []*release.PodState) {
	for _, key := range keys {
		// This fails only if the index does not exist.
		all, _ := m.store.ByIndex(byName, key)
		for _, object := range all {
			found = append(found, object.(rememberedPod).PodState)
		}
	}
	slices.SortStableFunc(found, func(a, b *release.PodState) int { return cmp.Compare(a.UID, b.UID) })
	return slices.CompactFunc(found, func(a, b *release.PodState) bool { return a.UID == b.UID })
}
