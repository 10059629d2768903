package doctor

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/terminal"
)

// controller is what was read of the controller component. Its deployment is nil unless the component is installed.
type controller struct {
	deployment *appsv1.Deployment
	// denied is a permission that it lacks for recording outages.
	denied *right
	// record is nil if the ConfigMap does not exist.
	record *corev1.ConfigMap
}

func (r *controller) read(ctx context.Context, c kube.Cluster) (err error) {
	if r.deployment, err = c.FindComponent(ctx, "controller"); r.deployment == nil {
		return err
	}
	if r.denied, err = firstDenied(ctx, c, r.deployment, []right{
		{Verb: "watch", Group: coordinationv1.GroupName, Resource: "leases"},
		{Verb: "watch", Group: admissionv1.GroupName, Resource: "validatingadmissionpolicies"},
		{Verb: "update", Resource: "configmaps", Namespace: c.PolicyNamespace, Name: outages.ConfigMapName},
	}); err != nil {
		return err
	}
	r.record, err = c.ReadConfigMap(ctx, outages.ConfigMapName)
	return err
}

// check only warns, since the webhook works without the controller.
func (r *controller) check() (string, error) {
	const applyAgain = "so it records no outage; apply deploy/components/controller again"
	d := r.deployment
	switch {
	case r.denied != nil:
		return "", warning{fmt.Errorf("the controller's ServiceAccount may not %s %s, %s", r.denied.Verb, r.denied.Resource, applyAgain)}
	case r.record == nil:
		return "", warning{fmt.Errorf("the controller has no ConfigMap %s/%s, %s", d.Namespace, outages.ConfigMapName, applyAgain)}
	case d.Status.ReadyReplicas == 0:
		return "", warning{fmt.Errorf("the Deployment %s/%s has no ready replica, so it records no outage; see kubectl describe pods -n %[1]s", d.Namespace, d.Name)}
	}
	recorded, err := outages.Read(r.record)
	if err != nil {
		return "", warning{err}
	}
	return "the controller is ready, and its record has " + terminal.Count(len(recorded), "outage"), nil
}
