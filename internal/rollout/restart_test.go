package rollout

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

func TestWhetherAWorkloadNeedsARevision(t *testing.T) {
	for name, tc := range map[string]struct {
		live                   liveWorkload
		isBegun, hasSameTimers bool
		want                   bool
		wantRefusal            verdict
	}{
		"its Pods have their timers":                  {live: withPods(deployment(), currentPod("p"))},
		"one of its Pods lacks its timers":            {live: withPods(deployment(), currentPod("p"), missedPod("q")), want: true},
		"its template lacks its annotations":          {live: withPods(deployment(annotated(inject.RevisionKey, "1"))), want: true},
		"its restart has given the Pods their timers": {live: withPods(deployment(unavailable), currentPod("p")), isBegun: true},
		"its restart is rolling out the same timers":  {live: withPods(deployment(surging), missedPod("p")), isBegun: true, hasSameTimers: true},
		"its restart is rolling out other timers":     {live: withPods(deployment(surging), missedPod("p")), isBegun: true, want: true},
		"its restart has ended without the timers":    {live: withPods(deployment(), missedPod("p")), isBegun: true, hasSameTimers: true, want: true},
		"it was paused after the plan was made":       {live: withPods(deployment(pause), missedPod("p")), wantRefusal: verdict{Obstacle: paused}},
		"it was paused during its restart": {
			live: withPods(deployment(pause), missedPod("p")), isBegun: true,
			wantRefusal: verdict{Error: "its restart has not succeeded, and " + paused + "; to give up on it, remove its annotation leasetune.io/rollout"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := needsRevision(tc.live, tc.isBegun, tc.hasSameTimers)
			expect(t, tc.want, got)
			expect(t, tc.wantRefusal, verdictOf("", err))
		})
	}
}

// revisionAnswers are those of a cluster in which a new revision gives the Deployment a Pod with its timers.
func revisionAnswers() (before, afterWrite answers) {
	next := deployment(revised(firstRevision))
	before = answers{
		"GET deployments/a": deployment(), "GET pods": podList(missedPod("old")),
		"PATCH deployments/a dry-run": next, "POST pods dry-run": currentPod("dry"), "PATCH deployments/a": next,
	}
	return before, answers{"GET deployments/a": next, "GET pods": podList(currentPod("new"))}
}

func leaseOf(holder string) coordinationv1.Lease {
	return coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "lease"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, LeaseDurationSeconds: new(int32(15))},
	}
}

func clusterPolicy(data map[string]string) corev1.ConfigMapList {
	return corev1.ConfigMapList{Items: []corev1.ConfigMap{{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: policy.ConfigMapName}, Data: data}}}
}

func TestARestartWritesItsRecordAndThenRemovesIt(t *testing.T) {
	before, after := revisionAnswers()
	writes := runCase{hasLease: true, answers: answers{"GET leases/lease": leaseOf("new")}, want: Restarted, wantWrites: 2}.run(t, before, after)
	expect(t, []string{
		`PATCH deployments/a {"metadata":{"annotations":{"leasetune.io/revision":"` + firstRevision + `","leasetune.io/rollout":` +
			`"{\"timers\":\"8a5edab282632443\",\"leases\":[{\"Namespace\":\"ns\",\"Name\":\"lease\"}],\"revision\":\"` + firstRevision + `\"}"},"resourceVersion":"7"}}`,
		`PATCH deployments/a {"metadata":{"annotations":{"leasetune.io/rollout":null}}}`,
	}, writes)
}

func TestARestartByRevision(t *testing.T) {
	const (
		policyChanged = "its policy has changed since the rollout began; run leasetune rollout again"
		refusedPod    = "in a dry run its new Pod is refused (exceeded quota); fix that, or restart the workload yourself"
		leftOut       = "the webhook's namespaceSelector leaves out its namespace; if you installed labelled-only, label the namespace; otherwise restart the workload yourself"
		rollBack      = "; " + patchAdvice
		settling      = "waiting for new Pods to stay ready"
		policies      = "GET /api/v1/configmaps"
		webhooks      = "GET /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
	)
	next := revised(firstRevision)
	begun := func(record string) *appsv1.Deployment { return deployment(annotated(inject.RolloutKey, record)) }
	notPassedOn := deployment(annotated(inject.RevisionKey, firstRevision))
	editedPolicy := clusterPolicy(map[string]string{"preset": "fast"})
	optedIn := metav1.ObjectMeta{Name: "ns", Labels: map[string]string{policy.InjectLabel: "enabled"}}
	onlyIfLabelled := func(name string) admissionv1.MutatingWebhook {
		return admissionv1.MutatingWebhook{Name: name, Rules: make([]admissionv1.RuleWithOperations, 1), NamespaceSelector: &metav1.LabelSelector{MatchLabels: optedIn.Labels}}
	}
	labelledOnly := admissionv1.MutatingWebhookConfigurationList{Items: []admissionv1.MutatingWebhookConfiguration{{
		Webhooks: []admissionv1.MutatingWebhook{onlyIfLabelled(kube.LabelledPodWebhook), onlyIfLabelled(kube.WorkloadWebhook)},
	}}}
	withoutProfile := func(d *appsv1.Deployment) { delete(d.Spec.Template.Annotations, inject.ProfileKey) }

	for name, tc := range map[string]runCase{
		"the new Pods stay ready": {want: Restarted, wantWrites: 2, wantProgress: []string{"restarting", settling, "done"}},
		"the strategy stops every Pod": {
			answers: answers{"GET deployments/a": deployment(recreate)},
			want:    Restarted, wantWrites: 2, wantProgress: []string{"restarting; its strategy Recreate stops all of its Pods at once", settling, "done"},
		},
		"the workload has no Pods, and its template lacks its annotations": {
			answers: answers{"GET deployments/a": deployment(annotated(inject.RevisionKey, "1")), "GET pods": podList()}, afterWrite: answers{"GET pods": podList()},
			hasLease: true, want: Restarted, wantWrites: 2, wantProgress: []string{"restarting", "done"},
		},
		"something else has given the Pods their timers": {answers: answers{"GET pods": podList(currentPod("new"))}, want: Current},
		"the workload is deleted before its turn":        {answers: answers{"GET deployments/a": inTurn{deployment(), nil}}, want: Deleted},
		"the workload is being deleted": {
			answers: answers{"GET deployments/a": deployment(func(d *appsv1.Deployment) { d.DeletionTimestamp = new(metav1.Now()) })}, want: Deleted,
		},
		"the workload is deleted during the wait": {afterWrite: answers{"GET deployments/a": nil}, want: Deleted, wantWrites: 1},

		"an earlier run's restart has succeeded since": {
			isRestarting: true, answers: answers{"GET deployments/a": begun("not JSON"), "GET pods": podList(currentPod("new"))},
			want: Restarted, wantWrites: 1, wantProgress: []string{"carrying on with its restart", settling, "done"},
		},
		"another run begins the restart at the same moment": {
			answers: answers{
				"PATCH deployments/a": inTurn{conflict, deployment()},
				"GET deployments/a":   inTurn{deployment(), deployment(), begun("{}")}, "GET pods": inTurn{podList(missedPod("old")), podList(currentPod("new"))},
			},
			want: Restarted, wantWrites: 1, wantProgress: []string{"carrying on with its restart", settling, "done"},
		},
		"another run has ended the restart after a conflict": {
			answers: answers{"PATCH deployments/a": conflict, "GET pods": inTurn{podList(missedPod("old")), podList(currentPod("new"))}}, want: Current,
		},
		"a refusal halts the run after an earlier run's restart": {
			isRestarting: true, answers: answers{"GET deployments/a": begun("{}"), "POST pods dry-run": denied}, want: Failed, wantMessage: refusedPod,
		},
		"an undone revision does not halt the run after an earlier run's restart": {
			isRestarting: true, answers: answers{"GET deployments/a": begun("{}"), "PATCH deployments/a dry-run": deployment()}, want: CannotRestart, wantMessage: undone,
		},
		"the record holds no Lease's name": {
			isRestarting: true, answers: answers{"GET deployments/a": begun(`{"leases":[{"Namespace":"x","Name":"\u001b[2J"}]}`), "GET pods": podList(currentPod("new"))},
			want: Failed, wantMessage: `its annotation leasetune.io/rollout holds "x/\x1b[2J", which is no Lease's name, so remove it` + rollBack,
		},

		"a dry run of the revision is denied": {
			answers: answers{"PATCH deployments/a dry-run": denied},
			want:    CannotRestart, wantMessage: "in a dry run its new revision is refused (exceeded quota); fix that, or restart the workload yourself",
		},
		"a dry run of the revision lacks permission": {answers: answers{"PATCH deployments/a dry-run": unauthorized}, want: Failed, wantMessage: askForPermission},
		"a dry run loses the revision":               {answers: answers{"PATCH deployments/a dry-run": deployment()}, want: CannotRestart, wantMessage: undone},
		"a dry run does not pass the revision on": {
			answers: answers{"PATCH deployments/a dry-run": notPassedOn},
			want:    Failed, wantMessage: "in a dry run the webhook does not pass its annotations on, so the workload is left alone; run leasetune doctor",
		},
		"the webhook leaves out the workload":   {answers: answers{"PATCH deployments/a dry-run": notPassedOn, webhooks: labelledOnly}, want: CannotRestart, wantMessage: leftOut},
		"the webhook leaves out the Pod":        {answers: answers{"POST pods dry-run": missedPod("dry"), webhooks: labelledOnly}, want: CannotRestart, wantMessage: leftOut},
		"a dry run of the Pod is denied":        {answers: answers{"POST pods dry-run": denied}, want: CannotRestart, wantMessage: refusedPod},
		"a dry run of the Pod lacks permission": {answers: answers{"POST pods dry-run": unauthorized}, want: Failed, wantMessage: askForPermission},
		"a dry run gives the Pod no timers": {
			answers: answers{"POST pods dry-run": missedPod("dry")},
			want:    Failed, wantMessage: "in a dry run its new Pod does not get the policy's timers (main is Missed), so the workload is left alone; run leasetune doctor",
		},
		"a dry run's Pod keeps the profile that another webhook gave it": {
			answers: answers{
				"PATCH deployments/a dry-run": deployment(next, unobserved, func(d *appsv1.Deployment) { d.Spec.Template.Annotations[inject.ProfileKey] = "fast" }),
				"POST pods dry-run":           currentPod("dry", func(pod *corev1.Pod) { pod.Annotations["leasetune.io/status"] = `{"profile":"default"}` }),
			},
			want: Restarted, wantWrites: 2,
		},
		"a rule selects a label that only a running Pod has": {
			answers: answers{
				policies:                 clusterPolicy(map[string]string{"rules.yaml": "- {namespaces: [ns], selector: {matchLabels: {role: leader}}, profile: openshift}"}),
				"GET /api/v1/namespaces": corev1.NamespaceList{Items: []corev1.Namespace{{ObjectMeta: optedIn}}},
				"GET deployments/a":      deployment(withoutProfile), "PATCH deployments/a dry-run": deployment(withoutProfile, next),
				"GET pods":          podList(currentPod("leader", func(pod *corev1.Pod) { pod.Annotations, pod.Labels["role"] = nil, "leader" })),
				"POST pods dry-run": currentPod("dry", func(pod *corev1.Pod) { pod.Annotations = nil }),
			},
			want: CannotRestart, wantMessage: "a rule selects its Pod leader by a label that a new Pod does not start with, so no restart can give it those timers; " +
				"select a label of the Pod template",
		},

		"the policy is edited before the restart": {answers: answers{policies: inTurn{corev1.ConfigMapList{}, editedPolicy}}, want: Failed, wantMessage: policyChanged},
		"the namespace is labelled before the restart": {
			answers: answers{"GET /api/v1/namespaces": inTurn{corev1.NamespaceList{}, corev1.NamespaceList{Items: []corev1.Namespace{{ObjectMeta: optedIn}}}}},
			want:    Failed, wantMessage: policyChanged,
		},
		"the policy is edited while a Pod is not ready": {
			afterWrite: answers{policies: editedPolicy, "GET deployments/a": deployment(next, unavailable)}, want: Failed, wantMessage: policyChanged, wantWrites: 1,
		},
		"the policy is edited just as the restart succeeds": {
			hasLease: true, afterWrite: answers{policies: editedPolicy, "GET leases/lease": leaseOf("new")}, want: Failed, wantMessage: policyChanged, wantWrites: 1,
		},
		"the policy cannot be read as the restart succeeds": {
			hasLease: true, afterWrite: answers{policies: down, "GET leases/lease": leaseOf("new")}, want: Failed, wantMessage: "etcd is down", wantWrites: 1,
		},

		"the owner undoes the revision, and the record is removed": {
			afterWrite: answers{"GET deployments/a": deployment(), "GET pods": podList(missedPod("old"))},
			want:       CannotRestart, wantMessage: undone, wantWrites: 2, wantProgress: []string{"restarting"},
		},
		"the new Pod is never ready": {
			afterWrite: answers{"GET deployments/a": deployment(next, unavailable)},
			want:       Failed, wantMessage: "after 7s it still waits for new Pods to be ready (0 of 1)" + rollBack, wantWrites: 1,
		},
		"the new Pod is unready for a moment, and must settle anew": {
			afterWrite: answers{"GET deployments/a": inTurn{deployment(next), deployment(next), deployment(next), deployment(next), deployment(next, unavailable), deployment(next)}},
			want:       Failed, wantMessage: "after 7s it still waits for new Pods to stay ready" + rollBack, wantWrites: 1,
		},
		"the new Pod crashes": {
			afterWrite: answers{"GET pods": podList(currentPod("new", crashing)), "GET pods/new/log": 42},
			want:       Failed, wantWrites: 1,
			wantMessage: `its new Pod new is in CrashLoopBackOff, since the container main ends with 2 (Error), and its last words are "42"` + rollBack,
		},
		"the new Pod crashes, and its log cannot be read": {
			afterWrite: answers{"GET pods": podList(currentPod("new", crashing)), "GET pods/new/log": unauthorized},
			want:       Failed, wantMessage: "its new Pod new is in CrashLoopBackOff, since the container main ends with 2 (Error)" + rollBack, wantWrites: 1,
		},
		"only Pods that are old or lack the timers crash": {
			afterWrite: answers{
				"GET deployments/a": inTurn{deployment(next, surging), deployment(next)},
				"GET pods":          inTurn{podList(currentPod("old", crashing), missedPod("other", crashing)), podList(currentPod("new"))},
			},
			want: Restarted, wantWrites: 2,
		},
		"the record cannot be removed": {afterWrite: answers{"PATCH deployments/a": down}, want: Failed, wantMessage: "etcd is down", wantWrites: 1},
		"the API server is down for a moment": {
			afterWrite: answers{"GET deployments/a": inTurn{down, deployment(next)}},
			want:       Restarted, wantWrites: 2, wantProgress: []string{"restarting", "waiting for the API server (etcd is down)", settling, "done"},
		},

		"the new Pod takes the Lease": {
			hasLease: true, afterWrite: answers{"GET leases/lease": inTurn{leaseOf("old"), leaseOf("old"), leaseOf("new")}},
			want: Restarted, wantWrites: 2, wantProgress: []string{"restarting", "waiting for a new Pod to hold the Lease ns/lease", "done"},
		},
		"the old Lease lengthens the wait by its takeover": {
			hasLease: true, afterWrite: answers{"GET leases/lease": leaseOf("old")},
			want: Failed, wantMessage: "after 22s it still waits for a new Pod to hold the Lease ns/lease" + rollBack, wantWrites: 1,
		},
		"the Lease is gone": {hasLease: true, want: Failed, wantMessage: "after 7s it still waits for a new Pod to hold the Lease ns/lease" + rollBack, wantWrites: 1},
		"reading the Lease lacks permission": {
			hasLease: true, afterWrite: answers{"GET leases/lease": unauthorized}, want: Failed, wantMessage: askForPermission + rollBack, wantWrites: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := revisionAnswers()
			tc.run(t, before, after)
		})
	}
}
