package audit

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/workload"
)

// Workload names what a Pod belongs to, by its Namespace, its Kind and its Name.
type Workload = workload.Workload

// Kind is the kind of a workload: one of the constants below, or the kind of any other controller of Pods.
type Kind = workload.Kind

// The first three kinds pass their annotations on to their Pods. The last two stand for Pods that have no controller.
const (
	Deployment  = workload.Deployment
	StatefulSet = workload.StatefulSet
	DaemonSet   = workload.DaemonSet
	BarePod     = workload.BarePod
	StaticPod   = workload.StaticPod
)

// WorkloadOf names a Pod's workload.
func WorkloadOf(pod *corev1.Pod) Workload {
	return workload.Of(pod)
}
