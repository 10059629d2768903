package webhook

import (
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/leasetune/leasetune/policy"
)

func TestPolicyValidation(t *testing.T) {
	const (
		bad     = `{"metadata":{"name":"leasetune-policy"},"data":{"preset":"slow1","ci.preset":"fast","ci.leaseDuration":"60"}}`
		refusal = `team/leasetune-policy: ci.leaseDuration "60" has no unit; write 60s` + "\n" +
			`team/leasetune-policy: preset "slow1" is not a preset; write one of "default", "fast", "kubernetes", "openshift", "openshift-sno"`
		restart = "leasetune: running Pods keep their timers; to change them, run: leasetune rollout -n team --policy-namespace system"
	)
	for _, tc := range []struct {
		name, objectName, old, object string
		refusal, warnings             string
	}{
		{name: "a valid policy", object: `{"data":{"preset":"fast"}}`, warnings: restart},
		{name: "a valid policy with risky timers", object: `{"data":{"leaseDuration":"50s","renewDeadline":"25s","retryPeriod":"20s"}}`,
			warnings: "leasetune: profile default (50s/25s/20s): only one retry fits in renewDeadline 25s, so a leader exits after " +
				"two failed requests; lower retryPeriod to below 12.5s\n" + restart},
		{name: "an invalid policy is created", object: bad, refusal: refusal},
		{name: "an update makes a policy invalid", old: `{}`, object: bad, refusal: refusal},
		{name: "the labels of an invalid policy are edited", old: bad, object: strings.Replace(bad, `"name"`, `"labels":{"a":"b"},"name"`, 1)},
		{name: "another ConfigMap", objectName: "other", object: bad},
	} {
		t.Run(tc.name, func(t *testing.T) {
			req := create("", "ConfigMap", tc.object)
			req.Name = tc.objectName
			if req.Name == "" {
				req.Name = policy.ConfigMapName
			}
			if tc.old != "" {
				req.Operation, req.OldObject.Raw = admissionv1.Update, []byte(tc.old)
			}
			response := send(t, handlersOver(views{}), "/validate-policy", req)
			if response.Allowed != (tc.refusal == "") || response.Result.Message != tc.refusal {
				t.Errorf("allowed is %v:\ngot  %s\nwant %s", response.Allowed, response.Result.Message, tc.refusal)
			}
			if got := strings.Join(response.Warnings, "\n"); got != tc.warnings {
				t.Errorf("warnings:\ngot  %s\nwant %s", got, tc.warnings)
			}
		})
	}
}
