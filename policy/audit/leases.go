package audit

import (
	"cmp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/holder"
	"github.com/leasetune/leasetune/policy/timers"
)

// Lease is one that a container holds.
type Lease struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Seconds   int32  `json:"durationSeconds"`
	// Disagrees is set where the container's spec asks for another duration, so that its program must be ignoring it.
	Disagrees bool `json:"disagrees,omitempty"`
}

// Holds reports whether a Lease names the Pod as its holder, and not an earlier Pod or another one of that name.
func Holds(pod *corev1.Pod, lease *coordinationv1.Lease) bool {
	return holder.IsHeldBy(lease, pod, dialect.Builtin())
}

// agrees reports whether a program that is given a lease would write this Lease, which counts whole seconds.
func (l tiedLease) agrees(given time.Duration) bool {
	return given.Truncate(time.Second) == holder.DurationOf(l.Lease)
}

// showLeases gives each row its Lease, and counts those of Pods that no row stands for.
func (t *tally) showLeases() {
	type holding struct {
		row *Row
		pod *corev1.Pod
	}
	var order []holding
	shown := map[holding]*Lease{}
	for _, l := range t.scan.leases {
		row, lease := t.rowOf(l)
		if row == nil && (l.candidate != nil || l.holder.IsAmbiguous && !l.hasRunOut) {
			t.UncoveredLeases++
		}
		if row == nil || l.holder.IsGone || l.isTerminating {
			continue
		}
		// A container may have a second Lease with timers of its own, so one that agrees speaks for it.
		switch h := (holding{row, l.pod}); {
		case shown[h] == nil:
			order, shown[h] = append(order, h), lease
		case shown[h].Disagrees && !lease.Disagrees:
			shown[h] = lease
		}
	}
	// Among the Pods of a row, one that disagrees is the worst.
	for _, h := range order {
		if h.row.Lease == nil || shown[h].Disagrees && !h.row.Lease.Disagrees {
			h.row.Lease = shown[h]
		}
	}
}

// rowOf returns the row that stands for a Lease's holder, or nil. A tie that is in any doubt never disagrees.
func (t *tally) rowOf(l tiedLease) (*Row, *Lease) {
	if l.candidate == nil {
		return nil, nil
	}
	container := cmp.Or(l.holder.Container, l.holder.Likely)
	row := cmp.Or(t.rows[rowKey{l.workload, container}], t.rows[rowKey{l.workload, ""}])
	if row == nil {
		return nil, nil
	}
	var given time.Duration
	for _, c := range t.scan.inspect(l.workload, l.pod).Containers {
		if c.Name == container {
			given = c.Running[timers.LeaseDuration]
		}
	}
	differs := given != 0 && !l.agrees(given)
	if differs && l.holder.Container == "" {
		// It was only a guess, and the duration speaks against it.
		return nil, nil
	}
	return row, &Lease{
		Namespace: l.Namespace, Name: l.Name, Seconds: *l.Spec.LeaseDurationSeconds,
		Disagrees: differs && l.holder.Certainty == holder.OfContainer,
	}
}
