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

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/render/internal/manifest"
)

// kinds has every built-in kind that describes a Pod.
var kinds = map[schema.GroupKind]struct {
	template string
	// passesOn is set where the webhook passes the object's own annotations on to its Pods.
	passesOn bool
}{
	{Kind: "Pod"}:                        {"", false},
	{Kind: "PodTemplate"}:                {"/template", false},
	{Kind: "ReplicationController"}:      {"/spec/template", false},
	{Group: "apps", Kind: "DaemonSet"}:   {"/spec/template", true},
	{Group: "apps", Kind: "Deployment"}:  {"/spec/template", true},
	{Group: "apps", Kind: "ReplicaSet"}:  {"/spec/template", false},
	{Group: "apps", Kind: "StatefulSet"}: {"/spec/template", true},
	{Group: "batch", Kind: "CronJob"}:    {"/spec/jobTemplate/spec/template", false},
	{Group: "batch", Kind: "Job"}:        {"/spec/template", false},
}

// workload is an object of one of those kinds.
type workload struct {
	template *corev1.PodTemplateSpec
	// pointer leads from the object to the template.
	pointer string
	// inherits is nil where the Pods inherit nothing.
	inherits *metav1.ObjectMeta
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

// readTemplate decodes the Pod template at a JSON pointer.
func readTemplate(object *manifest.Object, pointer string) (*corev1.PodTemplateSpec, error) {
	fields, err := manifest.Decode[inject.PodFields](object, pointer)
	if err == nil {
		return fields.Template(), nil
	}
	_, inContainer := manifest.Decode[[]namedContainer](object, pointer+"/spec/containers")
	_, inInitContainer := manifest.Decode[[]namedContainer](object, pointer+"/spec/initContainers")
	return nil, cmp.Or(inContainer, inInitContainer, err)
}

// readWorkload returns nil for an object that describes no Pod.
func readWorkload(object *manifest.Object) (*workload, error) {
	kind, ok := kinds[object.Kind]
	if !ok {
		return nil, nil
	}
	t, err := readTemplate(object, kind.template)
	if err != nil || len(t.Spec.Containers) == 0 {
		return nil, err
	}
	w := &workload{pointer: kind.template, template: t}
	if kind.passesOn {
		w.inherits = &metav1.ObjectMeta{}
		w.inherits.Annotations, err = manifest.Decode[map[string]string](object, "/metadata/annotations")
	}
	return w, err
}

// unreachable explains an opt-in that no plan would see, or returns "". w is nil where the object describes no Pod.
func unreachable(object *manifest.Object, w *workload, allOptedIn bool) string {
	asks := func(pointer string) bool {
		if !object.Mentions(inject.ProfileKey) {
			return false
		}
		annotations, _ := manifest.Decode[map[string]string](object, pointer+"/metadata/annotations")
		return annotations[inject.ProfileKey] != "" && annotations[inject.ProfileKey] != policy.NoProfile
	}
	kind, known := kinds[object.Kind]
	for builtIn := range kinds {
		isOutdated := !known && builtIn.Kind == object.Kind.Kind && (object.Kind.Group == "" || object.Kind.Group == "extensions")
		if isOutdated && (allOptedIn || object.Mentions(inject.ProfileKey)) {
			return "no cluster serves this kind with this apiVersion; write " + strings.TrimPrefix(builtIn.Group+"/v1", "/")
		}
	}
	switch {
	case !known && asks("/spec/template"):
		return "only the Pod templates of built-in kinds are rendered; leave this one to the webhook"
	case known && w == nil && (asks(kind.template) || kind.passesOn && asks("")):
		return "it has no containers to set timers in; render the whole object, after kustomize or Helm"
	case !kind.passesOn && object.Kind.Kind != "Pod" && (asks("") || asks("/spec/jobTemplate")):
		return inject.ProfileKey + " has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
	}
	return ""
}

// labelledNamespaces returns those among the manifests that opt their Pods in.
func labelledNamespaces(stream *manifest.Stream) map[string]bool {
	labelled := map[string]bool{}
	for _, object := range stream.Objects {
		if object.Kind == (schema.GroupKind{Kind: "Namespace"}) {
			labels, _ := manifest.Decode[map[string]string](object, "/metadata/labels")
			labelled[object.Name] = inject.OptsIn(labels)
		}
	}
	return labelled
}
