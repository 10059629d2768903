package doctor

import (
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

const (
	noAnswer = "FAIL the API server did not get an answer from the webhook; fix the checks above, " +
		"or else let the API server reach the webhook's port, and check that no selector leaves out the namespace"
	noneIsLabelled = "ok this check is skipped, since no namespace that was looked at is labelled leasetune.io/inject=enabled"
	tryAnother     = "FAIL exceeded quota; try another namespace, with -n"
)

var overQuota = refusal{code: http.StatusForbidden, message: "exceeded quota"}

// admittedPod returns the probe's Pod with the webhook's status. It is given a lease duration, a renew deadline and a
// retry period, or no timers at all.
func admittedPod(durations ...string) corev1.Pod {
	pod := corev1.Pod{ObjectMeta: probeMeta(), Spec: probeTemplate().Spec}
	pod.Annotations["leasetune.io/status"] = "{}"
	flags := []string{"--leader-election-lease-duration=", "--leader-election-renew-deadline=", "--leader-election-retry-period="}
	for i, duration := range durations {
		pod.Spec.Containers[0].Args = append(pod.Spec.Containers[0].Args, flags[i]+duration)
	}
	return pod
}

func admittedDeployment() appsv1.Deployment {
	d := appsv1.Deployment{ObjectMeta: probeMeta(), Spec: appsv1.DeploymentSpec{Template: probeTemplate()}}
	patch := inject.PlanWorkload(inject.Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}, kube.Policies{}.For("default").Policies).Patch
	d.Spec.Template.Annotations = patch[0].Value.(map[string]string)
	return d
}

// refusedByWebhook returns the webhook's answer to the probe's policy. A webhook that is too old sends no digest.
func refusedByWebhook(digest string) refusal {
	answer := refusal{code: http.StatusUnprocessableEntity, message: `denied the request: preset "leasetune-doctor" is not a preset`}
	if digest != "" {
		answer.warning = policy.CatalogKey + "=" + digest
	}
	return answer
}

func TestWhereTheDryRunsGo(t *testing.T) {
	onlyLabelled := answers{listMutating: mutating(labelledOnly)}
	for name, tc := range map[string]struct {
		answers         answers
		want            string
		wantWorthTrying bool
	}{
		"without labelled-only they go where they were asked to":      {answers: answers{listNamespaces: namespaces("a")}, want: "asked", wantWorthTrying: true},
		"with labelled-only they stay in a labelled namespace":        {answers: onlyLabelled.with(answers{listNamespaces: namespaces("a", "asked")}), want: "asked", wantWorthTrying: true},
		"with labelled-only they move to the first labelled one":      {answers: onlyLabelled.with(answers{listNamespaces: namespaces("b", "a")}), want: "a", wantWorthTrying: true},
		"with labelled-only and no label they are not worth trying":   {answers: onlyLabelled, want: "asked"},
		"with labelled-only and unknown labels they are worth trying": {answers: onlyLabelled.with(answers{listNamespaces: unauthorized}), want: "asked", wantWorthTrying: true},
	} {
		t.Run(name, func(t *testing.T) {
			namespace, isWorthTrying := factsOf(t, tc.answers, "").probeNamespace("asked")
			expect(t, tc.want, namespace)
			expect(t, tc.wantWorthTrying, isWorthTrying)
		})
	}
}

func TestTheDryRunOfAPod(t *testing.T) {
	fast := admittedPod("6s", "4s", "1s")
	inDefault := func(data map[string]string) corev1.ConfigMapList { return policies(policyIn("default", data)) }
	testCheck(t, "dry-run-pod", map[string]checkCase{
		"the Pod gets the built-in timers":          {want: "ok a test Pod of csi-attacher in the namespace default gets 75s/65s/5s"},
		"the Pod gets the timers of its namespace":  {answers: answers{createPod: fast, listPolicies: inDefault(map[string]string{"preset": "fast"})}, want: "ok a test Pod of csi-attacher in the namespace default gets 6s/4s/1s"},
		"any timers do if the policies are unknown": {answers: answers{createPod: fast, listPolicies: unauthorized}, want: "ok a test Pod of csi-attacher in the namespace default gets 6s/4s/1s"},
		"the Pod gets the timers of another policy": {
			answers: answers{createPod: fast}, want: "FAIL a Pod gets 6s/4s/1s, which is not what built-in says; pass the webhook's own --policy-namespace",
		},
		"the Pod is admitted without timers": {
			answers: answers{createPod: admittedPod()}, want: "FAIL the webhook answers, and sets no timers; see whether it is ready, and read its log",
		},
		"the Pod is skipped for an invalid policy": {
			answers: answers{createPod: admittedPod(), listPolicies: inDefault(map[string]string{"leaseDuration": "60"})},
			want:    `FAIL the webhook answers, and skips the Pod: default/leasetune-policy: leaseDuration "60" has no unit; write 60s`,
		},
		"the Pod comes back as it was sent":       {answers: answers{createPod: corev1.Pod{ObjectMeta: probeMeta(), Spec: probeTemplate().Spec}}, want: noAnswer},
		"admission refuses the Pod":               {answers: answers{createPod: overQuota}, want: tryAnother},
		"the user may not create a Pod":           {answers: answers{createPod: unauthorized}, want: "FAIL " + askForPermission},
		"labelled-only has no labelled namespace": {answers: answers{listMutating: mutating(labelledOnly)}, want: noneIsLabelled},
		"labelled-only moves the Pod to a labelled namespace": {
			answers: answers{listMutating: mutating(labelledOnly), listNamespaces: namespaces("team"), "POST team/pods": admittedPod("75s", "65s", "5s")},
			want:    "ok a test Pod of csi-attacher in the namespace team gets 75s/65s/5s",
		},
	})
}

func TestTheDryRunOfADeployment(t *testing.T) {
	testCheck(t, "dry-run-workload", map[string]checkCase{
		"the template inherits the annotation":     {want: "ok a Deployment passes its annotation on to its Pods"},
		"the Deployment comes back as it was sent": {answers: answers{createWorkload: appsv1.Deployment{ObjectMeta: probeMeta()}}, want: noAnswer},
		"admission refuses the Deployment":         {answers: answers{createWorkload: overQuota}, want: tryAnother},
		"labelled-only has no labelled namespace":  {answers: answers{listMutating: mutating(labelledOnly)}, want: noneIsLabelled},
	})
}

func TestTheDryRunOfAnInvalidPolicy(t *testing.T) {
	const isRefused = "ok a bad policy is refused"
	testCheck(t, "dry-run-policy", map[string]checkCase{
		"the webhook refuses the policy":                      {want: isRefused},
		"the policy is sent though no namespace is labelled":  {answers: answers{listMutating: mutating(labelledOnly)}, want: isRefused},
		"the policy is admitted":                              {answers: answers{createPolicy: corev1.ConfigMap{}}, want: noAnswer},
		"the policy is admitted, and its name is found taken": {answers: answers{createPolicy: refusal{code: http.StatusConflict, reason: metav1.StatusReasonAlreadyExists}}, want: noAnswer},
		"a quota refuses the policy":                          {answers: answers{createPolicy: overQuota}, want: tryAnother},
		"something else finds the policy invalid": {
			answers: answers{createPolicy: refusal{code: http.StatusUnprocessableEntity, message: "it needs an owner"}},
			want:    "FAIL something else refuses the policy before the webhook is asked (it needs an owner); try another namespace, with -n",
		},
	})
}

func TestTheCatalogCheck(t *testing.T) {
	const differs = "warn the webhook has another catalog than this command line, so status, audit and rollout " +
		"may expect timers that it does not give; use the same version of both"
	testCheck(t, "catalog", map[string]checkCase{
		"with the same catalog there is no check":           {},
		"without the webhook's answer there is no check":    {answers: answers{createPolicy: corev1.ConfigMap{}}},
		"the webhook sends the digest of another catalog":   {answers: answers{createPolicy: refusedByWebhook("other")}, want: differs},
		"the webhook is too old to send a catalog's digest": {answers: answers{createPolicy: refusedByWebhook("")}, want: differs},
	})
}
