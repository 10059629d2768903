package holder

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Holders returns the holder of each Lease, in the order in which the Matcher was given them.
func (m *Matcher) Holders() []Holder {
	holders := make([]Holder, len(m.records))
	for i, r := range m.records {
		holders[i] = r.byOwnEvidence()
	}
	// The rest goes by what the workloads are known to hold by now.
	known := m.summarize(holders)
	for i, r := range m.records {
		if holders[i].Pod == nil && !holders[i].IsAmbiguous {
			holders[i] = m.byOtherLeases(r, known)
		}
	}
	m.byElimination(holders)

	known = m.summarize(holders)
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

// byOwnEvidence takes the strongest kind of claim that there is, among those that need no other Lease to be known.
func (r *record) byOwnEvidence() Holder {
	for _, fits := range []func(claim) bool{
		func(c claim) bool { return c.ground == byName },
		func(c claim) bool { return c.ground == byNode && r.isNamedFor(c.pod) },
		func(c claim) bool { return c.ground == byFormerPod },
		func(c claim) bool { return c.ground == byFormerReplicaSet },
		func(c claim) bool { return c.ground == byLeaseName },
	} {
		if claims := r.claimsThat(fits); claims != nil {
			return r.choose(claims)
		}
	}
	return nobody
}

// isNamedFor reports whether the Lease is named as a program of the Pod names its own. A container that leasetune does
// not recognize counts if it has the Lease's name, as the control plane's containers do in every distribution.
// That of a static Pod may lack the distribution's prefix.
func (r *record) isNamedFor(pod *Pod) bool {
	return slices.ContainsFunc(pod.containers, func(c container) bool {
		isItsName := c.name == r.Name || pod.isStatic && strings.HasSuffix(r.Name, "-"+c.name)
		return r.hasNameOf(c) || isItsName && pod.isNear(r)
	})
}

// byOtherLeases is for a Lease whose identity names a node, or nobody, and whose name no dialect knows.
func (m *Matcher) byOtherLeases(r *record, known map[string]holdings) Holder {
	if claims := r.claimsThat(func(c claim) bool {
		return known[c.pod.Workload].drivers[r.Name] && len(c.pod.containersThat(container.NamesLeaseAfterDriver)) > 0
	}); claims != nil {
		return r.choose(claims)
	}

	// In kube-system, a program outside any Pod may have the node's name too, as k3s does.
	if r.Namespace == metav1.NamespaceSystem || m.isOfAKnownProgram(r) {
		return nobody
	}
	claims := r.claimsThat(func(c claim) bool { return c.ground == byNode && c.pod.Namespace == r.Namespace })
	if claims == nil {
		return nobody
	}
	h := r.choose(claims)
	if h.Pod != nil {
		// Nothing but the namespace speaks for this Pod, which is too little to be sure of it.
		h.Certainty = OfWorkload
	}
	return h
}

// byElimination ties a Lease whose identity names nobody, where only one workload is left that could hold it, and no
// other such Lease could be that workload's. Leases that are still held go first.
func (m *Matcher) byElimination(holders []Holder) {
	for _, hasRunOut := range []bool{false, true} {
		known := m.summarize(holders)
		candidates, rivals := map[int][]claim{}, map[string]int{}
		for i, r := range m.records {
			if holders[i].Pod != nil || r.hasRunOut != hasRunOut {
				continue
			}
			candidates[i] = r.claimsThat(func(c claim) bool {
				return c.ground == byForm && len(known[c.pod.Workload].drivers) == 0 && !known[c.pod.Workload].hasNameless
			})
			for _, workload := range workloadsOf(candidates[i]) {
				rivals[workload]++
			}
		}
		for i, claims := range candidates {
			if claims == nil {
				continue
			}
			holders[i] = m.records[i].choose(claims)
			if holders[i].Pod != nil && rivals[holders[i].Pod.Workload] > 1 {
				holders[i] = Holder{Certainty: OfNothing, IsAmbiguous: true}
			}
		}
	}
}

func (r *record) claimsThat(fits func(claim) bool) (found []claim) {
	for _, c := range r.claims {
		if fits(c) {
			found = append(found, c)
		}
	}
	return found
}

// preferring returns those of the claims that fit, or all of them if none does.
func preferring(claims []claim, fits func(claim) bool) []claim {
	if !slices.ContainsFunc(claims, fits) {
		return claims
	}
	return slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !fits(c) })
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
	switch {
	case len(workloadsOf(claims)) > 1:
		return Holder{Certainty: OfNothing, IsAmbiguous: true}
	case first.ground == byForm:
		return Holder{Certainty: OfWorkload, Pod: first.pod}
	case first.ground != byName && first.ground != byNode || first.predatesPod:
		return Holder{Certainty: OfWorkload, Pod: first.pod, IsGone: true}
	case slices.ContainsFunc(claims, func(c claim) bool { return c.pod != first.pod }):
		return Holder{Certainty: OfWorkload, Pod: first.pod}
	}
	return Holder{Certainty: OfPod, Pod: first.pod}
}

func (m *Matcher) isOfAKnownProgram(r *record) bool {
	return m.elections.NamesLease(r.Name)
}

// holdings is what the Leases that are tied to one workload say about it.
type holdings struct {
	// withOwnLease has the containers whose program's own Lease, by name or by form, is among them.
	withOwnLease map[string]bool
	// drivers has the names of CSI drivers, as they follow the prefix in the name of a sidecar's Lease.
	drivers map[string]bool
	// hasNameless is set where one of them names nobody.
	hasNameless bool
}

func (m *Matcher) summarize(holders []Holder) map[string]holdings {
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
