package audit

import (
	"cmp"
	"context"
	"errors"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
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

// readOwners keeps of each workload only what a plan reads.
func (c Cluster) readOwners(ctx context.Context) (map[Workload]*inject.Owner, error) {
	owners := map[Workload]*inject.Owner{}
	add := func(kind Kind, meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) {
		if meta.DeletionTimestamp == nil {
			owners[Workload{meta.Namespace, kind, meta.Name}] = inject.Owner{Meta: meta, Template: template}.Trimmed()
		}
	}
	apps, all := c.Client.AppsV1(), metav1.ListOptions{}
	return owners, errors.Join(
		each(ctx, apps.Deployments(c.Namespace).List, all, func(w *appsv1.Deployment) { add(Deployment, &w.ObjectMeta, &w.Spec.Template) }),
		each(ctx, apps.StatefulSets(c.Namespace).List, all, func(w *appsv1.StatefulSet) { add(StatefulSet, &w.ObjectMeta, &w.Spec.Template) }),
		each(ctx, apps.DaemonSets(c.Namespace).List, all, func(w *appsv1.DaemonSet) { add(DaemonSet, &w.ObjectMeta, &w.Spec.Template) }),
	)
}
