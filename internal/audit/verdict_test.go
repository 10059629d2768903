package audit

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// finding is what an Election says, apart from its names and its fix.
type finding struct {
	Verdict   Verdict
	IsOutside bool
	// Holder is the workload, the Pod, the container and the program, with a dash for each that is not known.
	Holder string
	// Timers are the timers and their source, the outage that they survive, and the time that a takeover can take.
	Timers   string
	Restarts int32
}

func findingOf(e *Election) finding {
	f := finding{Verdict: e.Verdict, IsOutside: e.IsOutside, Restarts: e.Restarts}
	if e.Workload != nil {
		f.Holder = fmt.Sprint(e.Workload, " ", orDash(e.Pod), " ", orDash(e.Container), " ", orDash(e.Program))
	}
	if e.Timers != nil {
		f.Timers = fmt.Sprint(FormatTimers(e.Timers), " ", e.TimersFrom, " ", e.Survives, " ", e.Takeover)
	}
	return f
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}

// twoOnOneNode are two workloads that would both write their node's name into csi-attacher's Lease.
var twoOnOneNode = []app{
	{name: "a", pods: pods{onNode("node")}},
	{name: "b", pods: pods{onNode("node")}},
}

func TestVerdicts(t *testing.T) {
	const theAttacher = "deployment/a " + podOfA + " csi-attacher csi-attacher"
	inHouse := app{containers: running("acme/operator")}
	withSidecar := running("csi-provisioner:v6.2.0", "acme/driver")
	scheduler := func(node string) app {
		containers := []corev1.Container{{Name: "kube-scheduler", Image: "kube-scheduler:v1.34.3", Command: []string{"kube-scheduler"}}}
		return app{kind: StaticPod, name: "kube-scheduler-" + node, containers: containers, pods: pods{func(pod *corev1.Pod) {
			onNode(node)(pod)
			exited(3, 1, "Error", time.Hour)(pod)
		}}}
	}
	for name, tc := range map[string]struct {
		cluster fixture
		outage  time.Duration
		want    finding
	}{
		"timers that last exactly as long as the outage survive it": {
			cluster: leading(tuned, lease{seconds: 75}),
			want:    finding{Verdict: Survives, Holder: theAttacher, Timers: "75s/65s/5s container 60s 97s"},
		},
		"an outage that is a second longer exposes the same timers": {
			cluster: leading(tuned, lease{seconds: 75}),
			outage:  61 * time.Second,
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "75s/65s/5s container 60s 97s"},
		},
		"a container that sets no timer has its program's defaults": {
			cluster: leading(app{}, lease{}),
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"a long lease does not make up for a short default renew deadline": {
			cluster: leading(app{running: flags("137s//")[:1]}, lease{seconds: 137}),
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "137s/10s/5s container+defaults 5s 159s"},
		},
		"a Lease that contradicts the flags makes the timers unknown": {
			cluster: leading(tuned, lease{seconds: 137}),
			want:    finding{Verdict: Unknown, Holder: theAttacher},
		},
		"timers that the elector would refuse are unknown": {
			cluster: leading(app{running: flags("75s/80s/5s")}, lease{seconds: 75}),
			want:    finding{Verdict: Unknown, Holder: theAttacher},
		},
		"an unknown program is exposed if its Lease is no longer than the outage": {
			cluster: leading(inHouse, lease{name: "lock", seconds: 60}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a " + podOfA + " operator -"},
		},
		"an unknown program with a longer Lease may or may not survive": {
			cluster: leading(inHouse, lease{name: "lock", seconds: 61}),
			want:    finding{Verdict: Unknown, Holder: "deployment/a " + podOfA + " operator -"},
		},
		"a container that is only the likely holder gets no figures": {
			cluster: leading(app{containers: withSidecar}, lease{name: "efs-example"}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a " + podOfA + " - -"},
		},
		"the common lease duration does not confirm the likely holder": {
			cluster: leading(app{containers: withSidecar, running: flags("15s/10s/2s")}, lease{name: "efs-example"}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a " + podOfA + " - -"},
		},
		"an uncommon lease duration confirms the likely holder": {
			cluster: leading(app{containers: withSidecar, running: flags("75s/65s/5s")}, lease{name: "efs-example", seconds: 75}),
			want:    finding{Verdict: Survives, Holder: "deployment/a " + podOfA + " csi-provisioner csi-provisioner", Timers: "75s/65s/5s container 60s 97s"},
		},
		"a Lease that a former Pod holds names the workload and no Pod": {
			cluster: leading(app{}, lease{holder: "a-5d8f7b6c4-zzzzz"}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a - csi-attacher csi-attacher", Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"a workload whose Lease has run out is leaderless, and the restarts of its standby count": {
			cluster: leading(app{pods: pods{exited(2, 1, "Error", time.Hour), exited(5, 1, "Error", time.Hour)}}, lease{renewedAgo: 16 * time.Second}),
			want:    finding{Verdict: Leaderless, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s", Restarts: 7},
		},
		"the restarts of another container do not count": {
			cluster: leading(app{containers: running("acme/driver", attacher), pods: pods{exited(2, 1, "Error", time.Hour)}}, lease{}),
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"a Lease that has run out is leaderless if it is that of one of two workloads": {
			cluster: fixture{apps: twoOnOneNode, leases: []lease{{holder: "node", renewedAgo: time.Hour}}},
			want:    finding{Verdict: Leaderless},
		},
		"a Lease that has run out and that no Pod would hold is abandoned": {
			cluster: fixture{leases: []lease{{renewedAgo: time.Hour}}},
			want:    finding{Verdict: Abandoned},
		},
		"a Lease that has run out is unknown if the Pods were not read": {
			cluster: fixture{leases: []lease{{renewedAgo: time.Hour}}, forbidden: []string{"pods"}},
			want:    finding{Verdict: Unknown},
		},
		"a Lease that has run out is unknown if only kube-system was read": {
			cluster: fixture{leases: []lease{{namespace: "kube-system", renewedAgo: time.Hour}}, namespace: "kube-system"},
			want:    finding{Verdict: Unknown, IsOutside: true},
		},
		"a Lease that is renewed by no Pod is held from outside": {
			cluster: fixture{leases: []lease{{holder: "laptop"}}},
			want:    finding{Verdict: Exposed, IsOutside: true},
		},
		"without Pods, a Lease is not taken to be held from outside": {
			cluster: fixture{leases: []lease{{holder: "laptop"}}, forbidden: []string{"pods"}},
			want:    finding{Verdict: Exposed},
		},
		"without Pods, the Lease of the control plane is still held from outside": {
			cluster: fixture{leases: []lease{{namespace: "kube-system", name: "kube-scheduler"}}, forbidden: []string{"pods"}},
			want:    finding{Verdict: Exposed, IsOutside: true},
		},
		"one namespace shows the Lease that its Pod holds in kube-system, and no other": {
			cluster: fixture{apps: []app{{}}, namespace: "team", leases: []lease{{namespace: "kube-system"}, {namespace: "kube-system", name: "kube-scheduler", holder: "cp"}}},
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"the static Pods of a control plane stand by for each other": {
			cluster: fixture{apps: []app{scheduler("cp1"), scheduler("cp2")}, leases: []lease{{name: "kube-scheduler", holder: "cp2_uuid"}}},
			want: finding{
				Verdict: Exposed, Holder: "staticpod/kube-scheduler-cp2 kube-scheduler-cp2 kube-scheduler kube-scheduler",
				Timers: "15s/10s/2s defaults 8s 23.8s", Restarts: 6,
			},
		},
		"static Pods whose Lease was released are leaderless": {
			cluster: fixture{apps: []app{scheduler("cp1"), scheduler("cp2")}, leases: []lease{{name: "kube-scheduler", seconds: 1, isReleased: true}}},
			want:    finding{Verdict: Leaderless, Holder: "staticpod/kube-scheduler-cp1 - kube-scheduler kube-scheduler", Restarts: 6},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := tc.cluster.election(t, tc.outage)
			same(t, tc.want, findingOf(e))
			if needsFix := e.Verdict == Exposed || e.Verdict == Leaderless; needsFix != (e.Fix != nil) {
				t.Errorf("it is %s, and its fix is %+v", e.Verdict, e.Fix)
			}
		})
	}
}
