package manifest

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// setList writes a list as the value of a mapping's key. It replaces an empty list, and puts a new key after the image.
func (e *editor) setList(mapping *yaml.Node, key string, list json.RawMessage, indented bool) {
	i := ownKey(mapping, key)
	hasKey := i >= 0
	if !hasKey {
		i = max(ownKey(mapping, "image"), ownKey(mapping, "<<"), 0)
	}
	start, column := e.offset(mapping.Content[i]), mapping.Content[i].Column-1
	if isFlow(mapping) {
		pair, end := key+": "+flow(list), e.flowEnd(start)
		if hasKey {
			e.replace(start, end, e.flowComments(start, end, column)+pair)
		} else {
			e.replace(end, end, ", "+pair)
		}
		return
	}
	items := block(list, column)
	if indented {
		items = block(list, column+2)
	}
	end := e.blockEnd(start, mapping.Content[i+1])
	if hasKey {
		wholeLines, trailing := e.comments(start, end)
		e.replace(start, end, key+":"+trailing+"\n"+wholeLines+items)
	} else {
		e.replace(end, end, strings.Repeat(" ", column)+key+":\n"+items)
	}
}

// editBlockList keeps the comments of an item that is replaced or removed. It quotes new items if the last item is quoted.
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
		wholeLines, trailing := e.comments(start, end)
		switch {
		case s.value != nil:
			e.replace(start, end, wholeLines+strings.TrimSuffix(item(s.value), "\n")+trailing+"\n")
		case s.removed && trailing != "":
			e.replace(start, end, wholeLines+indent+trailing[1:]+"\n")
		case s.removed:
			e.replace(start, end, wholeLines)
		}
	}
}

// flowComments returns the comments between two offsets, laid out to stand before an item of a flow collection.
func (e *editor) flowComments(from, to, column int) string {
	wholeLines, trailing := e.comments(from, to)
	if wholeLines+trailing == "" {
		return ""
	}
	return trailing + "\n" + wholeLines + strings.Repeat(" ", column)
}

// commaAndComment matches a comment after the last item of a flow list, and any comma before the comment.
var commaAndComment = regexp.MustCompile(`^[ \t]*(,?)([ \t]+#.*)`)

// editFlowList writes the items again, each with the comma, space and comment that followed it.
func (e *editor) editFlowList(list *yaml.Node, slots []slot) {
	first, last := list.Content[0], list.Content[len(list.Content)-1]
	column := first.Column - 1
	gap := " "
	if first.Line > list.Line {
		gap = "\n" + strings.Repeat(" ", column)
	}
	end, lastSeparator, finalComma := e.flowEnd(e.offset(last)), ","+gap, ""
	// Where an item is appended on a new line, the last item keeps the comment that follows it.
	if first.Line > list.Line && slots[len(slots)-1].old == nil {
		line, _ := e.locate(end)
		if match := commaAndComment.FindStringSubmatch(e.between(end, e.lines[line+1])); match != nil {
			end, lastSeparator, finalComma = e.lines[line+1]-1, ","+match[2]+gap, match[1]
		}
	}

	// orphans are the comments whose item is gone. A separator is written only once another item follows it.
	var items, orphans strings.Builder
	pendingSeparator, pendingComments, nextOld := "", "", 0
	for _, s := range slots {
		text, separator, comments := flow(s.value), ","+gap, ""
		if s.old != nil {
			nextOld++
			from, to, separatorEnd := e.offset(s.old), e.flowEnd(e.offset(s.old)), end
			separator = lastSeparator
			if s.old != last {
				separatorEnd = e.offset(list.Content[nextOld])
				separator = e.between(to, separatorEnd)
			}
			comments = e.flowComments(to, separatorEnd, column)
			if s.value != nil || s.removed {
				orphans.WriteString(e.flowComments(from, to, column))
			} else {
				text = e.between(from, to)
			}
		}
		if s.removed {
			orphans.WriteString(comments)
			continue
		}
		items.WriteString(pendingSeparator + text)
		pendingSeparator, pendingComments = separator, comments
	}
	e.replace(e.offset(first), end, orphans.String()+pendingComments+items.String()+finalComma)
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
