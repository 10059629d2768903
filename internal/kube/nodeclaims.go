package kube

import (
	"cmp"
	"context"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/policy/nodeclaim"
)

// WaitingClaims returns the NodeClaims that wait for their nodes, by name. A cluster without Karpenter has none.
func (c Cluster) WaitingClaims(ctx context.Context, policies Policies) (waits []nodeclaim.Wait, err error) {
	const groupVersion = nodeclaim.Group + "/" + nodeclaim.Version
	// Discovery needs no permission, so it comes first. A list can be forbidden even if the resource does not exist.
	if _, err := c.Client.Discovery().ServerResourcesForGroupVersionWithContext(ctx, groupVersion); apierrors.IsNotFound(err) {
		return nil, nil
	}
	view := policies.For(c.PolicyNamespace).Policies
	list := func(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
		result := c.Client.Discovery().RESTClient().Get().AbsPath("/apis", groupVersion, nodeclaim.Resource).SetHeader("Accept", "application/json").
			Param("limit", strconv.FormatInt(options.Limit, 10)).Param("continue", options.Continue).Do(ctx)
		if err := result.Error(); err != nil {
			return nil, err
		}
		body, _ := result.Raw()
		page := &unstructured.UnstructuredList{}
		return page, page.UnmarshalJSON(body)
	}
	var decodingErr error
	err = Each(ctx, list, metav1.ListOptions{}, func(item *unstructured.Unstructured) {
		var claim nodeclaim.Claim
		decodingErr = cmp.Or(decodingErr, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &claim))
		if claim.IsWaiting() {
			wait, _ := nodeclaim.Plan(claim, view)
			waits = append(waits, wait)
		}
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return waits, cmp.Or(err, decodingErr)
}
