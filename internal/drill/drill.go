// Package drill puts one election through an outage, by refusing the renewals of its Lease for a time.
//
// A drill finds its elections in a snapshot (prepare.go), and asks the audit what will become of them (predict.go). For each
// election it watches the holder renew (observe.go), creates an admission policy that refuses the renewals of a window of time
// (policy.go), and judges what the holder and its Pod do (judge.go).
package drill

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/kube"
)

// shortestOutage and longestOutage bound the outage of a drill.
const (
	shortestOutage = time.Second
	longestOutage  = 10 * time.Minute
)

// Outcome is what became of a leader.
type Outcome string

// The outcomes. Inconclusive means that the drill could not run, or proved nothing.
const (
	Survived     Outcome = "Survived"
	Lost         Outcome = "Lost"
	Inconclusive Outcome = "Inconclusive"
)

// subject is an election to drill.
type subject struct {
	Lease types.NamespacedName
	// Holder and Duration are those of the Lease when it was judged. No other holder is drilled, since it may have other timers.
	Holder   string
	Duration time.Duration
	// Pod has no name if the holder's Pod is not known. Container is empty if the holder's container is not known.
	Pod       types.NamespacedName
	Container string
	// Predicted is empty if the audit cannot tell. Prediction gives its reason.
	Predicted  Outcome
	Prediction string
	// IsForced is set if the user accepts that the leader may lose.
	IsForced bool
}

// Result is what a drill has shown of one election. `leasetune drill -o json` prints a list of these under `drills`.
type Result struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Holder    string `json:"holder,omitempty"`
	// Predicted is absent if the audit cannot tell.
	Predicted Outcome `json:"predicted,omitempty"`
	// Prediction gives the audit's reason.
	Prediction string  `json:"prediction"`
	Outcome    Outcome `json:"outcome"`
	// IsSurprise is set if the drill proved the opposite of the prediction.
	IsSurprise bool   `json:"surprise"`
	Message    string `json:"message"`
	// From is the start of the window in which renewals were refused, by the holder's clock.
	From time.Time `json:"from,omitzero"`
	// Until is the end of that window.
	Until time.Time `json:"until,omitzero"`
	Exit  *Exit     `json:"exit,omitempty"`
	// Successor is who took the Lease after the holder had lost it. A restarted holder may have the same identity.
	Successor string `json:"successor,omitempty"`
	// Warning is set if the drill has left its objects behind.
	Warning string `json:"warning,omitempty"`
}

// Exit is how a container of the holder's Pod ended.
type Exit struct {
	Container string `json:"container"`
	Code      int32  `json:"exitCode"`
	Reason    string `json:"reason,omitempty"`
}

// Progress is told what a drill is doing. It is called by one goroutine at a time.
type Progress func(lease types.NamespacedName, message string)

// Drill is an outage for some elections that is ready to run.
type Drill struct {
	// Notes say what could not be looked at, and then what the audit predicts for each election.
	Notes []string

	cluster  kube.Cluster
	subjects []subject
	length   time.Duration
}

// Run drills the elections side by side, as one outage would reach them all. It returns an error only if none could start.
// It removes its objects even if ctx has ended. The results that differ from their predictions come first.
func (d *Drill) Run(ctx context.Context, progress Progress) ([]Result, error) {
	if err := checkRights(ctx, d.cluster, d.subjects); err != nil {
		return nil, err
	}
	if err := clearTheWay(ctx, d.cluster, d.subjects); err != nil {
		return nil, err
	}
	results := make([]Result, len(d.subjects))
	var running sync.WaitGroup
	var saying sync.Mutex
	for i, s := range d.subjects {
		t := &trial{subject: s, cluster: d.cluster, length: d.length, narrator: narrator{tell: func(message string) {
			saying.Lock()
			defer saying.Unlock()
			progress(s.Lease, message)
		}}}
		running.Go(func() { results[i] = t.run(ctx) })
	}
	running.Wait()
	var surprises, others []Result
	for _, r := range results {
		if r.IsSurprise {
			surprises = append(surprises, r)
		} else {
			others = append(others, r)
		}
	}
	return append(surprises, others...), nil
}
