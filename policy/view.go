package policy

import (
	"cmp"
	"slices"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// View holds the policies that apply to one namespace. The zero value has no policies, and resolves only the presets.
type View struct {
	// Cluster and Namespace are nil where there is no such ConfigMap.
	Cluster, Namespace *Policy
	// Unsynced is set until the informer has synced, when it is not yet known which policies exist.
	Unsynced bool

	// namespaceName is matched against the namespaces field of each rule.
	namespaceName string
}

// ViewOf returns the policies that apply to a namespace, given all policies keyed by their namespaces.
// The cluster's policy is the one in clusterNamespace, and does not count a second time as that namespace's own.
func ViewOf(byNamespace map[string]*Policy, clusterNamespace, namespace string) View {
	view := View{Cluster: byNamespace[clusterNamespace], namespaceName: namespace}
	if namespace != clusterNamespace {
		view.Namespace = byNamespace[namespace]
	}
	return view
}

// Profile is what a profile asks for, and where it comes from.
type Profile struct {
	// Source is the namespace and name of a ConfigMap, or "built-in" for a preset.
	Source string
	// Goal is set if each program is to get leader-election timers of its own.
	Goal election.Goal
	// Timers are the exact values. Beside a goal they hold none of the three leader-election timers.
	Timers timers.Values
}

// SetsElection reports whether the profile has a goal, or the three leader-election timers.
func (p Profile) SetsElection() bool {
	_, hasTriple := p.Timers.Triple()
	return hasTriple || p.Goal.IsSet()
}

// Preset returns the built-in profile of that name.
func Preset(name string) (Profile, bool) {
	const source = "built-in"
	if name == DefaultProfile {
		return Profile{Source: source, Goal: election.DefaultGoal}, true
	}
	triple, ok := timers.Preset(name)
	return Profile{Source: source, Timers: triple.Values()}, ok
}

// Resolve finds a profile in the namespace's policy, else in the cluster's, else among the presets.
// The first place that has the name decides: an invalid profile is a skip, and never falls back.
func (v View) Resolve(name string) (Profile, *reason.Skip) {
	if v.Unsynced {
		return Profile{}, reason.Skipf(reason.PolicyNotSynced, "the webhook had not yet read the policies; create the Pod again once it is ready")
	}
	for _, p := range v.byPrecedence() {
		found := p.profile(name)
		isOverride := v.Cluster != nil && p != v.Cluster
		switch {
		case found == nil && p.sizeProblem == "":
			continue
		case isOverride && v.Cluster.overridesProblem != "":
			return Profile{}, v.Cluster.invalid(v.Cluster.overridesProblem)
		case p.sizeProblem != "":
			return Profile{}, p.invalid(p.sizeProblem)
		case len(found.problems) > 0:
			return Profile{}, p.invalid(found.problems[0])
		}
		return found.resolved(p.source), nil
	}
	if preset, ok := Preset(name); ok {
		return preset, nil
	}
	return Profile{}, reason.Skipf(reason.UnknownProfile, "no profile is named %s; add it to the %s ConfigMap, or %s",
		text.Quote(name), ConfigMapName, text.Advise(name, v.profileNames()))
}

// ClusterGoal returns the goal of the cluster's profile default. If that states none, or is invalid, it returns the
// built-in goal.
func (v View) ClusterGoal() election.Goal {
	profile, _ := View{Cluster: v.Cluster}.Resolve(DefaultProfile)
	return cmp.Or(profile.Goal, election.DefaultGoal)
}

// Dialects returns the cluster's own dialects and the built-in ones. The cluster's take precedence.
func (v View) Dialects() *dialect.Set {
	if v.Cluster == nil {
		return dialect.Builtin()
	}
	return v.Cluster.dialects
}

// byPrecedence returns the policies in which a profile is looked up, highest precedence first.
func (v View) byPrecedence() []*Policy {
	var policies []*Policy
	if v.Namespace != nil && (v.Cluster == nil || !v.Cluster.denyOverrides) {
		policies = append(policies, v.Namespace)
	}
	if v.Cluster != nil {
		policies = append(policies, v.Cluster)
	}
	return policies
}

func (v View) profileNames() []string {
	names := append(timers.PresetNames(), NoProfile)
	for _, p := range v.byPrecedence() {
		names = append(names, p.profileNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *Policy) invalid(problem string) *reason.Skip {
	return &reason.Skip{Reason: reason.InvalidPolicy, Message: p.source + ": " + problem}
}
