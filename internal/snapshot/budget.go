package snapshot

import (
	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/workload"
)

// A Lease is judged by reading its Pod and its workload. Without these limits, the cost of a tenant's huge Pod with many Leases
// would be the Pod's size times the number of Leases. No real Pod comes near them.
const (
	// maxContainers is the most containers among which a Lease's holder is looked for.
	maxContainers = 64
	// bytesPerLease is how much of a Pod and its workload may be read for each Lease.
	bytesPerLease = 16 << 10
	// bytesPerWorkload is how much more may be read for a workload's further Leases in one namespace.
	bytesPerWorkload = 512 << 10
)

// untieOverBudget takes the holder from each Lease that is over its workload's budget. The Pod remains as a claimant.
func (s *Snapshot) untieOverBudget() {
	type account struct {
		workload workload.Workload
		// Each namespace has an account of its own, so that no tenant's Leases use up another's budget.
		namespace string
	}
	spent, sizes := map[account]int{}, map[*Pod]int{}
	for i, l := range s.Leases {
		if l.Pod == nil {
			continue
		}
		key := account{workload: l.Pod.Workload, namespace: l.Namespace}
		if spent[key] > bytesPerWorkload {
			s.Leases[i].Holder, s.Leases[i].Pod = holder.Holder{Certainty: holder.OfNothing}, nil
			s.Leases[i].Claimants, s.Leases[i].IsOverBudget = []*Pod{l.Pod}, true
			continue
		}
		if sizes[l.Pod] == 0 {
			sizes[l.Pod] = l.Pod.Size()
			if owner, isKnown := s.Owners[l.Pod.Workload]; isKnown {
				sizes[l.Pod] += owner.Meta.Size() + owner.Template.Size()
			}
		}
		if excess := sizes[l.Pod] - bytesPerLease; excess > 0 {
			spent[key] += excess
		}
	}
}
