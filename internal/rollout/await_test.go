package rollout

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	goBack      = "to go back, restore the policy and run leasetune rollout again, or opt it out with"
	patchAdvice = goBack + `: kubectl patch deployment/a -n ns -p '{"spec":{"template":{"metadata":{"annotations":{"leasetune.io/profile":"none"}}}}}'`
	evictAdvice = goBack + " a rule that has profile: none, or with leasetune.io/profile: none on its Pods"
)

func TestHowToRollBack(t *testing.T) {
	for name, tc := range map[string]struct {
		live       liveWorkload
		isEvicting bool
		want       string
	}{
		"the template names a profile": {live: withPods(deployment()), want: patchAdvice},
		"the template names no profile": {
			live: withPods(deployment(func(d *appsv1.Deployment) { d.Spec.Template.Annotations = nil })),
			want: goBack + ": kubectl annotate deployment/a -n ns --overwrite leasetune.io/profile=none",
		},
		"the Pods are evicted": {isEvicting: true, want: evictAdvice},
	} {
		t.Run(name, func(t *testing.T) { expect(t, tc.want, rollbackAdvice(tc.live, tc.isEvicting)) })
	}
}

func TestWhatARevisionWaitsFor(t *testing.T) {
	ours := revised("2")
	for name, tc := range map[string]struct {
		live     liveWorkload
		revision string
		want     verdict
	}{
		"the new Pods are ready with their timers": {live: withPods(deployment(ours), currentPod("p")), revision: "2"},
		"an old Pod is left": {
			live: withPods(deployment(ours, surging), missedPod("p")), revision: "2", want: verdict{Pending: "new Pods to be ready, and old ones to go"},
		},
		"a new Pod lacks its timers":                              {live: withPods(deployment(ours), currentPod("p"), missedPod("q")), revision: "2", want: verdict{Failure: newPodIsMissed("q")}},
		"the revision has been removed":                           {live: withPods(deployment(), missedPod("p")), revision: "2", want: verdict{Obstacle: undone}},
		"an older revision is back":                               {live: withPods(deployment(revised("1"), unobserved), missedPod("p")), revision: "2", want: verdict{Obstacle: undone}},
		"the revision was removed after it had replaced the Pods": {live: withPods(deployment(), currentPod("p")), revision: "2"},
		"a later run has written its revision": {
			live: withPods(deployment(revised("3"), unobserved), missedPod("p")), revision: "2", want: verdict{Pending: "Kubernetes to start the rollout"},
		},
		"the record names no revision": {live: withPods(deployment(unobserved), missedPod("p")), want: verdict{Pending: "Kubernetes to start the rollout"}},
		"the progress deadline has passed": {
			live: withPods(deployment(ours, unavailable, pastDeadline)), revision: "2",
			want: verdict{Failure: "it has passed its progress deadline, waiting for new Pods to be ready (0 of 1)"},
		},
		"the progress deadline was that of an earlier generation": {
			live: withPods(deployment(ours, unobserved, pastDeadline)), revision: "2", want: verdict{Pending: "Kubernetes to start the rollout"},
		},
		"the Pods became ready after the progress deadline": {live: withPods(deployment(ours, pastDeadline), currentPod("p")), revision: "2"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, tc.want, verdictOf(pendingRollout(tc.live, tc.revision))) })
	}
}

func TestWhenReadyPodsHaveSettled(t *testing.T) {
	restartedOnce := []corev1.ContainerStatus{{RestartCount: 1}}
	for name, tc := range map[string]struct {
		later []corev1.Pod
		after time.Duration
		want  bool
	}{
		"a Pod has been ready for 4s":     {later: []corev1.Pod{{}}, after: 4 * time.Second},
		"a Pod has been ready for 5s":     {later: []corev1.Pod{{}}, after: 5 * time.Second, want: true},
		"a container has restarted":       {later: []corev1.Pod{{Status: corev1.PodStatus{ContainerStatuses: restartedOnce}}}, after: time.Minute},
		"a native sidecar has restarted":  {later: []corev1.Pod{{Status: corev1.PodStatus{InitContainerStatuses: restartedOnce}}}, after: time.Minute},
		"the workload has no Pods at all": {want: true},
	} {
		t.Run(name, func(t *testing.T) {
			var ready readySpell
			start := time.Unix(1000, 0)
			expect(t, false, ready.hasSettled([]corev1.Pod{{}}, start))
			expect(t, tc.want, ready.hasSettled(tc.later, start.Add(tc.after)))
		})
	}
}
