package audit

import (
	"slices"
	"time"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// incidentWindow is how close together containers must exit for one cause to be assumed. During a single outage,
// leaders with different timers exit at different times.
const incidentWindow = 90 * time.Second

// Incident is a period in which the leaders of several workloads exited together. It is only a guess at an outage, since
// Kubernetes keeps the last exit of each container, and not its cause.
type Incident struct {
	// From is the time of the first exit.
	From time.Time `json:"from"`
	// Until is the time of the last exit.
	Until     time.Time           `json:"until"`
	Workloads []workload.Workload `json:"workloads"`
	// OutageOver is the longest outage that any of the leaders was sure to survive, so only a longer outage explains
	// every exit. It is absent if no leader's timers are known.
	OutageOver *timers.Seconds `json:"outageOverSeconds,omitempty"`
}

// addRestarts counts the restarts of the holder's container, or of all containers if that is not known. It also finds
// the last exit that a lost Lease could explain.
func (e *Election) addRestarts(all []snapshot.Restarts) {
	for _, r := range all {
		if e.Container != "" && r.Container != e.Container {
			continue
		}
		e.Restarts += r.Count
		if r.MayHaveGivenUp() && r.FinishedAt.After(e.lastFailed) {
			e.lastFailed = r.FinishedAt
		}
	}
}

// incidentsAmong groups the holders' last exits into incidents, and returns the latest incident first.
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
		slices.SortFunc(incident.Workloads, workload.Compare)
		incident.Workloads = slices.Compact(incident.Workloads)
		if len(incident.Workloads) > 1 {
			incidents = append(incidents, incident)
			ended = ended[together:]
		} else {
			ended = ended[1:]
		}
	}
	return incidents
}

// add adds a holder's exit to the incident. Exits must be added from the latest to the earliest.
func (i *Incident) add(e *Election) {
	i.From = e.lastFailed.UTC()
	i.Workloads = append(i.Workloads, *e.Workload)
	if e.Survives != nil && e.OnLoss != election.Continues && (i.OutageOver == nil || *e.Survives > *i.OutageOver) {
		i.OutageOver = e.Survives
	}
}
