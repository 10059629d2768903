package doctor

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy"
)

// handoverRights are the permissions that the handover component needs to release Leases and to record Events.
var handoverRights = slices.Concat(
	rightsTo(right{Resource: "pods"}, "list", "watch"),
	rightsTo(right{Resource: "namespaces"}, "list", "watch"),
	rightsTo(right{Group: coordinationv1.GroupName, Resource: "leases"}, "list", "watch", "update"),
	rightsTo(right{Group: authorizationv1.GroupName, Resource: "subjectaccessreviews"}, "create"),
	rightsTo(right{Resource: "events"}, "create"),
	rightsTo(right{Resource: "configmaps", Name: policy.ConfigMapName}, "list", "watch"),
)

// handover is what was read of the handover component. Its deployment is nil unless the component is installed.
type handover struct {
	deployment *kube.Handover
	denied     *right
}

func (h *handover) read(ctx context.Context, c kube.Cluster) (err error) {
	h.deployment, err = c.FindHandover(ctx)
	if h.deployment != nil {
		h.denied, err = firstDenied(ctx, c, h.deployment.Deployment, handoverRights)
	}
	return err
}

func (h *handover) check() (string, error) {
	d := h.deployment
	if h.denied != nil {
		return "", fmt.Errorf("its ServiceAccount %s/%s may not %s %s; apply deploy/components/handover again",
			d.Namespace, d.Spec.Template.Spec.ServiceAccountName, h.denied.Verb, h.denied.Resource)
	}
	if d.Status.ReadyReplicas == 0 {
		return "", fmt.Errorf("the Deployment %s/%s has no ready replica, so each Lease must run out; see kubectl describe pods -n %[1]s", d.Namespace, d.Name)
	}
	message := fmt.Sprintf("the handover has its permissions and %s", terminal.Count(int(d.Status.ReadyReplicas), "ready replica"))
	if d.IsDryRun() {
		message += "; it runs with --dry-run, and so releases no Lease"
	}
	return message, nil
}
