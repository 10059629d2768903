// Package yamllist reads the keys of a policy that hold a YAML list, and describes their problems to the user.
package yamllist

import (
	"errors"
	"fmt"
	"io"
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

// Describe rewords the YAML library's errors, which name Go types and may span lines.
// shapes maps each Go type to a description for the user. A type that is not in shapes is described as plain text.
func Describe(err error, shapes map[string]string) []string {
	messages := []string{strings.TrimPrefix(err.Error(), "yaml: ")}
	if typeError, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeError.Errors
	}
	described := make([]string, len(messages))
	for i, message := range messages {
		match := wrongType.FindStringSubmatch(message)
		switch {
		case match == nil:
			described[i] = fmt.Sprintf("is not valid YAML (%.200q); correct it", message)
		case shapes[match[2]] != "":
			described[i] = match[1] + " has the wrong kind of value; write " + shapes[match[2]]
		default:
			described[i] = match[1] + " has the wrong kind of value; write plain text"
		}
	}
	return described
}
