package status

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

// linesOf returns a line for each row: its container, the wanted and the running timers, its Pods, its state and its Lease.
func linesOf(status *Status) (lines []string) {
	for _, r := range status.Rows {
		line := fmt.Sprintf("%s %s %s %s %d/%d %s", r.Workload, cmp.Or(r.Container, "-"), cmp.Or(formatTimers(r.Wanted), "-"), cmp.Or(formatTimers(r.Running), "-"), r.CurrentPods, r.Pods, r.State)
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

type stringMap = map[string]string

func statusOf(t *testing.T, f fixture.Cluster) *Status {
	t.Helper()
	return New(f.Snapshot(t, snapshot.ForStatus()))
}

func TestStates(t *testing.T) {
	const wantsDefault = "deployment/a csi-attacher 75s/65s/5s "
	older := func(pod *corev1.Pod) { pod.Spec.Containers[0].Args = fixture.Flags("30s/20s/5s") }
	for name, tc := range map[string]struct {
		app        fixture.App
		isLabelled bool
		want       []string
		isClean    bool
	}{
		"a Pod with the policy's timers is Current": {app: fixture.Tuned, want: []string{wantsDefault + "75s/65s/5s 1/1 Current"}, isClean: true},
		"a Pod that the webhook gave other timers is Stale, and the row shows the worst Pod": {
			app: fixture.Tuned.With(func(a *fixture.App) {
				a.Pods = fixture.Pods{fixture.Unchanged, fixture.Unchanged, older, fixture.Unchanged}
			}),
			want: []string{wantsDefault + "30s/20s/5s 3/4 Stale"},
		},
		"a terminating Pod is not counted": {
			app: fixture.Tuned.With(func(a *fixture.App) {
				a.Pods = fixture.Pods{fixture.Unchanged, func(pod *corev1.Pod) { older(pod); fixture.Terminating(pod) }}
			}),
			want: []string{wantsDefault + "75s/65s/5s 1/1 Current"}, isClean: true,
		},
		"a Pod that the webhook never saw is Missed": {app: fixture.App{Profile: "default"}, want: []string{wantsDefault + "- 0/1 Missed"}},
		"a Pod that is older than its template's annotation is Missed": {
			app:  fixture.App{Annotations: stringMap{inject.ProfileKey: "default"}, Pods: fixture.Pods{func(pod *corev1.Pod) { pod.Annotations = nil }}},
			want: []string{wantsDefault + "- 0/1 Missed"},
		},
		"a Pod that is older than its namespace's label is Missed": {isLabelled: true, want: []string{wantsDefault + "- 0/1 Missed"}},
		"a Pod that keeps timers after its opt-in has ended is Stale": {
			app:  fixture.Tuned.With(func(a *fixture.App) { a.Profile = "" }),
			want: []string{"deployment/a csi-attacher - 75s/65s/5s 0/1 Stale"},
		},
		"a container in a version without flags is Skipped": {
			app: fixture.App{Profile: "default", Containers: fixture.Running("csi-attacher:v3.0.0")},
			want: []string{"deployment/a csi-attacher - - 0/1 Skipped UnsupportedVersion: " +
				`"csi-attacher" takes timers in versions >=3.3.0, and this is 3.0.0; upgrade to one of those versions`},
		},
		"a whole Pod with an unknown profile is Skipped": {
			app:  fixture.App{Profile: "fasst"},
			want: []string{`deployment/a - - - 0/1 Skipped UnknownProfile: no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"`},
		},
		"the default container of kubectl gets the annotated dialect": {
			app: fixture.App{Profile: "default", Containers: fixture.Running("acme/one --debug", "acme/two --debug"), Annotations: stringMap{
				"leasetune.io/dialect": "leader-election", "kubectl.kubernetes.io/default-container": "two",
			}},
			want: []string{"deployment/a two 140s/65s/5s - 0/1 Missed"},
		},
		"timers that a program derives are shown in seconds": {
			app:  fixture.App{Profile: "openshift", Containers: fixture.Running("ingress-nginx/controller:v1.13.0 /nginx-ingress-controller")},
			want: []string{"deployment/a controller 137s/68.5s/34.25s - 0/1 Missed"},
		},
		"a workload without Pods is Current if its template has inherited": {
			app: fixture.Tuned.With(func(a *fixture.App) { a.Pods = fixture.Pods{} }), want: []string{wantsDefault + "- 0/0 Current"}, isClean: true,
		},
		"a workload without Pods is Missed if its template has not inherited": {
			app: fixture.App{Profile: "default", Pods: fixture.Pods{}}, want: []string{wantsDefault + "- 0/0 Missed"},
		},
		"a workload without Pods is Skipped if its Pods would be": {
			app:  fixture.App{Profile: "fasst", Pods: fixture.Pods{}},
			want: []string{`deployment/a - - - 0/0 Skipped UnknownProfile: no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"`},
		},
		"a workload that is not opted in has no row":                 {isClean: true},
		"an unrecognized program in a labelled namespace has no row": {app: fixture.App{Containers: fixture.Running("nginx")}, isLabelled: true, isClean: true},
	} {
		t.Run(name, func(t *testing.T) {
			status := statusOf(t, fixture.Cluster{Apps: []fixture.App{tc.app}, IsLabelled: tc.isLabelled})
			fixture.Same(t, tc.want, linesOf(status))
			fixture.Same(t, tc.isClean, status.IsClean())
		})
	}
}

func TestTheLeaseOfARow(t *testing.T) {
	const current = "deployment/a csi-attacher 75s/65s/5s 75s/65s/5s 1/1 Current"
	withContainers := func(images ...string) fixture.App {
		return fixture.Tuned.With(func(a *fixture.App) { a.Containers = fixture.Running(images...) })
	}
	for name, tc := range map[string]struct {
		app       fixture.App
		leases    []fixture.Lease
		want      string
		uncovered int
	}{
		"a Lease that agrees":    {app: fixture.Tuned, leases: []fixture.Lease{{Seconds: 75}}, want: current + ", Lease 75s"},
		"a Lease that disagrees": {app: fixture.Tuned, leases: []fixture.Lease{{}}, want: current + ", Lease 15s disagrees"},
		"of a container's two Leases, the one that agrees": {
			app: fixture.Tuned, leases: []fixture.Lease{{Name: "a-lock"}, {Seconds: 75}}, want: current + ", Lease 75s",
		},
		"of two Pods' Leases, the one that disagrees": {
			app:    fixture.Tuned.With(func(a *fixture.App) { a.Pods = fixture.Pods{fixture.Unchanged, fixture.Unchanged} }),
			leases: []fixture.Lease{{Seconds: 75}, {Name: "external-attacher-leader-more", Holder: "a-5d8f7b6c4-x2x2c"}},
			want:   "deployment/a csi-attacher 75s/65s/5s 75s/65s/5s 2/2 Current, Lease 15s disagrees",
		},
		"not the Lease of a former Pod": {app: fixture.Tuned, leases: []fixture.Lease{{Holder: "a-5d8f7b6c4-zzzzz"}}, want: current},
		"not the Lease of a terminating Pod": {
			app: fixture.Tuned.With(func(a *fixture.App) { a.Pods = fixture.Pods{fixture.Terminating, fixture.Unchanged} }), leases: []fixture.Lease{{}}, want: current,
		},
		"not a Lease that contradicts the guess at its container": {
			app: withContainers("csi-provisioner:v6.2.0", "acme/sidecar"), leases: []fixture.Lease{{Name: "sidecar"}},
			want: "deployment/a csi-provisioner 75s/65s/5s 75s/65s/5s 1/1 Current", uncovered: 1,
		},
		"not a Lease that is held from outside": {app: fixture.Tuned, leases: []fixture.Lease{{Name: "other", Holder: "laptop"}}, want: current},
		"not a Lease that the program takes for another purpose": {
			app:    fixture.App{Profile: "default", Containers: fixture.Running("kyverno/kyverno:v1.19.0")},
			leases: []fixture.Lease{{Name: "kyvernopre", Seconds: 12}},
			want:   "deployment/a kyverno 90s/75s/15s - 0/1 Missed",
		},
		"the Lease of a skipped container": {
			app: fixture.App{Profile: "default", Containers: fixture.Running("csi-attacher:v3.0.0")}, leases: []fixture.Lease{{}},
			want: `deployment/a csi-attacher - - 0/1 Skipped UnsupportedVersion: "csi-attacher" takes timers in versions >=3.3.0, and this is 3.0.0; ` +
				"upgrade to one of those versions, Lease 15s",
		},
	} {
		t.Run(name, func(t *testing.T) {
			status := statusOf(t, fixture.Cluster{Apps: []fixture.App{tc.app}, Leases: tc.leases})
			fixture.Same(t, []string{tc.want}, linesOf(status))
			fixture.Same(t, tc.uncovered, status.UncoveredLeases)
		})
	}
}

func TestALeaseOfOneOfTwoWorkloadsIsUncoveredUntilItRunsOut(t *testing.T) {
	twoOnOneNode := []fixture.App{{Name: "a", Pods: fixture.Pods{fixture.OnNode("node")}}, {Name: "b", Pods: fixture.Pods{fixture.OnNode("node")}}}
	for renewedAgo, want := range map[time.Duration]int{0: 1, time.Hour: 0} {
		fixture.Same(t, want, statusOf(t, fixture.Cluster{Apps: twoOnOneNode, Leases: []fixture.Lease{{Holder: "node", RenewedAgo: renewedAgo}}}).UncoveredLeases)
	}
}

func TestAProgramThatRejoinsLeavesTheStatusClean(t *testing.T) {
	status := statusOf(t, fixture.Cluster{Apps: []fixture.App{{Containers: fixture.Running("ingress-nginx/controller:v1.13.0 /nginx-ingress-controller")}}, IsLabelled: true})
	if row := status.Rows[0]; row.State != Skipped || row.Reason != "Rejoins" || !status.IsClean() {
		t.Errorf("got %+v", row)
	}
}

func TestARowHasEachWarningOnce(t *testing.T) {
	differing := func(pod *corev1.Pod) { pod.Labels["index"] = "1" }
	rows := statusOf(t, fixture.Cluster{Apps: []fixture.App{{Profile: "default", Containers: fixture.Running("datadog/operator:1.20.0"), Pods: fixture.Pods{fixture.Unchanged, differing}}}}).Rows
	fixture.Same(t, []string{"it survives an outage of 21.25s, which is 38.75s short of the goal, because a takeover would take over 180s; " +
		"to meet the goal, give it a profile with failover: 504s"}, rows[0].Warnings)
}

func TestAPreviewSaysWhatWouldChange(t *testing.T) {
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		preview stringMap
		want    []string
	}{
		"the same timers": {cluster: fixture.Cluster{Apps: []fixture.App{fixture.Tuned}}, preview: stringMap{}},
		"a longer lease": {
			cluster: fixture.Cluster{Apps: []fixture.App{fixture.Tuned}}, preview: stringMap{"default.preset": "openshift"},
			want: []string{"would be Stale, and a restart would take it from 75s/65s/5s to 137s/107s/26s"},
		},
		"a shorter lease": {
			cluster: fixture.Cluster{Apps: []fixture.App{fixture.Tuned}}, preview: stringMap{"default.preset": "fast"},
			want: []string{"would be Stale, and a restart would take it from 75s/65s/5s to 6s/4s/1s, which is a shorter lease"},
		},
		"a shorter lease than the Lease shows": {
			cluster: fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}), preview: stringMap{"default.preset": "fast"},
			want: []string{"would be Missed, and a restart would take it from its own timers to 6s/4s/1s, which is a shorter lease"},
		},
		"a rule that takes the timers away": {
			cluster: fixture.Cluster{Apps: []fixture.App{fixture.Tuned.With(func(a *fixture.App) { a.Profile = "" })}, IsLabelled: true},
			preview: stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: none}"},
			want:    []string{"would be Stale, and a restart would take it from 75s/65s/5s to its own timers, which is a shorter lease"},
		},
		"a profile that is removed": {
			cluster: fixture.Cluster{Apps: []fixture.App{fixture.Tuned.With(func(a *fixture.App) { a.Profile = "own" })}, Policy: stringMap{"own.preset": "default"}},
			preview: stringMap{},
			want:    []string{"would be Skipped (UnknownProfile)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fixture.Same(t, nil, statusOf(t, tc.cluster).Changes)
			tc.cluster.Preview = tc.preview
			changes := statusOf(t, tc.cluster).Changes
			var got []string
			for _, c := range changes {
				got = append(got, c.String())
			}
			fixture.Same(t, tc.want, got)
		})
	}
}

func TestSelect(t *testing.T) {
	status := statusOf(

		t, fixture.Cluster{Apps: []fixture.App{
			{Name: "a", Profile: "default", Meta: metav1.ObjectMeta{Labels: stringMap{"tier": "canary"}}},
			{Name: "b", Profile: "default", Meta: metav1.ObjectMeta{Annotations: stringMap{inject.RolloutKey: "{}"}}},
			{Name: "c", Profile: "default", Kind: workload.BarePod},
			{Name: "idle"},
		}})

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
				fixture.Same(t, tc.want, err.Error())
				return
			}
			var selected []workload.Workload
			for _, r := range part.Rows {
				selected = append(selected, r.Workload)
			}
			fixture.Same(t, tc.want, fmt.Sprintf("%v, restarting %v", selected, part.Restarting))
		})
	}
}

func TestALeaseOfAnotherNamespaceIsNotShownUnlessThePodMayWriteIt(t *testing.T) {
	fixture.Same(t, nil, statusOf(t, fixture.Leading(fixture.Tuned, fixture.Lease{Namespace: "other"})).Rows[0].Lease)
}

// The controller's rollout would wait for ever for a Lease of the lock's name.
func TestALockInAConfigMapIsNotTheLeaseOfARow(t *testing.T) {
	f := fixture.Cluster{Apps: []fixture.App{fixture.Tuned}, Others: []runtime.Object{fixture.LockIn("ConfigMap", "lock", fixture.HeldFor(75))}}
	s := f.Snapshot(t, snapshot.ForRollout().WithVerdicts())
	fixture.Same(t, "a", s.Leases[0].Pod.Workload.Name)
	fixture.Same(t, linesOf(statusOf(t, f)), linesOf(New(s)))
	fixture.Same(t, 0, New(s).UncoveredLeases)
}

func TestDeadConnectionIsATimerLikeAnyOther(t *testing.T) {
	fixed := fixture.Running("kuberay/operator:v1.4.2")
	f := fixture.Cluster{IsLabelled: true, Policy: stringMap{"survive": "60s", "timer.deadConnection": "4s"}, Apps: []fixture.App{
		{Name: "fixed", Containers: fixed},
		{Name: "everywhere", Kind: workload.DaemonSet, Containers: fixed},
		{Name: "nowhere", Kind: workload.DaemonSet, Containers: fixed, Pods: fixture.Pods{}},
		{Name: "from-secret", Containers: []corev1.Container{{Name: "a", Image: fixed[0].Image, EnvFrom: []corev1.EnvFromSource{{Prefix: "A"}}}}},
	}}
	fixture.Same(t, []string{"deployment/fixed operator deadConnection=4s - 0/1 Missed"}, linesOf(statusOf(t, f)))
}
