package inject

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Program is what runs in one container or native sidecar, as far as leasetune can tell.
type Program struct {
	// Container has the image by which the program was recognized: the image from before any other webhook rewrote it.
	Container *corev1.Container
	// Entry is the dialect that describes the program, even if its timers cannot be set. It is nil for an unknown program.
	Entry *dialect.Dialect
	// Dialect is the dialect through which the program's timers are read. It is nil only if Entry is nil.
	Dialect *dialect.Dialect
	// Election is what is known of the program's election in this container.
	Election election.Facts

	recognition recognition
}

// Trial is what a program would get if an annotation asked for a profile.
type Trial struct {
	// Timers are the timers that the program would run with. They are nil if Skip is set.
	Timers timers.Values
	Skip   *reason.Skip
	// Harm describes how the timers would harm the program, or is empty.
	Harm string
}

// Try plans the program's container under a profile.
func (p Program) Try(profile policy.Profile) Trial {
	r := p.recognition
	r.annotated = true
	plan := planContainer(r, profile)
	if !plan.setsTimers() {
		return Trial{Skip: plan.status.Skip}
	}
	return Trial{Timers: plan.status.Timers, Harm: r.harm(plan.status.Timers)}
}

// Programs recognizes each container of an existing Pod, whether or not the Pod is opted in.
// It uses the same evidence as a plan does, including the Pod's own annotations.
func Programs(pod *corev1.Pod, dialects *dialect.Set) []Program {
	asked := map[string]target{}
	if in, _ := readOptIn(pod.Annotations, Namespace{OptedIn: true}); in != nil {
		targets, _ := findTargets(pod, in)
		for _, t := range targets {
			asked[t.Name] = t
		}
	}
	images := readStatus(pod.Annotations).Images
	var programs []Program
	for _, t := range longRunning(&pod.Spec) {
		if withAnnotations, ok := asked[t.Name]; ok {
			t = withAnnotations
		}
		current := t.Container
		t.Container = asFirstSeen(current, images[t.Name])
		r := recognize(t, dialects)
		listed := dialects.Program(r.Container)
		entry := cmp.Or(listed, r.dialect)
		facts := dialect.ElectionIn(r.Container, entry)
		facts.IsInDoubt = r.skip != nil && r.skip.Reason == reason.InvalidPolicy
		// Anyone can write an annotation, the status included. So only the image that runs can rule out a Lease.
		isKnownByImage := listed != nil && (r.Image == current.Image || dialects.Program(current) == listed)
		if !isKnownByImage || facts.IsInDoubt {
			facts = facts.AsHint()
		}
		programs = append(programs, Program{Container: r.Container, Entry: entry, Dialect: cmp.Or(r.dialect, entry), Election: facts, recognition: r})
	}
	return programs
}
