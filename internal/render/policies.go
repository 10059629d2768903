package render

import (
	"fmt"
	"maps"
	"slices"

	"github.com/leasetune/leasetune/policy"
)

// givenPolicies holds the policies that were passed with --policy, by namespace.
type givenPolicies struct {
	clusterNamespace string
	byNamespace      map[string]*Policy
	// parsed has the same policies, as the planner takes them.
	parsed map[string]*policy.Policy
	// used has the namespaces in which a workload was found.
	used map[string]bool
}

// readPolicies reads o.Policies, and adds to r what the validating webhook would say of each policy.
func readPolicies(o Options, r *Result) (givenPolicies, error) {
	byNamespace, err := ReadPolicies(o.Policies, o.PolicyNamespace)
	p := givenPolicies{
		clusterNamespace: o.PolicyNamespace,
		byNamespace:      byNamespace,
		parsed:           map[string]*policy.Policy{},
		used:             map[string]bool{},
	}
	for namespace, given := range byNamespace {
		p.parsed[namespace] = given.Policy
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		given := byNamespace[namespace]
		switch {
		case len(given.Problems()) > 0:
			r.report(given.object, given.Problems()...)
			r.Incomplete = true
		case given.isEmpty:
			r.report(given.object, "this policy sets nothing; write its keys under data")
		default:
			r.report(given.object, given.Warnings(p.view(p.clusterNamespace).Cluster)...)
		}
	}
	return p, err
}

func (p givenPolicies) has(namespace string) bool {
	return p.byNamespace[namespace] != nil
}

// view returns the policies that apply to a namespace.
func (p givenPolicies) view(namespace string) policy.View {
	return policy.ViewOf(p.parsed, p.clusterNamespace, namespace)
}

// markUsed records that a workload is in the namespace.
func (p givenPolicies) markUsed(namespace string) {
	p.used[namespace] = true
}

// reportUnused warns of each namespace policy that no workload used. Usually either the policy was meant as the
// cluster's policy, or the manifests do not name their namespace.
func (p givenPolicies) reportUnused(r *Result) {
	for _, namespace := range slices.Sorted(maps.Keys(p.byNamespace)) {
		if !p.used[namespace] && namespace != p.clusterNamespace {
			r.report(p.byNamespace[namespace].object, fmt.Sprintf("this policy is not used, since no workload is in its namespace, %q; "+
				"pass that as --namespace, or as --policy-namespace if this is the cluster's policy", namespace))
		}
	}
}
