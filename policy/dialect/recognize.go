package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
)

// ByImage returns the dialect that lists the container's image and command. It returns a skip where the set knows
// the program but must leave it alone, and neither where it does not know the program.
func (s *Set) ByImage(c *corev1.Container) (*Dialect, *reason.Skip) {
	img, ok := parseImage(c.Image)
	if !ok {
		return nil, nil
	}
	line := cmdline.Parse(c.Command, c.Args)
	for set := s; set != nil; set = set.next {
		for suffix := range img.suffixes() {
			if d, skip := choose(set.byImage[suffix], img, line); d != nil || skip != nil {
				return d, skip
			}
			if problem := set.brokenImage(suffix); problem != "" {
				return nil, &reason.Skip{Reason: reason.InvalidPolicy, Message: problem}
			}
		}
	}
	return nil, nil
}

// OtherProgram returns a skip if the set knows the container's image, but the command runs a binary that neither the
// image's entries nor d list. That binary is often a wrapper, and would receive the dialect's flags. Environment
// variables pass through a wrapper, so a dialect without flags is never skipped.
func (s *Set) OtherProgram(c *corev1.Container, d *Dialect) *reason.Skip {
	img, ok := parseImage(c.Image)
	program := cmdline.Parse(c.Command, c.Args).Program()
	if !ok || program == "" || len(d.flags()) == 0 || slices.Contains(d.syntax.Binaries, program) {
		return nil
	}
	var binaries []string
	for set := s; set != nil; set = set.next {
		for suffix := range img.suffixes() {
			for _, listed := range set.byImage[suffix] {
				binaries = append(binaries, listed.syntax.Binaries...)
			}
		}
	}
	if len(binaries) == 0 || slices.Contains(binaries, program) {
		return nil
	}
	return reason.Skipf(reason.ShellCommand, "its command runs %s, and the program of its image is %s; "+
		"make that the command, or write NAME=DIALECT in leasetune.io/containers if %[1]s takes the flags itself",
		text.Quote(program), text.Quote(binaries[0]))
}

// Assumption warns that the dialect was chosen for an image whose version cannot be checked, or returns "".
func (d *Dialect) Assumption(image string) string {
	if d.versions == nil || versionIn(image) != nil {
		return ""
	}
	return fmt.Sprintf("its version is assumed to be %s, since the image's tag names none, and another may exit on the timers or ignore them; "+
		"use a tag that names it, such as v1.2.3 before any digest", d.versions)
}

// choose picks among the entries for one image, which may differ by command or by version.
func choose(entries []*Dialect, img image, line cmdline.Line) (*Dialect, *reason.Skip) {
	// otherVersions collects the entries that match the command, but not the image's version.
	var otherVersions []*Dialect
	for _, d := range entries {
		switch {
		case !line.Runs(d.syntax):
			continue
		case !d.covers(img.version):
			otherVersions = append(otherVersions, d)
		case d.takesNoTimers():
			return nil, d.notConfigurableSkip()
		case otherVersions != nil && otherVersions[0].hasTriple() && !d.hasTriple():
			// This version takes some timers, but only other versions take the leader-election timers.
			withoutTriple := *d
			withoutTriple.tripleSkip = wrongVersion(otherVersions, img.version)
			return &withoutTriple, nil
		default:
			return d, nil
		}
	}
	if otherVersions == nil {
		return nil, nil
	}
	return nil, wrongVersion(otherVersions, img.version)
}

// covers reports whether the dialect applies to a version, which is nil for a tag that names none. A pre-release may
// have been cut before the timers were added, or after they were removed, so both it and its release must be in range.
func (d *Dialect) covers(version *semver.Version) bool {
	if version == nil || d.versions == nil {
		return !d.requireVersion
	}
	return d.versions.Check(version) && d.versions.Check(releaseOf(version))
}

// wrongVersion explains that none of a program's entries covers the version.
func wrongVersion(entries []*Dialect, version *semver.Version) *reason.Skip {
	// The message recommends versions, so it leaves out the ranges of entries that take no timers.
	if configurable := slices.DeleteFunc(slices.Clone(entries), (*Dialect).takesNoTimers); len(configurable) > 0 {
		entries = configurable
	}
	var ranges []string
	for _, d := range entries {
		ranges = append(ranges, d.versions.String())
	}
	name := text.Quote(entries[0].name)
	covered := strings.Join(ranges, " || ")
	if version == nil {
		return reason.Skipf(reason.UnknownVersion,
			"%s takes timers only in versions %s, and the image's tag names no version; use a tag that does, such as v1.2.3 before any digest",
			name, covered)
	}
	return reason.Skipf(reason.UnsupportedVersion, "%s takes timers in versions %s, and this is %s; run one of those versions", name, covered, version)
}
