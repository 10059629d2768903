package snapshot

import (
	"context"
	"regexp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/election"
)

// Lease is the Lease of an election, with what is known of its holder. Of its metadata it has only the names and the labels.
type Lease struct {
	*coordinationv1.Lease
	// Lock is set if the election is recorded in a ConfigMap or an Endpoints object, and not in a real Lease.
	Lock      election.Lock
	HasRunOut bool
	Holder    holder.Holder
	// Pod is the Pod that Holder stands for. It is nil if no Pod is known for the holder.
	Pod *Pod
	// Claimants are set if Pods claim the Lease, and none is known to hold it. There is one Pod of each such workload.
	Claimants []*Pod
	// IsOverBudget is set if the only claimant has too large a Pod to be read for yet another Lease.
	IsOverBudget bool
}

// IsAmbiguous reports whether Pods claim the Lease, and none is known to hold it.
func (l Lease) IsAmbiguous() bool {
	return l.Claimants != nil
}

var controlPlaneLease = regexp.MustCompile(`^(kube-scheduler|kube-controller-manager|(k3s-|rke2-)?cloud-controller-manager|(k3s|rke2)(-etcd)?)$`)

// IsOfTheControlPlane reports whether the Lease has a name that the programs of a control plane use.
func (l Lease) IsOfTheControlPlane() bool {
	return l.Namespace == metav1.NamespaceSystem && controlPlaneLease.MatchString(l.Name)
}

// Lasts reports whether a program with this lease duration would write the Lease's leaseDurationSeconds.
func (l Lease) Lasts(duration time.Duration) bool {
	return duration.Truncate(time.Second) == holder.DurationOf(l.Lease)
}

// listLeases lists the Leases of leader elections. It also looks in kube-system, where controllers of other namespaces
// may keep their Leases.
func (s *Snapshot) listLeases(ctx context.Context, client kubernetes.Interface) (leases []*coordinationv1.Lease, err error) {
	list := func(namespace string) error {
		options := metav1.ListOptions{FieldSelector: "metadata.namespace!=" + corev1.NamespaceNodeLease}
		return kube.Each(ctx, client.CoordinationV1().Leases(namespace).List, options, func(l *coordinationv1.Lease) {
			if holder.IsElection(l) {
				l.Spec.HolderIdentity = new(holder.ClippedIdentityOf(l))
				leases = append(leases, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.Namespace, Name: l.Name, Labels: l.Labels}, Spec: l.Spec})
			}
		})
	}
	err = list(s.Namespace)
	if err == nil && s.Namespace != "" && s.Namespace != metav1.NamespaceSystem {
		err = s.unlessOptional(SystemLeases, list(metav1.NamespaceSystem))
	}
	return leases, err
}

// addLease leaves out a Lease in kube-system that none of the namespace's Pods claims, and a Lease that is only a lock.
// It also leaves out the Lease of leasetune's own controller, which goes on through an outage of any length.
func (s *Snapshot) addLease(l Lease) {
	isInScope := s.Namespace == "" || l.Namespace == s.Namespace || l.Pod != nil || l.IsAmbiguous()
	isOwn := l.Namespace == s.PolicyNamespace && l.Name == kube.ControllerLease
	if isInScope && !l.Holder.IsNoElection && !isOwn {
		s.Leases = append(s.Leases, l)
	}
}
