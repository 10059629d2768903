package dialect

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A broken part of dialects.yaml may have been written to correct the catalog, so the catalog must not answer for the
// programs that it describes. This file works out which those are.

// pathWord matches a dialect's name, or an image's path up to its tag or from its port on.
var pathWord = regexp.MustCompile(`[a-z0-9][a-z0-9._/-]*[a-z0-9]|[a-z0-9]`)

// markWords records a problem under each word of a text, unless the word has one already.
func markWords(broken map[string]string, text, problem string) {
	for _, word := range pathWord.FindAllString(strings.ToLower(text), -1) {
		if broken[word] == "" {
			broken[word] = problem
		}
	}
}

// markText is for a part that cannot be taken apart into fields. Any of its words may be a name or an image.
func (s *Set) markText(text, problem string) {
	markWords(s.brokenNames, text, problem)
	markWords(s.brokenImages, text, problem)
}

// markEntry spoils the name and the images of an entry. A field that is not known may be either of them, misspelt.
func (s *Set) markEntry(node *yaml.Node, problem string) {
	var fields map[string]yaml.Node
	if node.Decode(&fields) != nil {
		s.markText(wordsOf(node), problem)
		return
	}
	_, hasName := fields["name"]
	_, hasImages := fields["images"]
	for field, value := range fields {
		isUnknown := !slices.Contains(entryFields, field)
		if field == "name" || isUnknown && !hasName {
			markWords(s.brokenNames, wordsOf(&value), problem)
		}
		if field == "images" || isUnknown && (!hasImages || strings.HasPrefix(strings.ToLower(field), "image")) {
			markImages(s.brokenImages, wordsOf(&value), problem)
		}
	}
}

// markImages is like markWords, but does not take a host, a tag or a digest for an image of its own.
func markImages(broken map[string]string, images, problem string) {
	for image := range strings.FieldsFuncSeq(images, func(r rune) bool { return r == ' ' || r == ',' }) {
		image, _, _ = strings.Cut(image, "@")
		if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
			image = image[:colon]
		}
		// A registry with a port is known by the port, and its host is no image.
		markWords(broken, image[strings.Index(image, ":")+1:], problem)
	}
}

// wordsOf returns every scalar in a node, with spaces between them. It follows each alias once.
func wordsOf(node *yaml.Node) string {
	var words []string
	seen := map[*yaml.Node]bool{}
	for pending := []*yaml.Node{node}; len(pending) > 0; pending = pending[1:] {
		switch n := pending[0]; {
		case seen[n]:
		case n.Kind == yaml.AliasNode:
			pending = append(pending, n.Alias)
		default:
			seen[n] = true
			words, pending = append(words, n.Value), append(pending, n.Content...)
		}
	}
	return strings.Join(words, " ")
}

// brokenImage returns the problem of the part that may describe an image with this suffix, or "".
func (s *Set) brokenImage(suffix string) string {
	// No word has a colon, so a registry with a port is known by the port.
	return s.brokenImages[suffix[strings.Index(suffix, ":")+1:]]
}
