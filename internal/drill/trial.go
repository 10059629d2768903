package drill

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/timers"
)

// trial is the part of a drill that is about one election.
type trial struct {
	subject
	narrator
	cluster kube.Cluster
	length  time.Duration
	pod     podWatch
	result  Result
	// isHalted is shared by the trials that take turns, and is set once one of them has lost its leader. It is nil for any other trial.
	isHalted *atomic.Bool
}

// mayBegin returns an error if the trial's outage must not begin.
func (t *trial) mayBegin(ctx context.Context) error {
	if t.isHalted != nil && t.isHalted.Load() {
		return errHalted
	}
	return ctx.Err()
}

func (t *trial) run(ctx context.Context) Result {
	r := &t.result
	*r = t.newResult()
	err := t.mayBegin(ctx)
	hasBegun := err == nil
	if hasBegun {
		err = t.refuseAndJudge(ctx)
	}
	if err != nil && r.Outcome != Lost {
		r.Outcome, r.Message = Inconclusive, err.Error()
		if ctx.Err() != nil {
			r.Message = "the drill was interrupted"
		}
		if t.isHalted != nil && (!hasBegun || errors.Is(err, errHalted)) {
			r.Outcome, r.From, r.Until = NotStarted, time.Time{}, time.Time{}
		}
	}
	r.IsSurprise = r.Predicted != "" && (r.Outcome == Survived || r.Outcome == Lost) && r.Outcome != r.Predicted
	return *r
}

func (t *trial) refuseAndJudge(ctx context.Context) error {
	defer t.keepReminding(ctx)()
	err := t.try(ctx, leadTime)
	switch {
	case errors.Is(err, errNotInForce):
		t.say("the drill's admission policy came into force too late; trying again, with more time")
		return t.try(ctx, 4*leadTime)
	case errors.Is(err, errNotJustRenewed):
		t.say("its holder missed the renewal before the outage, so nothing was refused; trying again")
		return t.try(ctx, leadTime)
	}
	return err
}

var errNotInForce = errors.New("the drill's admission policy was not in force when the outage was to begin; see whether the API server enforces ValidatingAdmissionPolicies")

// try watches the holder renew, and puts it through an outage that starts after the lead time, if the policy is in force by then.
// Each try watches anew, since the try before may have refused renewals while this process was frozen.
func (t *trial) try(ctx context.Context, lead time.Duration) error {
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	t.say("watching its holder renew")
	t.result.From, t.result.Until = time.Time{}, time.Time{}
	h, err := t.observe(ctx)
	if err != nil {
		return err
	}
	if err := t.mayBegin(ctx); err != nil {
		return err
	}
	t.result.Holder = h.identity()
	if h.runsOutIn(t.length) && !t.IsForced {
		return fmt.Errorf("its holder renews only every %s, so its Lease would run out; pass a shorter --for, or name it and pass --force", wholeSeconds(h.period))
	}
	if t.pod.before == nil {
		if t.pod, err = newPodWatch(ctx, t.cluster, t.Pod); err != nil {
			return err
		}
	}
	w := h.schedule(lead, t.length)
	t.await("the outage to begin", h.local(w.from))
	refusal := newRefusal(t.cluster, t.Lease, w)
	lift := sync.OnceFunc(func() {
		if err := refusal.remove(ctx); err != nil {
			t.result.Warning = fmt.Sprintf("the drill's admission policy could not be removed (%v); it refuses nothing after %s, and the next drill removes it",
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
	t.result.From, t.result.Until = w.from.UTC(), w.until.UTC()
	t.say(fmt.Sprintf("the drill's admission policy is in force; in %s it starts to refuse renewals for %s", wholeSeconds(time.Until(h.local(w.from))), timers.Format(t.length)))
	return (&judge{trial: t, watchedLease: h, window: w, lift: lift}).follow(ctx)
}

func wholeSeconds(d time.Duration) string {
	return timers.Seconds(d.Round(time.Second)).String()
}
