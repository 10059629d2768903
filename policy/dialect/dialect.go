// Package dialect knows how programs take their timers, and how to recognize those programs in containers.
package dialect

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Dialect is the way in which one program takes its timers. It never changes once it is parsed.
type Dialect struct {
	name string
	// program is the same for entries that differ only by version or by mirror. It is empty for a generic dialect.
	program string
	// speaks is the generic dialect that gives the program its triple. It is empty if no generic dialect does.
	speaks string
	images []string
	// command is the start of a command that shows the program in any image.
	command []string
	syntax  cmdline.Syntax
	// versions is nil where every version takes the timers.
	versions       *semver.Constraints
	requireVersion bool
	// notConfigurable is set in place of bindings, and says where to look instead.
	notConfigurable string
	// read is the tag of the newest version that was read.
	read string
	// withGainedFlags is set for an entry of the catalog whose timers are fixed. It has one dialect for each generic one.
	withGainedFlags []*Dialect
	bindings        map[timers.Name]binding
	election        election.Facts
	// tripleSkip is set if this dialect was chosen only because the image's version rules out the program's dialect with
	// leader-election timers. It is the skip to return when a profile asks for those timers.
	tripleSkip *reason.Skip
	locks      []lock
	outages    []outage
	harms      []harm
	isDatabase bool
	// config is nil unless the program reads its timers from a file or a ConfigMap.
	config *ConfigEntry
	// registration is nil for any program but one that creates NodeClaims.
	registration *Registration
	// inheritsCatalogHarm is set on a user's dialect whose entry has no harm field. The catalog's limits then apply.
	inheritsCatalogHarm bool
}

// binding is how a program gets one timer. A timer that can be set has either a flag or an env.
type binding struct {
	flag, env string
	election.Source
}

func (b binding) settable() bool {
	return b.flag != "" || b.env != ""
}

func (b binding) format(d time.Duration) string {
	switch {
	case b.Unit != 0:
		return strconv.FormatInt(int64(d/b.Unit), 10)
	case d%time.Second == 0:
		return timers.Format(d)
	}
	// Go's spelling must be kept here: rendered manifests contain it, and a change would restart their workloads.
	return d.String()
}

// Name returns the name by which annotations refer to the dialect.
func (d *Dialect) Name() string {
	return d.name
}

// ProgramName returns the name by which a rule knows the program. It is empty for a generic dialect.
func (d *Dialect) ProgramName() string {
	return d.program
}

// Speaks returns the name under which a Pod's status reports the dialect: the generic dialect that it builds on, or else its own name.
func (d *Dialect) Speaks() string {
	return cmp.Or(d.speaks, d.name)
}

// Example returns a container that runs the program in the version that a tag names. It has no probe, and no timers.
func (d *Dialect) Example(tag string) corev1.Container {
	image, binary := d.name, d.name
	if len(d.images) > 0 {
		image = d.images[0]
	}
	if len(d.syntax.Binaries) > 0 {
		binary = d.syntax.Binaries[0]
	}
	return corev1.Container{Name: d.name, Image: image + ":" + tag, Command: append([]string{binary}, d.syntax.Subcommand...)}
}

// Agrees reports whether two dialects take the leader-election timers in the same way.
func (d *Dialect) Agrees(other *Dialect) bool {
	return !slices.ContainsFunc(timers.TripleNames(), func(name timers.Name) bool {
		return d.bindings[name] != other.bindings[name]
	})
}

func (d *Dialect) takesNoTimers() bool {
	return d.notConfigurable != ""
}

// HasTriple reports whether the program takes the leader-election timers.
func (d *Dialect) HasTriple() bool {
	_, ok := d.bindings[timers.LeaseDuration]
	return ok
}

// Shape returns how the program gets the leader-election timers. For a program that takes none, it is the zero value.
func (d *Dialect) Shape() election.Shape {
	return election.Shape{
		Lease: d.bindings[timers.LeaseDuration].Source,
		Renew: d.bindings[timers.RenewDeadline].Source,
		Retry: d.bindings[timers.RetryPeriod].Source,
	}
}

// tripleFlags is like flags, for the leader-election timers alone.
func (d *Dialect) tripleFlags() (names []string) {
	for _, name := range timers.TripleNames() {
		if flag := d.bindings[name].flag; flag != "" {
			names = append(names, flag)
		}
	}
	return names
}

// flags returns the names of the flags through which the program takes timers, in no order.
func (d *Dialect) flags() []string {
	var names []string
	for _, b := range d.bindings {
		if b.flag != "" {
			names = append(names, b.flag)
		}
	}
	return names
}

// timerNames returns the timers that the dialect describes: the triple first, and then the others by name.
func (d *Dialect) timerNames() []timers.Name {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(d.bindings)), timers.Name.InTriple)
	if d.HasTriple() {
		return append(timers.TripleNames(), names...)
	}
	return names
}

// notConfigurableSkip returns the skip for a program that is listed as having no timers to set, or else nil.
func (d *Dialect) notConfigurableSkip() *reason.Skip {
	if !d.takesNoTimers() {
		return nil
	}
	return reason.Skipf(reason.NotConfigurable, "%s: %s", text.Quote(d.name), d.notConfigurable)
}
