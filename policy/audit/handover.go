package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/cluster/release"
	"github.com/leasetune/leasetune/policy/timers"
)

// HandoverScope says what must terminate before the handover component releases a Lease.
type HandoverScope string

// The scopes.
const (
	// HandoverOfContainer means that the Lease is released when the holder's container, or its Pod, terminates.
	HandoverOfContainer HandoverScope = "Container"
	// HandoverOfPod means that the Lease is released only when the whole Pod terminates, because more than one of
	// its containers could hold the Lease.
	HandoverOfPod HandoverScope = "Pod"
)

// longLease is the shortest lease duration for which the audit recommends the handover component.
const longLease = 30 * time.Second

// readHandover finds out whether the handover component is ready and releases Leases. If the caller may not list its
// Deployment, the component is assumed to be absent.
func (s *scan) readHandover(ctx context.Context) error {
	h, err := kube.Cluster(s.Cluster).FindHandover(ctx)
	if h != nil && h.Status.ReadyReplicas > 0 && !h.IsDryRun() {
		s.handover = h
	}
	if kube.LacksPermission(err) {
		return nil
	}
	return err
}

// namesakes finds the Pods and the other Leases that have a name in common with a Lease's holder.
type namesakes struct {
	dialects *dialect.Set
	// pods has an item for each key of each Lease, as holder.KeysOf gives them.
	pods   map[string][]*release.Pod
	leases map[identityInNamespace][]*coordinationv1.Lease
}

type identityInNamespace struct {
	namespace, identity string
}

func newNamesakes(leases []*coordinationv1.Lease, dialects *dialect.Set) namesakes {
	n := namesakes{dialects: dialects, pods: map[string][]*release.Pod{}, leases: map[identityInNamespace][]*coordinationv1.Lease{}}
	for _, lease := range leases {
		identity := identityInNamespace{lease.Namespace, holder.IdentityOf(lease)}
		n.leases[identity] = append(n.leases[identity], lease)
		for _, key := range holder.KeysOf(lease, dialects) {
			n.pods[key] = nil
		}
	}
	return n
}

// add keeps a Pod, if one of its keys is that of a Lease.
func (n namesakes) add(pod *corev1.Pod, keys []string) {
	var described *release.Pod
	for _, key := range keys {
		if _, isOfALease := n.pods[key]; !isOfALease {
			continue
		}
		if described == nil {
			described = release.Describe(pod, n.dialects)
		}
		n.pods[key] = append(n.pods[key], described)
	}
}

// caseOf returns the case of a Lease and its holder's Pod, as if that were opted in. The case has no Pod if the holder
// identity does not name it.
func (n namesakes) caseOf(lease *coordinationv1.Lease, pod *corev1.Pod) release.Case {
	c := release.Case{Lease: lease, Neighbors: n.leases[identityInNamespace{lease.Namespace, holder.IdentityOf(lease)}], IsOptedIn: true, Dialects: n.dialects}
	for _, key := range holder.KeysOf(lease, n.dialects) {
		c.Others = append(c.Others, n.pods[key]...)
	}
	if i := slices.IndexFunc(c.Others, func(p *release.Pod) bool { return p.Namespace == pod.Namespace && p.Name == pod.Name }); i >= 0 {
		c.Pod = c.Others[i]
	}
	return c
}

// scopeIfOptedIn asks the handover's own rules what would have to terminate for a Lease to be released, if its Pod were
// opted in. It returns "" if they would keep the Lease either way.
func (s *scan) scopeIfOptedIn(l tiedLease) HandoverScope {
	if l.candidate == nil || l.hasRunOut || l.holder.Certainty == holder.OfWorkload {
		return ""
	}
	switch c := s.namesakes.caseOf(l.Lease, l.pod); {
	case c.Pod == nil:
		return ""
	case s.Namespace != "" && c.Naming() == holder.NodeName:
		// The Pods of other namespaces were not read, and some of them are sure to be on the same node.
		return ""
	case release.Judge(c.SupposeContainerEnded()) == "":
		return HandoverOfContainer
	case release.Judge(c.SupposePodEnded()) == "":
		return HandoverOfPod
	}
	return ""
}

// describeHandover fills in the handover fields of e. It reports whether the Lease is long, and could be released by
// the handover component but currently would not be.
func (s *scan) describeHandover(e *Election, l tiedLease) (lacksHandover bool) {
	scope := s.scopeIfOptedIn(l)
	if scope == "" {
		return false
	}
	isServed := s.handover != nil && s.handover.Serves(l.pod.Namespace)
	if !isServed || !inject.IsOptedIn(l.pod.Annotations, s.policies.For(l.pod.Namespace).OptedIn) {
		return holder.DurationOf(l.Lease) >= longLease
	}
	e.Handover = scope
	if triple, isKnown := e.Timers.Triple(); isKnown {
		e.TakeoverWithHandover = new(timers.Seconds(triple.Guarantees().Handover()))
	}
	return false
}

func (s *scan) recommendHandover(withoutHandover int) string {
	if withoutHandover == 0 {
		return ""
	}
	way := "install the handover (deploy/components/handover, or handover.enabled in the chart), and opt their Pods in"
	if s.handover != nil {
		way = "opt their Pods in to the handover, with a namespace's label or an annotation"
	}
	return fmt.Sprintf("Leases of %s or more that a successor must wait out after a crash: %d. For a takeover in seconds, %s.", timers.Format(longLease), withoutHandover, way)
}
