package policy

import (
	"fmt"
	"math"
	"slices"
)

// Problems returns everything that is wrong with the policy. Each is one line: the key, the fault, and what to do.
func (p *Policy) Problems() []string {
	return p.SomeProblems(math.MaxInt)
}

// SomeProblems is like Problems, but stops looking once it has found limit problems. A policy can have thousands.
func (p *Policy) SomeProblems(limit int) []string {
	if p.sizeProblem != "" {
		return []string{p.sizeProblem}
	}
	// Problems with keys that belong to no profile are listed before the problems of the profiles.
	var keyProblems, profileProblems []string
	count := func() int { return len(p.clusterProblems) + len(keyProblems) + len(profileProblems) }
	for name := range p.items.names() {
		found := newProfile(name)
		for it := range p.items.group(name) {
			if k := p.keyOf(it); k.profile == name {
				found.set(k, it.value)
			} else {
				keyProblems = append(keyProblems, k.String()+" "+k.problem)
			}
			if count()+len(found.problems) >= limit {
				break
			}
		}
		if count()+len(found.problems) < limit {
			found.finish()
		}
		profileProblems = append(profileProblems, found.problems...)
		if count() >= limit {
			break
		}
	}
	slices.Sort(keyProblems)
	all := slices.Concat(p.clusterProblems, keyProblems, profileProblems)
	return all[:min(len(all), limit)]
}

// Warnings returns the settings of a valid policy that its author may not have intended. A namespace's policy is checked
// against the cluster's policy, which may be nil.
func (p *Policy) Warnings(cluster *Policy) []string {
	if p.isCluster {
		cluster = p
	} else if cluster != nil && cluster.denyOverrides {
		return []string{fmt.Sprintf("this policy has no effect, since %s has %s: deny; put its profiles there", cluster.source, overridesKey)}
	}
	var knownFields []string
	for _, name := range (View{Cluster: cluster}).Dialects().TimerNames() {
		if !name.InTriple() {
			knownFields = append(knownFields, timerPrefix+string(name))
		}
	}
	var warnings []string
	for found := range p.profiles() {
		warnings = append(warnings, found.warnings(knownFields)...)
	}
	return append(warnings, p.ruleWarnings()...)
}
