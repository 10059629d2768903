// Package audit compares running Pods and their Leases with the policy, and with the outage that they must survive.
package audit

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/doctor"
	"github.com/leasetune/leasetune/policy/internal/kube"
)

// Cluster is what to audit.
type Cluster struct {
	Client   kubernetes.Interface
	Metadata metadata.Interface
	// Namespace is empty for all of them.
	Namespace       string
	PolicyNamespace string
	// Now tells the time by which a Lease has run out or not. If it is nil, this machine's clock does.
	Now func() time.Time
	// Preview has, by namespace, policies that stand in for the stored ones. It is nil unless an edit is previewed.
	Preview map[string]*policy.Policy
}

// Policies are the policies and the namespaces' labels, as they were at one time.
type Policies = kube.Policies

// ReadPolicies reads those that bear on the cluster's namespace, or on all.
func (c Cluster) ReadPolicies(ctx context.Context) (Policies, error) {
	return kube.Cluster(c).ReadPolicies(ctx)
}

// Check is one thing that Doctor looked at. The message of one that failed ends with the fix.
type Check = doctor.Check

// Doctor checks an installation from end to end, and changes nothing. It tries its dry runs in probeNamespace.
// It returns an error only if it cannot reach the cluster, or that stops answering.
func (c Cluster) Doctor(ctx context.Context, probeNamespace string) ([]Check, error) {
	return doctor.Run(ctx, kube.Cluster(c), probeNamespace)
}

// FieldManager is that of every write.
const FieldManager = kube.FieldManager

// DryRun has an object go through admission, and no further.
func DryRun() metav1.CreateOptions {
	return kube.DryRun()
}

// LacksPermission tells a refusal by authorization from one by admission.
func LacksPermission(err error) bool {
	return kube.LacksPermission(err)
}

// Explained adds what to do to a refusal, or to a request that got no answer.
func Explained(err error) error {
	return kube.Explained(err)
}
