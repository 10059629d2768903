package dialect

import (
	"path"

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
		}
		if problem := set.broken[path.Base(img.name)]; problem != "" {
			return nil, &reason.Skip{Reason: reason.InvalidPolicy, Message: problem}
		}
	}
	return nil, nil
}

// choose picks among the entries for one image, which may differ by command or by version.
func choose(entries []*Dialect, img image, line cmdline.Line) (*Dialect, *reason.Skip) {
	var first *reason.Skip
	for _, d := range entries {
		if !line.Runs(d.syntax) {
			continue
		}
		skip := d.checkVersion(img)
		if skip == nil {
			if skip = d.unconfigurable(); skip != nil {
				return nil, skip
			}
			return d, nil
		}
		if first == nil {
			first = skip
		}
	}
	return nil, first
}

func (d *Dialect) checkVersion(img image) *reason.Skip {
	if d.versions == nil {
		return nil
	}
	switch version := img.version(); {
	case version == nil && d.requireVersion:
		return reason.Skipf(reason.UnknownVersion,
			"%s takes timers only in versions %s, and the image's tag names no version; use a tag that does, such as v1.2.3 before any digest",
			text.Quote(d.name), d.versions)
	case version != nil && !d.versions.Check(version):
		return reason.Skipf(reason.UnsupportedVersion,
			"%s takes timers in versions %s, and this is %s; run one of those versions", text.Quote(d.name), d.versions, version)
	}
	return nil
}
