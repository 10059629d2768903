package inject

import (
	"fmt"
	"slices"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Other webhooks rewrite images: they pin a tag to a digest, or move the image to a mirror under another path.
// The API server then calls leasetune again, with an image that may no longer show the program or its version.
// So the status records each image as it was first seen, and that image goes on deciding.
//
// Anyone can write a status, and a copied Pod brings an old one. So at admission a recorded image only ever keeps what
// is there: it upholds a skip, or timers that the container has already. It never gives a container a new flag.

// evidence is what the images of one container say about it.
type evidence struct {
	// current is by the image that the container has now.
	current verdict
	// first is by the image that the status records. It is nil where that is the same image, or there is none.
	first *verdict
}

func gather(t target, recordedImage string, dialects *dialect.Set) evidence {
	e := evidence{current: weigh(t, dialects)}
	if recordedImage != "" && recordedImage != t.Image {
		t.Container = new(*t.Container)
		t.Image = recordedImage
		e.first = new(weigh(t, dialects))
	}
	return e
}

// concerned reports whether the container is any business of leasetune's, by either image.
func (e evidence) concerned() bool {
	return !e.current.bystander || e.first != nil && !e.first.bystander
}

// image returns the image to record where no container is planned.
func (e evidence) image() string {
	if e.first != nil {
		return e.first.Image
	}
	return e.current.Image
}

// plan chooses the image that decides. For a Pod that exists, the question is what its replacement would get.
// That will come with the first image, so there the first image may call for timers that the container lacks.
func (e evidence) plan(profile policy.Profile, exists bool) containerPlan {
	if e.first == nil {
		return planContainer(e.current, profile)
	}
	first := planContainer(*e.first, profile)
	// Another version is no other name for the same build: someone has upgraded the container, or a copy of its Pod.
	if dialect.IsOtherVersion(e.first.Image, e.current.Image) {
		if first.hasTimersAlready() && (exists || len(first.patch) == 0) {
			return first.warnOfVersion(e.current)
		}
	} else if exists || !first.setsTimers() || first.hasTimersAlready() {
		return first
	}
	return planContainer(e.current, profile)
}

// hasTimersAlready reports whether the plan sets timers, and needs no new flag or variable for them.
func (p containerPlan) hasTimersAlready() bool {
	if !p.setsTimers() {
		return false
	}
	present := p.verdict.dialect.Read(p.verdict.Container)
	for name := range p.status.Timers {
		if _, isPresent := present[name]; !isPresent {
			return false
		}
	}
	return true
}

// warnOfVersion is for a container that keeps timers which were chosen for another version than it now has.
func (p containerPlan) warnOfVersion(current verdict) containerPlan {
	p.status.Warnings = append(p.status.Warnings, fmt.Sprintf(
		"its timers were chosen for the image %s, and it now has another version; check that this one takes them", text.Quote(p.verdict.Image)))
	harm := p.verdict.dialect.HarmTo(current.Container, p.status.Timers[timers.LeaseDuration])
	if harm != "" && !slices.Contains(p.status.Warnings, harm) {
		p.status.Warnings = append(p.status.Warnings, harm)
	}
	return p
}
