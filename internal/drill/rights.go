package drill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
)

type right = authorizationv1.ResourceAttributes

// checkRights names every right that the caller lacks, so that no drill starts which could not be judged or removed.
func checkRights(ctx context.Context, c kube.Cluster, subjects []subject) error {
	var needed []right
	need := func(r right, verbs ...string) {
		for _, r.Verb = range verbs {
			needed = append(needed, r)
		}
	}
	need(right{Group: admissionv1.GroupName, Resource: "validatingadmissionpolicies"}, "create", "list", "delete")
	need(right{Group: admissionv1.GroupName, Resource: "validatingadmissionpolicybindings"}, "create", "list", "delete")
	for _, s := range subjects {
		need(right{Group: coordinationv1.GroupName, Resource: "leases", Namespace: s.Lease.Namespace, Name: s.Lease.Name}, "get", "watch", "patch")
		if s.Pod.Name != "" {
			need(right{Resource: "pods", Namespace: s.Pod.Namespace, Name: s.Pod.Name}, "get")
		}
	}
	var lacking []string
	for _, r := range needed {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &r}}
		answer, err := c.Client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err != nil {
			return kube.Explained(err)
		}
		name := strings.TrimSuffix(r.Verb+" "+r.Resource+" in "+r.Namespace, " in ")
		if !answer.Status.Allowed && !slices.Contains(lacking, name) {
			lacking = append(lacking, name)
		}
	}
	if lacking != nil {
		return fmt.Errorf("a drill needs permissions that you lack: %s; ask for those", strings.Join(lacking, ", "))
	}
	return nil
}
