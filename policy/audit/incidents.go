package audit

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/internal/holder"
	"github.com/leasetune/leasetune/policy/timers"
)

// incidentWindow is how close together ends must be to have one cause. Leaders with different timers give up at
// different times of one outage.
const incidentWindow = 90 * time.Second

// Incident is a time at which the leaders of several workloads last ended together.
type Incident struct {
	// From and Until are the first and the last of those ends.
	From      time.Time  `json:"from"`
	Until     time.Time  `json:"until"`
	Workloads []Workload `json:"workloads"`
	// OutageOver is the longest outage that one of them was sure to survive, so that only a longer one explains it all.
	// It is absent where the timers of none are known.
	OutageOver *timers.Seconds `json:"outageOverSeconds,omitempty"`
}

// history is how a container has fared in all Pods of a workload. A leader that exited is often a standby by now.
type history struct {
	restarts int32
	// lastFailed is when it last exited as a leader does that gives up, or is zero.
	lastFailed time.Time
}

// histories has an entry for each container that has ended, and one with no name for all of the workload's together.
type histories map[rowKey]history

func (all histories) of(w Workload, container string) history {
	return all[rowKey{w, container}]
}

func (all histories) add(w Workload, pod *corev1.Pod) {
	for _, status := range holder.LongRunningStatuses(pod) {
		end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		hasGivenUp := pod.DeletionTimestamp == nil && mayHaveGivenUp(end)
		if status.RestartCount == 0 && !hasGivenUp {
			continue
		}
		for _, key := range []rowKey{{w, status.Name}, {w, ""}} {
			h := all[key]
			h.restarts += status.RestartCount
			if hasGivenUp && end.FinishedAt.After(h.lastFailed) {
				h.lastFailed = end.FinishedAt.Time
			}
			all[key] = h
		}
	}
}

// mayHaveGivenUp is false for an end with a known other cause. A node's reboot gives the reason Unknown.
// An exit code of 0 proves nothing, since some programs stop cleanly when they lose their Lease.
func mayHaveGivenUp(end *corev1.ContainerStateTerminated) bool {
	const bySIGKILL, bySIGTERM = 137, 143
	return end != nil && end.ExitCode != bySIGKILL && end.ExitCode != bySIGTERM &&
		!slices.Contains([]string{"OOMKilled", "Unknown", "ContainerStatusUnknown", "StartError"}, end.Reason)
}

// incidentsAmong groups the last ends of the holders, the latest first.
func incidentsAmong(elections []*Election) (incidents []Incident) {
	ended := slices.DeleteFunc(slices.Clone(elections), func(e *Election) bool { return e.lastFailed.IsZero() })
	slices.SortStableFunc(ended, func(a, b *Election) int { return b.lastFailed.Compare(a.lastFailed) })
	for len(ended) > 0 {
		incident := Incident{Until: ended[0].lastFailed.UTC()}
		together := 0
		for together < len(ended) && incident.Until.Sub(ended[together].lastFailed) <= incidentWindow {
			incident.add(ended[together])
			together++
		}
		slices.SortFunc(incident.Workloads, Workload.compare)
		incident.Workloads = slices.Compact(incident.Workloads)
		if len(incident.Workloads) > 1 {
			incidents, ended = append(incidents, incident), ended[together:]
		} else {
			ended = ended[1:]
		}
	}
	return incidents
}

// add takes the ends from the latest to the earliest.
func (i *Incident) add(e *Election) {
	i.From, i.Workloads = e.lastFailed.UTC(), append(i.Workloads, *e.Workload)
	if e.Survives != nil && (i.OutageOver == nil || *e.Survives > *i.OutageOver) {
		i.OutageOver = e.Survives
	}
}
