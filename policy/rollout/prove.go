package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
)

const (
	dryRunName = "leasetune-dry-run-"
	leftAlone  = "so it is left alone; run leasetune doctor"
)

// isDenial reports whether admission has refused a request. A webhook may give any status code, or none.
func isDenial(err error) bool {
	if err == nil || audit.LacksPermission(err) {
		return false
	}
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || strings.Contains(err.Error(), "denied the request")
}

// proveRevision shows by dry runs that the workload takes the annotations, and that its new Pods get their timers.
func (r *restart) proveRevision(ctx context.Context, change annotations, pods []corev1.Pod) error {
	l, err := r.annotate(ctx, change, "", metav1.DryRunAll)
	switch {
	case isDenial(err):
		return obstacle{fmt.Errorf("in a dry run its new revision is refused (%w); mend that, or restart it yourself", err)}
	case err != nil:
		return err
	case l.Meta.Annotations[inject.RevisionKey] != *change[inject.RevisionKey]:
		return errUndone
	case !l.InStep():
		return errors.New("in a dry run the webhook does not pass its annotations on, " + leftAlone)
	}
	return r.provePod(ctx, l, pods)
}

// provePod shows by a dry run that a new Pod gets its timers. A refusal is not always a fault: a quota counts the Pod
// of a dry run beside those that it would replace.
func (r *restart) provePod(ctx context.Context, l live, pods []corev1.Pod) error {
	pod, err := r.cluster.Client.CoreV1().Pods(r.Namespace).Create(ctx, r.newPod(l, pods), audit.DryRun())
	if isDenial(err) {
		return obstacle{fmt.Errorf("in a dry run its new Pod is refused (%w); mend that, or restart it yourself", err)}
	} else if err != nil {
		return audit.Explained(err)
	}
	if behind := r.behind(pod, l); behind != "" {
		return fmt.Errorf("in a dry run its new Pod does not get the policy's timers (%s), %s", behind, leftAlone)
	}
	return nil
}

// newPod returns a Pod as the workload's controller would make it. For a workload of another kind, whose template is
// not known, that is a copy of one of its Pods.
func (r *restart) newPod(l live, pods []corev1.Pod) *corev1.Pod {
	template := l.Template
	if r.isOtherKind {
		template = &corev1.PodTemplateSpec{ObjectMeta: pods[0].ObjectMeta, Spec: pods[0].Spec}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, GenerateName: dryRunName, Labels: template.Labels, Annotations: template.Annotations},
		Spec:       *template.Spec.DeepCopy(),
	}
	if r.isOtherKind {
		pod.Spec.NodeName, pod.Spec.EphemeralContainers = "", nil
	}
	var owner metav1.OwnerReference
	if len(pods) > 0 {
		// Its controller, or another webhook, gives each Pod labels beside the template's, and a rule may select by those.
		owner, pod.Labels = *metav1.GetControllerOf(&pods[0]), labels.Merge(pods[0].Labels, template.Labels)
	} else {
		owner = metav1.OwnerReference{APIVersion: "apps/v1", Kind: string(r.Kind), Name: r.Name, UID: l.Meta.UID, Controller: new(true)}
	}
	// To block an owner's deletion would take the right to write its finalizers.
	owner.BlockOwnerDeletion = nil
	pod.OwnerReferences = []metav1.OwnerReference{owner}
	for _, claim := range l.claims {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
			Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}},
		})
	}
	return pod
}

// behind names the containers of a Pod that are Stale or Missed.
func (r *restart) behind(pod *corev1.Pod, l live) string {
	var owner *inject.Owner
	switch {
	case r.isOtherKind:
	case l.pending == "" || pod.GenerateName == dryRunName:
		// The Pod of a dry run is made from the present template, as all are once a rollout is done.
		owner = l.AsAdmitted(pod)
	default:
		owner = &l.Owner
	}
	var names []string
	in := inject.Inspect(pod, owner, r.policies.For(r.Namespace))
	for _, c := range in.Containers {
		if state := audit.StateOf(in, c); state.IsBehind() {
			names = append(names, fmt.Sprintf("%s is %s", c.Name, state))
		}
	}
	return strings.Join(names, ", ")
}
