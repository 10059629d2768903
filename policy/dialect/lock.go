package dialect

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/yamllist"
)

// lockEntry says in which kind of object some versions of a program record their leader. The first item that fits counts,
// and a tag that names no version fits any, even `latest`. A flag or a variable that names one of the two double locks outranks the
// dialect.
type lockEntry struct {
	// Kind is one of client-go's: `leases`, which is the default, `configmaps`, `endpoints`, `configmapsleases` or
	// `endpointsleases`. The handover releases only `leases`, since a standby that finds the old holder in the other object
	// waits longer.
	Kind election.Lock `yaml:"kind" json:"kind"`
	// Versions is the range of versions that use this kind. Empty means every version.
	Versions string               `yaml:"versions,omitempty" json:"versions,omitempty"`
	Unknown  map[string]yaml.Node `yaml:",inline" json:"-"`
}

var lockKinds = []election.Lock{election.Leases, election.ConfigMaps, election.Endpoints, election.ConfigMapsLeases, election.EndpointsLeases}

// lock is a lockEntry that has been checked.
type lock struct {
	kind election.Lock
	// versions is nil if every version uses this kind.
	versions *semver.Constraints
}

func (e Entry) locks(p *problems) (locks []lock) {
	for i, written := range e.Locks {
		at := fmt.Sprintf("locks[%d]", i)
		p.AddUnknown(at+": ", written.Unknown, "kind", "versions")
		yamllist.CheckChoice(p, at+".kind", written.Kind, lockKinds)
		locks = append(locks, lock{kind: written.Kind, versions: versionRange(at+".versions", written.Versions, p)})
	}
	return locks
}

// lockIn returns the first kind of lock that the program in an image may have, or "" if the dialect lists no lock for
// that image.
func (d *Dialect) lockIn(image string) election.Lock {
	for _, l := range d.locks {
		if mayBeInRange(l.versions, namedVersionIn(image)) {
			return l.kind
		}
	}
	return ""
}

// doubleLockNamedIn returns the double lock that one of a container's flags or variables names, or "". Programs spell
// that setting in many ways, but its value is always client-go's name for the lock.
func doubleLockNamedIn(c *corev1.Container) election.Lock {
	for _, kind := range []election.Lock{election.ConfigMapsLeases, election.EndpointsLeases} {
		if hasWord(c, func(word string) bool { return strings.Contains(word, string(kind)) }) {
			return kind
		}
	}
	return ""
}
