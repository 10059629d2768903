package manifest

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// walk returns the node at a JSON pointer, or nil. Unless seen is nil, it records there each node that it passes.
func walk(n *yaml.Node, pointer string, seen map[*yaml.Node]bool) *yaml.Node {
	n = visit(n, seen)
	for step := range strings.FieldsFuncSeq(pointer, func(r rune) bool { return r == '/' }) {
		if n == nil {
			break
		}
		if i, err := strconv.Atoi(step); err == nil && n.Kind == yaml.SequenceNode && i < len(n.Content) {
			n = visit(n.Content[i], seen)
		} else {
			n = lookUp(n, step, seen)
		}
	}
	return n
}

// visit returns the node, or for an alias the node that it stands for. Unless seen is nil, it records the result there.
func visit(n *yaml.Node, seen map[*yaml.Node]bool) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n != nil && seen != nil {
		seen[n] = true
	}
	return n
}

// lookUp returns a key's value as kubectl reads it. If the mapping has or merges in the key twice, the last value counts.
func lookUp(mapping *yaml.Node, key string, seen map[*yaml.Node]bool) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		k, value := mapping.Content[i], mapping.Content[i+1]
		if k.Value == key {
			return visit(value, seen)
		}
		if k.Tag != "!!merge" {
			continue
		}
		merged := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			merged = visit(value, seen).Content
		}
		for _, from := range merged {
			if found := lookUp(visit(from, nil), key, seen); found != nil {
				visit(from, seen)
				return found
			}
		}
	}
	return nil
}

// ownKey returns the index of a key's last occurrence in a mapping's content, or -1. It ignores merged keys.
func ownKey(mapping *yaml.Node, key string) int {
	for i, n := range slices.Backward(mapping.Content) {
		if i%2 == 0 && n.Value == key {
			return i
		}
	}
	return -1
}

// descend calls f for a node and for everything that is written inside it.
func descend(n *yaml.Node, f func(*yaml.Node)) {
	f(n)
	for _, child := range n.Content {
		descend(child, f)
	}
}

func isFlow(n *yaml.Node) bool {
	return n.Style&yaml.FlowStyle != 0
}
