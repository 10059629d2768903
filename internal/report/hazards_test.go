package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/policy/timers"
)

func TestLikeHazardsAreSaidOnce(t *testing.T) {
	report := &audit.Report{}
	for _, level := range []string{"workload-high", "workload-low"} {
		report.Hazards = append(report.Hazards, audit.Hazard{
			Kind: audit.SharedPriorityLevel, Object: audit.HazardObject{Name: level}, Leaders: []string{"a/" + level}, Fix: audit.Fix{Message: "install it"},
		})
	}
	for i := range 30 {
		report.Hazards = append(report.Hazards, audit.Hazard{
			Kind: audit.WebhookOnLeases, Message: fmt.Sprintf("<webhook %d>", i), Leaders: []string{"a/lock"},
			Object: audit.HazardObject{Name: fmt.Sprint("guard-", i), Webhook: "w", FailurePolicy: "Fail", Timeout: timers.Seconds(time.Second)},
			Fix:    audit.Fix{Message: "exempt Leases", Lines: []string{"matchConditions:"}, Commands: []string{fmt.Sprint("patch ", i)}},
		})
	}
	view := New(report, "")
	want := `0 of 0 leaders survive a 0s outage

Hazards, which can end a leader while the API server is up:
- the priority levels workload-high, workload-low make the renewals of 2 leaders wait behind other requests
  Fix: install it
- 30 webhooks intercept renewals, as -o wide shows: guard-0 (Fail, 1s), guard-1 (Fail, 1s), guard-2 (Fail, 1s), guard-3
  (Fail, 1s), guard-4 (Fail, 1s), and others
  Fix: exempt Leases
    matchConditions:
`
	if diff := cmp.Diff(want, view.Text()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	var page strings.Builder
	if err := view.WriteHTML(&page); err != nil || !strings.Contains(page.String(), "<dt>&lt;webhook 29&gt;</dt>") || !strings.Contains(page.String(), "<pre>patch 29</pre>") {
		t.Errorf("%v: the page lacks the last hazard:\n%s", err, &page)
	}
	if wide := view.WideText(); !strings.HasSuffix(wide, "- <webhook 29>\n  Leaders: a/lock\n  Fix: exempt Leases\n    matchConditions:\n    patch 29\n") {
		t.Errorf("the wide text lacks the last hazard:\n%s", wide)
	}
}
