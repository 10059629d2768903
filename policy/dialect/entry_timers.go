package dialect

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/policy/yamllist"
)

// maxRatio keeps a derived timer well inside a time.Duration.
const maxRatio = 100

// TimerEntry says how a program gets one timer. If the timers that result are invalid, the container is skipped with
// InvalidTimers.
type TimerEntry struct {
	// Flag is the flag that the program reads, such as `--lease`.
	Flag string `yaml:"flag,omitempty" json:"flag,omitempty"`
	// Env is the environment variable that it reads.
	Env string `yaml:"env,omitempty" json:"env,omitempty"`
	// Unit is `duration`, which is the default, or else `seconds` or `milliseconds` for a whole number. The value is then
	// rounded up, with a warning.
	Unit string `yaml:"unit,omitempty" json:"unit,omitempty"`
	// Fixed is the duration that the program always uses.
	Fixed string `yaml:"fixed,omitempty" json:"fixed,omitempty"`
	// From names another of the three timers, from which the program derives this one. If the lease is a multiple of the timer
	// that can be set, that timer gets the fewest whole seconds that reach the policy's `leaseDuration`.
	From timers.Name `yaml:"from,omitempty" json:"from,omitempty"`
	// Times is the factor by which it multiplies that timer, from 0.01 to 100.
	Times *float64 `yaml:"times,omitempty" json:"times,omitempty"`
	// Plus is the duration that it adds to that timer.
	Plus    string               `yaml:"plus,omitempty" json:"plus,omitempty"`
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

var (
	units = map[string]time.Duration{"duration": 0, "seconds": time.Second, "milliseconds": time.Millisecond}

	flagName = regexp.MustCompile(`^--[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)
	// envName is narrower than what any API server accepts, so a patched Pod stays valid.
	envName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)
)

func (e Entry) bindings(p *problems) map[timers.Name]binding {
	if isGeneric(e.Speaks) && len(e.Timers) == 0 {
		return genericBindings[e.Speaks]
	}
	bindings := map[timers.Name]binding{}
	maps.Copy(bindings, genericBindings[e.Speaks])
	if e.Speaks != "" && !isGeneric(e.Speaks) {
		p.Addf("speaks %s, which is not a generic dialect; %s", text.Quote(e.Speaks), text.Advise(e.Speaks, genericNames))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Timers)) {
		if err := name.Validate(); err != nil {
			p.Addf("timer %v", err)
		} else if e.Speaks != "" && name.InTriple() {
			p.Addf("timers.%s is given by speaks already; remove it, or write all three timers in place of speaks", name)
		} else {
			bindings[name] = e.Timers[name].compile(name, p)
		}
	}
	checkDistinct(bindings, p)
	checkTriple(bindings, p)
	return bindings
}

// checkDistinct refuses two timers that are set through the same flag or variable.
func checkDistinct(bindings map[timers.Name]binding, p *problems) {
	owners := map[string]timers.Name{}
	for _, name := range slices.Sorted(maps.Keys(bindings)) {
		b := bindings[name]
		if !b.settable() {
			continue
		}
		setting := strings.ReplaceAll(b.flag, "_", "-") + b.env
		if owner, taken := owners[setting]; taken {
			p.Addf("timers.%s and timers.%s are both set through %s; give each its own", owner, name, text.Quote(setting))
		}
		owners[setting] = name
	}
}

// checkTriple demands all three timers or none: a program exits if a timer left at its default does not fit the others.
func checkTriple(bindings map[timers.Name]binding, p *problems) {
	var missing []string
	fixed := 0
	for _, name := range timers.TripleNames() {
		b, ok := bindings[name]
		switch {
		case !ok:
			missing = append(missing, string(name))
		case b.Fixed != 0:
			fixed++
		case b.From != "" && (!b.From.InTriple() || !bindings[b.From].settable()):
			p.Addf("timers.%s.from is %s; name one of the three leader-election timers that has a flag or an env", name, text.Quote(string(b.From)))
		}
	}
	if len(missing) == 1 || len(missing) == 2 {
		p.Addf("timers lacks %s; describe all three, with fixed or from for one that cannot be set", strings.Join(missing, " and "))
	}
	if fixed == 3 {
		p.Addf("timers has all three leader-election timers fixed; leave them out, or write notConfigurable")
	}
}

func (t TimerEntry) compile(name timers.Name, p *problems) binding {
	at := "timers." + string(name)
	p.AddUnknown(at+": ", t.Unknown, "flag", "env", "unit", "fixed", "from", "times", "plus")
	b := binding{flag: t.Flag, env: t.Env, Source: election.Source{Unit: units[t.Unit], From: t.From}}

	ways := slices.DeleteFunc([]string{t.Flag, t.Env, t.Fixed, string(t.From)}, func(way string) bool { return way == "" })
	switch {
	case len(ways) != 1:
		p.Addf("%s must say how the program gets it; write exactly one of flag, env, fixed and from", at)
	case t.Flag != "" && !flagName.MatchString(t.Flag):
		p.Addf("%s.flag %s is not a flag; write two dashes and its name, such as --lease", at, text.Quote(t.Flag))
	case t.Env != "" && !envName.MatchString(t.Env):
		p.Addf("%s.env %s is not a variable's name; write letters, digits and underscores", at, text.Quote(t.Env))
	case !b.settable() && !name.InTriple():
		p.Addf("%s cannot be set, so no policy could use it; give it a flag or an env, or remove it", at)
	}

	hasKnownUnit := t.Unit != "" && yamllist.CheckChoice(p, at+".unit", t.Unit, slices.Sorted(maps.Keys(units)))
	if hasKnownUnit && !b.settable() {
		p.Addf("%s.unit goes only with flag or env; remove it", at)
	}
	b.Fixed = optionalDuration(at+".fixed", t.Fixed, p)
	b.Times, b.Plus = t.derivation(at, p)
	return b
}

func (t TimerEntry) derivation(at string, p *problems) (times float64, plus time.Duration) {
	hasTimes, hasPlus := t.Times != nil, t.Plus != ""
	switch {
	case t.From == "" && (hasTimes || hasPlus):
		p.Addf("%s has times or plus, but no from; name the timer that it follows", at)
	case t.From != "" && hasTimes == hasPlus:
		p.Addf("%s must say how it follows %s; write either times or plus", at, text.Quote(string(t.From)))
	case hasTimes && *t.Times >= 1.0/maxRatio && *t.Times <= maxRatio:
		return *t.Times, 0
	case hasTimes:
		p.Addf("%s.times is %v; write a number from %v to %v", at, *t.Times, 1.0/maxRatio, maxRatio)
	}
	return 1, optionalDuration(at+".plus", t.Plus, p)
}

func optionalDuration(at, value string, p *problems) time.Duration {
	if value == "" {
		return 0
	}
	d, err := timers.Parse(value)
	if err != nil {
		p.Addf("%s %v", at, err)
	}
	return d
}
