// Package manifest finds the Kubernetes objects in YAML and JSON files, and prints the files again with patches applied.
// It reads a document as kubectl does, and changes only the text that a patch is about.
package manifest

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Stream is the documents of some files, in order.
type Stream struct {
	// Objects has the items of a List in place of the List.
	Objects   []*Object
	documents []*document
}

// document is one YAML document, one JSON value, or one piece of a YAML List.
type document struct {
	file string
	// line is where text starts in the file, counting from 1.
	line   int
	text   string
	isJSON bool
	// opensFile is set where the file starts with this document's "---".
	opensFile bool
	// pieces stand in for a List that could be split.
	pieces []*document
	// continues is set on each piece of a List but the first. Of those, an item is a YAML list with one item.
	continues, isItem bool
	listKind          schema.GroupKind
	// value is what the text means, as JSON. firstLine is the line of the text at which that starts, counting from 1.
	value     []byte
	firstLine int
	patch     []jsonpatch.Operation
	// printed is the text with the patch applied, unless printErr says why that failed.
	printed  string
	printErr error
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
		documents := split(file)
		forEach(documents, func(d *document) {
			if d.pieces = d.splitList(); d.pieces == nil {
				d.readAhead()
			}
		})
		for _, d := range documents {
			if err := s.add(d, aliases); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// forEach works on as many documents at once as there are processors.
func forEach(documents []*document, work func(*document)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(documents); i = int(next.Add(1)) - 1 {
				work(documents[i])
			}
		})
	}
	workers.Wait()
}

// addPieces adds a List that splitList has read.
func (s *Stream) addPieces(pieces []*document) error {
	s.documents = append(s.documents, pieces...)
	for _, d := range pieces {
		if !d.isItem {
			continue
		}
		item := &Object{Kind: itemKindOf(d.listKind), document: d, pointer: "/0", line: d.firstLine, value: d.value[1 : len(d.value)-1]}
		if err := s.addObject(item, walk(d.treeOfLists(), "/0", nil), 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) add(d *document, aliases *aliasBudget) error {
	if d.pieces != nil {
		return s.addPieces(d.pieces)
	}
	if d.value != nil {
		return s.addObjects(d, d.treeOfLists())
	}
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
	root, err := d.readYAML(aliases)
	if err != nil {
		return cmp.Or(jsonErr, err)
	}
	return s.addObjects(d, root)
}

// Print returns the documents with their patches applied. Empty ones are left out.
func (s *Stream) Print() (string, error) {
	isYAML := slices.ContainsFunc(s.documents, func(d *document) bool { return !d.isJSON })
	forEach(s.documents, func(d *document) { d.printed, d.printErr = d.patched() })
	isOneDocument := !slices.ContainsFunc(s.documents[min(1, len(s.documents)):], func(d *document) bool { return !d.continues })
	var texts []string
	for i, d := range s.documents {
		if d.printErr != nil {
			return "", d.printErr
		}
		// kubectl takes a stream that starts with a brace for JSON throughout.
		looksLikeJSON := !isOneDocument && strings.HasPrefix(strings.TrimSpace(d.printed), "{")
		if isYAML && !d.continues && (i > 0 || d.opensFile || looksLikeJSON) {
			texts = append(texts, "---\n")
		}
		texts = append(texts, d.printed)
	}
	return strings.Join(texts, ""), nil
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
