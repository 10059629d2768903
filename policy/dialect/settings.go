package dialect

import (
	"fmt"
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Settings is what a container needs so that its program runs with a profile's timers.
type Settings struct {
	// Timers are those that the program will run with, fixed and derived ones included.
	Timers timers.Values
	// Edits change the container's command and args, and are to be applied in order.
	Edits []cmdline.Edit
	// Env holds the variables that the container must have.
	Env []corev1.EnvVar
	// Warnings name the timers that had to be rounded, and say where the result is worse than the profile.
	Warnings []string
}

// Settings works out how to give the wanted timers to a container that speaks the dialect.
func (d *Dialect) Settings(c *corev1.Container, want timers.Values) (Settings, *reason.Skip) {
	if skip := d.notConfigurableSkip(); skip != nil {
		return Settings{}, skip
	}
	wanted, wantsTriple := want.Triple()
	if wantsTriple && d.tripleSkip != nil {
		return Settings{}, d.tripleSkip
	}
	s := Settings{Timers: d.timersUnder(want)}
	var flags []cmdline.Flag
	for _, name := range d.timerNames() {
		b := d.bindings[name]
		value, isSet := s.Timers[name]
		if !isSet || !b.settable() {
			continue
		}
		if value != d.targetValue(name, want) {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is rounded up to %s, since %s takes a whole number; write that in the profile",
				name, timers.Format(value), b.flag+b.env))
		}
		if b.flag != "" {
			flags = append(flags, cmdline.Flag{Name: b.flag, Value: b.format(value)})
		} else {
			s.Env = append(s.Env, corev1.EnvVar{Name: b.env, Value: b.format(value)})
		}
	}
	if len(flags)+len(s.Env) == 0 {
		return Settings{}, reason.Skipf(reason.NotConfigurable,
			"dialect %s takes none of the profile's timers; use a profile that sets %s", text.Quote(d.name), d.timerNames()[0])
	}
	if violations := s.Timers.Validate(); len(violations) > 0 {
		return Settings{}, reason.Skipf(reason.InvalidTimers, "after what dialect %s fixes, derives or rounds, %s %s, or use another profile",
			text.Quote(d.name), violations[0].Timer, violations[0].Message)
	}
	if triple, ok := s.Timers.Triple(); ok {
		if skip := d.checkElector(triple); skip != nil {
			return Settings{}, skip
		}
		s.Warnings = append(s.Warnings, d.shortfalls(c.Image, wanted, triple)...)
	}
	if len(flags) == 0 {
		return s, nil
	}
	edits, skip := cmdline.Parse(c.Command, c.Args).Set(flags, d.syntax)
	if skip != nil {
		return Settings{}, skip
	}
	s.Edits = edits
	return s, nil
}

// timersUnder returns the timers that the program runs with under a profile, which may be invalid. Each timer that can
// be set has its target value, rounded up to the timer's unit. The fixed and derived timers follow from those.
func (d *Dialect) timersUnder(want timers.Values) timers.Values {
	running := timers.Values{}
	for name := range want {
		if b := d.bindings[name]; b.settable() {
			running[name] = b.roundUp(d.targetValue(name, want))
		}
	}
	if _, wantsTriple := want.Triple(); wantsTriple {
		d.addFixedAndDerived(running)
	}
	return running
}

// targetValue returns a timer's value before it is rounded to its unit. That is normally the wanted value. If the
// program derives its lease as a multiple of this timer, the wanted lease takes priority: the result is then the fewest
// whole seconds that give at least that lease.
func (d *Dialect) targetValue(name timers.Name, want timers.Values) time.Duration {
	if lease := d.bindings[timers.LeaseDuration]; lease.from == name && lease.times != 1 {
		return timers.RoundUp(scale(want[timers.LeaseDuration], 1/lease.times), time.Second)
	}
	return want[name]
}

// addFixedAndDerived adds to values the timers that the program hard-codes, or computes from the timers in values.
func (d *Dialect) addFixedAndDerived(values timers.Values) {
	for name, b := range d.bindings {
		switch {
		case b.fixed != 0:
			values[name] = b.fixed
		case b.from != "":
			values[name] = scale(values[b.from], b.times) + b.plus
		}
	}
}

func scale(d time.Duration, factor float64) time.Duration {
	return time.Duration(math.Round(float64(d) * factor))
}
