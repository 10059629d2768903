package handover

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// keepEnded is how long a Pod that has ended is kept once it is gone, so that a release can be tried again.
	keepEnded = 2 * time.Minute
	// keepUnended is the same for one that went without proof of its end, as by force. Its processes may live on, and
	// write the same identity as a later Pod's. They cannot renew a Lease for long, since their token goes with the Pod.
	keepUnended = time.Hour
)

// memory has the Pods that exist, and for a while those that are gone. It is safe for concurrent use.
type memory struct {
	mu   sync.Mutex
	pods map[types.UID]*pod
	// byKey has the Pods under each of the names by which a Lease may know them.
	byKey map[string][]types.UID
	// forgetAt has the Pods that are gone.
	forgetAt map[types.UID]time.Time
}

func newMemory() *memory {
	return &memory{pods: map[types.UID]*pod{}, byKey: map[string][]types.UID{}, forgetAt: map[types.UID]time.Time{}}
}

func (m *memory) put(p *pod) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.remove(p.UID)
	m.pods[p.UID] = p
	for _, key := range p.described.Keys() {
		m.byKey[key] = append(m.byKey[key], p.UID)
	}
}

// putGone takes the last that was seen of a Pod.
func (m *memory) putGone(p *pod) {
	gone, keep := *p, keepUnended
	gone.seemsEnded = true
	if p.hasEnded || p.node == "" {
		keep = keepEnded
	}
	m.put(&gone)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.forgetAt[p.UID] = time.Now().Add(keep)
}

// remove needs the lock to be held.
func (m *memory) remove(uid types.UID) {
	if m.pods[uid] == nil {
		return
	}
	for _, key := range m.pods[uid].described.Keys() {
		m.byKey[key] = slices.DeleteFunc(m.byKey[key], func(other types.UID) bool { return other == uid })
		if len(m.byKey[key]) == 0 {
			delete(m.byKey, key)
		}
	}
	delete(m.pods, uid)
	delete(m.forgetAt, uid)
}

// sweep forgets the Pods that have been gone for long enough.
func (m *memory) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for uid, at := range m.forgetAt {
		if time.Now().After(at) {
			m.remove(uid)
		}
	}
}

// find returns the Pods that have any of the keys.
func (m *memory) find(keys []string) (found []*pod) {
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
