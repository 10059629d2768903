package audit

import (
	"fmt"
	"testing"

	"github.com/leasetune/leasetune/internal/fixture"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
)

func handoverWith(readyReplicas int32, args ...string) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Namespace: policy.DefaultNamespace, Name: "leasetune-handover",
		Labels: stringMap{"app.kubernetes.io/name": "leasetune", "app.kubernetes.io/component": "handover"},
	}}
	d.Spec.Template.Spec.Containers = []corev1.Container{{Args: args}}
	d.Status.ReadyReplicas = readyReplicas
	return d
}

func TestWhatTheHandoverWouldDoForALease(t *testing.T) {
	const (
		lead    = "1 leader needs over 30s to fail over after a crash. For a takeover in seconds, "
		install = lead + "install the handover (deploy/components/handover, or handover.enabled in the chart), and opt their Pods in."
		optIn   = lead + "opt their Pods in to the handover, with a namespace's label or an annotation."
	)
	ready := handoverWith(1)
	onHostNetwork := fixture.Tuned.With(func(a *fixture.App) { a.Pods = fixture.Pods{fixture.OnNode("node")} })
	for name, tc := range map[string]struct {
		app       fixture.App
		lease     fixture.Lease
		handover  *appsv1.Deployment
		namespace string
		// want is the scope, and the takeover with the handover.
		want, recommendation string
	}{
		"a served container": {app: fixture.Tuned, lease: fixture.Lease{Seconds: 75}, handover: ready, want: "Container 21.5s"},
		"a served Pod with two unknown programs": {
			app: fixture.App{Profile: "default", IsAdmitted: true, Containers: fixture.Running("acme/one", "acme/two")}, lease: fixture.Lease{Name: "lock", Seconds: 75}, handover: ready, want: "Pod",
		},
		"no handover and a lease of 30s":     {lease: fixture.Lease{Seconds: 30}, recommendation: install},
		"no handover and a shorter lease":    {lease: fixture.Lease{Seconds: 29}},
		"a handover that is not ready":       {app: fixture.Tuned, lease: fixture.Lease{Seconds: 75}, handover: handoverWith(0), recommendation: install},
		"a handover that only logs":          {app: fixture.Tuned, lease: fixture.Lease{Seconds: 75}, handover: handoverWith(1, "--dry-run"), recommendation: install},
		"a handover for another namespace":   {app: fixture.Tuned, lease: fixture.Lease{Seconds: 75}, handover: handoverWith(1, "-n", "other"), recommendation: optIn},
		"a Pod that is not opted in":         {lease: fixture.Lease{Seconds: 75}, handover: ready, recommendation: optIn},
		"a Lease that a former Pod holds":    {app: fixture.Tuned, lease: fixture.Lease{Seconds: 75, Holder: "a-5d8f7b6c4-zzzzz"}, handover: ready},
		"a node's name, with every Pod read": {app: onHostNetwork, lease: fixture.Lease{Seconds: 75, Holder: "node"}, handover: ready, want: "Container 21.5s"},
		"a node's name, in one namespace":    {app: onHostNetwork, lease: fixture.Lease{Seconds: 75, Holder: "node"}, handover: ready, namespace: "team"},
	} {
		t.Run(name, func(t *testing.T) {
			report := auditOf(t, fixture.Cluster{Apps: []fixture.App{tc.app}, Leases: []fixture.Lease{tc.lease}, Handover: tc.handover, Namespace: tc.namespace}, 0)
			e := report.Elections[0]
			got := string(e.Handover)
			if e.TakeoverWithHandover != nil {
				got += fmt.Sprint(" ", e.TakeoverWithHandover)
			}
			fixture.Same(t, tc.want, got)
			fixture.Same(t, tc.recommendation, report.Recommendation)
		})
	}
}
