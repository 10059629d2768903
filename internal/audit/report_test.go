package audit

import (
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
)

func TestAReportPutsTheWorstFirstAndCountsOnlyThePodsLeaders(t *testing.T) {
	report := auditOf(

		t, fixture.Cluster{
			Apps: []fixture.App{fixture.Tuned, {Name: "b"}, {Name: "c", Containers: fixture.Running("acme/operator")}},
			Leases: []fixture.Lease{
				{Name: "external-attacher-leader-survives", Seconds: 75},
				{Name: "external-attacher-leader-exposed", Holder: "b-5d8f7b6c4-x2x2b"},
				{Name: "a-less-exposed", Holder: "c-5d8f7b6c4-x2x2b", Seconds: 30},
				{Name: "unknown", Holder: "c-5d8f7b6c4-x2x2b", Seconds: 137},
				{Name: "leaderless", Holder: "c-5d8f7b6c4-x2x2b", RenewedAgo: time.Minute},
				{Name: "abandoned", Holder: "gone", RenewedAgo: time.Minute},
				{Name: "outside", Holder: "laptop"},
			},
		}, 0)

	var order []string
	for _, e := range report.Elections {
		order = append(order, e.Name)
	}
	fixture.Same(t, []string{"leaderless", "external-attacher-leader-exposed", "a-less-exposed", "unknown", "external-attacher-leader-survives", "abandoned", "outside"}, order)
	fixture.Same(t, map[Verdict]int{Leaderless: 1, Exposed: 2, Unknown: 1, Rejoins: 0, Survives: 1, Abandoned: 1}, report.Summary.Verdicts)
	fixture.Same(t, 1, report.Summary.Outside)
	fixture.Same(t, "1 of 5 leaders survive a 60s outage; 1 more can survive with leasetune", report.Summary.String())
	fixture.Same(t, false, report.IsClean())
}

func TestAnExposedLeaderOutsideThePodsIsNoFinding(t *testing.T) {
	report := auditOf(t, fixture.Cluster{Apps: []fixture.App{fixture.Tuned}, Leases: []fixture.Lease{{Seconds: 75}, {Name: "outside", Holder: "laptop"}}}, 0)
	fixture.Same(t, "1 of 1 leaders survive a 60s outage", report.Summary.String())
	fixture.Same(t, true, report.IsClean())
}

func TestTheControllersSnapshotCanBeAuditedToo(t *testing.T) {
	s := fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}).Snapshot(t, snapshot.ForRollout().WithVerdicts())
	fixture.Same(t, "0 of 1 leaders survive a 120s outage; 1 more can survive with leasetune", New(s, Outage{Length: 2 * time.Minute}).Summary.String())
}

func TestAPreviewHasTheChangesOfTheStatus(t *testing.T) {
	f := fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75})
	fixture.Same(t, nil, auditOf(t, f, 0).Changes)
	f.Preview = stringMap{"default.preset": "fast"}
	changes := auditOf(t, f, 0).Changes
	fixture.Same(t, status.New(f.Snapshot(t, snapshot.ForStatus())).Changes, changes)
	fixture.Same(t, 1, len(changes))
}
