package store

import (
	"context"
	"hash/maphash"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
)

const (
	// byName is the field selector of every request. RBAC grants list and watch by resourceNames only to requests that
	// select the name.
	byName = "metadata.name=" + policy.ConfigMapName
	// maxLoggedProblems bounds the length of a log line. leasetune doctor lists every problem.
	maxLoggedProblems = 10
)

// parsed is what the informer keeps in place of a ConfigMap. Of the metadata it has only the names and the
// resourceVersion, since a tenant can make the rest as large as the data.
type parsed struct {
	metav1.PartialObjectMetadata
	policy *policy.Policy
	// hash covers only the data, so that an edit of the policy can be distinguished from an edit of the metadata.
	hash     uint64
	problems []string
}

// DeepCopyObject implements runtime.Object. The copy may share the policy, which never changes.
func (p *parsed) DeepCopyObject() runtime.Object {
	return new(*p)
}

// transform is the informer's TransformFunc, and parses the ConfigMaps that arrive by watch. Objects from list are
// parsed already.
func (s *Store) transform(object any) (any, error) {
	if cm, ok := object.(*corev1.ConfigMap); ok {
		return s.parse(cm), nil
	}
	return object, nil
}

func (s *Store) parse(cm *corev1.ConfigMap) *parsed {
	p := &parsed{policy: policy.Parse(cm, s.clusterNamespace), hash: hashOf(cm)}
	p.Namespace, p.Name, p.ResourceVersion = cm.Namespace, cm.Name, cm.ResourceVersion
	p.problems = p.policy.SomeProblems(maxLoggedProblems)
	return p
}

var seed = maphash.MakeSeed()

// hashOf adds up the hashes of the items, so their order does not matter.
func hashOf(cm *corev1.ConfigMap) (sum uint64) {
	for key, value := range cm.Data {
		sum += maphash.Comparable(seed, [3]string{"data", key, value})
	}
	for key, value := range cm.BinaryData {
		sum += maphash.Comparable(seed, [3]string{"binaryData", key, string(value)})
	}
	return sum
}

func (s *Store) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	options := metav1.ListOptions{FieldSelector: byName, Limit: policy.PageSize}
	return kube.ListReduced(ctx, s.configMaps.List, options, func(cm *corev1.ConfigMap) runtime.Object { return s.parse(cm) })
}

func (s *Store) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.FieldSelector = byName
	return s.configMaps.Watch(ctx, options)
}
