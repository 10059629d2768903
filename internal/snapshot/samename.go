package snapshot

import (
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

// sameNameIndex finds the Pods and the other Leases that have a name in common with a Lease's holder.
type sameNameIndex struct {
	dialects *dialect.Set
	// pods has an item for each key of each Lease, as holder.KeysOf gives them.
	pods   map[string][]*release.PodState
	leases map[identityInNamespace][]*coordinationv1.Lease
}

type identityInNamespace struct {
	namespace, identity string
}

func newSameNameIndex(leases []*coordinationv1.Lease, dialects *dialect.Set) sameNameIndex {
	n := sameNameIndex{dialects: dialects, pods: map[string][]*release.PodState{holder.HostNetworkKey: nil}, leases: map[identityInNamespace][]*coordinationv1.Lease{}}
	for _, lease := range leases {
		identity := identityInNamespace{lease.Namespace, holder.IdentityOf(lease)}
		if len(n.leases[identity]) < maxWithSameName {
			n.leases[identity] = append(n.leases[identity], lease)
		}
		for _, key := range holder.KeysOf(lease, dialects) {
			n.pods[key] = nil
		}
	}
	return n
}

// maxWithSameName is how many Pods are kept under one key, and how many Leases under one identity. Among that many Pods, one nearly
// always keeps the handover from a release.
const maxWithSameName = 16

// add keeps a Pod, if one of its keys is that of a Lease.
func (n sameNameIndex) add(pod *corev1.Pod, programs []inject.Program, keys []string) {
	var described *release.PodState
	for _, key := range keys {
		if kept, isOfALease := n.pods[key]; !isOfALease || len(kept) == maxWithSameName {
			continue
		}
		if described == nil {
			described = release.Describe(pod, programs)
		}
		n.pods[key] = append(n.pods[key], described)
	}
}

// CaseOf returns what the handover's rules would be given for a Lease, if the holder's Pod were opted in. The Lease must
// have a Pod. The case has no Pod if the holder identity does not name that Pod, if too many Pods share the name, or
// if the snapshot was taken without the Handover.
func (s *Snapshot) CaseOf(l Lease) release.Case {
	n, lease, pod := s.sameNames, l.Lease, l.Pod
	if n.pods == nil {
		return release.Case{}
	}
	c := release.Case{Lease: lease, Neighbors: n.leases[identityInNamespace{lease.Namespace, holder.IdentityOf(lease)}], IsOptedIn: true, Dialects: n.dialects}
	for _, key := range holder.KeysOf(lease, n.dialects) {
		if i := slices.IndexFunc(n.pods[key], func(p *release.PodState) bool { return p.Namespace == pod.Namespace && p.Name == pod.Name }); i >= 0 {
			c.Pod = n.pods[key][i]
		}
	}
	if c.Pod == nil {
		return c
	}
	for _, key := range c.KeysOfRivals() {
		if len(n.pods[key]) == maxWithSameName {
			return release.Case{}
		}
		c.Others = append(c.Others, n.pods[key]...)
	}
	return c
}
