package doctor

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/leasetune/leasetune/internal/kube"
)

// right is a permission that a component needs.
type right = authorizationv1.ResourceAttributes

// rightsTo returns a right on the resource for each of the verbs.
func rightsTo(resource right, verbs ...string) (rights []right) {
	for _, verb := range verbs {
		resource.Verb = verb
		rights = append(rights, resource)
	}
	return rights
}

// firstDenied returns the first of the rights that a Deployment's ServiceAccount lacks, or nil if it has them all.
func firstDenied(ctx context.Context, c kube.Cluster, d *appsv1.Deployment, rights []right) (*right, error) {
	for _, r := range rights {
		may, err := kube.ServiceAccountMay(ctx, c.Client, d.Namespace, d.Spec.Template.Spec.ServiceAccountName, r)
		if err != nil {
			return nil, err
		}
		if !may {
			return &r, nil
		}
	}
	return nil, nil
}
