package policy

import (
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// rule is one item of rules.yaml that has been checked. A field that is nil matches every Pod.
type rule struct {
	// programs and namespaces are names, in which * stands for any text.
	programs, namespaces []string
	selector             labels.Selector
	// nodePools are such names too. A rule that has them is for NodeClaims, and matches no Pod.
	nodePools []string
	profile   string
}

// Choice is the rule that decides a Pod's profile. The zero value says that none does.
type Choice struct {
	// Rule is its place in the list, counting from 1.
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
	return v.Cluster != nil && (v.Cluster.rules != nil || v.Cluster.unclearRules != "")
}

// Choose returns the first rule that matches a Pod of the view's namespace, by its labels and the programs in it.
// A list with any problem is a skip, since the broken rule might have been the one to match.
func (v View) Choose(podLabels map[string]string, programs []string) (Choice, *reason.Skip) {
	return v.firstRule(func(r *rule) bool {
		return r.nodePools == nil && matchesAny(r.programs, programs...) && matchesAny(r.namespaces, v.namespaceName) &&
			(r.selector == nil || r.selector.Matches(labels.Set(podLabels)))
	})
}

// ChooseForNodePool does the same for the NodeClaims of a node pool. A claim that belongs to no pool matches no rule.
func (v View) ChooseForNodePool(name string) (Choice, *reason.Skip) {
	return v.firstRule(func(r *rule) bool { return r.nodePools != nil && name != "" && matchesAny(r.nodePools, name) })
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
	if v.Cluster.unclearRules != "" {
		return Choice{}, v.Cluster.invalid(v.Cluster.unclearRules)
	}
	for i := range v.Cluster.rules {
		if r := &v.Cluster.rules[i]; matches(r) {
			return Choice{Rule: i + 1, Profile: r.profile, programs: r.programs}, nil
		}
	}
	return Choice{}, nil
}

// ruleWarnings names the rules for node pools whose profile has no TTL to give.
func (p *Policy) ruleWarnings() (warnings []string) {
	for i, r := range p.rules {
		if r.nodePools == nil || r.profile == NoProfile {
			continue
		}
		if profile, _ := (View{Cluster: p}).Resolve(r.profile); profile.Timers[timers.RegistrationTTL] == 0 {
			warnings = append(warnings, fmt.Sprintf("%s rule %d gives its node pools no TTL; add %s.%s%s, or write the profile none",
				rulesKey, i+1, r.profile, timerPrefix, timers.RegistrationTTL))
		}
	}
	return warnings
}

// matchesAny reports whether some pattern matches some name. No patterns at all match anything.
func matchesAny(patterns []string, names ...string) bool {
	for _, pattern := range patterns {
		for _, name := range names {
			// The patterns have been checked, and hold nothing special but stars.
			if matches, _ := path.Match(pattern, name); matches {
				return true
			}
		}
	}
	return patterns == nil
}
