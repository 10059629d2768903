package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
)

// WriteHTML writes one page that needs no script and no other file.
func (v View) WriteHTML(out io.Writer) error {
	counts := append(v.previewedCount(), v.count())
	audited := fmt.Sprintf("leasetune audit, for %s of the cluster %s, at %s.", scopeOf(v.namespace), terminal.Plain(v.Cluster.String()), dateAndTime(v.At))
	lead := g.Group{g.Map(counts[1:], paragraph), aside(audited)}
	if len(v.Outages) > 0 {
		lead = append(lead, h.P(g.Text(v.Outages[0].String()+" "), h.A(h.Href("#outages"), g.Text("See its timeline."))))
	}
	p := page{
		command: "audit", headline: counts[0], lead: lead, chart: v.chart(),
		rest: g.Group{notesHTML(v.Notes), v.outagesHTML(), v.advice(), v.hazardsHTML(), g.Map(v.sections, section.html)},
	}
	for _, verdict := range audit.Verdicts() {
		p.counts = append(p.counts, count{class: string(verdict), number: v.Summary.Verdicts[verdict]})
	}
	return p.write(out)
}

// chart has a row for each leader that runs in a Pod.
func (v View) chart() chart {
	c := chart{
		outage: time.Duration(v.Summary.Need), label: "need: " + v.Summary.Need.String(), headings: [2]string{"SURVIVES", "TAKEOVER"},
		legend: "The thick bar is the outage that a leader is sure to survive, and must reach the dashed line. " +
			"The grey bar is the longest wait for a successor after a crash. A hollow bar is only a bound.",
	}
	for _, e := range v.Elections {
		if e.IsOutside || hasExpired(e) {
			continue
		}
		row := chartRow{name: terminal.Plain(e.Namespace + "/" + nameOf(e)), class: string(e.Verdict), isBound: e.Survives == nil}
		row.thick, row.thin = lengths(e)
		row.cells[0], row.cells[1] = figures(e)
		c.rows = append(c.rows, row)
	}
	return c
}

// lengths returns the lengths of a leader's two bars. Where a figure is not known, it returns that figure's bound.
func lengths(e *audit.Election) (survives, takeover time.Duration) {
	survives = time.Duration(*cmp.Or(e.Survives, e.SurvivesUnder))
	switch hasHandover := e.Handover == audit.HandoverOfContainer; {
	case e.Takeover == nil && hasHandover:
		return survives, 0
	case e.Takeover == nil:
		return survives, time.Duration(e.DurationSeconds) * time.Second
	case hasHandover:
		return survives, time.Duration(*e.TakeoverWithHandover)
	}
	return survives, time.Duration(*e.Takeover)
}

func (v View) advice() g.Node {
	sentence, commands := v.plan()
	deadConnections := describeDeadConnections(v.Elections)
	return g.Group{
		g.Map(slices.Concat(v.remarks, v.preview()), paragraph),
		g.If(deadConnections != "", paragraph(deadConnections)),
		g.If(commands != nil, g.Group{h.H2(g.Text("The plan")), paragraph(sentence), g.Map(commands, preformatted)}),
	}
}

func (s section) html() g.Node {
	heading := func(text string) g.Node { return h.Th(g.Attr("scope", "col"), g.Text(text)) }
	return g.Group{
		h.H2(g.Text(cmp.Or(s.title, "Leases"))),
		h.Table(g.If(s.title == "", h.Class("pods")), h.THead(h.Tr(g.Map(s.headings, heading))), h.TBody(g.Map(s.rows, s.rowHTML))),
		h.Dl(g.Map(s.advice, (*advice).html)),
	}
}

// rowHTML gives each cell its heading, which a narrow window shows beside it.
func (s section) rowHTML(r row) g.Node {
	cells := make(g.Group, len(r.cells))
	for i, cell := range r.cells {
		cells[i] = h.Td(h.Data("heading", s.headings[i]), g.Text(cmp.Or(cell, "-")))
	}
	return h.Tr(h.Class(string(r.Verdict)), cells)
}

func (a *advice) html() g.Node {
	lines := g.If(a.lines != nil, preformatted(strings.Join(a.lines, "\n")))
	return g.Group{h.Dt(g.Text(a.subject())), h.Dd(g.Text(a.message), lines, g.Map(a.commands, preformatted))}
}
