package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var selfSigning = corev1.Container{Name: "webhook", Args: []string{"serve", "--self-signed-secret=leasetune-tls"}}

// withSelfSigned has a Secret that holds the CA as well as the certificate.
var withSelfSigned = answers{
	listServers: deployments(selfSigning),
	getSecret:   corev1.Secret{Data: map[string][]byte{"tls.crt": pemOf(serving), "ca.crt": pemOf(authority)}},
}

func TestTheSelfSignedCheck(t *testing.T) {
	const mayRenew = "ok the webhook may renew its certificate, and its CA is valid until 2130-01-01T00:00:00Z"
	testCheck(t, "self-signed", map[string]checkCase{
		"a webhook that is given its certificate has no check": {answers: answers{listServers: deployments(corev1.Container{Args: []string{"serve"}})}},
		"without permission to look for it there is no check":  {answers: answers{listServers: unauthorized}},
		"the webhook has its rights and a CA":                  {answers: withSelfSigned, want: mayRenew},
		"the CA is read from the Deployment's Secret, though a Pod mounts another": {
			answers: withSelfSigned.with(answers{getServerPod: corev1.Pod{Spec: mounting("older")}}), want: mayRenew,
		},
		"the user may not ask which rights the webhook has": {answers: withSelfSigned.with(answers{reviewAccess: unauthorized}), want: "FAIL " + askForPermission},
		"the user may not read the Secret":                  {answers: withSelfSigned.with(answers{getSecret: unauthorized}), want: "FAIL " + askForPermission},
		"the Secret is missing": {
			answers: withSelfSigned.with(answers{getSecret: nil}),
			want:    "FAIL the webhook's Secret is gone, so no replica can start; create it again with kubectl create secret generic leasetune-tls -n system",
		},
		"the Secret holds no CA": {
			answers: withSelfSigned.with(answers{getSecret: corev1.Secret{}}),
			want:    "FAIL the Secret system/leasetune-tls holds no CA yet; see kubectl logs -n system deployment/webhook",
		},
		"a missing right is named before a missing Secret": {
			answers: withSelfSigned.with(answers{getSecret: nil, reviewAccess: allowAllBut(right{Verb: "update", Resource: "secrets", Namespace: "system", Name: "leasetune-tls"})}),
			want:    `FAIL its ServiceAccount system/account may not update secrets named "leasetune-tls"; apply the component self-signed again`,
		},
		"the webhook may not watch its configuration": {
			answers: withSelfSigned.with(answers{
				reviewAccess: allowAllBut(right{Verb: "watch", Group: "admissionregistration.k8s.io", Resource: "validatingwebhookconfigurations", Name: "leasetune"}),
			}),
			want: `FAIL its ServiceAccount system/account may not watch validatingwebhookconfigurations named "leasetune"; apply the component self-signed again`,
		},
	})
}
