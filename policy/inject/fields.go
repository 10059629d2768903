package inject

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodFields is the part of a Pod, or of a Pod template, that a plan reads. It decodes from the JSON of either.
//
// Callers use it to avoid decoding the other fields: decoding a whole Pod costs more than planning it, a cluster's
// templates take much memory, and a manifest may still hold placeholders, such as a port of ${PORT}.
type PodFields struct {
	Metadata struct {
		Annotations     map[string]string `json:"annotations"`
		Labels          lenientLabels     `json:"labels"`
		OwnerReferences []ownerFields     `json:"ownerReferences"`
	} `json:"metadata"`
	Spec struct {
		InitContainers []ContainerFields `json:"initContainers"`
		Containers     []ContainerFields `json:"containers"`
	} `json:"spec"`
}

// ownerFields is the part of an owner reference that a plan reads.
type ownerFields struct {
	Kind string `json:"kind"`
}

// lenientLabels decodes a label whose value is not a string as an empty label, so that a manifest with a label such as
// version: 1 can still be rendered. That is safe because only a rule's selector reads labels.
type lenientLabels map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (l *lenientLabels) UnmarshalJSON(data []byte) error {
	// The error can be ignored: after a value that is not a string, the decoder still decodes the remaining labels.
	_ = json.Unmarshal(data, (*map[string]string)(l))
	return nil
}

// ContainerFields is the part of a container that a plan reads.
type ContainerFields struct {
	Name    string          `json:"name"`
	Image   string          `json:"image"`
	Command []string        `json:"command"`
	Args    []string        `json:"args"`
	Env     []corev1.EnvVar `json:"env"`
	// Of each item of EnvFrom, a plan reads only that it is there.
	EnvFrom       []struct{}                     `json:"envFrom"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
	LivenessProbe *lenientProbe                  `json:"livenessProbe"`
}

// lenientProbe decodes what it can of a probe, so that a placeholder in one does not keep a manifest from being rendered.
// A period or a threshold that is a placeholder then counts as the API server's default.
type lenientProbe corev1.Probe

// UnmarshalJSON implements json.Unmarshaler.
func (p *lenientProbe) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*corev1.Probe)(p))
	return nil
}

// Template returns a Pod template that has these fields and no others.
func (f PodFields) Template() *corev1.PodTemplateSpec {
	var owners []metav1.OwnerReference
	if slices.Contains(f.Metadata.OwnerReferences, ownerFields{Kind: daemonSet}) {
		owners = []metav1.OwnerReference{{Kind: daemonSet}}
	}
	return &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Annotations: f.Metadata.Annotations, Labels: f.Metadata.Labels, OwnerReferences: owners},
		Spec:       corev1.PodSpec{InitContainers: asContainers(f.Spec.InitContainers), Containers: asContainers(f.Spec.Containers)},
	}
}

// Trimmed returns a copy of the owner that keeps only what a plan reads.
func (o Owner) Trimmed() *Owner {
	var f PodFields
	f.Metadata.Annotations = withoutLastApplied(o.Template.Annotations)
	f.Metadata.Labels = o.Template.Labels
	if isOfDaemonSet(&o.Template.ObjectMeta) {
		f.Metadata.OwnerReferences = []ownerFields{{Kind: daemonSet}}
	}
	f.Spec.InitContainers = asFields(o.Template.Spec.InitContainers)
	f.Spec.Containers = asFields(o.Template.Spec.Containers)
	return &Owner{Meta: &metav1.ObjectMeta{Annotations: withoutLastApplied(o.Meta.Annotations)}, Template: f.Template(), IsDaemonSet: o.IsDaemonSet}
}

// withoutLastApplied drops the annotation in which kubectl apply keeps a copy of the whole object.
func withoutLastApplied(annotations map[string]string) map[string]string {
	annotations = maps.Clone(annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return annotations
}

func asContainers(fields []ContainerFields) []corev1.Container {
	containers := make([]corev1.Container, len(fields))
	for i, c := range fields {
		containers[i] = corev1.Container{
			Name: c.Name, Image: c.Image, Command: c.Command, Args: c.Args, Env: c.Env,
			RestartPolicy: c.RestartPolicy, LivenessProbe: (*corev1.Probe)(c.LivenessProbe),
		}
		if len(c.EnvFrom) > 0 {
			containers[i].EnvFrom = []corev1.EnvFromSource{{}}
		}
	}
	return containers
}

func asFields(containers []corev1.Container) []ContainerFields {
	fields := make([]ContainerFields, len(containers))
	for i, c := range containers {
		fields[i] = ContainerFields{
			Name: c.Name, Image: c.Image, Command: c.Command, Args: c.Args, Env: c.Env, EnvFrom: make([]struct{}, len(c.EnvFrom)),
			RestartPolicy: c.RestartPolicy, LivenessProbe: (*lenientProbe)(c.LivenessProbe),
		}
	}
	return fields
}
