package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Change is a container that would not be Current under the policies of a preview.
type Change struct {
	workload.Workload
	Container string `json:"container,omitempty"`
	State     State  `json:"state"`
	// From holds the timers that run now. It is empty for the program's own.
	From timers.Values `json:"from,omitempty"`
	// To holds those that a restart would give, in the same way.
	To timers.Values `json:"to,omitempty"`
	// IsShorter is set if the lease duration would decrease, so that the leader survives only shorter outages.
	IsShorter bool `json:"shorterLease,omitempty"`
	*reason.Skip
}

// String says what would become of the container.
func (c Change) String() string {
	if c.Skip != nil {
		return fmt.Sprintf("would be Skipped (%s)", c.Reason)
	}
	sentence := fmt.Sprintf("would be %s, and a restart would take it from %s to %s", c.State, describe(c.From), describe(c.To))
	if c.IsShorter {
		sentence += ", which is a shorter lease"
	}
	return sentence
}

// DescribeChanges returns a line for each change of a preview, or a line that says that nothing would change.
func DescribeChanges(changes []Change) string {
	if len(changes) == 0 {
		return "With that policy, no running Pod would need a restart.\n"
	}
	var out strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&out, "%s %s\n", terminal.Plain(strings.TrimSpace(c.Namespace+" "+c.Workload.String()+" "+c.Container)), c)
	}
	return out.String()
}

func describe(values timers.Values) string {
	if len(values) == 0 {
		return "its own timers"
	}
	return formatTimers(values)
}

// formatTimers formats timers as 75s/65s/5s, with a dash for a timer that is not set. Any further timers follow by
// name.
func formatTimers(values timers.Values) string {
	var triple, parts []string
	for _, name := range timers.TripleNames() {
		if d, ok := values[name]; ok {
			triple = append(triple, timers.Seconds(d).String())
		} else {
			triple = append(triple, "-")
		}
	}
	if whole := strings.Join(triple, "/"); whole != "-/-/-" {
		parts = append(parts, whole)
	}
	for _, name := range slices.DeleteFunc(slices.Sorted(maps.Keys(values)), timers.Name.InTriple) {
		parts = append(parts, string(name)+"="+timers.Seconds(values[name]).String())
	}
	return strings.Join(parts, ",")
}

func changesOf(rows []*Row) (changes []Change) {
	for _, r := range rows {
		if r.State == Current {
			continue
		}
		from, to := r.Running[timers.LeaseDuration], cmp.Or(r.Wanted[timers.LeaseDuration], r.ownLease)
		if from == 0 && r.Lease != nil {
			from = time.Duration(r.Lease.Seconds) * time.Second
		}
		changes = append(changes, Change{
			Workload: r.Workload, Container: r.Container, State: r.State, Skip: r.Skip,
			From: r.Running, To: r.Wanted, IsShorter: to != 0 && to < from,
		})
	}
	return changes
}

// defaultLease returns the lease of a container's program when it is given no timers, or 0 if that is not known.
func defaultLease(s *snapshot.Snapshot, pod *corev1.Pod, container string) time.Duration {
	program, ok := s.ProgramIn(pod, container)
	if !ok || program.Entry == nil || len(program.Entry.Election().Defaults) == 0 {
		return 0
	}
	return program.Entry.Election().Defaults[0].Lease
}
