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
// Blank lines at the end count only where they are part of the value, as after "|+".
func (e *editor) blockEnd(start int, value *yaml.Node) int {
	for len(value.Content) > 0 && !isFlow(value) {
		value = value.Content[len(value.Content)-1]
	}
	keepsBlanks := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.HasSuffix(value.Value, "\n\n")

	lastLine, column := e.locate(start)
	// The lines of a value in quotes or brackets need not be indented, so its end is the closing quote or bracket.
	if isFlow(value) || value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		depth := 0
		for from, to := range e.tokens(e.offset(value), len(e.text)) {
			depth += nesting(e.text[from])
			lastLine, _ = e.locate(to - 1)
			if depth == 0 && strings.ContainsRune(`"']}`, e.text[from]) {
				break
			}
		}
	}
	for line := lastLine + 1; line+1 < len(e.lines); line++ {
		text := e.between(e.lines[line], e.lines[line+1])
		content := strings.TrimSpace(text)
		isKeptBlank := content == "" && keepsBlanks && lastLine == line-1
		isDeeper := content != "" && len(text)-len(strings.TrimLeft(text, " ")) > column
		if isKeptBlank || isDeeper {
			lastLine = line
		} else if content != "" && content[0] != '#' {
			break
		}
	}
	return e.lines[lastLine+1]
}

// flowEnd returns the end of the item or pair of a flow collection that starts at an offset.
func (e *editor) flowEnd(start int) int {
	end, depth := start, 0
	for from, to := range e.tokens(start, len(e.text)) {
		depth += nesting(e.text[from])
		if depth < 0 || depth == 0 && e.text[from] == ',' {
			break
		}
		if !e.isComment(from) {
			end = to
		}
	}
	return end
}

// comments returns the comments between two offsets. wholeLines has each comment that is alone on its line, with its
// indent and newline. trailing has each comment that follows other text, with one space before it.
func (e *editor) comments(start, end int) (wholeLines, trailing string) {
	var alone, afterText strings.Builder
	for from, to := range e.tokens(start, end) {
		if !e.isComment(from) {
			continue
		}
		_, column := e.locate(from)
		if strings.TrimSpace(e.between(from-column, from)) == "" {
			alone.WriteString(e.between(from-column, to) + "\n")
		} else {
			afterText.WriteString(" " + e.between(from, to))
		}
	}
	return alone.String(), afterText.String()
}

// tokens yields the start and the end of each token between two offsets. A token is a comment, a quoted string, or any
// other single character that is not a space.
func (e *editor) tokens(start, end int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		// A quote opens a string only at the start of a value, which may follow an anchor or a tag.
		startsValue, inAnchorOrTag := true, false
		for from, to := start, 0; from < end; from = to {
			r := e.text[from]
			to = from + 1
			switch {
			case unicode.IsSpace(r):
				inAnchorOrTag = false
				continue
			case e.isComment(from):
				line, _ := e.locate(from)
				to = e.lines[line+1] - 1
			case startsValue && (r == '"' || r == '\''):
				to, startsValue = e.closingQuote(from)+1, false
			case inAnchorOrTag || startsValue && (r == '&' || r == '!'):
				inAnchorOrTag = true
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

// nesting returns how a character changes the depth of brackets.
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
		r := e.text[i]
		startsEscape := quote == '"' && r == '\\' || quote == '\'' && r == quote && e.text[i+1] == quote
		if startsEscape {
			i++
		} else if r == quote {
			return i
		}
	}
	return len(e.text) - 1
}
