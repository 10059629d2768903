package policy

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// rule is one item of rules.yaml that has been checked. A field that is nil matches every Pod.
type rule struct {
	// programs and namespaces are names, in which * stands for any text.
	programs, namespaces []string
	selector             labels.Selector
	// nodePools are name patterns too. A rule with nodePools applies to NodeClaims, and matches no Pod.
	nodePools []string
	profile   string
}

// Choice is the rule that decides a Pod's profile. The zero value means that no rule matches.
type Choice struct {
	// Rule is the rule's position in rules.yaml, counting from 1.
	Rule    int
	Profile string

	programs []string
}

// AsksFor reports whether the rule names a program exactly, and not by a pattern.
func (c Choice) AsksFor(program string) bool {
	return slices.Contains(c.programs, program)
}

// HasRules reports whether Choose can return anything but the zero value.
func (v View) HasRules() bool {
	return v.Cluster != nil && (v.Cluster.rules != nil || v.Cluster.rulesProblem != "")
}

// Choose returns the first rule that matches a Pod of the view's namespace, by its labels and the programs in it.
// If rules.yaml has any problem, Choose returns a skip, since the broken rule might have matched first.
func (v View) Choose(podLabels map[string]string, programs []string) (Choice, *reason.Skip) {
	return v.firstRule(func(r *rule) bool {
		return r.nodePools == nil &&
			(r.programs == nil || text.MatchesAny(r.programs, programs...)) &&
			(r.namespaces == nil || text.MatchesAny(r.namespaces, v.namespaceName)) &&
			(r.selector == nil || r.selector.Matches(labels.Set(podLabels)))
	})
}

// ChooseForNodePool is like Choose, for the NodeClaims of a NodePool. A NodeClaim without a NodePool matches no rule.
func (v View) ChooseForNodePool(name string) (Choice, *reason.Skip) {
	return v.firstRule(func(r *rule) bool { return name != "" && text.MatchesAny(r.nodePools, name) })
}

// HasRuleFor reports whether any rule chooses a profile.
func (p *Policy) HasRuleFor(profile string) bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.profile == profile })
}

// HasNodePoolRules reports whether any rule is for NodeClaims.
func (v View) HasNodePoolRules() bool {
	choice, _ := v.firstRule(func(r *rule) bool { return r.nodePools != nil })
	return choice.Rule != 0
}

func (v View) firstRule(matches func(*rule) bool) (Choice, *reason.Skip) {
	if !v.HasRules() {
		return Choice{}, nil
	}
	if v.Cluster.rulesProblem != "" {
		return Choice{}, v.Cluster.invalid(v.Cluster.rulesProblem)
	}
	for i := range v.Cluster.rules {
		if r := &v.Cluster.rules[i]; matches(r) {
			return Choice{Rule: i + 1, Profile: r.profile, programs: r.programs}, nil
		}
	}
	return Choice{}, nil
}

// ruleWarnings warns of each rule that does less than it seems to, or matches more.
func (p *Policy) ruleWarnings() (warnings []string) {
	for i, r := range p.rules {
		warn := func(warning string) {
			warnings = append(warnings, fmt.Sprintf("%s rule %d %s", RulesKey, i+1, warning))
		}
		if r.selector != nil && r.selector.Empty() {
			warn("has an empty selector, which matches every Pod; give it a label to match, or remove it")
		}
		if r.profile == NoProfile {
			continue
		}
		profile, _ := View{Cluster: p}.Resolve(r.profile)
		for _, pattern := range r.programs {
			if !p.dialects.TakesTimers(pattern, profile.Timers.Has(timers.DeadConnection)) {
				warn(fmt.Sprintf("names %s, whose timers leasetune cannot set; see why with leasetune dialects, and remove it from the rule", text.Quote(pattern)))
			}
		}
		if r.nodePools != nil && profile.Timers[timers.RegistrationTTL] == 0 {
			warn(fmt.Sprintf("gives its node pools no TTL; add %s.%s%s, or write the profile none", r.profile, timerPrefix, timers.RegistrationTTL))
		}
	}
	return warnings
}
