// Package snapshot reads what the commands need from a cluster. It reads each list once, in pages, and keeps only the
// fields in use. Whatever is derived from a snapshot needs no further request.
package snapshot

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/nodeclaim"
)

// Snapshot is one reading of a cluster. It is not modified once Take has returned it.
type Snapshot struct {
	// Namespace is the namespace that was read. It is empty if all namespaces were read.
	Namespace       string
	PolicyNamespace string
	// Context is the kubeconfig's context that was read. It is empty for the current context.
	Context string
	// Cluster names the cluster that was read.
	Cluster kube.Name
	// IsPreview is set if the policies of files stand in for stored policies.
	IsPreview bool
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
	// Reach is empty if it was not read.
	Reach kube.Reach
	// NodeClaims are Karpenter's claims that wait for their nodes. They are read only if they were asked for.
	NodeClaims []nodeclaim.Wait
	// Prunable has the Namespaces that a plan must warn of. It is read only if it was asked for.
	Prunable kube.Prunable
	// Outages is the controller's record, the newest first. It is nil if the cluster has no record, or if that was not read.
	Outages []outages.Outage
	// AnnotatedProfiles has the profiles that an annotation of a Pod or an Owner names.
	AnnotatedProfiles map[string]bool
	// Forbidden has the API server's refusal of each optional part that could not be read, or not in full.
	Forbidden map[Part]error

	required []Part
	// recordFault says why the record of outages, which exists, cannot be read.
	recordFault error
	// longNamed lists the Deployments whose ReplicaSets may have only the start of the Deployment's name.
	longNamed []workload.Object
	restarts  map[workload.Workload][]Restarts
	sameNames sameNameIndex
	// locks says which of the Leases stand for another kind of object.
	locks map[*coordinationv1.Lease]election.Lock
}

// Take reads a snapshot. It makes one request for each page of a list, and none for an individual Pod or Lease, unless the two
// are in different namespaces.
func Take(ctx context.Context, c kube.Cluster, needs Needs) (*Snapshot, error) {
	s := &Snapshot{
		Namespace: c.Namespace, PolicyNamespace: c.PolicyNamespace, Context: c.Context, Cluster: c.Name, IsPreview: c.Preview != nil,
		AnnotatedProfiles: map[string]bool{}, Forbidden: map[Part]error{}, required: needs.required,
	}
	// A preview says what would become of the running Pods.
	needs.replicas = needs.replicas || s.IsPreview
	if err := s.readElections(ctx, c, needs); err != nil {
		return nil, err
	}
	if err := s.readOtherParts(ctx, c, needs); err != nil {
		return nil, err
	}
	return s, nil
}

// readElections reads the policies, the workloads and the Leases, and finds the holders among the Pods.
func (s *Snapshot) readElections(ctx context.Context, c kube.Cluster, needs Needs) (err error) {
	s.Policies, err = c.ReadPolicies(ctx)
	if err := s.unlessOptional(Policies, err); err != nil {
		return err
	}
	if err := s.unlessOptional(Owners, s.readOwners(ctx, c.Client)); err != nil {
		return err
	}
	if !needs.pastTime.IsZero() {
		s.At = needs.pastTime
		return s.readPods(ctx, c.Client, needs.pastLeases, needs)
	}
	// The time is taken first, so that a Lease cannot seem to run out while the list is read.
	s.At = c.Time()
	leases, err := s.listLeases(ctx, c.Client)
	if err != nil {
		return err
	}
	if needs.locks {
		leases, err = s.addLocks(ctx, c.Metadata, leases)
		if err := s.unlessOptional(Locks, err); err != nil {
			return err
		}
	}
	return s.unlessOptional(Pods, s.readPods(ctx, c.Client, leases, needs))
}

// readOtherParts reads each further part that is needed, up to the first error.
func (s *Snapshot) readOtherParts(ctx context.Context, c kube.Cluster, needs Needs) (err error) {
	if needs.configs {
		err = s.readConfigs(ctx, c.Client)
	}
	if err == nil && needs.hazards {
		err = s.readHazards(ctx, c.Client)
	}
	if err == nil && needs.reach && s.Policies.For(s.PolicyNamespace).Policies.ListsNamespaces() {
		s.Reach, err = c.ReadReach(ctx)
		err = s.unlessOptional(Reach, err)
	}
	if err == nil && needs.handover {
		s.Handover, err = c.FindHandover(ctx)
		err = s.unlessOptional(Handover, err)
	}
	if err == nil && needs.nodeClaims {
		s.NodeClaims, err = c.WaitingClaims(ctx, s.Policies)
		err = s.unlessOptional(NodeClaims, err)
	}
	if err == nil && needs.outages {
		err = s.unlessOptional(Outages, s.readOutages(ctx, c))
	}
	if err == nil && needs.prunable {
		s.Prunable, err = c.FindPrunable(ctx, *s.Policies.Stored)
		err = s.unlessOptional(Prunable, err)
	}
	return err
}

// unlessOptional records that an optional part was forbidden, and then returns nil. It returns any other error unchanged.
func (s *Snapshot) unlessOptional(part Part, err error) error {
	if !kube.LacksPermission(err) || slices.Contains(s.required, part) {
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
