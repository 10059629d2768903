package drill

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/fixture"
)

// manyLeaders has a leader for each reason to be drilled or spared.
func manyLeaders() (f fixture.Cluster) {
	add := func(app fixture.App, l fixture.Lease) {
		app.Name, app.Namespace, l.Holder = l.Name, strings.Replace(l.Namespace, "kube-system", "", 1), l.Name+"-5d8f7b6c4-x2x2b"
		f.Apps, f.Leases = append(f.Apps, app), append(f.Leases, l)
	}
	add(fixture.App{Running: fixture.Flags("137s/107s/26s")}, fixture.Lease{Name: "slow", Seconds: 137})
	add(fixture.App{Running: fixture.Flags("75s/65s/2s")}, fixture.Lease{Name: "quick", Seconds: 75})
	add(fixture.Tuned, fixture.Lease{Namespace: "other", Name: "tuned", Seconds: 75})
	add(fixture.App{}, fixture.Lease{Name: "short"})
	add(fixture.App{Containers: fixture.Running("acme/op")}, fixture.Lease{Name: "unknown", Seconds: 137})
	add(fixture.Tuned, fixture.Lease{Namespace: "kube-system", Name: "unproven", Seconds: 75})
	add(fixture.App{Containers: fixture.Running("istio/pilot:1.27.0 discovery")}, fixture.Lease{Name: "istiod", Seconds: 30})
	f.Leases = append(f.Leases,
		fixture.Lease{Namespace: "kube-system", Name: "kube-scheduler", Holder: "cp_uuid"},
		fixture.Lease{Namespace: "leasetune-system", Name: "leasetune-controller", Holder: "leasetune_uuid", Seconds: 108})
	f.Apps, f.Others = append(f.Apps, fixture.Tuned), []runtime.Object{fixture.LockIn("ConfigMap", "old-lock", fixture.HeldFor(75))}
	return f
}

func planOf(t *testing.T, f fixture.Cluster, atOnce int) *Report {
	t.Helper()
	d, err := PrepareAll(t.Context(), f.Connect(), 0)
	if err != nil {
		t.Fatal(err)
	}
	return d.Plan(atOnce)
}

func TestThePlanOfACluster(t *testing.T) {
	fixture.Same(t, `3 of 8 leaders will be drilled for 60s: the first alone, and then up to 12 at once. That takes about 4m0s.

NAMESPACE   LEASE   OUTCOME   DETAIL
team        quick   Planned   with 75s/65s/2s it is sure to survive 64s
team        slow    Planned   with 137s/107s/26s it is sure to survive 104s
other       tuned   Planned   with 75s/65s/5s it is sure to survive 60s

Not drilled:
- Exposed: it is not expected to survive the outage, and leasetune audit gives the fix
    team/short
- Unknown: it may lose its election (audit predicts nothing, since its timers are not known, and its lease is 137s); to
  drill it all the same, name it and pass --force
    team/unknown
- Rejoins: it competes again after an outage, so it has nothing to lose
    team/istiod
- Unknown: it may lose its election (audit predicts nothing, since no SubjectAccessReview shows that the ServiceAccount
  team/default may write its Lease); to drill it all the same, name it and pass --force
    kube-system/unproven
- Survives: it locks one of the configmaps, and only a Lease can be drilled
    team/old-lock
- Outside: no Pod is known to hold its Lease, so it does not count
    kube-system/kube-scheduler
`, planOf(t, manyLeaders(), 12).View().Text())
	fixture.Same(t, "320s", planOf(t, manyLeaders(), 1).Estimate.String())
}

func TestThePlanOfANamespaceHasTheLeadersThatRunThere(t *testing.T) {
	for namespace, want := range map[string]string{
		"other":            "1 of 1 leaders will be drilled for 60s. That takes about 1m20s.",
		"kube-system":      "There is no leader to drill.",
		"leasetune-system": "There is no leader to drill.",
	} {
		fixture.Same(t, want, planOf(t, manyLeaders().With(func(f *fixture.Cluster) { f.Namespace = namespace }), 12).headline())
	}
}

func TestTheExitStatusOfADrill(t *testing.T) {
	survived := Result{Outcome: Survived}
	for name, tc := range map[string]struct {
		report Report
		want   string
	}{
		"all survived":             {report: Report{Drills: []Result{survived}}, want: "<nil>"},
		"the others are no matter": {report: Report{Drills: []Result{survived}, NotDrilled: []Spared{{Verdict: audit.Rejoins}, {Verdict: audit.Survives}, {Verdict: audit.Exposed, IsOutside: true}}}, want: "<nil>"},
		"one was lost":             {report: Report{Drills: []Result{{Outcome: Lost}, {Outcome: NotStarted}}}, want: "a finding"},
		"one is exposed":           {report: Report{Drills: []Result{survived}, NotDrilled: []Spared{{Verdict: audit.Exposed}}}, want: "a finding"},
		"one is unknown":           {report: Report{Drills: []Result{survived}, NotDrilled: []Spared{{Verdict: audit.Unknown}}}, want: "the drill has proved nothing of 1 leader"},
		"it was interrupted":       {report: Report{Drills: []Result{survived, {Outcome: Inconclusive}, {Outcome: NotStarted}}}, want: "the drill has proved nothing of 2 leaders"},
		"nobody could be drilled":  {report: Report{NotDrilled: []Spared{{Verdict: audit.Rejoins}}}, want: "the drill has proved nothing"},
	} {
		got := fmt.Sprint(tc.report.WhyUnproven())
		if tc.report.HasFinding() {
			got = "a finding"
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
