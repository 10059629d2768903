package handover

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/leasetune/leasetune/internal/kube"
)

// podsPerPage bounds how many whole Pods are in memory at once.
const podsPerPage = 200

// newPodInformer returns an informer that stores a small release.PodState in place of each corev1.Pod.
func newPodInformer(c *client) cache.SharedInformer {
	pods := c.CoreV1().Pods(metav1.NamespaceAll)
	list := func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
		return kube.ListReduced(ctx, pods.List, metav1.ListOptions{Limit: podsPerPage}, func(pod *corev1.Pod) runtime.Object { return c.describe(pod) })
	}
	return cache.NewSharedInformer(kube.Persistent(&cache.ListWatch{ListWithContextFunc: list, WatchFuncWithContext: pods.Watch}), &corev1.Pod{}, 0)
}

// newLeaseInformer leaves out the Leases of nodes, whose renewals are most of a cluster's writes.
func newLeaseInformer(c kubernetes.Interface) cache.SharedInformer {
	others := fields.OneTermNotEqualSelector("metadata.namespace", corev1.NamespaceNodeLease)
	source := cache.NewListWatchFromClient(c.CoordinationV1().RESTClient(), "leases", metav1.NamespaceAll, others)
	return cache.NewSharedInformer(kube.Persistent(source), &coordinationv1.Lease{}, 0)
}

func newNamespaceInformer(c kubernetes.Interface) cache.SharedInformer {
	source := cache.NewListWatchFromClient(c.CoreV1().RESTClient(), "namespaces", metav1.NamespaceAll, fields.Everything())
	return cache.NewSharedInformer(kube.Persistent(source), &corev1.Namespace{}, 0)
}

// trim is the transform of every informer. Dropping a Lease's managedFields is safe, because an update without
// managedFields leaves the stored managedFields unchanged.
func (c *client) trim(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.Pod:
		return c.describe(o), nil
	case *coordinationv1.Lease:
		o.ManagedFields = nil
	case *corev1.Namespace:
		o.ManagedFields, o.Annotations = nil, nil
	}
	return object, nil
}
