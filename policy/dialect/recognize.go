package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

// ByImage returns the dialect that lists the container's image and command. It returns a skip where the set knows
// the program but must leave it alone, and neither where it does not know the program.
func (s *Set) ByImage(c *corev1.Container) (*Dialect, *reason.Skip) {
	return s.ByImageIf(c, func(d *Dialect) bool { return d.IsShownBy(c) })
}

// ByImageIf is like ByImage, with the caller's evidence for an image whose version is not known. takesFlags reports
// whether the program is sure to take a dialect's flags, which only some versions do.
func (s *Set) ByImageIf(c *corev1.Container, takesFlags func(*Dialect) bool) (*Dialect, *reason.Skip) {
	img, ok := parseImage(c.Image)
	if !ok {
		return nil, nil
	}
	line := cmdline.Parse(c.Command, c.Args)
	for set := s; set != nil; set = set.next {
		for suffix := range img.suffixes() {
			if d, skip := choose(set.byImage[suffix], c, img, line, takesFlags); d != nil || skip != nil {
				return d, skip
			}
			if problem := set.brokenImage(suffix); problem != "" {
				return nil, &reason.Skip{Reason: reason.InvalidPolicy, Message: problem}
			}
		}
	}
	if d := s.knownByCommand(c); d != nil {
		return nil, d.skipIn(c)
	}
	return nil, nil
}

// knownByCommand returns the dialect that describes a container's command in any image, or nil.
func (s *Set) knownByCommand(c *corev1.Container) *Dialect {
	for set := s; set != nil; set = set.next {
		for _, d := range set.byCommand {
			if slices.Equal(d.command, c.Command[:min(len(c.Command), len(d.command))]) {
				return d
			}
		}
	}
	return nil
}

// Mismatch is a container whose command runs another binary than the program of its image.
type Mismatch struct {
	command, program string
}

// String says what differs.
func (m *Mismatch) String() string {
	return fmt.Sprintf("its command runs %s, and the program of its image is %s", text.Quote(m.command), text.Quote(m.program))
}

// Skip returns the skip for a mismatch, or nil if there is none.
func (m *Mismatch) Skip() *reason.Skip {
	if m == nil {
		return nil
	}
	return reason.Skipf(reason.ShellCommand, "%s; make that the command, or write NAME=DIALECT in leasetune.io/containers if %s takes the flags itself",
		m, text.Quote(m.command))
}

// OtherProgram returns a mismatch if the set knows the container's image, but the command runs a binary that neither the
// image's entries nor d list. That binary is often a wrapper, and would receive the dialect's flags. Environment
// variables pass through a wrapper, so a dialect without flags has no mismatch.
func (s *Set) OtherProgram(c *corev1.Container, d *Dialect) *Mismatch {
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
	return &Mismatch{command: program, program: binaries[0]}
}

// Assumption warns that variables are set for an image whose version cannot be checked, or returns "". Flags need no such
// warning, since they are never set without evidence.
func (d *Dialect) Assumption(image string) string {
	if d.versions == nil || versionIn(image) != nil || len(d.flags()) > 0 {
		return ""
	}
	return fmt.Sprintf("its version is assumed to be %s, since the image's tag names none, and another may ignore the timers; "+
		"use a tag that names it, such as v1.2.3 before any digest", d.versions)
}

// choose picks among the entries for one image, which may differ by command or by version.
func choose(entries []*Dialect, c *corev1.Container, img image, line cmdline.Line, takesFlags func(*Dialect) bool) (*Dialect, *reason.Skip) {
	// otherVersions collects the entries that match the command, but not the image's version.
	var otherVersions []*Dialect
	for _, d := range entries {
		switch {
		case !line.Runs(d.syntax):
			continue
		case !d.covers(img.version), img.version == nil && d.versions != nil && len(d.flags()) > 0 && !takesFlags(d):
			otherVersions = append(otherVersions, d)
		case d.takesNoTimers():
			if shown := d.asShownBy(line); shown != d && takesFlags(shown) {
				return shown, nil
			}
			return nil, d.skipIn(c)
		case otherVersions != nil && otherVersions[0].HasTriple() && !d.HasTriple():
			// This version takes some timers, but only other versions take the leader-election timers.
			withoutTriple := *d
			withoutTriple.tripleSkip = wrongVersion(otherVersions, c, img.version)
			return &withoutTriple, nil
		default:
			return d, nil
		}
	}
	if otherVersions == nil {
		return nil, nil
	}
	return nil, wrongVersion(otherVersions, c, img.version)
}

// covers reports whether the dialect applies to a version, which is nil for a tag that names none. A pre-release may
// have been cut before the timers were added, or after they were removed, so both it and its release must be in range.
func (d *Dialect) covers(version *semver.Version) bool {
	switch {
	case d.requireVersion && (version == nil || version == newest):
		return false
	case version == nil || d.versions == nil:
		return true
	}
	return matchRange(d.versions, version) == rangeMatch{version: true, release: true}
}

// wrongVersion explains that none of a program's entries covers the version. It never advises an older version.
func wrongVersion(entries []*Dialect, c *corev1.Container, version *semver.Version) *reason.Skip {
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
	const useATag = "%s takes timers only in versions %s, and the image's tag names no version; use a tag that does, such as v1.2.3 before any digest"
	isStrict := slices.ContainsFunc(entries, func(d *Dialect) bool { return d.requireVersion })
	switch {
	case version == nil && !entries[0].requireVersion:
		return reason.Skipf(reason.UnknownVersion, useATag+", or write leasetune.io/dialect: %s if this build takes them", name, covered, entries[0].name)
	case version == nil, version == newest && isStrict:
		return reason.Skipf(reason.UnknownVersion, useATag, name, covered)
	case slices.ContainsFunc(entries, func(d *Dialect) bool { return d.hasLaterVersion(version) }):
		return reason.Skipf(reason.UnsupportedVersion, "%s takes timers in versions %s, and this is %s; upgrade to one of those versions", name, covered, version)
	}
	this := "this is " + version.String()
	if version == newest {
		this = "this image is taken to be the newest"
	}
	return reason.Skipf(reason.UnsupportedVersion, "%s takes timers in versions %s, and %s; to see whether this build takes them, run: %s",
		name, covered, this, DetectCommand(c))
}
