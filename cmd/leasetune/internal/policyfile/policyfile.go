// Package policyfile reads policy ConfigMaps from files, as people write them or as kubectl prints them.
package policyfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leasetune/leasetune/cmd/leasetune/internal/input"
	"github.com/leasetune/leasetune/cmd/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
)

// Policy is a parsed ConfigMap, valid or not, and where it was found.
type Policy struct {
	*policy.Policy
	Object  *manifest.Object
	IsEmpty bool
}

// Is reports whether a cluster would take the object for a policy.
func Is(object *manifest.Object) bool {
	return object.Kind == schema.GroupKind{Kind: "ConfigMap"} && object.Name == policy.ConfigMapName
}

// Read returns the policies of the files by namespace. One that names none is put in clusterNamespace.
func Read(files []input.File, clusterNamespace string) (map[string]*Policy, error) {
	policies := map[string]*Policy{}
	for _, file := range files {
		stream, err := manifest.Parse(file)
		if err != nil {
			return nil, err
		}
		objects := slices.DeleteFunc(stream.Objects, func(object *manifest.Object) bool { return !Is(object) })
		if len(objects) == 0 {
			return nil, fmt.Errorf("%s: it holds no policy; write one with kind: ConfigMap and the name %s", file.Name, policy.ConfigMapName)
		}
		for _, object := range objects {
			cm, err := decode(object)
			if err != nil {
				return nil, err
			}
			cm.Namespace = cmp.Or(object.Namespace, clusterNamespace)
			if other := policies[cm.Namespace]; other != nil {
				return nil, fmt.Errorf("%s: the namespace %q has a policy already, at %s; pass one of them", object, cm.Namespace, other.Object)
			}
			policies[cm.Namespace] = &Policy{policy.Parse(cm, clusterNamespace), object, len(cm.Data) == 0}
		}
	}
	return policies, nil
}

func decode(object *manifest.Object) (*corev1.ConfigMap, error) {
	cm := &corev1.ConfigMap{Data: map[string]string{}, BinaryData: map[string][]byte{}}
	cm.Name = object.Name
	data, err := manifest.Decode[map[string]json.RawMessage](object, "/data")
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		// A bare 60 is taken as text, so that the policy can say how to mend it.
		text := string(data[key])
		if json.Unmarshal(data[key], &text) != nil && (text[0] == '[' || text[0] == '{') {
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
