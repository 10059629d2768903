package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/policy/timers"
)

// resolved writes a profile as its source, its triple and its other timers, and a skip as its reason and message.
func resolved(v View, name string) string {
	p, skip := v.Resolve(name)
	if skip != nil {
		return fmt.Sprintf("%s: %s", skip.Reason, skip.Message)
	}
	words := []string{p.Source}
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
		{"no policy", nil, nil, "default", "built-in 75s/65s/5s"},
		{"a preset beside a policy", fast, nil, "openshift", "built-in 137s/107s/26s"},
		{"three timers", triple("2m17s", "107s", "26s"), nil, "default", system + " 137s/107s/26s"},
		{"as people save them", triple(" 137s\r\n", `"107s"`, "'26s'\n"), nil, "default", system + " 137s/107s/26s"},
		{"a quoted preset", data{"ci.preset": "\"fast\"\r\n"}, nil, "ci", system + " 6s/4s/1s"},
		{"with and without default.", data{"preset": "fast", "default.leaseDuration": "9s"}, nil, "default", system + " 9s/4s/1s"},
		{"a profile takes a preset's name", data{"fast.preset": "kubernetes"}, nil, "fast", system + " 15s/10s/2s"},
		{"a named timer keeps the preset", data{"timer.ttl": "30m"}, nil, "default", system + " 75s/65s/5s ttl=30m0s"},
		{"a named timer alone", data{"slow.timer.ttl": "30m"}, nil, "slow", system + " ttl=30m0s"},
		{"a profile named like a key", data{"namespace-overrides.preset": "fast"}, nil, "namespace-overrides", system + " 6s/4s/1s"},

		{"the namespace wins", openshift, fast, "default", team + " 6s/4s/1s"},
		{"the namespace alone", nil, fast, "default", team + " 6s/4s/1s"},
		{"the namespace lacks it", openshift, data{"ci.preset": "fast"}, "default", system + " 137s/107s/26s"},
		{"never merged", openshift, data{"timer.ttl": "1m"}, "default", team + " 75s/65s/5s ttl=1m0s"},
		{"overrides denied", data{"namespaceOverrides": "deny\n"}, data{"preset": "broken"}, "default", "built-in 75s/65s/5s"},

		{"no fall-back to the cluster", openshift, data{"preset": "fasst"}, "default", "InvalidPolicy: " + team + `: preset "fasst" is not a preset; write "fast"`},
		{"no fall-back to a preset", data{"Preset": "fast"}, nil, "default", "InvalidPolicy: " + system + ": Preset is not a policy key; write preset"},
		{"no fall-back from a wrongly cased name", data{"Fast.preset": "fast"}, nil, "fast", "InvalidPolicy: " + system +
			`: Fast.preset names the profile "Fast", which is not a DNS label; write up to 63 lower-case letters, digits and dashes`},
		{"a broken neighbor", data{"preset": "broken", "ci.preset": "fast", "dialects.yaml": "["}, nil, "ci", system + " 6s/4s/1s"},
		{"a broken cluster profile", data{"preset": "broken"}, fast, "default", team + " 6s/4s/1s"},
		{"unclear overrides", data{"namespaceOverride": "deny"}, fast, "default", "InvalidPolicy: " + system +
			": namespaceOverride is not a policy key; write namespaceOverrides"},
		{"unclear overrides, none made", data{"namespaceOverrides": "no", "ci.preset": "fast"}, fast, "ci", system + " 6s/4s/1s"},
		{"too large", data{"x": huge}, nil, "fast", "InvalidPolicy: " + system +
			": the policy holds 65537 bytes, and the limit is 64 KiB; remove profiles or dialects"},
		{"too large, but not the namespace's", data{"x": huge}, fast, "default", team + " 6s/4s/1s"},

		{"a misspelt name", nil, data{"staging.preset": "fast"}, "stagin",
			`UnknownProfile: no profile is named "stagin"; add it to the leasetune-policy ConfigMap, or write "staging"`},
		{"an unknown name", nil, nil, "enabled", `UnknownProfile: no profile is named "enabled"; add it to the leasetune-policy ConfigMap, ` +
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
