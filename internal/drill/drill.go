// Package drill puts one election through an outage, by refusing the renewals of its Lease for a time.
//
// A drill first watches the holder renew (observe.go). It then creates an admission policy that refuses the renewals of a
// window of time (policy.go), and judges what the holder and its Pod do (judge.go).
package drill

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/timers"
)

// Shortest and Longest bound the outage of a drill.
const (
	Shortest = time.Second
	Longest  = 10 * time.Minute
)

// Outcome is what became of a leader.
type Outcome string

// The outcomes. Inconclusive means that the drill could not run, or proved nothing.
const (
	Survived     Outcome = "Survived"
	Lost         Outcome = "Lost"
	Inconclusive Outcome = "Inconclusive"
)

// Subject is an election to drill.
type Subject struct {
	Lease types.NamespacedName
	// Holder and Duration are those of the Lease when it was judged. No other holder is drilled, since it may have other timers.
	Holder   string
	Duration time.Duration
	// Pod has no name if the holder's Pod is not known. Container is empty if the holder's container is not.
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
	// Until is its end.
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

// Run drills the elections side by side, as one outage would reach them all. It returns an error only if none could start.
// It removes its objects even if ctx has ended.
func Run(ctx context.Context, c kube.Cluster, subjects []Subject, length time.Duration, progress Progress) ([]Result, error) {
	if err := checkRights(ctx, c, subjects); err != nil {
		return nil, err
	}
	if err := clearTheWay(ctx, c, subjects); err != nil {
		return nil, err
	}
	results := make([]Result, len(subjects))
	var running sync.WaitGroup
	var saying sync.Mutex
	for i, s := range subjects {
		d := &drill{Subject: s, cluster: c, length: length, narrator: narrator{tell: func(message string) {
			saying.Lock()
			defer saying.Unlock()
			progress(s.Lease, message)
		}}}
		running.Go(func() { results[i] = d.run(ctx) })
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

// drill is the drill of one election.
type drill struct {
	Subject
	narrator
	cluster kube.Cluster
	length  time.Duration
	pod     podWatch
	result  Result
}

func (d *drill) run(ctx context.Context) Result {
	r := &d.result
	*r = Result{Namespace: d.Lease.Namespace, Name: d.Lease.Name, Predicted: d.Predicted, Prediction: d.Prediction}
	if err := d.refuseAndJudge(ctx); err != nil && r.Outcome != Lost {
		r.Outcome, r.Message = Inconclusive, err.Error()
		if ctx.Err() != nil {
			r.Message = "the drill was interrupted"
		}
	}
	r.IsSurprise = r.Predicted != "" && r.Outcome != Inconclusive && r.Outcome != r.Predicted
	return *r
}

func (d *drill) refuseAndJudge(ctx context.Context) error {
	var reminding sync.WaitGroup
	defer reminding.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	reminding.Go(func() { d.remind(ctx) })

	err := d.try(ctx, leadTime)
	switch {
	case errors.Is(err, errNotInForce):
		d.say("the policy came into force too late; trying again, with more time")
		return d.try(ctx, 4*leadTime)
	case errors.Is(err, errNotJustRenewed):
		d.say("its holder missed the renewal before the outage, so nothing was refused; trying again")
		return d.try(ctx, leadTime)
	}
	return err
}

var errNotInForce = errors.New("the policy was not in force when the outage was to begin; see whether the API server enforces ValidatingAdmissionPolicies")

// try watches the holder renew, and puts it through an outage that starts after the lead time, if the policy is in force by then.
// Each try watches anew, since the try before may have refused renewals while this process was frozen.
func (d *drill) try(ctx context.Context, lead time.Duration) error {
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	d.say("watching its holder renew")
	d.result.From, d.result.Until = time.Time{}, time.Time{}
	h, err := d.observe(ctx)
	if err != nil {
		return err
	}
	d.result.Holder = h.identity()
	if h.runsOutIn(d.length) && !d.IsForced {
		return fmt.Errorf("its holder renews only every %s, so its Lease would run out; pass a shorter --for, or --force", wholeSeconds(h.period))
	}
	if d.pod.before == nil {
		if d.pod, err = newPodWatch(ctx, d.cluster, d.Pod); err != nil {
			return err
		}
	}
	w := h.schedule(lead, d.length)
	d.await("the outage to begin", h.local(w.from))
	refusal := newRefusal(d.cluster, d.Lease, w)
	lift := sync.OnceFunc(func() {
		if err := refusal.remove(ctx); err != nil {
			d.result.Warning = fmt.Sprintf("its policy could not be removed (%v); it refuses nothing after %s, and the next drill removes it",
				err, w.until.UTC().Format(time.RFC3339))
		}
	})
	defer lift()
	if err := refusal.create(ctx); err != nil {
		return err
	}
	inTime, cancel := context.WithDeadlineCause(ctx, h.local(w.from), errNotInForce)
	defer cancel()
	if err := refusal.awaitInForce(inTime); err != nil {
		return err
	}
	d.result.From, d.result.Until = w.from.UTC(), w.until.UTC()
	d.say(fmt.Sprintf("a dry run shows its admission policy in force; in %s it starts to refuse renewals for %s", wholeSeconds(time.Until(h.local(w.from))), timers.Format(d.length)))
	return (&judge{drill: d, held: h, window: w, lift: lift}).follow(ctx)
}

func wholeSeconds(d time.Duration) string {
	return timers.Seconds(d.Round(time.Second)).String()
}
