package audit

import (
	"fmt"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/workload"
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
	if triple, isKnown := e.Timers.Triple(); isKnown {
		f.Timers = fmt.Sprint(triple.String(), " ", e.TimersFrom, " ", e.Survives, " ", e.Takeover)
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
var twoOnOneNode = []fixture.App{
	{Name: "a", Pods: fixture.Pods{fixture.OnNode("node")}},
	{Name: "b", Pods: fixture.Pods{fixture.OnNode("node")}},
}

func TestVerdicts(t *testing.T) {
	const theAttacher = "deployment/a " + fixture.PodOfA + " csi-attacher csi-attacher"
	inHouse := fixture.App{Containers: fixture.Running("acme/operator")}
	withSidecar := fixture.Running("csi-provisioner:v6.2.0", "acme/driver")
	scheduler := func(node string) fixture.App {
		containers := []corev1.Container{{Name: "kube-scheduler", Image: "kube-scheduler:v1.34.3", Command: []string{"kube-scheduler"}}}
		return fixture.App{Kind: workload.StaticPod, Name: "kube-scheduler-" + node, Containers: containers, Pods: fixture.Pods{func(pod *corev1.Pod) {
			fixture.OnNode(node)(pod)
			fixture.Exited(3, 1, "Error", time.Hour)(pod)
		}}}
	}
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		outage  time.Duration
		want    finding
	}{
		"timers that last exactly as long as the outage survive it": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}),
			want:    finding{Verdict: Survives, Holder: theAttacher, Timers: "75s/65s/5s container 60s 97s"},
		},
		"an outage that is a second longer exposes the same timers": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}),
			outage:  61 * time.Second,
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "75s/65s/5s container 60s 97s"},
		},
		"a container that sets no timer has its program's defaults": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}),
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"a long lease does not make up for a short default renew deadline": {
			cluster: fixture.Leading(fixture.App{Running: fixture.Flags("137s//")[:1]}, fixture.Lease{Seconds: 137}),
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "137s/10s/5s container+defaults 5s 159s"},
		},
		"a Lease that contradicts the flags makes the timers unknown": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 137}),
			want:    finding{Verdict: Unknown, Holder: theAttacher},
		},
		"timers that the elector would refuse are unknown": {
			cluster: fixture.Leading(fixture.App{Running: fixture.Flags("75s/80s/5s")}, fixture.Lease{Seconds: 75}),
			want:    finding{Verdict: Unknown, Holder: theAttacher},
		},
		"an unknown program is exposed if its Lease is no longer than the outage": {
			cluster: fixture.Leading(inHouse, fixture.Lease{Name: "lock", Seconds: 60}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a " + fixture.PodOfA + " operator -"},
		},
		"an unknown program with a longer Lease may or may not survive": {
			cluster: fixture.Leading(inHouse, fixture.Lease{Name: "lock", Seconds: 61}),
			want:    finding{Verdict: Unknown, Holder: "deployment/a " + fixture.PodOfA + " operator -"},
		},
		"a container that is only the likely holder gets no figures": {
			cluster: fixture.Leading(fixture.App{Containers: withSidecar}, fixture.Lease{Name: "efs-example"}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a " + fixture.PodOfA + " - -"},
		},
		"the common lease duration does not confirm the likely holder": {
			cluster: fixture.Leading(fixture.App{Containers: withSidecar, Running: fixture.Flags("15s/10s/2s")}, fixture.Lease{Name: "efs-example"}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a " + fixture.PodOfA + " - -"},
		},
		"an uncommon lease duration confirms the likely holder": {
			cluster: fixture.Leading(fixture.App{Containers: withSidecar, Running: fixture.Flags("75s/65s/5s")}, fixture.Lease{Name: "efs-example", Seconds: 75}),
			want:    finding{Verdict: Survives, Holder: "deployment/a " + fixture.PodOfA + " csi-provisioner csi-provisioner", Timers: "75s/65s/5s container 60s 97s"},
		},
		"a Lease that a former Pod holds names the workload and no Pod": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{Holder: "a-5d8f7b6c4-zzzzz"}),
			want:    finding{Verdict: Exposed, Holder: "deployment/a - csi-attacher csi-attacher", Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"a workload whose Lease has run out is leaderless, and the restarts of its standby count": {
			cluster: fixture.Leading(fixture.App{Pods: fixture.Pods{fixture.Exited(2, 1, "Error", time.Hour), fixture.Exited(5, 1, "Error", time.Hour)}}, fixture.Lease{RenewedAgo: 16 * time.Second}),
			want:    finding{Verdict: Leaderless, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s", Restarts: 7},
		},
		"the restarts of another container do not count": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/driver", fixture.Attacher), Pods: fixture.Pods{fixture.Exited(2, 1, "Error", time.Hour)}}, fixture.Lease{}),
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"a Lease that has run out is leaderless if it is that of one of two workloads": {
			cluster: fixture.Cluster{Apps: twoOnOneNode, Leases: []fixture.Lease{{Holder: "node", RenewedAgo: time.Hour}}},
			want:    finding{Verdict: Leaderless},
		},
		"a Lease that has run out and that no Pod would hold is abandoned": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{{RenewedAgo: time.Hour}}},
			want:    finding{Verdict: Abandoned},
		},
		"a Lease that has run out is unknown if the Pods were not read": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{{RenewedAgo: time.Hour}}, Forbidden: []string{"pods"}},
			want:    finding{Verdict: Unknown},
		},
		"a Lease that has run out is unknown if only kube-system was read": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{{Namespace: "kube-system", RenewedAgo: time.Hour}}, Namespace: "kube-system"},
			want:    finding{Verdict: Unknown, IsOutside: true},
		},
		"a Lease that is renewed by no Pod is held from outside": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{{Holder: "laptop"}}},
			want:    finding{Verdict: Exposed, IsOutside: true},
		},
		"without Pods, a Lease is not taken to be held from outside": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{{Holder: "laptop"}}, Forbidden: []string{"pods"}},
			want:    finding{Verdict: Exposed},
		},
		"without Pods, the Lease of the control plane is still held from outside": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{{Namespace: "kube-system", Name: "kube-scheduler"}}, Forbidden: []string{"pods"}},
			want:    finding{Verdict: Exposed, IsOutside: true},
		},
		"one namespace shows the Lease that its Pod holds in kube-system, and no other": {
			cluster: fixture.Cluster{Apps: []fixture.App{{}}, Namespace: "team", Leases: []fixture.Lease{{Namespace: "kube-system"}, {Namespace: "kube-system", Name: "kube-scheduler", Holder: "cp"}}},
			want:    finding{Verdict: Exposed, Holder: theAttacher, Timers: "15s/10s/5s defaults 5s 37s"},
		},
		"the static Pods of a control plane stand by for each other": {
			cluster: fixture.Cluster{Apps: []fixture.App{scheduler("cp1"), scheduler("cp2")}, Leases: []fixture.Lease{{Name: "kube-scheduler", Holder: "cp2_uuid"}}},
			want: finding{
				Verdict: Exposed, Holder: "staticpod/kube-scheduler-cp2 kube-scheduler-cp2 kube-scheduler kube-scheduler",
				Timers: "15s/10s/2s defaults 8s 23.8s", Restarts: 6,
			},
		},
		"static Pods whose Lease was released are leaderless": {
			cluster: fixture.Cluster{Apps: []fixture.App{scheduler("cp1"), scheduler("cp2")}, Leases: []fixture.Lease{{Name: "kube-scheduler", Seconds: 1, IsReleased: true}}},
			want:    finding{Verdict: Leaderless, Holder: "staticpod/kube-scheduler-cp1 - kube-scheduler kube-scheduler", Restarts: 6},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := electionOf(t, tc.cluster, tc.outage)
			fixture.Same(t, tc.want, findingOf(e))
			if needsFix := e.Verdict == Exposed || e.Verdict == Leaderless; needsFix != (e.Fix != nil) {
				t.Errorf("it is %s, and its fix is %+v", e.Verdict, e.Fix)
			}
		})
	}
}
