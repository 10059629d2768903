package rollout

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

// liveWorkload is a workload as it was read from the API server. Of one that is not a Deployment, a StatefulSet or a
// DaemonSet, only the namespace and the Pods are known.
type liveWorkload struct {
	workload.Object
	namespace inject.Namespace
	// pods are its Pods that are neither finished nor terminating, and terminatingPod names one that is being deleted.
	pods           []corev1.Pod
	terminatingPod string
	// claims are a StatefulSet's volumeClaimTemplates, each of which adds a volume to its Pods.
	claims []corev1.PersistentVolumeClaim
	// obstacle says why a new template would not restart the workload's Pods, and what to do.
	obstacle string
	// warning says how a new template would stop all of the workload's Pods at once. It is empty if it would not.
	warning        string
	isOnDelete     bool
	isPastDeadline bool
	// hasMisscheduledPods is set if a DaemonSet has Pods on nodes where it would not create them again.
	hasMisscheduledPods bool
}

const recreateWarning = "its strategy Recreate stops all of its Pods at once"

// liveWorkloadOf adds to workload.ObjectOf what only a restart needs, which is mostly the update strategy. A strategy
// earns no warning if it has no choice: a StatefulSet or a DaemonSet always stops a single Pod before replacing it.
func liveWorkloadOf(object runtime.Object, namespace inject.Namespace) liveWorkload {
	live := liveWorkload{Object: workload.ObjectOf(object), namespace: namespace}
	switch w := object.(type) {
	case *appsv1.Deployment:
		live.isPastDeadline = live.IsObserved && slices.ContainsFunc(w.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
			return c.Type == appsv1.DeploymentProgressing && c.Reason == "ProgressDeadlineExceeded"
		})
		if w.Spec.Paused {
			live.obstacle = "it is paused; resume it with kubectl rollout resume, and run leasetune rollout again"
		}
		if rolling := w.Spec.Strategy.RollingUpdate; rolling != nil {
			live.warning = warnOfMaxUnavailable(rolling.MaxUnavailable, live.Wanted, false)
		} else if w.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType && live.Wanted > 0 {
			live.warning = recreateWarning
		}
	case *appsv1.StatefulSet:
		live.claims = w.Spec.VolumeClaimTemplates
		live.isOnDelete = w.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
		rolling := w.Spec.UpdateStrategy.RollingUpdate
		if rolling != nil && rolling.Partition != nil && *rolling.Partition > 0 {
			live.obstacle = "its partition holds some Pods back; lower the partition to 0, and run leasetune rollout again"
		}
		if w.Spec.UpdateStrategy.Type == appsv1.RecreateStatefulSetStrategyType && live.Wanted > 0 {
			live.warning = recreateWarning
		} else if rolling != nil && live.Wanted > 1 {
			live.warning = warnOfMaxUnavailable(rolling.MaxUnavailable, live.Wanted, false)
		}
	case *appsv1.DaemonSet:
		live.hasMisscheduledPods = w.Status.NumberMisscheduled > 0
		live.isOnDelete = w.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
		if rolling := w.Spec.UpdateStrategy.RollingUpdate; rolling != nil && !live.isOnDelete && live.Wanted > 1 {
			live.warning = warnOfMaxUnavailable(rolling.MaxUnavailable, live.Wanted, true)
		}
	}
	if live.isOnDelete && live.InStep() {
		live.obstacle = "its update strategy is OnDelete; delete its Pods, one at a time"
	} else if live.isOnDelete {
		live.obstacle = "its update strategy is OnDelete; give it any new " + inject.RevisionKey + " to repair its template, and then delete its Pods, one at a time"
	}
	return live
}

// warnOfMaxUnavailable returns a warning if a rolling update may stop all replicas at once. The controllers differ in
// how they round a percentage.
func warnOfMaxUnavailable(maxUnavailable *intstr.IntOrString, replicas int32, roundsUp bool) string {
	atOnce, err := intstr.GetScaledValueFromIntOrPercent(maxUnavailable, int(replicas), roundsUp)
	if err != nil || replicas == 0 || atOnce < int(replicas) {
		return ""
	}
	return fmt.Sprintf("its maxUnavailable of %s stops all of its Pods at once", maxUnavailable)
}

// pendingUpdate describes what the workload's controller still waits for. It returns "" if its rollout is complete.
func (live liveWorkload) pendingUpdate() string {
	switch {
	case !live.IsObserved:
		return "Kubernetes to start the rollout"
	case live.Updated < live.Wanted:
		return fmt.Sprintf("new Pods (%d of %d made)", live.Updated, live.Wanted)
	case live.Existing > live.Updated:
		return "new Pods to be ready, and old ones to go"
	case live.Available < live.Wanted:
		return fmt.Sprintf("new Pods to be ready (%d of %d)", live.Available, live.Wanted)
	}
	return ""
}

// containersBehind lists the containers of a Pod that are Stale or Missed. It returns "" if there are none.
func (live liveWorkload) containersBehind(pod corev1.Pod) string {
	var names []string
	in := live.Inspect(&pod, live.namespace)
	for _, c := range in.Containers {
		if state := status.StateOf(in, c); state.IsBehind() {
			names = append(names, fmt.Sprintf("%s is %s", c.Name, state))
		}
	}
	return strings.Join(names, ", ")
}

func (live liveWorkload) isBehind(pod corev1.Pod) bool {
	return live.containersBehind(pod) != ""
}

// checkTimers returns a failure if one of the Pods, which must all be new, lacks the policy's timers.
func (live liveWorkload) checkTimers(newPods []corev1.Pod) error {
	for _, pod := range newPods {
		if behind := live.containersBehind(pod); behind != "" {
			return failure{fmt.Errorf("its new Pod %s does not have the policy's timers (%s), so run leasetune doctor", pod.Name, behind)}
		}
	}
	return nil
}

// podsBesides returns the workload's Pods that have none of these UIDs.
func (live liveWorkload) podsBesides(old []types.UID) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(live.pods), func(pod corev1.Pod) bool { return slices.Contains(old, pod.UID) })
}
