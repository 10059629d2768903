// Package report puts the reports of an audit and of a drill into words, for a terminal and for a page of HTML. It also compares an audit
// with a baseline, which is an earlier report that was saved as JSON.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// View is a report as people read it. It shows unprintable characters from the cluster as escapes.
type View struct {
	*audit.Report
	// Changes has a line for each change that a previewed policy would make. It is empty unless there is a preview.
	Changes string
	// SameFlags completes the sentence that introduces the plan's commands.
	SameFlags string

	// namespace is empty if all namespaces were audited.
	namespace string
	// sections are the Leases held by Pods, and then the Leases held from outside any Pod. An empty section is left out.
	sections []section
	// remarks are the latest incidents, the leaders that may overlap or fail over too slowly, and then the recommendation.
	remarks []string
}

// section is a table with every column, and what to do about its rows.
type section struct {
	title    string
	headings []string
	rows     []row
	advice   []*advice
}

// row is one Lease, with a cell under each heading of its section.
type row struct {
	*audit.Election
	cells []string
}

// maxIncidents keeps a long list of incidents from burying the plan. The JSON output has every incident.
const maxIncidents = 3

// New returns the view of a report. namespace is the namespace that was audited, or empty for all namespaces.
func New(report *audit.Report, namespace string) View {
	v := View{Report: report, namespace: namespace}
	ofPods := section{headings: []string{"NAMESPACE", "LEASE", "WORKLOAD", "CONTAINER", "TIMERS", "FROM", "SURVIVES", "TAKEOVER", "RESTARTS", "ON LOSS", "VERDICT"}}
	outside := section{title: "Held from outside any Pod, and not counted", headings: []string{"NAMESPACE", "LEASE", "HOLDER", "SURVIVES", "TAKEOVER", "VERDICT"}}
	if namespace != "" {
		outside.title = "Held from outside any Pod of this namespace, and not counted"
	}
	for _, e := range report.Elections {
		survives, takeover := figures(e)
		if e.IsOutside {
			outside.add(e, e.Namespace, nameOf(e), holderOf(e), survives, takeover, string(e.Verdict))
			continue
		}
		triple, source := timersOf(e)
		ofPods.add(e, e.Namespace, nameOf(e), workloadOf(e), e.Container, triple, source, survives, takeover, restartsOf(e), string(e.OnLoss), string(e.Verdict))
	}
	for _, s := range []section{ofPods, outside} {
		var elections []*audit.Election
		for _, r := range s.rows {
			elections = append(elections, r.Election)
		}
		if elections != nil {
			s.advice = shareAdvice(elections, inFull)
			v.sections = append(v.sections, s)
		}
	}
	for _, incident := range report.Incidents[:min(len(report.Incidents), maxIncidents)] {
		v.remarks = append(v.remarks, describeIncident(incident))
	}
	v.remarks = append(v.remarks, describeOverlaps(report.Elections)...)
	v.remarks = append(v.remarks, describeSlowTakeovers(report.Elections), report.Recommendation)
	v.remarks = plainLines(slices.DeleteFunc(v.remarks, func(remark string) bool { return remark == "" }))
	return v
}

func (s *section) add(e *audit.Election, cells ...string) {
	s.rows = append(s.rows, row{Election: e, cells: plainLines(cells)})
}

// previewedCount returns the count that a previewed policy would give, or nothing outside a preview.
func (v View) previewedCount() []string {
	if v.Changes == "" {
		return nil
	}
	after := v.Summary
	after.Verdicts, after.Fixable = map[audit.Verdict]int{}, 0
	for _, e := range v.Elections {
		if !e.IsOutside {
			after.Verdicts[e.PreviewedVerdict]++
		}
	}
	return []string{"With that policy and a rollout, " + after.String()}
}

// count returns the count for what runs now.
func (v View) count() string {
	if v.Changes == "" {
		return v.Summary.String()
	}
	return "As they run now, " + v.Summary.String()
}

// preview returns a sentence for each change that a previewed policy would make.
func (v View) preview() []string {
	if v.Changes == "" {
		return nil
	}
	return strings.Split(strings.TrimSpace(v.Changes), "\n")
}

// plan returns the commands that carry the plan out, and the sentences that introduce them.
func (v View) plan() (sentences string, commands []string) {
	sentences = fmt.Sprintf("With the plan, %d of %d leaders survive. ", v.Summary.SurviveWithPlan, v.Summary.Leaders)
	if v.Changes != "" {
		sentences += "The plan starts from that policy, so apply that first. "
	}
	return sentences + terminal.Plain(v.PlanIntroduction) + v.SameFlags + ":", plainLines(v.PlanCommands)
}

// nameOf returns the name of a Lease. It also gives the kind of any other lock.
func nameOf(e *audit.Election) string {
	if e.Lock == "" {
		return e.Name
	}
	return lockOf(e)
}

func hasExpired(e *audit.Election) bool {
	return e.Verdict == audit.Leaderless || (e.Survives == nil && e.SurvivesUnder == nil)
}

// figures returns the text of the SURVIVES and TAKEOVER columns. Where a figure is not known, it gives a bound.
func figures(e *audit.Election) (survives, takeover string) {
	if hasExpired(e) {
		return "", ""
	}
	if e.Survives != nil {
		survives = e.Survives.String()
	} else {
		survives = "under " + e.SurvivesUnder.String()
	}
	takeover, withHandover := fmt.Sprintf("over %ds", e.DurationSeconds), "a few retries"
	if e.Takeover != nil {
		takeover = e.Takeover.String()
	}
	if e.TakeoverWithHandover != nil {
		withHandover = e.TakeoverWithHandover.String()
	}
	switch e.Handover {
	case audit.HandoverOfContainer:
		takeover = withHandover + " (handover)"
	case audit.HandoverOfPod:
		takeover += " (handover if the Pod ends)"
	}
	return survives, takeover
}

func timersOf(e *audit.Election) (triple, source string) {
	if t, isKnown := e.Timers.Triple(); isKnown {
		return fmt.Sprintf("%s/%s/%s", timers.Seconds(t.Lease), timers.Seconds(t.Renew), timers.Seconds(t.Retry)), string(e.TimersFrom)
	}
	if e.Holder == "" {
		// Releasing a Lease overwrites its duration, so the duration says nothing about the timers.
		return "", ""
	}
	return fmt.Sprintf("%ds/?/?", e.DurationSeconds), "lease"
}

// maxHolder is how much of a holder's identity a cell shows. A long hostname and a UUID fit.
const maxHolder = 100

// holderOf clips the identity, since every row of a table is as wide as its widest.
func holderOf(e *audit.Election) string {
	if shown := []rune(terminal.Plain(e.Holder)); len(shown) > maxHolder {
		return string(shown[:maxHolder]) + "…"
	}
	return e.Holder
}

func workloadOf(e *audit.Election) string {
	switch {
	case e.Claimants != nil:
		return "ambiguous"
	case e.Workload == nil:
		return ""
	case e.Workload.Namespace != e.Namespace:
		return e.Workload.Namespace + "/" + e.Workload.String()
	}
	return e.Workload.String()
}

func restartsOf(e *audit.Election) string {
	if e.Workload == nil {
		return ""
	}
	return strconv.Itoa(int(e.Restarts))
}

// maxNamed is how many names a remark lists.
const maxNamed = 5

func someOf(names []string) string {
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "and others")
	}
	return strings.Join(names, ", ")
}

func describeIncident(incident audit.Incident) string {
	var names []string
	for _, w := range incident.Workloads {
		names = append(names, w.Namespace+" "+w.String())
	}
	guess := "This cluster has no record of outages, so it is only a guess that an outage ended them."
	if incident.OutageOver != nil {
		guess = fmt.Sprintf("This cluster has no record of outages, so it is only a guess that an outage of over %s ended them.", incident.OutageOver)
	}
	return fmt.Sprintf("The leaders of %d workloads last ended within %s from %s (%s). %s", len(incident.Workloads),
		timers.Seconds(max(incident.Until.Sub(incident.From), time.Second)), incident.From.Format(time.RFC3339), someOf(names), guess)
}
