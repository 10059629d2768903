package audit

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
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

func (w Workload) compare(other Workload) int {
	return cmp.Or(cmp.Compare(w.Namespace, other.Namespace), cmp.Compare(w.Kind, other.Kind), cmp.Compare(w.Name, other.Name))
}

// WorkloadOf names a Pod's workload. A Deployment's name is derived from the name of the Pod's ReplicaSet, so that
// ReplicaSets need not be read.
func WorkloadOf(pod *corev1.Pod) Workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if _, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; isMirror {
		return Workload{pod.Namespace, StaticPod, pod.Name}
	} else if owner == nil {
		return Workload{pod.Namespace, BarePod, pod.Name}
	}
	kind := Kind(owner.Kind)
	group, _, _ := strings.Cut(owner.APIVersion, "/")
	hasBuiltinName := kind == Deployment || kind == StatefulSet || kind == DaemonSet
	if hasBuiltinName && group != appsv1.GroupName {
		// A custom resource must not be mistaken for the built-in kind of the same name.
		return Workload{pod.Namespace, kind + Kind("."+group), owner.Name}
	}
	hashSuffix := "-" + pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	if name, ok := strings.CutSuffix(owner.Name, hashSuffix); ok && kind == "ReplicaSet" {
		return Workload{pod.Namespace, Deployment, name}
	}
	return Workload{pod.Namespace, kind, owner.Name}
}

// groupOf returns a key that is shared by the Pods which compete in the same elections. Usually the key is their
// workload. Each static Pod is a workload of its own, named after its node, so the node's name is removed.
func groupOf(w Workload, pod *corev1.Pod) Workload {
	if w.Kind == StaticPod {
		w.Name = strings.TrimSuffix(w.Name, "-"+pod.Spec.NodeName)
	}
	return w
}

// Owns reports whether a Pod belongs to the workload. The Pod must already match the workload's selector.
func (w Workload) Owns(pod *corev1.Pod) bool {
	named := WorkloadOf(pod)
	if named == w {
		return true
	}
	// If a ReplicaSet's name would be too long, it contains only the start of its Deployment's name.
	owner := metav1.GetControllerOfNoCopy(pod)
	mayBeCut := named.Kind == Deployment && len(owner.Name) == validation.DNS1123SubdomainMaxLength
	return mayBeCut && w.Kind == Deployment && w.Namespace == named.Namespace && strings.HasPrefix(w.Name, named.Name)
}
