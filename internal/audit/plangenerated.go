package audit

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy"
)

// A stored policy may hold rules and profiles that a plan generated for single programs. They would outrank the goal, so the
// plan removes them. The plan knows them by their place and their exact layout. A user's edit within that layout looks the same, so
// the plan warns of what it removes.

// generatedMarker starts the generated part of rules.yaml.
const generatedMarker = "# Added by leasetune audit -o plan. Put your own rules above this line, so that they come first."

// generatedRule matches a generated rule with a profile other than none. Its groups are the namespaces, the profile, and what
// follows up to the start of the next rule, which shows that this rule has no further field.
var generatedRule = regexp.MustCompile(`(?m)^- namespaces: \[(.*)\]\r?\n  programs:\r?\n(?:    - \S+\r?\n)+  profile: ((?:lease|survive)-\d[a-z0-9-]*)\r?` +
	`(?:\n+|\z)((?:#.*(?:\n+|\z))*(?:-|\z))`)

// removeGenerated takes the generated rules out of the plan's data, and then each of their profiles that nothing names any more.
func (p *plan) removeGenerated() {
	rules, profiles := withoutGeneratedRules(p.data[policy.RulesKey], p.Namespace)
	if profiles == nil {
		return
	}
	p.droppedRules = slices.Compact(slices.Sorted(slices.Values(profiles)))
	// An apply cannot remove a key that another field manager owns too.
	stored := p.Policies.Stored
	isRemovable := func(key string) bool { return stored.IsFromChart || stored.OtherManagers[key] == "" }
	if p.data[policy.RulesKey] = rules; rules == "" && isRemovable(policy.RulesKey) {
		delete(p.data, policy.RulesKey)
	}
	if seesAllAnnotations := p.Namespace == "" && p.Forbidden[snapshot.Owners] == nil; !seesAllAnnotations {
		return
	}
	remaining := p.Policies.WithClusterData(p.data).Cluster()
	for _, name := range profiles {
		keys := slices.DeleteFunc(slices.Collect(maps.Keys(p.data)), func(key string) bool { return !strings.HasPrefix(key, name+".") })
		mustStay := slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, name+".timer.") || !isRemovable(key) })
		if !mustStay && !p.AnnotatedProfiles[name] && !remaining.HasRuleFor(name) {
			maps.DeleteFunc(p.data, func(key, _ string) bool { return slices.Contains(keys, key) })
		}
	}
}

// withoutGeneratedRules returns the rest of rules.yaml, and the profiles that the removed rules named. Given a namespace, it takes
// only that namespace out of each rule.
func withoutGeneratedRules(rules, namespace string) (rest string, profiles []string) {
	own, unread, _ := strings.Cut(rules, generatedMarker)
	var generated string
	for at := generatedRule.FindStringSubmatchIndex(unread); at != nil; at = generatedRule.FindStringSubmatchIndex(unread) {
		before, names, profile, end := unread[:at[0]], strings.Split(unread[at[2]:at[3]], ", "), unread[at[4]:at[5]], at[6]
		others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return namespace == "" || name == strconv.Quote(namespace) })
		if len(others) < len(names) {
			profiles = append(profiles, profile)
		}
		if len(others) > 0 {
			before = unread[:at[2]] + strings.Join(others, ", ") + unread[at[3]:end]
		}
		generated, unread = generated+before, unread[end:]
	}
	generated += unread
	if strings.TrimSpace(generated) != "" {
		return own + generatedMarker + generated, profiles
	}
	return strings.TrimSuffix(strings.TrimSuffix(own, "---\r\n"), "---\n"), profiles
}
