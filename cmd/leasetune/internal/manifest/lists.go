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
			e.replace(start, end, pair)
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
		own, trailing := e.comments(start, end, mapping.Content[i:i+2]...)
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
		switch own, trailing := e.comments(start, end, s.old); {
		case s.value != nil:
			e.replace(start, end, own+strings.TrimSuffix(item(s.value), "\n")+trailing+"\n")
		case s.removed && trailing != "":
			e.replace(start, end, own+indent+trailing[1:]+"\n")
		case s.removed:
			e.replace(start, end, own)
		}
	}
}

// comments returns those between two offsets that have a line of their own, and those after the nodes, each behind a space.
func (e *editor) comments(from, to int, nodes ...*yaml.Node) (own, trailing string) {
	var lines, ends strings.Builder
	for line := range strings.Lines(e.between(from, to)) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines.WriteString(line)
		}
	}
	for _, n := range nodes {
		descend(n, func(n *yaml.Node) {
			if n.LineComment != "" {
				ends.WriteString(" " + strings.ReplaceAll(n.LineComment, "\n", " "))
			}
		})
	}
	return lines.String(), ends.String()
}

var comment = regexp.MustCompile(`#.*`)

// editFlowList writes the items again, each with the comma, space and comment that followed it.
func (e *editor) editFlowList(list *yaml.Node, slots []slot) {
	first, last := list.Content[0], list.Content[len(list.Content)-1]
	gap := " "
	if first.Line > list.Line {
		gap = "\n" + strings.Repeat(" ", first.Column-1)
	}
	var items, orphans strings.Builder
	orphan := func(separator string) {
		for _, text := range comment.FindAllString(separator, -1) {
			orphans.WriteString(" " + text + "\n" + strings.Repeat(" ", first.Column-1))
		}
	}
	pending, next := "", 0
	for _, s := range slots {
		text, separator := "", ","+gap
		if s.old != nil {
			end := e.flowEnd(e.offset(s.old))
			text = e.between(e.offset(s.old), end)
			if next++; s.old != last {
				separator = e.between(end, e.offset(list.Content[next]))
			}
		}
		if s.value != nil {
			text = flow(s.value)
		}
		if s.removed {
			orphan(separator)
			continue
		}
		items.WriteString(pending + text)
		pending = separator
	}
	orphan(pending)
	e.replace(e.offset(first), e.flowEnd(e.offset(last)), orphans.String()+items.String())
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
