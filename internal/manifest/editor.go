package manifest

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// editor changes stretches of a YAML document's text. The library tells where a node starts, but not where it ends,
// and printing its tree again would reindent the document, refold its strings and drop its blank lines.
type editor struct {
	// text is in runes, since the library counts columns in runes.
	text []rune
	// lines holds the offset at which each line starts, and then the length of the text.
	lines []int
	edits []edit
}

type edit struct {
	from, to int
	with     string
}

func newEditor(text string) *editor {
	e := &editor{text: []rune(text), lines: []int{0}}
	for i, r := range e.text {
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			e.lines = append(e.lines, i+1)
		}
	}
	return e
}

func (e *editor) replace(from, to int, with string) {
	e.edits = append(e.edits, edit{from, to, with})
}

// result applies the edits. Edits at the same offset keep their order.
func (e *editor) result() string {
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	var out strings.Builder
	done := 0
	for _, edit := range e.edits {
		out.WriteString(e.between(done, edit.from) + edit.with)
		done = edit.to
	}
	return out.String() + e.between(done, len(e.text))
}

func (e *editor) between(from, to int) string {
	return string(e.text[from:max(from, min(to, len(e.text)))])
}

func (e *editor) offset(n *yaml.Node) int {
	return e.lines[n.Line-1] + n.Column - 1
}

// locate returns the line and the column of an offset, counting from 0.
func (e *editor) locate(offset int) (line, column int) {
	line, exact := slices.BinarySearch(e.lines, offset)
	if !exact {
		line--
	}
	return line, offset - e.lines[line]
}
