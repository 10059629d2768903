// Package election describes how a program holds its Lease: the Lease's name, the holderIdentity, the default timers,
// the elector, the kind of lock, and what an outage does to it.
//
// It is also the one model of timers. Behavior.Guarantees says what timers guarantee to a program, and Fit chooses the
// timers with which a program meets a goal.
package election

import (
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// DriverName is a placeholder in Facts.Names for the name of the program's CSI driver, with dashes for dots.
const DriverName = "{driver}"

// Facts are what a dialect says about its program's election. The zero value means that nothing is known.
type Facts struct {
	// Defaults are the timers that the program has when it is given none. Versions and commands may differ in them.
	Defaults []timers.Triple
	// Names are the names of the program's Leases, in which * stands for any text. Prefix, if set, is how such a name
	// starts.
	Names  []string
	Prefix string
	// HasFixedNames is set if no setting can give the program a Lease that Names, Prefix and OtherLeases do not cover.
	HasFixedNames bool
	// IsRenamed is set if Names has the name from a container's command line, in place of the program's usual names.
	IsRenamed bool
	// OtherLeases are the names of Leases that the program's Pod holds for a purpose other than leader election.
	OtherLeases []string
	// Holders are the forms of the program's holderIdentity. Any program may write the Usual forms too, but only a form that is
	// listed here is known to be new at each start.
	Holders []Form
	Lock    Lock
	// HasFixedTimers is set if no setting changes the Defaults.
	HasFixedTimers bool
	// Behavior depends on the version and the spec, so all of it but the elector is set only for a container.
	Behavior
	// IsInDoubt is set if an invalid part of dialects.yaml may have been meant to correct these facts.
	IsInDoubt bool
	// IsHint is set if the container may run the program, but is not known to.
	IsHint bool
}

// AsHint returns the facts for a container that may run the program, but is not known to. Such facts rule out no Lease.
func (f Facts) AsHint() Facts {
	f.HasFixedNames, f.IsHint = false, true
	if f.Elector == NoElector {
		f.Elector = ""
	}
	return f
}

// NamesLease reports whether the program is known to have a Lease of that name.
func (f Facts) NamesLease(name string) bool {
	hasPrefix := f.Prefix != "" && strings.HasPrefix(name, f.Prefix)
	return hasPrefix || text.MatchesAny(f.Names, name)
}

// IsOtherLease reports whether a Lease of that name is known not to be used for leader election.
func (f Facts) IsOtherLease(name string) bool {
	return text.MatchesAny(f.OtherLeases, name)
}

// NamesLeaseAfterDriver reports whether the program's Lease has just the name of its CSI driver.
func (f Facts) NamesLeaseAfterDriver() bool {
	return slices.Contains(f.Names, DriverName)
}

// HasForm reports whether form is one of the program's own Holders.
func (f Facts) HasForm(form Form) bool {
	return slices.ContainsFunc(f.Holders, func(own Form) bool { return own.written == form.written })
}

// Known combines the Facts of several dialects.
type Known struct {
	// Forms lists the holderIdentity forms of all the dialects, without duplicates.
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
