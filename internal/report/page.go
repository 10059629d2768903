package report

import (
	_ "embed"
	"io"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// A page is built from gomponents nodes, which escape their text. html/template is avoided because it calls methods by
// name. That keeps the linker from dropping unused methods, and would make the binary 50% larger.

//go:embed page.css
var style string

// page is the HTML of an audit or of a drill. Its first screen has the headline, the counts and a chart of 31 leaders.
type page struct {
	command, headline string
	// lead follows the headline.
	lead   g.Node
	counts []count
	chart  chart
	rest   g.Group
}

// count is how many leaders have one verdict or one outcome.
type count struct {
	class  string
	number int
}

// write writes one page that needs no script and no other file.
func (p page) write(out io.Writer) error {
	counts := g.Map(p.counts, func(c count) g.Node {
		return g.If(c.number > 0, h.Li(h.Class(c.class), g.Textf("%d %s", c.number, c.class)))
	})
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content("default-src 'none'; style-src 'unsafe-inline'")),
			h.TitleEl(g.Text("leasetune "+p.command+": "+p.headline)),
			h.StyleEl(g.Raw(style)),
		),
		h.Body(h.H1(g.Text(p.headline)), p.lead, h.Ul(h.Class("counts"), counts), p.chart.html(), p.rest),
	)).Render(out)
}

func aside(text string) g.Node {
	return h.P(h.Class("soft"), g.Text(text))
}

func notesHTML(notes []string) g.Node {
	return g.Map(plainLines(notes), func(note string) g.Node { return aside("Note: " + note) })
}

func paragraph(text string) g.Node {
	return h.P(g.Text(text))
}

func preformatted(text string) g.Node {
	return h.Pre(g.Text(text))
}

func dateAndTime(t time.Time) string {
	return t.Format("2006-01-02 15:04:05 MST")
}

// scopeOf names a namespace, or all namespaces if that is empty.
func scopeOf(namespace string) string {
	if namespace == "" {
		return "all namespaces"
	}
	return "the namespace " + namespace
}
