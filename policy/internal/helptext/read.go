// Package helptext reads from a program's --help how it takes its leader-election timers.
package helptext

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Program is what a help text says of its program. Either Generic is set, or the other fields are.
type Program struct {
	// Generic names the generic dialect that the program speaks.
	Generic string
	// Name is a suggestion for the name of its dialect.
	Name   string
	Syntax cmdline.Syntax
	// Flags has the lease duration and the renew deadline, and the retry period if a flag sets that.
	Flags map[timers.Name]Flag
}

// Flag sets one timer. Its unit is empty for a Go duration.
type Flag struct {
	Name, Unit string
}

// Read takes the help text of Go's flag package, pflag or kingpin, and the names of the generic dialects.
// Its error says why the text does not settle how the program takes its timers.
func Read(output string, generics []string) (Program, error) {
	h := parseHelp(output)
	if len(h.flags) == 0 {
		return Program{}, errors.New("the input lists no flags; many programs print their help to stderr, so run PROGRAM --help 2>&1")
	}
	families := h.elections()
	if len(families) == 0 && slices.ContainsFunc(h.flags, helpFlag.turnsElectionOn) {
		return Program{}, errors.New("no flag sets a leader-election timer; try the help of a subcommand, or look for variables and a config file; " +
			`if the program is yours, see "Make your operator tunable" in docs/recipes.md`)
	}
	flags, err := theElection(families)
	if err != nil {
		return Program{}, err
	}
	if i := slices.IndexFunc(generics, flags.speaks); i >= 0 {
		return Program{Generic: generics[i]}, nil
	}
	// A retry period that is left at a long default would keep the program from starting.
	doubtful := slices.DeleteFunc(slices.Clone(h.flags), helpFlag.isNoRetry)
	if flags[timers.RetryPeriod] == nil && len(doubtful) > 0 {
		return Program{}, ambiguous(timers.RetryPeriod, doubtful)
	}

	program := Program{Name: h.name(), Syntax: h.syntax, Flags: map[timers.Name]Flag{}}
	for _, name := range timers.TripleNames() {
		if len(flags[name]) > 1 {
			return Program{}, ambiguous(name, flags[name])
		}
		for _, f := range flags[name] {
			unit, isKnown := f.unit()
			if !isKnown {
				return Program{}, fmt.Errorf("the help does not say which unit %s takes; find it in the program's source, and write the entry by hand", f.name)
			}
			program.Flags[name] = Flag{f.name, unit}
		}
	}
	return program, nil
}

// turnsElectionOn is true of the switch that kubebuilder scaffolds, under its present name or its earlier one.
func (f helpFlag) turnsElectionOn() bool {
	return f.name == "--leader-elect" || f.name == "--enable-leader-election"
}

// theElection returns the one family that sets both the lease and its renewal.
func theElection(families []family) (family, error) {
	var whole []family
	var all, leases []helpFlag
	for _, flags := range families {
		all = append(all, flags.all()...)
		if flags[timers.LeaseDuration] != nil && flags[timers.RenewDeadline] != nil {
			whole, leases = append(whole, flags), append(leases, flags[timers.LeaseDuration]...)
		}
	}
	switch {
	case len(all) == 0:
		return nil, errors.New("no flag sets a leader-election timer; try the help of a subcommand, or look for variables and a config file")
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

// isNoRetry is true of every flag but those that might set the election's retry period under an unusual name.
func (f helpFlag) isNoRetry() bool {
	name := f.plainName()
	return !strings.Contains(name, "retry") || !f.takesTime() || !f.isAboutElection() && !strings.HasPrefix(name, "retry") && !strings.HasPrefix(name, "lease")
}

// name suggests a name for the program's entry, and never one that would hide a built-in dialect.
func (h help) name() string {
	name := strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(strings.Join(slices.Concat(h.syntax.Binaries, h.syntax.Subcommand), "-")))
	if name = "my-" + name; len(validation.IsDNS1123Label(name)) > 0 {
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
