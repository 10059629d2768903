package report

import (
	"fmt"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/internal/audit"
)

// The chart has a column of names, the plot, and two columns of figures. The plot has no text below its axis, so no line
// can cross a label. Horizontal lengths are percentages, so that it fits any width. Vertical lengths are pixels.
const (
	// rowHeight is also the line-height of the columns, in page.css. The axis takes one row.
	rowHeight = 16
	// maxScale limits the axis to this multiple of the outage to survive. A longer bar is cut off, but keeps its figure.
	maxScale = 4
)

// axis is the duration that fills the plot's width.
type axis time.Duration

// across returns the horizontal position of a duration, as a percentage of the plot's width.
func (a axis) across(d time.Duration) string {
	return fmt.Sprintf("%.2f%%", 99*float64(min(max(d, 0), time.Duration(a)))/float64(a))
}

// lengths returns the lengths of a leader's two bars. Where a figure is not known, it returns that figure's bound.
func lengths(e *audit.Election) (survives, takeover time.Duration) {
	if e.Survives != nil {
		survives = time.Duration(*e.Survives)
	} else {
		survives = time.Duration(*e.SurvivesUnder)
	}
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

// chartOf draws a row for each leader that runs in a Pod. It returns nil if there is no such leader.
func chartOf(report *audit.Report) g.Node {
	need := time.Duration(report.Summary.Need)
	var leaders []*audit.Election
	longest := need * 3 / 2
	for _, e := range report.Elections {
		if !e.IsOutside && !hasExpired(e) {
			survives, takeover := lengths(e)
			leaders = append(leaders, e)
			longest = max(longest, survives, takeover)
		}
	}
	if leaders == nil {
		return nil
	}
	a := axis(min(longest, maxScale*need))
	x := a.across(need)
	height := strconv.Itoa(rowHeight * (1 + len(leaders)))
	shapes := g.Group{g.El("text", g.Attr("x", x), g.Attr("y", "11"), g.Attr("text-anchor", "middle"), g.Text("need: "+report.Summary.Need.String()))}
	names, survivals, takeovers := column("LEASE"), column("SURVIVES"), column("TAKEOVER")
	for i, e := range leaders {
		shapes = append(shapes, a.bars(e, rowHeight*(1+i)))
		name := e.Namespace + "/" + nameOf(e)
		survives, takeover := figures(e)
		names = append(names, h.Div(h.Title(name), g.Text(name)))
		survivals = append(survivals, h.Div(h.Class(string(e.Verdict)), g.Text(survives)))
		takeovers = append(takeovers, h.Div(g.Text(takeover)))
	}
	shapes = append(shapes, g.El("line", g.Attr("x1", x), g.Attr("x2", x), g.Attr("y1", strconv.Itoa(rowHeight)), g.Attr("y2", height)))
	return g.Group{
		h.Div(h.Class("chart"), h.Role("img"), h.Aria("label", "The survival and the takeover of each leader. The table below has the same figures."),
			h.Div(names), g.El("svg", h.Width("100%"), h.Height(height), shapes), h.Div(survivals), h.Div(takeovers)),
		aside("The thick bar is the outage that a leader is sure to survive, and must reach the dashed line. " +
			"The grey bar is the longest wait for a successor after a crash. A hollow bar is only a bound."),
	}
}

func column(heading string) g.Group {
	return g.Group{h.Div(h.Class("soft"), g.Text(heading))}
}

func (a axis) bars(e *audit.Election, y int) g.Node {
	survives, takeover := lengths(e)
	return g.El("g", h.Class(string(e.Verdict)), g.Attr("transform", fmt.Sprintf("translate(1 %d)", y)),
		g.El("rect", g.Attr("y", "3"), h.Height("6"), h.Width(a.across(survives)), g.If(e.Survives == nil, h.Class("bound"))),
		g.El("rect", g.Attr("y", "11"), h.Height("1"), h.Width(a.across(takeover)), h.Class("takeover")),
	)
}
