package dialect

import (
	"errors"
	"strings"

	"github.com/leasetune/leasetune/policy/helptext"
	"github.com/leasetune/leasetune/policy/timers"
)

// Detection is how a program takes its timers, according to its --help. One of Generic and Entry is set.
type Detection struct {
	// Generic names the generic dialect that the program speaks.
	Generic string `json:"dialect,omitempty"`
	// Entry describes a program that speaks no generic dialect. The entry lists no images.
	Entry *Entry `json:"entry,omitempty"`
	// Assumption, if set, names what Entry assumes without evidence from the help text.
	Assumption string `json:"assumption,omitempty"`
}

// Detect reads the help text of Go's flag package, pflag or kingpin. Its error says why the text does not settle how
// the program takes its timers.
func Detect(output string) (Detection, error) {
	program, err := helptext.Read(output, genericNames)
	if err != nil || program.Generic != "" {
		return Detection{Generic: program.Generic}, err
	}
	d := Detection{Entry: &Entry{
		Name:       program.Name,
		Binaries:   program.Syntax.Binaries,
		Subcommand: strings.Join(program.Syntax.Subcommand, " "),
		Parser:     program.Syntax.Parser,
		Timers:     map[timers.Name]TimerEntry{timers.RetryPeriod: {Fixed: "2s"}},
	}}
	for name, flag := range program.Flags {
		d.Entry.Timers[name] = TimerEntry{Flag: flag.Name, Unit: flag.Unit}
	}
	if _, isSet := program.Flags[timers.RetryPeriod]; !isSet {
		d.Assumption = "no flag sets retryPeriod, so it is taken to be controller-runtime's 2s; check that in the program's source"
	}
	if _, problems := d.Entry.compile(); len(problems) > 0 {
		return Detection{}, errors.New(problems[0])
	}
	return d, nil
}
