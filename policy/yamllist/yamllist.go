// Package yamllist reads the keys of a policy that hold a YAML list, and describes their problems to the user.
package yamllist

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Items returns the list items of every YAML document in a file, or else what is wrong with it.
// advice says how to start an item.
func Items(file, advice string) ([]*yaml.Node, string) {
	var nodes []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(file))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nodes, ""
		}
		if err != nil {
			return nil, Describe(err, nil)[0]
		}
		root := document.Content[0]
		switch {
		case root.Kind == yaml.SequenceNode:
			nodes = append(nodes, root.Content...)
		case root.Tag != "!!null":
			return nil, fmt.Sprintf("line %d is not a list; %s", root.Line, advice)
		}
	}
}

var wrongType = regexp.MustCompile(`(?s)^(line \d+): cannot unmarshal .* into (\S+)$`)

// Shapes describes Go types in the user's terms. A type that is not listed is described as plain text.
type Shapes map[reflect.Type]string

// named returns the description of the type that an error of the YAML library names.
func (s Shapes) named(name string) string {
	for goType, description := range s {
		if goType.String() == name {
			return description
		}
	}
	return "plain text"
}

// Describe rewords the YAML library's errors, which name Go types and may span lines.
func Describe(err error, shapes Shapes) []string {
	messages := []string{strings.TrimPrefix(err.Error(), "yaml: ")}
	if typeError, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeError.Errors
	}
	described := make([]string, len(messages))
	for i, message := range messages {
		if match := wrongType.FindStringSubmatch(message); match != nil {
			described[i] = match[1] + " has the wrong kind of value; write " + shapes.named(match[2])
		} else {
			described[i] = fmt.Sprintf("is not valid YAML (%.200q); correct it", message)
		}
	}
	return described
}
