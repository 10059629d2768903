package inject

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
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
	// AddsOverlap is set if they would let two leaders overlap for longer than the program's own.
	AddsOverlap bool
	// Warnings are what the Pod's status would say.
	Warnings []string
}

// Try plans the program's container under a profile.
func (p Program) Try(profile policy.Profile) Trial {
	r := p.recognition
	r.annotated = true
	plan := planContainer(r, profile)
	return Trial{Timers: plan.status.Timers, Skip: plan.status.Skip, Harm: plan.choice.harm, AddsOverlap: plan.choice.addsOverlap, Warnings: plan.status.Warnings}
}

// WithoutProbe returns the program as it would be if no liveness probe could end it.
func (p Program) WithoutProbe() Program {
	if p.Election.Probe.Exists() {
		p.Container = new(*p.Container)
		p.Container.LivenessProbe, p.Election.Probe, p.recognition.Container = nil, election.Probe{}, p.Container
	}
	return p
}

// Model returns what decides the program's timers. Of an unknown program, nothing is known.
func (p Program) Model() election.Program {
	if p.Entry == nil {
		return election.Program{}
	}
	r := p.recognition
	r.dialect, r.entry = p.Dialect, p.Entry
	return r.subject().Program
}

// HasTimersFromLeasetune reports whether the container has leader-election timers that the webhook put in place of its own.
func (p Program) HasTimersFromLeasetune() bool {
	r := p.recognition
	if p.Dialect == nil || r.recorded.Timers == nil {
		return false
	}
	inSpec, _ := p.Dialect.ReadAll(r.Container)
	return r.recorded.isPatchOf(inSpec)
}

// Example returns a dialect's program in the version that a tag names, as it would be recognized in a Pod. A dialect that
// lists no image is recognized by an annotation.
func Example(d *dialect.Dialect, tag string, dialects *dialect.Set) Program {
	c := d.Example(tag)
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{c}}}
	if dialects.Program(&c) == nil {
		pod.Annotations = map[string]string{dialectKey: d.Name()}
	}
	return Programs(pod, dialects)[0]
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
	h := history{recordedStatus: readStatus(pod.Annotations), exists: true}
	var programs []Program
	for _, t := range longRunning(&pod.Spec) {
		if withAnnotations, ok := asked[t.Name]; ok {
			t = withAnnotations
		}
		t = h.addTo(t)
		current := t.Container
		t.Container = asFirstSeen(current, h.Images[t.Name])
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
