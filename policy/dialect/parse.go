package dialect

import (
	"fmt"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/policy/yamllist"
)

// maxFileSize equals the size limit of a whole policy. It bounds the YAML parser's work on a policy that exceeds the
// limit.
const maxFileSize = 64 << 10

// Parse reads a dialects.yaml, and returns its dialects in front of the built-in ones, with every problem that it has.
// The caller puts the file's name in front of each problem. origin is the file's name in the skips that the Set returns.
//
// The Set is usable even with problems: it returns InvalidPolicy for the programs that an invalid part may describe.
func Parse(origin, file string) (*Set, []string) {
	s := newSet(Builtin())
	if len(file) > maxFileSize {
		problem := "is over 64 KiB; shorten it"
		s.recordBrokenText(file, origin+" "+problem)
		return s, []string{problem}
	}
	_, problems := s.read(origin, file)
	return s, problems
}

// read adds the entries of a file to the set. It returns the valid entries, and the problems of the invalid entries.
func (s *Set) read(origin, file string) (valid []Entry, problems []string) {
	nodes, problem := yamllist.Items(file, `start each dialect with "- name:"`)
	if problem != "" {
		s.recordBrokenText(file, origin+" "+problem)
		return nil, []string{problem}
	}
	for _, node := range nodes {
		e, found := s.readEntry(node)
		if len(found) == 0 {
			valid = append(valid, e)
			continue
		}
		s.recordBrokenEntry(node, origin+" "+found[0])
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
	e = e.withNotConfigurable()
	d, found := e.compile()
	if s.byName[e.Name] != nil || isGeneric(e.Name) {
		found.Addf("its name is taken; choose another")
	}
	if len(found) == 0 {
		isUserDialect := s.next != nil
		d.inheritsCatalogHarm = isUserDialect && e.Harm == nil
		if e.Fixed && !isUserDialect {
			d.withGainedFlags = d.speakingEachGeneric()
		}
		s.add(d)
	}
	for i, problem := range found {
		found[i] = fmt.Sprintf("line %d, dialect %s: %s", node.Line, text.Quote(e.Name), problem)
	}
	return e, found
}

// shapes describes each Go type of an entry in the user's terms.
var shapes = yamllist.Shapes{
	reflect.TypeFor[Entry]():                      "a dialect, with a name and timers",
	reflect.TypeFor[TimerEntry]():                 "a mapping, such as {flag: --lease}",
	reflect.TypeFor[map[timers.Name]TimerEntry](): "a mapping from each timer's name",
	reflect.TypeFor[[]HarmEntry]():                "a list, such as [{maxLease: 15s, effect: only the leader serves}]",
	reflect.TypeFor[HarmEntry]():                  "a mapping, such as {maxLease: 15s, effect: only the leader serves}",
	reflect.TypeFor[[]lockEntry]():                `a list, such as [{kind: configmapsleases, versions: "<2.0.0"}]`,
	reflect.TypeFor[lockEntry]():                  `a mapping, such as {kind: configmapsleases, versions: "<2.0.0"}`,
	reflect.TypeFor[[]outageEntry]():              "a list, such as [{requestTimeout: none, onLoss: exits}]",
	reflect.TypeFor[outageEntry]():                "a mapping, such as {requestTimeout: none, onLoss: exits}",
	reflect.TypeFor[RegistrationEntry]():          `a mapping, such as {timeout: 15m, versions: ">=1.0.0 <1.15.0"}`,
	reflect.TypeFor[ConfigEntry]():                "a mapping, with a place and keys",
	reflect.TypeFor[[]string]():                   "a list, such as [one, two]",
	reflect.TypeFor[bool]():                       "true or false",
	reflect.TypeFor[float64]():                    "a number",
}
