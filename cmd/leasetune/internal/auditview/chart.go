package auditview

import (
	"fmt"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/policy/audit"
)

// Horizontal lengths are percentages, so that the chart fits any width while its text keeps its size.
// Vertical lengths are pixels.
const (
	axisHeight = 26
	rowHeight  = 52
	// plotWidth leaves room for the figure beside the longest bar.
	plotWidth = 80.0
	// maxScale limits the axis to this multiple of the outage to survive. A longer bar is cut off, but keeps its label.
	maxScale = 6
)

// axis is the duration that fills the plot's width.
type axis time.Duration

// across returns the horizontal position of a duration, as a percentage of the chart's width.
func (a axis) across(d time.Duration) string {
	return fmt.Sprintf("%.2f%%", plotWidth*float64(min(max(d, 0), time.Duration(a)))/float64(a))
}

// lengths returns the lengths of a leader's two bars. If the leader's timers are unknown, it uses the Lease's duration.
func lengths(e *audit.Election) (survives, takeover time.Duration) {
	duration := time.Duration(e.DurationSeconds) * time.Second
	hasHandover := e.Handover == audit.HandoverOfContainer
	switch {
	case e.Survives == nil && hasHandover:
		return duration, 0
	case e.Survives == nil:
		return duration, duration
	case hasHandover:
		return time.Duration(*e.Survives), time.Duration(*e.TakeoverWithHandover)
	}
	return time.Duration(*e.Survives), time.Duration(*e.Takeover)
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
	height := strconv.Itoa(axisHeight + rowHeight*len(leaders))
	shapes := g.Group{
		g.El("line", g.Attr("x1", x), g.Attr("x2", x), g.Attr("y1", "18"), g.Attr("y2", height)),
		g.El("text", g.Attr("x", x), g.Attr("y", "12"), g.Attr("text-anchor", "middle"), g.Text("need: "+report.Summary.Need.String())),
	}
	for i, e := range leaders {
		shapes = append(shapes, a.row(e, axisHeight+rowHeight*i))
	}
	return g.Group{
		h.H2(g.Text("Survival and takeover")),
		aside("The upper bar is the outage that a leader is sure to survive, and must reach the dashed line. " +
			"The grey bar is the longest wait for a successor after a crash. " +
			"Hollow bars show only the Lease's duration, since the timers are not known."),
		g.El("svg", h.Width("100%"), h.Height(height), h.Role("img"),
			h.Aria("label", "The survival and the takeover of each leader. The table below has the same figures."), shapes),
	}
}

func (a axis) row(e *audit.Election, y int) g.Node {
	survives, takeover := lengths(e)
	survivesFigure, takeoverFigure := figures(e)
	class := string(e.Verdict)
	if e.Survives == nil {
		class += " bound"
	}
	return g.El("g", h.Class(class), g.Attr("transform", fmt.Sprintf("translate(1 %d)", y)),
		g.El("text", g.Attr("y", "12"), g.Text(e.Namespace+"/"+e.Name)),
		g.El("rect", g.Attr("y", "18"), h.Height("10"), h.Width(a.across(survives))),
		a.figure(survives, "27", survivesFigure),
		g.El("rect", g.Attr("y", "33"), h.Height("6"), h.Width(a.across(takeover)), h.Class("takeover")),
		a.figure(takeover, "40", takeoverFigure),
	)
}

func (a axis) figure(d time.Duration, y, text string) g.Node {
	return g.El("text", h.Class("figure"), g.Attr("x", a.across(d)), g.Attr("dx", "5"), g.Attr("y", y), g.Text(text))
}
