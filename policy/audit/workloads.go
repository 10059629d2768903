package audit

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Kind is that of a workload: one of these, or that of any other controller of Pods.
type Kind string

// The kinds that pass their annotations on to their Pods, and those of Pods that have no controller.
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

// WorkloadOf names a Pod's workload. A Deployment is told from the name of its ReplicaSet, so that those need not be read.
func WorkloadOf(pod *corev1.Pod) Workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if _, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; isMirror {
		return Workload{pod.Namespace, StaticPod, pod.Name}
	} else if owner == nil {
		return Workload{pod.Namespace, BarePod, pod.Name}
	}
	kind := Kind(owner.Kind)
	if group, _, _ := strings.Cut(owner.APIVersion, "/"); group != appsv1.GroupName && (kind == Deployment || kind == StatefulSet || kind == DaemonSet) {
		kind += Kind("." + group)
	} else if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok && kind == "ReplicaSet" {
		return Workload{pod.Namespace, Deployment, name}
	}
	return Workload{pod.Namespace, kind, owner.Name}
}

// groupOf returns what the Pods that stand by for each other have in common. That is their workload, except that
// each static Pod is a workload of its own, named after its node.
func groupOf(w Workload, pod *corev1.Pod) Workload {
	if w.Kind == StaticPod {
		w.Name = strings.TrimSuffix(w.Name, "-"+pod.Spec.NodeName)
	}
	return w
}

// Owns reports whether a Pod that the workload's selector matches is the workload's.
func (w Workload) Owns(pod *corev1.Pod) bool {
	named := WorkloadOf(pod)
	if named == w {
		return true
	}
	// A ReplicaSet whose name would be too long has only the start of its Deployment's.
	owner := metav1.GetControllerOfNoCopy(pod)
	mayBeCut := named.Kind == Deployment && len(owner.Name) == validation.DNS1123SubdomainMaxLength
	return mayBeCut && w.Kind == Deployment && w.Namespace == named.Namespace && strings.HasPrefix(w.Name, named.Name)
}
