package handover

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

// requestTimeout bounds each method of the client. The clientset has no timeout of its own, which would end its watches.
const requestTimeout = 10 * time.Second

// client implements the cluster interface against a real API server.
type client struct {
	kubernetes.Interface
	// namespace is the only namespace whose Pods count as opted in. It is empty for all namespaces.
	namespace  string
	namespaces cache.Store
	policies   PolicySource
}

func (c *client) dialects() *dialect.Set {
	return c.policies.View("").Dialects()
}

// describe reduces a Pod to what the rules need, by the current dialects. No Pod has to be described again when the
// dialects change, since a termination always comes with a new version of its Pod.
func (c *client) describe(pod *corev1.Pod) *release.PodState {
	return release.Describe(pod, inject.Programs(pod, c.dialects()))
}

func (c *client) isOptedIn(p *release.PodState) bool {
	if c.namespace != "" && p.Namespace != c.namespace {
		return false
	}
	ns, exists, _ := c.namespaces.GetByKey(p.Namespace)
	if !exists {
		// The watch has yet to show the namespace, whose label may exempt it.
		return p.IsOptedIn(policy.NotOptedIn)
	}
	return p.IsOptedIn(c.policies.View(p.Namespace).OptIn(policy.LabelOf(ns.(*corev1.Namespace).Labels)))
}

func (c *client) listPodsWithSameName(ctx context.Context, p *release.PodState, naming holder.Naming) (pods []*release.PodState, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// No field selector matches spec.hostname, so for a hostname the Pod's own namespace is listed. Pods in other
	// namespaces are known only from the watch.
	namespace, selectors := p.Namespace, []fields.Set{nil}
	switch naming {
	case holder.NodeName:
		// The machine of any node may have this node's name as its hostname.
		namespace, selectors = metav1.NamespaceAll, []fields.Set{{"spec.nodeName": p.Node, "spec.hostNetwork": "false"}, {"spec.hostNetwork": "true"}}
	case holder.ReusableName:
		namespace, selectors = metav1.NamespaceAll, []fields.Set{{"metadata.name": p.Name}}
	}
	for _, selector := range selectors {
		options := metav1.ListOptions{FieldSelector: selector.String(), Limit: podsPerPage}
		if err := kube.Each(ctx, c.CoreV1().Pods(namespace).List, options, func(pod *corev1.Pod) { pods = append(pods, c.describe(pod)) }); err != nil {
			return nil, err
		}
	}
	return pods, nil
}

func (c *client) mayWrite(ctx context.Context, account types.NamespacedName, lease *coordinationv1.Lease) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return kube.MayWriteLease(ctx, c, account, types.NamespacedName{Namespace: lease.Namespace, Name: lease.Name})
}

func (c *client) update(ctx context.Context, lease *coordinationv1.Lease, dryRun ...string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := c.CoordinationV1().Leases(lease.Namespace).Update(ctx, lease, metav1.UpdateOptions{FieldManager: kube.FieldManager, DryRun: dryRun})
	return kube.Explained(err)
}
