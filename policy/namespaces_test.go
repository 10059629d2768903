package policy

import (
	"slices"
	"strings"
	"testing"
)

func optInOf(cluster data, namespace string, labels map[string]string) OptIn {
	return ViewOf(map[string]*Policy{"system": parseIn("system", cluster)}, "system", namespace).OptIn(LabelOf(labels))
}

func TestWhichNamespacesAreOptedIn(t *testing.T) {
	labelled := func(value string) map[string]string { return map[string]string{InjectLabel: value} }
	for name, tc := range map[string]struct {
		listed, namespace string
		labels            map[string]string
		want              OptIn
	}{
		"all":                       {listed: "*", namespace: "team", want: ByPolicy},
		"the policy's own":          {listed: "*", namespace: "system", want: ByPolicy},
		"a pattern":                 {listed: "a,team-*", namespace: "team-b", want: ByPolicy},
		"a name is no prefix":       {listed: "team", namespace: "team-b"},
		"spaces and lines":          {listed: "a b,\n\tteam\n", namespace: "team", want: ByPolicy},
		"as saved on Windows":       {listed: "\ufeffteam\r\nb\r\n", namespace: "team", want: ByPolicy},
		"in quotes":                 {listed: `"*"`, namespace: "team", want: ByPolicy},
		"an empty list":             {listed: " ", namespace: "team"},
		"a label needs no list":     {namespace: "team", labels: labelled("enabled"), want: ByLabel},
		"a label outranks the list": {listed: "*", namespace: "team", labels: labelled("enabled"), want: ByLabel},
		"another value exempts":     {listed: "*", namespace: "team", labels: labelled("Enabled")},
		"an empty value exempts":    {listed: "*", namespace: "team", labels: labelled("")},
		"one bad word spoils all":   {listed: "*, !team", namespace: "other"},
		"but not a label":           {listed: "*, !team", namespace: "team", labels: labelled("enabled"), want: ByLabel},
	} {
		if got := optInOf(data{NamespacesKey: tc.listed}, tc.namespace, tc.labels); got != tc.want {
			t.Errorf("%s: got %d, want %d", name, got, tc.want)
		}
	}
}

func TestABadListOfNamespacesNamesTheWordAtFault(t *testing.T) {
	for listed, word := range map[string]string{
		"a, Team": `"Team"`, "- a\n- b": `"-"`, "[a, b]": `"[a"`, "a; b": `"a;"`, "team-?": `"team-?"`, "a.b": `"a.b"`, strings.Repeat("a", 64): `"` + strings.Repeat("a", 63) + `..."`,
	} {
		p := parseIn("system", data{NamespacesKey: listed, "survive": "90s"})
		want := "namespaces holds " + word + ", which is not the name of a namespace; write names with commas, spaces or lines between them, and * for any text"
		if got := p.Problems(); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %q", listed, got)
		}
		if got := resolved(View{Cluster: p}, DefaultProfile); got != "system/leasetune-policy survive: 90s" {
			t.Errorf("beside %q, default is %s", listed, got)
		}
	}
}

func TestOnlyTheClustersPolicyListsNamespaces(t *testing.T) {
	team := parseIn("team", data{NamespacesKey: "*"})
	if problems := team.Problems(); len(problems) != 1 || !strings.HasPrefix(problems[0], "namespaces is for the cluster's policy only") {
		t.Errorf("got %q", problems)
	}
	if got := ViewOf(map[string]*Policy{"team": team}, "system", "team").OptIn(Unlabelled); got != NotOptedIn {
		t.Errorf("the namespace opts itself in: %d", got)
	}
}

func TestAProfileMayBeNamedNamespaces(t *testing.T) {
	stored := data{"namespaces.preset": "fast", NamespacesKey: "team"}
	p := parseIn("system", stored)
	if got := resolved(View{Cluster: p}, NamespacesKey); got != "system/leasetune-policy 6s/4s/1s" || p.Problems() != nil || optInOf(stored, "team", nil) != ByPolicy {
		t.Errorf("got %s and %q", got, p.Problems())
	}
}
