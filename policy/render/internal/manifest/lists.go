package manifest

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// setList gives a mapping's key a list, in place of an empty one or else after the image.
func (e *editor) setList(mapping *yaml.Node, key string, list json.RawMessage, indented bool) {
	i := ownKey(mapping, key)
	present := i >= 0
	if !present {
		i = max(ownKey(mapping, "image"), ownKey(mapping, "<<"), 0)
	}
	start, column := e.offset(mapping.Content[i]), mapping.Content[i].Column-1
	if isFlow(mapping) {
		if pair, end := key+": "+flow(list), e.flowEnd(start); present {
			e.replace(start, end, e.inFlow(start, end, column)+pair)
		} else {
			e.replace(end, end, ", "+pair)
		}
		return
	}
	items := block(list, column)
	if indented {
		items = block(list, column+2)
	}
	if end := e.blockEnd(start, mapping.Content[i+1]); present {
		own, trailing := e.comments(start, end)
		e.replace(start, end, key+":"+trailing+"\n"+own+items)
	} else {
		e.replace(end, end, strings.Repeat(" ", column)+key+":\n"+items)
	}
}

// editBlockList keeps the comments of an item that is replaced or removed, and quotes new words as the last one is.
func (e *editor) editBlockList(list *yaml.Node, slots []slot) {
	line, column := e.locate(e.dash(list.Content[0]))
	indent, end := strings.Repeat(" ", column), e.lines[line]
	item := func(value json.RawMessage) string {
		if list.Content[len(list.Content)-1].Style == yaml.DoubleQuotedStyle {
			return indent + "- " + string(value) + "\n"
		}
		return block(json.RawMessage("["+string(value)+"]"), column)
	}
	for _, s := range slots {
		if s.old == nil {
			e.replace(end, end, item(s.value))
			continue
		}
		start := e.dash(s.old) - column
		end = e.blockEnd(start+column, s.old)
		switch own, trailing := e.comments(start, end); {
		case s.value != nil:
			e.replace(start, end, own+strings.TrimSuffix(item(s.value), "\n")+trailing+"\n")
		case s.removed && trailing != "":
			e.replace(start, end, own+indent+trailing[1:]+"\n")
		case s.removed:
			e.replace(start, end, own)
		}
	}
}

// inFlow returns the comments between two offsets so that they can stand before an item of a flow collection.
func (e *editor) inFlow(from, to, column int) string {
	own, trailing := e.comments(from, to)
	if own+trailing == "" {
		return ""
	}
	return trailing + "\n" + own + strings.Repeat(" ", column)
}

// lineRest matches a comment after the last item of a flow list.
var lineRest = regexp.MustCompile(`^[ \t]*(,?)([ \t]+#.*)`)

// editFlowList writes the items again, each with the comma, space and comment that followed it.
func (e *editor) editFlowList(list *yaml.Node, slots []slot) {
	first, last := list.Content[0], list.Content[len(list.Content)-1]
	column := first.Column - 1
	gap := " "
	if first.Line > list.Line {
		gap = "\n" + strings.Repeat(" ", column)
	}
	end, lastSeparator, closing := e.flowEnd(e.offset(last)), ","+gap, ""
	if line, _ := e.locate(end); gap != " " && slots[len(slots)-1].old == nil {
		if rest := lineRest.FindStringSubmatch(e.between(end, e.lines[line+1])); rest != nil {
			end, lastSeparator, closing = e.lines[line+1]-1, ","+rest[2]+gap, rest[1]
		}
	}

	// orphans are the comments whose place is gone.
	var items, orphans strings.Builder
	pending, pendingComments, next := "", "", 0
	for _, s := range slots {
		text, separator, comments := flow(s.value), ","+gap, ""
		if s.old != nil {
			from, to, until := e.offset(s.old), e.flowEnd(e.offset(s.old)), end
			if next++; s.old == last {
				separator = lastSeparator
			} else {
				until = e.offset(list.Content[next])
				separator = e.between(to, until)
			}
			if comments = e.inFlow(to, until, column); s.value != nil || s.removed {
				orphans.WriteString(e.inFlow(from, to, column))
			} else {
				text = e.between(from, to)
			}
		}
		if s.removed {
			orphans.WriteString(comments)
			continue
		}
		items.WriteString(pending + text)
		pending, pendingComments = separator, comments
	}
	e.replace(e.offset(first), end, orphans.String()+pendingComments+items.String()+closing)
}

// block returns a JSON list as indented lines of YAML, with quotes wherever kubectl would otherwise read no string.
func block(list json.RawMessage, column int) string {
	text, _ := kubeyaml.JSONToYAML(list)
	var out strings.Builder
	for line := range strings.Lines(string(text)) {
		out.WriteString(strings.Repeat(" ", column) + line)
	}
	return out.String()
}

var spacer = strings.NewReplacer(`":`, `": `, `",`, `", `, `},`, `}, `)

// flow returns compact JSON with YAML's usual spaces. No timer, flag or variable has a quote in it.
func flow(value json.RawMessage) string {
	return spacer.Replace(string(value))
}
