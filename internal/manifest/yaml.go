package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// readYAML sets the document's value, as kubectl would read it, and returns its tree. A document of only comments has no tree.
func (d *document) readYAML() (*yaml.Node, error) {
	root, err := parseYAML(d.text)
	if err != nil {
		return nil, d.syntaxError()
	}
	if root == nil {
		return nil, nil
	}
	spentBefore := d.aliases.spent
	if alias := d.aliases.spend(root); alias != nil {
		return nil, d.errorAt(alias.Line, fmt.Sprintf("aliases expand the file by more than %d MiB; write the values out", d.aliases.limit>>20))
	}
	if d.aliases.spent-spentBefore > maxAliasedMiB<<20 {
		return nil, d.errorAt(root.Line, fmt.Sprintf("aliases expand this document by more than %d MiB; %s", maxAliasedMiB, splitIt))
	}
	d.value, err = kubeyaml.YAMLToJSON([]byte(d.text))
	if err != nil {
		return nil, d.errorAt(root.Line, fmt.Sprintf("this document has no JSON form (%.200q); correct it", err))
	}
	if _, isTooDeep := findTooDeep(d.value); isTooDeep {
		return nil, d.errorAt(root.Line, tooDeep)
	}
	return root, nil
}

// parseYAML reads to the end of the text. Asked for one document only, the library drops whatever is indented less
// than its first line.
func parseYAML(text string) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case root != nil:
			return nil, errors.New("a second document starts inside it")
		}
		root = document.Content[0]
	}
}

// yamlMeans reports whether kubectl would read text as the JSON value.
func yamlMeans(text string, value []byte) bool {
	var got, want any
	read, err := kubeyaml.YAMLToJSON([]byte(text))
	return errors.Join(err, json.Unmarshal(read, &got), json.Unmarshal(value, &want)) == nil && reflect.DeepEqual(got, want)
}

var (
	libraryError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// The library counts lines from 0 in these errors, and from 1 in the others.
	countsFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-'|',' or|<document start>)`)
	// In these errors the library names the line where the enclosing block starts. kubectl's library names the faulty line.
	namesTheBlock = regexp.MustCompile(`^did not find expected (key|'-')|tab character`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
)

// syntaxError describes why the document does not parse, at the line where its author should look.
func (d *document) syntaxError() error {
	// The library never names the first line, so one is added.
	_, err := parseYAML("\n" + d.text)
	match := libraryError.FindStringSubmatch(fmt.Sprint(err))
	if namesTheBlock.MatchString(match[2]) {
		if _, err := kubeyaml.YAMLToJSON([]byte("\n" + d.text)); err != nil {
			match = libraryError.FindStringSubmatch(err.Error())
		}
	}
	problem := match[2]
	line, _ := strconv.Atoi(match[1])
	if !countsFromZero.MatchString(problem) {
		line--
	}
	if match[1] == "" {
		at := strings.IndexFunc(d.text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
		if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
			at = strings.Index(d.text, "*"+anchor[1])
		}
		line = 1 + strings.Count(d.text[:max(at, 0)], "\n")
	}
	return d.errorAt(min(line, strings.Count(d.text, "\n")), fmt.Sprintf("this is not valid YAML (%.200s); correct it", problem))
}
