package doctor

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

// handoverRights are the permissions that the handover component needs to release Leases and to record Events.
var handoverRights = []authorizationv1.ResourceAttributes{
	{Verb: "list", Resource: "pods"},
	{Verb: "watch", Resource: "pods"},
	{Verb: "list", Resource: "namespaces"},
	{Verb: "watch", Resource: "namespaces"},
	{Verb: "list", Group: coordinationv1.GroupName, Resource: "leases"},
	{Verb: "watch", Group: coordinationv1.GroupName, Resource: "leases"},
	{Verb: "update", Group: coordinationv1.GroupName, Resource: "leases"},
	{Verb: "create", Group: authorizationv1.GroupName, Resource: "subjectaccessreviews"},
	{Verb: "create", Resource: "events"},
	{Verb: "list", Resource: "configmaps", Name: policy.ConfigMapName},
	{Verb: "watch", Resource: "configmaps", Name: policy.ConfigMapName},
}

func checkHandover(ctx context.Context, c kube.Cluster, h *kube.Handover) (string, error) {
	account := h.Spec.Template.Spec.ServiceAccountName
	for _, right := range handoverRights {
		may, err := kube.ServiceAccountMay(ctx, c.Client, h.Namespace, account, right)
		if err != nil {
			return "", err
		}
		if !may {
			return "", fmt.Errorf("its ServiceAccount %s/%s may not %s %s; apply deploy/components/handover again", h.Namespace, account, right.Verb, right.Resource)
		}
	}
	if h.Status.ReadyReplicas == 0 {
		return "", fmt.Errorf("the Deployment %s/%s has no ready replica, so each Lease must run out; see kubectl describe pods -n %[1]s", h.Namespace, h.Name)
	}
	message := fmt.Sprintf("it has its rights, and %d ready", h.Status.ReadyReplicas)
	if h.IsDryRun() {
		message += "; with --dry-run it releases nothing"
	}
	return message, nil
}
