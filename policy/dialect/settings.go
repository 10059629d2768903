package dialect

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Settings is what a container needs so that its program runs with some timers.
type Settings struct {
	// Edits change the container's command and args, and are to be applied in order.
	Edits []cmdline.Edit
	// Env holds the variables that the container must have.
	Env []corev1.EnvVar
}

// Refusal says why the program takes nothing of a profile, or returns nil. The profile has the timers named, and wantsTriple
// is set if it has a goal or the three leader-election timers.
func (d *Dialect) Refusal(named timers.Values, wantsTriple bool) *reason.Skip {
	switch {
	case d.takesNoTimers():
		return d.notConfigurableSkip()
	case wantsTriple && d.tripleSkip != nil:
		return d.tripleSkip
	case wantsTriple && d.HasTriple():
		return nil
	}
	for name := range named {
		if d.bindings[name].settable() {
			return nil
		}
	}
	return reason.Skipf(reason.NotConfigurable,
		"dialect %s takes none of the profile's timers; use a profile that sets %s", text.Quote(d.name), d.timerNames()[0])
}

// TimersUnder returns the timers that the program runs with where a profile states these values, with the fixed and the
// derived ones. They may be invalid. Each warning names a timer that had to be rounded.
func (d *Dialect) TimersUnder(want timers.Values) (running timers.Values, warnings []string) {
	running = timers.Values{}
	if len(want) == 0 {
		return running, nil
	}
	if triple, ok := want.Triple(); ok && d.HasTriple() {
		maps.Copy(running, d.Shape().Under(triple).Values())
	}
	for _, name := range d.timerNames() {
		b := d.bindings[name]
		wanted, isWanted := want[name]
		if !isWanted || !b.settable() {
			continue
		}
		if !name.InTriple() {
			running[name] = b.RoundUp(wanted)
		}
		if running[name] != wanted && running[name] == b.RoundUp(wanted) {
			warnings = append(warnings, fmt.Sprintf("%s is rounded up to %s, since %s takes a whole number; write that in the profile",
				name, timers.Format(running[name]), b.flag+b.env))
		}
	}
	return running, warnings
}

// Settings works out how to give timers to a container that speaks the dialect. Those that cannot be set are left out.
func (d *Dialect) Settings(c *corev1.Container, running timers.Values) (Settings, *reason.Skip) {
	var s Settings
	var flags []cmdline.Flag
	for _, name := range d.timerNames() {
		b := d.bindings[name]
		switch value, isSet := running[name]; {
		case isSet && b.flag != "":
			flags = append(flags, cmdline.Flag{Name: b.flag, Value: b.format(value)})
		case isSet && b.env != "":
			s.Env = append(s.Env, corev1.EnvVar{Name: b.env, Value: b.format(value)})
		}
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

// Obstacle says why the flags of the leader-election timers can be neither read nor set in a container, or returns nil.
func (d *Dialect) Obstacle(c *corev1.Container) *reason.Skip {
	if d.tripleFlags() == nil {
		return nil
	}
	return cmdline.Parse(c.Command, c.Args).Obstacle(d.syntax)
}
