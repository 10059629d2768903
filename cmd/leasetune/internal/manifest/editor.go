package manifest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// editor changes stretches of a YAML document's text. The library tells where a node starts, but not where it ends,
// and printing its tree again would reindent the document, refold its strings and drop its blank lines.
type editor struct {
	// text is in runes, since the library counts columns so.
	text []rune
	// lines holds the offset of each line, and then that of the end.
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

// result applies the edits. Those at one offset keep their order.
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

// dash returns the offset of the "-" before an item of a block list.
func (e *editor) dash(item *yaml.Node) int {
	for line := item.Line - 1; line >= 0; line-- {
		text := e.between(e.lines[line], e.lines[line+1])
		if rest := strings.TrimLeft(text, " "); strings.HasPrefix(rest, "-") && e.lines[line]+len(text)-len(rest) < e.offset(item) {
			return e.lines[line] + len(text) - len(rest)
		}
	}
	return 0
}

// blockEnd returns the end of the last line of the key or list item that starts at an offset.
// The blank lines after it count only where they are part of its value, as after "|+".
func (e *editor) blockEnd(start int, value *yaml.Node) int {
	for len(value.Content) > 0 {
		value = value.Content[len(value.Content)-1]
	}
	keepsBlanks := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.HasSuffix(value.Value, "\n\n")

	last, column := e.locate(start)
	for line := last + 1; line+1 < len(e.lines); line++ {
		text := e.between(e.lines[line], e.lines[line+1])
		switch rest := strings.TrimSpace(text); {
		case rest == "" && keepsBlanks && last == line-1, rest != "" && len(text)-len(strings.TrimLeft(text, " ")) > column:
			last = line
		case rest != "" && rest[0] != '#':
			return e.lines[last+1]
		}
	}
	return e.lines[last+1]
}

// flowEnd returns the end of the item or pair of a flow collection that starts at an offset.
func (e *editor) flowEnd(start int) int {
	end, depth := start, 0
	for i := start; i < len(e.text); i++ {
		switch r := e.text[i]; {
		case unicode.IsSpace(r):
			continue
		case r == '#' && unicode.IsSpace(e.text[i-1]):
			line, _ := e.locate(i)
			i = e.lines[line+1] - 1
			continue
		case (r == '"' || r == '\'') && (end == start || strings.ContainsRune("[{,:", e.text[end-1])):
			i = e.closingQuote(i)
		case r == '[' || r == '{':
			depth++
		case depth == 0 && (r == ',' || r == ']' || r == '}'):
			return end
		case r == ']' || r == '}':
			depth--
		}
		end = i + 1
	}
	return end
}

func (e *editor) closingQuote(opening int) int {
	quote := e.text[opening]
	for i := opening + 1; i+1 < len(e.text); i++ {
		if r := e.text[i]; quote == '"' && r == '\\' || quote == '\'' && r == quote && e.text[i+1] == quote {
			i++
		} else if r == quote {
			return i
		}
	}
	return len(e.text) - 1
}
