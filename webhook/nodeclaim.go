package webhook

import (
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/nodeclaim"
)

// decideNodeClaim gives a NodeClaim that waits for its node the policy's registration TTL.
func (c Config) decideNodeClaim(req admission.Request) (decision, error) {
	isNodeClaim := req.Resource.Group == nodeclaim.Group && req.Resource.Resource == nodeclaim.Resource
	if !isNodeClaim || req.SubResource != "status" || req.Operation != admissionv1.Update {
		return decision{}, nil
	}
	var claim, stored nodeclaim.Claim
	if err := errors.Join(json.Unmarshal(req.Object.Raw, &claim), json.Unmarshal(req.OldObject.Raw, &stored)); err != nil {
		return decision{}, fmt.Errorf("decoding the NodeClaim: %w", err)
	}
	// An update of the status subresource keeps the stored metadata, whatever the request holds.
	claim.Metadata = stored.Metadata
	// Karpenter writes the status from its cache, so an update can briefly revert the Registered condition.
	// Setting a deadline that has already passed would then terminate a working node.
	if !claim.IsWaiting() || stored.HasRegistered() {
		return decision{}, nil
	}

	wait, patch := nodeclaim.Plan(claim, c.Policies.View(c.PolicyNamespace))
	logger := logFor(req).WithValues("nodePool", wait.NodePool, "profile", wait.Profile, "dryRun", isDryRun(req))
	if skip := wait.Skip; skip != nil {
		logger.Info("Left a NodeClaim without a registration TTL", "reason", skip.Reason, "message", skip.Message)
		return decision{Plan: inject.Plan{Skips: []inject.Skip{{Skip: *skip}}}}, nil
	}
	if patch != nil {
		logger.Info("Gave a NodeClaim its registration TTL", "ttl", wait.TTL.String(), "deadline", wait.WantedDeadline)
	}
	return decision{Plan: inject.Plan{Patch: patch}}, nil
}
