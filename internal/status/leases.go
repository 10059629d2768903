package status

import (
	"cmp"
	"time"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/timers"
)

// Lease describes a Lease that a container holds.
type Lease struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Seconds   int32  `json:"durationSeconds"`
	// Disagrees is set if the container's spec asks for another duration, which means that the program ignores the
	// spec.
	Disagrees bool `json:"disagrees,omitempty"`
}

// showLeases gives each row its Lease, and counts the Leases that are held by Pods which have no row.
func (b *statusBuilder) showLeases() {
	type holding struct {
		row *Row
		pod *snapshot.Pod
	}
	var order []holding
	shown := map[holding]*Lease{}
	for _, l := range b.snapshot.Leases {
		if l.Lock != "" {
			// A row's Lease is one that a rollout can wait for, and a lock in a ConfigMap is no such object.
			continue
		}
		row, lease := b.rowOf(l)
		belongsToAPod := l.Pod != nil || (l.IsAmbiguous() && !l.HasRunOut)
		if row == nil && belongsToAPod {
			b.UncoveredLeases++
		}
		if row == nil || l.Holder.IsGone || l.Pod.IsTerminating {
			continue
		}
		// A container may hold a second Lease with separate timers, so a Lease that agrees with its spec is preferred.
		h := holding{row, l.Pod}
		switch {
		case shown[h] == nil:
			order = append(order, h)
			shown[h] = lease
		case shown[h].Disagrees && !lease.Disagrees:
			shown[h] = lease
		}
	}
	// A row shows the worst of its Pods, so here a Lease that disagrees is preferred.
	for _, h := range order {
		if h.row.Lease == nil || (shown[h].Disagrees && !h.row.Lease.Disagrees) {
			h.row.Lease = shown[h]
		}
	}
}

// rowOf returns the row of a Lease's holder and the Lease to show there, or nil for both. The Lease is marked as
// disagreeing only if its Pod and container are certain.
func (b *statusBuilder) rowOf(l snapshot.Lease) (*Row, *Lease) {
	if l.Pod == nil {
		return nil, nil
	}
	container := cmp.Or(l.Holder.Container, l.Holder.Likely)
	row := cmp.Or(b.rows[rowKey{l.Pod.Workload, container}], b.rows[rowKey{l.Pod.Workload, ""}])
	if row == nil {
		return nil, nil
	}
	var given time.Duration
	for _, c := range b.snapshot.Inspect(l.Pod.Workload, l.Pod.Pod).Containers {
		if c.Name == container {
			given = c.Running[timers.LeaseDuration]
		}
	}
	differs := given != 0 && !l.Lasts(given)
	if differs && l.Holder.Container == "" {
		// The container was only a guess, and the Lease's duration contradicts the guess.
		return nil, nil
	}
	return row, &Lease{
		Namespace: l.Namespace, Name: l.Name, Seconds: *l.Spec.LeaseDurationSeconds,
		Disagrees: differs && l.Holder.Certainty == holder.OfContainer,
	}
}
