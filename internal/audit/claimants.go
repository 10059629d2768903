package audit

import (
	"fmt"
	"strings"

	"github.com/leasetune/leasetune/internal/snapshot"
)

// maxClaimants is how many of a Lease's claimants a report names.
const maxClaimants = 5

func claimantsOf(l snapshot.Lease) (workloads []Workload) {
	for _, pod := range l.Claimants[:min(len(l.Claimants), maxClaimants)] {
		workloads = append(workloads, pod.Workload)
	}
	return workloads
}

// whyAmbiguous says who claims a Lease, and why none of them is taken for its holder. The Lease must have claimants.
func whyAmbiguous(l snapshot.Lease) string {
	var names []string
	for _, w := range claimantsOf(l) {
		names = append(names, w.Namespace+" "+w.String())
	}
	if others := len(l.Claimants) - len(names); others > 0 {
		names = append(names, fmt.Sprintf("and %d others", others))
	}
	switch list := strings.Join(names, ", "); {
	case l.Holder.IsUnproven:
		return fmt.Sprintf("the Lease points to %s, which is not known to be allowed to write it", list)
	case l.IsOverBudget:
		return list + " claims it, and has too large a Pod to be judged for so many Leases"
	case len(names) == 1:
		return fmt.Sprintf("%s could hold this Lease, or another one like it", list)
	default:
		return "any of these could hold the Lease: " + list
	}
}

// ambiguityFix has no command, since any claimant may have nothing to do with the Lease.
func ambiguityFix(l snapshot.Lease) string {
	if l.Holder.IsUnproven || l.IsOverBudget {
		return whyAmbiguous(l) + "; find out who writes the Lease, and set the timers there"
	}
	return whyAmbiguous(l) + "; rename a Pod that has borrowed another's name, or give the holder's dialect this Lease among its leaseNames"
}
