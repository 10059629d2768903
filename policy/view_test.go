package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/policy/timers"
)

// resolved writes a profile as its source, its goal or its triple and its other timers, and a skip as its reason and message.
func resolved(v View, name string) string {
	p, skip := v.Resolve(name)
	if skip != nil {
		return fmt.Sprintf("%s: %s", skip.Reason, skip.Message)
	}
	words := []string{p.Source}
	if p.Goal.IsSet() {
		words = append(words, p.Goal.String())
	}
	if !p.Goal.Start.IsZero() {
		words = append(words, "from", p.Goal.Start.String())
	}
	if triple, ok := p.Timers.Triple(); ok {
		words = append(words, triple.String())
	}
	for _, timer := range slices.DeleteFunc(slices.Sorted(maps.Keys(p.Timers)), timers.Name.InTriple) {
		words = append(words, fmt.Sprintf("%s=%s", timer, p.Timers[timer]))
	}
	return strings.Join(words, " ")
}

func TestResolve(t *testing.T) {
	const system, team = "system/leasetune-policy", "team/leasetune-policy"
	huge := strings.Repeat(" ", 64<<10)
	fast, openshift := data{"preset": "fast"}, data{"preset": "openshift"}
	for _, tc := range []struct {
		name               string
		cluster, namespace data
		profile, want      string
	}{
		{name: "no policy", profile: "default", want: "built-in survive: 60s"},
		{name: "a preset beside a policy", cluster: fast, profile: "openshift", want: "built-in 137s/107s/26s"},
		{name: "three timers", cluster: triple("2m17s", "107s", "26s"), profile: "default", want: system + " 137s/107s/26s"},
		{name: "values as people save them", cluster: triple(" 137s\r\n", `"107s"`, "'26s'\n"), profile: "default", want: system + " 137s/107s/26s"},
		{name: "a quoted preset", cluster: data{"ci.preset": "\"fast\"\r\n"}, profile: "ci", want: system + " 6s/4s/1s"},
		{name: "with and without default.", cluster: data{"preset": "fast", "default.leaseDuration": "9s"}, profile: "default", want: system + " 9s/4s/1s"},
		{name: "a profile takes a preset's name", cluster: data{"fast.preset": "kubernetes"}, profile: "fast", want: system + " 15s/10s/2s"},
		{name: "a named timer keeps the preset", cluster: data{"timer.ttl": "30m"}, profile: "default", want: system + " survive: 60s ttl=30m0s"},
		{name: "a goal", cluster: data{"survive": "90s", "failover": "2m"}, profile: "default", want: system + " survive: 90s, failover: 120s"},
		{name: "a namespace's goal", cluster: openshift, namespace: data{"ci.survive": "20s"}, profile: "ci", want: team + " survive: 20s"},
		{name: "a goal under a preset's name", cluster: data{"fast.survive": "20s"}, profile: "fast", want: system + " survive: 20s"},
		{name: "a goal with a start", cluster: data{"survive": "90s", "preset": "kubernetes"}, profile: "default", want: system + " survive: 90s from 15s/10s/2s"},
		{name: "the preset default is the goal", cluster: data{"ci.preset": "default", "ci.timer.ttl": "1m"}, profile: "ci", want: system + " survive: 60s ttl=1m0s"},
		{name: "the preset default with a failover", cluster: data{"preset": "default", "failover": "2m"}, profile: "default", want: system + " survive: 60s, failover: 120s"},
		{name: "the preset default with another outage", cluster: data{"preset": "default", "survive": "2m"}, profile: "default", want: system + " survive: 120s"},
		{name: "the preset default with a timer", cluster: data{"preset": "default", "leaseDuration": "90s"}, profile: "default", want: system + " 90s/65s/5s"},
		{name: "a stored profile named survive", cluster: data{"survive.preset": "fast", "survive": "90s"}, profile: "survive", want: system + " 6s/4s/1s"},
		{name: "a stored profile named failover", cluster: data{"failover.preset": "fast"}, profile: "failover", want: system + " 6s/4s/1s"},
		{name: "a named timer alone", cluster: data{"slow.timer.ttl": "30m"}, profile: "slow", want: system + " ttl=30m0s"},
		{name: "a profile named like a key", cluster: data{"namespace-overrides.preset": "fast"}, profile: "namespace-overrides", want: system + " 6s/4s/1s"},

		{name: "the namespace's profile outranks the cluster's", cluster: openshift, namespace: fast, profile: "default", want: team + " 6s/4s/1s"},
		{name: "only the namespace has a policy", namespace: fast, profile: "default", want: team + " 6s/4s/1s"},
		{name: "the namespace lacks the profile", cluster: openshift, namespace: data{"ci.preset": "fast"}, profile: "default", want: system + " 137s/107s/26s"},
		{name: "the profiles of two policies are never merged",
			cluster: openshift, namespace: data{"timer.ttl": "1m"}, profile: "default", want: team + " survive: 60s ttl=1m0s"},
		{name: "overrides denied",
			cluster: data{"namespaceOverrides": "deny\n"}, namespace: data{"preset": "broken"}, profile: "default", want: "built-in survive: 60s"},

		{name: "no fall-back to the cluster",
			cluster: openshift, namespace: data{"preset": "fasst"}, profile: "default", want: "InvalidPolicy: " + team + `: preset "fasst" is not a preset; write "fast"`},
		{name: "no fall-back to a preset",
			cluster: data{"Preset": "fast"}, profile: "default", want: "InvalidPolicy: " + system + ": Preset is not a policy key; write preset"},
		{name: "no fall-back from a wrongly cased name", cluster: data{"Fast.preset": "fast"}, profile: "fast", want: "InvalidPolicy: " + system +
			`: Fast.preset names the profile "Fast", which is not a DNS label; write up to 63 lower-case letters, digits and dashes`},
		{name: "another profile of the policy is invalid",
			cluster: data{"preset": "broken", "ci.preset": "fast", "dialects.yaml": "["}, profile: "ci", want: system + " 6s/4s/1s"},
		{name: "a broken cluster profile", cluster: data{"preset": "broken"}, namespace: fast, profile: "default", want: team + " 6s/4s/1s"},
		{name: "namespaceOverrides is misspelt", cluster: data{"namespaceOverride": "deny"}, namespace: fast, profile: "default", want: "InvalidPolicy: " + system +
			": namespaceOverride is not a policy key; write namespaceOverrides"},
		{name: "namespaceOverrides is invalid, and the namespace lacks the profile",
			cluster: data{"namespaceOverrides": "no", "ci.preset": "fast"}, namespace: fast, profile: "ci", want: system + " 6s/4s/1s"},
		{name: "the cluster's policy is too large", cluster: data{"x": huge}, profile: "fast", want: "InvalidPolicy: " + system +
			": the policy holds 65537 bytes, and the limit is 64 KiB; remove profiles or dialects"},
		{name: "the cluster's policy is too large, and the namespace has the profile",
			cluster: data{"x": huge}, namespace: fast, profile: "default", want: team + " 6s/4s/1s"},

		{name: "a misspelt name", namespace: data{"staging.preset": "fast"}, profile: "stagin",
			want: `UnknownProfile: no profile is named "stagin"; add it to the leasetune-policy ConfigMap, or write "staging"`},
		{name: "an unknown name", profile: "enabled", want: `UnknownProfile: no profile is named "enabled"; add it to the leasetune-policy ConfigMap, ` +
			`or write one of "default", "fast", "kubernetes", "none", "openshift", "openshift-sno"`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var v View
			if tc.cluster != nil {
				v.Cluster = parseIn("system", tc.cluster)
			}
			if tc.namespace != nil {
				v.Namespace = parseIn("team", tc.namespace)
			}
			if got := resolved(v, tc.profile); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestPresetsDoNotServeBeforeThePoliciesAreKnown(t *testing.T) {
	const want = "PolicyNotSynced: the webhook had not yet read the policies; create the Pod again once it is ready"
	if got := resolved(View{Unsynced: true}, "default"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestViewOf(t *testing.T) {
	cluster, team := parseIn("system", nil), parseIn("team", nil)
	for namespace, want := range map[string]View{"system": {Cluster: cluster}, "team": {Cluster: cluster, Namespace: team}, "other": {Cluster: cluster}} {
		want.namespaceName = namespace
		if got := ViewOf(map[string]*Policy{"system": cluster, "team": team}, "system", namespace); got != want {
			t.Errorf("%s: got %+v", namespace, got)
		}
	}
}
