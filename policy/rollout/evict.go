package rollout

import (
	"context"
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

// evictAll replaces each Pod that is behind, and waits for its replacement before it takes the next.
// It leaves no mark, which such an owner would not keep. A later run halts all the same, at a new Pod that is not ready.
func (r *restart) evictAll(ctx context.Context) (Result, error) {
	r.isEvicting, r.oldPods = true, nil
	r.noteLeases()
	result := Current
	if r.mark.Revision != "" {
		// The revision lasted for a moment, in which it may have replaced the Pods.
		result = Restarted
	}
	if err := r.mendTemplate(ctx); err != nil {
		return Failed, err
	}
	for {
		var l live
		var pods []corev1.Pod
		if err := r.await(ctx, func(_ context.Context, now live, present []corev1.Pod) (string, error) {
			l, pods = now, present
			return r.pendingCalm(l, pods), nil
		}); err != nil {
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

// mendTemplate is for a workload that was annotated while the webhook was down. Any write passes its annotations on.
func (r *restart) mendTemplate(ctx context.Context) error {
	l, _, err := r.look(ctx)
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

// pendingCalm keeps an eviction from adding to another disruption. A Pod that is behind need not be ready, since it is to go.
func (r *restart) pendingCalm(l live, pods []corev1.Pod) string {
	if l.hasOldPods {
		return "its own rollout to end"
	}
	for _, pod := range pods {
		if !isReady(pod) && r.behind(&pod, l) == "" {
			return "the Pod " + pod.Name + " to be ready"
		}
	}
	return ""
}

// nextVictim returns a Pod that is behind, and of those one that is not ready if there is any. It returns nil for none.
func (r *restart) nextVictim(l live, pods []corev1.Pod) (victim *corev1.Pod) {
	for i, pod := range pods {
		if r.behind(&pod, l) != "" && (victim == nil || isReady(*victim) && !isReady(pod)) {
			victim = &pods[i]
		}
	}
	return victim
}

func (r *restart) replace(ctx context.Context, l live, pods []corev1.Pod, victim *corev1.Pod) error {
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
	return r.await(ctx, func(ctx context.Context, l live, now []corev1.Pod) (string, error) {
		isNew := func(pod corev1.Pod) bool { return !slices.Contains(r.oldPods, pod.UID) }
		for _, pod := range now {
			if isNew(pod) && r.behind(&pod, l) != "" {
				return "", r.newPodIsBehind(&pod, l)
			}
		}
		if !slices.ContainsFunc(now, isNew) || slices.ContainsFunc(now, func(pod corev1.Pod) bool { return isNew(pod) && !isReady(pod) }) {
			r.steadySince = time.Time{}
			return "a new Pod to be ready in place of " + victim.Name, nil
		}
		return r.pendingLeadership(ctx, now)
	})
}

// evict asks again for as long as a disruption budget forbids it.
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
			// If it is gone already, its replacement is still to be waited for.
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

// checkRecreation returns an obstacle unless the Pod's controller exists, and is of a kind that keeps a number of Pods.
// Such a kind can be scaled, or is a DaemonSet. A Job is neither, and would count an eviction as a failure.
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
	switch {
	case audit.LacksPermission(err):
		return obstacle{audit.Explained(err)}
	case apierrors.IsNotFound(err) || err == nil && (controller.UID != owner.UID || controller.DeletionTimestamp != nil):
		return refusal
	}
	return audit.Explained(err)
}
