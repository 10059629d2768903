// Package manifest finds the Kubernetes objects in YAML and JSON files, and prints the files again with patches applied.
// It reads a document as kubectl does, and changes only the text that a patch is about.
package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
)

// Stream is the documents of some files, in order.
type Stream struct {
	// Objects has the items of a List in place of the List.
	Objects   []*Object
	documents []*document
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
	for _, file := range files {
		aliases := newAliasBudget(len(file.Text))
		for _, d := range split(file) {
			if err := s.add(d, aliases); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *Stream) add(d *document, aliases *aliasBudget) error {
	if offset, isTooDeep := findTooDeep([]byte(d.text)); isTooDeep {
		return d.errorAt(1+strings.Count(d.text[:offset], "\n"), tooDeep)
	}
	values, jsonErr := d.splitJSON()
	if values != nil {
		for _, value := range values {
			if err := s.addObjects(value, nil); err != nil {
				return err
			}
		}
		return nil
	}
	// Text that starts like JSON may still be YAML. If it is neither, its author meant JSON.
	root, err := d.readYAML(aliases)
	if err != nil {
		return cmp.Or(jsonErr, err)
	}
	return s.addObjects(d, root)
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
