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
	"github.com/leasetune/leasetune/policy/internal/holder"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	pollInterval = 500 * time.Millisecond
	// settleTime is for a container with no readiness probe, which is ready from its start until it exits on a flag.
	settleTime = 5 * time.Second
)

// pollsPerPolicyCheck keeps the reading of every policy rare.
const pollsPerPolicyCheck = 6

// failure is one that no waiting will mend.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// progressCheck says what there is still to wait for, or returns "".
type progressCheck func(ctx context.Context, l live, pods []corev1.Pod) (string, error)

// await waits until nothing is pending. Some programs are ready only once they lead, so one deadline covers that too.
// Whatever came of it, an edit of the policy meanwhile is the answer, since the Pods were judged by the old one.
func (r *restart) await(ctx context.Context, check progressCheck) error {
	err := r.poll(ctx, check)
	if errors.Is(err, errDeleted) || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	if changed := r.checkPolicies(ctx); errors.Is(changed, errPolicyChanged) || changed != nil && err == nil {
		return changed
	}
	if _, isObstacle := errors.AsType[obstacle](err); err == nil || isObstacle {
		return err
	}
	return fmt.Errorf("%w; %s", err, r.wayBack(ctx))
}

func (r *restart) poll(ctx context.Context, check progressCheck) error {
	limit := r.Timeout + cmp.Or(r.takeover(ctx), settleTime)
	var waitingFor string
	polls := 0
	r.steadySince = time.Time{}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, limit, true, func(attempt context.Context) (bool, error) {
		polls++
		pending, err := r.pending(attempt, check, polls%pollsPerPolicyCheck == 0)
		switch _, isFailure := errors.AsType[failure](err); {
		case isFailure || errors.Is(err, errDeleted) || errors.Is(err, errPolicyChanged) || apierrors.IsForbidden(err):
			return false, err
		case attempt.Err() != nil:
			return false, nil //nolint:nilerr // The deadline has cut this attempt short, and is reported below.
		case err != nil:
			// What is restarted may be what the API server depends on.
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

func (r *restart) pending(ctx context.Context, check progressCheck, checksPolicies bool) (string, error) {
	if checksPolicies {
		if err := r.checkPolicies(ctx); err != nil {
			return "", err
		}
	}
	l, pods, err := r.look(ctx)
	if err != nil {
		return "", err
	}
	for _, pod := range pods {
		if !slices.Contains(r.oldPods, pod.UID) && r.behind(&pod, l) == "" {
			if crash := r.crashOf(ctx, &pod); crash != nil {
				return "", failure{crash}
			}
		}
	}
	return check(ctx, l, pods)
}

// takeover is how long a new Pod may need for a Lease that an old one has not released.
func (r *restart) takeover(ctx context.Context) (longest time.Duration) {
	var retry time.Duration
	for _, row := range r.rows {
		retry = max(retry, row.Wanted[timers.RetryPeriod], row.Running[timers.RetryPeriod])
	}
	for _, name := range r.mark.Leases {
		if lease, err := r.cluster.Client.CoordinationV1().Leases(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{}); err == nil && lease.Spec.LeaseDurationSeconds != nil {
			old := timers.Triple{Lease: time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second, Retry: max(retry, time.Second)}
			longest = max(longest, timers.RoundUp(old.Guarantees().Failover, time.Second))
		}
	}
	return longest
}

// pendingRollout waits until the workload's controller has replaced its Pods, and those have the right timers and lead.
func (r *restart) pendingRollout(ctx context.Context, l live, pods []corev1.Pod) (string, error) {
	behind := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return r.behind(&pod, l) != "" })
	isUndone := r.mark.Revision != "" && l.Meta.Annotations[inject.RevisionKey] < r.mark.Revision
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

func (r *restart) newPodIsBehind(pod *corev1.Pod, l live) error {
	return failure{fmt.Errorf("its new Pod %s does not have the policy's timers (%s), so run leasetune doctor", pod.Name, r.behind(pod, l))}
}

// pendingLeadership takes Pods that are ready.
func (r *restart) pendingLeadership(ctx context.Context, pods []corev1.Pod) (string, error) {
	for _, name := range r.mark.Leases {
		// Anyone who can annotate the workload can write the mark.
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
	if (len(r.mark.Leases) == 0 || r.isEvicting) && !r.isSteady(pods) {
		return "new Pods to stay ready", nil
	}
	return "", nil
}

// isSteady reports whether the Pods, which are ready, have been so for the settleTime. A Lease is better proof,
// except after an eviction, where an old Pod may be the one that holds it.
func (r *restart) isSteady(pods []corev1.Pod) bool {
	var restarts int32
	for _, pod := range pods {
		for _, c := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
			restarts += c.RestartCount
		}
	}
	if r.steadySince.IsZero() || restarts != r.restarts {
		r.steadySince, r.restarts = time.Now(), restarts
	}
	return len(pods) == 0 || time.Since(r.steadySince) >= settleTime
}
