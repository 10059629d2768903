package rollout

import (
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

func notReady(pod string) string {
	return "its Pod " + pod + " is not ready, so none is evicted; fix or delete that Pod, and run leasetune rollout again"
}

func TestWhichDisruptionHoldsUpAnEviction(t *testing.T) {
	ownRollout := verdict{Pending: "its own rollout to end"}
	for name, tc := range map[string]struct {
		live       liveWorkload
		wanted     int
		hasEvicted bool
		want       verdict
	}{
		"every Pod is there and ready":              {live: withPods(deployment(), missedPod("p")), wanted: 1},
		"a Deployment has an unobserved generation": {live: withPods(deployment(unobserved), missedPod("p")), wanted: 1, want: ownRollout},
		"a Deployment is replacing its Pods":        {live: withPods(deployment(surging), missedPod("p")), wanted: 1, want: ownRollout},
		"a new Deployment is replacing Pods that it adopted": {
			live: withPods(deployment(surging, func(d *appsv1.Deployment) { d.Generation = 1 }), missedPod("p")), wanted: 1, want: ownRollout,
		},
		"a StatefulSet with OnDelete has Pods of an old template": {
			live: withPods(statefulSet(updateOnDelete, func(s *appsv1.StatefulSet) { s.Status.UpdatedReplicas = 0 }), missedPod("p")), wanted: 1,
		},
		"a Pod is terminating":            {live: liveWorkload{terminatingPod: "p"}, want: verdict{Pending: "the Pod p to be gone"}},
		"a Pod is missing":                {live: withPods(nil, missedPod("p")), wanted: 2, want: verdict{Pending: "its missing Pods (1 of 2 exist)"}},
		"a Pod without timers is unready": {live: withPods(nil, missedPod("p"), missedPod("q", unready)), wanted: 2, want: verdict{Obstacle: notReady("q")}},
		"a Pod without timers is unready after an eviction": {
			live: withPods(nil, missedPod("p", unready)), wanted: 1, hasEvicted: true, want: verdict{Pending: "the Pod p to be ready"},
		},
		"a Pod with the timers is unready": {
			live: withPods(nil, missedPod("p", unready), currentPod("q", unready)), wanted: 2, want: verdict{Pending: "the Pod q to be ready"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, tc.want, verdictOf(pendingDisruption(tc.live, tc.wanted, tc.hasEvicted)))
		})
	}
}

func TestWhenAnEvictedPodIsReplaced(t *testing.T) {
	waits := verdict{Pending: "a new Pod to be ready in place of victim"}
	for name, tc := range map[string]struct {
		pods []corev1.Pod
		want verdict
	}{
		"there is no new Pod":                      {pods: []corev1.Pod{missedPod("old")}, want: waits},
		"one of two new Pods is unready":           {pods: []corev1.Pod{currentPod("new"), currentPod("newer", unready)}, want: waits},
		"the new Pod is ready beside an old one":   {pods: []corev1.Pod{missedPod("old", unready), currentPod("new")}},
		"the new Pod is unready and has no timers": {pods: []corev1.Pod{missedPod("new", unready)}, want: verdict{Failure: newPodIsMissed("new")}},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, tc.want, verdictOf(pendingReplacement(withPods(nil, tc.pods...), []types.UID{"old", "victim"}, "victim")))
		})
	}
}

func TestARestartByEviction(t *testing.T) {
	const (
		eviction     = "POST pods/old/eviction"
		rollBack     = "; " + evictAdvice
		settling     = "waiting for new Pods to stay ready"
		notRecreated = `nothing is sure to create its Pod old again, so it is not evicted; replace it through its "ReplicaSet"`
		showsNothing = `the controller of its Pod old has no spec.replicas and spec.template to show what would replace it, ` +
			`so it is not evicted; replace it through its "ReplicaSet"`
	)
	ofSet, ofStatefulSet, ofDaemonSet := ownedBy("apps/v1", "ReplicaSet", "a"), ownedBy("apps/v1", "StatefulSet", "a"), ownedBy("apps/v1", "DaemonSet", "a")
	replicaSet := func(edits ...func(*appsv1.ReplicaSet)) *appsv1.ReplicaSet {
		return edited(&appsv1.ReplicaSet{ObjectMeta: objectMeta(), Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(1)), Template: template()}}, edits...)
	}
	wantsTwo := replicaSet(func(s *appsv1.ReplicaSet) { *s.Spec.Replicas = 2 })
	served := func(resources ...metav1.APIResource) metav1.APIResourceList {
		return metav1.APIResourceList{APIResources: resources}
	}
	scalable := func(name, kind string) metav1.APIResourceList {
		return served(metav1.APIResource{Name: name + "/status", Kind: kind}, metav1.APIResource{Name: name, Kind: kind}, metav1.APIResource{Name: name + "/scale", Kind: "Scale"})
	}
	onDeleteDaemonSet := func(misscheduled int32) answers {
		return answers{
			"GET /apis/apps/v1": served(metav1.APIResource{Name: "daemonsets", Kind: "DaemonSet"}), "GET pods": podList(missedPod("old", ofDaemonSet)),
			"POST pods dry-run": currentPod("dry", ofDaemonSet),
			"GET daemonsets/a": daemonSet(func(d *appsv1.DaemonSet) {
				d.Spec.UpdateStrategy.Type, d.Status.NumberMisscheduled = appsv1.OnDeleteDaemonSetStrategyType, misscheduled
			}),
		}
	}
	old, sibling, successor := missedPod("old", ofSet), missedPod("sibling", ofSet), currentPod("new", ofSet)
	// The Pods are read for the template, for the wait, and after the dry run. Then comes the eviction.
	replacedMeanwhile := inTurn{podList(old), podList(old), podList(old), podList(successor)}
	overBudget := refusal(http.StatusTooManyRequests, "over budget")
	usual := answers{
		"GET /apis/apps/v1": scalable("replicasets", "ReplicaSet"), "GET replicasets/a": replicaSet(),
		"GET pods": podList(old), "GET pods metadata": metadataOf(old, sibling),
		"POST pods dry-run": currentPod("dry", ofSet), eviction: metav1.Status{}, "POST pods/sibling/eviction": metav1.Status{},
	}

	for name, tc := range map[string]runCase{
		"the successor stays ready": {want: Restarted, wantWrites: 1, wantProgress: []string{"evicting old", settling, "done"}},
		"the successor must stay ready though it holds the Lease": {
			hasLease: true, afterWrite: answers{"GET leases/lease": inTurn{leaseOf("old"), leaseOf("old"), leaseOf("new")}},
			want: Restarted, wantWrites: 1, wantProgress: []string{"evicting old", "waiting for a new Pod to hold the Lease ns/lease", settling, "done"},
		},
		"something else has given the Pods their timers": {answers: answers{"GET pods": podList(successor)}, want: Current, wantProgress: []string{"done"}},
		"no successor comes, so the sibling stays": {
			answers: answers{"GET pods": podList(old, sibling), "GET replicasets/a": wantsTwo}, afterWrite: answers{"GET pods": podList(sibling)},
			want: Failed, wantMessage: "after 7s it still waits for a new Pod to be ready in place of old" + rollBack, wantWrites: 1,
		},
		"the controller wants more Pods than exist": {
			answers: answers{"GET replicasets/a": wantsTwo}, want: Failed, wantMessage: "after 7s it still waits for its missing Pods (1 of 2 exist)" + rollBack,
		},
		"the Pod was created after the run began": {answers: answers{"GET pods metadata": metadataOf()}, want: Failed, wantMessage: newPodIsMissed("old")},
		"the Pod turns unready during the dry run": {
			answers: answers{"GET pods": inTurn{podList(old), podList(old), podList(missedPod("old", ofSet, unready))}}, want: CannotRestart, wantMessage: notReady("old"),
		},
		"the Pods cannot be read at first": {answers: answers{"GET pods": down}, want: Failed, wantMessage: "etcd is down"},
		"the Pods cannot be read after the dry run": {
			answers: answers{"GET pods": inTurn{podList(old), podList(old), down}}, want: Failed, wantMessage: "etcd is down",
		},
		"a Pod goes missing during the dry run": {
			answers: answers{"GET pods": inTurn{podList(old, sibling), podList(old, sibling), podList(old)}, "GET replicasets/a": wantsTwo},
			want:    Failed, wantMessage: "for 2s its Pod old could not be evicted, since it waits for its missing Pods (1 of 2 exist)",
		},

		"the budget allows the eviction at the second try": {
			answers: answers{eviction: inTurn{overBudget, metav1.Status{}}},
			want:    Restarted, wantWrites: 1, wantProgress: []string{"evicting old", "waiting for its disruption budget", settling, "done"},
		},
		"the budget never allows the eviction": {
			answers: answers{eviction: overBudget}, wantProgress: []string{"evicting old", "waiting for its disruption budget"},
			want: CannotRestart, wantMessage: "for 2s its Pod old could not be evicted (over budget); allow a disruption, and run leasetune rollout again",
		},
		"the Pod is gone already":              {answers: answers{eviction: nil, "GET pods": replacedMeanwhile}, want: Restarted, wantProgress: []string{"evicting old", settling, "done"}},
		"another Pod has taken the Pod's name": {answers: answers{eviction: conflict, "GET pods": replacedMeanwhile}, want: Restarted, wantProgress: []string{"evicting old", settling, "done"}},
		"the eviction is denied": {
			answers: answers{eviction: denied}, want: CannotRestart, wantMessage: "the eviction of its Pod old is refused (exceeded quota); fix that, or restart the workload yourself",
		},
		"the Pod has two budgets": {
			answers: answers{eviction: refusal(http.StatusInternalServerError, "two budgets")},
			want:    CannotRestart, wantMessage: "the eviction of its Pod old is refused (two budgets); fix that, or restart the workload yourself",
		},
		"the eviction lacks permission": {answers: answers{eviction: unauthorized}, want: Failed, wantMessage: askForPermission},

		"the controller's group is not served": {answers: answers{"GET /apis/apps/v1": nil}, want: CannotRestart, wantMessage: notRecreated},
		"the controller's kind is not served":  {answers: answers{"GET /apis/apps/v1": scalable("others", "Other")}, want: CannotRestart, wantMessage: notRecreated},
		"the controller cannot be scaled": {
			answers: answers{"GET /apis/apps/v1": served(metav1.APIResource{Name: "replicasets", Kind: "ReplicaSet"})}, want: CannotRestart, wantMessage: notRecreated,
		},
		"the Pod is meant to end": {
			answers: answers{"GET pods": podList(missedPod("old", ofSet, func(pod *corev1.Pod) { pod.Spec.RestartPolicy = corev1.RestartPolicyNever }))},
			want:    CannotRestart, wantMessage: notRecreated,
		},
		"the controller is gone": {answers: answers{"GET replicasets/a": nil}, want: CannotRestart, wantMessage: notRecreated},
		"the controller goes just before the dry run": {
			answers: answers{"GET replicasets/a": inTurn{replicaSet(), nil}}, want: CannotRestart, wantMessage: notRecreated,
		},
		"the controller is being deleted": {
			answers: answers{"GET replicasets/a": replicaSet(func(s *appsv1.ReplicaSet) { s.DeletionTimestamp = new(metav1.Now()) })}, want: CannotRestart, wantMessage: notRecreated,
		},
		"another controller has taken the controller's name": {
			answers: answers{"GET replicasets/a": replicaSet(func(s *appsv1.ReplicaSet) { s.UID = "other" })}, want: CannotRestart, wantMessage: notRecreated,
		},
		"the controller has no replica count": {
			answers: answers{"GET replicasets/a": replicaSet(func(s *appsv1.ReplicaSet) { s.Spec.Replicas = nil })}, want: CannotRestart, wantMessage: showsNothing,
		},
		"the controller has no template": {
			answers: answers{"GET replicasets/a": replicaSet(func(s *appsv1.ReplicaSet) { s.Spec.Template = corev1.PodTemplateSpec{} })}, want: CannotRestart, wantMessage: showsNothing,
		},
		"reading the controller lacks permission": {answers: answers{"GET replicasets/a": unauthorized}, want: CannotRestart, wantMessage: askForPermission},
		"the controller cannot be read": {
			answers: answers{"GET replicasets/a": down}, want: Failed, wantMessage: "after 7s it still waits for the API server (etcd is down)" + rollBack,
		},
		"discovery lacks permission": {answers: answers{"GET /apis/apps/v1": unauthorized}, want: Failed, wantMessage: askForPermission + rollBack},
		"the controller is of the core group": {
			kind: "ReplicationController",
			answers: answers{
				"GET /api/v1": scalable("replicationcontrollers", "ReplicationController"), "GET replicationcontrollers/a": replicaSet(),
				"GET pods": podList(missedPod("old", ownedBy("v1", "ReplicationController", "a"))),
			},
			afterWrite: answers{"GET pods": podList(currentPod("new", ownedBy("v1", "ReplicationController", "a")))},
			want:       Restarted, wantWrites: 1,
		},

		"the successor would be refused": {
			answers: answers{"POST pods dry-run": denied},
			want:    CannotRestart, wantMessage: "in a dry run its new Pod is refused (exceeded quota); fix that, or restart the workload yourself",
		},
		"the successor would have another ServiceAccount": {
			answers: answers{"POST pods dry-run": currentPod("dry", ofSet, func(pod *corev1.Pod) { pod.Spec.ServiceAccountName = "other" })},
			want:    CannotRestart,
			wantMessage: "evicting its Pod old would change more than the timers: the field spec.serviceAccountName; " +
				"to roll that out too, delete its Pods, one at a time",
		},
		"a DaemonSet needs no scale subresource": {
			kind: workload.DaemonSet, answers: onDeleteDaemonSet(0), afterWrite: answers{"GET pods": podList(currentPod("new", ofDaemonSet))}, want: Restarted, wantWrites: 1,
		},
		"a DaemonSet has a misscheduled Pod": {
			kind: workload.DaemonSet, answers: onDeleteDaemonSet(1),
			want: CannotRestart, wantMessage: "it has Pods on nodes where it would not create them again, so none is evicted; see its tolerations and node selector",
		},
		"an OnDelete template that lacks its annotations is written first": {
			kind: workload.StatefulSet,
			answers: answers{
				"GET statefulsets/a":   statefulSet(updateOnDelete, func(s *appsv1.StatefulSet) { s.Annotations = map[string]string{inject.RevisionKey: "1"} }),
				"PATCH statefulsets/a": statefulSet(),
			},
			afterWrite: answers{"GET pods": podList(currentPod("new", ofStatefulSet))},
			want:       Current, wantWrites: 1,
		},
		"a Deployment's owner undoes the revision": {
			kind: workload.Deployment,
			answers: answers{
				"GET deployments/a": deployment(), "PATCH deployments/a dry-run": deployment(), "GET pods": podList(missedPod("old")),
				"GET replicasets/a-hash": replicaSet(func(s *appsv1.ReplicaSet) { s.UID = "a-hash" }),
			},
			afterWrite: answers{"GET pods": podList(currentPod("new"))},
			want:       Restarted, wantWrites: 1, wantProgress: []string{"its owner undoes the revision", "evicting old", settling, "done"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tc.evict = true
			if tc.kind == "" {
				tc.kind = "ReplicaSet"
			}
			tc.run(t, usual, answers{"GET pods": podList(successor)})
		})
	}
}
