package doctor

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
)

// withKarpenter adds the webhook for NodeClaims, with some edits.
func withKarpenter(edits ...func(*admissionv1.MutatingWebhook)) func(*configuration) {
	return func(c *configuration) {
		w := mutatingWebhook("nodeclaims.leasetune.io")
		w.ClientConfig.Service.Path = new("/mutate-nodeclaims")
		w.Rules = []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Update},
			Rule:       admissionv1.Rule{APIGroups: []string{"karpenter.sh"}, APIVersions: []string{"v1"}, Resources: []string{"nodeclaims/status"}},
		}}
		for _, edit := range edits {
			edit(&w)
		}
		c.Webhooks = append(c.Webhooks, w)
	}
}

func TestTheKarpenterCheck(t *testing.T) {
	const (
		noVersion  = "ok the webhook for NodeClaims is configured; no Deployment runs an image that is known as Karpenter's, so no version is checked"
		wrongEntry = "FAIL nodeclaims.leasetune.io does not send updates of nodeclaims/status to /mutate-nodeclaims; apply deploy/components/karpenter again"
		notChecked = "warn the webhook for NodeClaims is configured, and Karpenter itself could not be checked: " + askForPermission
	)
	type webhook = admissionv1.MutatingWebhook
	entry := func(edits ...func(*webhook)) answers {
		return answers{listMutating: mutating(withKarpenter(edits...))}
	}
	pinned := "karpenter/controller:1.15.2@sha256:" + strings.Repeat("0", 64)
	confirmed, newer := corev1.Container{Image: pinned}, corev1.Container{Image: "karpenter/controller:1.16.0"}
	// Karpenter gives this claim its own 15 minutes.
	waiting := entry().with(answers{getClaimsGroup: struct{}{}, listClaims: json.RawMessage(`{"apiVersion": "karpenter.sh/v1", "kind": "NodeClaimList", "items": [{
		"metadata": {"name": "gpu-a", "creationTimestamp": "2030-01-01T00:00:00Z"},
		"status": {"conditions": [{"type": "Registered", "status": "Unknown", "lastTransitionTime": "2030-01-01T00:00:00Z"}]}}]}`)})
	withTTL := func(ttl string) answers {
		return waiting.with(answers{listPolicies: policies(policyIn("system", map[string]string{"timer.registrationTTL": ttl}))})
	}

	testCheck(t, "karpenter", map[string]checkCase{
		"without the component or a rule for it there is no check": {},
		"a rule for node pools lacks the component": {
			answers: answers{listPolicies: policies(policyIn("system", map[string]string{"rules.yaml": "- {nodePools: [gpu], profile: none}"}))},
			want:    "warn the rules for node pools have no effect; apply deploy/components/karpenter",
		},

		"the entry has a URL with the right path": {
			answers: entry(func(w *webhook) {
				w.ClientConfig.Service, w.ClientConfig.URL = nil, new("https://svc.invalid/mutate-nodeclaims")
			}), want: noVersion,
		},
		"the entry has no path":            {answers: entry(func(w *webhook) { w.ClientConfig.Service.Path = nil }), want: wrongEntry},
		"the entry has another path":       {answers: entry(func(w *webhook) { w.ClientConfig.Service.Path = new("/mutate-pods") }), want: wrongEntry},
		"the entry is for another group":   {answers: entry(func(w *webhook) { w.Rules[0].APIGroups[0] = "apps" }), want: wrongEntry},
		"the entry is for another version": {answers: entry(func(w *webhook) { w.Rules[0].APIVersions[0] = "v1beta1" }), want: wrongEntry},
		"the entry leaves out the status":  {answers: entry(func(w *webhook) { w.Rules[0].Resources[0] = "nodeclaims" }), want: wrongEntry},
		"the entry leaves out updates":     {answers: entry(func(w *webhook) { w.Rules[0].Operations[0] = admissionv1.Create }), want: wrongEntry},

		"no Deployment runs Karpenter": {answers: entry().with(answers{listWorkloads: deployments(corev1.Container{Image: "acme/operator"})}), want: noVersion},
		"the timeout is confirmed for Karpenter's version": {
			answers: entry().with(answers{listWorkloads: deployments(confirmed)}),
			want:    `ok the webhook for NodeClaims is configured, and Karpenter's timeout of 900s is confirmed for "` + pinned + `"`,
		},
		"an unconfirmed version is named before a NodeClaim that lacks its TTL": {
			answers: withTTL("1h").with(answers{listWorkloads: deployments(confirmed, newer)}),
			want: `warn the timeout of 900s is confirmed for Karpenter >=1.0.0 <1.16.0, and the tag of "karpenter/controller:1.16.0" names none of those; ` +
				"if this version has another timeout, each TTL is off by the difference, so see docs/karpenter.md",
		},
		"a NodeClaim has its TTL":   {answers: withTTL("15m"), want: noVersion},
		"a NodeClaim lacks its TTL": {answers: withTTL("1h"), want: `warn the NodeClaim "gpu-a" lacks the policy's TTL; see leasetune status`},

		"the user may not list Deployments": {answers: waiting.with(answers{listWorkloads: unauthorized}), want: notChecked},
		"the user may not list NodeClaims":  {answers: waiting.with(answers{listClaims: unauthorized}), want: notChecked},
		"the NodeClaims cannot be read":     {answers: waiting.with(answers{listClaims: down}), want: "FAIL etcd is down"},
		"a timeout beside a missing permission is part of the warning": {
			answers: waiting.with(answers{listWorkloads: unauthorized, listClaims: os.ErrDeadlineExceeded}),
			want: notChecked + `; Get "http://answers.invalid/apis/karpenter.sh/v1/nodeclaims?continue=&limit=500": i/o timeout; ` +
				"see whether the API server works, or give it longer with --request-timeout",
		},
	})
}
