package dialect

import (
	"time"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/text"
)

// RegistrationEntry says how long the program that creates NodeClaims waits for a node to register.
type RegistrationEntry struct {
	// Timeout is the constant in the program's source, such as `15m`.
	Timeout string `yaml:"timeout" json:"timeout"`
	// Versions is the range of releases whose source has that constant.
	Versions string `yaml:"versions" json:"versions"`
	// Unknown collects misspelt fields, so that each can be reported.
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

// Registration is how long the program that creates NodeClaims waits for a node to register.
type Registration struct {
	// Timeout is a constant in the program's source.
	Timeout time.Duration
	// versions is the range of releases whose source is known to have that constant.
	versions *semver.Constraints
}

func (e Entry) registration(p *problems) *Registration {
	if e.Registration == nil {
		return nil
	}
	p.AddUnknown("registration: ", e.Registration.Unknown, "timeout", "versions")
	timeout, err := time.ParseDuration(e.Registration.Timeout)
	if err != nil || timeout < time.Second {
		p.Addf("registration has the timeout %s; write the program's constant, such as 15m", text.Quote(e.Registration.Timeout))
	}
	if e.Registration.Versions == "" {
		p.Addf(`registration has no versions; write those whose source you have read, such as ">=1.0.0 <1.15.0"`)
	}
	return &Registration{Timeout: timeout, versions: versionRange("registration's versions", e.Registration.Versions, p)}
}

// Registration returns the Registration from the cluster's own dialects if they have one, and otherwise from the
// catalog.
func (s *Set) Registration() Registration {
	if s.registration == nil {
		return s.next.Registration()
	}
	return *s.registration
}

// CreatesNodeClaims reports whether a container runs a program that has a Registration.
func (s *Set) CreatesNodeClaims(c *corev1.Container) bool {
	if d := s.Program(c); d != nil && d.registration != nil {
		return true
	}
	return s.next != nil && s.next.CreatesNodeClaims(c)
}

// Versions returns the range of versions in which the timeout is confirmed.
func (r Registration) Versions() string {
	return r.versions.String()
}

// IsConfirmedFor reports whether an image's tag names a version in which the timeout is confirmed.
func (r Registration) IsConfirmedFor(image string) bool {
	version := namedVersionIn(image)
	return version != nil && matchRange(r.versions, version).release
}
