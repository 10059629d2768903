package report

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy/timers"
)

var aMinute = audit.Summary{Need: timers.Seconds(time.Minute)}

func reportWith(e *audit.Election) *audit.Report {
	report := &audit.Report{Elections: []*audit.Election{}, Summary: audit.Summary{Need: timers.Seconds(time.Minute)}}
	if e != nil {
		e.Namespace, e.Name = "team", "lock"
		report.Elections = append(report.Elections, e)
	}
	return report
}

func surviving(verdict audit.Verdict, d time.Duration) *audit.Election {
	return &audit.Election{Verdict: verdict, Survives: new(timers.Seconds(d))}
}

func TestRegressions(t *testing.T) {
	type election = audit.Election
	for name, tc := range map[string]struct {
		old, now *election
		want     string
	}{
		"a new leader that is exposed":    {now: &election{Verdict: audit.Exposed}, want: "team/lock is new, and Exposed"},
		"a new Lease without a leader":    {now: &election{Verdict: audit.Leaderless}, want: "team/lock is new, and Leaderless"},
		"a new leader that survives":      {now: &election{Verdict: audit.Survives}},
		"a new leader that is not known":  {now: &election{Verdict: audit.Unknown}},
		"a new leader outside any Pod":    {now: &election{Verdict: audit.Exposed, IsOutside: true}},
		"an abandoned Lease in use again": {old: &election{Verdict: audit.Abandoned}, now: &election{Verdict: audit.Exposed}, want: "team/lock is new, and Exposed"},
		"a leader that is gone":           {old: &election{Verdict: audit.Survives}},
		"a leader that was uninstalled":   {old: &election{Verdict: audit.Survives}, now: &election{Verdict: audit.Abandoned}},
		"another Pod, with more restarts": {
			old: &election{Verdict: audit.Exposed, Holder: "a", Pod: "a"}, now: &election{Verdict: audit.Exposed, Holder: "b", Pod: "b", Restarts: 3},
		},
		"a worse verdict":  {old: &election{Verdict: audit.Survives}, now: &election{Verdict: audit.Unknown}, want: "team/lock is Unknown, and was Survives"},
		"a better verdict": {old: &election{Verdict: audit.Leaderless, DurationSeconds: 75}, now: &election{Verdict: audit.Exposed, DurationSeconds: 15}},
		"an exposed leader that survives less": {
			old: surviving(audit.Exposed, 30*time.Second), now: surviving(audit.Exposed, 7500*time.Millisecond), want: "team/lock survives 7.5s, and survived 30s",
		},
		"a figure that a float does not hold exactly": {old: surviving(audit.Exposed, 56800*time.Millisecond), now: surviving(audit.Exposed, 56800*time.Millisecond)},
		"shorter timers that are long enough":         {old: surviving(audit.Survives, 104*time.Second), now: surviving(audit.Survives, time.Minute)},
		"a lower bound": {
			old: &election{Verdict: audit.Exposed, SurvivesUnder: new(timers.Seconds(time.Minute))},
			now: &election{Verdict: audit.Exposed, SurvivesUnder: new(timers.Seconds(time.Second))}, want: "team/lock survives under 1s, and survived under 60s",
		},
		"a leader that rejoins fails no pipeline": {old: &election{Verdict: audit.Survives}, now: &election{Verdict: audit.Rejoins}},
		"a new leader that rejoins":               {now: &election{Verdict: audit.Rejoins}},
		"a leader that no longer rejoins": {
			old: &election{Verdict: audit.Rejoins}, now: &election{Verdict: audit.Exposed}, want: "team/lock is Exposed, and was Rejoins",
		},
		"a shorter lease, with timers that are not known": {
			old: &election{Verdict: audit.Exposed, DurationSeconds: 60}, now: &election{Verdict: audit.Exposed, DurationSeconds: 15},
			want: "team/lock has a lease of 15s, and had one of 60s",
		},
	} {
		saved, err := json.Marshal(reportWith(tc.old))
		if err != nil {
			t.Fatal(err)
		}
		b, err := ReadBaseline(manifest.File{Name: "old.json", Text: string(saved)})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := strings.Join(b.Regressions(reportWith(tc.now)), "\n"); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestWhatIsNoBaseline(t *testing.T) {
	const (
		notAnAudit = ": this is not the JSON of an audit, since "
		advice     = "; save one with leasetune audit -o json"
		lacks      = "old.json" + notAnAudit + "it lacks an audit's leases or summary" + advice
	)
	for text, want := range map[string]string{
		"":                                      "old.json:1" + notAnAudit + "it is not one JSON value" + advice,
		"{\n\"leases\": [\nNAMESPACE":           "old.json:3" + notAnAudit + "it is not one JSON value" + advice,
		"null":                                  lacks,
		"[]":                                    lacks,
		`{"workloads":[],"uncoveredLeases":0}`:  lacks,
		`{"leases":[],"summary":{"leaders":1}}`: lacks,

		`{"leases":[{"namespace":"a","name":"b","verdict":"Fine"}],"summary":{"needSeconds":60}}`: "old.json" + notAnAudit +
			"leases[0] lacks a namespace, a name or a verdict" + advice,
		`{"leases":[],"summary":{"needSeconds":120}}`:               "old.json: it was made for another outage; pass --survive=120s --hanging=false, or save a new one",
		`{"leases":[],"summary":{"needSeconds":60,"hanging":true}}`: "old.json: it was made for another outage; pass --survive=60s --hanging=true, or save a new one",
	} {
		b, err := ReadBaseline(manifest.File{Name: "old.json", Text: text})
		if err == nil {
			err = b.CheckOutage(aMinute)
		}
		if err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
