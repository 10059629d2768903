package snapshot

import (
	"fmt"
	"strings"

	"github.com/leasetune/leasetune/internal/workload"
)

// maxClaimants is how many of a Lease's claimants a report names.
const maxClaimants = 5

// FirstClaimants returns the workloads of the first few claimants.
func (l Lease) FirstClaimants() (workloads []workload.Workload) {
	for _, pod := range l.Claimants[:min(len(l.Claimants), maxClaimants)] {
		workloads = append(workloads, pod.Workload)
	}
	return workloads
}

// WhyAmbiguous says who claims the Lease, and why none of them is taken for its holder. The Lease must have claimants.
func (l Lease) WhyAmbiguous() string {
	var names []string
	for _, w := range l.FirstClaimants() {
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
