package manifest

import (
	"iter"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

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
	for len(value.Content) > 0 && !isFlow(value) {
		value = value.Content[len(value.Content)-1]
	}
	keepsBlanks := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.HasSuffix(value.Value, "\n\n")

	last, column := e.locate(start)
	// What has a closing quote or bracket need not be indented.
	if isFlow(value) || value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		depth := 0
		for from, to := range e.tokens(e.offset(value), len(e.text)) {
			depth += nesting(e.text[from])
			if last, _ = e.locate(to - 1); depth == 0 && strings.ContainsRune(`"']}`, e.text[from]) {
				break
			}
		}
	}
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
	for from, to := range e.tokens(start, len(e.text)) {
		if depth += nesting(e.text[from]); depth < 0 || depth == 0 && e.text[from] == ',' {
			break
		}
		if !e.isComment(from) {
			end = to
		}
	}
	return end
}

// comments returns those between two offsets that have a line of their own, and those that end one, each behind a space.
func (e *editor) comments(start, end int) (own, trailing string) {
	var lines, ends strings.Builder
	for from, to := range e.tokens(start, end) {
		if !e.isComment(from) {
			continue
		}
		if _, column := e.locate(from); strings.TrimSpace(e.between(from-column, from)) == "" {
			lines.WriteString(e.between(from-column, to) + "\n")
		} else {
			ends.WriteString(" " + e.between(from, to))
		}
	}
	return lines.String(), ends.String()
}

// tokens yields the extent of each comment and quoted string between two offsets, and of each other character but space.
func (e *editor) tokens(start, end int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		// A quote inside a plain word is only a character.
		startsValue, inProperty := true, false
		for from, to := start, 0; from < end; from = to {
			r := e.text[from]
			to = from + 1
			switch {
			case unicode.IsSpace(r):
				inProperty = false
				continue
			case e.isComment(from):
				line, _ := e.locate(from)
				to = e.lines[line+1] - 1
			case startsValue && (r == '"' || r == '\''):
				to, startsValue = e.closingQuote(from)+1, false
			case inProperty || startsValue && (r == '&' || r == '!'):
				inProperty = true
			case r == ':' || r == '-' && startsValue:
				startsValue = to == len(e.text) || unicode.IsSpace(e.text[to]) || r == ':' && from > 0 && e.text[from-1] == '"'
			default:
				startsValue = strings.ContainsRune("[{,", r)
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

func (e *editor) isComment(at int) bool {
	return e.text[at] == '#' && (at == 0 || unicode.IsSpace(e.text[at-1]))
}

func nesting(r rune) int {
	switch r {
	case '[', '{':
		return 1
	case ']', '}':
		return -1
	}
	return 0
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
