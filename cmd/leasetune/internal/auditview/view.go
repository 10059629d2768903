// Package auditview puts an audit's report into words, for a terminal and for a page of HTML.
package auditview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/timers"
)

// View is a report as people read it. Its text may come from the cluster, so whoever prints it must escape it.
type View struct {
	*audit.Report
	// Scope says which namespaces were looked at.
	Scope string
	// Sections are the Leases held by Pods, and then the Leases held from outside any Pod. An empty section is left out.
	Sections []Section
	// Remarks are the latest incidents, and then the recommendation.
	Remarks []string
	// Preview has a sentence for each change that a previewed policy would make.
	Preview []string
}

// Section is a table, and what to do about its rows.
type Section struct {
	Title    string
	Headings []string
	Rows     []Row
	Advice   []Advice
}

// Row is one Lease, with a cell under each heading of its section.
type Row struct {
	*audit.Election
	Cells []string
}

// Advice is a fix. Subject names the workload and containers, or the Leases, that the fix applies to.
type Advice struct {
	Subject string
	*audit.Fix
}

// maxIncidents keeps a long list of incidents from burying the summary. The JSON output has every incident.
const maxIncidents = 3

// New returns the view of a report. namespace is the namespace that was audited, or empty for all namespaces.
func New(report *audit.Report, namespace string) View {
	v := View{Report: report, Scope: "all namespaces"}
	ofPods := Section{Headings: []string{"NAMESPACE", "LEASE", "WORKLOAD", "CONTAINER", "TIMERS", "FROM", "SURVIVES", "TAKEOVER", "RESTARTS", "VERDICT"}}
	outside := Section{Title: "Held from outside any Pod, and not counted", Headings: []string{"NAMESPACE", "LEASE", "HOLDER", "SURVIVES", "TAKEOVER", "VERDICT"}}
	if namespace != "" {
		v.Scope = "the namespace " + namespace
		outside.Title = "Held from outside any Pod of this namespace, and not counted"
	}
	for _, e := range report.Elections {
		survives, takeover := figures(e)
		if e.IsOutside {
			outside.Rows = append(outside.Rows, Row{e, []string{e.Namespace, e.Name, e.Holder, survives, takeover, string(e.Verdict)}})
			continue
		}
		triple, source := timersOf(e)
		cells := []string{e.Namespace, e.Name, workloadOf(e), e.Container, triple, source, survives, takeover, restartsOf(e), string(e.Verdict)}
		ofPods.Rows = append(ofPods.Rows, Row{e, cells})
	}
	for _, section := range []Section{ofPods, outside} {
		if section.Rows != nil {
			section.Advice = adviceFor(section.Rows)
			v.Sections = append(v.Sections, section)
		}
	}
	for _, incident := range report.Incidents[:min(len(report.Incidents), maxIncidents)] {
		v.Remarks = append(v.Remarks, describeIncident(incident))
	}
	if report.Recommendation != "" {
		v.Remarks = append(v.Remarks, report.Recommendation)
	}
	return v
}

func hasExpired(e *audit.Election) bool {
	return e.Verdict == audit.Leaderless || e.Verdict == audit.Abandoned
}

// figures returns the text of the SURVIVES and TAKEOVER columns. If the timers are unknown, it gives only the bounds that
// follow from the Lease's duration.
func figures(e *audit.Election) (survives, takeover string) {
	if hasExpired(e) {
		return "", ""
	}
	survives, takeover = fmt.Sprintf("under %ds", e.DurationSeconds), fmt.Sprintf("over %ds", e.DurationSeconds)
	withHandover := "a few retries"
	if e.Survives != nil {
		survives, takeover = e.Survives.String(), e.Takeover.String()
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

func workloadOf(e *audit.Election) string {
	switch {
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

// adviceFor returns the fixes of the rows. Containers of one workload that need the same fix, as CSI sidecars do, share
// one piece of advice.
func adviceFor(rows []Row) []Advice {
	type key struct{ owner, fix string }
	var order []key
	fixes := map[key]*audit.Fix{}
	names := map[key][]string{}
	for _, row := range rows {
		if row.Fix == nil {
			continue
		}
		k := key{owner: row.Namespace, fix: fmt.Sprint(*row.Fix)}
		name := "lease/" + row.Name
		if row.Workload != nil {
			k.owner = row.Workload.Namespace + " " + row.Workload.String()
			name = cmp.Or(row.Container, name)
		}
		if fixes[k] == nil {
			order = append(order, k)
			fixes[k] = row.Fix
		}
		if !slices.Contains(names[k], name) {
			names[k] = append(names[k], name)
		}
	}
	advice := make([]Advice, len(order))
	for i, k := range order {
		advice[i] = Advice{Subject: k.owner + " " + strings.Join(names[k], ","), Fix: fixes[k]}
	}
	return advice
}

// maxNamed is how many workloads of an incident are named.
const maxNamed = 5

func describeIncident(incident audit.Incident) string {
	var names []string
	for _, w := range incident.Workloads[:min(len(incident.Workloads), maxNamed)] {
		names = append(names, w.Namespace+" "+w.String())
	}
	if len(incident.Workloads) > maxNamed {
		names = append(names, "and others")
	}
	cause := "An outage of the API server is the likely cause."
	if incident.OutageOver != nil {
		cause = fmt.Sprintf("An outage of the API server is the likely cause, and one of over %s would explain it.", incident.OutageOver)
	}
	return fmt.Sprintf("The leaders of %d workloads last ended within %s from %s (%s). %s", len(incident.Workloads),
		timers.Seconds(max(incident.Until.Sub(incident.From), time.Second)), incident.From.Format(time.RFC3339), strings.Join(names, ", "), cause)
}
