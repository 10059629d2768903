package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// evictAll evicts each Pod that lacks the policy's timers, and waits for its replacement before evicting the next. It
// writes no leasetune.io/rollout annotation, which the workload's owner might remove. After a failure, a later run
// still halts, because it finds a new Pod that is not ready.
func (r *restart) evictAll(ctx context.Context) (Result, error) {
	r.isEvicting = true
	r.oldPods = nil
	r.noteLeases()
	result := Current
	if r.record.Revision != "" {
		// The owner undid the new revision, but the revision may have replaced the Pods before that.
		result = Restarted
	}
	if err := r.syncTemplate(ctx); err != nil {
		return Failed, err
	}
	for {
		l, pods, err := r.awaitNoDisruption(ctx)
		if err != nil {
			return Failed, err
		}
		victim := r.nextVictim(l, pods)
		if victim == nil {
			r.Progress(r.Workload, "done")
			return result, nil
		}
		if err := r.replace(ctx, l, pods, victim); err != nil {
			return Failed, err
		}
		result = Restarted
	}
}

// awaitNoDisruption waits until a Pod may be evicted, and returns the workload and its Pods as they are then.
func (r *restart) awaitNoDisruption(ctx context.Context) (l liveWorkload, pods []corev1.Pod, err error) {
	err = r.await(ctx, func(_ context.Context, now liveWorkload, present []corev1.Pod) (string, error) {
		l, pods = now, present
		return r.pendingDisruption(l, pods), nil
	})
	return l, pods, err
}

// syncTemplate repairs the Pod template of an OnDelete workload that was annotated while the webhook was down. Any
// write to the workload makes the webhook copy the annotations to the template.
func (r *restart) syncTemplate(ctx context.Context) error {
	l, _, err := r.readWorkload(ctx)
	if err == nil && l.isOnDelete && !l.InStep() {
		_, err = r.annotate(ctx, annotations{inject.RevisionKey: new(newRevision())}, "")
	}
	return err
}

func isReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// pendingDisruption describes an ongoing disruption that an eviction must not add to, or returns "". A Pod that lacks
// the policy's timers need not be ready, since it will be evicted.
func (r *restart) pendingDisruption(l liveWorkload, pods []corev1.Pod) string {
	switch {
	case l.hasOldPods:
		return "its own rollout to end"
	case l.terminatingPod != "":
		return "the Pod " + l.terminatingPod + " to be gone"
	case len(pods) < int(l.replicas):
		return fmt.Sprintf("its missing Pods (%d of %d exist)", len(pods), l.replicas)
	}
	for _, pod := range pods {
		if !isReady(pod) && r.outdatedContainers(&pod, l) == "" {
			return "the Pod " + pod.Name + " to be ready"
		}
	}
	return ""
}

// nextVictim returns a Pod that lacks the policy's timers, preferring a Pod that is not ready. It returns nil if no Pod
// is left to evict.
func (r *restart) nextVictim(l liveWorkload, pods []corev1.Pod) (victim *corev1.Pod) {
	for i, pod := range pods {
		isPreferred := victim == nil || (isReady(*victim) && !isReady(pod))
		if r.outdatedContainers(&pod, l) != "" && isPreferred {
			victim = &pods[i]
		}
	}
	return victim
}

func (r *restart) replace(ctx context.Context, l liveWorkload, pods []corev1.Pod, victim *corev1.Pod) error {
	if l.hasMisscheduledPods {
		return obstacle{errors.New("it has Pods on nodes where it would not create them again, so none is evicted; see its tolerations and node selector")}
	}
	if err := r.checkRecreation(ctx, victim); err != nil {
		return err
	}
	if err := r.provePod(ctx, l, pods); err != nil {
		return err
	}
	r.Progress(r.Workload, "evicting "+victim.Name)
	if err := r.evict(ctx, victim); err != nil {
		return err
	}
	r.oldPods = uidsOf(pods)
	return r.await(ctx, func(ctx context.Context, l liveWorkload, now []corev1.Pod) (string, error) {
		isNew := func(pod corev1.Pod) bool { return !slices.Contains(r.oldPods, pod.UID) }
		for _, pod := range now {
			if isNew(pod) && r.outdatedContainers(&pod, l) != "" {
				return "", r.newPodIsBehind(&pod, l)
			}
		}
		isNewAndUnready := func(pod corev1.Pod) bool { return isNew(pod) && !isReady(pod) }
		if !slices.ContainsFunc(now, isNew) || slices.ContainsFunc(now, isNewAndUnready) {
			r.steadySince = time.Time{}
			return "a new Pod to be ready in place of " + victim.Name, nil
		}
		return r.pendingLeadership(ctx, now)
	})
}

// evict evicts a Pod. While a PodDisruptionBudget forbids the eviction, it retries until the timeout.
func (r *restart) evict(ctx context.Context, pod *corev1.Pod) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}
	var refusal error
	err := wait.PollUntilContextTimeout(ctx, 2*pollInterval, r.Timeout, true, func(context.Context) (bool, error) {
		// client-go would follow the API server's Retry-After by itself, for minutes.
		err := r.cluster.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
			Body(eviction).MaxRetries(0).Do(ctx).Error()
		switch {
		case apierrors.IsTooManyRequests(err):
			if refusal == nil {
				r.Progress(r.Workload, "waiting for its disruption budget")
			}
			refusal = err
			return false, nil
		case err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err):
			// Even if the Pod is already gone, the caller must wait for its replacement.
			return true, nil
		}
		return false, audit.Explained(err)
	})
	switch {
	case wait.Interrupted(err) && refusal != nil:
		return obstacle{fmt.Errorf("for %s its Pod %s could not be evicted (%w); allow a disruption, and run this again", timers.Format(r.Timeout), pod.Name, refusal)}
	case isDenial(err) || apierrors.IsInternalError(err):
		return obstacle{fmt.Errorf("the eviction of its Pod %s is refused (%w); mend that, or restart it yourself", pod.Name, err)}
	}
	return err
}

// checkRecreation returns an obstacle unless the Pod's controller exists and will replace an evicted Pod. That is
// assumed of a DaemonSet, and of any kind with a scale subresource. A Job is neither, and would count an eviction as a
// failure.
func (r *restart) checkRecreation(ctx context.Context, pod *corev1.Pod) error {
	owner := metav1.GetControllerOf(pod)
	refusal := obstacle{fmt.Errorf("nothing is sure to create its Pod %s again, so it is not evicted; replace it through its %s", pod.Name, text.Quote(owner.Kind))}
	version, err := schema.ParseGroupVersion(owner.APIVersion)
	if err != nil || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		return refusal
	}
	served, err := r.cluster.Client.Discovery().ServerResourcesForGroupVersion(version.String())
	if apierrors.IsNotFound(err) {
		return refusal
	} else if err != nil {
		return audit.Explained(err)
	}
	i := slices.IndexFunc(served.APIResources, func(res metav1.APIResource) bool { return res.Kind == owner.Kind && !strings.Contains(res.Name, "/") })
	if i < 0 {
		return refusal
	}
	resource := served.APIResources[i].Name
	scales := slices.ContainsFunc(served.APIResources, func(res metav1.APIResource) bool { return res.Name == resource+"/scale" })
	if !scales && owner.Kind != string(audit.DaemonSet) {
		return refusal
	}
	controller, err := r.cluster.Metadata.Resource(version.WithResource(resource)).Namespace(pod.Namespace).Get(ctx, owner.Name, metav1.GetOptions{})
	isReplacedOrDeleting := err == nil && (controller.UID != owner.UID || controller.DeletionTimestamp != nil)
	switch {
	case audit.LacksPermission(err):
		return obstacle{audit.Explained(err)}
	case apierrors.IsNotFound(err) || isReplacedOrDeleting:
		return refusal
	}
	return audit.Explained(err)
}
