package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Detection is how a program takes its timers, by its own account. One of Generic and Entry is set.
type Detection struct {
	// Generic names the generic dialect that the program speaks.
	Generic string `json:"dialect,omitempty"`
	// Entry describes a program that speaks none. It lists no images.
	Entry *Entry `json:"entry,omitempty"`
	// Assumption is what Entry says and the help does not, if anything.
	Assumption string `json:"assumption,omitempty"`
}

// Detect reads the help text of Go's flag package, pflag or kingpin. Its error says why the text does not settle how
// the program takes its timers.
func Detect(output string) (Detection, error) {
	h := parseHelp(output)
	if len(h.flags) == 0 {
		return Detection{}, errors.New("the input lists no flags; many programs print their help to stderr, so run PROGRAM --help 2>&1")
	}
	flags, err := theElection(h.elections())
	if err != nil {
		return Detection{}, err
	}
	if i := slices.IndexFunc(genericNames, flags.speaks); i >= 0 {
		return Detection{Generic: genericNames[i]}, nil
	}

	e := &Entry{Name: h.name(), Binaries: h.syntax.Binaries, Subcommand: strings.Join(h.syntax.Subcommand, " "), Parser: h.syntax.Parser}
	e.Timers = map[timers.Name]TimerEntry{}
	d := Detection{Entry: e}
	if flags[timers.RetryPeriod] == nil {
		// A retry period that is left at a long default would keep the program from starting.
		if doubtful := slices.DeleteFunc(slices.Clone(h.flags), helpFlag.isNoRetry); len(doubtful) > 0 {
			return Detection{}, ambiguous(timers.RetryPeriod, doubtful)
		}
		e.Timers[timers.RetryPeriod] = TimerEntry{Fixed: "2s"}
		d.Assumption = "no flag sets retryPeriod, so it is taken to be controller-runtime's 2s; check that in the program's source"
	}
	for _, name := range timers.TripleNames() {
		for _, f := range flags[name] {
			unit, known := f.unit()
			if len(flags[name]) > 1 {
				return Detection{}, ambiguous(name, flags[name])
			} else if !known {
				return Detection{}, fmt.Errorf("the help does not say which unit %s takes; find it in the program's source, and write the entry by hand", f.name)
			}
			e.Timers[name] = TimerEntry{Flag: f.name, Unit: unit}
		}
	}
	if _, problems := e.compile(); len(problems) > 0 {
		return Detection{}, errors.New(problems[0])
	}
	return d, nil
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
