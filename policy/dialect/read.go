package dialect

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/timers"
)

// Read returns the timers that a container's spec gives its program. A timer that is left at its default is absent. Fixed
// and derived timers are included only if every settable leader-election timer was found.
func (d *Dialect) Read(c *corev1.Container) timers.Values {
	values, _ := d.ReadAll(c)
	return values
}

// ReadAll is like Read, and also reports whether it could read every leader-election timer that the spec sets. It cannot
// read one that comes from outside the spec, as through valueFrom, or that is no duration.
func (d *Dialect) ReadAll(c *corev1.Container) (values timers.Values, isComplete bool) {
	written := cmdline.Parse(c.Command, c.Args).Values(flagsNamed(d.flags()...), d.syntax)
	values = timers.Values{}
	isComplete = true
	hasAllSettable := true
	for name, b := range d.bindings {
		value, isGiven := written[b.flag]
		// The command line may refer to any variable, and a variable to those before it.
		visible := c.Env
		for i, variable := range c.Env {
			if b.env != "" && variable.Name == b.env {
				value, isGiven, visible = variable.Value, variable.Value != "" || variable.ValueFrom != nil, c.Env[:i]
			}
		}
		if duration, ok := b.parse(expanded(value, visible)); ok {
			values[name] = duration
		} else if b.settable() && name.InTriple() {
			hasAllSettable = false
			isComplete = isComplete && !isGiven
		}
	}
	if hasAllSettable && d.HasTriple() {
		given, _ := values.Triple()
		maps.Copy(values, d.Shape().Complete(given).Values())
	}
	return values, isComplete
}

// expanded returns the value of the variable that a value such as $(LEASE) refers to. It returns any other value as it is.
func expanded(value string, env []corev1.EnvVar) string {
	name, isReference := strings.CutPrefix(value, "$(")
	if name, isClosed := strings.CutSuffix(name, ")"); isReference && isClosed {
		for _, variable := range slices.Backward(env) {
			if variable.Name == name {
				return variable.Value
			}
		}
	}
	return value
}

// hasWord reports whether any word of a container's command line, or the value of any of its variables, matches.
func hasWord(c *corev1.Container, matches func(string) bool) bool {
	return slices.ContainsFunc(c.Command, matches) || slices.ContainsFunc(c.Args, matches) ||
		slices.ContainsFunc(c.Env, func(variable corev1.EnvVar) bool { return matches(variable.Value) })
}

func (b binding) parse(value string) (time.Duration, bool) {
	if value == "" {
		return 0, false
	}
	if b.Unit == 0 {
		d, err := time.ParseDuration(value)
		return d, err == nil
	}
	n, err := strconv.ParseInt(value, 10, 32)
	return time.Duration(n) * b.Unit, err == nil
}

// HasFlagsIn reports whether the container's program is given all of the dialect's flags already.
func (d *Dialect) HasFlagsIn(c *corev1.Container) bool {
	return cmdline.Parse(c.Command, c.Args).HasFlags(d.flags()...)
}

// IsShownBy reports whether a container's command line shows that its program takes the dialect's flags: it has those of
// the leader-election timers, or else all that the dialect has.
func (d *Dialect) IsShownBy(c *corev1.Container) bool {
	if flags := d.tripleFlags(); flags != nil {
		return cmdline.Parse(c.Command, c.Args).HasFlags(flags...)
	}
	return d.HasFlagsIn(c)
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
	c.Env = slices.DeleteFunc(slices.Clone(c.Env), isPingVariable)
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
