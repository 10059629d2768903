package dialect

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Set is a collection of dialects. It never changes once it is parsed, so it is safe for concurrent use.
type Set struct {
	byName  map[string]*Dialect
	byImage map[string][]*Dialect
	// byCommand has the dialects that match a command in any image.
	byCommand []*Dialect
	// brokenImages and brokenNames hold the images and the dialect names that an invalid part of the file may describe.
	// Each maps to the problem of that part.
	brokenImages, brokenNames map[string]string
	// registration comes from the first entry with a registration field.
	registration *Registration
	// next is the set to search when this set has no match. It is nil for the built-in set.
	next *Set
	// elections is computed on first use, because the webhook never needs it.
	elections func() election.Known
}

func newSet(next *Set) *Set {
	s := &Set{
		byName: map[string]*Dialect{}, byImage: map[string][]*Dialect{},
		brokenImages: map[string]string{}, brokenNames: map[string]string{},
		next: next,
	}
	s.elections = sync.OnceValue(s.collectElections)
	return s
}

func (s *Set) add(d *Dialect) {
	s.byName[d.name] = d
	s.registration = cmp.Or(s.registration, d.registration)
	if len(d.command) > 0 {
		s.byCommand = append(s.byCommand, d)
	}
	for _, image := range d.images {
		s.byImage[image] = append(s.byImage[image], d)
	}
}

// Named returns the dialect of that name.
func (s *Set) Named(name string) (*Dialect, *reason.Skip) {
	for set := s; set != nil; set = set.next {
		if d := set.byName[name]; d != nil {
			return d, nil
		}
		if problem := set.brokenNames[name]; problem != "" && !isGeneric(name) {
			return nil, &reason.Skip{Reason: reason.InvalidPolicy, Message: problem}
		}
	}
	advice := "write one of " + text.List(genericNames) + ", or add it to dialects.yaml in the cluster's policy"
	if nearest, ok := s.NearestName(name); ok {
		advice = "write " + text.Quote(nearest)
	}
	return nil, reason.Skipf(reason.UnknownDialect, "no dialect is named %s; %s", text.Quote(name), advice)
}

// NearestName returns the dialect's name that a misspelt name most likely stands for.
func (s *Set) NearestName(name string) (nearest string, ok bool) {
	var names []string
	for set := s; set != nil; set = set.next {
		names = append(names, slices.Sorted(maps.Keys(set.byName))...)
	}
	return text.Nearest(name, names)
}

// TimerNames returns the timers that some program takes, sorted.
func (s *Set) TimerNames() []timers.Name {
	names := []timers.Name{timers.DeadConnection}
	for set := s; set != nil; set = set.next {
		for _, d := range set.byName {
			names = slices.AppendSeq(names, maps.Keys(d.bindings))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ProgramNames maps each name that a rule may use to the program that it stands for.
func (s *Set) ProgramNames() map[string]string {
	names := map[string]string{}
	if s.next != nil {
		names = s.next.ProgramNames()
	}
	for name, d := range s.byName {
		if d.program != "" {
			names[name] = d.program
			names[d.program] = d.program
		}
	}
	return names
}

// TakesTimers reports whether any dialect of a program that matches the pattern has timers to set.
func (s *Set) TakesTimers(pattern string, withDeadConnection bool) bool {
	for set := s; set != nil; set = set.next {
		for _, d := range set.byName {
			takesAny := !d.takesNoTimers() || (withDeadConnection && d.TakesDeadConnection())
			if takesAny && d.program != "" && text.MatchesAny([]string{pattern}, d.program) {
				return true
			}
		}
	}
	return false
}
