// Package drill puts elections through an outage, by refusing the renewals of their Leases for a time.
//
// A drill finds its elections in a snapshot (prepare.go), and asks the audit what will become of them (predict.go). For each
// election it watches the holder renew (observe.go), creates an admission policy that refuses the renewals of a window of time
// (policy.go), and judges what the holder and its Pod do (judge.go). A drill of a namespace or a cluster chooses its leaders (all.go),
// and has them take turns (turns.go).
package drill

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/timers"
)

// shortestOutage and longestOutage bound the outage of a drill.
const (
	shortestOutage = time.Second
	longestOutage  = 10 * time.Minute
)

// Outcome is what became of a leader.
type Outcome string

const (
	// Survived means that the holder renewed twice after the outage, and no container of its Pod restarted.
	Survived Outcome = "Survived"
	// Lost means that the holder's container ended, or its Lease ran out, was released, changed hands or was acquired anew.
	Lost Outcome = "Lost"
	// Inconclusive means that the drill could not run, or proved nothing.
	Inconclusive Outcome = "Inconclusive"
	// NotStarted means that another leader was lost, or the drill was interrupted, before this leader's outage began.
	NotStarted Outcome = "NotStarted"
	// Planned is the outcome of each leader in a dry run.
	Planned Outcome = "Planned"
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
	// Reason is the part of the prediction that says what it rests on.
	Reason string
	// RetryPeriod is zero if the holder's timers are not known.
	RetryPeriod time.Duration
	// IsForced is set if the user accepts that the leader may lose.
	IsForced bool
}

func (s subject) newResult() Result {
	return Result{Namespace: s.Lease.Namespace, Name: s.Lease.Name, Predicted: s.Predicted, Prediction: s.Prediction}
}

// Result is what a drill has shown of one election.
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
	// Silence is how long a leader that survived went without a renewal.
	Silence timers.Seconds `json:"silenceSeconds,omitempty"`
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
	// Notes say what could not be looked at.
	Notes []string
	// Predictions say what the audit predicts for each election that was named.
	Predictions []string

	cluster  kube.Cluster
	subjects []subject
	spared   []Spared
	length   time.Duration
}

// Run drills the elections side by side, as one outage would reach them all. It returns an error only if none could start.
// It removes its objects even if ctx has ended.
func (d *Drill) Run(ctx context.Context, progress Progress) (*Report, error) {
	if err := d.checkAndClear(ctx); err != nil {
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
	return d.report(results), nil
}

// checkAndClear does what must succeed before any outage begins.
func (d *Drill) checkAndClear(ctx context.Context) error {
	if err := checkRights(ctx, d.cluster, d.subjects); err != nil {
		return err
	}
	return clearTheWay(ctx, d.cluster, d.subjects)
}
