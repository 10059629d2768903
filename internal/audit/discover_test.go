package audit

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

func candidatesOf(t *testing.T, f fixture.Cluster) []status.Candidate {
	t.Helper()
	s := f.Snapshot(t, snapshot.ForStatus().WithVerdicts())
	return Discover(s, status.New(s))
}

func TestDiscover(t *testing.T) {
	candidate := func(kind workload.Kind, advice, command string) []status.Candidate {
		return []status.Candidate{{Workload: workload.Workload{Namespace: "team", Kind: kind, Name: "a"}, Containers: []string{"csi-attacher"}, Advice: advice, Command: command}}
	}
	for name, tc := range map[string]struct {
		app  fixture.App
		want []status.Candidate
	}{
		"a recognized workload": {app: fixture.App{Kind: workload.StatefulSet}, want: candidate(workload.StatefulSet, "", "kubectl annotate statefulset/a -n team leasetune.io/profile=default")},
		"a workload that Helm manages": {
			app: fixture.App{Meta: byHelm}, want: candidate(workload.Deployment, inItsManifest+orLabel, labelCommand+" && leasetune rollout -n team deployment/a"),
		},
		"a static Pod":                 {app: fixture.App{Kind: workload.StaticPod}, want: candidate(workload.StaticPod, "", "leasetune render --profile default -f ITS-FILE-ON-THE-NODE")},
		"a workload that is opted in":  {app: fixture.App{Profile: "default"}},
		"a workload that is opted out": {app: fixture.App{Profile: "none"}},
		"an unrecognized program":      {app: fixture.App{Containers: fixture.Running("nginx")}},
		"a version without flags":      {app: fixture.App{Containers: fixture.Running("csi-attacher:v3.0.0")}},
	} {
		t.Run(name, func(t *testing.T) {
			fixture.Same(t, tc.want, candidatesOf(t, fixture.Cluster{Apps: []fixture.App{tc.app}}))
		})
	}
}

func TestDiscoverJudgesAsAuditDoes(t *testing.T) {
	kyverno := fixture.App{Containers: fixture.Running("kyverno/kyverno:v1.19.0"), Meta: byHelm}
	found := candidatesOf(t, fixture.Leading(kyverno, fixture.Lease{Name: "kyverno", Seconds: 12}))[0]
	fixture.Same(t, inItsManifest+orLabel, found.Advice)

	if found := candidatesOf(t, (fixture.Cluster{Apps: []fixture.App{kyverno}, Policy: fixture.ThreeTimers}))[0]; !strings.Contains(found.Advice, "profile: survive-60s") {
		t.Errorf("without a Lease, the advice is %s", found.Advice)
	}
	found = candidatesOf(t, fixture.Leading(withTimers(fixture.Attacher, "137s/107s/26s"), fixture.Lease{Seconds: 137}))[0]
	fixture.Same(t, "it survives 104s with its own timers, so it need not be opted in", found.Advice+found.Command)
	found = candidatesOf(t, fixture.Leading(fixture.App{}, fixture.Lease{Seconds: 137}))[0]
	fixture.Same(t, "it has a lease of 137s, and may do better with its own timers, so check those before you opt it in", found.Advice+found.Command)
}

func TestDiscoverSeesALockInAConfigMap(t *testing.T) {
	f := fixture.Cluster{Apps: []fixture.App{withTimers(fixture.Attacher, "137s/107s/26s")}, Others: []runtime.Object{fixture.LockIn("ConfigMap", "lock", fixture.HeldFor(137))}}
	fixture.Same(t, "it survives 104s with its own timers, so it need not be opted in", candidatesOf(t, f)[0].Advice)
}
