package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/leasetune/leasetune/policy/inject"
)

// Object is what a Deployment, a StatefulSet and a DaemonSet have in common. The zero value stands for a workload of
// any other kind.
type Object struct {
	inject.Owner
	Workload Workload
	Selector *metav1.LabelSelector
	// IsObserved is set once the workload's controller has seen its latest generation.
	IsObserved bool
	// These count the Pods that it wants, that exist, that have its current template, and that are available.
	Wanted, Existing, Updated, Available int32
	// IsRolledOut is set if all of its Pods were created from its current template.
	IsRolledOut bool
}

// ObjectOf reads a Deployment, a StatefulSet or a DaemonSet.
func ObjectOf(object runtime.Object) (o Object) {
	var observed int64
	var hasOldPods bool
	switch w := object.(type) {
	case *appsv1.Deployment:
		o.Workload.Kind, o.Meta, o.Template, o.Selector = Deployment, &w.ObjectMeta, &w.Spec.Template, w.Spec.Selector
		o.Wanted, o.Existing, o.Updated, o.Available = ptr.Deref(w.Spec.Replicas, 1), w.Status.Replicas, w.Status.UpdatedReplicas, w.Status.AvailableReplicas
		observed = w.Status.ObservedGeneration
	case *appsv1.StatefulSet:
		o.Workload.Kind, o.Meta, o.Template, o.Selector = StatefulSet, &w.ObjectMeta, &w.Spec.Template, w.Spec.Selector
		o.Wanted, o.Existing, o.Updated, o.Available = ptr.Deref(w.Spec.Replicas, 1), w.Status.Replicas, w.Status.UpdatedReplicas, w.Status.AvailableReplicas
		observed = w.Status.ObservedGeneration
	case *appsv1.DaemonSet:
		s := w.Status
		o.Workload.Kind, o.Meta, o.Template, o.Selector = DaemonSet, &w.ObjectMeta, &w.Spec.Template, w.Spec.Selector
		o.Wanted, o.Existing, o.Updated, o.Available = s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.UpdatedNumberScheduled, s.NumberAvailable
		o.IsDaemonSet = true
		// A DaemonSet is not rolled out while some node lacks a Pod of its current template.
		observed, hasOldPods = s.ObservedGeneration, o.Updated < o.Wanted
	default:
		return o
	}
	o.Workload.Namespace, o.Workload.Name = o.Meta.Namespace, o.Meta.Name
	o.IsObserved = observed >= o.Meta.Generation
	o.IsRolledOut = o.Meta.Generation == 1 || (o.IsObserved && !hasOldPods && o.Updated >= o.Existing)
	return o
}

// Inspect compares one of the workload's Pods with the Pod that would replace it today. Whether a Pod is behind its
// policy is decided here, for status, audit and rollout alike.
func (o Object) Inspect(pod *corev1.Pod, ns inject.Namespace) inject.Inspection {
	switch {
	case o.Meta == nil:
		// Other kinds pass no annotations on, so the Pod's own annotations decide.
		return inject.Inspect(pod, nil, ns)
	case o.IsRolledOut:
		return inject.Inspect(pod, o.AsAdmitted(pod), ns)
	}
	return inject.Inspect(pod, &o.Owner, ns)
}
