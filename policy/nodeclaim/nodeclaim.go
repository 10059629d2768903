// Package nodeclaim gives Karpenter's NodeClaims a registration TTL.
//
// Karpenter deletes a claim whose node has not registered, a fixed time after the lastTransitionTime of the claim's
// condition Registered. Karpenter has no setting for that timeout, so this package moves the lastTransitionTime.
package nodeclaim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Group, Version and Resource identify NodeClaims, in the only API version that leasetune supports.
const (
	Group    = "karpenter.sh"
	Version  = "v1"
	Resource = "nodeclaims"
)

const (
	nodePoolLabel = Group + "/nodepool"
	registered    = "Registered"
)

// Claim is the part of a NodeClaim that leasetune reads.
type Claim struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct {
		NodeName   string             `json:"nodeName"`
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// registeredIndex returns the index of the Registered condition, or -1.
func (c Claim) registeredIndex() int {
	return slices.IndexFunc(c.Status.Conditions, func(condition metav1.Condition) bool { return condition.Type == registered })
}

// HasRegistered reports whether the claim's node has ever joined the cluster.
func (c Claim) HasRegistered() bool {
	i := c.registeredIndex()
	isConditionTrue := i >= 0 && c.Status.Conditions[i].Status == metav1.ConditionTrue
	return c.Status.NodeName != "" || isConditionTrue
}

// IsWaiting reports whether Karpenter is counting the time until it gives up on the claim's node.
func (c Claim) IsWaiting() bool {
	return c.registeredIndex() >= 0 && !c.HasRegistered() && c.Metadata.DeletionTimestamp == nil
}

// Wait is how long Karpenter waits for the node of one claim, and how long the policy would have it wait.
type Wait struct {
	Name     string `json:"name"`
	NodePool string `json:"nodePool,omitempty"`
	Profile  string `json:"profile,omitempty"`
	// Rule is the position of the rule that chooses the profile, counting from 1.
	Rule int `json:"rule,omitempty"`
	// TTL is zero where the policy leaves the claim alone.
	TTL timers.Seconds `json:"ttlSeconds,omitzero"`
	// Deadline is when Karpenter will delete the claim, unless the claim is patched.
	Deadline time.Time `json:"deadline"`
	// WantedDeadline is the claim's creation plus the TTL. It is zero where there is no TTL.
	WantedDeadline time.Time `json:"wantedDeadline,omitzero"`
	// Skip is set where it is not known which TTL the claim should have.
	*reason.Skip
}

// IsBehind reports whether the claim lacks the TTL that the policy gives it.
func (w Wait) IsBehind() bool {
	return w.TTL != 0 && !w.Deadline.Equal(w.WantedDeadline)
}

// Plan returns a claim's Wait, and the patch that gives the claim its TTL, if one is needed. The claim must be waiting
// (see IsWaiting), and policies must be the view of the cluster policy's namespace. The deadline counts from the claim's
// creationTimestamp, which never changes, so every pass gives the same time.
func Plan(c Claim, policies policy.View) (Wait, []jsonpatch.Operation) {
	i := c.registeredIndex()
	timeout := policies.Dialects().Registration().Timeout
	w := Wait{
		Name:     c.Metadata.Name,
		NodePool: c.Metadata.Labels[nodePoolLabel],
		Deadline: c.Status.Conditions[i].LastTransitionTime.Add(timeout).UTC(),
	}
	choice, skip := policies.ChooseForNodePool(w.NodePool)
	if skip != nil {
		w.Skip = skip
		return w, nil
	}
	w.Profile = cmp.Or(choice.Profile, policy.DefaultProfile)
	w.Rule = choice.Rule
	if w.Profile == policy.NoProfile {
		return w, nil
	}
	profile, skip := policies.Resolve(w.Profile)
	// A condition's time has whole seconds.
	ttl := timers.RoundUp(profile.Timers[timers.RegistrationTTL], time.Second)
	if skip != nil || ttl == 0 {
		w.Skip = skip
		return w, nil
	}
	w.TTL = timers.Seconds(ttl)
	w.WantedDeadline = c.Metadata.CreationTimestamp.Add(ttl).UTC()
	if !w.IsBehind() {
		return w, nil
	}
	path := fmt.Sprintf("/status/conditions/%d/lastTransitionTime", i)
	transitionTime := w.WantedDeadline.Add(-timeout).Format(time.RFC3339)
	return w, []jsonpatch.Operation{jsonpatch.NewOperation("add", path, transitionTime)}
}
