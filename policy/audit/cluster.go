// Package audit compares running Pods, their Leases and the installation with the policy.
package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/pager"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// Cluster is what to audit.
type Cluster struct {
	Client   kubernetes.Interface
	Metadata metadata.Interface
	// Namespace is empty for all of them.
	Namespace       string
	PolicyNamespace string
}

// each pages through a list, and holds no more than a few pages at a time.
func each[Item any, List runtime.Object](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), options metav1.ListOptions, f func(*Item),
) error {
	p := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return list(ctx, options)
	})
	p.PageBufferSize = 1
	return Explained(p.EachListItem(ctx, options, func(item runtime.Object) error {
		f(any(item).(*Item))
		return nil
	}))
}

// LacksPermission tells a refusal by authorization from one by admission.
func LacksPermission(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), `" cannot `)
}

// Explained adds what to do to a refusal. The API server's own words name the user, the verb and the resource.
func Explained(err error) error {
	if LacksPermission(err) {
		return fmt.Errorf("%w; ask for that permission", err)
	}
	return err
}

// Policies are the policies and the namespaces' labels, as they were at one time.
type Policies struct {
	clusterNamespace string
	byNamespace      map[string]*policy.Policy
	labelled         map[string]bool
	// Digests has one of each policy's data, by its namespace. The cluster's is under "".
	Digests map[string]string
}

// ReadPolicies reads those that bear on the cluster's namespace, or on all.
func (c Cluster) ReadPolicies(ctx context.Context) (Policies, error) {
	p := Policies{clusterNamespace: c.PolicyNamespace, byNamespace: map[string]*policy.Policy{}, labelled: map[string]bool{}, Digests: map[string]string{}}
	add := func(cm *corev1.ConfigMap) {
		p.byNamespace[cm.Namespace] = policy.Parse(cm, c.PolicyNamespace)
		key := cm.Namespace
		if key == c.PolicyNamespace {
			key = ""
		}
		p.Digests[key] = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q%q", cm.Data, cm.BinaryData)))
	}
	label := func(ns *corev1.Namespace) { p.labelled[ns.Name] = inject.OptsIn(ns.Labels) }
	core := c.Client.CoreV1()
	if c.Namespace == "" {
		options := metav1.ListOptions{FieldSelector: "metadata.name=" + policy.ConfigMapName, Limit: policy.PageSize}
		if err := each(ctx, core.ConfigMaps("").List, options, add); err != nil {
			return p, err
		}
		return p, each(ctx, core.Namespaces().List, metav1.ListOptions{}, label)
	}

	for _, namespace := range slices.Compact([]string{c.PolicyNamespace, c.Namespace}) {
		if cm, err := core.ConfigMaps(namespace).Get(ctx, policy.ConfigMapName, metav1.GetOptions{}); err == nil {
			add(cm)
		} else if !apierrors.IsNotFound(err) {
			return p, Explained(err)
		}
	}
	ns, err := core.Namespaces().Get(ctx, c.Namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return p, fmt.Errorf("%w; name another with -n, or pass -A", err)
	} else if err != nil {
		return p, Explained(err)
	}
	label(ns)
	return p, nil
}

// For returns what a namespace contributes to the plans of its Pods.
func (p Policies) For(namespace string) inject.Namespace {
	return inject.Namespace{Policies: policy.ViewOf(p.byNamespace, p.clusterNamespace, namespace), OptedIn: p.labelled[namespace]}
}

// Digest differs once a policy that bears on the namespace has other data.
func (p Policies) Digest(namespace string) string {
	return p.Digests[""] + "/" + p.Digests[namespace]
}

func (p Policies) all() []*policy.Policy {
	var all []*policy.Policy
	for _, namespace := range slices.Sorted(maps.Keys(p.byNamespace)) {
		all = append(all, p.byNamespace[namespace])
	}
	return all
}
