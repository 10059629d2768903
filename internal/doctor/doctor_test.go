package doctor

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestWhichChecksArePrintedInWhichOrder(t *testing.T) {
	const dryRuns = "dry-run-pod dry-run-workload dry-run-policy"
	nothingAllowed := answers{}
	for request := range installed() {
		nothingAllowed[request] = unauthorized
	}
	for name, tc := range map[string]struct {
		answers answers
		// want has the name of each check, and its result unless that is ok.
		want string
	}{
		"the default installation": {want: "webhooks ca-bundle endpoints certificate policy policy-names " + dryRuns},
		"every component, two policies and another catalog": {
			answers: withSelfSigned.with(withHandover).with(answers{
				listMutating: mutating(withKarpenter()), listPolicies: policies(policyIn("a", nil), policyIn("b", nil)), createPolicy: refusedByWebhook("other"),
			}),
			want: "webhooks ca-bundle endpoints certificate self-signed policy policy policy-names " + dryRuns + " catalog:warn karpenter handover",
		},
		"a user who may only ask for the version": {
			answers: nothingAllowed.with(answers{getVersion: installed()[getVersion]}),
			want: "webhooks:FAIL ca-bundle:FAIL endpoints:FAIL certificate:FAIL policy:FAIL policy-names:FAIL " +
				"dry-run-pod:FAIL dry-run-workload:FAIL dry-run-policy:FAIL",
		},
	} {
		t.Run(name, func(t *testing.T) {
			checks, err := Run(t.Context(), installed().with(tc.answers).cluster(), "default")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, check := range checks {
				got = append(got, strings.TrimSuffix(check.Name+":"+resultOf(check), ":ok"))
			}
			expect(t, tc.want, strings.Join(got, " "))
		})
	}
}

func TestWhenDoctorGivesUp(t *testing.T) {
	const giveItLonger = ": i/o timeout; see whether the API server works, or give it longer with --request-timeout"
	timeout := os.ErrDeadlineExceeded
	for name, tc := range map[string]struct {
		answers answers
		want    string
	}{
		"the API server cannot be reached": {
			answers: answers{getVersion: timeout},
			want:    `reaching the cluster: Get "http://answers.invalid/version": i/o timeout; check the kubeconfig and its context`,
		},
		"the first of two requests that time out is named": {
			answers: answers{getSecret: timeout, listPolicies: timeout},
			want:    `Get "http://answers.invalid/api/v1/namespaces/system/secrets/leasetune-tls"` + giveItLonger,
		},
		"the NodeClaims time out": {
			answers: answers{listMutating: mutating(withKarpenter()), getClaimsGroup: struct{}{}, listClaims: timeout},
			want:    `Get "http://answers.invalid/apis/karpenter.sh/v1/nodeclaims?continue=&limit=500"` + giveItLonger,
		},
	} {
		t.Run(name, func(t *testing.T) {
			checks, err := Run(t.Context(), installed().with(tc.answers).cluster(), "default")
			expect(t, tc.want, fmt.Sprint(err))
			expect(t, nil, checks)
		})
	}
}
