package rollout

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/leasetune/leasetune/policy/inject"
)

func TestWhichStrategiesStopEveryReplica(t *testing.T) {
	rollingDeployment := func(replicas int32, maxUnavailable string) runtime.Object {
		return deployment(func(d *appsv1.Deployment) {
			d.Spec.Replicas = &replicas
			d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.Parse(maxUnavailable))}
		})
	}
	rollingStatefulSet := func(replicas int32, maxUnavailable string) runtime.Object {
		return statefulSet(func(s *appsv1.StatefulSet) {
			s.Spec.Replicas = &replicas
			s.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: new(intstr.Parse(maxUnavailable))}
		})
	}
	rollingDaemonSet := func(nodes int32, maxUnavailable string) *appsv1.DaemonSet {
		return daemonSet(func(d *appsv1.DaemonSet) {
			d.Status.DesiredNumberScheduled = nodes
			d.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxUnavailable: new(intstr.Parse(maxUnavailable))}
		})
	}
	for name, tc := range map[string]struct {
		workload runtime.Object
		want     string
	}{
		"a Deployment with the default strategy":    {workload: rollingDeployment(1, "25%")},
		"a Deployment that keeps one of three":      {workload: rollingDeployment(3, "2")},
		"a Deployment that keeps none":              {workload: rollingDeployment(2, "2"), want: "its maxUnavailable of 2 stops all of its Pods at once"},
		"a Deployment that is scaled to zero":       {workload: rollingDeployment(0, "100%")},
		"a Deployment whose share is rounded down":  {workload: rollingDeployment(2, "60%")},
		"a Deployment with Recreate":                {workload: deployment(recreate), want: "its strategy Recreate stops all of its Pods at once"},
		"a Deployment with Recreate and no replica": {workload: deployment(recreate, func(d *appsv1.Deployment) { *d.Spec.Replicas = 0 })},
		"a StatefulSet of one Pod":                  {workload: rollingStatefulSet(1, "1")},
		"a StatefulSet that keeps none":             {workload: rollingStatefulSet(3, "100%"), want: "its maxUnavailable of 100% stops all of its Pods at once"},
		"a DaemonSet with the default strategy":     {workload: rollingDaemonSet(3, "1")},
		"a DaemonSet on one node":                   {workload: rollingDaemonSet(1, "1")},
		"a DaemonSet whose share is rounded up":     {workload: rollingDaemonSet(2, "60%"), want: "its maxUnavailable of 60% stops all of its Pods at once"},
		"a StatefulSet with Recreate": {
			workload: statefulSet(func(s *appsv1.StatefulSet) { s.Spec.UpdateStrategy.Type = appsv1.RecreateStatefulSetStrategyType }),
			want:     "its strategy Recreate stops all of its Pods at once",
		},
		"a DaemonSet that no longer rolls": {workload: edited(rollingDaemonSet(2, "2"), func(d *appsv1.DaemonSet) {
			d.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType
		})},
	} {
		t.Run(name, func(t *testing.T) { expect(t, tc.want, withPods(tc.workload).warning) })
	}
}

func TestWhatAWorkloadsControllerWaitsFor(t *testing.T) {
	for name, tc := range map[string]struct {
		workload runtime.Object
		want     string
	}{
		"a complete Deployment":       {workload: deployment()},
		"a complete StatefulSet":      {workload: statefulSet()},
		"a complete DaemonSet":        {workload: daemonSet()},
		"an unobserved generation":    {workload: deployment(unobserved), want: "Kubernetes to start the rollout"},
		"an old Pod beside a new one": {workload: deployment(surging), want: "new Pods to be ready, and old ones to go"},
		"an unavailable new Pod":      {workload: deployment(unavailable), want: "new Pods to be ready (0 of 1)"},
		"a StatefulSet that lacks new Pods": {
			workload: statefulSet(func(s *appsv1.StatefulSet) { *s.Spec.Replicas = 3 }), want: "new Pods (1 of 3 made)",
		},
		"a DaemonSet that lacks a Pod on a node": {
			workload: daemonSet(func(d *appsv1.DaemonSet) { d.Status.DesiredNumberScheduled = 2 }), want: "new Pods (1 of 2 made)",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, tc.want, withPods(tc.workload).pendingUpdate()) })
	}
}

func TestWhichContainersAreBehind(t *testing.T) {
	// The template names another profile than the Pod, as when another webhook chooses the profile of each new Pod.
	asksForFast := func(d *appsv1.Deployment) { d.Spec.Template.Annotations[inject.ProfileKey] = "fast" }
	admitted := currentPod("p", func(pod *corev1.Pod) { pod.Annotations["leasetune.io/status"] = `{"profile":"default"}` })
	for name, tc := range map[string]struct {
		workload runtime.Object
		pod      corev1.Pod
		want     string
	}{
		"a Pod with its timers":                 {workload: deployment(), pod: currentPod("p")},
		"a Pod without timers":                  {workload: deployment(), pod: missedPod("p"), want: "main is Missed"},
		"a Pod of another kind with its timers": {pod: currentPod("p")},
		"a Pod of another kind with two programs without timers": {
			pod: missedPod("p", func(pod *corev1.Pod) {
				pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "second", Image: "csi-resizer:v1.14.0", Args: []string{"--leader-election"}})
			}),
			want: "main is Missed, second is Missed",
		},
		"a Pod that may be of an older template is judged by the current one": {workload: deployment(asksForFast, surging), pod: admitted, want: "main is Stale"},
		"a Pod of the current template keeps the profile of its admission":    {workload: deployment(asksForFast), pod: admitted},
		"a Pod of the current template need not be available to keep its profile": {
			workload: deployment(asksForFast, unavailable), pod: admitted,
		},
		"a Pod of the first generation is of the current template": {
			workload: deployment(asksForFast, func(d *appsv1.Deployment) { d.Generation, d.Status = 1, appsv1.DeploymentStatus{} }), pod: admitted,
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, tc.want, withPods(tc.workload).containersBehind(tc.pod)) })
	}
}
