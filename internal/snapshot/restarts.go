package snapshot

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/holder"
)

// Restarts is what a Pod's status says about the terminations of one container.
type Restarts struct {
	Container string
	Count     int32
	// ExitCode, Reason and FinishedAt describe the last termination. They are zero if the status has none. They are also
	// zero in a terminating Pod, whose containers were told to stop.
	ExitCode   int32
	Reason     string
	FinishedAt time.Time
}

// RestartsAround returns the restarts in a Pod and in the Pods that compete with it, because a leader that exited is
// often a standby by now. It leaves out the containers that have never terminated.
func (s *Snapshot) RestartsAround(pod *Pod) []Restarts {
	return s.restarts[pod.rivals]
}

// MayHaveGivenUp reports whether the container may have exited because it lost its Lease. It is false if the termination
// has another known cause; a node's reboot, for example, gives the reason Unknown. An exit code of 0 proves nothing,
// since some programs stop cleanly when they lose their Lease.
func (r Restarts) MayHaveGivenUp() bool {
	const bySIGKILL, bySIGTERM = 137, 143
	return r.ExitCode != bySIGKILL && r.ExitCode != bySIGTERM &&
		!slices.Contains([]string{"OOMKilled", "Unknown", "ContainerStatusUnknown", "StartError"}, r.Reason)
}

func restartsIn(pod *corev1.Pod) (all []Restarts) {
	for _, status := range holder.LongRunningStatuses(pod) {
		r := Restarts{Container: status.Name, Count: status.RestartCount}
		last := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		if last != nil && pod.DeletionTimestamp == nil {
			r.ExitCode, r.Reason, r.FinishedAt = last.ExitCode, last.Reason, last.FinishedAt.Time
		}
		if r.Count > 0 || last != nil {
			all = append(all, r)
		}
	}
	return all
}
