package audit

import (
	"testing"
	"time"
)

func TestAReportPutsTheWorstFirstAndCountsOnlyThePodsLeaders(t *testing.T) {
	report := fixture{
		apps: []app{tuned, {name: "b"}, {name: "c", containers: running("acme/operator")}},
		leases: []lease{
			{name: "external-attacher-leader-survives", seconds: 75},
			{name: "external-attacher-leader-exposed", holder: "b-5d8f7b6c4-x2x2b"},
			{name: "a-less-exposed", holder: "c-5d8f7b6c4-x2x2b", seconds: 30},
			{name: "unknown", holder: "c-5d8f7b6c4-x2x2b", seconds: 137},
			{name: "leaderless", holder: "c-5d8f7b6c4-x2x2b", renewedAgo: time.Minute},
			{name: "abandoned", holder: "gone", renewedAgo: time.Minute},
			{name: "outside", holder: "laptop"},
		},
	}.audit(t, 0)
	var order []string
	for _, e := range report.Elections {
		order = append(order, e.Name)
	}
	same(t, []string{"leaderless", "external-attacher-leader-exposed", "a-less-exposed", "unknown", "external-attacher-leader-survives", "abandoned", "outside"}, order)
	same(t, map[Verdict]int{Leaderless: 1, Exposed: 2, Unknown: 1, Rejoins: 0, Survives: 1, Abandoned: 1}, report.Summary.Verdicts)
	same(t, 1, report.Summary.Outside)
	same(t, "1 of 5 leaders survive a 60s outage; 1 more can with leasetune", report.Summary.String())
	same(t, false, report.IsClean())
}

func TestAnExposedLeaderOutsideThePodsIsNoFinding(t *testing.T) {
	report := fixture{apps: []app{tuned}, leases: []lease{{seconds: 75}, {name: "outside", holder: "laptop"}}}.audit(t, 0)
	same(t, "1 of 1 leaders survive a 60s outage", report.Summary.String())
	same(t, true, report.IsClean())
}

func TestAStatusCanBeAuditedToo(t *testing.T) {
	status := leading(tuned, lease{seconds: 75}).status(t, false)
	same(t, "0 of 1 leaders survive a 120s outage; 1 more can with leasetune", status.Audit(2*time.Minute).Summary.String())
}
