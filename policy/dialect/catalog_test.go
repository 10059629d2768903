package dialect

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// tagsAround returns a tag at each edge of the entries' versions, one just past it, and some that are at none.
func tagsAround(entries []*Dialect) []string {
	tags := []string{"latest", "nightly", "v0.0.1", "v99.0.0"}
	for _, d := range entries {
		for _, edge := range regexp.MustCompile(`\d+\.\d+(\.\d+)?`).FindAllString(fmt.Sprint(d.versions), -1) {
			version := semver.MustParse(edge)
			tags = append(tags, "v"+version.String(), "v"+version.IncPatch().String())
		}
	}
	return tags
}

// linesOf returns containers that run each entry's program in each way that a manifest can, and some that name none.
func linesOf(entries []*Dialect) (named, unnamed []corev1.Container) {
	for _, d := range entries {
		args := append(slices.Clone(d.syntax.Subcommand), "--v=2")
		if len(d.syntax.Binaries) == 0 {
			named = append(named, corev1.Container{Command: []string{"/any"}, Args: args})
		}
		for _, binary := range d.syntax.Binaries {
			named = append(named, corev1.Container{Command: []string{"/" + binary}, Args: args})
		}
		unnamed = append(unnamed, corev1.Container{Args: args})
	}
	return named, append(unnamed, corev1.Container{}, corev1.Container{Command: []string{"sh", "-c", "run"}})
}

// gives returns what a dialect would do to a container, which is nothing for any skip.
func gives(d *Dialect, c *corev1.Container) string {
	preset, _ := timers.Preset("default")
	running, _ := d.TimersUnder(preset.Values())
	settings, _ := d.Settings(c, running)
	return fmt.Sprint(settings.Edits, settings.Env)
}

// overlaps returns the pairs of entries between which only their order, or the length of an image's path, decides.
// Where the container names its program, one entry may claim it. Where it does not, several may, if they agree,
// or if one has the longer path or takes no timers.
func overlaps(s *Set) []string {
	found := map[string]bool{}
	for path := range s.byImage {
		var entries []*Dialect
		for suffix := range (image{name: path}).suffixes() {
			entries = append(entries, s.byImage[suffix]...)
		}
		named, unnamed := linesOf(entries)
		for _, tag := range tagsAround(entries) {
			for i, c := range slices.Concat(named, unnamed) {
				c.Image = path + ":" + tag
				claimants := slices.DeleteFunc(slices.Clone(entries), func(d *Dialect) bool {
					return !cmdline.Parse(c.Command, c.Args).Runs(d.syntax) || !d.covers(versionIn(c.Image))
				})
				for _, other := range claimants[min(1, len(claimants)):] {
					first := claimants[0]
					isShorter := !slices.Contains(s.byImage[path], other)
					isMeant := first == other || first.program == other.program && (isShorter || isFallback(other))
					isSettled := isShorter || first.takesNoTimers() || gives(first, &c) == gives(other, &c)
					if !isMeant && (i < len(named) || !isSettled) {
						found[first.name+" and "+other.name] = true
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// isFallback is true of an entry that has only other timers than the three, for the versions that lack those.
func isFallback(d *Dialect) bool {
	return !d.HasTriple() && !d.takesNoTimers()
}

func TestNoTwoEntriesClaimOneContainer(t *testing.T) {
	if found := overlaps(Builtin()); found != nil {
		t.Errorf("tell these apart by their images, binaries, subcommands or versions: %q", found)
	}
}

func TestAnOverlapIsFound(t *testing.T) {
	s, problems := Parse("", `
- {name: a1, images: [a], speaks: leader-elect, versions: "<2.0.0"}
- {name: a2, images: [a], speaks: leader-election, versions: ">=1.9.0", requireVersion: true}
- {name: b1, images: [b], binaries: [b], speaks: leader-elect}
- {name: b2, images: [acme/b], notConfigurable: none}
- {name: c1, images: [c], binaries: [c1], speaks: leader-elect}
- {name: c2, images: [c], binaries: [c2], speaks: leader-election}
- {name: d1, program: d, images: [d], timers: {ttl: {env: TTL}}}
- {name: d2, program: d, images: [d], speaks: leader-elect}
- {name: e1, images: [e], binaries: [e], subcommand: one, speaks: leader-elect}
- {name: e2, images: [e], binaries: [e], subcommand: two, speaks: leader-election}
`)
	if diff := cmp.Diff([]string{"a1 and a2", "b2 and b1", "c1 and c2", "d1 and d2"}, overlaps(s)); diff != "" || problems != nil {
		t.Errorf("%q (-want +got):\n%s", problems, diff)
	}
}

// A longer lease beside a renew deadline that stays as it is would only slow the takeover.
func TestEveryEntryThatIsGivenTimersSurvivesLongerForThem(t *testing.T) {
	preset, _ := timers.Preset("openshift")
	outageOf := func(t timers.Triple) time.Duration { return election.NoRelease.Guarantees(t).Outage }
	for _, d := range Builtin().byName {
		for _, own := range d.election.Defaults {
			if given := d.Shape().Under(preset); d.HasTriple() && own.Lease < preset.Lease && outageOf(given) <= outageOf(own) {
				t.Errorf("%s survives no more with %s than with %s", d.name, given, own)
			}
		}
	}
}

func TestNoEntryWithARangeGivesFlagsToABareDigest(t *testing.T) {
	ranges := 0
	for _, d := range Builtin().byName {
		if d.versions == nil || d.tripleFlags() == nil {
			continue
		}
		ranges++
		c := d.Example("")
		c.Image = d.images[0] + "@sha256:" + strings.Repeat("0", 64)
		if chosen, skip := Builtin().ByImage(&c); skip == nil && chosen.Refusal(nil, true) == nil {
			t.Errorf("%s gets the flags of %s", c.Image, chosen.name)
		}
	}
	if ranges < 80 {
		t.Errorf("only %d entries have a range", ranges)
	}
}

func TestEveryEntryWithTimersSaysWhatMakesTwoLeaders(t *testing.T) {
	for _, e := range Catalog() {
		if e.NotConfigurable != "" {
			continue
		}
		if last := e.Outage[max(len(e.Outage)-1, 0):]; len(last) == 0 || last[0].Versions != "" || last[0].Release == "" || last[0].Standby == "" {
			t.Errorf("%s: end its outage with an item for all other versions, which has release and standby", e.Name)
		}
	}
}
