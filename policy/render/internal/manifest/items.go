package manifest

import (
	"encoding/json"
	"regexp"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// itemsKey is the line at which the items of a List start, as kubectl get prints one.
const itemsKey = "items:\n"

var firstDash = regexp.MustCompile(`^ *- `)

// splitList returns the text of a YAML List in pieces: its head, each item, and its tail. A YAML tree takes many times
// the size of its text, and this way only the trees of a few items are held at once.
//
// It returns nil unless each piece can be read alone. That rules out a cut inside a quoted string, and an alias from
// one piece to another. Such a List is read whole.
func (d *document) splitList() []*document {
	keyStart := strings.Index("\n"+d.text, "\n"+itemsKey)
	if keyStart < 0 {
		return nil
	}
	itemsStart := keyStart + len(itemsKey)
	dash := firstDash.FindString(d.text[itemsStart:])
	if dash == "" {
		return nil
	}
	pieces := []*document{{file: d.file, line: d.line, text: d.text[:itemsStart], opensFile: d.opensFile}}
	line := d.line + strings.Count(pieces[0].text, "\n")
	rest := d.text[itemsStart:]
	for strings.HasPrefix(rest, dash) {
		item := rest[:itemEnd(rest, len(dash)-len("- "))]
		pieces = append(pieces, &document{file: d.file, line: line, text: item, continues: true, isItem: true})
		line += strings.Count(item, "\n")
		rest = rest[len(item):]
	}

	// The head must end outside any string, and the List without its items must have no other such key.
	head, emptied := &document{text: "a: b\n" + d.text[:keyStart]}, &document{text: d.text[:itemsStart] + rest}
	items := pieces[1:]
	forEach(append([]*document{head, emptied}, items...), (*document).readAhead)
	if head.value == nil || !isEmptyList(emptied.value) || !startsWithKey.MatchString(rest) || strings.Contains(rest, "items") {
		return nil
	}
	kind := headerOf(emptied.value).groupKind()
	for _, item := range items {
		var values []json.RawMessage
		if json.Unmarshal(item.value, &values) != nil || len(values) != 1 {
			return nil
		}
		item.listKind = kind
	}
	return append(pieces, &document{file: d.file, line: line, text: rest, continues: true})
}

// startsWithKey matches a tail that is empty, or is no part of the items' value.
var startsWithKey = regexp.MustCompile(`^([a-zA-Z]|$)`)

// itemEnd returns the offset of the first line, after the first, that is indented no more than a list's dashes.
func itemEnd(text string, indent int) int {
	end := 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		isBlank := content == "\n" || strings.HasPrefix(content, "#")
		if end > 0 && !isBlank && len(line)-len(content) <= indent {
			break
		}
		end += len(line)
	}
	return end
}

func isEmptyList(value json.RawMessage) bool {
	var list struct {
		Kind  string          `json:"kind"`
		Items json.RawMessage `json:"items"`
	}
	return kubejson.Unmarshal(value, &list) == nil && strings.HasSuffix(list.Kind, "List") && string(list.Items) == "null"
}
