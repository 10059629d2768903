package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestTheControllerCheck(t *testing.T) {
	const getRecord, applyAgain = "GET system/configmaps/leasetune-outages", "so it records no outage; apply deploy/components/controller again"
	running := answers{listControllers: deployments(corev1.Container{Name: "controller"}), getRecord: corev1.ConfigMap{}}
	unready := deployments(corev1.Container{Name: "controller"})
	unready.Items[0].Status.ReadyReplicas = 0
	testCheck(t, "controller", map[string]checkCase{
		"without the component there is no check":             {},
		"without permission to look for it there is no check": {answers: answers{listControllers: unauthorized}},
		"without permission to see its record, neither":       {answers: running.with(answers{getRecord: unauthorized, "GET system/configmaps": unauthorized})},
		"it records": {answers: running, want: "ok the controller is ready, and its record has 0 outages"},
		"it has the role of an earlier release": {
			answers: running.with(answers{reviewAccess: allowAllBut(right{Verb: "watch", Group: "coordination.k8s.io", Resource: "leases"})}),
			want:    "warn the controller's ServiceAccount may not watch leases, " + applyAgain,
		},
		"its record was deleted": {answers: running.with(answers{getRecord: nil}), want: "warn the controller has no ConfigMap system/leasetune-outages, " + applyAgain},
		"it has no ready replica": {
			answers: running.with(answers{listControllers: unready}),
			want:    "warn the Deployment system/controller has no ready replica, so it records no outage; see kubectl describe pods -n system",
		},
	})
}
