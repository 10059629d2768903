package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var withHandover = answers{listHandovers: deployments(corev1.Container{Name: "handover"})}

func TestTheHandoverCheck(t *testing.T) {
	unready := deployments(corev1.Container{Name: "handover"})
	unready.Items[0].Status.ReadyReplicas = 0
	testCheck(t, "handover", map[string]checkCase{
		"without the component there is no check":               {},
		"without permission to look for it there is no check":   {answers: answers{listHandovers: unauthorized}},
		"looking for the component fails for some other reason": {answers: answers{listHandovers: down}, want: "FAIL etcd is down"},
		"the component has its rights and is ready":             {answers: withHandover, want: "ok the handover has its permissions and 1 ready replica"},
		"the user may not ask which rights the component has":   {answers: withHandover.with(answers{reviewAccess: unauthorized}), want: "FAIL " + askForPermission},
		"the component runs with --dry-run": {
			answers: answers{listHandovers: deployments(corev1.Container{Args: []string{"handover", "--dry-run"}})},
			want:    "ok the handover has its permissions and 1 ready replica; it runs with --dry-run, and so releases no Lease",
		},
		"the component has no ready replica": {
			answers: answers{listHandovers: unready},
			want:    "FAIL the Deployment system/handover has no ready replica, so each Lease must run out; see kubectl describe pods -n system",
		},
		"a missing right is named before a missing replica": {
			answers: answers{listHandovers: unready, reviewAccess: allowAllBut(right{Verb: "update", Group: "coordination.k8s.io", Resource: "leases"})},
			want:    "FAIL its ServiceAccount system/account may not update leases; apply deploy/components/handover again",
		},
	})
}
