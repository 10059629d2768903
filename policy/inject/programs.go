package inject

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Program is what runs in one container or native sidecar, as far as leasetune can tell.
type Program struct {
	// Container has the image by which it was recognized, which is the one before any other webhook rewrote it.
	Container *corev1.Container
	// Entry is the dialect that describes the program, even if its timers cannot be set. It is nil for an unknown one.
	Entry *dialect.Dialect
	// Dialect is the one through which its timers are read. It is nil only if Entry is.
	Dialect *dialect.Dialect

	verdict verdict
}

// Trial is what a program would get if an annotation asked for a profile.
type Trial struct {
	// Timers are those that it would run with, unless it would be skipped.
	Timers timers.Values
	Skip   *reason.Skip
	// Harm says what those timers would do to it, or is empty.
	Harm string
}

// Try plans the program's container under a profile.
func (p Program) Try(profile policy.Profile) Trial {
	v := p.verdict
	v.annotated = true
	plan := planContainer(v, profile)
	if !plan.setsTimers() {
		return Trial{Skip: plan.status.Skip}
	}
	return Trial{Timers: plan.status.Timers, Harm: v.harm(plan.status.Timers)}
}

// Programs recognizes each container of a Pod that exists, whether or not the Pod is opted in.
// It weighs the same evidence as a plan does, the Pod's own annotations included.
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
		e := gather(t, images[t.Name], dialects)
		v := e.current
		if e.first != nil && !dialect.IsOtherVersion(e.first.Image, t.Image) {
			v = *e.first
		}
		entry := cmp.Or(dialects.Program(v.Container), v.dialect)
		programs = append(programs, Program{Container: v.Container, Entry: entry, Dialect: cmp.Or(v.dialect, entry), verdict: v})
	}
	return programs
}
