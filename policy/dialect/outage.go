package dialect

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/text"
)

// outageEntry says how some versions of a program behave while the API server is away.
type outageEntry struct {
	// Versions is the range of versions that behave so. Empty means every version. An image whose version is not known fits any
	// item, but is promised no timeout, no `rejoins`, no `continues` and no `never`, and is not left alone for its standby.
	Versions string `yaml:"versions,omitempty" json:"versions,omitempty"`
	// RequestTimeout says how long the program waits for the answer to a renewal.
	RequestTimeout election.RequestTimeout `yaml:"requestTimeout,omitempty" json:"requestTimeout,omitempty"`
	// OnLoss says what it does when it loses its election.
	OnLoss election.Loss `yaml:"onLoss,omitempty" json:"onLoss,omitempty"`
	// Release says whether it gives up its Lease when its election ends.
	Release election.Release `yaml:"release,omitempty" json:"release,omitempty"`
	// ReleaseGate is a feature gate that turns `release: never` into `onCancel`, if a flag or a variable of the container
	// enables that gate or `AllAlpha`.
	ReleaseGate string `yaml:"releaseGate,omitempty" json:"releaseGate,omitempty"`
	// Standby says which lease duration its standbys wait out.
	Standby election.Standby `yaml:"standby,omitempty" json:"standby,omitempty"`
	// Probe is the HTTP path whose handler asks the API server. A liveness probe of that path, or one that runs a command,
	// then limits the outage that the program survives. A goal gives no timers beyond that, and leasetune changes no probe.
	Probe   string               `yaml:"probe,omitempty" json:"probe,omitempty"`
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

var (
	requestTimeouts = []election.RequestTimeout{election.NoTimeout, election.HalfRenewDeadline}
	losses          = []election.Loss{election.Exits, election.Rejoins, election.Idles, election.Continues}
	releases        = []election.Release{election.OnCancel, election.Never}
	standbys        = []election.Standby{election.ReadsRecord, election.CountsOwnLease}
	gateName        = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,127}$`)
)

// outage is an outageEntry that has been checked.
type outage struct {
	outageEntry
	// versions is nil if every version behaves so.
	versions *semver.Constraints
}

func (e Entry) outages(p *problems) (outages []outage) {
	for i, written := range e.Outage {
		at := fmt.Sprintf("outage[%d]", i)
		p.AddUnknown(at+": ", written.Unknown, "versions", "requestTimeout", "onLoss", "release", "releaseGate", "standby", "probe")
		checkOptional(p, at+".requestTimeout", written.RequestTimeout, requestTimeouts)
		checkOptional(p, at+".onLoss", written.OnLoss, losses)
		checkOptional(p, at+".release", written.Release, releases)
		if written.ReleaseGate != "" && (!gateName.MatchString(written.ReleaseGate) || written.Release != election.Never) {
			p.Addf("%s.releaseGate %s is not the name of a feature gate beside release: never; write one such as ReleaseOnExit", at, text.Quote(written.ReleaseGate))
		}
		checkOptional(p, at+".standby", written.Standby, standbys)
		if written.Probe != "" && !strings.HasPrefix(written.Probe, "/") {
			p.Addf("%s.probe %s is not an HTTP path; write one such as /healthz", at, text.Quote(written.Probe))
		}
		outages = append(outages, outage{outageEntry: written, versions: versionRange(at+".versions", written.Versions, p)})
	}
	return outages
}

// BehaviorIn returns what the program in a container does while the API server is away. A user's dialect for a program of
// the catalog keeps each fact of the catalog's that it does not state.
func (d *Dialect) BehaviorIn(c *corev1.Container) election.Behavior {
	b := election.Behavior{Elector: d.election.Elector, DeadConnection: DeadConnectionIn(c)}
	d.addBehavior(c, &b)
	if listed := d.catalogEntryFor(c); listed != nil {
		b.Elector = cmp.Or(b.Elector, listed.election.AsHint().Elector)
		listed.addBehavior(c, &b)
	}
	return b
}

// addBehavior fills in each fact that is still unknown, from the first item that gives it for the container's version.
func (d *Dialect) addBehavior(c *corev1.Container, b *election.Behavior) {
	if len(d.outages) == 0 {
		return
	}
	version, isDescribed := versionIn(c.Image), d.Describes(c.Image)
	for _, o := range d.outages {
		if !mayBeInRange(o.versions, version) {
			continue
		}
		// A fact that makes the program seem safer counts only if the version is sure to have it.
		isSure := o.versions == nil || (version != nil && matchRange(o.versions, version).version)
		if isSure || o.RequestTimeout == election.NoTimeout {
			b.RequestTimeout = cmp.Or(b.RequestTimeout, o.RequestTimeout)
		}
		if isSure || (o.OnLoss != election.Rejoins && o.OnLoss != election.Continues) {
			b.OnLoss = cmp.Or(b.OnLoss, o.OnLoss)
		}
		switch {
		case o.Release == election.OnCancel || enablesGate(c, o.ReleaseGate):
			b.Release = cmp.Or(b.Release, election.OnCancel)
		case isSure && isDescribed:
			b.Release = cmp.Or(b.Release, o.Release)
		}
		switch {
		case !isDescribed && !d.lists(c.Image):
			// An annotation has chosen the dialect for another image, whose versions are its own.
		case isSure:
			b.Standby = cmp.Or(b.Standby, o.Standby)
		case o.Standby == election.CountsOwnLease:
			b.Standby = cmp.Or(b.Standby, election.MayCountOwnLease)
		}
		b.Probe = cmp.Or(b.Probe, probeOf(c, o.Probe))
	}
}

// ProbePath returns the HTTP path that asks the API server in an image's version of the program, or "".
func (d *Dialect) ProbePath(image string) string {
	for _, o := range d.outages {
		if o.Probe != "" && mayBeInRange(o.versions, versionIn(image)) {
			return o.Probe
		}
	}
	return ""
}

// enablesGate reports whether a container's flags or variables may enable an alpha feature gate. No gate is enabled by "".
func enablesGate(c *corev1.Container, gate string) bool {
	return gate != "" && hasWord(c, func(word string) bool {
		enables := func(name string) bool {
			return strings.Count(word, name) > strings.Count(word, name+"=false")
		}
		return enables(gate) || enables("AllAlpha")
	})
}

// The API server fills these into a Pod's probe, but a manifest may leave them out.
const (
	defaultProbePeriodSeconds = 10
	defaultProbeFailures      = 3
)

// probeOf returns the container's liveness probe, if it requests the path. A probe that runs a command may do so too.
func probeOf(c *corev1.Container, path string) election.Probe {
	probe := c.LivenessProbe
	if path == "" || probe == nil {
		return election.Probe{}
	}
	var requested string
	if probe.HTTPGet != nil {
		requested, _, _ = strings.Cut(probe.HTTPGet.Path, "?")
	}
	if probe.Exec == nil && strings.Trim(requested, "/") != strings.Trim(path, "/") {
		return election.Probe{}
	}
	return election.Probe{
		Period:   time.Duration(cmp.Or(max(probe.PeriodSeconds, 0), defaultProbePeriodSeconds)) * time.Second,
		Failures: cmp.Or(max(probe.FailureThreshold, 0), defaultProbeFailures),
	}
}
