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

// SomeProblems is like Problems, but stops looking once it has found limit of them. A policy can have thousands.
func (p *Policy) SomeProblems(limit int) []string {
	if p.unreadable != "" {
		return []string{p.unreadable}
	}
	// Problems with keys that belong to no profile are listed before those of the profiles.
	var ofNoProfile, ofProfiles []string
	count := func() int { return len(p.clusterProblems) + len(ofNoProfile) + len(ofProfiles) }
	for name := range p.items.names() {
		found := newProfile(name)
		for it := range p.items.group(name) {
			if k := p.keyOf(it); k.profile == name {
				found.set(k, it.value)
			} else {
				ofNoProfile = append(ofNoProfile, k.String()+" "+k.problem)
			}
			if count()+len(found.problems) >= limit {
				break
			}
		}
		if count()+len(found.problems) < limit {
			found.finish()
		}
		ofProfiles = append(ofProfiles, found.problems...)
		if count() >= limit {
			break
		}
	}
	slices.Sort(ofNoProfile)
	all := slices.Concat(p.clusterProblems, ofNoProfile, ofProfiles)
	return all[:min(len(all), limit)]
}

// Warnings returns what a valid policy's author may not have meant. A namespace's policy is weighed against
// the cluster's, which may be nil.
func (p *Policy) Warnings(cluster *Policy) []string {
	if p.isCluster {
		cluster = p
	} else if cluster != nil && cluster.denyOverrides {
		return []string{fmt.Sprintf("this policy has no effect, since %s has %s: deny; put its profiles there", cluster.source, overridesKey)}
	}
	var mapped []string
	for _, name := range (View{Cluster: cluster}).Dialects().TimerNames() {
		if !name.InTriple() {
			mapped = append(mapped, timerPrefix+string(name))
		}
	}
	var warnings []string
	for found := range p.profiles() {
		warnings = append(warnings, found.warnings(mapped)...)
	}
	return append(warnings, p.ruleWarnings()...)
}
