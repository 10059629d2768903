package handover

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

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

// podMemory holds the Pods that exist, and the Pods that were recently deleted. It is safe for concurrent use.
type podMemory struct {
	mu   sync.Mutex
	pods map[types.UID]*release.Pod
	// byKey indexes the Pods by each name that a holder identity may use for them.
	byKey map[string][]types.UID
	// forgetAt maps each deleted Pod to the time after which sweep removes it.
	forgetAt map[types.UID]time.Time
}

func newPodMemory() *podMemory {
	return &podMemory{pods: map[types.UID]*release.Pod{}, byKey: map[string][]types.UID{}, forgetAt: map[types.UID]time.Time{}}
}

// put records a version of a Pod that has just arrived.
func (m *podMemory) put(p *release.Pod) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p = p.ArrivedAt(time.Now(), m.pods[p.UID])
	m.remove(p.UID)
	m.pods[p.UID] = p
	for _, key := range p.Keys() {
		m.byKey[key] = append(m.byKey[key], p.UID)
	}
}

// putGone records the last known state of a deleted Pod.
func (m *podMemory) putGone(p *release.Pod) {
	gone := *p
	gone.SeemsEnded = true
	keep := keepUnconfirmed
	if p.HasEnded || p.Node == "" {
		keep = keepEnded
	}
	m.put(&gone)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.forgetAt[p.UID] = time.Now().Add(keep)
}

// remove forgets a Pod. The caller must hold m.mu.
func (m *podMemory) remove(uid types.UID) {
	if m.pods[uid] == nil {
		return
	}
	for _, key := range m.pods[uid].Keys() {
		m.byKey[key] = slices.DeleteFunc(m.byKey[key], func(other types.UID) bool { return other == uid })
		if len(m.byKey[key]) == 0 {
			delete(m.byKey, key)
		}
	}
	delete(m.pods, uid)
	delete(m.forgetAt, uid)
}

// sweep forgets the Pods that have been gone for long enough.
func (m *podMemory) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for uid, at := range m.forgetAt {
		if time.Now().After(at) {
			m.remove(uid)
		}
	}
}

// find returns the Pods that have any of the keys.
func (m *podMemory) find(keys []string) (found []*release.Pod) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var uids []types.UID
	for _, key := range keys {
		uids = append(uids, m.byKey[key]...)
	}
	slices.Sort(uids)
	for _, uid := range slices.Compact(uids) {
		found = append(found, m.pods[uid])
	}
	return found
}
