package kube

import (
	"context"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/leasetune/leasetune/policy/nodeclaim"
)

const claimsPerPage = 500

// WaitingClaims returns the NodeClaims that wait for their nodes, by name. A cluster without Karpenter has none.
func (c Cluster) WaitingClaims(ctx context.Context, policies Policies) (waits []nodeclaim.Wait, err error) {
	const group = "/apis/" + nodeclaim.Group + "/" + nodeclaim.Version
	api := c.Client.Discovery().RESTClient()
	// Discovery needs no permission, so it comes first. A list can be forbidden even if the resource does not exist.
	if err := api.Get().AbsPath(group).Do(ctx).Error(); apierrors.IsNotFound(err) {
		return nil, nil
	}
	view := policies.For(c.PolicyNamespace).Policies
	for next := ""; ; {
		var page struct {
			Metadata metav1.ListMeta   `json:"metadata"`
			Items    []nodeclaim.Claim `json:"items"`
		}
		result := api.Get().AbsPath(group, nodeclaim.Resource).SetHeader("Accept", "application/json").
			Param("limit", strconv.Itoa(claimsPerPage)).Param("continue", next).Do(ctx)
		if err := result.Error(); apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, Explained(err)
		}
		body, _ := result.Raw()
		if err := json.Unmarshal(body, &page); err != nil {
			return nil, err
		}
		for _, claim := range page.Items {
			if claim.IsWaiting() {
				wait, _ := nodeclaim.Plan(claim, view)
				waits = append(waits, wait)
			}
		}
		next = page.Metadata.Continue
		if next == "" {
			return waits, nil
		}
	}
}
