package audit

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy/inject"
)

// linesOf returns a line for each row: its container, the wanted and the running timers, its Pods, its state and its Lease.
func linesOf(status *Status) (lines []string) {
	for _, r := range status.Rows {
		line := fmt.Sprintf("%s %s %s %s %d/%d %s", r.Workload, orDash(r.Container), orDash(FormatTimers(r.Wanted)), orDash(FormatTimers(r.Running)), r.CurrentPods, r.Pods, r.State)
		if r.Skip != nil {
			line += fmt.Sprintf(" %s: %s", r.Reason, r.Message)
		}
		if r.Lease != nil {
			line += fmt.Sprintf(", Lease %ds", r.Lease.Seconds)
		}
		if r.Lease != nil && r.Lease.Disagrees {
			line += " disagrees"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestStates(t *testing.T) {
	const wantsDefault = "deployment/a csi-attacher 75s/65s/5s "
	older := func(pod *corev1.Pod) { pod.Spec.Containers[0].Args = flags("30s/20s/5s") }
	for name, tc := range map[string]struct {
		app        app
		isLabelled bool
		want       []string
		isClean    bool
	}{
		"a Pod with the policy's timers is Current": {app: tuned, want: []string{wantsDefault + "75s/65s/5s 1/1 Current"}, isClean: true},
		"a Pod that the webhook gave other timers is Stale, and the row shows the worst Pod": {
			app:  tuned.with(func(a *app) { a.pods = pods{unchanged, unchanged, older, unchanged} }),
			want: []string{wantsDefault + "30s/20s/5s 3/4 Stale"},
		},
		"a terminating Pod is not counted": {
			app:  tuned.with(func(a *app) { a.pods = pods{unchanged, func(pod *corev1.Pod) { older(pod); terminating(pod) }} }),
			want: []string{wantsDefault + "75s/65s/5s 1/1 Current"}, isClean: true,
		},
		"a Pod that the webhook never saw is Missed": {app: app{profile: "default"}, want: []string{wantsDefault + "- 0/1 Missed"}},
		"a Pod that is older than its template's annotation is Missed": {
			app:  app{annotations: stringMap{inject.ProfileKey: "default"}, pods: pods{func(pod *corev1.Pod) { pod.Annotations = nil }}},
			want: []string{wantsDefault + "- 0/1 Missed"},
		},
		"a Pod that is older than its namespace's label is Missed": {isLabelled: true, want: []string{wantsDefault + "- 0/1 Missed"}},
		"a Pod that keeps timers after its opt-in has ended is Stale": {
			app:  tuned.with(func(a *app) { a.profile = "" }),
			want: []string{"deployment/a csi-attacher - 75s/65s/5s 0/1 Stale"},
		},
		"a container in a version without flags is Skipped": {
			app: app{profile: "default", containers: running("csi-attacher:v3.0.0")},
			want: []string{"deployment/a csi-attacher - - 0/1 Skipped UnsupportedVersion: " +
				`"csi-attacher" takes timers in versions >=3.3.0, and this is 3.0.0; run one of those versions`},
		},
		"a whole Pod with an unknown profile is Skipped": {
			app:  app{profile: "fasst"},
			want: []string{`deployment/a - - - 0/1 Skipped UnknownProfile: no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"`},
		},
		"the default container of kubectl gets the annotated dialect": {
			app: app{profile: "default", containers: running("acme/one --debug", "acme/two --debug"), annotations: stringMap{
				"leasetune.io/dialect": "leader-election", "kubectl.kubernetes.io/default-container": "two",
			}},
			want: []string{"deployment/a two 140s/65s/5s - 0/1 Missed"},
		},
		"timers that a program derives are shown in seconds": {
			app:  app{profile: "openshift", containers: running("ingress-nginx/controller:v1.13.0 /nginx-ingress-controller")},
			want: []string{"deployment/a controller 137s/68.5s/34.25s - 0/1 Missed"},
		},
		"a workload without Pods is Current if its template has inherited": {
			app: tuned.with(func(a *app) { a.pods = pods{} }), want: []string{wantsDefault + "- 0/0 Current"}, isClean: true,
		},
		"a workload without Pods is Missed if its template has not inherited": {
			app: app{profile: "default", pods: pods{}}, want: []string{wantsDefault + "- 0/0 Missed"},
		},
		"a workload without Pods is Skipped if its Pods would be": {
			app:  app{profile: "fasst", pods: pods{}},
			want: []string{`deployment/a - - - 0/0 Skipped UnknownProfile: no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"`},
		},
		"a workload that is not opted in has no row":                 {isClean: true},
		"an unrecognized program in a labelled namespace has no row": {app: app{containers: running("nginx")}, isLabelled: true, isClean: true},
	} {
		t.Run(name, func(t *testing.T) {
			status := fixture{apps: []app{tc.app}, isLabelled: tc.isLabelled}.status(t, false)
			same(t, tc.want, linesOf(status))
			same(t, tc.isClean, status.IsClean())
		})
	}
}

func TestTheLeaseOfARow(t *testing.T) {
	const current = "deployment/a csi-attacher 75s/65s/5s 75s/65s/5s 1/1 Current"
	withContainers := func(images ...string) app { return tuned.with(func(a *app) { a.containers = running(images...) }) }
	for name, tc := range map[string]struct {
		app       app
		leases    []lease
		want      string
		uncovered int
	}{
		"a Lease that agrees":    {app: tuned, leases: []lease{{seconds: 75}}, want: current + ", Lease 75s"},
		"a Lease that disagrees": {app: tuned, leases: []lease{{}}, want: current + ", Lease 15s disagrees"},
		"of a container's two Leases, the one that agrees": {
			app: tuned, leases: []lease{{name: "a-lock"}, {seconds: 75}}, want: current + ", Lease 75s",
		},
		"of two Pods' Leases, the one that disagrees": {
			app:    tuned.with(func(a *app) { a.pods = pods{unchanged, unchanged} }),
			leases: []lease{{seconds: 75}, {name: "external-attacher-leader-more", holder: "a-5d8f7b6c4-x2x2c"}},
			want:   "deployment/a csi-attacher 75s/65s/5s 75s/65s/5s 2/2 Current, Lease 15s disagrees",
		},
		"not the Lease of a former Pod": {app: tuned, leases: []lease{{holder: "a-5d8f7b6c4-zzzzz"}}, want: current},
		"not the Lease of a terminating Pod": {
			app: tuned.with(func(a *app) { a.pods = pods{terminating, unchanged} }), leases: []lease{{}}, want: current,
		},
		"not a Lease that contradicts the guess at its container": {
			app: withContainers("csi-provisioner:v6.2.0", "acme/sidecar"), leases: []lease{{name: "sidecar"}},
			want: "deployment/a csi-provisioner 75s/65s/5s 75s/65s/5s 1/1 Current", uncovered: 1,
		},
		"not a Lease that is held from outside": {app: tuned, leases: []lease{{name: "other", holder: "laptop"}}, want: current},
		"not a Lease that the program takes for another purpose": {
			app:    app{profile: "default", containers: running("kyverno/kyverno:v1.19.0")},
			leases: []lease{{name: "kyvernopre", seconds: 12}},
			want:   "deployment/a kyverno 90s/75s/15s - 0/1 Missed",
		},
		"the Lease of a skipped container": {
			app: app{profile: "default", containers: running("csi-attacher:v3.0.0")}, leases: []lease{{}},
			want: `deployment/a csi-attacher - - 0/1 Skipped UnsupportedVersion: "csi-attacher" takes timers in versions >=3.3.0, and this is 3.0.0; ` +
				"run one of those versions, Lease 15s",
		},
	} {
		t.Run(name, func(t *testing.T) {
			status := fixture{apps: []app{tc.app}, leases: tc.leases}.status(t, false)
			same(t, []string{tc.want}, linesOf(status))
			same(t, tc.uncovered, status.UncoveredLeases)
		})
	}
}

func TestALeaseOfOneOfTwoWorkloadsIsUncoveredUntilItRunsOut(t *testing.T) {
	for renewedAgo, want := range map[time.Duration]int{0: 1, time.Hour: 0} {
		same(t, want, fixture{apps: twoOnOneNode, leases: []lease{{holder: "node", renewedAgo: renewedAgo}}}.status(t, false).UncoveredLeases)
	}
}

func TestAProgramThatRejoinsLeavesTheStatusClean(t *testing.T) {
	status := fixture{apps: []app{{containers: running("ingress-nginx/controller:v1.13.0 /nginx-ingress-controller")}}, isLabelled: true}.status(t, false)
	if row := status.Rows[0]; row.State != Skipped || row.Reason != "Rejoins" || !status.IsClean() {
		t.Errorf("got %+v", row)
	}
}

func TestARowHasEachWarningOnce(t *testing.T) {
	differing := func(pod *corev1.Pod) { pod.Labels["index"] = "1" }
	rows := fixture{apps: []app{{profile: "default", containers: running("datadog/operator:1.20.0"), pods: pods{unchanged, differing}}}}.status(t, false).Rows
	same(t, []string{"it survives an outage of 21.25s, which is 38.75s short of the goal, because a takeover would take over 180s; " +
		"to meet the goal, give it a profile with failover: 504s"}, rows[0].Warnings)
}

func TestDiscover(t *testing.T) {
	candidate := func(kind Kind, advice, command string) []Candidate {
		return []Candidate{{Workload: Workload{Namespace: "team", Kind: kind, Name: "a"}, Containers: []string{"csi-attacher"}, Advice: advice, Command: command}}
	}
	for name, tc := range map[string]struct {
		app  app
		want []Candidate
	}{
		"a recognized workload": {app: app{kind: StatefulSet}, want: candidate(StatefulSet, "", "kubectl annotate statefulset/a -n team leasetune.io/profile=default")},
		"a workload that Helm manages": {
			app: app{meta: byHelm}, want: candidate(Deployment, inItsManifest+orLabel, labelCommand+" && leasetune rollout -n team deployment/a"),
		},
		"a static Pod":                 {app: app{kind: StaticPod}, want: candidate(StaticPod, "", "leasetune render --profile default -f ITS-FILE-ON-THE-NODE")},
		"a workload that is opted in":  {app: app{profile: "default"}},
		"a workload that is opted out": {app: app{profile: "none"}},
		"an unrecognized program":      {app: app{containers: running("nginx")}},
		"a version without flags":      {app: app{containers: running("csi-attacher:v3.0.0")}},
	} {
		t.Run(name, func(t *testing.T) { same(t, tc.want, fixture{apps: []app{tc.app}}.status(t, true).Candidates) })
	}
}

func TestAPreviewSaysWhatWouldChange(t *testing.T) {
	for name, tc := range map[string]struct {
		cluster fixture
		preview stringMap
		want    []string
	}{
		"the same timers": {cluster: fixture{apps: []app{tuned}}, preview: stringMap{}},
		"a longer lease": {
			cluster: fixture{apps: []app{tuned}}, preview: stringMap{"default.preset": "openshift"},
			want: []string{"would be Stale, and a restart would take it from 75s/65s/5s to 137s/107s/26s"},
		},
		"a shorter lease": {
			cluster: fixture{apps: []app{tuned}}, preview: stringMap{"default.preset": "fast"},
			want: []string{"would be Stale, and a restart would take it from 75s/65s/5s to 6s/4s/1s, which is a shorter lease"},
		},
		"a shorter lease than the Lease shows": {
			cluster: leading(app{profile: "default"}, lease{}), preview: stringMap{"default.preset": "fast"},
			want: []string{"would be Missed, and a restart would take it from its own timers to 6s/4s/1s, which is a shorter lease"},
		},
		"a rule that takes the timers away": {
			cluster: fixture{apps: []app{tuned.with(func(a *app) { a.profile = "" })}, isLabelled: true},
			preview: stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: none}"},
			want:    []string{"would be Stale, and a restart would take it from 75s/65s/5s to its own timers, which is a shorter lease"},
		},
		"a profile that is removed": {
			cluster: fixture{apps: []app{tuned.with(func(a *app) { a.profile = "own" })}, policy: stringMap{"own.preset": "default"}},
			preview: stringMap{},
			want:    []string{"would be Skipped (UnknownProfile)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, nil, tc.cluster.status(t, false).Changes)
			tc.cluster.preview = tc.preview
			changes := tc.cluster.status(t, false).Changes
			var got []string
			for _, c := range changes {
				got = append(got, c.String())
			}
			same(t, tc.want, got)
			same(t, changes, tc.cluster.audit(t, 0).Changes)
		})
	}
}

func TestSelect(t *testing.T) {
	status := fixture{apps: []app{
		{name: "a", profile: "default", meta: metav1.ObjectMeta{Labels: stringMap{"tier": "canary"}}},
		{name: "b", profile: "default", meta: metav1.ObjectMeta{Annotations: stringMap{inject.RolloutKey: "{}"}}},
		{name: "c", profile: "default", kind: BarePod},
		{name: "idle"},
	}}.status(t, false)
	for name, tc := range map[string]struct {
		names    []string
		selector labels.Set
		want     string
	}{
		"everything":                      {want: "[deployment/a deployment/b pod/c], restarting [deployment/b]"},
		"a name":                          {names: []string{"deployment/b"}, want: "[deployment/b], restarting [deployment/b]"},
		"the label of a workload":         {selector: labels.Set{"tier": "canary"}, want: "[deployment/a], restarting []"},
		"the label of a bare Pod":         {selector: labels.Set{"app": "c"}, want: "[pod/c], restarting []"},
		"a workload that is not opted in": {names: []string{"deployment/idle"}, want: "[], restarting []"},
		"a name that no workload has": {
			names: []string{"deployment/z"}, want: `there is no "deployment/z" here; name a workload as leasetune status does, and its namespace with -n`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			part, err := status.Select(tc.names, tc.selector.AsSelector())
			if err != nil {
				same(t, tc.want, err.Error())
				return
			}
			var selected []Workload
			for _, r := range part.Rows {
				selected = append(selected, r.Workload)
			}
			same(t, tc.want, fmt.Sprintf("%v, restarting %v", selected, part.Restarting))
		})
	}
}
