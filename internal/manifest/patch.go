package manifest

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"gomodules.xyz/jsonpatch/v2"
)

var errNoPlace = errors.New("the patch has no place in the document")

// slot is an item of a list that is being patched. The item is kept, added, replaced or removed.
type slot struct {
	// old is nil for an added item. value is nil for an item that is kept or removed.
	old     *yaml.Node
	value   json.RawMessage
	removed bool
}

// editYAML applies a patch to a document's text. The patch may edit the items of lists, and add whole lists to mappings.
func editYAML(text string, patch []jsonpatch.Operation) (string, error) {
	text, root, err := unshare(text, patch)
	if err != nil {
		return "", err
	}
	e := newEditor(text)
	lists := map[*yaml.Node][]slot{}
	for _, op := range patch {
		value, err := json.Marshal(op.Value)
		parent := walk(root, path.Dir(op.Path), nil)
		switch {
		case err != nil || parent == nil || len(parent.Content) == 0:
			return "", errNoPlace
		case parent.Kind == yaml.MappingNode:
			e.setList(parent, path.Base(op.Path), value, isIndented(root, path.Dir(op.Path)))
		default:
			if lists[parent] == nil {
				for _, item := range parent.Content {
					lists[parent] = append(lists[parent], slot{old: item})
				}
			}
			lists[parent] = editSlots(lists[parent], op, value)
		}
	}
	for list, slots := range lists {
		if isFlow(list) {
			e.editFlowList(list, slots)
		} else {
			e.editBlockList(list, slots)
		}
	}
	return e.result(), nil
}

// unshare returns the text, and its tree, with no alias to anything that the patch changes or passes through.
func unshare(text string, patch []jsonpatch.Operation) (string, *yaml.Node, error) {
	root, err := parseYAML(text)
	if err != nil {
		return "", nil, err
	}
	changed, lists := map[*yaml.Node]bool{}, map[*yaml.Node]bool{}
	for _, op := range patch {
		parent := walk(root, path.Dir(op.Path), changed)
		switch {
		case parent == nil:
		case parent.Kind == yaml.MappingNode:
			lookUp(parent, path.Base(op.Path), changed)
		case !lists[parent]:
			lists[parent] = true
			descend(parent, func(n *yaml.Node) { changed[n] = true })
		}
	}
	e := newEditor(text)
	err = e.inlineAliases(root, changed)
	if err != nil || e.edits == nil {
		return text, root, err
	}
	text = e.result()
	root, err = parseYAML(text)
	return text, root, err
}

// editSlots applies an operation, whose index counts only the items that are still there.
func editSlots(slots []slot, op jsonpatch.Operation, value json.RawMessage) []slot {
	index, err := strconv.Atoi(path.Base(op.Path))
	at := slices.IndexFunc(slots, func(s slot) bool {
		if !s.removed {
			index--
		}
		return index < 0
	})
	switch {
	case err != nil || at < 0:
		return append(slots, slot{value: value})
	case op.Operation == "add":
		return slices.Insert(slots, at, slot{value: value})
	case op.Operation == "remove":
		slots[at].value, slots[at].removed = nil, true
	default:
		slots[at].value = value
	}
	return slots
}

// isIndented reports whether the list that holds the item at a pointer is indented under its key.
// A new list follows that style.
func isIndented(root *yaml.Node, item string) bool {
	list, mapping := walk(root, path.Dir(item), nil), walk(root, path.Dir(path.Dir(item)), nil)
	return len(mapping.Content) > 0 && list.Column > mapping.Content[0].Column
}
