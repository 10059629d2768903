package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/timers"
)

// figuresOf returns the verdict, the outage survived or its bound, the takeover, the margin and what a loss does.
func figuresOf(e *Election) string {
	survives := fmt.Sprint(e.Survives)
	if e.SurvivesUnder != nil {
		survives = "under " + e.SurvivesUnder.String()
	}
	return strings.ReplaceAll(fmt.Sprint(e.Verdict, " ", survives, " ", e.Takeover, " ", e.Margin, " ", orDash(string(e.OnLoss))), "<nil>", "-")
}

// cilium returns its operator, with a probe that fails so many times before the kubelet restarts it.
func cilium(failures int32, args ...string) app {
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz"}}, PeriodSeconds: 10, FailureThreshold: failures}
	return app{containers: []corev1.Container{{
		Name: "operator", Image: "cilium/operator-generic:v1.20.0", Command: []string{"cilium-operator-generic"}, Args: args, LivenessProbe: probe,
	}}}
}

func withTimers(image, triple string) app {
	return app{containers: running(image), running: flags(triple)}
}

func TestWhatALeaderSurvives(t *testing.T) {
	const lock = "cilium-operator-resource-lock"
	scheduler := func(lease, renew string) app {
		return app{containers: running("kube-scheduler:v1.34.3 kube-scheduler --leader-elect-retry-period=5s " +
			"--leader-elect-lease-duration=" + lease + " --leader-elect-renew-deadline=" + renew)}
	}
	strimzi := app{containers: []corev1.Container{{Name: "operator", Image: "strimzi/operator:1.2.0", Env: []corev1.EnvVar{
		{Name: "STRIMZI_LEADER_ELECTION_LEASE_DURATION_MS", Value: "75000"},
		{Name: "STRIMZI_LEADER_ELECTION_RENEW_DEADLINE_MS", Value: "65000"},
		{Name: "STRIMZI_LEADER_ELECTION_RETRY_PERIOD_MS", Value: "5000"},
	}}}}
	virt := app{containers: running("kubevirt/virt-controller:v1.6.0 --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s")}
	virt.containers[0].LivenessProbe = cilium(8).containers[0].LivenessProbe
	inJava := leading(withTimers("acme/java", "75s/65s/5s"), lease{name: "lock", seconds: 75}).with(func(f *fixture) {
		f.policy = stringMap{"dialects.yaml": "- {name: acme, images: [acme/java], speaks: leader-election, elector: java-client}"}
	})
	for name, tc := range map[string]struct {
		cluster fixture
		outage  time.Duration
		want    string
	}{
		"requests that fail at once": {
			cluster: leading(scheduler("75s", "65s"), lease{name: "kube-scheduler", seconds: 75}), outage: 40 * time.Second, want: "Survives 60s 97s -27.5s exits",
		},
		"requests that hang, and time out": {
			cluster: leading(scheduler("75s", "65s"), lease{name: "kube-scheduler", seconds: 75}).with(hanging), outage: 40 * time.Second, want: "Exposed 32.5s 97s -27.5s exits",
		},
		"timers that are long enough for that": {
			cluster: leading(scheduler("135s", "125s"), lease{name: "kube-scheduler", seconds: 135}).with(hanging), outage: 40 * time.Second, want: "Survives 62.5s 157s -57.5s exits",
		},
		"requests that hang, with no timeout": {
			cluster: leading(withTimers(attacher, "600s/500s/5s"), lease{seconds: 600}).with(hanging), want: "Exposed 0s 622s 95s exits",
		},
		"a timeout that is not known, and that could not be enough": {
			cluster: leading(withTimers("acme/operator", "75s/65s/5s"), lease{name: "lock", seconds: 75}).with(hanging), want: "Exposed under 32.5s 97s -60s -",
		},
		"a timeout that is not known, and that could be enough": {
			cluster: leading(withTimers("acme/operator", "135s/125s/5s"), lease{name: "lock", seconds: 135}).with(hanging), want: "Unknown under 62.5s 157s -120s -",
		},
		"a probe that asks the API server": {
			cluster: leading(cilium(3, flags("75s/65s/5s")...), lease{name: lock, seconds: 75}), want: "Exposed 20s 97s -27.5s exits",
		},
		"a probe that is patient enough": {
			cluster: leading(cilium(7, flags("75s/65s/5s")...), lease{name: lock, seconds: 75}), want: "Survives 60s 97s -27.5s exits",
		},
		"a probe that is switched off by its threshold": {
			cluster: leading(cilium(999999999, flags("75s/65s/5s")...), lease{name: lock, seconds: 75}), want: "Survives 60s 97s -27.5s exits",
		},
		"virt-controller's probe": {
			cluster: leading(virt, lease{name: "virt-controller", seconds: 137}), outage: 90 * time.Second, want: "Exposed 70s 251.4s 4s exits",
		},
		"a probe beside timers that are not known": {
			cluster: leading(cilium(3), lease{name: lock, seconds: 137}), want: "Exposed under 30s - - exits",
		},
		"fabric8":                         {cluster: leading(strimzi, lease{name: "strimzi-cluster-operator", seconds: 75}), want: "Survives 60s 86s -25.5s exits"},
		"an elector that is not modelled": {cluster: inJava, want: "Unknown under 75s - - -"},
		"a program that rejoins": {
			cluster: leading(app{containers: running("istio/pilot:1.31.0")}, lease{name: "istio-gateway-a", seconds: 30}), want: "Rejoins 7.5s 63s -7.5s rejoins",
		},
	} {
		t.Run(name, func(t *testing.T) { same(t, tc.want, figuresOf(tc.cluster.election(t, tc.outage))) })
	}
}

func TestTheFixNamesAProbeThatDefeatsTheTimers(t *testing.T) {
	const (
		lock   = "cilium-operator-resource-lock"
		advice = "its liveness probe asks the API server, so the kubelet may restart it 20s into an outage, whatever its timers; " +
			"to survive 60s, raise that probe's failureThreshold from 3 to 7"
	)
	testFixes(t, map[string]fixCase{
		"timers that survive": {
			cluster: leading(cilium(3, flags("75s/65s/5s")...), lease{name: lock, seconds: 75}),
			want:    Fix{Kind: FixLivenessProbe, Message: advice},
		},
		"the timers that a goal gives under that probe": {
			cluster: leading(cilium(3).with(func(a *app) { a.profile, a.running, a.isAdmitted = "default", flags("38s/21s/1s"), true }), lease{name: lock, seconds: 38}),
			want:    Fix{Kind: FixLivenessProbe, Message: advice},
		},
		"timers that the plan lengthens": {
			cluster: leading(cilium(3), lease{name: lock}),
			want:    Fix{Kind: FixLivenessProbe, Message: advice + "; it also needs longer timers, which the plan gives it"},
		},
		"timers that the plan cannot reach": {
			cluster: leading(cilium(3).with(func(a *app) { a.profile = "none" }), lease{name: lock}),
			want: Fix{
				Kind: FixLivenessProbe, Message: advice + "; and as for its timers, opt it in",
				Commands: []string{"kubectl annotate deployment/a -n team --overwrite leasetune.io/profile=default"},
			},
		},
	})
}

func TestWhatALossDoesOrdersTheReport(t *testing.T) {
	f := fixture{
		apps: []app{
			{name: "mesh", containers: running("istio/pilot:1.31.0")},
			{name: "flux", containers: running("fluxcd/helm-controller:v1.5.3")},
			{name: "reloader", containers: running("stakater/reloader:v1.4.0")},
			{},
		},
		leases: []lease{
			{name: "istio-gateway-a", holder: "mesh-5d8f7b6c4-x2x2b", seconds: 30},
			{name: "helm-controller-leader-election", holder: "flux-5d8f7b6c4-x2x2b", seconds: 35},
			{name: "stakater-reloader-lock", holder: "reloader-5d8f7b6c4-x2x2b"},
			{},
		},
	}
	var got []string
	for _, e := range f.audit(t, 0).Elections {
		got = append(got, fmt.Sprint(e.OnLoss, " ", e.Survives))
	}
	same(t, []string{"idles 8s", "exits 5s", "exits 25s", "rejoins 7.5s"}, got)
}

func TestALeaderThatOnlyMaySurviveIsNotCountedAsFixable(t *testing.T) {
	summary := leading(withTimers("acme/operator", "15s/10s/2s"), lease{name: "lock"}).with(hanging).audit(t, 0).Summary
	same(t, "0 of 1 leaders survive a 60s outage in which requests hang", summary.String())
}

func TestALeaderThatRejoinsIsNotAtRisk(t *testing.T) {
	report := leading(app{containers: running("istio/pilot:1.31.0")}, lease{name: "istio-gateway-a", seconds: 30}).audit(t, 0)
	same(t, "0 of 1 leaders survive a 60s outage; 1 more can rejoin after it", report.Summary.String())
	if e := report.Elections[0]; !report.IsClean() || e.Fix != nil || e.VerdictWithPlan != Rejoins {
		t.Errorf("got %+v", e)
	}
	// Cilium's agent rejoins too, but only its leader announces an address.
	agent := app{kind: DaemonSet, containers: running("cilium/cilium:v1.20.0 cilium-agent"), pods: pods{onNode("node")}}
	same(t, Exposed, leading(agent, lease{name: "cilium-l2announce-web", holder: "node"}).election(t, 0).Verdict)
}

func TestTheOutageIsThatOfTheClustersDefault(t *testing.T) {
	for name, tc := range map[string]struct {
		policy stringMap
		flag   time.Duration
		want   string
	}{
		"no policy":              {want: "60s"},
		"a goal":                 {policy: stringMap{"survive": "90s"}, want: "90s"},
		"a flag":                 {policy: stringMap{"survive": "90s"}, flag: 20 * time.Second, want: "20s"},
		"another profile's goal": {policy: stringMap{"ci.survive": "90s"}, want: "60s"},
		"three timers":           {policy: stringMap{"preset": "fast"}, want: "60s"},
	} {
		cluster := fixture{apps: []app{{}}, leases: []lease{{}}, policy: tc.policy}.cluster()
		report, err := cluster.Audit(t.Context(), tc.flag)
		if err != nil {
			t.Fatal(err)
		}
		drill, err := Cluster{Client: cluster.Client, Namespace: "team", PolicyNamespace: cluster.PolicyNamespace, Now: cluster.Now}.PrepareDrill(t.Context(), "deployment/a", tc.flag, true)
		if err != nil {
			t.Fatal(err)
		}
		status, err := cluster.Status(t.Context(), false)
		if err != nil {
			t.Fatal(err)
		}
		got := []string{report.Summary.Need.String(), timers.Format(drill.length), status.Audit(tc.flag).Summary.Need.String()}
		if !slices.Equal(got, []string{tc.want, tc.want, tc.want}) {
			t.Errorf("%s: audit, drill and the controller take %q, want %s", name, got, tc.want)
		}
	}
}

func TestALeaderThatExceedsAWrittenFailoverIsNamed(t *testing.T) {
	within2m := stringMap{"survive": "60s", "failover": "2m", "slow.preset": "openshift"}
	slow := withTimers(attacher, "137s/107s/26s")
	for name, tc := range map[string]struct {
		app     app
		seconds int32
		policy  stringMap
		want    string
	}{
		"a takeover of 251.4s":          {app: slow, seconds: 137, policy: within2m, want: "120s"},
		"a takeover of 97s":             {app: tuned, seconds: 75, policy: within2m, want: "<nil>"},
		"a lease that is longer itself": {seconds: 137, policy: within2m, want: "120s"},
		"no failover is written":        {app: slow, seconds: 137, want: "<nil>"},
		"its own profile states none":   {app: slow.with(func(a *app) { a.profile = "slow" }), seconds: 137, policy: within2m, want: "<nil>"},
	} {
		f := fixture{apps: []app{tc.app}, leases: []lease{{seconds: tc.seconds}}, policy: tc.policy}
		if got := fmt.Sprint(f.election(t, 0).ExceedsFailover); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
