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

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
	"github.com/leasetune/leasetune/policy/internal/text"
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

func (f failure) Unwrap() error { return f.error }

// progressCheck describes what the restart is still waiting for. It returns "" when the wait is over.
type progressCheck func(ctx context.Context, l liveWorkload, pods []corev1.Pod) (string, error)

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
	if _, isObstacle := errors.AsType[obstacle](err); err == nil || isObstacle {
		return err
	}
	return fmt.Errorf("%w; %s", err, r.rollbackAdvice(ctx))
}

func (r *restart) poll(ctx context.Context, check progressCheck) error {
	limit := r.Timeout + cmp.Or(r.takeover(ctx), settleTime)
	var waitingFor string
	polls := 0
	r.steadySince = time.Time{}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, limit, true, func(attempt context.Context) (bool, error) {
		polls++
		pending, err := r.pending(attempt, check, polls%pollsPerPolicyCheck == 0)
		switch {
		case endsTheWait(err):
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

// endsTheWait reports whether an error is permanent, so that polling again would not help.
func endsTheWait(err error) bool {
	_, isFailure := errors.AsType[failure](err)
	_, isObstacle := errors.AsType[obstacle](err)
	return isFailure || isObstacle || errors.Is(err, errDeleted) || errors.Is(err, errPolicyChanged) || apierrors.IsForbidden(err)
}

func (r *restart) pending(ctx context.Context, check progressCheck, checksPolicies bool) (string, error) {
	if checksPolicies {
		if err := r.checkPolicies(ctx); err != nil {
			return "", err
		}
	}
	l, pods, err := r.readWorkload(ctx)
	if err != nil {
		return "", err
	}
	for _, pod := range pods {
		if !slices.Contains(r.oldPods, pod.UID) && r.outdatedContainers(&pod, l) == "" {
			if crash := r.crashOf(ctx, &pod); crash != nil {
				return "", failure{crash}
			}
		}
	}
	return check(ctx, l, pods)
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
			old := timers.Triple{Lease: time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second, Retry: max(retry, time.Second)}
			longest = max(longest, timers.RoundUp(old.Guarantees().Failover, time.Second))
		}
	}
	return longest
}

// pendingRollout is a progressCheck. It waits until the workload's controller has replaced the Pods, and the new Pods
// have the policy's timers and hold the Leases.
func (r *restart) pendingRollout(ctx context.Context, l liveWorkload, pods []corev1.Pod) (string, error) {
	behind := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return r.outdatedContainers(&pod, l) != "" })
	isUndone := r.record.Revision != "" && l.Meta.Annotations[inject.RevisionKey] < r.record.Revision
	switch {
	case isUndone && behind >= 0:
		return "", failure{errUndone}
	case l.stuck && l.pending != "":
		return "", failure{errors.New("it has passed its progress deadline, waiting for " + l.pending)}
	case l.pending != "":
		r.steadySince = time.Time{}
		return l.pending, nil
	case behind >= 0:
		return "", r.newPodIsBehind(&pods[behind], l)
	}
	return r.pendingLeadership(ctx, pods)
}

func (r *restart) newPodIsBehind(pod *corev1.Pod, l liveWorkload) error {
	return failure{fmt.Errorf("its new Pod %s does not have the policy's timers (%s), so run leasetune doctor", pod.Name, r.outdatedContainers(pod, l))}
}

// pendingLeadership waits for the Pods to hold the Leases that the old Pods held. Call it only once the Pods are ready.
func (r *restart) pendingLeadership(ctx context.Context, pods []corev1.Pod) (string, error) {
	for _, name := range r.record.Leases {
		// Anyone who can annotate the workload can put any text in this name.
		if !text.IsShellWord(name.String()) {
			return "", failure{fmt.Errorf("its annotation %s holds %s, which is no Lease's name, so remove it", inject.RolloutKey, text.Quote(name.String()))}
		}
		lease, err := r.cluster.Client.CoordinationV1().Leases(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return "", audit.Explained(err)
		}
		if len(pods) > 0 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return holder.IsHeldBy(lease, &pod, r.policies.Dialects()) }) {
			return fmt.Sprintf("a new Pod to hold the Lease %s", name), nil
		}
	}
	if len(r.record.Leases) > 0 && !r.isEvicting {
		return "", nil
	}
	if !r.isSteady(pods) {
		return "new Pods to stay ready", nil
	}
	return "", nil
}

// isSteady reports whether the Pods, which must be ready, have stayed ready with no container restart for settleTime.
// Holding a Lease is better proof of health, except after an eviction, when an old Pod may be the holder.
func (r *restart) isSteady(pods []corev1.Pod) bool {
	var restarts int32
	for _, pod := range pods {
		for _, c := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
			restarts += c.RestartCount
		}
	}
	if r.steadySince.IsZero() || restarts != r.restarts {
		r.steadySince = time.Now()
		r.restarts = restarts
	}
	return len(pods) == 0 || time.Since(r.steadySince) >= settleTime
}
