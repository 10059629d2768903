package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// aliasBudget bounds the text that the aliases of one file stand for, so that work stays linear in the file's size.
type aliasBudget struct {
	limit, spent int
}

func newAliasBudget(fileSize int) *aliasBudget {
	const mib = 1 << 20
	return &aliasBudget{limit: min(max(10*fileSize/mib, 1), 64) * mib}
}

// spend charges for the aliases in a document without expanding any. It returns the alias that exceeds the budget, or nil.
func (b *aliasBudget) spend(root *yaml.Node) (exceeded *yaml.Node) {
	sizes := map[*yaml.Node]int{}
	var measure func(*yaml.Node) int
	measure = func(n *yaml.Node) int {
		if exceeded != nil {
			return 0
		}
		if n.Kind == yaml.AliasNode {
			// An anchor that is not yet measured holds its own alias, and so has no end.
			size, measured := sizes[n.Alias]
			b.spent += size
			if !measured || b.spent > b.limit {
				exceeded = n
			}
			return size
		}
		size := len(n.Value) + len(`"",`)
		for _, child := range n.Content {
			size += measure(child)
		}
		if n.Anchor != "" {
			sizes[n] = size
		}
		return size
	}
	measure(root)
	return exceeded
}

// inlineAliases replaces each alias of a changed node with the node's value, so that the change reaches nothing else.
func (e *editor) inlineAliases(n *yaml.Node, changed map[*yaml.Node]bool) error {
	if n.Kind == yaml.AliasNode && changed[n.Alias] {
		value, err := yaml.Marshal(flowCopy(n))
		e.replace(e.offset(n), e.offset(n)+len("*"+n.Value), strings.TrimSpace(string(value)))
		return err
	}
	for _, child := range n.Content {
		if err := e.inlineAliases(child, changed); err != nil {
			return err
		}
	}
	return nil
}

// flowCopy returns a tree that prints on one line, with no anchors, aliases or comments.
func flowCopy(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	c := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Style: n.Style}
	switch {
	case n.Kind != yaml.ScalarNode:
		c.Style |= yaml.FlowStyle
	case n.Tag == "!!null":
		c.Value = "null"
	case n.Tag == "!!merge":
		c.Tag = ""
	case n.Style&^yaml.TaggedStyle != 0 || n.Tag == "!!str" && strings.ContainsAny(n.Value, ",[]{}\n"):
		c.Style = n.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		c.Content = append(c.Content, flowCopy(child))
	}
	return c
}
