package holder

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file weighs the claims of Pods on the Leases of other namespaces. One tenant may have written the Lease, and another the Pod.

// MayWrite reports whether a Pod is known to be allowed to write a Lease of another namespace.
type MayWrite func(*Pod, *coordinationv1.Lease) bool

func (l *claimedLease) isLocal(c claim) bool {
	return c.pod.Namespace == l.Namespace
}

// isBelieved reports whether a claim that nobody contests is enough to name the holder. No tenant writes the Leases of
// kube-system, so less is asked there: that nobody holds the Lease, that the identity is no machine's name, or that the Pod is a
// static one, whose credentials cannot be looked up. That is enough for a report, and proves nothing.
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
