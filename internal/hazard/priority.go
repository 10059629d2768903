// Package hazard says what a renewal of a Lease must pass inside the API server: a priority level, and admission webhooks.
//
// Kubernetes keeps its own matchers in k8s.io/apiserver, which leasetune does not otherwise build, and does not export the
// one for FlowSchemas. The integration tests compare these matchers with a real API server.
package hazard

import (
	"cmp"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/policy/election"
)

const leases = "leases"

// Level is a priority level of API Priority and Fairness.
type Level struct {
	Name string
	// IsShared is set if requests that are no part of an election can fill its seats.
	IsShared bool
	// EarlySchema names the FlowSchema that chose the level, if that matches before the one of lease-priority would.
	EarlySchema string
	// OverriddenSchema names a FlowSchema that a user wrote for such requests, if the one of lease-priority matches before it.
	OverriddenSchema string
}

// OwnPrecedence is the matchingPrecedence in deploy/components/lease-priority.
const OwnPrecedence = 850

// Priorities are the FlowSchemas of a cluster, and their levels. The zero value matches no request.
type Priorities struct {
	// schemas are in the order in which the API server tries them.
	schemas []flowcontrolv1.FlowSchema
	levels  map[string]Level
}

// NewPriorities leaves out a schema whose level does not exist, as the API server does.
func NewPriorities(schemas []flowcontrolv1.FlowSchema, levels []flowcontrolv1.PriorityLevelConfiguration) Priorities {
	p := Priorities{levels: map[string]Level{}}
	for _, level := range levels {
		isShared := false
		for _, schema := range schemas {
			if schema.Spec.PriorityLevelConfiguration.Name == level.Name {
				p.schemas = append(p.schemas, schema)
				isShared = isShared || slices.ContainsFunc(schema.Spec.Rules, hasOtherTraffic)
			}
		}
		p.levels[level.Name] = Level{Name: level.Name, IsShared: isShared && level.Spec.Type != flowcontrolv1.PriorityLevelEnablementExempt}
	}
	slices.SortFunc(p.schemas, func(a, b flowcontrolv1.FlowSchema) int {
		return cmp.Or(cmp.Compare(a.Spec.MatchingPrecedence, b.Spec.MatchingPrecedence), cmp.Compare(a.Name, b.Name))
	})
	return p
}

// hasOtherTraffic reports whether a rule matches more than elections. Kubernetes 1.30 still counts the requests with which
// a ConfigMap or an Endpoints object is locked as part of an election.
func hasOtherTraffic(rule flowcontrolv1.PolicyRulesWithSubjects) bool {
	return len(rule.NonResourceRules) > 0 || slices.ContainsFunc(rule.ResourceRules, func(r flowcontrolv1.ResourcePolicyRule) bool {
		isForOlderLocks := isWithin(r.Resources, leases, "configmaps", "endpoints") && isWithin(r.Verbs, "get", "create", "update")
		return !isWithin(r.Resources, leases) && !isForOlderLocks
	})
}

func isWithin(items []string, allowed ...string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(allowed, item) })
}

// lists reports whether a list of a rule has one of the values, or the wildcard.
func lists[T ~string](list []T, values ...T) bool {
	return slices.ContainsFunc(list, func(item T) bool { return item == "*" || slices.Contains(values, item) })
}

// RenewalVerb returns the verb of the request with which an elector renews its Lease.
func RenewalVerb(elector election.Elector) string {
	if elector == election.Fabric8 || elector == election.Kubert || elector == election.KubeLeaseManager {
		return "patch"
	}
	return "update"
}

// LevelOf returns the level of a ServiceAccount's request for a Lease in a namespace. It is zero if no schema matches.
func (p Priorities) LevelOf(account types.NamespacedName, verb, namespace string) Level {
	isAccount := func(subject flowcontrolv1.Subject) bool { return isSubject(account, subject) }
	isRequest := func(r flowcontrolv1.ResourcePolicyRule) bool {
		return lists(r.Verbs, verb) && lists(r.APIGroups, coordinationv1.GroupName) && lists(r.Resources, leases) && lists(r.Namespaces, namespace)
	}
	matches := func(schema flowcontrolv1.FlowSchema) bool {
		return slices.ContainsFunc(schema.Spec.Rules, func(rule flowcontrolv1.PolicyRulesWithSubjects) bool {
			return slices.ContainsFunc(rule.Subjects, isAccount) && slices.ContainsFunc(rule.ResourceRules, isRequest)
		})
	}
	first := slices.IndexFunc(p.schemas, matches)
	if first < 0 {
		return Level{}
	}
	schema, later := p.schemas[first], p.schemas[first+1:]
	level := p.levels[schema.Spec.PriorityLevelConfiguration.Name]
	if schema.Spec.MatchingPrecedence <= OwnPrecedence {
		level.EarlySchema = schema.Name
	}
	if next := slices.IndexFunc(later, matches); next >= 0 && schema.Labels["app.kubernetes.io/name"] == "leasetune" && p.isMeantForLeases(later[next]) {
		level.OverriddenSchema = later[next].Name
	}
	return level
}

// isMeantForLeases reports whether a schema names Leases, or keeps its requests out of every shared queue. Kubernetes' own schemas
// that come after the one of lease-priority do neither.
func (p Priorities) isMeantForLeases(schema flowcontrolv1.FlowSchema) bool {
	namesLeases := slices.ContainsFunc(schema.Spec.Rules, func(rule flowcontrolv1.PolicyRulesWithSubjects) bool {
		return slices.ContainsFunc(rule.ResourceRules, func(r flowcontrolv1.ResourcePolicyRule) bool {
			return slices.Contains(r.Resources, leases) || slices.Contains(r.APIGroups, coordinationv1.GroupName)
		})
	})
	return namesLeases || !p.levels[schema.Spec.PriorityLevelConfiguration.Name].IsShared
}

func isSubject(account types.NamespacedName, subject flowcontrolv1.Subject) bool {
	switch {
	case subject.User != nil:
		return lists([]string{subject.User.Name}, "system:serviceaccount:"+account.Namespace+":"+account.Name)
	case subject.Group != nil:
		return lists([]string{subject.Group.Name}, "system:authenticated", "system:serviceaccounts", "system:serviceaccounts:"+account.Namespace)
	case subject.ServiceAccount != nil:
		return subject.ServiceAccount.Namespace == account.Namespace && lists([]string{subject.ServiceAccount.Name}, account.Name)
	}
	return false
}
