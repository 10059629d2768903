package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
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
func cilium(failures int32, args ...string) fixture.App {
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz"}}, PeriodSeconds: 10, FailureThreshold: failures}
	return fixture.App{Containers: []corev1.Container{{
		Name: "operator", Image: "cilium/operator-generic:v1.20.0", Command: []string{"cilium-operator-generic"}, Args: args, LivenessProbe: probe,
	}}}
}

func withTimers(image, triple string) fixture.App {
	return fixture.App{Containers: fixture.Running(image), Running: fixture.Flags(triple)}
}

func TestWhatALeaderSurvives(t *testing.T) {
	const lock = "cilium-operator-resource-lock"
	scheduler := func(lease, renew string) fixture.App {
		return fixture.App{Containers: fixture.Running("kube-scheduler:v1.34.3 kube-scheduler --leader-elect-retry-period=5s " +
			"--leader-elect-lease-duration=" + lease + " --leader-elect-renew-deadline=" + renew)}
	}
	strimzi := fixture.App{Containers: []corev1.Container{{Name: "operator", Image: "strimzi/operator:1.2.0", Env: []corev1.EnvVar{
		{Name: "STRIMZI_LEADER_ELECTION_LEASE_DURATION_MS", Value: "75000"},
		{Name: "STRIMZI_LEADER_ELECTION_RENEW_DEADLINE_MS", Value: "65000"},
		{Name: "STRIMZI_LEADER_ELECTION_RETRY_PERIOD_MS", Value: "5000"},
	}}}}
	virt := fixture.App{Containers: fixture.Running("kubevirt/virt-controller:v1.6.0 --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s")}
	virt.Containers[0].LivenessProbe = cilium(8).Containers[0].LivenessProbe
	inJava := fixture.Leading(withTimers("acme/java", "75s/65s/5s"), fixture.Lease{Name: "lock", Seconds: 75}).With(func(f *fixture.Cluster) {
		f.Policy = stringMap{"dialects.yaml": "- {name: acme, images: [acme/java], speaks: leader-election, elector: java-client}"}
	})
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		outage  time.Duration
		want    string
	}{
		"requests that fail at once": {
			cluster: fixture.Leading(scheduler("75s", "65s"), fixture.Lease{Name: "kube-scheduler", Seconds: 75}), outage: 40 * time.Second, want: "Survives 60s 97s -27.5s exits",
		},
		"a dark path that ends before the dead connection is dropped": {
			cluster: fixture.Leading(scheduler("75s", "65s"), fixture.Lease{Name: "kube-scheduler", Seconds: 75}).With(fixture.Hanging), outage: 40 * time.Second, want: "Survives 40s 97s -27.5s exits",
		},
		"timers that also outwait a dial": {
			cluster: fixture.Leading(scheduler("135s", "125s"), fixture.Lease{Name: "kube-scheduler", Seconds: 135}).With(fixture.Hanging), outage: 40 * time.Second, want: "Survives 90s 157s -57.5s exits",
		},
		"a dark path, and no request timeout": {
			cluster: fixture.Leading(withTimers(fixture.Attacher, "600s/500s/5s"), fixture.Lease{Seconds: 600}).With(fixture.Hanging), want: "Survives 465s 622s 95s exits",
		},
		"a dark path is too long, whatever the request timeout": {
			cluster: fixture.Leading(withTimers("acme/operator", "75s/65s/5s"), fixture.Lease{Name: "lock", Seconds: 75}).With(fixture.Hanging), want: "Exposed 40s 97s -60s -",
		},
		"a request timeout that is not known counts as none": {
			cluster: fixture.Leading(withTimers("acme/operator", "135s/125s/5s"), fixture.Lease{Name: "lock", Seconds: 135}).With(fixture.Hanging), want: "Survives 90s 157s -120s -",
		},
		"csi-attacher drops a dead connection after 45 s": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}).With(fixture.Hanging), outage: 40 * time.Second, want: "Survives 40s 97s 5s exits",
		},
		"timers that end before the dead connection is dropped": {
			cluster: fixture.Leading(withTimers(fixture.Attacher, "46s/43s/3s"), fixture.Lease{Seconds: 46}).With(fixture.Hanging), outage: time.Second, want: "Exposed 0s 59.2s 0s exits",
		},
		"a probe that asks the API server": {
			cluster: fixture.Leading(cilium(3, fixture.Flags("75s/65s/5s")...), fixture.Lease{Name: lock, Seconds: 75}), want: "Exposed 20s 97s -27.5s exits",
		},
		"a probe that is patient enough": {
			cluster: fixture.Leading(cilium(7, fixture.Flags("75s/65s/5s")...), fixture.Lease{Name: lock, Seconds: 75}), want: "Survives 60s 97s -27.5s exits",
		},
		"a probe that is switched off by its threshold": {
			cluster: fixture.Leading(cilium(999999999, fixture.Flags("75s/65s/5s")...), fixture.Lease{Name: lock, Seconds: 75}), want: "Survives 60s 97s -27.5s exits",
		},
		"virt-controller's probe": {
			cluster: fixture.Leading(virt, fixture.Lease{Name: "virt-controller", Seconds: 137}), outage: 90 * time.Second, want: "Exposed 70s 251.4s 4s exits",
		},
		"a probe beside timers that are not known": {
			cluster: fixture.Leading(cilium(3), fixture.Lease{Name: lock, Seconds: 137}), want: "Exposed under 30s - - exits",
		},
		"fabric8":                         {cluster: fixture.Leading(strimzi, fixture.Lease{Name: "strimzi-cluster-operator", Seconds: 75}), want: "Survives 60s 86s -25.5s exits"},
		"an elector that is not modelled": {cluster: inJava, want: "Unknown under 75s - - -"},
		"a program that rejoins": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("istio/pilot:1.31.0")}, fixture.Lease{Name: "istio-gateway-a", Seconds: 30}), want: "Rejoins 7.5s 63s -7.5s rejoins",
		},
	} {
		t.Run(name, func(t *testing.T) { fixture.Same(t, tc.want, figuresOf(electionOf(t, tc.cluster, tc.outage))) })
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
			cluster: fixture.Leading(cilium(3, fixture.Flags("75s/65s/5s")...), fixture.Lease{Name: lock, Seconds: 75}),
			want:    Fix{Kind: FixLivenessProbe, Message: advice},
		},
		"the timers that a goal gives under that probe": {
			cluster: fixture.Leading(cilium(3).With(func(a *fixture.App) {
				a.Profile, a.Running, a.IsAdmitted = "default", fixture.Flags("38s/21s/1s"), true
			}), fixture.Lease{Name: lock, Seconds: 38}),
			want: Fix{Kind: FixLivenessProbe, Message: advice},
		},
		"timers that the plan lengthens": {
			cluster: fixture.Leading(cilium(3), fixture.Lease{Name: lock}),
			want:    Fix{Kind: FixLivenessProbe, Message: advice + "; it also needs longer timers, which the plan gives it"},
		},
		"timers that the plan cannot reach": {
			cluster: fixture.Leading(cilium(3).With(func(a *fixture.App) { a.Profile = "none" }), fixture.Lease{Name: lock}),
			want: Fix{
				Kind: FixLivenessProbe, Message: advice + "; and as for its timers, opt it in",
				Commands: []string{"kubectl annotate deployment/a -n team --overwrite leasetune.io/profile=default"},
			},
		},
	})
}

func TestWhatALossDoesOrdersTheReport(t *testing.T) {
	f := fixture.Cluster{
		Apps: []fixture.App{
			{Name: "mesh", Containers: fixture.Running("istio/pilot:1.31.0")},
			{Name: "flux", Containers: fixture.Running("fluxcd/helm-controller:v1.5.3")},
			{Name: "reloader", Containers: fixture.Running("stakater/reloader:v1.4.0")},
			{},
		},
		Leases: []fixture.Lease{
			{Name: "istio-gateway-a", Holder: "mesh-5d8f7b6c4-x2x2b", Seconds: 30},
			{Name: "helm-controller-leader-election", Holder: "flux-5d8f7b6c4-x2x2b", Seconds: 35},
			{Name: "stakater-reloader-lock", Holder: "reloader-5d8f7b6c4-x2x2b"},
			{},
		},
	}
	var got []string
	for _, e := range auditOf(t, f, 0).Elections {
		got = append(got, fmt.Sprint(e.OnLoss, " ", e.Survives))
	}
	fixture.Same(t, []string{"idles 8s", "exits 5s", "exits 25s", "rejoins 7.5s"}, got)
}

// For a dark path, fabric8 has only an upper bound.
func TestALeaderThatOnlyMaySurviveIsNotCountedAsFixable(t *testing.T) {
	const none = "0 of 1 leaders survive a 60s outage at its worst, in which nothing that they send is ever answered"
	strimzi := fixture.Leading(fixture.App{Containers: fixture.Running("strimzi/operator:1.2.0")}, fixture.Lease{Name: "strimzi-cluster-operator"})
	fixture.Same(t, none, auditOf(t, strimzi.With(fixture.Hanging), 0).Summary.String())
	clientGo := fixture.Leading(withTimers("acme/operator", "15s/10s/2s"), fixture.Lease{Name: "lock"})
	fixture.Same(t, none+"; 1 more can survive with leasetune", auditOf(t, clientGo.With(fixture.Hanging), 0).Summary.String())
}

func TestALeaderThatRejoinsIsNotAtRisk(t *testing.T) {
	report := auditOf(t, fixture.Leading(fixture.App{Containers: fixture.Running("istio/pilot:1.31.0")}, fixture.Lease{Name: "istio-gateway-a", Seconds: 30}), 0)
	fixture.Same(t, "0 of 1 leaders survive a 60s outage; 1 more can rejoin after it", report.Summary.String())
	if e := report.Elections[0]; !report.IsClean() || e.Fix != nil || e.VerdictWithPlan != Rejoins {
		t.Errorf("got %+v", e)
	}
	// Cilium's agent rejoins too, but only its leader announces an address.
	agent := fixture.App{Kind: workload.DaemonSet, Containers: fixture.Running("cilium/cilium:v1.20.0 cilium-agent"), Pods: fixture.Pods{fixture.OnNode("node")}}
	fixture.Same(t, Exposed, electionOf(t, fixture.Leading(agent, fixture.Lease{Name: "cilium-l2announce-web", Holder: "node"}), 0).Verdict)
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
		s := fixture.Cluster{Policy: tc.policy}.Snapshot(t, snapshot.ForAudit())
		if got := New(s, Outage{Length: tc.flag}).Summary.Need.String(); got != tc.want {
			t.Errorf("%s: the outage is %s, want %s", name, got, tc.want)
		}
	}
}

func TestALeaderThatExceedsAWrittenFailoverIsNamed(t *testing.T) {
	within2m := stringMap{"survive": "60s", "failover": "2m", "slow.preset": "openshift"}
	slow := withTimers(fixture.Attacher, "137s/107s/26s")
	for name, tc := range map[string]struct {
		app     fixture.App
		seconds int32
		policy  stringMap
		want    string
	}{
		"a takeover of 251.4s":          {app: slow, seconds: 137, policy: within2m, want: "120s"},
		"a takeover of 97s":             {app: fixture.Tuned, seconds: 75, policy: within2m, want: "<nil>"},
		"a lease that is longer itself": {seconds: 137, policy: within2m, want: "120s"},
		"no failover is written":        {app: slow, seconds: 137, want: "<nil>"},
		"its own profile states none":   {app: slow.With(func(a *fixture.App) { a.Profile = "slow" }), seconds: 137, policy: within2m, want: "<nil>"},
	} {
		f := fixture.Cluster{Apps: []fixture.App{tc.app}, Leases: []fixture.Lease{{Seconds: tc.seconds}}, Policy: tc.policy}
		if got := fmt.Sprint(electionOf(t, f, 0).ExceedsFailover); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestWhoOutlivesADeadConnection(t *testing.T) {
	pinging := fixture.Running(fixture.Attacher)
	pinging[0].Env = []corev1.EnvVar{{Name: "HTTP2_READ_IDLE_TIMEOUT_SECONDS", Value: "2"}, {Name: "HTTP2_PING_TIMEOUT_SECONDS", Value: "2"}}
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		want    *bool
	}{
		"the profile default":      {fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}), new(true)},
		"the usual timers":         {fixture.Leading(fixture.App{}, fixture.Lease{}), new(false)},
		"the same, with two pings": {fixture.Leading(fixture.App{Containers: pinging}, fixture.Lease{}), new(true)},
		"unknown timers":           {cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/operator")}, fixture.Lease{})},
		"another elector":          {cluster: fixture.Leading(fixture.App{Containers: fixture.Running("strimzi/operator:0.50.0")}, fixture.Lease{Name: "strimzi-cluster-operator"})},
	} {
		t.Run(name, func(t *testing.T) { fixture.Same(t, tc.want, electionOf(t, tc.cluster, 0).OutlivesDeadConnection) })
	}
}

func TestDeadConnectionChangesNoVerdictOfAProgramWithFixedTimers(t *testing.T) {
	f := fixture.Leading(fixture.App{Containers: fixture.Running("kuberay/operator:v1.4.2")}, fixture.Lease{Name: "ray-operator-leader"})
	f.Policy = stringMap{"survive": "60s", "timer.deadConnection": "4s", "namespaces": "*"}
	for outage, want := range map[time.Duration]Verdict{5 * time.Second: Survives, time.Minute: Exposed} {
		e := electionOf(t, f, outage)
		fixture.Same(t, [2]Verdict{want, want}, [2]Verdict{e.Verdict, e.VerdictWithPlan})
	}
	fixture.Same(t, "NotConfigurable", electionOf(t, f, 0).Fix.Kind)
}

func TestADatabaseThatKeepsRunningIsNoAlarm(t *testing.T) {
	for _, image := range []string{"ghcr.io/cloudnative-pg/postgresql:18.4-system-trixie", "acme/timescale@sha256:" + strings.Repeat("0", 64)} {
		database := fixture.App{Kind: workload.BarePod, Name: "db-1", Containers: []corev1.Container{{Name: "postgres", Image: image, Command: []string{"/controller/manager", "instance", "run"}}}}
		e := electionOf(t, fixture.Leading(database, fixture.Lease{Name: "db", Holder: "db-1"}), 0)
		fixture.Same(t, "Survives continues <nil>", fmt.Sprint(e.Verdict, " ", e.OnLoss, " ", e.Fix))
	}
}
