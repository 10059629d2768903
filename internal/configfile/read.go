package configfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
)

// Any tenant can write a config file. These limits are far above those of real programs.
const (
	maxConfigKiB   = 256
	maxConfigDepth = 100
)

// ErrLimit is wrapped by the error for a config that is past a limit.
var ErrLimit = errors.New("which is more than leasetune reads")

// Read returns the timers that a file sets, in a time that is linear in its size.
// The error has no subject, and none of the file's text: the caller puts the file's name in front of it.
func Read(config *dialect.ConfigEntry, file string) (timers.Values, error) {
	values := timers.Values{}
	mentions := func(key string) bool {
		_, name := config.Split(key)
		return strings.Contains(file, name)
	}
	// A container also mounts files that are not YAML.
	if !slices.ContainsFunc(config.Keys, mentions) {
		return values, nil
	}
	root, err := parseConfig(file)
	if err != nil {
		return nil, err
	}
	for i, timer := range timers.TripleNames() {
		key := config.Keys[i]
		parents, name := config.Split(key)
		node := root
		for _, step := range append(parents, name) {
			var isMapping bool
			node, isMapping = valueIn(node, step, map[*yaml.Node]bool{})
			if !isMapping {
				return nil, fmt.Errorf("has something other than a mapping, or a key twice, on the way to %s", key)
			}
		}
		if node == nil {
			continue
		}
		value, ok := config.Parse(node.Value)
		if !ok {
			return nil, fmt.Errorf("has a value of %s that is not written as in the lines that leasetune audit prints", key)
		}
		values[timer] = value
	}
	return values, nil
}

// parseConfig returns the tree of a file's first document, or nil if that is empty. Aliases are not expanded.
func parseConfig(file string) (*yaml.Node, error) {
	if len(file) > maxConfigKiB<<10 {
		return nil, fmt.Errorf("has over %d KiB, %w", maxConfigKiB, ErrLimit)
	}
	var document yaml.Node
	switch err := yaml.Unmarshal([]byte(file), &document); {
	// The library has a limit of its own, and no type for its error.
	case err != nil && strings.Contains(err.Error(), "exceeded max depth"), depthOf(&document) > maxConfigDepth:
		return nil, fmt.Errorf("is nested over %d deep, %w", maxConfigDepth, ErrLimit)
	case err != nil:
		return nil, errors.New("is not valid YAML")
	case len(document.Content) == 0:
		return nil, nil
	}
	return document.Content[0], nil
}

// depthOf counts the mappings and lists on the longest path through a tree.
func depthOf(n *yaml.Node) (depth int) {
	for _, child := range n.Content {
		depth = max(depth, depthOf(child))
	}
	if n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode {
		depth++
	}
	return depth
}

// valueIn returns the value of a key, or nil. It reports false if the node is neither a mapping nor empty, or has the key twice.
// The library's own decoder would compare each key with every other. visited keeps a mapping from being merged in twice.
func valueIn(mapping *yaml.Node, key string, visited map[*yaml.Node]bool) (value *yaml.Node, isMapping bool) {
	if mapping == nil || visited[mapping] || mapping.Tag == "!!null" {
		return nil, true
	}
	if mapping.Kind != yaml.MappingNode {
		return nil, false
	}
	visited[mapping] = true
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch k := resolved(pair[0]); {
		case k.Value == key && value != nil:
			return nil, false
		case k.Value == key:
			value = resolved(pair[1])
		case k.Tag == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			merged = append(merged, pair[1].Content...)
		case k.Tag == "!!merge":
			merged = append(merged, pair[1])
		}
	}
	isMapping = true
	for i := 0; i < len(merged) && value == nil && isMapping; i++ {
		value, isMapping = valueIn(resolved(merged[i]), key, visited)
	}
	return value, isMapping
}

// resolved returns the node that an alias stands for, or any other node itself.
func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
