package inject

import (
	"fmt"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// Other webhooks rewrite images: they pin a tag to a digest, or move the image to a mirror under another path.
// The API server then calls leasetune again, with an image that may no longer show the program or its version.
// So the status records each image as it was first seen, and that image goes on deciding.
//
// Anyone can write a status, and a copied Pod brings an old one. So at admission a recorded image only ever keeps what
// is there: it upholds a skip, or timers that the container has already. It never gives a container its first flags.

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
	hasTimers := first.setsTimers() && len(e.first.dialect.Read(e.first.Container)) > 0
	// Another version is no other name for the same build: someone has upgraded the container, or a copy of its Pod.
	isOtherVersion := dialect.IsOtherVersion(e.first.Image, e.current.Image)
	switch {
	case hasTimers && isOtherVersion:
		first.status.Warnings = append(first.status.Warnings, fmt.Sprintf(
			"its timers were chosen for the image %s, and it now has another version; check that this one takes them",
			text.Quote(e.first.Image)))
		return first
	case hasTimers, !isOtherVersion && (exists || !first.setsTimers()):
		return first
	}
	return planContainer(e.current, profile)
}
