// Package workload says which workload owns a Pod, and whether the Pod is behind what that workload would get today.
package workload

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/kinds"
)

// Kind is the kind of a workload: one of the constants below, or the kind of any other controller of Pods.
type Kind string

// The first three kinds pass their annotations on to their Pods. The last two stand for Pods that have no controller.
const (
	Deployment  Kind = "Deployment"
	StatefulSet Kind = "StatefulSet"
	DaemonSet   Kind = "DaemonSet"
	BarePod     Kind = "Pod"
	StaticPod   Kind = "StaticPod"
)

// PassesAnnotationsOn reports whether the webhook copies the annotations of such a workload to its Pod template.
func PassesAnnotationsOn(kind Kind) bool {
	return kinds.Named(string(kind)).Annotations == kinds.Inherited
}

// Workload names what a Pod belongs to.
type Workload struct {
	Namespace string `json:"namespace"`
	Kind      Kind   `json:"kind"`
	Name      string `json:"name"`
}

// String returns the workload as kubectl takes it, without its namespace.
func (w Workload) String() string {
	return strings.ToLower(string(w.Kind)) + "/" + w.Name
}

// Compare orders workloads by namespace, kind and name.
func Compare(a, b Workload) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// Of names a Pod's workload. A Deployment's name is derived from the name of the Pod's ReplicaSet, so that ReplicaSets
// need not be read.
func Of(pod *corev1.Pod) Workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if IsStatic(pod) {
		return Workload{pod.Namespace, StaticPod, pod.Name}
	} else if owner == nil {
		return Workload{pod.Namespace, BarePod, pod.Name}
	}
	owner = &metav1.OwnerReference{APIVersion: asName(owner.APIVersion), Kind: asName(owner.Kind), Name: asName(owner.Name)}
	kind := kinds.Named(owner.Kind)
	group, _, _ := strings.Cut(owner.APIVersion, "/")
	if kind.Annotations == kinds.Inherited && group != kind.Group {
		// A custom resource must not be mistaken for the built-in kind of the same name.
		return Workload{pod.Namespace, Kind(owner.Kind + "." + group), owner.Name}
	}
	name, hasHash := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if hasHash && kind.RevisionOf != "" {
		return Workload{pod.Namespace, Kind(kind.RevisionOf), name}
	}
	return Workload{pod.Namespace, Kind(owner.Kind), owner.Name}
}

// asName clips a field of an owner reference, which the API server lets be of any length. No real name is that long, and a
// clipped one never passes for a word of a shell command.
func asName(field string) string {
	return terminal.ClipTo(field, validation.DNS1123SubdomainMaxLength)
}

// IsStatic reports whether a Pod is the mirror of a static Pod.
func IsStatic(pod *corev1.Pod) bool {
	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return isMirror
}

// IsReady reports whether a Pod has the condition Ready. A Pod that is terminating may still have it.
func IsReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Owns reports whether a Pod belongs to the workload. The Pod must already match the workload's selector.
func (w Workload) Owns(pod *corev1.Pod) bool {
	named := Of(pod)
	if named == w {
		return true
	}
	// If a ReplicaSet's name would be too long, it contains only the start of its Deployment's name.
	owner := metav1.GetControllerOfNoCopy(pod)
	mayBeCut := named.Kind == Deployment && len(owner.Name) == validation.DNS1123SubdomainMaxLength
	return mayBeCut && w.Kind == Deployment && w.Namespace == named.Namespace && strings.HasPrefix(w.Name, named.Name)
}
