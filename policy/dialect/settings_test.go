package dialect

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/timers"
)

func TestSettings(t *testing.T) {
	const (
		seconds = "leaseDuration: {flag: --l, unit: seconds}, renewDeadline: {flag: --d, unit: seconds}, retryPeriod: {fixed: 2s}"
		ratio   = "leaseDuration: {from: retryPeriod, times: 6}, renewDeadline: {from: retryPeriod, times: 5}, retryPeriod: {flag: --p}"
		offset  = "leaseDuration: {from: renewDeadline, plus: 5s}, renewDeadline: {flag: --d}, retryPeriod: {fixed: 2s}"
		halves  = "leaseDuration: {flag: --ttl}, renewDeadline: {from: leaseDuration, times: 0.5}, retryPeriod: {from: leaseDuration, times: 0.25}"
		env     = "leaseDuration: {env: L, unit: milliseconds}, renewDeadline: {env: D}, retryPeriod: {env: P, unit: seconds}"
		named   = "ttl: {flag: --ttl}"
	)
	standard, _ := timers.Preset("default")
	fast, _ := timers.Preset("fast")
	short := timers.Triple{Lease: 3 * time.Second, Renew: 1500 * time.Millisecond, Retry: 500 * time.Millisecond}
	withTTL := standard.Values()
	withTTL["ttl"] = 30 * time.Minute

	for _, tc := range []struct {
		name, timers string
		profile      timers.Values
		want         string
	}{
		{name: "seconds and a fixed timer", timers: seconds, profile: standard.Values(), want: "--l=75 --d=65 => 75s/65s/2s"},
		{name: "a ratio reaches the lease", timers: ratio, profile: standard.Values(), want: "--p=13s => 78s/65s/13s " +
			"it runs with 78s/65s/13s, after what it fixes, derives or rounds: it survives an outage of 52s, and not the profile's 60s; " +
			"to reach that, give it a profile with leaseDuration 90s, under which a takeover can take 156s"},
		{name: "a ratio that fits",
			timers: ratio, profile: timers.Triple{Lease: time.Minute, Renew: 40 * time.Second, Retry: time.Second}.Values(), want: "--p=10s => 60s/50s/10s"},
		{name: "an offset takes the policy's value", timers: offset, profile: standard.Values(), want: "--d=65s => 70s/65s/2s"},
		{name: "fractions of the lease", timers: halves, profile: standard.Values(), want: "--ttl=75s => 75s/37.5s/18.75s " +
			"it runs with 75s/37.5s/18.75s, after what it fixes, derives or rounds: it survives an outage of 18.75s, and not the profile's 60s, " +
			"and only one retry fits in renewDeadline 37.5s, so a leader exits after two failed requests; " +
			"to reach that, give it a profile with leaseDuration 240s, under which a takeover can take 504s"},
		{name: "a fixed retry period that costs a try", timers: seconds, profile: fast.Values(), want: "--l=6 --d=4 => 6s/4s/2s " +
			"it runs with 6s/4s/2s, after what it fixes, derives or rounds: it survives an outage of 2s, and not the profile's 3s, " +
			"and only one retry fits in renewDeadline 4s, so a leader exits after two failed requests; " +
			"to reach that, give it a profile with leaseDuration 7s and renewDeadline 5s, under which a takeover can take 16s"},
		{name: "a fixed renew deadline", timers: "leaseDuration: {flag: --l}, renewDeadline: {fixed: 10s}, retryPeriod: {fixed: 2s}", profile: standard.Values(),
			want: "--l=75s => 75s/10s/2s it runs with 75s/10s/2s, after what it fixes, derives or rounds: it survives an outage of 8s, " +
				"and not the profile's 60s; no longer lease would reach that, so see leasetune explain 75s/10s/2s"},
		{name: "an overlap that the profile lacks", timers: "leaseDuration: {from: renewDeadline, plus: 1s}, renewDeadline: {flag: --d}, retryPeriod: {fixed: 2s}",
			profile: standard.Values(), want: "--d=65s => 66s/65s/2s it runs with 66s/65s/2s, after what it fixes, derives or rounds: " +
				"two leaders can overlap for up to 1s, since renewDeadline + retryPeriod exceeds leaseDuration; see leasetune explain 66s/65s/2s"},
		{name: "timers in environment variables", timers: env, profile: standard.Values(), want: "L=75000 D=65s P=5 => 75s/65s/5s"},
		{name: "timers are rounded to their unit", timers: env, profile: short.Values(), want: "L=3000 D=1.5s P=1 => 3s/1.5s/1s " +
			"retryPeriod is rounded up to 1s, since P takes a whole number; write that in the profile " +
			"it runs with 3s/1.5s/1s, after what it fixes, derives or rounds: " +
			"only one retry fits in renewDeadline 1.5s, so a leader exits after two failed requests; see leasetune explain 3s/1.5s/1s"},
		{name: "a named timer beside the triple", timers: seconds + ", " + named, profile: withTTL, want: "--l=75 --d=65 --ttl=1800s => 75s/65s/2s"},
		{name: "a named timer that the profile lacks", timers: seconds + ", " + named, profile: standard.Values(), want: "--l=75 --d=65 => 75s/65s/2s"},
		{name: "a named timer and no triple", timers: seconds + ", " + named, profile: timers.Values{"ttl": time.Minute}, want: "--ttl=60s => map[ttl:1m0s]"},
		{name: "a program with no triple", timers: named, profile: withTTL, want: "--ttl=1800s => map[ttl:30m0s]"},
		{name: "the program takes none of the profile's timers",
			timers: named, profile: standard.Values(), want: `NotConfigurable: dialect "d" takes none of the profile's timers; use a profile that sets ttl`},
		{name: "a fixed timer that does not fit", timers: seconds, profile: short.Values(), want: `InvalidTimers: after what dialect "d" fixes, derives or rounds, ` +
			"renewDeadline 2s must exceed 1.2 × retryPeriod (2.4s); raise it or lower retryPeriod, or use another profile"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d, _ := mustParse(t, "- {name: d, timers: {"+tc.timers+"}}").Named("d")
			s, skip := d.Settings(&corev1.Container{Command: []string{"/ctl"}}, tc.profile)
			var got []string
			for _, edit := range s.Edits {
				got = append(got, edit.Insert...)
			}
			for _, variable := range s.Env {
				got = append(got, variable.Name+"="+variable.Value)
			}
			if triple, ok := s.Timers.Triple(); skip != nil {
				got = append(got, string(skip.Reason)+":", skip.Message)
			} else if ok {
				got = append(got, "=>", triple.String())
			} else {
				got = append(got, "=>", fmt.Sprint(s.Timers))
			}
			if got := strings.Join(append(got, s.Warnings...), " "); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestFabric8NeedsALongerRenewDeadline(t *testing.T) {
	d, _ := Builtin().Named("strimzi-cluster-operator")
	for renew, want := range map[time.Duration]string{
		22001 * time.Millisecond: "<nil>",
		22 * time.Second: "&{InvalidTimers renewDeadline 22s must exceed 2.2 × retryPeriod (22s) for this program's elector, fabric8; " +
			"raise it or lower retryPeriod}",
	} {
		_, skip := d.Settings(&corev1.Container{}, timers.Triple{Lease: time.Minute, Renew: renew, Retry: 10 * time.Second}.Values())
		if got := fmt.Sprint(skip); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", renew, got, want)
		}
	}
}

// Every program of the catalog gets every preset, and then the profile that the warning advises.
func TestTheAdvisedProfileReachesThePromisedOutage(t *testing.T) {
	advice := regexp.MustCompile(`a profile with leaseDuration (\w+)(?: and renewDeadline (\w+))?,`)
	advised := 0
	for _, e := range Catalog() {
		d, _ := Builtin().Named(e.Name)
		for _, preset := range timers.PresetNames() {
			profile, _ := timers.Preset(preset)
			promised := profile.Guarantees().Outage
			c := &corev1.Container{Image: "image:v99.0.0", Command: []string{"/ctl"}}
			s, _ := d.Settings(c, profile.Values())
			running, ok := s.Timers.Triple()
			warnings := strings.Join(s.Warnings, " ")
			if isShort := ok && running.Guarantees().Outage < promised; isShort != strings.Contains(warnings, "it survives an outage of") {
				t.Errorf("%s under %s runs with %s, and warns %q", e.Name, preset, running, warnings)
			}
			match := advice.FindStringSubmatch(warnings)
			if match == nil {
				continue
			}
			advised++
			profile.Lease, _ = timers.Parse(match[1])
			if match[2] != "" {
				profile.Renew, _ = timers.Parse(match[2])
			}
			s, skip := d.Settings(c, profile.Values())
			running, _ = s.Timers.Triple()
			if skip != nil || profile.Values().Validate() != nil || running.Guarantees().Outage < promised {
				t.Errorf("%s under %s is advised %s, which gives %s, %v", e.Name, preset, profile, running, skip)
			}
		}
	}
	if advised < 10 {
		t.Errorf("only %d warnings had advice", advised)
	}
}
