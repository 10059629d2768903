package render

import (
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

// template has only the fields that a plan reads. The others may still hold placeholders, such as a port of ${PORT}.
type template struct {
	Metadata struct {
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Containers     []container `json:"containers"`
		InitContainers []container `json:"initContainers"`
	} `json:"spec"`
}

type container struct {
	Name          string                         `json:"name"`
	Image         string                         `json:"image"`
	Command       []string                       `json:"command"`
	Args          []string                       `json:"args"`
	Env           []corev1.EnvVar                `json:"env"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
}

// UnmarshalJSON names the container in a type error, which would otherwise name only the list.
func (c *container) UnmarshalJSON(data []byte) error {
	type fields container
	err := kubejson.Unmarshal(data, (*fields)(c))
	if typeError, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && typeError.Field != "" {
		typeError.Field = fmt.Sprintf("%.63q.%s", c.Name, typeError.Field)
	}
	return err
}

func convert(containers []container) []corev1.Container {
	var all []corev1.Container
	for _, c := range containers {
		all = append(all, corev1.Container{Name: c.Name, Image: c.Image, Command: c.Command, Args: c.Args, Env: c.Env, RestartPolicy: c.RestartPolicy})
	}
	return all
}

// readWorkload returns nil for an object that describes no Pod.
func readWorkload(object *manifest.Object) (*workload, error) {
	kind, ok := kinds[object.Kind]
	if !ok {
		return nil, nil
	}
	t, err := manifest.Decode[template](object, kind.template)
	if err != nil || len(t.Spec.Containers) == 0 {
		return nil, err
	}
	w := &workload{pointer: kind.template, template: &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Annotations: t.Metadata.Annotations},
		Spec:       corev1.PodSpec{Containers: convert(t.Spec.Containers), InitContainers: convert(t.Spec.InitContainers)},
	}}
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
