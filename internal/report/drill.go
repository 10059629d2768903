package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// Drill is the plan or the result of a drill, as people read it.
type Drill struct {
	Headline string
	Cluster  kube.Name
	// Namespace is empty for all namespaces.
	Namespace string
	At        time.Time
	Outage    time.Duration
	Rows      []DrillRow
	Notes     []string
}

// DrillRow is one leader of a drill.
type DrillRow struct {
	Namespace, Name, Outcome, Message string
	// Silence is how long a leader that survived went without a renewal.
	Silence timers.Seconds
	// IsSpared is set if the leader is not drilled. Its Outcome is then its verdict in an audit.
	IsSpared bool
}

// Text returns the headline, a table of the drilled leaders, and the others under their reasons.
func (d Drill) Text() string {
	var out strings.Builder
	out.WriteString(wrapped("", "", d.Headline))
	if drilled := slices.DeleteFunc(slices.Clone(d.Rows), func(r DrillRow) bool { return r.IsSpared }); len(drilled) > 0 {
		table := terminal.NewTable("NAMESPACE", "LEASE", "OUTCOME", "DETAIL")
		for _, r := range drilled {
			table.Add(r.Namespace, r.Name, r.Outcome, r.detail())
		}
		out.WriteString("\n" + table.Text(0))
	}
	for i, group := range d.sparedByReason() {
		if i == 0 {
			out.WriteString("\nNot drilled:\n")
		}
		out.WriteString(wrapped("- ", "  ", group.reason) + indented("    ", group.names))
	}
	return out.String()
}

func (r DrillRow) detail() string {
	if r.Silence > 0 {
		return r.Silence.String() + " without a renewal"
	}
	return terminal.Plain(r.Message)
}

func (r DrillRow) name() string {
	return terminal.Plain(r.Namespace + "/" + r.Name)
}

// sparedGroup has the leaders that are not drilled for one reason. Its text is safe to print.
type sparedGroup struct {
	reason string
	names  []string
}

func (d Drill) sparedByReason() (groups []sparedGroup) {
	index := map[string]int{}
	for _, r := range d.Rows {
		if !r.IsSpared {
			continue
		}
		reason := r.Outcome + ": " + terminal.Plain(r.Message)
		if _, isKnown := index[reason]; !isKnown {
			index[reason], groups = len(groups), append(groups, sparedGroup{reason: reason})
		}
		groups[index[reason]].names = append(groups[index[reason]].names, r.name())
	}
	return groups
}

// WriteHTML writes the drill as a page in the style of an audit's.
func (d Drill) WriteHTML(out io.Writer) error {
	outage := timers.Seconds(d.Outage)
	p := page{
		command: "drill", headline: d.Headline,
		lead: aside(fmt.Sprintf("leasetune drill, for %s of the cluster %s, at %s.", scopeOf(d.Namespace), terminal.Plain(d.Cluster.String()), dateAndTime(d.At))),
		chart: chart{
			outage: d.Outage, label: "refused: " + outage.String(), headings: [2]string{"OUTCOME", "DETAIL"},
			legend: "The bar is how long a leader that survived went without a renewal. A leader that is not drilled has its verdict in an audit.",
		},
	}
	var troubles g.Group
	for _, r := range d.Rows {
		row := chartRow{name: r.name(), class: r.Outcome, thick: time.Duration(r.Silence), cells: [2]string{r.Outcome, r.detail()}}
		if r.IsSpared {
			row.cells[1] = "not drilled"
		} else if r.Silence == 0 {
			troubles = append(troubles, h.Dt(h.Class(r.Outcome), g.Text(r.name()+": "+r.Outcome)), h.Dd(g.Text(r.detail())))
			row.cells[1] = "see below"
		}
		p.chart.rows = append(p.chart.rows, row)
		if i := slices.IndexFunc(p.counts, func(c count) bool { return c.class == r.Outcome }); i >= 0 {
			p.counts[i].number++
		} else {
			p.counts = append(p.counts, count{class: r.Outcome, number: 1})
		}
	}
	spared := g.Map(d.sparedByReason(), func(group sparedGroup) g.Node {
		return g.Group{h.Dt(g.Text(group.reason)), g.Map(group.names, func(name string) g.Node { return h.Dd(g.Text(name)) })}
	})
	p.rest = g.Group{notesHTML(d.Notes), h.Dl(troubles), g.If(len(spared) > 0, g.Group{h.H2(g.Text("Not drilled")), h.Dl(spared)})}
	return p.write(out)
}
