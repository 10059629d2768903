package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// Lease is one that a container holds.
type Lease struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Seconds   int32  `json:"durationSeconds"`
	// Disagrees is set where the container's spec asks for another duration, so that its program must be ignoring it.
	Disagrees bool `json:"disagrees,omitempty"`

	// doubtful is set where another container of the Pod, which leasetune does not look at, could be its holder.
	doubtful bool
}

// outranks reports whether a row is to show this Lease in place of one that another of its Pods holds.
func (l *Lease) outranks(other *Lease) bool {
	return other == nil || l.Disagrees && !l.doubtful || !l.Disagrees && other.Disagrees && other.doubtful
}

// leaseIndex has Leases by the host name in their holder's identity.
type leaseIndex map[string][]*coordinationv1.Lease

// holderHost takes identities of the usual forms: HOST, and HOST_UUID.
func holderHost(lease *coordinationv1.Lease) string {
	if lease.Spec.HolderIdentity == nil || lease.Spec.LeaseDurationSeconds == nil {
		return ""
	}
	host, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
	return host
}

// readLeases also looks in kube-system, where some controllers keep theirs. It reports whether that was refused.
func (c Cluster) readLeases(ctx context.Context) (index leaseIndex, refusal, err error) {
	index = leaseIndex{}
	read := func(namespace string) error {
		return each(ctx, c.Client.CoordinationV1().Leases(namespace).List, metav1.ListOptions{FieldSelector: "metadata.namespace!=" + corev1.NamespaceNodeLease},
			func(l *coordinationv1.Lease) {
				if host := holderHost(l); host != "" {
					index[host] = append(index[host], &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.Namespace, Name: l.Name}, Spec: l.Spec})
				}
			})
	}
	if err = read(c.Namespace); err != nil || c.Namespace == "" || c.Namespace == metav1.NamespaceSystem {
		return index, nil, err
	}
	if err = read(metav1.NamespaceSystem); apierrors.IsForbidden(err) {
		return index, err, nil
	}
	return index, nil, err
}

// hostsOf returns the names under which a Pod's programs may know themselves.
func hostsOf(pod *corev1.Pod) []string {
	host := cmp.Or(pod.Spec.Hostname, strings.TrimRight(pod.Name[:min(len(pod.Name), 63)], "-."))
	if pod.Spec.HostNetwork {
		host = pod.Spec.NodeName
	}
	return slices.Compact([]string{pod.Name, host})
}

// Holds reports whether a Lease names the Pod as its holder, and not an earlier Pod or another one of that name.
func Holds(pod *corev1.Pod, lease *coordinationv1.Lease) bool {
	host := holderHost(lease)
	if host == "" || !slices.Contains(hostsOf(pod), host) {
		return false
	}
	if owner := metav1.GetControllerOfNoCopy(pod); host == pod.Name && pod.GenerateName != "" && (owner == nil || Kind(owner.Kind) != StatefulSet) {
		return true
	}
	isNear := lease.Namespace == pod.Namespace || lease.Namespace == metav1.NamespaceSystem && host == pod.Name
	// A holder with a UUID acquires the Lease anew in each Pod. One without takes its predecessor's for its own.
	since := lease.Spec.RenewTime
	if strings.Contains(*lease.Spec.HolderIdentity, "_") {
		since = cmp.Or(lease.Spec.AcquireTime, since)
	}
	return isNear && (since == nil || !since.Time.Before(pod.CreationTimestamp.Time))
}

// tie returns the Lease of each of a Pod's containers, where that is clear: by the Lease's name, or by there being
// only one container left for it.
func (index leaseIndex) tie(pod *corev1.Pod, containers []inject.InspectedContainer) map[string]*Lease {
	var held []*coordinationv1.Lease
	for _, host := range hostsOf(pod) {
		for _, lease := range index[host] {
			if Holds(pod, lease) {
				held = append(held, lease)
			}
		}
	}
	tied := map[string]*Lease{}
	electing := slices.DeleteFunc(slices.Clone(containers), func(c inject.InspectedContainer) bool {
		return c.Wanted[timers.LeaseDuration]+c.Running[timers.LeaseDuration] == 0
	})
	take := func(c inject.InspectedContainer, belongs func(*coordinationv1.Lease) bool) {
		own := slices.DeleteFunc(slices.Clone(held), func(l *coordinationv1.Lease) bool { return !belongs(l) })
		held = slices.DeleteFunc(held, belongs)
		if len(own) > 0 && !slices.ContainsFunc(own, func(l *coordinationv1.Lease) bool {
			return *l.Spec.LeaseDurationSeconds != *own[0].Spec.LeaseDurationSeconds
		}) {
			running, seconds := c.Running[timers.LeaseDuration], *own[0].Spec.LeaseDurationSeconds
			tied[c.Name] = &Lease{Namespace: own[0].Namespace, Name: own[0].Name, Seconds: seconds, Disagrees: running != 0 && int32(running.Seconds()) != seconds}
		}
	}
	var rest []inject.InspectedContainer
	for _, c := range electing {
		take(c, func(l *coordinationv1.Lease) bool {
			return c.LeasePrefix != "" && strings.HasPrefix(l.Name, c.LeasePrefix)
		})
		if tied[c.Name] == nil && (c.LeasePrefix == "" || len(electing) == 1) {
			rest = append(rest, c)
		}
	}
	// A container that is skipped may hold a Lease too, and every Pod with the host's network has the node's name.
	if len(rest) == 1 && !slices.ContainsFunc(containers, func(c inject.InspectedContainer) bool { return c.Skip != nil }) {
		shared := len(pod.Spec.Containers) > len(electing)
		take(rest[0], func(l *coordinationv1.Lease) bool {
			return (!pod.Spec.HostNetwork || holderHost(l) == pod.Name) && (!shared || !isOfAKnownProgram(l))
		})
		if lease := tied[rest[0].Name]; lease != nil {
			lease.doubtful = shared
		}
	}
	return tied
}

var knownPrefixes = sync.OnceValue(func() (prefixes []string) {
	for _, e := range dialect.Catalog() {
		if e.LeasePrefix != "" {
			prefixes = append(prefixes, e.LeasePrefix)
		}
	}
	return prefixes
})

func isOfAKnownProgram(lease *coordinationv1.Lease) bool {
	return slices.ContainsFunc(knownPrefixes(), func(prefix string) bool { return strings.HasPrefix(lease.Name, prefix) })
}
