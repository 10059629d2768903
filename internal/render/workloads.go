package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/kinds"
)

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

// Each container costs a plan, a patch and maybe a message. These limits are a part of keeping render under 1 GiB.
const (
	maxContainersOfAPod = 10_000
	maxContainers       = 200_000
)

func hasTooManyContainers(fields inject.PodFields) bool {
	return len(fields.Spec.Containers)+len(fields.Spec.InitContainers) > maxContainersOfAPod
}

// workload is one Pod template of an object of a known kind.
type workload struct {
	// part is the template among the manifests, and template is what a plan reads of it. part is nil for a template
	// that render cannot reach.
	part     *manifest.Object
	template *corev1.PodTemplateSpec
	// inherits has the annotations that the Pods inherit from the object. It is nil if they inherit nothing.
	inherits *metav1.ObjectMeta
	// plan is set once the workload is rendered.
	plan inject.ManifestPlan
}

// namedContainer puts the container's name into a type error, which would otherwise name only the list.
type namedContainer struct {
	inject.ContainerFields
}

func (c *namedContainer) UnmarshalJSON(data []byte) error {
	err := kubejson.Unmarshal(data, &c.ContainerFields)
	if typeError, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && typeError.Field != "" {
		typeError.Field = fmt.Sprintf("%.63q.%s", c.Name, typeError.Field)
	}
	return err
}

// readTemplate decodes a part of an object that is a Pod template.
func readTemplate(part *manifest.Object) (*corev1.PodTemplateSpec, error) {
	fields, err := manifest.Decode[inject.PodFields](part, "")
	if hasTooManyContainers(fields) {
		return nil, fmt.Errorf("%s: a Pod has over %d containers; write fewer", part, maxContainersOfAPod)
	}
	if err == nil {
		return fields.Template(), nil
	}
	// Decode the containers again, for an error that names the container at fault.
	_, containerErr := manifest.Decode[[]namedContainer](part, "/spec/containers")
	_, initContainerErr := manifest.Decode[[]namedContainer](part, "/spec/initContainers")
	return nil, cmp.Or(containerErr, initContainerErr, err)
}

// readWorkloads returns the templates of an object that have containers. An object of an unknown kind has none.
func readWorkloads(object *manifest.Object) ([]workload, error) {
	k := kinds.Of(object.Kind)
	var all []workload
	for _, pattern := range k.Templates {
		parts, err := object.Select(pattern)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			template, err := readTemplate(part)
			if err != nil {
				return nil, err
			}
			if len(template.Spec.Containers) > 0 {
				all = append(all, workload{part: part, template: template})
			}
		}
	}
	if all == nil || k.Annotations == kinds.Ignored {
		return all, nil
	}
	own, err := manifest.Decode[map[string]string](object, ownAnnotations)
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].inherit(own, k.Annotations)
	}
	return all, nil
}

// currentAPIVersion returns the right apiVersion for a built-in kind that is written with the wrong group, such as a
// Deployment in extensions. For any other kind it returns "".
func currentAPIVersion(written schema.GroupKind) string {
	known := kinds.Named(written.Kind)
	isBuiltIn := known.Name != "" && !strings.Contains(known.Group, ".")
	if isBuiltIn && written.Group != known.Group && (written.Group == "" || written.Group == "extensions") {
		return schema.GroupVersion{Group: known.Group, Version: "v1"}.String()
	}
	return ""
}

func (w *workload) asOwner() inject.Owner {
	return inject.Owner{Meta: w.inherits, Template: w.template, IsDaemonSet: w.part != nil && w.part.Kind.Kind == "DaemonSet"}
}

// inherit gives a workload the annotations of its object.
func (w *workload) inherit(annotations map[string]string, how kinds.Inheritance) {
	if how == kinds.Inherited {
		w.inherits = &metav1.ObjectMeta{Annotations: annotations}
		return
	}
	for key, value := range annotations {
		metav1.SetMetaDataAnnotation(&w.template.ObjectMeta, key, value)
	}
}

// labelledNamespaces returns the label leasetune.io/inject of each Namespace among the manifests that has it.
func labelledNamespaces(stream *manifest.Stream) map[string]policy.Label {
	labelled := map[string]policy.Label{}
	for _, object := range stream.Objects {
		if object.Kind == namespaceKind && labelled[object.Name] != policy.Enabled {
			labels, _ := manifest.Decode[map[string]string](object, ownLabels)
			if label := policy.LabelOf(labels); label != policy.Unlabelled {
				labelled[object.Name] = label
			}
		}
	}
	return labelled
}
