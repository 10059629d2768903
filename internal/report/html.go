package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/internal/audit"
)

// The page is built from gomponents nodes, which escape their text. html/template is avoided because it calls methods by
// name. That keeps the linker from dropping unused methods, and would make the binary 50% larger.

//go:embed page.css
var style string

// WriteHTML writes one page that needs no script and no other file.
func (v View) WriteHTML(out io.Writer) error {
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content("default-src 'none'; style-src 'unsafe-inline'")),
			h.TitleEl(g.Text("leasetune audit: "+v.Summary.String())),
			h.StyleEl(g.Raw(style)),
		),
		h.Body(v.summary(), chartOf(v.Report), v.advice(), v.hazardsHTML(), g.Map(v.sections, section.html)),
	)).Render(out)
}

func aside(text string) g.Node {
	return h.P(h.Class("soft"), g.Text(text))
}

func (v View) summary() g.Node {
	count := func(verdict audit.Verdict) g.Node {
		n := v.Summary.Verdicts[verdict]
		return g.If(n > 0, h.Li(h.Class(string(verdict)), g.Textf("%d %s", n, verdict)))
	}
	audited := fmt.Sprintf("leasetune audited the leader elections of %s against an outage of the API server, at %s.", v.scope, v.At.Format("2006-01-02 15:04:05 MST"))
	counts := append(v.previewedCount(), v.count())
	return g.Group{
		h.H1(g.Text(counts[0])),
		g.Map(counts[1:], paragraph),
		aside(audited),
		h.Ul(h.Class("counts"), g.Map(audit.Verdicts(), count)),
		g.Map(plainLines(v.Notes), func(note string) g.Node { return aside("Note: " + note) }),
	}
}

func paragraph(text string) g.Node {
	return h.P(g.Text(text))
}

func preformatted(text string) g.Node {
	return h.Pre(g.Text(text))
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
