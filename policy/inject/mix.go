package inject

import (
	"cmp"
	"fmt"

	"github.com/leasetune/leasetune/policy/election"
)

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
