package dialect

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// genericNames are the dialects that belong to no program. Each is named after the prefix of its three flags.
var genericNames = []string{"leader-elect", "leader-election", "coordinated-leadership"}

// GenericNames returns the names of the dialects that belong to no program.
func GenericNames() []string {
	return slices.Clone(genericNames)
}

func isGeneric(name string) bool {
	return slices.Contains(genericNames, name)
}

// genericBindings has the timers of each generic dialect. Entries that speak a generic dialect and add no timers share
// these maps.
var genericBindings = func() map[string]map[timers.Name]binding {
	all := map[string]map[timers.Name]binding{}
	for _, name := range genericNames {
		all[name] = map[timers.Name]binding{
			timers.LeaseDuration: {flag: "--" + name + "-lease-duration"},
			timers.RenewDeadline: {flag: "--" + name + "-renew-deadline"},
			timers.RetryPeriod:   {flag: "--" + name + "-retry-period"},
		}
	}
	return all
}()

// ByFlags returns the generic dialect whose three flags the container has already, or else why it is not recognized.
func ByFlags(c *corev1.Container) (*Dialect, *reason.Skip) {
	line := cmdline.Parse(c.Command, c.Args)
	// A script is the first obstacle, whatever program it runs: naming a dialect of flags would not help.
	if skip := line.CertainObstacle(cmdline.Syntax{Entrypoint: true}); skip != nil {
		return nil, skip
	}
	var present []string
	for _, name := range genericNames {
		if line.HasFlags(Builtin().byName[name].flags()...) {
			present = append(present, name)
		}
	}
	switch len(present) {
	case 0:
		return nil, reason.Skipf(reason.Unrecognized,
			"no dialect lists image %s with this command, and an unknown flag would crash it; "+
				"if its --help shows timer flags, name their dialect in leasetune.io/dialect, and since --help does not show variables, look for those in its manual", text.Quote(c.Image))
	case 1:
		return Builtin().byName[present[0]], nil
	default:
		return nil, reason.Skipf(reason.Unrecognized,
			"it has the flags of more than one dialect (%s); name the one to set in leasetune.io/dialect", text.List(present))
	}
}
