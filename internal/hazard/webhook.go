package hazard

import (
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// ExemptLeases is the expression of a match condition that keeps a webhook away from Leases.
const ExemptLeases = `!(request.resource.group == "coordination.k8s.io" && request.resource.resource == "leases")`

// Webhook is an admission webhook whose rules match the renewal of a Lease.
type Webhook struct {
	// Kind and Configuration name the object that has the webhook.
	Kind, Configuration, Name string
	FailurePolicy             admissionv1.FailurePolicyType
	Timeout                   time.Duration
	// HasOtherConditions is set if it has match conditions that were not evaluated, and so may never be called.
	HasOtherConditions bool

	namespaces, objects labels.Selector
}

// MutatingWebhooks returns the webhooks of a configuration that may intercept a renewal.
func MutatingWebhooks(c *admissionv1.MutatingWebhookConfiguration) []Webhook {
	var all []admissionv1.ValidatingWebhook
	for _, w := range c.Webhooks {
		all = append(all, admissionv1.ValidatingWebhook{
			Name: w.Name, Rules: w.Rules, FailurePolicy: w.FailurePolicy, TimeoutSeconds: w.TimeoutSeconds,
			NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, MatchConditions: w.MatchConditions,
		})
	}
	return intercepting("MutatingWebhookConfiguration", c.Name, all)
}

// ValidatingWebhooks is like MutatingWebhooks.
func ValidatingWebhooks(c *admissionv1.ValidatingWebhookConfiguration) []Webhook {
	return intercepting("ValidatingWebhookConfiguration", c.Name, c.Webhooks)
}

func intercepting(kind, configuration string, all []admissionv1.ValidatingWebhook) (found []Webhook) {
	const defaultTimeoutSeconds = 10
	for _, w := range all {
		if !slices.ContainsFunc(w.Rules, matchesRenewal) || slices.ContainsFunc(w.MatchConditions, exemptsLeases) {
			continue
		}
		found = append(found, Webhook{
			Kind: kind, Configuration: configuration, Name: w.Name,
			FailurePolicy:      ptr.Deref(w.FailurePolicy, admissionv1.Fail),
			Timeout:            time.Duration(ptr.Deref(w.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second,
			HasOtherConditions: len(w.MatchConditions) > 0,
			namespaces:         selectorOf(w.NamespaceSelector), objects: selectorOf(w.ObjectSelector),
		})
	}
	return found
}

// matchesRenewal looks for UPDATE, which is what admission calls a patch too. A wildcard after a slash also matches the
// resource itself.
func matchesRenewal(rule admissionv1.RuleWithOperations) bool {
	return lists(rule.Operations, admissionv1.Update) && lists(rule.APIGroups, coordinationv1.GroupName) &&
		lists(rule.APIVersions, coordinationv1.SchemeGroupVersion.Version) && lists(rule.Resources, leases, leases+"/*", "*/*") &&
		ptr.Deref(rule.Scope, admissionv1.AllScopes) != admissionv1.ClusterScope
}

// exemptsLeases recognizes ExemptLeases, with any spacing and either kind of quotes. It evaluates no expression.
func exemptsLeases(condition admissionv1.MatchCondition) bool {
	bare := func(expression string) string {
		return strings.ReplaceAll(strings.Join(strings.Fields(expression), ""), "'", `"`)
	}
	return bare(condition.Expression) == bare(ExemptLeases)
}

// selectorOf lets an absent selector match everything. An invalid selector also counts as matching, because it fails every call.
func selectorOf(written *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if written == nil || err != nil {
		return labels.Everything()
	}
	return selector
}

// SelectsNamespaces reports whether Selects depends on the labels of the namespace.
func (w Webhook) SelectsNamespaces() bool {
	return !w.namespaces.Empty()
}

// Selects reports whether both selectors match a Lease. The labels of its namespace are nil if they are not known, and
// then count as matching.
func (w Webhook) Selects(lease, namespace labels.Set) bool {
	return w.objects.Matches(lease) && (namespace == nil || w.namespaces.Matches(namespace))
}
