// Package audit compares running Pods and their Leases with the policy, and with the outage that they must survive.
package audit

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/cluster/doctor"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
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
