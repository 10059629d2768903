package rollout

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

const (
	paused   = "it is paused; resume it with kubectl rollout resume, and run leasetune rollout again"
	onDelete = "its update strategy is OnDelete; delete its Pods, one at a time"
	undone   = "its owner undoes the revision that would restart it; run leasetune rollout with --evict"
	// firstRevision is the time at which a synctest bubble begins.
	firstRevision = "2000-01-01T00:00:00.000Z"
)

func newPodIsMissed(name string) string {
	return "its new Pod " + name + " does not have the policy's timers (main is Missed), so run leasetune doctor"
}

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// verdict is the answer of a decision. At most one field is set, and none if the restart may go ahead.
type verdict struct{ Pending, Obstacle, Failure, Error string }

func verdictOf(pending string, err error) verdict {
	switch {
	case err == nil:
		return verdict{Pending: pending}
	case isObstacle(err):
		return verdict{Pending: pending, Obstacle: err.Error()}
	case errors.As(err, &failure{}):
		return verdict{Pending: pending, Failure: err.Error()}
	}
	return verdict{Pending: pending, Error: err.Error()}
}

func edited[T any](object *T, edits ...func(*T)) *T {
	for _, edit := range edits {
		edit(object)
	}
	return object
}

func workloadOf(kind workload.Kind) workload.Workload {
	return workload.Workload{Namespace: "ns", Kind: kind, Name: "a"}
}

func objectMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "ns", Name: "a", UID: "a", Generation: 2, ResourceVersion: "7"}
}

// template asks for the default profile.
func template() corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{inject.ProfileKey: "default"}},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyAlways,
			Containers:    []corev1.Container{{Name: "main", Image: "csi-attacher:v4.10.0", Args: []string{"--leader-election"}}},
		},
	}
}

// deployment, statefulSet and daemonSet return workloads of one Pod, whose rollout is complete.
func deployment(edits ...func(*appsv1.Deployment)) *appsv1.Deployment {
	return edited(&appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: objectMeta(),
		Spec:   appsv1.DeploymentSpec{Replicas: new(int32(1)), Template: template()},
		Status: appsv1.DeploymentStatus{ObservedGeneration: 2, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1},
	}, edits...)
}

func statefulSet(edits ...func(*appsv1.StatefulSet)) *appsv1.StatefulSet {
	return edited(&appsv1.StatefulSet{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}, ObjectMeta: objectMeta(),
		Spec:   appsv1.StatefulSetSpec{Replicas: new(int32(1)), Template: template()},
		Status: appsv1.StatefulSetStatus{ObservedGeneration: 2, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1},
	}, edits...)
}

func daemonSet(edits ...func(*appsv1.DaemonSet)) *appsv1.DaemonSet {
	return edited(&appsv1.DaemonSet{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DaemonSet"}, ObjectMeta: objectMeta(),
		Spec:   appsv1.DaemonSetSpec{Template: template()},
		Status: appsv1.DaemonSetStatus{ObservedGeneration: 2, DesiredNumberScheduled: 1, CurrentNumberScheduled: 1, UpdatedNumberScheduled: 1, NumberAvailable: 1},
	}, edits...)
}

func pause(d *appsv1.Deployment)       { d.Spec.Paused = true }
func unobserved(d *appsv1.Deployment)  { d.Generation++ }
func unavailable(d *appsv1.Deployment) { d.Status.AvailableReplicas = 0 }
func surging(d *appsv1.Deployment)     { d.Status.Replicas++ }
func recreate(d *appsv1.Deployment)    { d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType }

func pastDeadline(d *appsv1.Deployment) {
	d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentProgressing, Reason: "ProgressDeadlineExceeded"}}
}

// annotated writes an annotation as if the webhook were down, so the template does not inherit it.
func annotated(key, value string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { metav1.SetMetaDataAnnotation(&d.ObjectMeta, key, value) }
}

// revised writes a revision, and passes it on to the template as the webhook does.
func revised(revision string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		annotated(inject.RevisionKey, revision)(d)
		switch value := inject.PlanWorkload(inject.Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}, builtIn.Policies).Patch[0].Value.(type) {
		case string:
			d.Spec.Template.Annotations["leasetune.io/inherited"] = value
		case map[string]string:
			d.Spec.Template.Annotations = value
		}
	}
}

func updateOnDelete(s *appsv1.StatefulSet) {
	s.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
}

// missedPod is a ready Pod of the Deployment, and has no timers.
func missedPod(name string, edits ...func(*corev1.Pod)) corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: template().ObjectMeta, Spec: template().Spec}
	pod.Namespace, pod.Name, pod.UID = "ns", name, types.UID(name)
	pod.Labels = map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: "hash"}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	ownedBy("apps/v1", "ReplicaSet", "a-hash")(pod)
	return *edited(pod, edits...)
}

// currentPod is like missedPod, and has the timers of the default profile.
func currentPod(name string, edits ...func(*corev1.Pod)) corev1.Pod {
	pod := missedPod(name, edits...)
	pod.Spec.Containers[0].Args = append(pod.Spec.Containers[0].Args,
		"--leader-election-lease-duration=75s", "--leader-election-renew-deadline=65s", "--leader-election-retry-period=5s")
	return pod
}

func unready(pod *corev1.Pod) { pod.Status.Conditions[0].Status = corev1.ConditionFalse }

func ownedBy(apiVersion, kind, name string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)}}
	}
}

// builtIn is a namespace without a policy or a label.
var builtIn = kube.Policies{}.For("ns")

// withPods returns a workload as it is read. A nil object stands for a workload of another kind.
func withPods(object runtime.Object, pods ...corev1.Pod) liveWorkload {
	live := liveWorkloadOf(object, builtIn)
	live.pods = pods
	return live
}
