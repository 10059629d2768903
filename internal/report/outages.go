package report

import (
	"cmp"
	"fmt"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// latestOutage says when the latest recorded outage was, and who was lost in it. It returns nothing if the record has no outage.
func (v View) latestOutage() (sentences []string) {
	if len(v.Outages) == 0 {
		return nil
	}
	latest := v.Outages[0]
	summary := latest.String()
	if earlier := len(v.Outages) - 1; earlier > 0 {
		summary += fmt.Sprintf(" The record has %s, which -o html and -o json show.", terminal.Count(earlier, "earlier outage"))
	}
	var lost []string
	for _, l := range latest.Leaders {
		if l.Outcome == outages.Lost {
			lost = append(lost, terminal.Plain(l.String()))
		}
	}
	if lost == nil {
		return []string{summary}
	}
	return []string{summary, "Lost in that outage: " + someOf(lost) + "."}
}

// outagesHTML has a timeline for each recorded outage. Only that of the latest is unfolded.
func (v View) outagesHTML() g.Node {
	if len(v.Outages) == 0 {
		return nil
	}
	all := g.Group{h.H2(h.ID("outages"), g.Text("Recorded outages"))}
	for i, o := range v.Outages {
		all = append(all, h.Details(g.If(i == 0, g.Attr("open")), h.Summary(g.Text(o.String())), timelineOf(o).html()))
	}
	return all
}

func timelineOf(o outages.Outage) chart {
	c := chart{
		outage: time.Duration(o.Length()), label: "over after " + o.Length().String(), headings: [2]string{"OUTCOME", "RENEWED AFTER"},
		legend: "Time runs from the start of the outage. The thick bar ends when the leader or its successor renewed the Lease, and is hollow if that was not seen. " +
			"The grey bar ends when a saved leader would have been lost with its own timers.",
	}
	for _, l := range o.Leaders {
		renewed := time.Duration(l.RenewedAfter) * time.Second
		row := chartRow{
			name: terminal.Plain(l.String()), class: string(l.Outcome), thick: cmp.Or(renewed, c.outage), isBound: renewed == 0,
			thin: time.Duration(l.OwnLimit) * time.Second, cells: [2]string{string(l.Outcome), "-"},
		}
		if renewed > 0 {
			row.cells[1] = timers.Seconds(renewed).String()
		}
		c.rows = append(c.rows, row)
	}
	return c
}
