package main

import (
	"fmt"
	"html"
	"strings"
)

// The chart's geometry, in pixels.
const (
	labelWidth = 220
	panelWidth = 220
	longestBar = 140
	rowHeight  = 28
)

// panel is one figure for every contender.
type panel struct {
	title string
	// bar returns the figure, which is 0 where no webhook is called, and its label.
	bar func(result) (float64, string)
}

var panels = []panel{
	{"Added latency, median", func(r result) (float64, string) { return r.added.Seconds(), milliseconds(r.added) }},
	{"CPU a Pod", func(r result) (float64, string) {
		return r.cpu.Seconds(), microseconds(r.cpu)
	}},
	{"Resident memory", func(r result) (float64, string) { return float64(r.resident), r.resident.String() }},
}

// chart draws the standings as bars, in SVG. It has a background of its own, so that it can be read on a dark page.
func (s standings) chart() string {
	rows := s.all()[1:]
	width, height := labelWidth+len(panels)*panelWidth, (len(rows)+1)*rowHeight+rowHeight/2
	var svg strings.Builder
	text := func(x, row int, attributes, content string) {
		fmt.Fprintf(&svg, `<text x="%d" y="%d"%s>%s</text>`+"\n", x, row*rowHeight+22, attributes, html.EscapeString(content))
	}
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13">`+"\n", width, height)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for i, r := range rows {
		text(labelWidth-10, i+1, ` text-anchor="end"`, r.name)
	}
	for column, p := range panels {
		x, most := labelWidth+column*panelWidth, 0.0
		text(x, 0, ` font-weight="bold"`, p.title)
		for _, r := range rows {
			value, _ := p.bar(r)
			most = max(most, value)
		}
		for i, r := range rows {
			value, label := p.bar(r)
			if value == 0 {
				text(x, i+1, ` fill="#666"`, "no webhook call")
				continue
			}
			length, color := int(longestBar*max(0, value/most)), "#aab"
			if r == s.leasetune || r == s.notOptedIn {
				color = "#26c"
			}
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="18" fill="%s"/>`+"\n", x, (i+1)*rowHeight+8, length, color)
			text(x+length+6, i+1, "", label)
		}
	}
	return svg.String() + "</svg>\n"
}
