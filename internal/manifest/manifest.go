// Package manifest finds the Kubernetes objects in YAML and JSON files, and prints the files again with patches applied.
// It reads a document as kubectl does, and changes only the text that a patch is about.
package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"gomodules.xyz/jsonpatch/v2"
)

// Stream is the documents of some files, in order.
type Stream struct {
	// Objects has the items of a List in place of the List.
	Objects   []*Object
	documents []*document
	// jsonSize is the size of all the documents as JSON.
	jsonSize int
}

// document is one YAML document, or one JSON value.
type document struct {
	file string
	// line is where text starts in the file, counting from 1.
	line   int
	text   string
	isJSON bool
	// opensFile is set where the file starts with this document's "---".
	opensFile bool
	// jsonErr says why text that starts like JSON is not JSON.
	jsonErr error
	// aliases is shared by the documents of a file.
	aliases *aliasBudget
	// value is what the text means, as JSON.
	value []byte
	patch []jsonpatch.Operation
}

// errorAt returns an error for a line of the document, counting from 1.
func (d *document) errorAt(line int, problem string) error {
	return fmt.Errorf("%s:%d: %s", d.file, d.line+line-1, problem)
}

// Parse reads every document of the files. Its error names the file and the line.
func Parse(files ...File) (*Stream, error) {
	s := &Stream{}
	// Splitting is quick, so input that is too large is refused before any of it is parsed.
	for _, file := range files {
		aliases := newAliasBudget(len(file.Text))
		for d := range split(file) {
			d.aliases = aliases
			if err := s.addDocuments(d); err != nil {
				return nil, err
			}
		}
	}
	for _, d := range s.documents {
		if err := s.parse(d); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// addDocuments adds a YAML document, or each JSON value of its text.
func (s *Stream) addDocuments(d *document) error {
	if offset, isTooDeep := findTooDeep([]byte(d.text)); isTooDeep {
		return d.errorAt(1+strings.Count(d.text[:offset], "\n"), tooDeep)
	}
	var parts []*document
	parts, d.jsonErr = d.splitJSON()
	if parts == nil {
		parts = []*document{d}
	}
	for _, part := range parts {
		if len(s.documents) == maxObjects {
			return part.errorAt(1, tooManyObjects)
		}
		if err := part.checkSize(); err != nil {
			return cmp.Or(d.jsonErr, err)
		}
		s.documents = append(s.documents, part)
	}
	return nil
}

// parse adds the objects of a document.
func (s *Stream) parse(d *document) (err error) {
	// root is the tree of a YAML document, and gives the objects' lines.
	var root *yaml.Node
	if !d.isJSON {
		// Text that starts like JSON may still be YAML. If it is neither, its author meant JSON.
		if root, err = d.readYAML(); err != nil {
			return cmp.Or(d.jsonErr, err)
		}
	}
	if s.jsonSize += len(d.value); s.jsonSize > maxJSONMiB<<20 {
		return d.errorAt(1, fmt.Sprintf("the input comes to over %d MiB as JSON; pass less at a time", maxJSONMiB))
	}
	return s.addObject(&Object{document: d, line: 1, value: d.value}, root, 0)
}

// Print returns the documents with their patches applied. Empty documents are left out.
func (s *Stream) Print() (string, error) {
	hasYAML := slices.ContainsFunc(s.documents, func(d *document) bool { return !d.isJSON })
	var out strings.Builder
	for i, d := range s.documents {
		text, err := d.patched()
		if err != nil {
			return "", err
		}
		// kubectl takes a stream that starts with a brace for JSON throughout.
		looksLikeJSON := len(s.documents) > 1 && strings.HasPrefix(strings.TrimSpace(text), "{")
		if hasYAML && (i > 0 || d.opensFile || looksLikeJSON) {
			out.WriteString("---\n")
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (d *document) patched() (string, error) {
	if len(d.patch) == 0 {
		return d.text, nil
	}
	want, err := applyPatch(d.value, d.patch)
	if err != nil {
		return "", d.errorAt(1, fmt.Sprintf("the timers could not be written (%v); report it as a bug, with this document", err))
	}
	if d.isJSON {
		return indentLike(d.text, want)
	}
	// The result is read again, so that a layout which the editor misjudged is an error and never a wrong manifest.
	text, err := editYAML(d.text, d.patch)
	if err != nil || !yamlMeans(text, want) {
		return "", d.errorAt(1, "the timers cannot be written without disturbing the document that starts here; "+
			"write its containers' command, args and env as plain lists, one item a line")
	}
	return text, nil
}
