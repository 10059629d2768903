package dialect

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/internal/yamllist"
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
	nodes, problem := yamllist.Items(file, `start each dialect with "- name:"`)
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
		return e, yamllist.Describe(err, shapes)
	}
	e = e.withReason()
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

// shapes says in the user's terms what each Go type of an entry is. Any other takes one word or sentence.
var shapes = map[string]string{
	"dialect.Entry":                      "a dialect, with a name and timers",
	"dialect.TimerEntry":                 "a mapping, such as {flag: --lease}",
	"map[timers.Name]dialect.TimerEntry": "a mapping from each timer's name",
	"[]dialect.HarmEntry":                "a list, such as [{maxLease: 15s, effect: only the leader serves}]",
	"dialect.HarmEntry":                  "a mapping, such as {maxLease: 15s, effect: only the leader serves}",
	"dialect.RegistrationEntry":          `a mapping, such as {timeout: 15m, versions: ">=1.0.0 <1.15.0"}`,
	"dialect.ConfigEntry":                "a mapping, with a place and keys",
	"[]string":                           "a list, such as [one, two]",
	"bool":                               "true or false",
	"float64":                            "a number",
}
