package holder

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file weighs the claims of Pods on the Leases of other namespaces. One tenant may have written the Lease, and another the Pod.

// MayWrite reports whether a Pod is known to be allowed to write a Lease of another namespace.
type MayWrite func(*PodFacts, *coordinationv1.Lease) bool

func (l *claimedLease) isLocal(c claim) bool {
	return c.pod.Namespace == l.Namespace
}

// isBelieved reports whether a claim that nobody contests is enough to name the holder. A Pod of another namespace must be
// allowed to write the Lease. No tenant writes the Leases of kube-system, so there the claim is also believed if the Lease has
// expired, if the identity is the generated name of a Deployment's Pod, or if the Pod is a static Pod, whose credentials cannot be
// looked up. Those three cases are enough for a report, and prove nothing.
func (l *claimedLease) isBelieved(c claim, mayWrite MayWrite) bool {
	isLikely := l.isExpired || c.isByGeneratedName || (c.pod.isStatic && l.isNamedFor(c.pod))
	return l.isLocal(c) || (l.Namespace == metav1.NamespaceSystem && isLikely) || mayWrite(c.pod, l.Lease)
}

// dropUnprovenClaims keeps a tenant from making the Lease of any namespace ambiguous. But the controllers of every namespace
// keep Leases in kube-system, with any credentials, so there each claim counts.
func (l *claimedLease) dropUnprovenClaims(mayWrite MayWrite) {
	if l.Namespace != metav1.NamespaceSystem {
		l.claims = preferClaims(l.claims, func(c claim) bool { return l.isBelieved(c, mayWrite) })
	}
}
