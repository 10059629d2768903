package audit

import (
	"cmp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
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

// Holds reports whether a Lease names this Pod as its holder, and not an earlier or a different Pod with the same name.
func Holds(pod *corev1.Pod, lease *coordinationv1.Lease) bool {
	return holder.IsHeldBy(lease, pod, dialect.Builtin())
}

// agrees reports whether a program with the given lease duration would write this Lease's leaseDurationSeconds.
func (l tiedLease) agrees(given time.Duration) bool {
	return given.Truncate(time.Second) == holder.DurationOf(l.Lease)
}

// showLeases gives each row its Lease, and counts the Leases that are held by Pods which have no row.
func (b *statusBuilder) showLeases() {
	type holding struct {
		row *Row
		pod *corev1.Pod
	}
	var order []holding
	shown := map[holding]*Lease{}
	for _, l := range b.scan.leases {
		row, lease := b.rowOf(l)
		belongsToAPod := l.candidate != nil || (l.holder.IsAmbiguous && !l.hasRunOut)
		if row == nil && belongsToAPod {
			b.UncoveredLeases++
		}
		if row == nil || l.holder.IsGone || l.isTerminating {
			continue
		}
		// A container may hold a second Lease with separate timers, so a Lease that agrees with its spec is preferred.
		h := holding{row, l.pod}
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
func (b *statusBuilder) rowOf(l tiedLease) (*Row, *Lease) {
	if l.candidate == nil {
		return nil, nil
	}
	container := cmp.Or(l.holder.Container, l.holder.Likely)
	row := cmp.Or(b.rows[rowKey{l.workload, container}], b.rows[rowKey{l.workload, ""}])
	if row == nil {
		return nil, nil
	}
	var given time.Duration
	for _, c := range b.scan.inspect(l.workload, l.pod).Containers {
		if c.Name == container {
			given = c.Running[timers.LeaseDuration]
		}
	}
	differs := given != 0 && !l.agrees(given)
	if differs && l.holder.Container == "" {
		// The container was only a guess, and the Lease's duration contradicts the guess.
		return nil, nil
	}
	return row, &Lease{
		Namespace: l.Namespace, Name: l.Name, Seconds: *l.Spec.LeaseDurationSeconds,
		Disagrees: differs && l.holder.Certainty == holder.OfContainer,
	}
}
