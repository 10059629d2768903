package dialect

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
	"github.com/leasetune/leasetune/policy/timers"
)

// Read returns the timers that a container's spec gives its program. One that the spec leaves to a default, or to a
// reference, is absent. Those that are fixed or derived are there once all that can be set are.
func (d *Dialect) Read(c *corev1.Container) timers.Values {
	var flags []cmdline.Flag
	for _, name := range d.flags() {
		flags = append(flags, cmdline.Flag{Name: name})
	}
	written := cmdline.Parse(c.Command, c.Args).Values(flags, d.syntax)
	values, whole := timers.Values{}, true
	for name, b := range d.bindings {
		value := written[b.flag]
		for _, variable := range c.Env {
			if b.env != "" && variable.Name == b.env {
				value = variable.Value
			}
		}
		if duration, ok := b.parse(value); ok {
			values[name] = duration
		} else if b.settable() && name.InTriple() {
			whole = false
		}
	}
	if whole {
		d.complete(values)
	}
	return values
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
