package inject

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

func TestThreeWrittenTimers(t *testing.T) {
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
			"it runs with 78s/65s/13s, and survives an outage of 52s, and not the profile's 60s; to reach that, add survive: 60s to the profile"},
		{name: "a ratio that fits",
			timers: ratio, profile: timers.Triple{Lease: time.Minute, Renew: 40 * time.Second, Retry: time.Second}.Values(), want: "--p=10s => 60s/50s/10s"},
		{name: "an offset takes the policy's value", timers: offset, profile: standard.Values(), want: "--d=65s => 70s/65s/2s"},
		{name: "fractions of the lease", timers: halves, profile: standard.Values(), want: "--ttl=75s => 75s/37.5s/18.75s " +
			"it runs with 75s/37.5s/18.75s, and survives an outage of 18.75s, and not the profile's 60s; to reach that, add survive: 60s, failover: 504s to the profile"},
		{name: "a fixed retry period that costs a try", timers: seconds, profile: fast.Values(), want: "--l=6 --d=4 => 6s/4s/2s " +
			"it runs with 6s/4s/2s, and survives an outage of 2s, and not the profile's 3s; to reach that, add survive: 3s, failover: 22s to the profile"},
		{name: "a fixed renew deadline", timers: "leaseDuration: {flag: --l}, renewDeadline: {fixed: 10s}, retryPeriod: {fixed: 2s}", profile: standard.Values(),
			want: "--l=75s => 75s/10s/2s it runs with 75s/10s/2s, and survives an outage of 8s, and not the profile's 60s; " +
				"no goal reaches that, because no longer timers are valid for it, or would help it; ask to survive less"},
		{name: "an overlap that the profile lacks", timers: "leaseDuration: {from: renewDeadline, plus: 1s}, renewDeadline: {flag: --d}, retryPeriod: {fixed: 2s}",
			profile: standard.Values(), want: "--d=65s => 66s/65s/2s with 66s/65s/2s a leader that is cut off may run for 1s beside its successor; " +
				"state a goal in the profile, such as survive: 62s"},
		{name: "timers in environment variables", timers: env, profile: standard.Values(), want: "L=75000 D=65s P=5 => 75s/65s/5s"},
		{name: "timers are rounded to their unit", timers: env, profile: short.Values(), want: "L=3000 D=1.5s P=1 => 3s/1.5s/1s " +
			"retryPeriod is rounded up to 1s, since P takes a whole number; write that in the profile"},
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
			dialects, problems := dialect.Parse("", "- {name: d, images: [d], outage: [{release: never}], timers: {"+tc.timers+"}}")
			if problems != nil {
				t.Fatal(problems)
			}
			pod := newPod(nil, corev1.Container{Name: "main", Image: "d", Command: []string{"/ctl"}})
			plan := planContainer(Programs(pod, dialects)[0].recognition, policy.Profile{Timers: tc.profile})
			patched := apply(t, pod, Plan{Patch: append(patch{}, plan.patch...)}).Spec.Containers[0]
			got := slices.Concat(patched.Command[1:], patched.Args)
			for _, variable := range patched.Env {
				got = append(got, variable.Name+"="+variable.Value)
			}
			s := plan.status
			if triple, ok := s.Timers.Triple(); s.Skip != nil {
				got = append(got, string(s.Reason)+":", s.Message)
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

func exactly(written string) policy.Profile {
	values, _ := timers.ParseTriple(written)
	return policy.Profile{Timers: values}
}

func TestFabric8NeedsALongerRenewDeadline(t *testing.T) {
	const refusal = "&{InvalidTimers renewDeadline 43s must exceed 2.2 × retryPeriod (44s) for this program's elector, fabric8; raise it or lower retryPeriod}"
	withoutElector, _ := dialect.Parse("", `
- name: my-strimzi
  images: [strimzi/operator]
  timers: {leaseDuration: {env: L}, renewDeadline: {env: D}, retryPeriod: {env: P}}`)
	pod := newPod(nil, corev1.Container{Name: "main", Image: "strimzi/operator:0.45.0"})
	for _, dialects := range []*dialect.Set{dialect.Builtin(), withoutElector} {
		program := Programs(pod, dialects)[0]
		for written, want := range map[string]string{"140s/44.001s/20s": "<nil>", "140s/43s/20s": refusal} {
			if got := fmt.Sprint(program.Try(exactly(written)).Skip); got != want {
				t.Errorf("%s with %s:\ngot  %s\nwant %s", program.Dialect.Name(), written, got, want)
			}
		}
	}
}

func TestThreeWrittenTimersWarnOfWhatTheyDoToAProgram(t *testing.T) {
	const stateAGoal = "; state a goal in the profile, such as survive: 60s"
	for name, tc := range map[string]struct {
		container corev1.Container
		timers    string
		want      []string
	}{
		"a program with no release": {container: attacher, timers: "75s/65s/5s"},
		"a release that hangs": {container: scheduler, timers: "75s/65s/5s", want: []string{
			"with 75s/65s/5s a leader that is cut off may run for 27.5s beside its successor, against 2s with its own timers" + stateAGoal,
		}},
		"a lease that covers it":       {container: scheduler, timers: "103s/65s/5s"},
		"no more overlap than its own": {container: scheduler, timers: "101s/65s/5s"},
		"an unknown program": {container: withLine(manager, nil, "--leader-elect-lease-duration=15s", "--leader-elect-renew-deadline=10s", "--leader-elect-retry-period=2s"),
			timers: "75s/65s/5s", want: []string{
				"with 75s/65s/5s a leader that is cut off may run for 60s beside its successor if it releases its Lease, which is not known, against 7s with its own timers" + stateAGoal,
			}},
		"fabric8": {container: strimzi, timers: "75s/65s/5s", want: []string{
			"with 75s/65s/5s a leader that is cut off may run for 25.5s beside its successor, against 25.2s with its own timers" + stateAGoal,
		}},
		"a standby that counts its own lease": {container: withImage(attacher, "csi-attacher:v4.2.0"), timers: "75s/65s/5s", want: []string{
			"a standby of this version counts its own lease, so a replica that still has its own 15s/10s/5s can lead beside this one; " +
				"stop all its replicas together whenever its timers change, or run a newer version",
		}},
		"a probe that defeats the timers": {container: cilium(3), timers: "108s/65s/5s", want: []string{
			"its liveness probe asks the API server, so the kubelet may restart it 20s into an outage, whatever its timers; " +
				"to survive 60s, raise that probe's failureThreshold from 3 to 7",
		}},
		"the probe that this advises": {container: cilium(7), timers: "108s/65s/5s"},
	} {
		got := Programs(newPod(nil, tc.container), dialect.Builtin())[0].Try(exactly(tc.timers)).Warnings
		if diff := cmp.Diff(tc.want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAdviceNeverLeadsIntoHarm(t *testing.T) {
	program := Programs(newPod(nil, corev1.Container{Name: "main", Image: "kyverno/kyverno:v1.18.2"}), dialect.Builtin())[0]
	if got := strings.Join(program.Try(exactly("75s/65s/5s")).Warnings, "\n"); !strings.Contains(got, "; no goal reaches that, because a lease of over 48s is unsafe") {
		t.Errorf("got %s", got)
	}
}

// Every program of the catalog gets the timers of every preset, and then the goal that the warning advises.
func TestTheAdvisedGoalReachesThePromisedOutage(t *testing.T) {
	advice := regexp.MustCompile(`add survive: (\w+)(?:, failover: (\w+))? to the profile`)
	advised := 0
	for _, c := range catalogContainers(t) {
		program := Programs(newPod(nil, c), dialect.Builtin())[0]
		for _, preset := range timers.PresetNames() {
			written, _ := timers.Preset(preset)
			promised := election.NoRelease.Guarantees(written).Outage
			trial := program.Try(policy.Profile{Timers: written.Values()})
			running, ok := trial.Timers.Triple()
			warnings := strings.Join(trial.Warnings, " ")
			if isShort := ok && program.Election.Guarantees(running).Outage < promised; isShort != strings.Contains(warnings, "and survives an outage of") {
				t.Errorf("%s under %s runs with %s, and warns %q", c.Image, preset, running, warnings)
			}
			match := advice.FindStringSubmatch(warnings)
			if match == nil {
				continue
			}
			advised++
			goal := election.Goal{Start: written}
			goal.Survive, _ = timers.Parse(match[1])
			goal.Failover, _ = timers.Parse(match[2])
			trial = program.Try(policy.Profile{Goal: goal})
			running, _ = trial.Timers.Triple()
			if goal.Unmet() != nil || program.Election.Guarantees(running).Outage < promised {
				t.Errorf("%s under %s is advised %s, which gives %s, %v", c.Image, preset, goal, running, trial.Skip)
			}
		}
	}
	if advised < 10 {
		t.Errorf("only %d warnings had advice", advised)
	}
}

func TestAnOverlapIsNotComparedWithOwnTimersThatAreAGuess(t *testing.T) {
	pod := newPod(annotations{ProfileKey: "kubernetes", dialectKey: "leader-elect"}, withLine(manager, nil, "--leader-elect-lease-duration=15s"))
	const want = "15s/10s/2s with 15s/10s/2s a leader that is cut off may run for 7s beside its successor if it releases its Lease, which is not known; state a goal"
	if got := outcomeOf(t, pod, Namespace{}); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}
