package audit

import (
	"maps"
	"slices"
	"time"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// TimersSource says how the timers of a Lease's holder are known.
type TimersSource string

// The sources.
const (
	// FromContainer means that the container's flags or environment variables give every timer that can be set.
	FromContainer TimersSource = "container"
	// FromDefaults means that the container sets no timer, so the program's defaults from its dialect apply.
	FromDefaults TimersSource = "defaults"
	// FromBoth means that the container sets some timers, and the defaults give the rest.
	FromBoth TimersSource = "container+defaults"
	// FromConfig means that a file or a ConfigMap sets some timers or all, and the defaults give any others.
	FromConfig TimersSource = "config"
)

// timersOf returns the timers with which a program holds a Lease. The source is empty if the timers are unknown. They
// are also unknown if the Lease has an unexpected duration, which shows that something else sets the timers, or that the program
// started before its config was edited.
func timersOf(program inject.Program, l snapshot.Lease) (timers.Triple, TimersSource) {
	own, isReadable := program.Dialect.ReadAll(program.Container)
	own = own.OnlyTriple()
	config := configOf(l, program)
	if config != nil {
		maps.Copy(own, config.Timers)
	}
	var defaults []timers.Triple
	if isReadable && program.Entry.Describes(program.Container.Image) {
		defaults = program.Entry.Election().Defaults
	}
	possible := slices.DeleteFunc(dialect.OverDefaults(own, defaults), func(t timers.Triple) bool { return !l.Lasts(t.Lease) })
	if len(possible) != 1 {
		return timers.Triple{}, ""
	}
	switch _, isWhole := own.Triple(); {
	case len(own) == 0:
		return possible[0], FromDefaults
	case config != nil:
		return possible[0], FromConfig
	case isWhole:
		return possible[0], FromContainer
	}
	return possible[0], FromBoth
}

// commonLease is the default lease duration of most programs.
const commonLease = 15 * time.Second

// confirmLikely returns the container that is the likely holder of a Lease, if the Lease has exactly the duration in
// that container's spec. The common duration confirms nothing, since any unrecognized container may use it.
func confirmLikely(l snapshot.Lease) string {
	program, ok := l.Pod.Program(l.Holder.Likely)
	if !ok {
		return ""
	}
	given := program.Dialect.Read(program.Container)[timers.LeaseDuration]
	if given == 0 || given == commonLease || !l.Lasts(given) {
		return ""
	}
	return l.Holder.Likely
}
