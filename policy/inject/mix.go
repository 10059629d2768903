package inject

import (
	"cmp"
	"fmt"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// warnOfUnknownStandby warns where the image's tag does not show whether a standby counts its own lease, and some versions do.
func (c *choice) warnOfUnknownStandby(s subject, running timers.Triple) {
	if s.Standby == election.MayCountOwnLease && s.IsUnsafeToMix(running, cmp.Or(s.Own.Shortest, s.Own.Longest)) {
		c.warnings = append(c.warnings, "its tag names no version, and in older versions a standby counts its own lease, so replicas with different timers "+
			"could lead together; put the version into the tag, as in v1.2.3 before any digest")
	}
}

// warnOfMix marks a container whose replacement could lead beside it. That takes a build whose standby counts its own
// lease, and a new Pod with a shorter lease than the one that leasetune gave this Pod.
func (c *InspectedContainer) warnOfMix(r recognition) {
	if r.dialect == nil || !r.dialect.HasTriple() || c.Current {
		return
	}
	s := r.subject()
	running, _ := s.inSpec.Triple()
	next, isWanted := c.Wanted.Triple()
	if !isWanted {
		next = cmp.Or(s.Own.Shortest, s.Own.Longest)
	}
	if !s.isPatched || !s.IsUnsafeToMix(running, next) {
		return
	}
	counts := "counts"
	if s.Standby != election.CountsOwnLease {
		counts = "may count"
	}
	c.UnsafeRestart = fmt.Sprintf("it runs with %s from leasetune, and a standby of this version %s its own lease, so a new Pod with %s could lead beside it; "+
		"either give it a profile with the three timers %[1]s, or stop all its replicas together, as by scaling it to 0 and back", running, counts, next)
}
