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
	// Sections are the Leases of Pods, and then those that are held from outside. An empty one is left out.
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

// Advice is a fix, and whom it is for.
type Advice struct {
	Subject string
	*audit.Fix
}

// maxIncidents keeps a cluster with a long history from burying the summary. JSON has them all.
const maxIncidents = 3

// New describes the report of a namespace, which is empty for all of them.
func New(report *audit.Report, namespace string) View {
	v := View{Report: report, Scope: "all namespaces"}
	ofPods := Section{Headings: []string{"NAMESPACE", "LEASE", "WORKLOAD", "CONTAINER", "TIMERS", "FROM", "SURVIVES", "TAKEOVER", "RESTARTS", "VERDICT"}}
	outside := Section{Title: "Held from outside any Pod, and not counted", Headings: []string{"NAMESPACE", "LEASE", "HOLDER", "SURVIVES", "TAKEOVER", "VERDICT"}}
	if namespace != "" {
		v.Scope, outside.Title = "the namespace "+namespace, "Held from outside any Pod of this namespace, and not counted"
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
		v.Remarks = append(v.Remarks, describe(incident))
	}
	if report.Recommendation != "" {
		v.Remarks = append(v.Remarks, report.Recommendation)
	}
	return v
}

func hasRunOut(e *audit.Election) bool {
	return e.Verdict == audit.Leaderless || e.Verdict == audit.Abandoned
}

// figures gives only the bounds that the Lease proves, where the timers are not known.
func figures(e *audit.Election) (survives, takeover string) {
	if hasRunOut(e) {
		return "", ""
	}
	survives, takeover = fmt.Sprintf("under %ds", e.DurationSeconds), fmt.Sprintf("over %ds", e.DurationSeconds)
	withHandover := "next try"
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
		// A release overwrites the duration.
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

// adviceFor gives one piece of advice to the containers of a workload that have the same fix, as CSI sidecars do.
func adviceFor(rows []Row) []Advice {
	type key struct{ owner, fix string }
	var order []key
	fixes, names := map[key]*audit.Fix{}, map[key][]string{}
	for _, e := range rows {
		if e.Fix == nil {
			continue
		}
		k, name := key{e.Namespace, fmt.Sprint(*e.Fix)}, "lease/"+e.Name
		if e.Workload != nil {
			k.owner, name = e.Workload.Namespace+" "+e.Workload.String(), cmp.Or(e.Container, name)
		}
		if fixes[k] == nil {
			order, fixes[k] = append(order, k), e.Fix
		}
		if !slices.Contains(names[k], name) {
			names[k] = append(names[k], name)
		}
	}
	advice := make([]Advice, len(order))
	for i, k := range order {
		advice[i] = Advice{k.owner + " " + strings.Join(names[k], ","), fixes[k]}
	}
	return advice
}

// maxNamed is how many workloads of an incident are named.
const maxNamed = 5

func describe(incident audit.Incident) string {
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
