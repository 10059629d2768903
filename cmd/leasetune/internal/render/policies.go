package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leasetune/leasetune/cmd/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
)

// policies are those of --policy, by namespace.
type policies struct {
	clusterNamespace string
	byNamespace      map[string]*givenPolicy
}

type givenPolicy struct {
	*policy.Policy
	object        *manifest.Object
	isEmpty, used bool
}

func isPolicy(object *manifest.Object) bool {
	return object.Kind == schema.GroupKind{Kind: "ConfigMap"} && object.Name == policy.ConfigMapName
}

// readPolicies reports what the validating webhook would say of each policy.
func readPolicies(o Options, r *Result) (policies, error) {
	p := policies{o.PolicyNamespace, map[string]*givenPolicy{}}
	for _, file := range o.Policies {
		stream, err := manifest.Parse(file)
		if err != nil {
			return p, err
		}
		objects := slices.DeleteFunc(stream.Objects, func(object *manifest.Object) bool { return !isPolicy(object) })
		if len(objects) == 0 {
			return p, fmt.Errorf("%s: it holds no policy; write one with kind: ConfigMap and the name %s", file.Name, policy.ConfigMapName)
		}
		for _, object := range objects {
			if err := p.add(object); err != nil {
				return p, err
			}
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(p.byNamespace)) {
		given := p.byNamespace[namespace]
		if problems := given.Problems(); len(problems) > 0 {
			r.report(given.object, problems...)
			r.Incomplete = true
		} else if given.isEmpty {
			r.report(given.object, "it sets nothing; write its keys under data")
		} else {
			r.report(given.object, given.Warnings(p.view(p.clusterNamespace).Cluster)...)
		}
	}
	return p, nil
}

func (p policies) add(object *manifest.Object) error {
	cm := &corev1.ConfigMap{Data: map[string]string{}}
	cm.Namespace, cm.Name = cmp.Or(object.Namespace, p.clusterNamespace), object.Name
	if other := p.byNamespace[cm.Namespace]; other != nil {
		return fmt.Errorf("%s: the namespace %q has a policy already, at %s; pass one of them", object, cm.Namespace, other.object)
	}
	data, err := manifest.Decode[map[string]json.RawMessage](object, "/data")
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		// A bare 60 is taken as text, so that the policy can say how to mend it.
		text := string(data[key])
		if json.Unmarshal(data[key], &text) != nil && (text[0] == '[' || text[0] == '{') {
			return fmt.Errorf(`%s: the value of %.253q is not text; write "|" after its colon, or one flat key for each value`, object, key)
		}
		cm.Data[key] = text
	}
	binary, err := manifest.Decode[map[string]json.RawMessage](object, "/binaryData")
	cm.BinaryData = map[string][]byte{}
	for key, value := range binary {
		cm.BinaryData[key] = value
	}
	p.byNamespace[cm.Namespace] = &givenPolicy{Policy: policy.Parse(cm, p.clusterNamespace), object: object, isEmpty: len(data) == 0}
	return err
}

func (p policies) has(namespace string) bool {
	return p.byNamespace[namespace] != nil
}

// view returns the policies that bear on a namespace, and marks them as used.
func (p policies) view(namespace string) policy.View {
	var view policy.View
	if cluster := p.byNamespace[p.clusterNamespace]; cluster != nil {
		view.Cluster, cluster.used = cluster.Policy, true
	}
	if own := p.byNamespace[namespace]; own != nil && namespace != p.clusterNamespace {
		view.Namespace, own.used = own.Policy, true
	}
	return view
}

// reportUnused catches a cluster's policy that was taken for a namespace's, and objects that do not name their namespace.
func (p policies) reportUnused(r *Result) {
	for _, namespace := range slices.Sorted(maps.Keys(p.byNamespace)) {
		if given := p.byNamespace[namespace]; !given.used {
			r.report(given.object, fmt.Sprintf("it is not used, since no workload is in its namespace, %q; "+
				"pass that as --namespace, or as --policy-namespace if this is the cluster's policy", namespace))
		}
	}
}
