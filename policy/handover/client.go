package handover

import (
	"context"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/holder"
	"github.com/leasetune/leasetune/policy/internal/kube"
)

// attemptTimeout bounds the requests for one Lease. The client has no timeout of its own, which would end its watches.
const attemptTimeout = 10 * time.Second

// client implements the cluster interface against a real API server.
type client struct {
	kubernetes.Interface
	// namespace is the only namespace whose Pods count as opted in. It is empty for all namespaces.
	namespace  string
	namespaces cache.Store
}

func (c client) isOptedIn(p *pod) bool {
	if c.namespace != "" && p.Namespace != c.namespace {
		return false
	}
	if ns, exists, _ := c.namespaces.GetByKey(p.Namespace); exists && inject.OptsIn(ns.(*corev1.Namespace).Labels) {
		return p.isOptedInIfLabelled
	}
	return p.isOptedInAlone
}

func (c client) listNamesakes(ctx context.Context, s suspect) (pods []*pod, err error) {
	// No field selector matches spec.hostname, so for a hostname the Pod's own namespace is listed. Pods in other
	// namespaces are known only from the watch.
	namespace, selector := s.Namespace, fields.Everything()
	switch s.tie.Naming {
	case holder.NodeName:
		namespace, selector = metav1.NamespaceAll, fields.OneTermEqualSelector("spec.nodeName", s.node)
	case holder.ReusableName:
		namespace, selector = metav1.NamespaceAll, fields.OneTermEqualSelector("metadata.name", s.Name)
	}
	options := metav1.ListOptions{FieldSelector: selector.String(), Limit: podsPerPage}
	err = kube.Each(ctx, c.CoreV1().Pods(namespace).List, options, func(whole *corev1.Pod) { pods = append(pods, describe(whole)) })
	return pods, err
}

func (c client) mayUpdate(ctx context.Context, p *pod, lease *coordinationv1.Lease) (bool, error) {
	return kube.ServiceAccountMay(ctx, c, p.Namespace, p.serviceAccount, authorizationv1.ResourceAttributes{
		Verb: "update", Group: coordinationv1.GroupName, Resource: "leases", Namespace: lease.Namespace, Name: lease.Name,
	})
}

func (c client) update(ctx context.Context, lease *coordinationv1.Lease) error {
	_, err := c.CoordinationV1().Leases(lease.Namespace).Update(ctx, lease, metav1.UpdateOptions{FieldManager: kube.FieldManager})
	return kube.Explained(err)
}
