package snapshot

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// Part is a part of a snapshot that needs permissions of its own.
type Part int

// The parts. Most are named after a field of Snapshot or of Hazards.
const (
	Policies Part = iota
	Owners
	// SystemLeases are the Leases in kube-system, in a snapshot of another namespace.
	SystemLeases
	Pods
	Handover
	// Locks are the elections that are recorded in ConfigMaps and Endpoints.
	Locks
	// Writers is whether Pods may write the Leases of other namespaces.
	Writers
	Reach
	Priorities
	Webhooks
	NamespaceLabels
	NodeClaims
	Prunable
	Outages
)

// Needs says what a command needs of a snapshot, beyond the Leases and their holders.
type Needs struct {
	// These ask for the snapshot's fields of the same names. The Reach is also read with the Hazards.
	replicas, handover, hazards, reach, nodeClaims, prunable, outages bool
	// locks adds the elections in ConfigMaps and Endpoints to the Leases, and configs reads each leader's Config.
	locks, configs bool
	// pastLeases stand in for the stored Leases if pastTime is set. They are versions from that time.
	pastLeases []*coordinationv1.Lease
	pastTime   time.Time
	// required lists the parts for which a missing permission is an error. Any other part is then recorded as Forbidden.
	required []Part
}

// WithVerdicts adds all that a verdict depends on. Every command that judges leaders asks for this, so that the commands agree.
func (n Needs) WithVerdicts() Needs {
	n.locks, n.configs = true, true
	return n
}

// ForRollout asks for what it takes to compare the running Pods with the policies.
func ForRollout() Needs {
	return Needs{replicas: true, required: []Part{Policies, Owners, Pods}}
}

// ForStatus is like ForRollout, and also asks for the NodeClaims, and for what explains why Pods are missed.
func ForStatus() Needs {
	n := ForRollout()
	n.reach, n.nodeClaims = true, true
	return n
}

// ForAudit requires no permission but to list Leases.
func ForAudit() Needs {
	return Needs{handover: true, hazards: true, outages: true}.WithVerdicts()
}

// ForPlan is like ForAudit, and also lists every Namespace, to see whether a tool would prune one.
func ForPlan() Needs {
	n := ForAudit()
	n.prunable, n.outages = true, false
	return n
}

// ForDrill leaves out the locks, since only a Lease can be drilled.
func ForDrill() Needs {
	return Needs{configs: true, required: []Part{Pods}}
}

// ForPast asks for the holders that Leases had at an earlier time, among the Pods of today.
func ForPast(leases []*coordinationv1.Lease, at time.Time) Needs {
	return Needs{configs: true, pastLeases: leases, pastTime: at, required: []Part{Pods}}
}
