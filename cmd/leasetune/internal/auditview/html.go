package auditview

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/policy/audit"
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
		h.Body(v.summary(), chartOf(v.Report), g.Map(v.Sections, Section.html)),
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
	return g.Group{
		h.H1(g.Text(v.Summary.String())),
		aside(fmt.Sprintf("leasetune audited the leader elections of %s at %s. "+
			"A leader that cannot renew its Lease during an outage of the API server stops leading, and mostly exits.",
			v.Scope, v.At.Format("2006-01-02 15:04:05 MST"))),
		h.Ul(h.Class("counts"), g.Map(audit.Verdicts(), count)),
		g.Map(v.Notes, func(note string) g.Node { return aside("Note: " + note) }),
		g.Map(slices.Concat(v.Remarks, v.Preview), func(remark string) g.Node { return h.P(g.Text(remark)) }),
	}
}

func (s Section) html() g.Node {
	heading := func(text string) g.Node { return h.Th(g.Attr("scope", "col"), g.Text(text)) }
	return g.Group{
		h.H2(g.Text(cmp.Or(s.Title, "Leases"))),
		h.Table(g.If(s.Title == "", h.Class("pods")), h.THead(h.Tr(g.Map(s.Headings, heading))), h.TBody(g.Map(s.Rows, s.rowHTML))),
		h.Dl(g.Map(s.Advice, Advice.html)),
	}
}

// rowHTML gives each cell its heading, which a narrow window shows beside it.
func (s Section) rowHTML(row Row) g.Node {
	cells := make(g.Group, len(row.Cells))
	for i, cell := range row.Cells {
		cells[i] = h.Td(h.Data("heading", s.Headings[i]), g.Text(cmp.Or(cell, "-")))
	}
	return h.Tr(h.Class(string(row.Verdict)), cells)
}

func (a Advice) html() g.Node {
	command := func(line string) g.Node { return h.Pre(g.Text(line)) }
	lines := g.If(a.Lines != nil, command(strings.Join(a.Lines, "\n")))
	return g.Group{h.Dt(g.Text(a.Subject)), h.Dd(g.Text(a.Message), lines, g.Map(a.Commands, command))}
}
