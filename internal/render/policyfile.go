package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
)

// Policy is a policy ConfigMap that was read from a file. It may be invalid.
type Policy struct {
	*policy.Policy
	object  *manifest.Object
	isEmpty bool
}

// Place says in which file and on which line the policy is, for the start of a message.
func (p *Policy) Place() string {
	return p.object.String()
}

// isPolicy reports whether a cluster would take the object for a policy.
func isPolicy(object *manifest.Object) bool {
	return object.Kind == schema.GroupKind{Kind: "ConfigMap"} && object.Name == policy.ConfigMapName
}

// ReadPolicies returns the policies of the files by namespace, as people write them, as kubectl prints them, or as values for
// the chart. A policy that names no namespace is put in clusterNamespace.
func ReadPolicies(files []manifest.File, clusterNamespace string) (map[string]*Policy, error) {
	policies := map[string]*Policy{}
	for _, file := range files {
		stream, err := manifest.Parse(file)
		if err != nil {
			return nil, err
		}
		objects := slices.DeleteFunc(stream.Objects, func(object *manifest.Object) bool { return !isPolicy(object) && !isChartValues(object) })
		if len(objects) == 0 {
			return nil, fmt.Errorf("%s: the file holds no policy; write one with kind: ConfigMap and the name %s, or the chart's value policy", file.Name, policy.ConfigMapName)
		}
		for _, object := range objects {
			decode := decodeConfigMap
			if isChartValues(object) {
				decode = decodeChartValues
			}
			cm, err := decode(object)
			if err != nil {
				return nil, err
			}
			cm.Namespace = cmp.Or(object.Namespace, clusterNamespace)
			if other := policies[cm.Namespace]; other != nil {
				return nil, fmt.Errorf("%s: the namespace %q has a policy already, at %s; pass one of them", object, cm.Namespace, other.object)
			}
			policies[cm.Namespace] = &Policy{Policy: policy.Parse(cm, clusterNamespace), object: object, isEmpty: len(cm.Data) == 0}
		}
	}
	return policies, nil
}

// ReadLabels returns the label leasetune.io/inject of each Namespace of the files that has it.
func ReadLabels(files []manifest.File) (map[string]policy.Label, error) {
	stream, err := manifest.Parse(files...)
	if err != nil {
		return nil, err
	}
	return labelledNamespaces(stream), nil
}

func decodeConfigMap(object *manifest.Object) (*corev1.ConfigMap, error) {
	cm := &corev1.ConfigMap{Data: map[string]string{}, BinaryData: map[string][]byte{}}
	cm.Name = object.Name
	data, err := manifest.Decode[map[string]json.RawMessage](object, "/data")
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		// A scalar that is not a string, such as 60, is kept as text, so that the policy's parser can say how to fix it.
		text := string(data[key])
		err := json.Unmarshal(data[key], &text)
		if err != nil && (text[0] == '[' || text[0] == '{') {
			return nil, fmt.Errorf(`%s: the value of %.253q is not text; write "|" after its colon, or one flat key for each value`, object, key)
		}
		cm.Data[key] = text
	}
	binary, err := manifest.Decode[map[string]json.RawMessage](object, "/binaryData")
	for key, value := range binary {
		cm.BinaryData[key] = value
	}
	return cm, err
}
