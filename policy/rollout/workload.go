package rollout

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
)

// liveWorkload is a Deployment, StatefulSet or DaemonSet as it was last read from the API server.
type liveWorkload struct {
	inject.Owner
	selector *metav1.LabelSelector
	// claims are a StatefulSet's volumeClaimTemplates, each of which adds a volume to its Pods.
	claims []corev1.PersistentVolumeClaim
	// obstacle says why a new template would not restart the workload's Pods, and what to do.
	obstacle string
	// warning says how a new template would stop all of the workload's Pods at once. It is empty if it would not.
	warning string
	// isOnDelete is set if the obstacle is the OnDelete update strategy.
	isOnDelete bool
	// pending says what the workload's rollout still waits for. It is empty once the rollout is complete.
	pending string
	// stuck is set if a Deployment has exceeded its progress deadline.
	stuck bool
	// hasOldPods is set while the Deployment controller is still replacing Pods.
	hasOldPods bool
	// replicas is how many Pods the workload should have, and terminatingPod names a Pod of it that is being deleted.
	replicas       int32
	terminatingPod string
	// hasMisscheduledPods is set if a DaemonSet has Pods on nodes where it would not create them again.
	hasMisscheduledPods bool
}

var errOtherKind = errors.New("it is not a Deployment, a StatefulSet or a DaemonSet")

func (l liveWorkload) onDeleteAdvice() string {
	if !l.InStep() {
		return "its update strategy is OnDelete; give it any new " + inject.RevisionKey + " to mend its template, and then delete its Pods, one at a time"
	}
	return "its update strategy is OnDelete; delete its Pods, one at a time"
}

// request sends a request about a workload, and reads the workload from the answer.
func request(ctx context.Context, w audit.Workload, r *rest.Request) (liveWorkload, error) {
	r = r.Namespace(w.Namespace).Name(w.Name)
	switch w.Kind {
	case audit.Deployment:
		var d appsv1.Deployment
		if err := r.Resource("deployments").Do(ctx).Into(&d); err != nil {
			return liveWorkload{}, audit.Explained(err)
		}
		return fromDeployment(&d), nil
	case audit.StatefulSet:
		var s appsv1.StatefulSet
		if err := r.Resource("statefulsets").Do(ctx).Into(&s); err != nil {
			return liveWorkload{}, audit.Explained(err)
		}
		return fromStatefulSet(&s), nil
	case audit.DaemonSet:
		var d appsv1.DaemonSet
		if err := r.Resource("daemonsets").Do(ctx).Into(&d); err != nil {
			return liveWorkload{}, audit.Explained(err)
		}
		return fromDaemonSet(&d), nil
	}
	return liveWorkload{}, errOtherKind
}

// progress describes what a rollout still waits for. It returns "" if the rollout is complete.
func progress(observed bool, wanted, updated, available, all int32) string {
	switch {
	case !observed:
		return "its controller to notice"
	case updated < wanted:
		return fmt.Sprintf("new Pods (%d of %d made)", updated, wanted)
	case all > updated:
		return "new Pods to be ready, and old ones to go"
	case available < wanted:
		return fmt.Sprintf("new Pods to be ready (%d of %d)", available, wanted)
	}
	return ""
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

func fromDeployment(d *appsv1.Deployment) liveWorkload {
	s := d.Status
	observed := s.ObservedGeneration >= d.Generation
	l := liveWorkload{Owner: inject.Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}, selector: d.Spec.Selector}
	l.pending = progress(observed, *d.Spec.Replicas, s.UpdatedReplicas, s.AvailableReplicas, s.Replicas)
	l.replicas = *d.Spec.Replicas
	l.hasOldPods = !observed || s.UpdatedReplicas < s.Replicas
	for _, condition := range s.Conditions {
		if observed && condition.Type == appsv1.DeploymentProgressing && condition.Reason == "ProgressDeadlineExceeded" {
			l.stuck = true
		}
	}
	if rolling := d.Spec.Strategy.RollingUpdate; rolling != nil {
		l.warning = warnOfMaxUnavailable(rolling.MaxUnavailable, l.replicas, false)
	} else if d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType && l.replicas > 0 {
		l.warning = "its strategy Recreate stops all of its Pods at once"
	}
	if d.Spec.Paused {
		l.obstacle = "it is paused; resume it with kubectl rollout resume, and run this again"
	}
	return l
}

func fromStatefulSet(set *appsv1.StatefulSet) liveWorkload {
	s, strategy := set.Status, set.Spec.UpdateStrategy
	l := liveWorkload{Owner: inject.Owner{Meta: &set.ObjectMeta, Template: &set.Spec.Template}, selector: set.Spec.Selector, claims: set.Spec.VolumeClaimTemplates}
	l.pending = progress(s.ObservedGeneration >= set.Generation, *set.Spec.Replicas, s.UpdatedReplicas, s.AvailableReplicas, s.Replicas)
	l.replicas = *set.Spec.Replicas
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		l.obstacle, l.isOnDelete = l.onDeleteAdvice(), true
	} else if r := strategy.RollingUpdate; r != nil && r.Partition != nil && *r.Partition > 0 {
		l.obstacle = "its partition holds some Pods back; lower that to 0, and run this again"
	}
	// A single Pod is always stopped before it is replaced, whatever the strategy.
	if rolling := strategy.RollingUpdate; rolling != nil && l.replicas > 1 {
		l.warning = warnOfMaxUnavailable(rolling.MaxUnavailable, l.replicas, false)
	}
	return l
}

func fromDaemonSet(d *appsv1.DaemonSet) liveWorkload {
	s := d.Status
	l := liveWorkload{Owner: inject.Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}, selector: d.Spec.Selector}
	l.pending = progress(s.ObservedGeneration >= d.Generation, s.DesiredNumberScheduled, s.UpdatedNumberScheduled, s.NumberAvailable, s.CurrentNumberScheduled)
	l.replicas = s.DesiredNumberScheduled
	l.hasMisscheduledPods = s.NumberMisscheduled > 0
	if d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		l.obstacle, l.isOnDelete = l.onDeleteAdvice(), true
	} else if rolling := d.Spec.UpdateStrategy.RollingUpdate; rolling != nil && l.replicas > 1 {
		l.warning = warnOfMaxUnavailable(rolling.MaxUnavailable, l.replicas, true)
	}
	return l
}
