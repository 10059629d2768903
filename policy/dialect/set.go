package dialect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Set is a collection of dialects. It never changes once it is parsed, so it is safe for concurrent use.
type Set struct {
	byName  map[string]*Dialect
	byImage map[string][]*Dialect
	// broken maps each word in the parts of the file that could not be used to what is wrong with them.
	// Such a part can only describe a dialect whose name it holds, or an image whose last segment it holds.
	broken map[string]string
	// entries are the dialects as they were written.
	entries []Entry
	// next is asked after this set. It is nil for the built-in one.
	next *Set
}

func newSet(next *Set) *Set {
	return &Set{byName: map[string]*Dialect{}, byImage: map[string][]*Dialect{}, broken: map[string]string{}, next: next}
}

func (s *Set) add(d *Dialect) {
	s.byName[d.name] = d
	for _, image := range d.images {
		s.byImage[image] = append(s.byImage[image], d)
	}
}

var nameWord = regexp.MustCompile(`[a-z0-9._-]+`)

func (s *Set) markBroken(part, problem string) {
	for _, word := range nameWord.FindAllString(strings.ToLower(part), -1) {
		if s.broken[word] == "" {
			s.broken[word] = problem
		}
	}
}

// Named returns the dialect of that name.
func (s *Set) Named(name string) (*Dialect, *reason.Skip) {
	for set := s; set != nil; set = set.next {
		if d := set.byName[name]; d != nil {
			return d, nil
		}
		if problem := set.broken[name]; problem != "" && !isGeneric(name) {
			return nil, &reason.Skip{Reason: reason.InvalidPolicy, Message: problem}
		}
	}
	var names []string
	for set := s; set != nil; set = set.next {
		names = append(names, slices.Sorted(maps.Keys(set.byName))...)
	}
	advice := "write one of " + text.List(genericNames) + ", or add it to dialects.yaml in the cluster's policy"
	if nearest, ok := text.Nearest(name, names); ok {
		advice = "write " + text.Quote(nearest)
	}
	return nil, reason.Skipf(reason.UnknownDialect, "no dialect is named %s; %s", text.Quote(name), advice)
}

// TimerNames returns the timers that some dialect describes, sorted.
func (s *Set) TimerNames() []timers.Name {
	var names []timers.Name
	for set := s; set != nil; set = set.next {
		for _, d := range set.byName {
			names = slices.AppendSeq(names, maps.Keys(d.bindings))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
