package rollout

import (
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
	"github.com/leasetune/leasetune/policy/timers"
)

const pollInterval = 500 * time.Millisecond

// verdict is a failure that no waiting will mend.
type verdict struct{ error }

// await waits until the workload is ready, with the right timers, and holds its Leases.
// Some programs are ready only once they lead, so one deadline covers all of that.
func (r *restart) await(ctx context.Context) error {
	limit := r.Timeout + r.takeover(ctx)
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
		return l.pending, err
	} else if l.stuck {
		return "", verdict{errors.New("it has passed its progress deadline, waiting for " + l.pending)}
	}
	list, err := r.cluster.Client.CoreV1().Pods(r.Namespace).List(ctx,
		metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(l.selector), FieldSelector: audit.Unfinished})
	if err != nil {
		return "", audit.Explained(err)
	}
	pods := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil || audit.WorkloadOf(&pod) != r.Workload })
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
		if len(pods) > 0 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return audit.Holds(&pod, lease) }) {
			return fmt.Sprintf("a new Pod to hold the Lease %s", name), nil
		}
	}
	return "", nil
}
