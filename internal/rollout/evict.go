package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// noteEvictablePods records the Pods that exist as the run begins. No other Pod is evicted, so the run always ends.
func (p *Plan) noteEvictablePods(ctx context.Context) error {
	p.evictable = sets.New[types.UID]()
	namespaces := sets.New[string]()
	for _, step := range p.Steps {
		if p.mayEvict && step.Result == Pending {
			namespaces.Insert(step.Namespace)
		}
	}
	for namespace := range namespaces {
		pods := p.cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(namespace)
		err := kube.Each(ctx, pods.List, metav1.ListOptions{}, func(pod *metav1.PartialObjectMetadata) { p.evictable.Insert(pod.UID) })
		if err != nil {
			return err
		}
	}
	return nil
}

// evictAll evicts each Pod that lacks the policy's timers, and waits for its replacement before evicting the next. It
// writes no leasetune.io/rollout annotation, which the workload's owner might remove. After a failure, a later run
// still halts, because it finds a Pod that is missing, or new and not ready.
func (r *restart) evictAll(ctx context.Context) error {
	r.isEvicting = true
	r.oldPods = nil
	r.noteLeases()
	if err := r.syncTemplate(ctx); err != nil {
		return err
	}
	for {
		if err := r.await(ctx, r.checkDisruption); err != nil {
			return err
		}
		i := slices.IndexFunc(r.live.pods, func(pod corev1.Pod) bool { return r.evictable.Has(pod.UID) && r.live.isBehind(pod) })
		if i < 0 {
			break
		}
		if err := r.replace(ctx, &r.live.pods[i]); err != nil {
			return err
		}
		r.hasRestarted = true
	}
	if err := r.live.checkTimers(r.live.pods); err != nil {
		return err
	}
	r.Progress(r.Workload, "done")
	return nil
}

// syncTemplate repairs the Pod template of an OnDelete workload that was annotated while the webhook was down. Any
// write to the workload makes the webhook copy the annotations to the template.
func (r *restart) syncTemplate(ctx context.Context) error {
	err := r.read(ctx)
	if err == nil && r.live.isOnDelete && !r.live.InStep() {
		_, err = r.annotate(ctx, annotations{inject.RevisionKey: newRevision()}, "")
	}
	return err
}

// unreadyOf returns those of the Pods that are not ready.
func unreadyOf(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return workload.IsReady(&pod) })
}

// checkDisruption is the progressCheck of pendingDisruption.
func (r *restart) checkDisruption(ctx context.Context) (string, error) {
	wanted, err := r.wantedPods(ctx)
	if err != nil {
		return "", err
	}
	return pendingDisruption(r.live, wanted, r.oldPods != nil)
}

// pendingDisruption describes an ongoing disruption that an eviction must not add to. It returns "" only if the
// workload has all the Pods that it wants, and each of them is ready.
func pendingDisruption(live liveWorkload, wanted int, hasEvicted bool) (string, error) {
	switch {
	// IsRolledOut would not do here. A Deployment that adopts old ReplicaSets replaces Pods in its first generation.
	case live.Workload.Kind == workload.Deployment && (!live.IsObserved || live.Updated < live.Existing):
		return "its own rollout to end", nil
	case live.terminatingPod != "":
		return "the Pod " + live.terminatingPod + " to be gone", nil
	case len(live.pods) < wanted:
		return fmt.Sprintf("its missing Pods (%d of %d exist)", len(live.pods), wanted), nil
	}
	unready := unreadyOf(live.pods)
	if len(unready) == 0 {
		return "", nil
	}
	// A Pod that has the policy's timers may be unready because of them, and any Pod because of our last eviction.
	// The run must then halt unless the Pod recovers. Any other Pod is no reason to hold up the next workload.
	for _, pod := range unready {
		if hasEvicted || !live.isBehind(pod) {
			return "the Pod " + pod.Name + " to be ready", nil
		}
	}
	return "", obstacle{fmt.Errorf("its Pod %s is not ready, so none is evicted; fix or delete that Pod, and run leasetune rollout again", unready[0].Name)}
}

// replace evicts one of the Pods, and waits until a new Pod has taken its place.
func (r *restart) replace(ctx context.Context, victim *corev1.Pod) error {
	before := uidsOf(r.live.pods)
	if err := r.evictWhenAllowed(ctx, victim); err != nil {
		return err
	}
	r.evictable.Delete(victim.UID)
	r.oldPods = before
	return r.awaitNewPods(ctx, func() (string, error) { return pendingReplacement(r.live, r.oldPods, victim.Name) })
}

// pendingReplacement describes what is missing until an evicted Pod has a ready successor with the policy's timers.
func pendingReplacement(live liveWorkload, oldPods []types.UID, victim string) (string, error) {
	newPods := live.podsBesides(oldPods)
	err := live.checkTimers(newPods)
	if err == nil && (len(newPods) == 0 || len(unreadyOf(newPods)) > 0) {
		return "a new Pod to be ready in place of " + victim, nil
	}
	return "", err
}

// evictWhenAllowed evicts a Pod. While a PodDisruptionBudget forbids the eviction, it retries until the timeout.
// The workload can change meanwhile, so each retry repeats the checks, and readiness is always the last of them.
func (r *restart) evictWhenAllowed(ctx context.Context, pod *corev1.Pod) error {
	var refusal error
	err := wait.PollUntilContextTimeout(ctx, 2*pollInterval, r.Timeout, true, func(context.Context) (bool, error) {
		if err := r.proveReplacement(ctx, pod); err != nil {
			return false, err
		}
		if err := r.read(ctx); err != nil {
			return false, err
		}
		if pending, err := r.checkDisruption(ctx); pending != "" || err != nil {
			refusal = errors.New("it waits for " + pending)
			return false, err
		}
		if !apierrors.IsTooManyRequests(refusal) {
			r.Progress(r.Workload, "evicting "+pod.Name)
		}
		err := r.evict(ctx, pod)
		if !apierrors.IsTooManyRequests(err) {
			return true, err
		}
		if !apierrors.IsTooManyRequests(refusal) {
			r.Progress(r.Workload, "waiting for its disruption budget")
		}
		refusal = err
		return false, nil
	})
	switch {
	case wait.Interrupted(err) && apierrors.IsTooManyRequests(refusal):
		return obstacle{fmt.Errorf("for %s its Pod %s could not be evicted (%w); allow a disruption, and run leasetune rollout again", timers.Format(r.Timeout), pod.Name, refusal)}
	case wait.Interrupted(err) && refusal != nil:
		return fmt.Errorf("for %s its Pod %s could not be evicted, since %w", timers.Format(r.Timeout), pod.Name, refusal)
	}
	return err
}

// evict asks once for the eviction of a Pod. A Pod that is gone already counts as evicted.
func (r *restart) evict(ctx context.Context, pod *corev1.Pod) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}
	// client-go would follow the API server's Retry-After by itself, for minutes.
	err := r.cluster.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		Body(eviction).MaxRetries(0).Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err) || apierrors.IsConflict(err):
		return nil
	case isDenial(err) || apierrors.IsInternalError(err):
		return obstacle{fmt.Errorf("the eviction of its Pod %s is refused (%w); fix that, or restart the workload yourself", pod.Name, err)}
	}
	return kube.Explained(err)
}
