package holder

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Holders returns the holder of each Lease, in the order in which the Leases were passed to NewMatcher.
func (m *Matcher) Holders(mayWrite MayWrite) []Holder {
	holders := make([]Holder, len(m.leases))
	for i, l := range m.leases {
		l.dropUnprovenClaims(mayWrite)
		holders[i] = l.byOwnEvidence(mayWrite)
	}
	// The remaining Leases are decided with the help of the Leases that each workload is now known to hold.
	known := m.holdingsByWorkload(holders)
	for i, l := range m.leases {
		if holders[i].Pod == nil && holders[i].Claimants == nil {
			holders[i] = m.byOtherLeases(l, known, mayWrite)
		}
	}
	m.byElimination(holders, mayWrite)

	known = m.holdingsByWorkload(holders)
	for i, l := range m.leases {
		h := &holders[i]
		if h.Pod != nil {
			m.chooseContainer(h, l, known[h.Pod.Workload])
			h.IsNoElection = l.isNoElection(*h)
		}
	}
	m.dropAbandonedLeases(holders)
	return holders
}

var unknownHolder = Holder{Certainty: OfNothing}

// byOwnEvidence chooses a holder by the strongest kind of claim on the Lease. It uses only the kinds of claim that do
// not depend on other Leases.
func (l *claimedLease) byOwnEvidence(mayWrite MayWrite) Holder {
	// A node's name is too little to name an unknown program as the holder. But it is enough to contest a Pod of that name.
	hasPodOfThatName := l.hasClaim(byName)
	isOnTheNode := func(c claim) bool {
		return c.evidence == byNode && ((hasPodOfThatName && l.isLocal(c)) || l.isNamedFor(c.pod))
	}
	for _, fits := range []func(claim) bool{
		func(c claim) bool { return c.evidence == byName || isOnTheNode(c) },
		func(c claim) bool { return c.evidence == byFormerPod },
		func(c claim) bool { return c.evidence == byFormerReplicaSet },
		func(c claim) bool { return c.evidence == byLeaseName },
	} {
		if claims := filter(l.claims, fits); claims != nil {
			return l.choose(claims, mayWrite)
		}
	}
	return unknownHolder
}

// isNamedFor reports whether a program in the Pod is known to use a Lease of this name. An unrecognized container also
// counts if it has the same name as the Lease, as the control plane's containers do in every distribution. In a static
// Pod, the container's name may lack a prefix that the distribution adds to the Lease's name. A container that is told
// the name of its Lease counts only for that name.
func (l *claimedLease) isNamedFor(pod *PodFacts) bool {
	return slices.ContainsFunc(pod.containers, func(c container) bool {
		// etcd holds no Lease. The Lease rke2-etcd is that of a service on the same host.
		isNamedLikeLease := c.name == l.Name || (pod.isStatic && c.name != "etcd" && strings.HasSuffix(l.Name, "-"+c.name))
		return l.nameFits(c) || (isNamedLikeLease && !c.IsRenamed && pod.mayUseNamespaceOf(l))
	})
}

// byOtherLeases chooses the holder of a Lease whose identity names at most a node, and whose name no dialect knows.
func (m *Matcher) byOtherLeases(l *claimedLease, known map[string]holdings, mayWrite MayWrite) Holder {
	isNamedAfterDriverOfPod := func(c claim) bool {
		return known[c.pod.Workload].drivers[l.Name] && slices.ContainsFunc(c.pod.containers, container.NamesLeaseAfterDriver)
	}
	if claims := filter(l.claims, isNamedAfterDriverOfPod); claims != nil {
		return l.choose(claims, mayWrite)
	}

	// In kube-system, a program outside any Pod may have the node's name too, as k3s does.
	if l.Namespace == metav1.NamespaceSystem || m.elections.NamesLease(l.Name) {
		return unknownHolder
	}
	claims := filter(l.claims, func(c claim) bool { return c.evidence == byNode && l.isLocal(c) })
	if claims == nil {
		return unknownHolder
	}
	h := l.choose(claims, mayWrite)
	if h.Pod != nil {
		// The only evidence for this Pod is that it is in the Lease's namespace, which is too little to be sure of the
		// Pod.
		h.Certainty = OfWorkload
	}
	return h
}

// byElimination chooses the holders of Leases whose identity names no Pod or node. It ties such a Lease to a workload
// if no other workload could hold the Lease, and the workload could hold no other such Lease. Leases that are still
// held are decided before expired Leases.
func (m *Matcher) byElimination(holders []Holder, mayWrite MayWrite) {
	for _, isExpired := range []bool{false, true} {
		known := m.holdingsByWorkload(holders)
		candidates := map[int][]claim{}
		leasesClaimedBy := map[string]int{}
		for i, l := range m.leases {
			if holders[i].Pod != nil || l.isExpired != isExpired {
				continue
			}
			candidates[i] = filter(l.claims, func(c claim) bool {
				return c.evidence == byForm && len(known[c.pod.Workload].drivers) == 0 && !known[c.pod.Workload].hasAnonymousLease
			})
			for _, workload := range workloadsOf(candidates[i]) {
				leasesClaimedBy[workload]++
			}
		}
		for i, claims := range candidates {
			if claims == nil {
				continue
			}
			holders[i] = m.leases[i].choose(claims, mayWrite)
			if holders[i].Pod != nil && leasesClaimedBy[holders[i].Pod.Workload] > 1 {
				holders[i] = Holder{Certainty: OfNothing, Claimants: []*PodFacts{holders[i].Pod}}
			}
		}
	}
}

// hasClaim reports whether any claim on the Lease rests on this evidence.
func (l *claimedLease) hasClaim(e evidence) bool {
	return slices.ContainsFunc(l.claims, func(c claim) bool { return c.evidence == e })
}

// preferClaims returns the claims that fit, or all the claims if none fits.
func preferClaims(claims []claim, fits func(claim) bool) []claim {
	if preferred := filter(claims, fits); preferred != nil {
		return preferred
	}
	return claims
}

func workloadsOf(claims []claim) (workloads []string) {
	for _, c := range claims {
		workloads = append(workloads, c.pod.Workload)
	}
	slices.Sort(workloads)
	return slices.Compact(workloads)
}

// claimantsOf returns one Pod of each workload. Those of the Lease's own namespace come first, so that no tenant can push them
// out of a message.
func (l *claimedLease) claimantsOf(claims []claim) []*PodFacts {
	var local, foreign []*PodFacts
	seen := map[string]bool{}
	for _, c := range claims {
		switch {
		case seen[c.pod.Workload]:
		case l.isLocal(c):
			local = append(local, c.pod)
		default:
			foreign = append(foreign, c.pod)
		}
		seen[c.pod.Workload] = true
	}
	return append(local, foreign...)
}

// choose decides among claims of equal strength.
func (l *claimedLease) choose(claims []claim, mayWrite MayWrite) Holder {
	if l.isExpired || !claims[0].namesPodOrNode() {
		// No Pod that runs is the holder, so there is nobody to guard. The likelier workload is that of the Lease's namespace.
		claims = preferClaims(claims, l.isLocal)
	}
	claims = preferClaims(claims, func(c claim) bool { return !c.predatesPod })
	first := claims[0]
	switch claimants := l.claimantsOf(claims); {
	case len(claimants) > 1:
		return Holder{Certainty: OfNothing, Claimants: claimants}
	case !l.isBelieved(first, mayWrite):
		return Holder{Certainty: OfNothing, Claimants: claimants, IsUnproven: true}
	case first.evidence == byForm:
		return Holder{Certainty: OfWorkload, Pod: first.pod}
	case !first.namesPodOrNode() || first.predatesPod:
		return Holder{Certainty: OfWorkload, Pod: first.pod, IsGone: true}
	case slices.ContainsFunc(claims, func(c claim) bool { return c.pod != first.pod }):
		return Holder{Certainty: OfWorkload, Pod: first.pod}
	}
	return Holder{Certainty: OfPod, Pod: first.pod}
}

// holdings sums up the Leases that are tied to one workload.
type holdings struct {
	// withOwnLease holds the names of the containers whose program's own Lease is among the workload's Leases. A
	// program's own Lease is recognized by its name, or by the form of its identity.
	withOwnLease map[string]bool
	// drivers holds the names of CSI drivers, taken from the part of a sidecar's Lease name that follows the prefix.
	drivers map[string]bool
	// hasAnonymousLease is set if the workload has a Lease whose identity names no Pod or node.
	hasAnonymousLease bool
}

func (m *Matcher) holdingsByWorkload(holders []Holder) map[string]holdings {
	all := map[string]holdings{}
	for i, l := range m.leases {
		pod := holders[i].Pod
		if pod == nil {
			continue
		}
		h, ok := all[pod.Workload]
		if !ok {
			h = holdings{withOwnLease: map[string]bool{}, drivers: map[string]bool{}}
		}
		for _, c := range pod.containers {
			h.hasAnonymousLease = h.hasAnonymousLease || l.identityNamesNoPod(c)
			if l.nameFits(c) || l.identityNamesNoPod(c) {
				h.withOwnLease[c.name] = true
			}
			if driver, ok := strings.CutPrefix(l.Name, c.Prefix); ok && strings.HasSuffix(c.Prefix, "-") {
				h.drivers[driver] = true
			}
		}
		all[pod.Workload] = h
	}
	return all
}
