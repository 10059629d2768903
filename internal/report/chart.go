package report

import (
	"fmt"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	// rowHeight is also the line-height of the columns, in page.css. The axis takes one row.
	rowHeight = 16
	// maxScale limits the axis to this multiple of the chart's outage. A longer bar is cut off, but keeps its figure.
	maxScale = 4
)

// chart compares each leader with one outage. An audit, a drill and the timeline of a real outage all draw this.
//
// It has a column of names, the plot, and two further columns. The plot has no text below its axis, so no line
// can cross a label. Horizontal lengths are percentages, so that it fits any width. Vertical lengths are pixels.
type chart struct {
	// outage is where the dashed line stands, and label is the text above that line.
	outage time.Duration
	label  string
	// headings are those of the two columns after the plot.
	headings [2]string
	rows     []chartRow
	legend   string
}

type chartRow struct {
	name string
	// class is a verdict or an outcome, which gives the row its color.
	class string
	// thick and thin are the lengths of its two bars. The thick bar is hollow if isBound is set.
	thick, thin time.Duration
	isBound     bool
	cells       [2]string
}

// axis is the duration that fills the plot's width.
type axis time.Duration

// across returns the horizontal position of a duration, as a percentage of the plot's width.
func (a axis) across(d time.Duration) string {
	return fmt.Sprintf("%.2f%%", 99*float64(min(max(d, 0), time.Duration(a)))/float64(a))
}

// html returns nil if the chart has no rows.
func (c chart) html() g.Node {
	if c.rows == nil {
		return nil
	}
	longest := c.outage * 3 / 2
	for _, r := range c.rows {
		longest = max(longest, r.thick, r.thin)
	}
	a := axis(min(longest, maxScale*c.outage))
	x := a.across(c.outage)
	height := strconv.Itoa(rowHeight * (1 + len(c.rows)))
	shapes := g.Group{g.El("text", g.Attr("x", x), g.Attr("y", "11"), g.Attr("text-anchor", "middle"), g.Text(c.label))}
	names, firsts, seconds := column("LEASE"), column(c.headings[0]), column(c.headings[1])
	for i, r := range c.rows {
		shapes = append(shapes, a.bars(r, rowHeight*(1+i)))
		names = append(names, h.Div(h.Title(r.name), g.Text(r.name)))
		firsts = append(firsts, h.Div(h.Class(r.class), g.Text(r.cells[0])))
		seconds = append(seconds, h.Div(h.Title(r.cells[1]), g.Text(r.cells[1])))
	}
	shapes = append(shapes, g.El("line", g.Attr("x1", x), g.Attr("x2", x), g.Attr("y1", strconv.Itoa(rowHeight)), g.Attr("y2", height)))
	return g.Group{
		h.Div(h.Class("chart"), h.Div(names), g.El("svg", h.Width("100%"), h.Height(height), h.Role("img"), h.Aria("label", c.legend), shapes), h.Div(firsts), h.Div(seconds)),
		aside(c.legend),
	}
}

func column(heading string) g.Group {
	return g.Group{h.Div(h.Class("soft"), g.Text(heading))}
}

func (a axis) bars(r chartRow, y int) g.Node {
	return g.El("g", h.Class(r.class), g.Attr("transform", fmt.Sprintf("translate(1 %d)", y)),
		g.El("rect", g.Attr("y", "3"), h.Height("6"), h.Width(a.across(r.thick)), g.If(r.isBound, h.Class("bound"))),
		g.El("rect", g.Attr("y", "11"), h.Height("1"), h.Width(a.across(r.thin)), h.Class("thin")),
	)
}
