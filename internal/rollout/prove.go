package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

const leftAlone = "so the workload is left alone; run leasetune doctor"

// isDenial reports whether admission has refused a request. A webhook may give any status code, or none.
func isDenial(err error) bool {
	if err == nil || kube.LacksPermission(err) {
		return false
	}
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || strings.Contains(err.Error(), "denied the request")
}

// proveRevision checks by dry runs that the workload accepts the annotations, and that its new Pods get their timers.
func (r *restart) proveRevision(ctx context.Context, change annotations) error {
	revised, err := r.annotate(ctx, change, "", metav1.DryRunAll)
	switch {
	case isDenial(err):
		return obstacle{fmt.Errorf("in a dry run its new revision is refused (%w); fix that, or restart the workload yourself", err)}
	case err != nil:
		return err
	case revised.Meta.Annotations[inject.RevisionKey] != change[inject.RevisionKey]:
		return errUndone
	case !revised.InStep():
		return r.unlessLeftOut(ctx, errors.New("in a dry run the webhook does not pass its annotations on, "+leftAlone))
	}
	var old *corev1.Pod
	for _, pod := range r.live.pods {
		if old == nil || revised.isBehind(pod) {
			old = &pod
		}
	}
	_, err = r.provePod(ctx, revised, old)
	return err
}

// provePod checks by a dry run that a new Pod gets its timers, and returns that Pod. The old Pod is one that it would
// replace, or nil if there is none.
//
// A denial does not always mean that a restart would fail: a ResourceQuota counts the dry-run Pod in addition to the
// Pods that it would replace.
func (r *restart) provePod(ctx context.Context, live liveWorkload, old *corev1.Pod) (*corev1.Pod, error) {
	pod, err := r.cluster.Client.CoreV1().Pods(r.Namespace).Create(ctx, newPod(r.Workload, live, old), kube.DryRun())
	if isDenial(err) {
		return nil, obstacle{fmt.Errorf("in a dry run its new Pod is refused (%w); fix that, or restart the workload yourself", err)}
	} else if err != nil {
		return nil, kube.Explained(err)
	}
	// A dry-run Pod is made from the current template, however far the rollout has come.
	live.IsRolledOut = true
	if behind := live.containersBehind(*pod); behind != "" {
		return nil, r.unlessLeftOut(ctx, fmt.Errorf("in a dry run its new Pod does not get the policy's timers (%s), %s", behind, leftAlone))
	}
	if old == nil {
		return pod, nil
	}
	// A rule may select a label that a running Pod is given, such as one that follows the leader. The new Pod would be
	// behind as soon as it got that label, so restarting would never end.
	relabelled := *pod
	relabelled.Labels = labels.Merge(pod.Labels, old.Labels)
	if live.isBehind(relabelled) {
		return nil, obstacle{fmt.Errorf("a rule selects its Pod %s by a label that a new Pod does not start with, so no restart can give it those timers; "+
			"select a label of the Pod template", old.Name)}
	}
	return pod, nil
}

// unlessLeftOut turns a failed dry run into an obstacle if the webhook is never called in the workload's namespace.
// The webhook is not at fault then, so the run can go on with other namespaces.
func (r *restart) unlessLeftOut(ctx context.Context, err error) error {
	reach, readErr := r.cluster.ReadReach(ctx)
	if readErr != nil || !reach.IsInstalled() {
		return err
	}
	if why := reach.WhyMissed(r.policies, []string{r.Namespace}); why != "" {
		return obstacle{errors.New(why)}
	}
	if !reach.Calls(kube.WorkloadWebhook, r.policies.LabelsOf(r.Namespace)) {
		return obstacle{errors.New("the webhook's namespaceSelector leaves out its namespace; " +
			"if you installed labelled-only, label the namespace; otherwise restart the workload yourself")}
	}
	return err
}

// controllerLabels are the labels that Kubernetes' controllers add to those of a Pod template. A rule may select them.
var controllerLabels = []string{
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel,
}

// newPod returns a Pod as the workload's controller would create it in place of the old Pod, which may be nil.
func newPod(w workload.Workload, live liveWorkload, old *corev1.Pod) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, GenerateName: "leasetune-dry-run-", Labels: live.Template.Labels, Annotations: live.Template.Annotations},
		Spec:       *live.Template.Spec.DeepCopy(),
	}
	var owner metav1.OwnerReference
	if old != nil {
		added := maps.Clone(old.Labels)
		maps.DeleteFunc(added, func(key, _ string) bool { return !slices.Contains(controllerLabels, key) })
		pod.Labels = labels.Merge(added, pod.Labels)
		owner = *metav1.GetControllerOf(old)
	} else {
		owner = metav1.OwnerReference{APIVersion: "apps/v1", Kind: string(w.Kind), Name: w.Name, UID: live.Meta.UID, Controller: new(true)}
	}
	// Setting blockOwnerDeletion would need permission to update the owner's finalizers.
	owner.BlockOwnerDeletion = nil
	pod.OwnerReferences = []metav1.OwnerReference{owner}
	for _, claim := range live.claims {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
			Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}},
		})
	}
	return pod
}
