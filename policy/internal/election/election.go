// Package election describes how a program holds its Lease: under which name, as whom, and with which timers of its own.
package election

import (
	"path"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/timers"
)

// DriverName stands among a program's Lease names for the name of its CSI driver, with dashes for dots.
const DriverName = "{driver}"

// Facts are what a dialect says about its program's election. The zero value knows nothing.
type Facts struct {
	// Defaults are the timers that the program has when it is given none. Versions and commands may differ in them.
	Defaults []timers.Triple
	// Names are those of its Leases, in which * stands for any text. Prefix is how such a name starts, or is empty.
	Names  []string
	Prefix string
	// OtherLeases are the names of Leases that its Pod takes, and that are no election.
	OtherLeases []string
	// Holders are the forms of its holderIdentity, beside the Usual ones.
	Holders []Form
}

// NamesLease reports whether the program is known to have a Lease of that name.
func (f Facts) NamesLease(name string) bool {
	return f.Prefix != "" && strings.HasPrefix(name, f.Prefix) || matchesAny(f.Names, name)
}

// IsOtherLease reports whether a Lease of that name is known to be no election.
func (f Facts) IsOtherLease(name string) bool {
	return matchesAny(f.OtherLeases, name)
}

// NamesLeaseAfterDriver reports whether the program's Lease has just the name of its CSI driver.
func (f Facts) NamesLeaseAfterDriver() bool {
	return slices.Contains(f.Names, DriverName)
}

// HasForm reports whether the program writes its holderIdentity in a form that is not among the Usual ones.
func (f Facts) HasForm(form Form) bool {
	return slices.ContainsFunc(f.Holders, func(own Form) bool { return own.written == form.written })
}

// Known is what several dialects say together.
type Known struct {
	// Forms has each form of holder once.
	Forms []Form
	facts []Facts
}

// Collect puts the facts of several programs together.
func Collect(all []Facts) Known {
	k := Known{facts: all}
	for _, facts := range all {
		for _, form := range facts.Holders {
			if !(Facts{Holders: k.Forms}).HasForm(form) {
				k.Forms = append(k.Forms, form)
			}
		}
	}
	return k
}

// NamesLease reports whether any program is known to have a Lease of that name.
func (k Known) NamesLease(name string) bool {
	return slices.ContainsFunc(k.facts, func(f Facts) bool { return f.NamesLease(name) })
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
