package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/timers"
)

// watchLag is how late a write may arrive, and still be taken for one from before the outage.
const watchLag = 3 * time.Second

const (
	// longestAwaitedLease is the longest lease that a drill waits out, to see a successor.
	longestAwaitedLease = 5 * time.Minute
	// longestWaitForHolder is how long it waits for the holder of a longer lease, besides a few retry periods.
	longestWaitForHolder = 30 * time.Second
)

var (
	errRenewedDuringOutage = errors.New("its holder renewed during the outage; see whether the drill's admission policy was removed, a clock was set, or the drill was frozen")
	errNotJustRenewed      = errors.New("its holder missed the renewal before the outage, so nothing was refused; see why it renews unsteadily")
	errEndedEarly          = errors.New("a container of its holder's Pod ended before the outage; try again")
)

// judge follows a Lease and its holder's Pod from the start of the outage, until it knows the outcome.
type judge struct {
	*trial
	*watchedLease
	window window
	// lift removes the policy.
	lift func()
	// resumed is set once the holder has renewed after the outage. silence is then how long it went without a renewal.
	resumed bool
	silence time.Duration
	// deadline is when the drill stops waiting for anyone to lead.
	deadline time.Time
	// reportedSteps is how many steps of ten seconds of the outage the progress has reported.
	reportedSteps time.Duration
}

// follow fills in the result. An error means that nothing was proved, unless the result says Lost already.
func (j *judge) follow(ctx context.Context) error {
	lease := holder.DurationOf(j.last)
	if lease > longestAwaitedLease {
		lease = longestWaitForHolder
	}
	j.awaitSuccessorAfter(j.local(j.window.until).Add(lease))
	tick, wasEarly := time.Tick(time.Second), true
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case now := <-tick:
			if now.After(j.deadline) {
				return j.giveUp(ctx)
			}
			if err := j.mayBegin(ctx); err != nil && wasEarly {
				return err
			}
			wasEarly = j.isEarly()
			if j.hasMissedTheRenewalBefore() && time.Since(j.local(j.window.from)) > watchLag && j.checkWatch(ctx) == nil {
				return errNotJustRenewed
			}
			j.keepTime()
			// A failed read is tried again. The last one, before a leader is said to have survived, must succeed.
			if err := j.checkPod(ctx); errors.Is(err, errPodDeleted) || errors.Is(err, errEndedEarly) {
				return err
			}
		case event := <-j.writes.ResultChan():
			lease, err := leaseIn(event)
			if err != nil {
				return err
			}
			if isOver, err := j.judgeWrite(ctx, lease); isOver || err != nil {
				return err
			}
		}
	}
}

// awaitSuccessorAfter allows, from when the Lease is free, for a standby's two looks and for a container's restart.
func (j *judge) awaitSuccessorAfter(free time.Time) {
	const restartTime = 15 * time.Second
	j.deadline = free.Add(5*j.period + restartTime)
}

// hasMissedTheRenewalBefore reports whether the latest renewal is too old for the policy to refuse the next.
func (j *judge) hasMissedTheRenewalBefore() bool {
	return j.result.Outcome != Lost && j.last.Spec.RenewTime.Time.Before(j.window.freshSince)
}

func (j *judge) isEarly() bool {
	return time.Now().Before(j.local(j.window.from))
}

// keepTime reports the progress, and removes the policy once its window has passed.
func (j *judge) keepTime() {
	const step = 10 * time.Second
	switch passed := time.Since(j.local(j.window.from)); {
	case j.result.Outcome == Lost:
		j.await("a successor", j.deadline)
	case j.reportedSteps*step > j.length:
	case passed > j.length:
		j.reportedSteps = j.length/step + 1
		j.await("its holder to renew", j.deadline)
		j.say("the outage is over; waiting for two renewals")
		j.lift()
	case passed/step > j.reportedSteps:
		j.reportedSteps = passed / step
		j.say(fmt.Sprintf("%s of %s have passed", timers.Format(j.reportedSteps*step), timers.Format(j.length)))
	case passed > 0:
		// The count of the seconds says what the drill waits for.
		j.await("", time.Time{})
	}
}

// judgeWrite judges a new version of the Lease.
func (j *judge) judgeWrite(ctx context.Context, lease *coordinationv1.Lease) (isOver bool, err error) {
	previous, isRenewal, hadMissedTheRenewal := j.last, j.isRenewal(lease), j.hasMissedTheRenewalBefore()
	isSameTerm := holder.ClippedIdentityOf(lease) == j.identity() && ptr.Equal(lease.Spec.LeaseTransitions, previous.Spec.LeaseTransitions) &&
		(!j.keepsAcquireTime || lease.Spec.AcquireTime.Equal(previous.Spec.AcquireTime))
	j.last = lease
	switch {
	case !isSameTerm && (j.isEarly() || hadMissedTheRenewal):
		return true, errChangedHands
	case j.identity() == "":
		// A leader that is told to stop releases its Lease too, and has then lost nothing to the outage.
		if err := j.checkPod(ctx); errors.Is(err, errPodDeleted) {
			return true, err
		}
		j.awaitSuccessorAfter(time.Now())
		j.lose("its holder gave the Lease up")
		return false, nil
	case !isSameTerm:
		j.changeHands(ctx, "its Lease changed hands")
		return true, nil
	case lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil:
		return true, errors.New("somebody cleared the times of its Lease meanwhile; try again")
	case !isRenewal:
		return false, nil
	}
	renewed := lease.Spec.RenewTime.Time
	gap := renewed.Sub(previous.Spec.RenewTime.Time)
	isLate := time.Since(j.local(j.window.from)) > watchLag
	switch {
	case renewed.Before(j.window.from) && !isLate:
		return false, nil
	case j.result.Outcome == Lost:
		j.changeHands(ctx, "")
		return true, nil
	case hadMissedTheRenewal && !renewed.Before(j.window.from):
		return true, errNotJustRenewed
	case renewed.Before(j.window.until) || time.Until(j.local(j.window.until)) > time.Second:
		return true, errRenewedDuringOutage
	case !j.resumed && gap > holder.DurationOf(previous):
		j.changeHands(ctx, "its Lease ran out")
		return true, nil
	case !j.resumed:
		j.resumed, j.silence = true, gap
		return false, nil
	case gap < j.period/2:
		// client-go renews at once after it has acquired a Lease, and never so soon otherwise. Nothing else in a Lease
		// shows that a holder with a constant identity has started again.
		j.changeHands(ctx, "its holder stopped leading, and acquired the Lease anew")
		return true, nil
	}
	return true, j.conclude(ctx)
}

// conclude is called once the holder has renewed twice after the outage.
func (j *judge) conclude(ctx context.Context) error {
	err := j.checkPod(ctx)
	switch {
	case j.result.Outcome == Lost:
		j.changeHands(ctx, "")
		return nil
	case err != nil:
		return err
	case j.silence < j.period+j.period/4:
		return fmt.Errorf("its holder missed no renewal, since it renews only every %s; pass a longer --for", wholeSeconds(j.period))
	}
	restarts := "no container restarted"
	if j.pod.before == nil {
		restarts = "no Pod is known to hold the Lease, so only the Lease was watched"
	}
	j.result.Outcome, j.result.Silence = Survived, timers.Seconds(j.silence.Round(time.Second))
	j.result.Message = fmt.Sprintf("its holder renewed again after %s without a renewal, and %s", wholeSeconds(j.silence), restarts)
	return nil
}

// checkPod records a loss if the holder's container has ended. It returns an error if only another container has.
func (j *judge) checkPod(ctx context.Context) error {
	if j.result.Exit != nil {
		return nil
	}
	exits, err := j.pod.exits(ctx)
	if err != nil || exits == nil {
		return err
	}
	if j.isEarly() {
		return errEndedEarly
	}
	i := slices.IndexFunc(exits, func(e Exit) bool { return j.Container == "" || e.Container == j.Container })
	if i < 0 {
		return fmt.Errorf("its holder renewed again, but the container %s ended meanwhile", exits[0].Container)
	}
	j.result.Exit = &exits[i]
	// A program that releases its Lease does so before it exits, and the exit says more.
	why := fmt.Sprintf("the container %s exited with %d", exits[i].Container, exits[i].Code)
	j.lose(why)
	j.result.Message = why
	return nil
}

// lose records why the leader is lost, unless that is known, and ends the outage so that a successor can lead.
func (j *judge) lose(why string) {
	if j.result.Outcome != Lost {
		j.result.Outcome, j.result.Message = Lost, why
		if j.isHalted != nil {
			j.isHalted.Store(true)
		}
		j.say(why)
		j.lift()
	}
}

// changeHands records a loss, and the Lease's present holder as the successor.
func (j *judge) changeHands(ctx context.Context, why string) {
	// The Lease alone proves the loss, so the Pod need not be readable.
	_ = j.checkPod(ctx)
	j.lose(why)
	j.result.Successor = j.identity()
	j.result.Message += fmt.Sprintf("; %s led %s after the outage began", j.result.Successor, wholeSeconds(time.Since(j.local(j.window.from))))
}

// checkWatch returns an error unless the drill has seen the latest version of the Lease. A quiet watch may also be one that has fallen behind.
func (j *judge) checkWatch(ctx context.Context) error {
	lease, err := j.cluster.Client.CoordinationV1().Leases(j.Lease.Namespace).Get(ctx, j.Lease.Name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("its Lease can no longer be read: %w", kube.Explained(err))
	}
	if lease.ResourceVersion != j.last.ResourceVersion {
		return errors.New("the watch on its Lease has fallen behind; try again")
	}
	return nil
}

// giveUp is called if nobody leads long after the outage.
func (j *judge) giveUp(ctx context.Context) error {
	if err := j.checkWatch(ctx); err != nil {
		return err
	}
	if j.result.Outcome != Lost && !holder.HasRunOut(j.last, time.Now().Add(j.ahead)) {
		return fmt.Errorf("its holder has not renewed in the %s since the outage, and its lease of %s has yet to run out; see whether it still runs",
			wholeSeconds(time.Since(j.local(j.window.until))), timers.Format(holder.DurationOf(j.last)))
	}
	j.lose("its holder did not renew after the outage")
	j.result.Message += fmt.Sprintf("; nobody leads %s after the outage began, so find out why, or restart the workload", wholeSeconds(time.Since(j.local(j.window.from))))
	return nil
}
