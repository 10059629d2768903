package dialect

import (
	"fmt"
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
	short := timers.Triple{Lease: 3 * time.Second, Renew: 1500 * time.Millisecond, Retry: 500 * time.Millisecond}
	withTTL := standard.Values()
	withTTL["ttl"] = 30 * time.Minute

	for _, tc := range []struct {
		name, timers string
		profile      timers.Values
		want         string
	}{
		{"seconds and a fixed timer", seconds, standard.Values(), "--l=75 --d=65 => 75s/65s/2s"},
		{"a ratio reaches the lease", ratio, standard.Values(), "--p=13s => 78s/65s/13s"},
		{"a ratio that fits", ratio, timers.Triple{Lease: time.Minute, Renew: 40 * time.Second, Retry: time.Second}.Values(), "--p=10s => 60s/50s/10s"},
		{"an offset takes the policy's value", offset, standard.Values(), "--d=65s => 70s/65s/2s"},
		{"fractions of the lease", halves, standard.Values(), "--ttl=75s => 75s/37.5s/18.75s"},
		{"the environment", env, standard.Values(), "L=75000 D=65s P=5 => 75s/65s/5s"},
		{"rounding", env, short.Values(), "L=3000 D=1.5s P=1 => 3s/1.5s/1s " +
			"retryPeriod is rounded up to 1s, since P takes a whole number; write that in the profile"},
		{"a named timer beside the triple", seconds + ", " + named, withTTL, "--l=75 --d=65 --ttl=1800s => 75s/65s/2s"},
		{"a named timer that the profile lacks", seconds + ", " + named, standard.Values(), "--l=75 --d=65 => 75s/65s/2s"},
		{"a named timer and no triple", seconds + ", " + named, timers.Values{"ttl": time.Minute}, "--ttl=60s => map[ttl:1m0s]"},
		{"a program with no triple", named, withTTL, "--ttl=1800s => map[ttl:30m0s]"},
		{"nothing in common", named, standard.Values(), `NotConfigurable: dialect "d" takes none of the profile's timers; use a profile that sets ttl`},
		{"a fixed timer that does not fit", seconds, short.Values(), `InvalidTimers: after what dialect "d" fixes, derives or rounds, ` +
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
