package holder

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Holders returns the holder of each Lease, in the order in which the Leases were passed to NewMatcher.
func (m *Matcher) Holders() []Holder {
	holders := make([]Holder, len(m.records))
	for i, r := range m.records {
		holders[i] = r.byOwnEvidence()
	}
	// The remaining Leases are decided with the help of the Leases that each workload is now known to hold.
	known := m.holdingsByWorkload(holders)
	for i, r := range m.records {
		if holders[i].Pod == nil && !holders[i].IsAmbiguous {
			holders[i] = m.byOtherLeases(r, known)
		}
	}
	m.byElimination(holders)

	known = m.holdingsByWorkload(holders)
	for i, r := range m.records {
		h := &holders[i]
		if h.Pod != nil {
			m.chooseContainer(h, r, known[h.Pod.Workload])
			h.IsNoElection = r.isNoElection(*h)
		}
	}
	m.dropLeftOvers(holders)
	return holders
}

var nobody = Holder{Certainty: OfNothing}

// byOwnEvidence chooses a holder by the strongest kind of claim on the Lease. It uses only the kinds of claim that do
// not depend on other Leases.
func (r *record) byOwnEvidence() Holder {
	for _, fits := range []func(claim) bool{
		func(c claim) bool { return c.evidence == byName },
		func(c claim) bool { return c.evidence == byNode && r.isNamedFor(c.pod) },
		func(c claim) bool { return c.evidence == byFormerPod },
		func(c claim) bool { return c.evidence == byFormerReplicaSet },
		func(c claim) bool { return c.evidence == byLeaseName },
	} {
		if claims := filter(r.claims, fits); claims != nil {
			return r.choose(claims)
		}
	}
	return nobody
}

// isNamedFor reports whether a program in the Pod is known to use a Lease of this name. An unrecognized container also
// counts if it has the same name as the Lease, as the control plane's containers do in every distribution. In a static
// Pod, the container's name may lack a prefix that the distribution adds to the Lease's name. A container that is told
// the name of its Lease counts only for that name.
func (r *record) isNamedFor(pod *Pod) bool {
	return slices.ContainsFunc(pod.containers, func(c container) bool {
		hasLeasesName := c.name == r.Name || (pod.isStatic && strings.HasSuffix(r.Name, "-"+c.name))
		return r.hasNameOf(c) || (hasLeasesName && !c.IsRenamed && pod.mayUseNamespaceOf(r))
	})
}

// byOtherLeases chooses the holder of a Lease whose identity names at most a node, and whose name no dialect knows.
func (m *Matcher) byOtherLeases(r *record, known map[string]holdings) Holder {
	isNamedAfterPodsDriver := func(c claim) bool {
		return known[c.pod.Workload].drivers[r.Name] && slices.ContainsFunc(c.pod.containers, container.NamesLeaseAfterDriver)
	}
	if claims := filter(r.claims, isNamedAfterPodsDriver); claims != nil {
		return r.choose(claims)
	}

	// In kube-system, a program outside any Pod may have the node's name too, as k3s does.
	if r.Namespace == metav1.NamespaceSystem || m.elections.NamesLease(r.Name) {
		return nobody
	}
	claims := filter(r.claims, func(c claim) bool { return c.evidence == byNode && c.pod.Namespace == r.Namespace })
	if claims == nil {
		return nobody
	}
	h := r.choose(claims)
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
func (m *Matcher) byElimination(holders []Holder) {
	for _, hasRunOut := range []bool{false, true} {
		known := m.holdingsByWorkload(holders)
		candidates := map[int][]claim{}
		leasesClaimedBy := map[string]int{}
		for i, r := range m.records {
			if holders[i].Pod != nil || r.hasRunOut != hasRunOut {
				continue
			}
			candidates[i] = filter(r.claims, func(c claim) bool {
				return c.evidence == byForm && len(known[c.pod.Workload].drivers) == 0 && !known[c.pod.Workload].hasNameless
			})
			for _, workload := range workloadsOf(candidates[i]) {
				leasesClaimedBy[workload]++
			}
		}
		for i, claims := range candidates {
			if claims == nil {
				continue
			}
			holders[i] = m.records[i].choose(claims)
			if holders[i].Pod != nil && leasesClaimedBy[holders[i].Pod.Workload] > 1 {
				holders[i] = Holder{Certainty: OfNothing, IsAmbiguous: true}
			}
		}
	}
}

// hasClaim reports whether any claim on the Lease rests on this evidence.
func (r *record) hasClaim(e evidence) bool {
	return slices.ContainsFunc(r.claims, func(c claim) bool { return c.evidence == e })
}

// preferring returns the claims that fit, or all the claims if none fits.
func preferring(claims []claim, fits func(claim) bool) []claim {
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

// choose decides among claims of equal strength.
func (r *record) choose(claims []claim) Holder {
	claims = preferring(claims, func(c claim) bool { return c.pod.Namespace == r.Namespace })
	claims = preferring(claims, func(c claim) bool { return !c.predatesPod })
	first := claims[0]
	namesPodOrNode := first.evidence == byName || first.evidence == byNode
	switch {
	case len(workloadsOf(claims)) > 1:
		return Holder{Certainty: OfNothing, IsAmbiguous: true}
	case first.evidence == byForm:
		return Holder{Certainty: OfWorkload, Pod: first.pod}
	case !namesPodOrNode || first.predatesPod:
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
	// hasNameless is set if the workload has a Lease whose identity names no Pod or node.
	hasNameless bool
}

func (m *Matcher) holdingsByWorkload(holders []Holder) map[string]holdings {
	all := map[string]holdings{}
	for i, r := range m.records {
		pod := holders[i].Pod
		if pod == nil {
			continue
		}
		h, ok := all[pod.Workload]
		if !ok {
			h = holdings{withOwnLease: map[string]bool{}, drivers: map[string]bool{}}
		}
		for _, c := range pod.containers {
			h.hasNameless = h.hasNameless || r.hasNamelessFormOf(c)
			if r.hasNameOf(c) || r.hasNamelessFormOf(c) {
				h.withOwnLease[c.name] = true
			}
			if driver, ok := strings.CutPrefix(r.Name, c.Prefix); ok && strings.HasSuffix(c.Prefix, "-") {
				h.drivers[driver] = true
			}
		}
		all[pod.Workload] = h
	}
	return all
}
