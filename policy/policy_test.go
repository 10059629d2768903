package policy

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type data = map[string]string

func parseIn(namespace string, d data) *Policy {
	return Parse(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: ConfigMapName}, Data: d}, "system")
}

func triple(lease, renew, retry string) data {
	return data{"leaseDuration": lease, "renewDeadline": renew, "retryPeriod": retry}
}

func TestProblems(t *testing.T) {
	for _, tc := range []struct {
		name string
		data data
		want []string
	}{
		{"empty", nil, nil},
		{"one timer", data{"renewDeadline": "45s"}, []string{
			"renewDeadline cannot stand alone; add leaseDuration and retryPeriod, or add preset to supply the rest",
		}},
		{"two timers", data{"ci.leaseDuration": "9s", "ci.retryPeriod": "1s"}, []string{
			"ci.leaseDuration and ci.retryPeriod cannot stand alone; add ci.renewDeadline, or add ci.preset to supply the rest",
		}},
		{"a truncated lease", triple("2900ms", "2500ms", "500ms"), []string{
			"leaseDuration 2.9s is not a whole number of seconds, and the Lease would truncate it; write 3s",
		}},
		{"no room for jitter", triple("20s", "12s", "10s"), []string{
			"renewDeadline 12s must exceed 1.2 × retryPeriod (12s); raise it or lower retryPeriod",
		}},
		{"a timer that does not fit its preset", data{"ci.preset": "fast", "ci.renewDeadline": "45s"}, []string{
			"ci.leaseDuration 6s must exceed renewDeadline (45s); raise it or lower renewDeadline",
		}},
		{"every problem at once", data{"leaseDuration": "60", "renewDeadline": "1s", "retryPeriod": "1s", "ci.preset": "Fast", "ci.timer.ttl": "1M"}, []string{
			`ci.preset "Fast" is not a preset; write "fast"`,
			`ci.timer.ttl "1M" is not a duration; write 1m`,
			`leaseDuration "60" has no unit; write 60s`,
			"renewDeadline 1s must exceed 1.2 × retryPeriod (1.2s); raise it or lower retryPeriod",
		}},
		{"a misspelt key is not also missing", data{"LeaseDuration": "9s", "renew-deadline": "5s", "retryPeriod": "1s"}, []string{
			"LeaseDuration is not a policy key; write leaseDuration",
			"renew-deadline is not a policy key; write renewDeadline",
		}},
		{"misspelt keys", data{"ci.presets": "fast", "Timer.ttl": "1s", "ci.timers.ttl": "1s", "dialects.yml": "", "namespaceOverride": "deny"}, []string{
			"dialects.yml is not a policy key; write dialects.yaml",
			"namespaceOverride is not a policy key; write namespaceOverrides",
			"ci.presets is not a policy key; write ci.preset",
			"ci.timers.ttl is not a policy key; write ci.timer.ttl",
			"Timer.ttl is not a policy key; write timer.ttl",
		}},
		{"a key like no other", data{"config.yaml": "", "a\nb": ""}, []string{
			"config.yaml is not a policy key; write preset, leaseDuration, renewDeadline, retryPeriod or timer.NAME, with or without a profile before it",
			`"a\nb" is not a policy key; write preset, leaseDuration, renewDeadline, retryPeriod or timer.NAME, with or without a profile before it`,
		}},
		{"with and without default.", data{"preset": "fast", "default.preset": "fast"}, []string{
			"preset and default.preset are the same key; remove one",
		}},
		{"profile names", data{"CI.preset": "fast", "none.preset": "fast", "dialects.preset": "fast", ".preset": "fast"}, []string{
			`CI.preset names the profile "CI", which is not a DNS label; write up to 63 lower-case letters, digits and dashes`,
			`.preset names the profile "", which is not a DNS label; write up to 63 lower-case letters, digits and dashes`,
			`dialects.preset names the profile "dialects", which is reserved; choose another name`,
			`none.preset names the profile "none", which is reserved; choose another name`,
		}},
		{"timer names", data{"preset": "fast", "timer.retryPeriod": "1s", "timer.a.b": "1s"}, []string{
			`timer.a.b has a bad name: "a.b" is not a timer's name; write letters, digits and dashes, such as registrationTTL`,
			"timer.retryPeriod is a leader-election timer; write retryPeriod",
		}},
		{"cluster keys", data{"namespaceOverrides": "no", "dialects.yaml": "name: a", "slow-nodes-in-the-lab.dialects.yaml": ""}, []string{
			`dialects.yaml line 1 is not a list; start each dialect with "- name:"`,
			`namespaceOverrides "no" is not a choice; write allow or deny`,
			"slow-nodes-in-the-lab.dialects.yaml is for the whole cluster, not for one profile; write dialects.yaml",
		}},
		{"exactly 64 KiB", data{"preset": "fast" + strings.Repeat(" ", 64<<10-10)}, nil},
		{"a byte more", data{"preset": "slow" + strings.Repeat(" ", 64<<10-9)}, []string{
			"the policy holds 65537 bytes, and the limit is 64 KiB; remove profiles or dialects",
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, parseIn("system", tc.data).Problems()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestANamespaceChoosesDurationsOnly(t *testing.T) {
	p := parseIn("team", data{"dialects.yaml": "- {name: mine, speaks: leader-elect}", "namespaceOverrides": "allow"})
	want := []string{
		"dialects.yaml is for the cluster's policy only, since a namespace chooses nothing but durations; remove it here",
		"namespaceOverrides is for the cluster's policy only, since a namespace chooses nothing but durations; remove it here",
	}
	if diff := cmp.Diff(want, p.Problems()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if d, _ := (View{Namespace: p}).Dialects().Named("mine"); d != nil {
		t.Error("a namespace defined a dialect")
	}
}

func TestBinaryDataIsRefused(t *testing.T) {
	p := Parse(&corev1.ConfigMap{BinaryData: map[string][]byte{"preset": {0xff, 0xfe}}}, "system")
	if diff := cmp.Diff([]string{"preset is under binaryData; save it as UTF-8 text, under data"}, p.Problems()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWarnings(t *testing.T) {
	mapsTTL := parseIn("system", data{"dialects.yaml": "- {name: a, timers: {warmUpTTL: {env: TTL}}}"})
	for _, tc := range []struct {
		name            string
		policy, cluster *Policy
		want            []string
	}{
		{"none", parseIn("system", data{"preset": "openshift"}), nil, nil},
		{"one retry", parseIn("system", triple("50s", "25s", "20s")), nil, []string{
			"profile default (50s/25s/20s): only one retry fits in renewDeadline 25s, so a leader exits after two failed requests; lower retryPeriod to below 12.5s",
		}},
		{"an idle preset", parseIn("team", data{"preset": "fast", "leaseDuration": "9s", "renewDeadline": "5s", "retryPeriod": "1s"}), nil, []string{
			"preset has no effect, since all three timers are given; remove it, or them",
		}},
		{"named timers", parseIn("team", data{"timer.warmUpTTL": "1m", "ci.timer.warmUpTtl": "1m", "timer.drain": "1m"}), mapsTTL, []string{
			"ci.timer.warmUpTtl has no effect, since no dialect maps it; write timer.warmUpTTL",
			"timer.drain has no effect, since no dialect maps it; write a dialect that does, in the cluster's dialects.yaml",
		}},
		{"an edit is weighed against its own dialects", parseIn("system", data{"timer.warmUpTTL": "1m"}), mapsTTL, []string{
			"timer.warmUpTTL has no effect, since no dialect maps it; write a dialect that does, in the cluster's dialects.yaml",
		}},
		{"overrides are denied", parseIn("team", data{"preset": "fast"}), parseIn("system", data{"namespaceOverrides": "deny"}), []string{
			"this policy has no effect, since system/leasetune-policy has namespaceOverrides: deny; put its profiles there",
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if problems := tc.policy.Problems(); problems != nil {
				t.Fatalf("problems: %q", problems)
			}
			if diff := cmp.Diff(tc.want, tc.policy.Warnings(tc.cluster)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
