package dialect

import (
	"fmt"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// HarmEntry says what a long lease does to a program.
type HarmEntry struct {
	// MaxLease is the longest lease that is harmless. It is compared with the lease that the program will run with. A goal stays
	// within it, and leaves the program alone if it is 15s or less.
	MaxLease string `yaml:"maxLease" json:"maxLease"`
	// Versions is the range of versions that a longer lease harms. Empty means every version. An image whose version is not
	// known counts as harmed.
	Versions string `yaml:"versions,omitempty" json:"versions,omitempty"`
	// Effect says what a longer lease does, in at most 400 bytes. It becomes part of the message.
	Effect  string               `yaml:"effect" json:"effect"`
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

// harm is a HarmEntry that has been checked.
type harm struct {
	maxLease time.Duration
	// versions is nil if every version is affected.
	versions *semver.Constraints
	effect   string
}

func (e Entry) harms(describesElection bool, p *problems) []harm {
	if len(e.Harm) > 0 && !describesElection {
		p.Addf("harm is about a lease that the dialect does not set; describe the three leader-election timers, or remove it")
	}
	var harms []harm
	for i, written := range e.Harm {
		at := fmt.Sprintf("harm[%d]", i)
		p.AddUnknown(at+": ", written.Unknown, "maxLease", "versions", "effect")
		h := harm{
			maxLease: optionalDuration(at+".maxLease", written.MaxLease, p),
			versions: versionRange(at+".versions", written.Versions, p),
			effect:   strings.TrimSuffix(oneLine(at+".effect", written.Effect, p), "."),
		}
		if written.MaxLease == "" || h.effect == "" {
			p.Addf("%s must say which lease is harmless, and what a longer one does; write both maxLease and effect", at)
		}
		harms = append(harms, h)
	}
	return harms
}

// Harm is what a long lease does to the program in one container. The zero value means that no lease harms it.
type Harm struct {
	// MaxLease is the longest lease that is harmless.
	MaxLease time.Duration
	// program names the program and the versions that are harmed, and effect says what happens to them.
	program, effect string
}

// HarmTo returns the lowest limit that the program in a container has. A user's dialect without a harm field has the
// catalog's for the container, since describing a program does not make a long lease safe for it.
func (d *Dialect) HarmTo(c *corev1.Container) Harm {
	if d.inheritsCatalogHarm {
		if listed := Builtin().Program(c); listed != nil {
			return listed.OwnHarmTo(c)
		}
	}
	return d.OwnHarmTo(c)
}

// OwnHarmTo is like HarmTo, but inherits nothing.
func (d *Dialect) OwnHarmTo(c *corev1.Container) (lowest Harm) {
	for _, h := range d.harms {
		version := versionIn(c.Image)
		if !mayBeInRange(h.versions, version) {
			continue
		}
		program := text.Quote(d.name)
		if h.versions != nil {
			program += " in versions " + h.versions.String()
			if version == nil {
				program += ", which an image with no version in its tag may be"
			}
		}
		lowest = lowest.OrLower(Harm{MaxLease: h.maxLease, program: program, effect: h.effect})
	}
	return lowest
}

// Exists reports whether any lease harms the program.
func (h Harm) Exists() bool {
	return h.MaxLease != 0
}

// OrLower returns whichever of two harms has the lower limit.
func (h Harm) OrLower(other Harm) Harm {
	if !h.Exists() || (other.Exists() && other.MaxLease < h.MaxLease) {
		return other
	}
	return h
}

// String says which leases are unsafe, and why.
func (h Harm) String() string {
	return fmt.Sprintf("a lease of over %s is unsafe for %s: %s", timers.Format(h.MaxLease), h.program, h.effect)
}

// Of says what a lease would do to the program and what to do about that, or returns "" if the lease is harmless.
func (h Harm) Of(lease time.Duration) string {
	if !h.Exists() || lease <= h.MaxLease {
		return ""
	}
	return fmt.Sprintf("a lease of %s is unsafe for %s: %s; choose with leasetune.io/profile on the workload: "+
		"a profile that gives it a lease of at most %s, none to keep its own timers, or any other to accept that",
		timers.Format(lease), h.program, h.effect, timers.Format(h.MaxLease))
}
