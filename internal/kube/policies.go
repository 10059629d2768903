package kube

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
)

// Policies is a snapshot of the policies and of the namespaces' labels.
type Policies struct {
	clusterNamespace string
	byNamespace      map[string]*policy.Policy
	// labels has the labels of each namespace that was read, and previewed has what a preview puts in place of leasetune.io/inject.
	labels    map[string]labels.Set
	previewed map[string]policy.Label
	// Stored describes the ConfigMap of the cluster's policy. A preview does not change it.
	Stored *StoredPolicy
	// Digests maps each policy's namespace to a hash of its data, so that an edit can be noticed.
	// The cluster's policy is under "".
	Digests map[string]string
	// Note is set where the namespace of the cluster's policy does not exist.
	Note string
}

// ReadPolicies reads the policies that apply to c.Namespace, or all policies if c.Namespace is empty. It continues
// after an authorization error, so the result has whatever could be read.
func (c Cluster) ReadPolicies(ctx context.Context) (Policies, error) {
	p := Policies{
		clusterNamespace: c.PolicyNamespace, byNamespace: map[string]*policy.Policy{}, Digests: map[string]string{},
		labels: map[string]labels.Set{}, previewed: c.PreviewLabels, Stored: &StoredPolicy{},
	}
	read := p.readOneNamespace
	if c.Namespace == "" {
		read = p.readAllNamespaces
	}
	lacksPolicyNamespace, err := read(ctx, c)
	maps.Copy(p.byNamespace, c.Preview)
	if lacksPolicyNamespace && c.Preview[c.PolicyNamespace] == nil {
		p.Note = fmt.Sprintf("there is no namespace %s, so the built-in presets are assumed; if leasetune is installed elsewhere, pass that namespace as --policy-namespace", c.PolicyNamespace)
	}
	return p, err
}

func (p Policies) readAllNamespaces(ctx context.Context, c Cluster) (lacksPolicyNamespace bool, err error) {
	core := c.Client.CoreV1()
	options := metav1.ListOptions{FieldSelector: "metadata.name=" + policy.ConfigMapName, Limit: policy.PageSize}
	policiesErr := Each(ctx, core.ConfigMaps("").List, options, p.addPolicy)
	if policiesErr != nil && !LacksPermission(policiesErr) {
		return false, policiesErr
	}
	namespacesErr := Each(ctx, core.Namespaces().List, metav1.ListOptions{}, p.addNamespace)
	_, exists := p.labels[c.PolicyNamespace]
	return namespacesErr == nil && !exists, errors.Join(policiesErr, namespacesErr)
}

func (p Policies) readOneNamespace(ctx context.Context, c Cluster) (lacksPolicyNamespace bool, err error) {
	core := c.Client.CoreV1()
	var refusals []error
	for _, namespace := range slices.Compact([]string{c.PolicyNamespace, c.Namespace}) {
		configMaps := core.ConfigMaps(namespace)
		_, err := readByName(ctx, policy.ConfigMapName, configMaps.Get, configMaps.List, p.addPolicy)
		if err != nil && !LacksPermission(err) {
			return false, err
		}
		refusals = append(refusals, err)
	}
	namespaces := core.Namespaces()
	exists, err := readByName(ctx, c.Namespace, namespaces.Get, namespaces.List, p.addNamespace)
	if err == nil && !exists {
		return false, fmt.Errorf("namespaces %q not found; name another with -n, or pass -A", c.Namespace)
	}
	if p.byNamespace[c.PolicyNamespace] == nil {
		// This read only decides whether to add a note, so its error is ignored.
		exists, err := readByName(ctx, c.PolicyNamespace, namespaces.Get, namespaces.List, p.addNamespace)
		lacksPolicyNamespace = err == nil && !exists
	}
	return lacksPolicyNamespace, errors.Join(append(refusals, err)...)
}

// readByName passes the named object to f, if the object exists. Permission either to get or to list the object is
// enough.
func readByName[Item any, List runtime.Object](
	ctx context.Context, name string,
	get func(context.Context, string, metav1.GetOptions) (*Item, error), list func(context.Context, metav1.ListOptions) (List, error), f func(*Item),
) (exists bool, err error) {
	item, err := get(ctx, name, metav1.GetOptions{})
	switch {
	case err == nil:
		f(item)
		return true, nil
	case apierrors.IsNotFound(err):
		return false, nil
	case LacksPermission(err):
		found := func(item *Item) {
			f(item)
			exists = true
		}
		if Each(ctx, list, metav1.ListOptions{FieldSelector: "metadata.name=" + name}, found) == nil {
			return exists, nil
		}
	}
	return false, Explained(err)
}

func (p Policies) addPolicy(cm *corev1.ConfigMap) {
	p.byNamespace[cm.Namespace] = policy.Parse(cm, p.clusterNamespace)
	key := cm.Namespace
	if key == p.clusterNamespace {
		key = ""
		*p.Stored = describeStored(&cm.ObjectMeta)
	}
	p.Digests[key] = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q%q", cm.Data, cm.BinaryData)))
}

func (p Policies) addNamespace(ns *corev1.Namespace) {
	p.labels[ns.Name] = labels.Merge(ns.Labels, nil)
}

// LabelsOf returns the stored labels of a namespace. They are empty if the namespace was not read.
func (p Policies) LabelsOf(namespace string) labels.Set {
	return p.labels[namespace]
}

// Label returns what a namespace says through leasetune.io/inject, in a preview too.
func (p Policies) Label(namespace string) policy.Label {
	return cmp.Or(p.previewed[namespace], policy.LabelOf(p.labels[namespace]))
}

func (p Policies) view(namespace string) policy.View {
	return policy.ViewOf(p.byNamespace, p.clusterNamespace, namespace)
}

// OptIn says whether a namespace is opted in, and why.
func (p Policies) OptIn(namespace string) policy.OptIn {
	return p.view(namespace).OptIn(p.Label(namespace))
}

// For returns what a namespace contributes to the plans of its Pods.
func (p Policies) For(namespace string) inject.Namespace {
	return inject.NewNamespace(p.view(namespace), p.Label(namespace))
}

// Namespaces returns the names of the namespaces that were read, in order.
func (p Policies) Namespaces() []string {
	return slices.Sorted(maps.Keys(p.labels))
}

// Cluster returns the cluster's policy, or nil if there is none.
func (p Policies) Cluster() *policy.Policy {
	return p.byNamespace[p.clusterNamespace]
}

// ClusterGoal returns the goal of the cluster's profile default, which is the outage to survive unless a flag states another.
func (p Policies) ClusterGoal() election.Goal {
	return p.view(p.clusterNamespace).ClusterGoal()
}

// WithClusterData returns the policies as they would be if the cluster's policy had this data.
func (p Policies) WithClusterData(data map[string]string) Policies {
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.clusterNamespace, Name: policy.ConfigMapName}, Data: data}
	p.byNamespace = maps.Clone(p.byNamespace)
	p.byNamespace[p.clusterNamespace] = policy.Parse(cm, p.clusterNamespace)
	return p
}

// Dialects returns the cluster's own dialects in front of the built-in ones.
func (p Policies) Dialects() *dialect.Set {
	return p.view(p.clusterNamespace).Dialects()
}

// Digest returns a value that changes whenever the data of a policy that applies to the namespace changes.
func (p Policies) Digest(namespace string) string {
	return p.Digests[""] + "/" + p.Digests[namespace]
}

// All returns the policies in the order of their namespaces.
func (p Policies) All() []*policy.Policy {
	var all []*policy.Policy
	for _, namespace := range slices.Sorted(maps.Keys(p.byNamespace)) {
		all = append(all, p.byNamespace[namespace])
	}
	return all
}
