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

func (h nodeClaimHandler) decide(req admission.Request) (verdict, error) {
	isOfAClaim := req.Resource.Group == nodeclaim.Group && req.Resource.Resource == nodeclaim.Resource
	if !isOfAClaim || req.SubResource != "status" || req.Operation != admissionv1.Update {
		return verdict{}, nil
	}
	var claim, stored nodeclaim.Claim
	if err := errors.Join(json.Unmarshal(req.Object.Raw, &claim), json.Unmarshal(req.OldObject.Raw, &stored)); err != nil {
		return verdict{}, fmt.Errorf("decoding the NodeClaim: %w", err)
	}
	// A write of the status keeps the stored metadata, whatever the request holds.
	claim.Metadata = stored.Metadata
	// Karpenter writes the status from its cache, and so can take Registered back for a moment.
	// A deadline in the past must not then end a node that is at work.
	if !claim.IsWaiting() || stored.HasRegistered() {
		return verdict{}, nil
	}

	wait, patch := nodeclaim.Plan(claim, h.policies.View(h.policyNamespace))
	logger := logFor(req).WithValues("nodePool", wait.NodePool, "profile", wait.Profile, "dryRun", isDryRun(req))
	if wait.Skip != nil {
		logger.Info("Left a NodeClaim without a registration TTL", "reason", wait.Reason, "message", wait.Message)
		return verdict{Plan: inject.Plan{Skips: []inject.Skip{{Skip: *wait.Skip}}}}, nil
	}
	if patch != nil {
		logger.Info("Gave a NodeClaim its registration TTL", "ttl", wait.TTL.String(), "deadline", wait.WantedDeadline)
	}
	return verdict{Plan: inject.Plan{Patch: patch}}, nil
}
