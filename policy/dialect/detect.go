package dialect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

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

var (
	// timerFlags match a flag's name in lower case, without its dashes, dots and underscores.
	timerFlags = map[timers.Name]*regexp.Regexp{
		timers.LeaseDuration: regexp.MustCompile(`(lease(duration|ttl)?|election(duration|ttl))` + unitSuffix),
		timers.RenewDeadline: regexp.MustCompile(`renew(al)?(deadline|duration)?` + unitSuffix),
		timers.RetryPeriod:   regexp.MustCompile(`(retryperiod|(lease|leader|elect|election)retry(interval|duration)?)` + unitSuffix),
	}
	aboutTime     = regexp.MustCompile(`(?i)duration|deadline|period|ttl`)
	aboutElection = regexp.MustCompile(`(?i)leader|\belect|\blease|[a-z](?-i:Elect|Lease)|acting master`)

	statedDefault = regexp.MustCompile(`\(default "?([^\s")]+)"?\)`)
	number        = regexp.MustCompile(`^(u?int\d*|float\d*|\d+)$`)
	inMillis      = regexp.MustCompile(`(?i)milli|\bms\b|[a-z](?-i:Ms\b)`)
	inSeconds     = regexp.MustCompile(`(?i)\bsec(ond)?s\b|[a-z](?-i:Sec(ond)?s\b)`)
)

const unitSuffix = `(seconds|secs|milliseconds|millis|ms)?$`

// Detect reads the help text of Go's flag package, pflag or kingpin. Its error says why the text does not settle how
// the program takes its timers.
func Detect(output string) (Detection, error) {
	h := parseHelp(output)
	if len(h.flags) == 0 {
		return Detection{}, errors.New("the input lists no flags; many programs print their help to stderr, so run PROGRAM --help 2>&1")
	}
	found := map[timers.Name][]helpFlag{}
	for _, name := range timers.TripleNames() {
		found[name] = h.candidates(name)
	}
	if generics := slices.DeleteFunc(slices.Clone(genericNames), func(name string) bool { return !speaks(found, name) }); len(generics) == 1 {
		return Detection{Generic: generics[0]}, nil
	}

	e := &Entry{Name: h.name(), Binaries: h.syntax.Binaries, Subcommand: strings.Join(h.syntax.Subcommand, " "), Parser: h.syntax.Parser}
	e.Timers = map[timers.Name]TimerEntry{}
	for _, name := range timers.TripleNames() {
		if len(found[name]) > 1 {
			return Detection{}, fmt.Errorf("%s could be any of %s; write the entry by hand", name, text.List(flagNames(found[name])))
		}
		for _, f := range found[name] {
			unit, known := f.unit()
			if !known {
				return Detection{}, fmt.Errorf("the help does not say which unit %s takes; find it in the program's source, and write the entry by hand", f.name)
			}
			e.Timers[name] = TimerEntry{Flag: f.name, Unit: unit}
		}
	}
	return e.detected()
}

// detected completes an entry that has the timers which were found.
func (e *Entry) detected() (Detection, error) {
	var flags []string
	for _, name := range timers.TripleNames() {
		if t, ok := e.Timers[name]; ok {
			flags = append(flags, t.Flag)
		}
	}
	d := Detection{Entry: e}
	switch _, hasRetry := e.Timers[timers.RetryPeriod]; {
	case len(flags) == 0:
		return Detection{}, errors.New("no flag sets a leader-election timer; try the help of a subcommand, or look for variables and a config file")
	case len(flags) == 2 && !hasRetry:
		e.Timers[timers.RetryPeriod] = TimerEntry{Fixed: "2s"}
		d.Assumption = "no flag sets retryPeriod, so it is taken to be controller-runtime's 2s; check that in the program's source"
	case len(flags) < 3:
		return Detection{}, fmt.Errorf("the help has only %s, and does not say how the other timers follow; "+
			"look for the program in leasetune dialects, or write its entry with fixed or from", text.List(flags))
	}
	if _, problems := e.compile(); len(problems) > 0 {
		return Detection{}, errors.New(problems[0])
	}
	return d, nil
}

// candidates returns the flags that may set a timer, once each. Where some have an election in their name, the others go.
func (h help) candidates(name timers.Name) []helpFlag {
	var all, named []helpFlag
	seen := map[string]bool{}
	for _, f := range h.flags {
		plain := strings.ToLower(strings.NewReplacer("-", "", "_", "", ".", "").Replace(f.name))
		if !timerFlags[name].MatchString(plain) || seen[f.name] || !f.mayBeTimer() {
			continue
		}
		seen[f.name], all = true, append(all, f)
		if strings.Contains(plain, "leader") || strings.Contains(plain, "elect") {
			named = append(named, f)
		}
	}
	if named != nil {
		return named
	}
	return all
}

// mayBeTimer leaves out switches, names, deprecated flags, and timers of other things, such as a DNS retry period.
func (f helpFlag) mayBeTimer() bool {
	_, known := f.unit()
	takesTime := known || number.MatchString(f.value) || f.value != "" && aboutTime.MatchString(f.name)
	return takesTime && aboutElection.MatchString(f.name+" "+f.usage) &&
		!strings.Contains(strings.ToLower(f.name), "release") && !strings.Contains(strings.ToLower(f.usage), "deprecated")
}

// unit returns the flag's unit as an entry writes it. The type outranks the prose, since the CSI sidecars speak of
// seconds and take durations.
func (f helpFlag) unit() (unit string, known bool) {
	value := strings.Trim(f.value, `"`)
	example := value
	if match := statedDefault.FindStringSubmatch(f.usage); match != nil {
		example = match[1]
	}
	_, err := time.ParseDuration(example)
	switch prose := f.name + " " + f.usage; {
	case value == "duration" || err == nil && example != "0":
		return "", true
	case !number.MatchString(value) && !number.MatchString(example), inMillis.MatchString(prose) == inSeconds.MatchString(prose):
		return "", false
	case inMillis.MatchString(prose):
		return "milliseconds", true
	}
	return "seconds", true
}

// speaks reports whether the flags of a generic dialect are all there, and take durations.
func speaks(found map[timers.Name][]helpFlag, generic string) bool {
	for name, b := range genericDialect(generic).bindings {
		if !slices.ContainsFunc(found[name], func(f helpFlag) bool {
			unit, known := f.unit()
			return f.name == b.flag && known && unit == ""
		}) {
			return false
		}
	}
	return true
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
