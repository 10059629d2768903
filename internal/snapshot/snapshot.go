// Package snapshot reads what status and audit need from a cluster. It reads each list once, in pages, and keeps only the
// fields in use. Whatever is derived from a snapshot needs no further request.
package snapshot

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
)

// Snapshot is one reading of a cluster. It is not modified once Take has returned it.
type Snapshot struct {
	// Namespace is the namespace that was read. It is empty if all namespaces were read.
	Namespace       string
	PolicyNamespace string
	// Context is the kubeconfig's context that was read. It is empty for the current context.
	Context string
	// At is the time against which the Leases were checked for expiry.
	At time.Time
	// Policies are read first, because their dialects say how to recognize the holder of a Lease among the Pods.
	Policies kube.Policies
	// Owners are the Deployments, StatefulSets and DaemonSets.
	Owners map[workload.Workload]Owner
	// Leases are the Leases of leader elections.
	Leases []Lease
	// Replicas are kept only if they were asked for.
	Replicas []Replicas
	// Handover is nil if the handover component is not installed, or was not asked for.
	Handover *kube.Handover
	// Hazards are read only if they were asked for.
	Hazards Hazards
	// Reach is read with the Hazards. It is empty if it was not read.
	Reach kube.Reach
	// AnnotatedProfiles has the profiles that an annotation of a Pod or an Owner names.
	AnnotatedProfiles map[string]bool
	// Forbidden has the API server's refusal of each optional part that could not be read, or not in full.
	Forbidden map[Part]error

	optional []Part
	// longNamed lists the Deployments whose ReplicaSets may have only the start of the Deployment's name.
	longNamed []workload.Object
	restarts  map[workload.Workload][]Restarts
	namesakes namesakes
	// locks says which of the Leases stand for another kind of object.
	locks map[*coordinationv1.Lease]election.Lock
}

// Part is a part of a snapshot that needs permissions of its own.
type Part int

// The parts. SystemLeases are the Leases in kube-system, in a snapshot of another namespace. Locks are the elections
// that are recorded in ConfigMaps and Endpoints. Writers is whether Pods may write the Leases of other namespaces, which is
// always optional. The last three are the fields of Hazards.
const (
	Policies Part = iota
	Owners
	SystemLeases
	Pods
	Handover
	Locks
	Writers
	Reach
	Priorities
	Webhooks
	NamespaceLabels
)

// Needs says what a command needs of a snapshot, beyond the Leases and their holders.
type Needs struct {
	// Replicas, Handover and Hazards ask for the fields of the same names.
	Replicas, Handover, Hazards bool
	// Locks adds them to the Leases, and Configs reads each leader's Config.
	Locks, Configs bool
	// Optional lists the parts that the command can do without. Any other missing permission is an error.
	Optional []Part
}

// Take reads a snapshot. It makes one request for each page of a list, and none for an individual Pod or Lease, unless the two
// are in different namespaces.
func Take(ctx context.Context, c kube.Cluster, needs Needs) (*Snapshot, error) {
	s := &Snapshot{Namespace: c.Namespace, PolicyNamespace: c.PolicyNamespace, Context: c.Context, Forbidden: map[Part]error{}, optional: needs.Optional}
	s.AnnotatedProfiles = map[string]bool{}
	var err error
	s.Policies, err = c.ReadPolicies(ctx)
	if err := s.unlessOptional(Policies, err); err != nil {
		return nil, err
	}
	if err := s.unlessOptional(Owners, s.readOwners(ctx, c.Client)); err != nil {
		return nil, err
	}
	// The time is taken first, so that a Lease cannot seem to run out while the list is read.
	s.At = c.Time()
	leases, err := s.listLeases(ctx, c.Client)
	if err != nil {
		return nil, err
	}
	if needs.Locks {
		leases, err = s.addLocks(ctx, c.Metadata, leases)
		if err := s.unlessOptional(Locks, err); err != nil {
			return nil, err
		}
	}
	if err := s.unlessOptional(Pods, s.readPods(ctx, c.Client, leases, needs)); err != nil {
		return nil, err
	}
	if needs.Configs {
		if err := s.readConfigs(ctx, c.Client); err != nil {
			return nil, err
		}
	}
	if needs.Hazards {
		if err := s.readHazards(ctx, c.Client); err != nil {
			return nil, err
		}
	}
	if !needs.Handover {
		return s, nil
	}
	s.Handover, err = c.FindHandover(ctx)
	return s, s.unlessOptional(Handover, err)
}

// unlessOptional records that an optional part was forbidden, and then returns nil. It returns any other error unchanged.
func (s *Snapshot) unlessOptional(part Part, err error) error {
	if !kube.LacksPermission(err) || !slices.Contains(s.optional, part) {
		return err
	}
	s.Forbidden[part] = err
	return nil
}

// LacksPods reports whether the Pods could not be listed, in which case no holder is known.
func (s *Snapshot) LacksPods() bool {
	return s.Forbidden[Pods] != nil
}

func (s *Snapshot) addAnnotatedProfiles(annotations map[string]string) {
	for _, name := range inject.ProfilesNamedIn(annotations) {
		s.AnnotatedProfiles[name] = true
	}
}
