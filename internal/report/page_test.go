package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/policy/timers"
)

const hostile = "<script>\x1b[2J"

func withOutages() View {
	leaders := []outages.Leader{{Namespace: "a", Name: "lock", Outcome: outages.Saved, RenewedAfter: 43, OwnLimit: 12}, {Namespace: "a", Name: hostile, Outcome: outages.Lost}}
	for i := range 6 {
		leaders = append(leaders, outages.Leader{Namespace: "b", Name: fmt.Sprint(i), Outcome: outages.Lost})
	}
	return New(&audit.Report{
		Cluster: kube.Name{Context: hostile}, Summary: audit.Summary{Need: timers.Seconds(time.Minute)},
		Outages: []outages.Outage{outages.New(fixture.Now, fixture.Now.Add(40*time.Second), leaders), outages.New(fixture.Now.Add(-time.Hour), fixture.Now.Add(-time.Minute), nil)},
	}, "")
}

func TestTheLatestOutageFollowsTheHeadline(t *testing.T) {
	fixture.Same(t, `0 of 0 leaders survive a 60s outage

An outage began at 2026-03-01 12:00:00 UTC and lasted 40s. It ended 7 of 8 leaders, and leasetune saved 1. The record
has 1 earlier outage, which -o html and -o json show.
Lost in that outage: "a/<script>\x1b[2J", b/0, b/1, b/2, b/3, and others.
`, withOutages().Text())
}

func TestTheTwoPagesHaveOneStyleAndNoScript(t *testing.T) {
	drill := Drill{Headline: "1 of 3 leaders survived", Cluster: kube.Name{Context: hostile}, Outage: time.Minute, Notes: []string{hostile}, Rows: []DrillRow{
		{Namespace: "a", Name: "one", Outcome: "Lost", Message: hostile},
		{Namespace: "a", Name: "two", Outcome: "Survived", Silence: timers.Seconds(65 * time.Second)},
		{Namespace: "a", Name: hostile, Outcome: "Exposed", Message: hostile, IsSpared: true},
	}}
	for name, tc := range map[string]struct {
		write func(io.Writer) error
		want  []string
	}{
		"audit": {write: withOutages().WriteHTML, want: []string{`href="#outages"`, `id="outages"`, "over after 40s", `class="Saved">Saved<`, ">43s<"}},
		"drill": {write: drill.WriteHTML, want: []string{"refused: 60s", `class="Lost">1 Lost<`, "65s without a renewal", "<h2>Not drilled</h2>"}},
	} {
		var page strings.Builder
		if err := tc.write(&page); err != nil {
			t.Fatal(err)
		}
		for _, want := range append(tc.want, style, "&lt;script&gt;") {
			if !strings.Contains(page.String(), want) {
				t.Errorf("the page of the %s lacks %.80q", name, want)
			}
		}
		if strings.Contains(page.String(), "<script") || strings.Contains(page.String(), "\x1b") {
			t.Errorf("the page of the %s has text from the cluster as it came", name)
		}
	}
}
