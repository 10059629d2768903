package render

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
)

const policyValue = "/policy"

// isChartValues reports whether the object is a file of values for the chart that gives the cluster's policy.
func isChartValues(object *manifest.Object) bool {
	parts, _ := object.Select(policyValue)
	return object.Kind.Empty() && len(parts) > 0
}

// decodeChartValues returns the ConfigMap that the chart makes of its value policy.
func decodeChartValues(object *manifest.Object) (*corev1.ConfigMap, error) {
	values, err := manifest.Decode[map[string]json.RawMessage](object, policyValue)
	if err != nil {
		return nil, err
	}
	cm := &corev1.ConfigMap{Data: map[string]string{}}
	cm.Name = policy.ConfigMapName
	for key, value := range values {
		var text *string
		var names []string
		switch {
		case json.Unmarshal(value, &text) == nil:
			// Helm takes null to remove a key.
			if text != nil {
				cm.Data[key] = *text
			}
		case key == policy.NamespacesKey && json.Unmarshal(value, &names) == nil:
			cm.Data[key] = strings.Join(names, ", ")
		default:
			written, err := yaml.JSONToYAML(value)
			if err != nil {
				return nil, fmt.Errorf("%s: the value of %.253q: %w", object, key, err)
			}
			cm.Data[key] = string(written)
		}
	}
	return cm, nil
}
