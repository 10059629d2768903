package manifest

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"k8s.io/utils/lru"
	kubeyaml "sigs.k8s.io/yaml"
)

// toJSON returns what kubectl reads a document as. kubectl's library would parse the text a second time, which takes
// several times as long as the first. So an ordinary document is written from its tree, and only the rest go to the library.
func toJSON(text string, root *yaml.Node) ([]byte, error) {
	// The tree does not show every tag, and each starts with this.
	if !strings.Contains(text, "!") {
		if value, isOrdinary := appendJSON(make([]byte, 0, len(text)), root); isOrdinary {
			return value, nil
		}
	}
	return kubeyaml.YAMLToJSON([]byte(text))
}

// appendJSON reports false for a tree that has an alias, or a key that is repeated or is not text.
func appendJSON(out []byte, n *yaml.Node) (_ []byte, isOrdinary bool) {
	switch {
	case n.Kind == yaml.ScalarNode:
		return appendScalar(out, n)
	case n.Kind == yaml.MappingNode:
		return appendMapping(out, n)
	case n.Kind != yaml.SequenceNode:
		return nil, false
	}
	out = append(out, '[')
	for i, item := range n.Content {
		if i > 0 {
			out = append(out, ',')
		}
		if out, isOrdinary = appendJSON(out, item); !isOrdinary {
			return nil, false
		}
	}
	return append(out, ']'), true
}

// appendMapping sorts the keys, as kubectl's library does.
func appendMapping(out []byte, n *yaml.Node) (_ []byte, isOrdinary bool) {
	pairs := slices.Collect(slices.Chunk(n.Content, 2))
	slices.SortFunc(pairs, func(a, b []*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
	out = append(out, '{')
	for i, pair := range pairs {
		if i > 0 {
			out = append(out, ',')
		}
		key, keyStart := pair[0], len(out)
		isRepeated := i > 0 && key.Value == pairs[i-1][0].Value
		if out, isOrdinary = appendJSON(out, key); !isOrdinary || isRepeated || out[keyStart] != '"' || key.Value == "<<" {
			return nil, false
		}
		if out, isOrdinary = appendJSON(append(out, ':'), pair[1]); !isOrdinary {
			return nil, false
		}
	}
	return append(out, '}'), true
}

// mayNotBeText reports whether YAML 1.1 could take an unquoted word for null, a boolean, a number or a date.
func mayNotBeText(word string) bool {
	if unsigned := strings.TrimLeft(word, "-+_"); unsigned != "" && strings.ContainsRune(".0123456789", rune(unsigned[0])) {
		return true
	}
	return len(word) <= len("false") && slices.Contains(specialWords, strings.ToLower(word))
}

var specialWords = []string{"", "~", "null", "y", "yes", "n", "no", "true", "false", "on", "off"}

func appendScalar(out []byte, n *yaml.Node) (_ []byte, isOrdinary bool) {
	if isQuoted := n.Style != 0; isQuoted || !mayNotBeText(n.Value) {
		out, err := jsontext.AppendQuote(out, n.Value)
		return out, err == nil
	}
	// Alone in a list, such a word would be read as a key, or as several items.
	if strings.HasSuffix(n.Value, ":") || strings.Contains(n.Value, "\n") {
		return nil, false
	}
	value, err := remembered(recentWords, "- "+n.Value, kubeyaml.YAMLToJSON)
	if err != nil {
		return nil, false
	}
	return append(out, strings.TrimSuffix(strings.TrimPrefix(value, "["), "]")...), true
}

// Manifests repeat the same few numbers and flags, and the library is slow to start for each.
var recentWords, recentLists = lru.New(1024), lru.New(1024)

func remembered(recent *lru.Cache, text string, convert func([]byte) ([]byte, error)) (string, error) {
	if converted, isKnown := recent.Get(text); isKnown {
		return converted.(string), nil
	}
	converted, err := convert([]byte(text))
	if err == nil {
		recent.Add(text, string(converted))
	}
	return string(converted), err
}
