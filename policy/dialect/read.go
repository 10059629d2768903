package dialect

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
	"github.com/leasetune/leasetune/policy/timers"
)

// Read returns the timers that a container's spec gives its program. A timer that is left at its default, or is set
// through a reference, is absent. Fixed and derived timers are included only if every settable leader-election timer was
// found.
func (d *Dialect) Read(c *corev1.Container) timers.Values {
	values, _ := d.read(c)
	return values
}

// ReadsAll reports whether Read finds every leader-election timer that the container's spec sets.
// It returns false if a timer is set through a reference, such as $(NAME) or valueFrom.
func (d *Dialect) ReadsAll(c *corev1.Container) bool {
	_, isComplete := d.read(c)
	return isComplete
}

func (d *Dialect) read(c *corev1.Container) (values timers.Values, isComplete bool) {
	written := cmdline.Parse(c.Command, c.Args).Values(flagsNamed(d.flags()...), d.syntax)
	values = timers.Values{}
	isComplete = true
	hasAllSettable := true
	for name, b := range d.bindings {
		value, isGiven := written[b.flag]
		for _, variable := range c.Env {
			if b.env != "" && variable.Name == b.env {
				value, isGiven = variable.Value, true
			}
		}
		if duration, ok := b.parse(value); ok {
			values[name] = duration
		} else if b.settable() && name.InTriple() {
			hasAllSettable = false
			if isGiven {
				isComplete = false
			}
		}
	}
	if hasAllSettable {
		d.addFixedAndDerived(values)
	}
	return values, isComplete
}

func (b binding) parse(value string) (time.Duration, bool) {
	if b.unit == 0 {
		d, err := time.ParseDuration(value)
		return d, err == nil
	}
	n, err := strconv.ParseInt(value, 10, 32)
	return time.Duration(n) * b.unit, err == nil
}

// HasFlagsIn reports whether the container's program is given all of the dialect's flags already.
func (d *Dialect) HasFlagsIn(c *corev1.Container) bool {
	return cmdline.Parse(c.Command, c.Args).HasFlags(d.flags()...)
}

func flagsNamed(names ...string) (flags []cmdline.Flag) {
	for _, name := range names {
		flags = append(flags, cmdline.Flag{Name: name})
	}
	return flags
}

// WithoutTimers returns a container without the flags and variables through which any of the dialects, or a generic
// dialect, sets timers. The result serves only to compare containers: Args has the whole command line, and Command
// has at most the program.
func WithoutTimers(c corev1.Container, dialects ...*Dialect) corev1.Container {
	for _, name := range genericNames {
		dialects = append(slices.Clip(dialects), Builtin().byName[name])
	}
	var flags []string
	c.Env = slices.Clone(c.Env)
	for _, d := range dialects {
		flags = append(flags, d.flags()...)
		for _, b := range d.bindings {
			c.Env = slices.DeleteFunc(c.Env, func(variable corev1.EnvVar) bool { return variable.Name == b.env })
		}
	}
	c.Args = cmdline.Parse(c.Command, c.Args).Without(flagsNamed(flags...))
	c.Command = c.Command[:min(len(c.Command), 1)]
	return c
}
