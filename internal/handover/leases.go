package handover

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy/dialect"
)

const (
	// byHolder indexes the Leases by each name that their holder identity may contain.
	byHolder = "holder"
	// byIdentity indexes the Leases by their namespace and their whole holder identity.
	byIdentity = "identity"
)

// heldLease is the latest version of a held Lease, with the writes that led up to that very version. It is never modified.
type heldLease struct {
	lease    *coordinationv1.Lease
	renewals release.Renewals
	// holderKeys are stored, and not computed by the index, since they change with the cluster's dialects.
	holderKeys []string
}

func identityKey(lease *coordinationv1.Lease) string {
	return lease.Namespace + "/" + holder.IdentityOf(lease)
}

// leaseMemory holds the Leases of the elections that have a holder, by namespace and name. It is safe for one writer
// and any number of readers.
type leaseMemory struct {
	store cache.ThreadSafeStore
}

func newLeaseMemory() leaseMemory {
	return leaseMemory{cache.NewThreadSafeStore(cache.Indexers{
		byHolder:   func(object any) ([]string, error) { return object.(heldLease).holderKeys, nil },
		byIdentity: func(object any) ([]string, error) { return []string{identityKey(object.(heldLease).lease)}, nil },
	}, cache.Indices{})}
}

// put records a version of a Lease that has just arrived. A version that is sent again, as after a relist, is no write.
func (m leaseMemory) put(key string, lease *coordinationv1.Lease, dialects *dialect.Set) {
	previous, isKnown := m.get(key)
	switch {
	case holder.IdentityOf(lease) == "" || !holder.IsElection(lease):
		m.remove(key)
	case !isKnown || previous.lease.ResourceVersion != lease.ResourceVersion:
		renewals := previous.renewals.After(previous.lease, lease, time.Now())
		m.store.Update(key, heldLease{lease: lease, renewals: renewals, holderKeys: holder.KeysOf(lease, dialects)})
	}
}

func (m leaseMemory) remove(key string) {
	m.store.Delete(key)
}

func (m leaseMemory) get(key string) (heldLease, bool) {
	object, _ := m.store.Get(key)
	held, exists := object.(heldLease)
	return held, exists
}

// mayBeHeldBy returns the keys of the Leases whose holder identity has one of the Pod's names.
func (m leaseMemory) mayBeHeldBy(p *release.PodState) (keys []string) {
	for _, name := range p.Keys() {
		// This fails only if the index does not exist.
		found, _ := m.store.IndexKeys(byHolder, name)
		keys = append(keys, found...)
	}
	return keys
}

// neighborsOf returns the Leases in the namespace that have the same holder identity.
func (m leaseMemory) neighborsOf(lease *coordinationv1.Lease) (neighbors []*coordinationv1.Lease) {
	// This fails only if the index does not exist.
	all, _ := m.store.ByIndex(byIdentity, identityKey(lease))
	for _, object := range all {
		neighbors = append(neighbors, object.(heldLease).lease)
	}
	return neighbors
}
