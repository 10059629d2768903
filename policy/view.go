package policy

import (
	"slices"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// View is the policies that bear on one namespace. The zero value has none, so the presets serve.
type View struct {
	// Cluster and Namespace are nil where there is no such ConfigMap.
	Cluster, Namespace *Policy
	// Unsynced is set while it is not yet known which policies there are.
	Unsynced bool

	// namespaceName is what a rule's namespaces are matched with.
	namespaceName string
}

// ViewOf picks, from all policies by their namespaces, those that bear on one namespace.
// The cluster's policy is the one in clusterNamespace, and does not count a second time as that namespace's own.
func ViewOf(byNamespace map[string]*Policy, clusterNamespace, namespace string) View {
	view := View{Cluster: byNamespace[clusterNamespace], namespaceName: namespace}
	if namespace != clusterNamespace {
		view.Namespace = byNamespace[namespace]
	}
	return view
}

// Profile is a profile's timers, and where they come from.
type Profile struct {
	// Source is the namespace and name of a ConfigMap, or "built-in" for a preset.
	Source string
	Timers timers.Values
}

// Resolve finds a profile in the namespace's policy, else in the cluster's, else among the presets.
// The first place that has the name decides: an invalid profile is a skip, and never falls back.
func (v View) Resolve(name string) (Profile, *reason.Skip) {
	if v.Unsynced {
		return Profile{}, reason.Skipf(reason.PolicyNotSynced, "the webhook had not yet read the policies; create the Pod again once it is ready")
	}
	for _, p := range v.places() {
		found := p.profile(name)
		switch {
		case found == nil && p.unreadable == "":
			continue
		case p != v.Cluster && v.Cluster != nil && v.Cluster.unclearOverrides != "":
			return Profile{}, v.Cluster.invalid(v.Cluster.unclearOverrides)
		case p.unreadable != "":
			return Profile{}, p.invalid(p.unreadable)
		case len(found.problems) > 0:
			return Profile{}, p.invalid(found.problems[0])
		}
		return Profile{Source: p.source, Timers: found.timers}, nil
	}
	if triple, ok := timers.Preset(name); ok {
		return Profile{Source: "built-in", Timers: triple.Values()}, nil
	}
	return Profile{}, reason.Skipf(reason.UnknownProfile, "no profile is named %s; add it to the %s ConfigMap, or %s",
		text.Quote(name), ConfigMapName, text.Advise(name, v.profileNames()))
}

// Dialects returns the cluster's own dialects in front of the built-in ones.
func (v View) Dialects() *dialect.Set {
	if v.Cluster == nil {
		return dialect.Builtin()
	}
	return v.Cluster.dialects
}

// places returns the policies that count, strongest first.
func (v View) places() []*Policy {
	var places []*Policy
	if v.Namespace != nil && (v.Cluster == nil || !v.Cluster.denyOverrides) {
		places = append(places, v.Namespace)
	}
	if v.Cluster != nil {
		places = append(places, v.Cluster)
	}
	return places
}

func (v View) profileNames() []string {
	names := append(timers.PresetNames(), NoProfile)
	for _, p := range v.places() {
		names = append(names, p.profileNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *Policy) invalid(problem string) *reason.Skip {
	return &reason.Skip{Reason: reason.InvalidPolicy, Message: p.source + ": " + problem}
}
