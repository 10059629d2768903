package inject

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// A goal depends on the timers that a program came with, and a patch overwrites those. So the status records them. The API
// server's second call, status and rollout then plan for the program as it came, and not as it is.
//
// Anyone can write the status, so it is believed only while the container has the timers that the status says it was
// given. At worst, the author of a Pod then chooses that Pod's timers, as its flags would.

// subject is a program that takes the leader-election timers, with all that decides which it gets.
type subject struct {
	recognition
	election.Program
	harm dialect.Harm
	// inSpec holds the timers that the container's spec has now. isPatched is set if leasetune put them there.
	inSpec    timers.Values
	isPatched bool
	// written holds those that its author gave it. It is nil if they are lost, or if isUnreadable is set.
	written timers.Values
	// isUnreadable is set if its author gave it a timer that the spec does not show, as through valueFrom.
	isUnreadable bool
}

// subject describes the program of a container whose dialect has the leader-election timers.
func (r recognition) subject() subject {
	s := subject{recognition: r, harm: r.harmTo(r.Container)}
	inSpec, isReadable := r.dialect.ReadAll(r.Container)
	s.inSpec, s.written, s.isPatched = inSpec, inSpec, r.recorded.isPatchOf(inSpec)
	switch {
	case s.isPatched && r.recorded.Own != nil:
		s.written = r.recorded.Own
	case (s.isPatched || r.recorded.isOmitted) && r.template != nil:
		s.written, isReadable = r.dialect.ReadAll(r.template)
	case s.isPatched:
		s.written = nil
	}
	if s.isUnreadable = !isReadable; s.isUnreadable {
		s.written = nil
	}
	entry := cmp.Or(r.entry, r.dialect)
	s.Program = election.Program{
		Behavior: entry.BehaviorIn(r.Container),
		Shape:    r.dialect.Shape(),
		Own:      entry.OwnTimers(r.Container, s.written),
		MaxLease: s.harm.MaxLease,
	}
	return s
}

// harmTo also asks the dialect that lists the image, because an annotation that chooses another dialect does not make a
// long lease any safer for the program.
func (r recognition) harmTo(c *corev1.Container) dialect.Harm {
	harm := cmp.Or(r.entry, r.dialect).HarmTo(c)
	if r.entry != nil && r.entry != r.dialect {
		return r.dialect.OwnHarmTo(c).OrLower(harm)
	}
	return harm
}

// ownToRecord returns the program's own timers for the status: all three if they are certain, and otherwise those that its
// author wrote. It returns nil if even those are not known.
func (s subject) ownToRecord() timers.Values {
	switch {
	case s.written == nil:
		return nil
	case s.Own.IsCertain():
		return s.Own.Longest.Values()
	}
	return s.written.OnlyTriple()
}
