package snapshot

import (
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/workload"
)

// namedInReleased maps each workload name that a released Lease may be named after to a Pod of that workload.
// The Pod is nil until one is seen. A released Lease names no holder, so its own name is the only clue to whose it is.
type namedInReleased map[types.NamespacedName]*Pod

func newNamedInReleased(leases []*coordinationv1.Lease) namedInReleased {
	named := namedInReleased{}
	for _, l := range leases {
		for _, name := range namesIn(l) {
			named[name] = nil
		}
	}
	return named
}

// maxWords bounds the work for one Lease. Only that many words at the start of its name are looked at.
const maxWords = 12

// namesIn returns each run of whole words in the name of a released Lease, with the runs of the most words first.
func namesIn(l *coordinationv1.Lease) (names []types.NamespacedName) {
	if holder.IdentityOf(l) != "" {
		return nil
	}
	words := strings.Split(dashed(l.Name), "-")
	words = words[:min(len(words), maxWords)]
	for length := len(words); length > 0; length-- {
		for start := 0; start+length <= len(words); start++ {
			names = append(names, types.NamespacedName{Namespace: l.Namespace, Name: strings.Join(words[start:start+length], "-")})
		}
	}
	return names
}

func dashed(name string) string {
	return strings.ReplaceAll(name, ".", "-")
}

// consider keeps a Pod of each workload that a released Lease may be named after, and prefers one that is Ready.
func (n namedInReleased) consider(w workload.Workload, pod *corev1.Pod, keep func() *Pod) {
	name := types.NamespacedName{Namespace: w.Namespace, Name: dashed(w.Name)}
	kept, isNamed := n[name]
	if isNamed && pod.DeletionTimestamp == nil && (kept == nil || (!kept.IsReady && workload.IsReady(pod))) {
		n[name] = keep()
	}
}

// assign gives each released Lease that has no workload yet to the one that it is named after, unless that workload leads
// through another Lease. A name is only a hint, which is enough for a report.
func (n namedInReleased) assign(leases []Lease) {
	leads := map[workload.Workload]bool{}
	for _, l := range leases {
		if l.Pod != nil && !l.HasRunOut {
			leads[l.Pod.Workload] = true
		}
	}
	for i, l := range leases {
		if l.Pod != nil || l.IsAmbiguous() {
			continue
		}
		if pod := n.bestFor(l.Lease); pod != nil && !leads[pod.Workload] {
			leases[i].Pod, leases[i].Holder = pod, holder.Holder{Certainty: holder.OfWorkload, IsGone: true}
		}
	}
}

func (n namedInReleased) bestFor(l *coordinationv1.Lease) *Pod {
	for _, name := range namesIn(l) {
		if pod := n[name]; pod != nil {
			return pod
		}
	}
	return nil
}
