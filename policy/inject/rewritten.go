package inject

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Other webhooks rewrite images: they pin a tag to a digest, or move the image to a mirror under another path.
// The API server then calls leasetune again, with an image that may no longer show the program or its version.
// So the status records each image as it was first seen, and that image goes on deciding.
//
// Anyone can write the status annotation, and a copied Pod brings an old status with it. So at admission a recorded
// image can only keep a skip, or keep timers that the container already has. It never gives a container a new flag.

// asFirstSeen returns a container with the image that it had before another webhook rewrote it. If the version differs,
// the container was upgraded and not rewritten, so it keeps its current image.
func asFirstSeen(c *corev1.Container, recordedImage string) *corev1.Container {
	if recordedImage == "" || recordedImage == c.Image || dialect.IsOtherVersion(recordedImage, c.Image) {
		return c
	}
	first := *c
	first.Image = recordedImage
	return &first
}

// recognitions holds the recognition of one container by each of its two images.
type recognitions struct {
	// current is the recognition by the image that the container has now.
	current recognition
	// first is the recognition by the image in the status. It is nil if the status has the same image, or no image.
	first *recognition
}

// recognizeByBothImages recognizes a container by its current image, and also by the recorded image if that differs.
func recognizeByBothImages(t target, recordedImage string, dialects *dialect.Set) recognitions {
	rs := recognitions{current: recognize(t, dialects)}
	if recordedImage != "" && recordedImage != t.Image {
		t.Container = new(*t.Container)
		t.Image = recordedImage
		rs.first = new(recognize(t, dialects))
	}
	return rs
}

// isRelevant reports whether, by either image, the container is more than a bystander.
func (rs recognitions) isRelevant() bool {
	return !rs.current.bystander || (rs.first != nil && !rs.first.bystander)
}

// mayTakeDeadConnection reports whether, by either image, the container's program elects with client-go.
func (rs recognitions) mayTakeDeadConnection() bool {
	return rs.current.electingEntry() != nil || (rs.first != nil && rs.first.electingEntry() != nil)
}

// image returns the image to record in the status when the whole Pod is skipped.
func (rs recognitions) image() string {
	if rs.first != nil {
		return rs.first.Image
	}
	return rs.current.Image
}

// plan plans the container by whichever of its two images decides. For an existing Pod, it plans what a replacement
// Pod would get. The replacement will arrive with the first image, so in that case the first image may call for timers
// that the container lacks.
func (rs recognitions) plan(profile policy.Profile) containerPlan {
	if rs.first == nil {
		return planContainer(rs.current, profile)
	}
	first, exists := planContainer(*rs.first, profile), rs.current.exists
	// A mirror or a digest never changes the version. If the version differs, someone has upgraded the container,
	// or a copy of its Pod.
	if dialect.IsOtherVersion(rs.first.Image, rs.current.Image) {
		current := planContainer(rs.current, profile)
		// A goal's timers depend on the version, so a new Pod gets those of the version that it will run.
		isFittedAnew := profile.Goal.IsSet() && !exists && current.setsTimers()
		if !isFittedAnew && first.hasTimersAlready() && (exists || len(first.patch) == 0) {
			return first.warnOfVersion(rs.current)
		}
		return current
	}
	if exists || !first.setsTimers() || first.hasTimersAlready() {
		return first
	}
	return planContainer(rs.current, profile)
}

// hasTimersAlready reports whether the plan sets timers, and needs no new flag or variable for them.
func (p containerPlan) hasTimersAlready() bool {
	if !p.setsTimers() {
		return false
	}
	present := p.recognition.dialect.Read(p.recognition.Container)
	for name := range p.choice.toWrite() {
		// No program fails on the variables of deadConnection.
		if !present.Has(name) && name != timers.DeadConnection {
			return false
		}
	}
	return true
}

// warnOfVersion adds the warnings for a container that keeps timers which were chosen for another version of its image.
func (p containerPlan) warnOfVersion(current recognition) containerPlan {
	p.status.Warnings = append(p.status.Warnings, fmt.Sprintf(
		"its timers were chosen for the image %s, and it now has another version; check that this one takes them", text.Quote(p.recognition.Image)))
	harm := p.recognition.harmTo(current.Container).Of(p.status.Timers[timers.LeaseDuration])
	if harm != "" && !slices.Contains(p.status.Warnings, harm) {
		p.status.Warnings = append(p.status.Warnings, harm)
	}
	return p
}
