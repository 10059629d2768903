package audit

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"

	"github.com/leasetune/leasetune/internal/doctor"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy"
)

// Cluster is what to audit.
type Cluster struct {
	Client   kubernetes.Interface
	Metadata metadata.Interface
	// Namespace limits the audit to one namespace. It is empty for all namespaces.
	Namespace       string
	PolicyNamespace string
	// Now returns the time against which Leases are checked for expiry. If Now is nil, this machine's clock is used.
	Now func() time.Time
	// Preview maps a namespace to a policy that replaces the stored policy. It is nil unless an edit is previewed.
	Preview map[string]*policy.Policy
	// PreviewLabels maps a namespace to a label that replaces its stored leasetune.io/inject.
	PreviewLabels map[string]policy.Label
	// Context is the kubeconfig's context that the printed commands must name. It is empty for the current context.
	Context string
}

// Unfinished is a field selector for the Pods that have not reached a terminal phase.
const Unfinished = snapshot.Unfinished

// Status reads the cluster. It makes one request for each page of a list, and no request for an individual Pod.
func (c Cluster) Status(ctx context.Context, discover bool) (*Status, error) {
	s, err := snapshot.Take(ctx, kube.Cluster(c), snapshot.Needs{Replicas: true, Optional: []snapshot.Part{snapshot.SystemLeases}})
	if err != nil {
		return nil, err
	}
	status := statusOf(s, discover)
	status.cluster = c
	if c.Preview != nil {
		status.Changes = changesOf(status.Rows)
	}
	return status, nil
}

// ReadNodeClaims fills in NodeClaims. Without permission to list NodeClaims, it adds a note instead.
func (s *Status) ReadNodeClaims(ctx context.Context) (err error) {
	s.NodeClaims, err = kube.Cluster(s.cluster).WaitingClaims(ctx, s.snapshot.Policies)
	if kube.LacksPermission(err) {
		s.Notes = append(s.Notes, "NodeClaims are left out: "+err.Error())
		return nil
	}
	return err
}

// ExplainMissed adds a note if the policy lists a namespace whose Pods are behind, and the webhook is not called for them.
// It makes a request only if such Pods exist.
func (s *Status) ExplainMissed(ctx context.Context) error {
	var namespaces []string
	for _, r := range s.Rows {
		if r.State.IsBehind() && s.Policies.OptIn(r.Namespace) == policy.ByPolicy {
			namespaces = append(namespaces, r.Namespace)
		}
	}
	if namespaces == nil {
		return nil
	}
	reach, err := kube.Cluster(s.cluster).ReadReach(ctx)
	if kube.LacksPermission(err) {
		s.Notes = appendRefusal(s.Notes, "Whether the webhook is called for the namespaces that the policy lists was not checked", err)
		return nil
	}
	s.Notes = appendWhyMissed(s.Notes, reach.WhyMissed(s.Policies, namespaces))
	return err
}

// Audit is AuditFor an outage in which requests fail at once.
func (c Cluster) Audit(ctx context.Context, outage time.Duration) (*Report, error) {
	return c.AuditFor(ctx, Outage{Length: outage})
}

// AuditFor reads the cluster, and judges every election against an outage. It only reads, and leasetune need not be
// installed. It fails without permission to list Leases. Any other missing permission adds a note to the report.
// Without c.Metadata, it sees no lock but a Lease.
func (c Cluster) AuditFor(ctx context.Context, outage Outage) (*Report, error) {
	s, err := snapshot.Take(ctx, kube.Cluster(c), snapshot.Needs{
		Replicas: c.Preview != nil,
		Handover: true,
		Locks:    c.Metadata != nil,
		Configs:  true,
		Hazards:  true,
		Optional: []snapshot.Part{
			snapshot.Policies, snapshot.Owners, snapshot.SystemLeases, snapshot.Pods, snapshot.Handover, snapshot.Locks,
			snapshot.Reach, snapshot.Priorities, snapshot.Webhooks, snapshot.NamespaceLabels,
		},
	})
	if err != nil {
		return nil, err
	}
	report := reportOf(s, outage)
	if c.Preview != nil {
		report.Changes = changesOf(statusOf(s, false).Rows)
		for _, l := range report.plan.leaders {
			l.PreviewedVerdict = report.plan.verdictAfterRollout(l, s.Policies)
		}
	}
	return report, nil
}

// Policies is a snapshot of the policies and of the namespaces' labels.
type Policies = kube.Policies

// ReadPolicies reads the policies that apply to c.Namespace, or all policies if c.Namespace is empty.
func (c Cluster) ReadPolicies(ctx context.Context) (Policies, error) {
	return kube.Cluster(c).ReadPolicies(ctx)
}

// Check is the result of one of Doctor's checks. The message of a failed check ends with the fix.
type Check = doctor.Check

// Doctor checks an installation from end to end, and changes nothing. It sends its dry runs to probeNamespace. It
// returns an error only if the API server is unreachable or stops answering.
func (c Cluster) Doctor(ctx context.Context, probeNamespace string) ([]Check, error) {
	return doctor.Run(ctx, kube.Cluster(c), probeNamespace)
}

// FieldManager is the field manager of every write that leasetune makes.
const FieldManager = kube.FieldManager

// DryRun returns options that send an object through admission without storing it.
func DryRun() metav1.CreateOptions {
	return kube.DryRun()
}

// LacksPermission reports whether a request was forbidden by authorization, as opposed to admission.
func LacksPermission(err error) bool {
	return kube.LacksPermission(err)
}

// Explained adds advice to an authorization error or a timeout. It returns any other error unchanged.
func Explained(err error) error {
	return kube.Explained(err)
}
