package dialect

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/internal/text"
)

// maxFileSize is that of a whole policy. It keeps the parser's work small where that limit was bypassed.
const maxFileSize = 64 << 10

// Parse reads a dialects.yaml, and returns its dialects in front of the built-in ones, with every problem that it has.
// Each problem reads on from the name of the file, which is origin.
//
// The Set is of use even with problems: it answers InvalidPolicy for the programs that the broken part may describe.
func Parse(origin, file string) (*Set, []string) {
	s := newSet(Builtin())
	if len(file) > maxFileSize {
		problem := "is over 64 KiB; shorten it"
		s.markText(file, origin+" "+problem)
		return s, []string{problem}
	}
	_, problems := s.read(origin, file)
	return s, problems
}

// read adds the entries of a file to the set. It returns those that are valid, and the problems of the others.
func (s *Set) read(origin, file string) (valid []Entry, problems []string) {
	nodes, problem := entryNodes(file)
	if problem != "" {
		s.markText(file, origin+" "+problem)
		return nil, []string{problem}
	}
	for _, node := range nodes {
		e, found := s.readEntry(node)
		if len(found) == 0 {
			valid = append(valid, e)
			continue
		}
		s.markEntry(node, origin+" "+found[0])
		problems = append(problems, found...)
	}
	return valid, problems
}

// readEntry adds one entry to the set, unless it has problems.
func (s *Set) readEntry(node *yaml.Node) (Entry, []string) {
	var e Entry
	if err := node.Decode(&e); err != nil {
		return e, describe(err)
	}
	d, found := e.compile()
	if s.byName[e.Name] != nil || isGeneric(e.Name) {
		found.addf("its name is taken; choose another")
	}
	if len(found) == 0 {
		d.takesCatalogHarm = s.next != nil && e.Harm == nil
		s.add(d, e.Images...)
	}
	for i, problem := range found {
		found[i] = fmt.Sprintf("line %d, dialect %s: %s", node.Line, text.Quote(e.Name), problem)
	}
	return e, found
}

// entryNodes returns the list items of every YAML document in the file, or else what is wrong with it.
func entryNodes(file string) ([]*yaml.Node, string) {
	var nodes []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(file))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nodes, ""
		} else if err != nil {
			return nil, describe(err)[0]
		}
		switch root := document.Content[0]; {
		case root.Kind == yaml.SequenceNode:
			nodes = append(nodes, root.Content...)
		case root.Tag != "!!null":
			return nil, fmt.Sprintf(`line %d is not a list; start each dialect with "- name:"`, root.Line)
		}
	}
}

var (
	wrongType = regexp.MustCompile(`(?s)^(line \d+): cannot unmarshal .* into (\S+)$`)
	// shapes says in the user's terms what each Go type of an entry is. Any other takes one word or sentence.
	shapes = map[string]string{
		"dialect.Entry":                      "a dialect, with a name and timers",
		"dialect.TimerEntry":                 "a mapping, such as {flag: --lease}",
		"map[timers.Name]dialect.TimerEntry": "a mapping from each timer's name",
		"[]dialect.HarmEntry":                "a list, such as [{maxLease: 15s, effect: only the leader serves}]",
		"dialect.HarmEntry":                  "a mapping, such as {maxLease: 15s, effect: only the leader serves}",
		"[]string":                           "a list, such as [one, two]",
		"bool":                               "true or false",
		"float64":                            "a number",
	}
)

// describe rewords the YAML library's errors, which name Go types and may span lines.
func describe(err error) []string {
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
