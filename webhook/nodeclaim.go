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

// nodeClaimHandler gives a NodeClaim that waits for its node the policy's registration TTL.
type nodeClaimHandler struct {
	policies        Policies
	policyNamespace string
}

func (h nodeClaimHandler) decide(req admission.Request) (decision, error) {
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

	wait, patch := nodeclaim.Plan(claim, h.policies.View(h.policyNamespace))
	logger := logFor(req).WithValues("nodePool", wait.NodePool, "profile", wait.Profile, "dryRun", isDryRun(req))
	if wait.Skip != nil {
		logger.Info("Left a NodeClaim without a registration TTL", "reason", wait.Reason, "message", wait.Message)
		return decision{Plan: inject.Plan{Skips: []inject.Skip{{Skip: *wait.Skip}}}}, nil
	}
	if patch != nil {
		logger.Info("Gave a NodeClaim its registration TTL", "ttl", wait.TTL.String(), "deadline", wait.WantedDeadline)
	}
	return decision{Plan: inject.Plan{Patch: patch}}, nil
}
