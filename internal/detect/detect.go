// Package detect reads from a program's --help how it takes its leader-election timers.
package detect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Detection is how a program takes its timers, according to its --help. One of Generic and Entry is set.
type Detection struct {
	// Generic names the generic dialect that the program speaks.
	Generic string `json:"dialect,omitempty"`
	// Entry describes a program that speaks no generic dialect. The entry lists no images.
	Entry *dialect.Entry `json:"entry,omitempty"`
	// Assumption, if set, names what Entry assumes without evidence from the help text.
	Assumption string `json:"assumption,omitempty"`
}

var errNoTimerFlag = errors.New("no flag sets a leader-election timer; try the help of a subcommand, or look for variables and a config file")

// FromHelp reads the help text of Go's flag package, pflag or kingpin. Its error says why the text does not settle how
// the program takes its timers.
func FromHelp(output string) (Detection, error) {
	h := parseHelp(output)
	if len(h.flags) == 0 {
		return Detection{}, errors.New("the input lists no flags; many programs print their help to stderr, so run PROGRAM --help 2>&1")
	}
	families := h.elections()
	if len(families) == 0 && slices.ContainsFunc(h.flags, helpFlag.turnsElectionOn) {
		return Detection{}, fmt.Errorf(`%w; if the program is yours, see "Make your operator tunable" in docs/recipes.md`, errNoTimerFlag)
	}
	flags, err := electionFamily(families)
	if err != nil {
		return Detection{}, err
	}
	for _, name := range dialect.GenericNames() {
		if flags.speaks(name) {
			return Detection{Generic: name}, nil
		}
	}
	// A retry period that is left at a long default would keep the program from starting.
	doubtful := slices.DeleteFunc(slices.Clone(h.flags), helpFlag.cannotSetRetry)
	if flags[timers.RetryPeriod] == nil && len(doubtful) > 0 {
		return Detection{}, ambiguous(timers.RetryPeriod, doubtful)
	}

	return h.describe(flags)
}

// describe returns an entry for a program whose flags belong to no generic dialect.
func (h help) describe(flags family) (Detection, error) {
	d := Detection{Entry: &dialect.Entry{
		Name:       h.name(),
		Binaries:   h.syntax.Binaries,
		Subcommand: strings.Join(h.syntax.Subcommand, " "),
		Parser:     h.syntax.Parser,
		Timers:     map[timers.Name]dialect.TimerEntry{timers.RetryPeriod: {Fixed: "2s"}},
	}}
	for _, name := range timers.TripleNames() {
		if len(flags[name]) > 1 {
			return Detection{}, ambiguous(name, flags[name])
		}
		for _, f := range flags[name] {
			unit, isKnown := f.unit()
			if !isKnown {
				return Detection{}, fmt.Errorf("the help does not say which unit %s takes; find it in the program's source, and write the entry by hand", f.name)
			}
			d.Entry.Timers[name] = dialect.TimerEntry{Flag: f.name, Unit: unit}
		}
	}
	if flags[timers.RetryPeriod] == nil {
		d.Assumption = "no flag sets retryPeriod, so it is taken to be controller-runtime's 2s; check that in the program's source"
	}
	if err := d.Entry.Validate(); err != nil {
		return Detection{}, err
	}
	return d, nil
}

// turnsElectionOn reports whether this is the flag that kubebuilder scaffolds to enable leader election, under either of
// its names.
func (f helpFlag) turnsElectionOn() bool {
	return f.name == "--leader-elect" || f.name == "--enable-leader-election"
}

// electionFamily returns the only family that sets both the lease duration and the renew deadline. It fails if there is
// no such family, or more than one.
func electionFamily(families []family) (family, error) {
	var whole []family
	var all, leases []helpFlag
	for _, flags := range families {
		all = append(all, flags.all()...)
		if flags[timers.LeaseDuration] != nil && flags[timers.RenewDeadline] != nil {
			whole = append(whole, flags)
			leases = append(leases, flags[timers.LeaseDuration]...)
		}
	}
	switch {
	case len(all) == 0:
		return nil, errNoTimerFlag
	case len(whole) == 0:
		return nil, fmt.Errorf("the help has only %s, and does not say how the other timers follow; "+
			"look for the program in leasetune dialects, or write its entry with fixed or from", text.List(flagNames(all)))
	case len(whole) > 1:
		return nil, ambiguous(timers.LeaseDuration, leases)
	}
	return whole[0], nil
}

func ambiguous(timer timers.Name, flags []helpFlag) error {
	return fmt.Errorf("the help leaves in doubt whether %s is set by %s; write the entry by hand", timer, text.List(flagNames(flags)))
}

// cannotSetRetry reports whether the flag is certainly not the election's retry period, even under an unusual name.
func (f helpFlag) cannotSetRetry() bool {
	name := f.plainName()
	if !strings.Contains(name, "retry") || !f.takesTime() {
		return true
	}
	return !f.isAboutElection() && !strings.HasPrefix(name, "retry") && !strings.HasPrefix(name, "lease")
}

// name suggests a name for the program's entry, and never one that would hide a built-in dialect.
func (h help) name() string {
	command := strings.Join(slices.Concat(h.syntax.Binaries, h.syntax.Subcommand), "-")
	name := "my-" + strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(command))
	if len(validation.IsDNS1123Label(name)) > 0 {
		return "my-controller"
	}
	return name
}

func flagNames(flags []helpFlag) []string {
	names := make([]string, len(flags))
	for i, f := range flags {
		names[i] = f.name
	}
	return names
}
