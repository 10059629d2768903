package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	pollInterval = 500 * time.Millisecond
	// settleTime is how long new Pods must stay ready. A container with no readiness probe is ready as soon as it
	// starts, even if it is about to exit on an unknown flag.
	settleTime = 5 * time.Second
)

// pollsPerPolicyCheck limits how often the policies are read again, since that may read every policy in the cluster.
const pollsPerPolicyCheck = 6

// failure is an error that further waiting will not resolve.
type failure struct{ error }

// progressCheck describes what the restart is still waiting for, going by r.live. It returns "" when the wait is over.
type progressCheck func(ctx context.Context) (string, error)

// await waits until check reports nothing pending. Some programs become ready only once they lead, so one deadline
// covers both readiness and leadership. If the policy was edited during the wait, await reports the edit in place of
// the wait's own result, since the Pods were compared with the old policy.
func (r *restart) await(ctx context.Context, check progressCheck) error {
	err := r.poll(ctx, check)
	if errors.Is(err, errDeleted) || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	policyErr := r.checkPolicies(ctx)
	if errors.Is(policyErr, errPolicyChanged) || (policyErr != nil && err == nil) {
		return policyErr
	}
	if err == nil || isObstacle(err) {
		return err
	}
	return fmt.Errorf("%w; %s", err, rollbackAdvice(r.live, r.isEvicting))
}

// rollbackAdvice says how to give a workload its previous timers again.
func rollbackAdvice(live liveWorkload, isEvicting bool) string {
	const restore = "to go back, restore the policy and run leasetune rollout again, or opt it out with"
	w := live.Workload
	switch {
	case isEvicting:
		return restore + " a rule that has profile: none, or with " + inject.ProfileKey + ": none on its Pods"
	case live.Template.Annotations[inject.ProfileKey] != "":
		return fmt.Sprintf(`%s: kubectl patch %s -n %s -p '{"spec":{"template":{"metadata":{"annotations":{"%s":"none"}}}}}'`, restore, w, w.Namespace, inject.ProfileKey)
	}
	return fmt.Sprintf("%s: kubectl annotate %s -n %s --overwrite %s=none", restore, w, w.Namespace, inject.ProfileKey)
}

func (r *restart) poll(ctx context.Context, check progressCheck) error {
	limit := r.Timeout + cmp.Or(r.takeover(ctx), settleTime)
	var waitingFor string
	polls := 0
	err := wait.PollUntilContextTimeout(ctx, pollInterval, limit, true, func(attempt context.Context) (bool, error) {
		polls++
		pending, err := r.pollOnce(attempt, check, polls%pollsPerPolicyCheck == 0)
		switch {
		case errors.As(err, &failure{}) || isObstacle(err) || apierrors.IsForbidden(err):
			return false, err
		case attempt.Err() != nil:
			return false, nil //nolint:nilerr // The deadline has cut this attempt short, and is reported below.
		case err != nil:
			// Keep waiting, since the API server may depend on the workload that is being restarted.
			pending = fmt.Sprintf("the API server (%v)", err)
		}
		if pending != waitingFor && pending != "" {
			r.Progress(r.Workload, "waiting for "+pending)
		}
		waitingFor = pending
		return pending == "", nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("after %s it still waits for %s", timers.Format(limit), waitingFor)
	}
	return err
}

// pollOnce reads the workload, and runs the check unless a new Pod crashes.
func (r *restart) pollOnce(ctx context.Context, check progressCheck, checksPolicies bool) (string, error) {
	if checksPolicies {
		if err := r.checkPolicies(ctx); err != nil {
			return "", err
		}
	}
	if err := r.read(ctx); err != nil {
		return "", err
	}
	for _, pod := range slices.DeleteFunc(r.live.podsBesides(r.oldPods), r.live.isBehind) {
		if err := crashOf(&pod, func(status corev1.ContainerStatus) string { return r.logOf(ctx, &pod, status) }); err != nil {
			return "", err
		}
	}
	return check(ctx)
}

// takeover returns how long a new Pod may need to acquire a Lease that an old Pod has not released.
func (r *restart) takeover(ctx context.Context) (longest time.Duration) {
	var retry time.Duration
	for _, row := range r.rows {
		retry = max(retry, row.Wanted[timers.RetryPeriod], row.Running[timers.RetryPeriod])
	}
	for _, name := range r.record.Leases {
		lease, err := r.cluster.Client.CoordinationV1().Leases(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
		if err == nil && lease.Spec.LeaseDurationSeconds != nil {
			// The program is not known here, and no elector that is modelled takes longer than that of an unknown program.
			old := timers.Triple{Lease: holder.DurationOf(lease), Retry: max(retry, time.Second)}
			longest = max(longest, timers.RoundUp(election.Behavior{}.Guarantees(old).Failover, time.Second))
		}
	}
	return longest
}

// pendingRollout describes what is missing until the workload's controller has replaced the Pods with ready ones that
// have the policy's timers. The revision is the one that the restart wrote, or "" if that is unknown.
func pendingRollout(live liveWorkload, revision string) (string, error) {
	pending := live.pendingUpdate()
	// Revisions are times that sort as text, so a later run's revision is not taken for an undoing.
	isUndone := live.Meta.Annotations[inject.RevisionKey] < revision
	switch {
	case isUndone && slices.ContainsFunc(live.pods, live.isBehind):
		return "", errUndone
	case pending != "" && live.isPastDeadline:
		return "", failure{errors.New("it has passed its progress deadline, waiting for " + pending)}
	case pending != "":
		return pending, nil
	}
	return "", live.checkTimers(live.pods)
}

// awaitNewPods waits until pendingPods reports nothing, and the Pods hold the Leases that the old Pods held. Holding a
// Lease proves a Pod healthy, except after an eviction, when an old Pod may be the holder. Without that proof, the
// Pods must stay ready for settleTime.
func (r *restart) awaitNewPods(ctx context.Context, pendingPods func() (string, error)) error {
	var ready readySpell
	return r.await(ctx, func(ctx context.Context) (string, error) {
		if pending, err := pendingPods(); pending != "" || err != nil {
			ready = readySpell{}
			return pending, err
		}
		if pending, err := r.pendingLeadership(ctx); pending != "" || err != nil {
			return pending, err
		}
		isProvenByLease := len(r.record.Leases) > 0 && !r.isEvicting
		if isProvenByLease || ready.hasSettled(r.live.pods, time.Now()) {
			return "", nil
		}
		return "new Pods to stay ready", nil
	})
}

// pendingLeadership names a Lease that an old Pod held, and that none of the workload's Pods holds yet.
func (r *restart) pendingLeadership(ctx context.Context) (string, error) {
	for _, name := range r.record.Leases {
		// Anyone who can annotate the workload can put any text in this name.
		if !terminal.IsShellWord(name.String()) {
			return "", failure{fmt.Errorf("its annotation %s holds %s, which is no Lease's name, so remove it", inject.RolloutKey, text.Quote(name.String()))}
		}
		lease, err := r.cluster.Client.CoordinationV1().Leases(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return "", kube.Explained(err)
		}
		isHolder := func(pod corev1.Pod) bool { return holder.IsHeldBy(lease, &pod, r.policies.Dialects()) }
		if len(r.live.pods) > 0 && !slices.ContainsFunc(r.live.pods, isHolder) {
			return fmt.Sprintf("a new Pod to hold the Lease %s", name), nil
		}
	}
	return "", nil
}

// readySpell says since when a workload's Pods have been ready, and what their total restart count was then.
type readySpell struct {
	since    time.Time
	restarts int32
}

// hasSettled reports whether the Pods, which must be ready, have stayed ready with no container restart for settleTime.
func (s *readySpell) hasSettled(pods []corev1.Pod, now time.Time) bool {
	var restarts int32
	for _, pod := range pods {
		for _, c := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
			restarts += c.RestartCount
		}
	}
	if s.since.IsZero() || restarts != s.restarts {
		*s = readySpell{since: now, restarts: restarts}
	}
	return len(pods) == 0 || now.Sub(s.since) >= settleTime
}
