package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leasetune/leasetune/cmd/leasetune/internal/manifest"
)

const (
	keyPrefix  = "leasetune.io/"
	profileKey = keyPrefix + "profile"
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

// unreachable explains an opt-in on an object that got no plan, or whose plan did not see it.
func unreachable(object *manifest.Object) []string {
	if !object.Mentions(profileKey) {
		return nil
	}
	asks := func(pointer string) bool {
		annotations, _ := manifest.Decode[map[string]string](object, pointer+"/metadata/annotations")
		return annotations[profileKey] != "" && annotations[profileKey] != "none"
	}
	switch kind, known := kinds[object.Kind]; {
	case !known && asks("/spec/template"):
		return []string{"only the Pod templates of built-in kinds are rendered; leave this one to the webhook"}
	case known && kind.passesOn && asks(""):
		return []string{"it has no containers to set timers in; render the whole object, after kustomize or Helm"}
	case object.Kind.Kind != "Pod" && asks(""):
		return []string{profileKey + " has no effect on this kind; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"}
	}
	return nil
}

// labelledNamespaces returns those among the manifests that opt their Pods in.
func labelledNamespaces(stream *manifest.Stream) map[string]bool {
	labelled := map[string]bool{}
	for _, object := range stream.Objects {
		if object.Kind == (schema.GroupKind{Kind: "Namespace"}) {
			labels, _ := manifest.Decode[map[string]string](object, "/metadata/labels")
			labelled[object.Name] = labels[keyPrefix+"inject"] == "enabled"
		}
	}
	return labelled
}
