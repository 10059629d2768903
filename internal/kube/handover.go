package kube

import (
	"context"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

// Handover is the Deployment of the handover component.
type Handover struct {
	*appsv1.Deployment
}

// FindHandover looks for the handover component in the namespace of the cluster's policy. It returns nil if the
// component is not installed.
func (c Cluster) FindHandover(ctx context.Context) (*Handover, error) {
	d, err := c.FindComponent(ctx, "handover")
	if d == nil {
		return nil, err
	}
	return &Handover{d}, err
}

// IsDryRun reports whether the component only logs the Leases that it would release.
func (h *Handover) IsDryRun() bool {
	flags, err := h.flags()
	return err == nil && flags.isDryRun
}

// Serves reports whether the component releases the Leases of a namespace's Pods. It serves every namespace unless its
// -n flag names one.
func (h *Handover) Serves(namespace string) bool {
	flags, err := h.flags()
	return err == nil && (flags.namespace == "" || flags.namespace == namespace)
}

// handoverFlags are the flags that decide which Leases the component releases.
type handoverFlags struct {
	namespace string
	isDryRun  bool
}

// flags reads the container's arguments as the program itself does.
func (h *Handover) flags() (handoverFlags, error) {
	var read handoverFlags
	flags := pflag.NewFlagSet("handover", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.StringVarP(&read.namespace, "namespace", "n", "", "")
	flags.BoolVar(&read.isDryRun, "dry-run", false, "")
	err := flags.Parse(h.Spec.Template.Spec.Containers[0].Args)
	return read, err
}

// ServiceAccountMay asks the API server whether it would allow a ServiceAccount to do something.
func ServiceAccountMay(ctx context.Context, c kubernetes.Interface, namespace, name string, action authorizationv1.ResourceAttributes) (bool, error) {
	review, err := c.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + namespace + ":" + name,
			Groups:             []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace, "system:authenticated"},
			ResourceAttributes: &action,
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return false, Explained(err)
	}
	return review.Status.Allowed, nil
}

// MayWriteLease reports whether a ServiceAccount may update a Lease, as client-go's elector does, or patch it, as fabric8's does.
// A Lease with no name stands for all of its namespace.
func MayWriteLease(ctx context.Context, c kubernetes.Interface, account, lease types.NamespacedName) (bool, error) {
	for _, verb := range []string{"update", "patch"} {
		may, err := ServiceAccountMay(ctx, c, account.Namespace, account.Name, authorizationv1.ResourceAttributes{
			Verb: verb, Group: coordinationv1.GroupName, Resource: "leases", Namespace: lease.Namespace, Name: lease.Name,
		})
		if may || err != nil {
			return may, err
		}
	}
	return false, nil
}
