package dialect

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An invalid part of dialects.yaml may have been written to correct the catalog, so the catalog must not be used for the
// programs that the part describes. This file works out which dialect names and images such a part may refer to.

// pathWord matches a dialect's name, or a part of an image reference that has no colon in it.
var pathWord = regexp.MustCompile(`[a-z0-9][a-z0-9._/-]*[a-z0-9]|[a-z0-9]`)

// recordBrokenWords records a problem under each word of a text, unless the word has a problem already.
func recordBrokenWords(broken map[string]string, text, problem string) {
	for _, word := range pathWord.FindAllString(strings.ToLower(text), -1) {
		if broken[word] == "" {
			broken[word] = problem
		}
	}
}

// recordBrokenText records a problem for text that cannot be parsed into fields. Any of its words may be a name or an image.
func (s *Set) recordBrokenText(text, problem string) {
	recordBrokenWords(s.brokenNames, text, problem)
	recordBrokenWords(s.brokenImages, text, problem)
}

// recordBrokenEntry records a problem under the name and the images of an invalid entry. An unknown field may be a misspelling
// of name or images, so its value can count too.
func (s *Set) recordBrokenEntry(node *yaml.Node, problem string) {
	var fields map[string]yaml.Node
	if node.Decode(&fields) != nil {
		s.recordBrokenText(wordsOf(node), problem)
		return
	}
	_, hasName := fields["name"]
	_, hasImages := fields["images"]
	for field, value := range fields {
		isUnknown := !slices.Contains(entryFields, field)
		mayBeName := isUnknown && !hasName
		mayBeImages := isUnknown && (!hasImages || strings.HasPrefix(strings.ToLower(field), "image"))
		if field == "name" || mayBeName {
			recordBrokenWords(s.brokenNames, wordsOf(&value), problem)
		}
		if field == "images" || mayBeImages {
			recordBrokenImages(s.brokenImages, wordsOf(&value), problem)
		}
	}
}

// recordBrokenImages is like recordBrokenWords, but does not take a host, a tag or a digest for an image of its own.
func recordBrokenImages(broken map[string]string, images, problem string) {
	for image := range strings.FieldsFuncSeq(images, func(r rune) bool { return r == ' ' || r == ',' }) {
		image, _, _ = strings.Cut(image, "@")
		if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
			image = image[:colon]
		}
		// An image whose registry has a port is recorded from the port on, so that the host is not taken for an image.
		recordBrokenWords(broken, image[strings.Index(image, ":")+1:], problem)
	}
}

// wordsOf returns every scalar in a node, with spaces between them. It follows each alias once.
func wordsOf(node *yaml.Node) string {
	var words []string
	seen := map[*yaml.Node]bool{}
	for pending := []*yaml.Node{node}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		switch {
		case seen[n]:
			continue
		case n.Kind == yaml.AliasNode:
			pending = append(pending, n.Alias)
		default:
			seen[n] = true
			words = append(words, n.Value)
			pending = append(pending, n.Content...)
		}
	}
	return strings.Join(words, " ")
}

// brokenImage returns the problem of the invalid part that may describe an image with this suffix, or "".
func (s *Set) brokenImage(suffix string) string {
	// No recorded word has a colon, so an image whose registry has a port is looked up from the port on.
	return s.brokenImages[suffix[strings.Index(suffix, ":")+1:]]
}
