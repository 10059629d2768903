package dialect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// leaseName matches the name of a Lease, in which * stands for any text. At least one letter or digit is required.
var leaseName = regexp.MustCompile(`^[a-z0-9.*-]*[a-z0-9][a-z0-9.*-]*$`)

// electionFacts checks the fields that describe the program's election.
func (e Entry) electionFacts(p *problems) election.Facts {
	facts := election.Facts{
		Names: e.LeaseNames, Prefix: e.LeasePrefix, HasFixedNames: e.FixedLeaseNames, OtherLeases: e.OtherLeases,
		Behavior: election.Behavior{Elector: e.Elector}, HasFixedTimers: e.Fixed,
	}
	if e.FixedLeaseNames && e.LeasePrefix == "" && len(e.LeaseNames) == 0 {
		p.Addf("fixedLeaseNames has no names to fix; add leaseNames or leasePrefix, or write elector: none if it writes no Lease")
	}
	checkName := func(field, name string) {
		if !leaseName.MatchString(name) {
			p.Addf("%s holds %s; write the name of a Lease, with * for any text", field, text.Quote(name))
		}
	}
	for _, name := range e.LeaseNames {
		if name != election.DriverName {
			checkName("leaseNames", name)
		}
	}
	for _, name := range e.OtherLeases {
		checkName("otherLeases", name)
	}
	for _, written := range e.Holders {
		form, err := election.ParseForm(written)
		if err != nil {
			p.Addf("holder %s %v", text.Quote(written), err)
		}
		facts.Holders = append(facts.Holders, form)
	}
	for _, written := range e.Defaults {
		values, violations := timers.ParseTriple(written)
		triple, isWhole := values.Triple()
		if !isWhole || violations != nil {
			p.Addf("defaults holds %s, which is not a valid triple; write one such as 15s/10s/2s, and try it with leasetune explain", text.Quote(written))
		}
		facts.Defaults = append(facts.Defaults, triple)
	}
	return facts
}

// Election returns what is known of the program's election.
func (d *Dialect) Election() election.Facts {
	return d.election
}

// resourceNameFlag is the flag with which Kubernetes' own programs, and programs built like them, rename their Lease.
const resourceNameFlag = "--leader-elect-resource-name"

// ElectionIn returns what is known of the election in one container. The dialect d describes the container's program,
// and is nil for an unknown program. What the container's own spec says outranks the dialect.
func ElectionIn(c *corev1.Container, d *Dialect) election.Facts {
	var facts election.Facts
	line := cmdline.Parse(c.Command, c.Args)
	if d != nil {
		facts = d.factsIn(c)
		// A script may run any program of the image, and another version may hold other Leases.
		if line.Obstacle(cmdline.Syntax{Entrypoint: true, Subcommand: d.syntax.Subcommand, Binaries: d.syntax.Binaries}) != nil || !d.Describes(c.Image) {
			facts = facts.AsHint()
		}
	}
	facts.Lock = cmp.Or(doubleLockNamedIn(c), facts.Lock)
	name := line.Values(flagsNamed(resourceNameFlag), cmdline.Syntax{Parser: cmdline.PFlag})[resourceNameFlag]
	if leaseName.MatchString(name) {
		// The flag puts the Lease's name in doubt, and not the program.
		isHint := facts.IsHint
		facts = facts.AsHint()
		facts.Names, facts.Prefix, facts.IsRenamed, facts.IsHint = []string{name}, "", true, isHint
	}
	return facts
}

// factsIn returns the dialect's facts for the version in a container. A user's dialect for a program of the catalog
// keeps the catalog's lock, unless it names its own.
func (d *Dialect) factsIn(c *corev1.Container) election.Facts {
	facts := d.election
	facts.Behavior, facts.Lock = d.BehaviorIn(c), d.lockIn(c.Image)
	if listed := d.catalogEntryFor(c); listed != nil {
		facts.Lock = cmp.Or(facts.Lock, listed.lockIn(c.Image))
	}
	return facts
}

// catalogEntryFor returns the catalog's entry for a container that a user's dialect describes. It returns nil if there is
// none, or if d is built in.
func (d *Dialect) catalogEntryFor(c *corev1.Container) *Dialect {
	if Builtin().byName[d.name] == d {
		return nil
	}
	return Builtin().Program(c)
}

// Describes reports whether the dialect's facts hold for an image. They hold only for the versions in the dialect's
// range, and an image whose version is not known counts as in range.
func (d *Dialect) Describes(image string) bool {
	version := versionIn(image)
	return version == nil || (version == newest && d.requireVersion) || d.covers(version)
}

// lists reports whether one of the dialect's own images matches an image.
func (d *Dialect) lists(ref string) bool {
	img, _ := parseImage(ref)
	for suffix := range img.suffixes() {
		if slices.Contains(d.images, suffix) {
			return true
		}
	}
	return false
}

// Elections returns what the dialects of the set know of their programs' elections.
func (s *Set) Elections() election.Known {
	return s.elections()
}

func (s *Set) collectElections() election.Known {
	var all []election.Facts
	for set := s; set != nil; set = set.next {
		for _, name := range slices.Sorted(maps.Keys(set.byName)) {
			all = append(all, set.byName[name].election)
		}
	}
	return election.Collect(all)
}

// Program returns the dialect that lists the container's image and command, or nil. Unlike ByImage, it also returns a
// dialect whose timers cannot be set, in this version or in any, since such a program still holds a Lease.
func (s *Set) Program(c *corev1.Container) *Dialect {
	img, ok := parseImage(c.Image)
	if !ok {
		return nil
	}
	line := cmdline.Parse(c.Command, c.Args)
	for set := s; set != nil; set = set.next {
		for suffix := range img.suffixes() {
			var running []*Dialect
			for _, d := range set.byImage[suffix] {
				// An image suffix of one segment can match unrelated programs. If the entry requires a version, only a
				// version in the tag distinguishes its program from them.
				mayBeUnrelated := d.requireVersion && !img.namesVersion() && !strings.Contains(suffix, "/")
				if line.Runs(d.syntax) && !mayBeUnrelated {
					running = append(running, d)
				}
			}
			if i := slices.IndexFunc(running, func(d *Dialect) bool { return d.HasTriple() && d.covers(img.version) }); i >= 0 {
				return running[i]
			}
			if i := slices.IndexFunc(running, func(d *Dialect) bool { return d.takesNoTimers() && d.covers(img.version) }); i >= 0 {
				return running[i].asShownBy(line)
			}
			if running != nil {
				return running[0]
			}
		}
	}
	return s.knownByCommand(c)
}
