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
		{name: "an empty policy", want: nil},
		{name: "one timer", data: data{"renewDeadline": "45s"}, want: []string{
			"renewDeadline cannot stand alone; add leaseDuration and retryPeriod, or add preset to supply the rest",
		}},
		{name: "two timers", data: data{"ci.leaseDuration": "9s", "ci.retryPeriod": "1s"}, want: []string{
			"ci.leaseDuration and ci.retryPeriod cannot stand alone; add ci.renewDeadline, or add ci.preset to supply the rest",
		}},
		{name: "a goal that no program can meet", data: data{"ci.survive": "60s", "ci.failover": "30s"}, want: []string{
			"ci.failover 30s cannot be met together with ci.survive 60s, since a standby must wait for longer than a leader holds on; " +
				"raise ci.failover to 71.4s, or lower ci.survive to 18s",
		}},
		{name: "the nearest goals", data: data{"survive": "60s", "failover": "71.4s", "ci.survive": "18s", "ci.failover": "30s"}, want: nil},
		{name: "a failover alone", data: data{"failover": "2m", "ci.preset": "fast", "ci.failover": "2m"}, want: []string{
			"ci.failover cannot stand alone; add ci.survive, which is the outage that a leader must outlive, such as 60s",
			"failover cannot stand alone; add survive, which is the outage that a leader must outlive, such as 60s",
		}},
		{name: "a bad goal is not also missing", data: data{"survive": "90", "failover": "2m", "ci.Survive": "1m", "ci.failover": "2m"}, want: []string{
			"ci.Survive is not a policy key; write ci.survive",
			`survive "90" has no unit; write 90s`,
		}},
		{name: "one timer beside a goal", data: data{"survive": "90s", "retryPeriod": "2s"}, want: []string{
			"retryPeriod cannot stand alone; add leaseDuration and renewDeadline, or add preset to supply the rest",
		}},
		{name: "a truncated lease", data: triple("2900ms", "2500ms", "500ms"), want: []string{
			"leaseDuration 2.9s is not a whole number of seconds, and the Lease would truncate it; write 3s",
		}},
		{name: "no room for jitter", data: triple("20s", "12s", "10s"), want: []string{
			"renewDeadline 12s must exceed 1.2 × retryPeriod (12s); raise it or lower retryPeriod",
		}},
		{name: "a timer that does not fit its preset", data: data{"ci.preset": "fast", "ci.renewDeadline": "45s"}, want: []string{
			"ci.leaseDuration 6s must exceed renewDeadline (45s); raise it or lower renewDeadline",
		}},
		{name: "every problem at once",
			data: data{"leaseDuration": "60", "renewDeadline": "1s", "retryPeriod": "1s", "ci.preset": "Fast", "ci.timer.ttl": "1M"}, want: []string{
				`ci.preset "Fast" is not a preset; write "fast"`,
				`ci.timer.ttl "1M" is not a duration; write 1m`,
				`leaseDuration "60" has no unit; write 60s`,
				"renewDeadline 1s must exceed 1.2 × retryPeriod (1.2s); raise it or lower retryPeriod",
			}},
		{name: "a misspelt key is not also missing", data: data{"LeaseDuration": "9s", "renew-deadline": "5s", "retryPeriod": "1s"}, want: []string{
			"LeaseDuration is not a policy key; write leaseDuration",
			"renew-deadline is not a policy key; write renewDeadline",
		}},
		{name: "misspelt keys",
			data: data{"ci.presets": "fast", "Timer.ttl": "1s", "ci.timers.ttl": "1s", "dialects.yml": "", "namespaceOverride": "deny"}, want: []string{
				"dialects.yml is not a policy key; write dialects.yaml",
				"namespaceOverride is not a policy key; write namespaceOverrides",
				"ci.presets is not a policy key; write ci.preset",
				"ci.timers.ttl is not a policy key; write ci.timer.ttl",
				"Timer.ttl is not a policy key; write timer.ttl",
			}},
		{name: "a key like no other", data: data{"config.yaml": "", "a\nb": ""}, want: []string{
			"config.yaml is not a policy key; write survive, failover, preset, leaseDuration, renewDeadline, retryPeriod or timer.NAME, with or without a profile before it",
			`"a\nb" is not a policy key; write survive, failover, preset, leaseDuration, renewDeadline, retryPeriod or timer.NAME, with or without a profile before it`,
		}},
		{name: "with and without default.", data: data{"preset": "fast", "default.preset": "fast"}, want: []string{
			"preset and default.preset are the same key; remove one",
		}},
		{name: "profile names", data: data{"CI.preset": "fast", "none.preset": "fast", "dialects.preset": "fast", ".preset": "fast"}, want: []string{
			`CI.preset names the profile "CI", which is not a DNS label; write up to 63 lower-case letters, digits and dashes`,
			`.preset names the profile "", which is not a DNS label; write up to 63 lower-case letters, digits and dashes`,
			`dialects.preset names the profile "dialects", which is reserved; choose another name`,
			`none.preset names the profile "none", which is reserved; choose another name`,
		}},
		{name: "timer names", data: data{"preset": "fast", "timer.retryPeriod": "1s", "timer.a.b": "1s"}, want: []string{
			`timer.a.b has a bad name: "a.b" is not a timer's name; write letters, digits and dashes, such as registrationTTL`,
			"timer.retryPeriod is a leader-election timer; write retryPeriod",
		}},
		{name: "cluster keys", data: data{"namespaceOverrides": "no", "dialects.yaml": "name: a", "slow-nodes-in-the-lab.dialects.yaml": ""}, want: []string{
			`dialects.yaml line 1 is not a list; start each dialect with "- name:"`,
			`namespaceOverrides "no" is not a choice; write allow or deny`,
			"slow-nodes-in-the-lab.dialects.yaml is for the whole cluster, not for one profile; write dialects.yaml",
		}},
		{name: "exactly 64 KiB", data: data{"preset": "fast" + strings.Repeat(" ", 64<<10-10)}, want: nil},
		{name: "a byte more", data: data{"preset": "slow" + strings.Repeat(" ", 64<<10-9)}, want: []string{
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
		{name: "a policy with no warning", policy: parseIn("system", data{"preset": "openshift"}), want: nil},
		{name: "only one retry fits in the renew deadline", policy: parseIn("system", triple("50s", "25s", "20s")), want: []string{
			"profile default (50s/25s/20s): only one retry fits in renewDeadline 25s, so a leader exits after two failed requests; lower retryPeriod to below 12.5s",
		}},
		{name: "a failover that shortens the starting timers", policy: parseIn("team", data{"preset": "openshift", "survive": "60s", "failover": "2m"}), want: []string{
			"profile default: its timers 137s/107s/26s take up to 251.4s to fail over, so failover 120s shortens them; raise that, or remove the timers",
		}},
		{name: "a preset that has no effect",
			policy: parseIn("team", data{"preset": "fast", "leaseDuration": "9s", "renewDeadline": "5s", "retryPeriod": "1s"}), want: []string{
				"preset has no effect, since all three timers are given; remove it, or them",
			}},
		{name: "named timers",
			policy: parseIn("team", data{"timer.warmUpTTL": "1m", "ci.timer.warmUpTtl": "1m", "timer.drain": "1m"}), cluster: mapsTTL, want: []string{
				"ci.timer.warmUpTtl has no effect, since no dialect maps it; write timer.warmUpTTL",
				"timer.drain has no effect, since no dialect maps it; write a dialect that does, in the cluster's dialects.yaml",
			}},
		{name: "an edit is weighed against its own dialects", policy: parseIn("system", data{"timer.warmUpTTL": "1m"}), cluster: mapsTTL, want: []string{
			"timer.warmUpTTL has no effect, since no dialect maps it; write a dialect that does, in the cluster's dialects.yaml",
		}},
		{name: "overrides are denied",
			policy: parseIn("team", data{"preset": "fast"}), cluster: parseIn("system", data{"namespaceOverrides": "deny"}), want: []string{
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
