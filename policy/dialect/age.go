package dialect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

// An entry is true of the versions that were read. This file has what follows for any later version.

// MayHaveGainedTimers reports whether the program's timers were fixed in the newest version that was read, and the image may be
// of a later version.
func (d *Dialect) MayHaveGainedTimers(image string) bool {
	if !d.election.HasFixedTimers || d.read == "" {
		return false
	}
	version, read := namedVersionIn(image), versionOf(d.read)
	return version == nil || read == nil || read == newest || version.GreaterThan(read)
}

// skipIn returns the skip for a program that is listed as having no timers to set.
func (d *Dialect) skipIn(c *corev1.Container) *reason.Skip {
	if !d.MayHaveGainedTimers(c.Image) {
		return d.notConfigurableSkip()
	}
	asOf := "version " + d.read
	if versionOf(d.read) == newest {
		asOf = "the source that was read"
	}
	return reason.Skipf(reason.NotConfigurable, "%s: as of %s, %s; to see whether this build has gained a setting, run: %s",
		text.Quote(d.name), asOf, strings.TrimSuffix(d.notConfigurable, ifYourBuildHasOne), DetectCommand(c))
}

// plainWord matches a word that is no flag, and that a shell leaves as it is.
var plainWord = regexp.MustCompile(`^[A-Za-z0-9./][A-Za-z0-9./_-]{0,127}$`)

// DetectCommand returns a command that asks the program in an image for its flags. The container's image must be valid.
func DetectCommand(c *corev1.Container) string {
	const maxWords = 4
	words := slices.Concat(c.Command, c.Args)
	end := 0
	for end < min(len(words), maxWords) && plainWord.MatchString(words[end]) {
		end++
	}
	run := slices.Concat([]string{c.Image}, words[:end])
	if len(c.Command) > 0 && end > 0 {
		run = slices.Concat([]string{"--entrypoint", words[0], c.Image}, words[1:end])
	}
	return "docker run --rm " + strings.Join(run, " ") + " --help 2>&1 | leasetune detect"
}

// speakingEachGeneric returns the dialects of a program with fixed timers, as it would be if it had gained the flags of a
// generic dialect. They keep every other fact.
func (d *Dialect) speakingEachGeneric() (all []*Dialect) {
	for _, name := range genericNames {
		speaking := *d
		speaking.speaks, speaking.bindings, speaking.notConfigurable = name, genericBindings[name], ""
		speaking.election.HasFixedTimers = false
		all = append(all, &speaking)
	}
	return all
}

// asShownBy returns the dialect, unless it says that the timers are fixed and the command line shows otherwise. A program that
// runs with the three flags of a generic dialect takes those flags, whatever was true of the version that was read.
func (d *Dialect) asShownBy(line cmdline.Line) *Dialect {
	isAbsent := func(speaking *Dialect) bool { return !line.HasFlags(speaking.flags()...) }
	if shown := slices.DeleteFunc(slices.Clone(d.withGainedFlags), isAbsent); len(shown) == 1 {
		return shown[0]
	}
	return d
}

var versionInRange = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// hasLaterVersion reports whether the dialect's range holds a version that is later than the given one.
func (d *Dialect) hasLaterVersion(than *semver.Version) bool {
	isLater := func(version *semver.Version) bool { return version.GreaterThan(than) && d.versions.Check(version) }
	return isLater(newest) || slices.ContainsFunc(versionInRange.FindAllString(d.versions.String(), -1), func(written string) bool {
		edge, err := semver.NewVersion(written)
		return err == nil && (isLater(edge) || isLater(new(edge.IncPatch())))
	})
}
