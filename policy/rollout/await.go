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
	"github.com/leasetune/leasetune/policy/internal/holder"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	pollInterval = 500 * time.Millisecond
	// settleTime is for a container with no readiness probe, which is ready from its start until it exits on a flag.
	settleTime = 5 * time.Second
)

// verdict is a failure that no waiting will mend.
type verdict struct{ error }

// await waits until the workload is ready, with the right timers, and holds its Leases.
// Some programs are ready only once they lead, so one deadline covers all of that.
func (r *restart) await(ctx context.Context) error {
	limit := r.Timeout + cmp.Or(r.takeover(ctx), settleTime)
	var waitingFor string
	err := wait.PollUntilContextTimeout(ctx, pollInterval, limit, true, func(attempt context.Context) (bool, error) {
		pending, err := r.pending(attempt)
		switch _, isFinal := errors.AsType[verdict](err); {
		case isFinal || apierrors.IsForbidden(err) || apierrors.IsNotFound(err):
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

// pending says what there is still to wait for.
func (r *restart) pending(ctx context.Context) (string, error) {
	l, err := r.get(ctx, r.Workload)
	if err != nil || l.pending != "" && !l.stuck {
		r.steadySince = time.Time{}
		return l.pending, err
	} else if l.stuck {
		return "", verdict{errors.New("it has passed its progress deadline, waiting for " + l.pending)}
	}
	pods, err := r.pods(ctx, l)
	if err != nil {
		return "", err
	}
	for _, pod := range pods {
		if behind := r.behind(&pod, l); behind != "" {
			return "", verdict{fmt.Errorf("its new Pod %s does not have the policy's timers (%s), so run leasetune doctor", pod.Name, behind)}
		}
	}
	for _, name := range r.mark.Leases {
		lease, err := r.cluster.Client.CoordinationV1().Leases(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return "", audit.Explained(err)
		}
		if len(pods) > 0 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return holder.IsHeldBy(lease, &pod, r.policies.Dialects()) }) {
			return fmt.Sprintf("a new Pod to hold the Lease %s", name), nil
		}
	}
	if len(r.mark.Leases) == 0 && !r.isSteady(pods) {
		return "new Pods to stay ready", nil
	}
	return "", nil
}

// isSteady reports whether the Pods, which are ready, have been so for the settleTime. A Lease is better proof.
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
