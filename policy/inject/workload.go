package inject

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/text"
)

const noProfileWarning = "this workload has no " + ProfileKey + "; add it, unless the policy or a label opts its namespace in"

// PlanWorkload copies the annotations of a Deployment, StatefulSet or DaemonSet into leasetune.io/inherited on its Pod
// template. It also returns the warnings that the Pods would get, because a warning about a Pod reaches only the
// controller that creates the Pod. It modifies neither argument.
func PlanWorkload(o Owner, policies policy.View) Plan {
	meta, template := o.Meta, o.Template
	if meta.DeletionTimestamp != nil {
		return Plan{}
	}
	pod := podOf(o)
	var p patch
	fits := p.setAnnotation("/spec/template/metadata", &template.ObjectMeta, inheritedKey, pod.Annotations[inheritedKey])
	if !fits {
		return Plan{Patch: p, Warnings: []string{
			"the Pods do not inherit this workload's annotations, since those of its template would exceed 256 KiB; shorten them",
		}}
	}
	// The namespace's label is not known here, so a workload that relies on its namespace is checked as if that were opted in.
	warnings, needsLabel := checkAnnotations(meta, template)
	if needsLabel {
		warnings = append(warnings, noProfileWarning)
	}
	decided := decideAtAdmission(pod, Namespace{Policies: policies, OptedIn: needsLabel})
	return Plan{Patch: p, Warnings: append(warnings, decided.warnings()...), Skips: decided.status.skips()}
}

// UndoWarnings returns the warnings for an update that PlanWorkload has to patch. If the stored template already matched
// the workload's annotations, then the update itself changed leasetune.io/inherited, as kubectl rollout undo does.
// PlanWorkload reverts that change, so the warning says that it has no effect.
func UndoWarnings(meta *metav1.ObjectMeta, stored *corev1.PodTemplateSpec) []string {
	if !(Owner{Meta: meta, Template: stored}).InStep() {
		return nil
	}
	return []string{"the workload's own annotations still apply, whatever its template is set back to; " +
		"to change its timers, change or remove " + ProfileKey + " on the workload"}
}

// podOf returns the Pod that a workload would create once its template has inherited the workload's annotations.
func podOf(o Owner) *corev1.Pod {
	meta, template := o.Meta, o.Template
	pod := &corev1.Pod{Spec: template.Spec}
	pod.Labels, pod.OwnerReferences = template.Labels, template.OwnerReferences
	if o.IsDaemonSet {
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: daemonSet}}
	}
	pod.Annotations = map[string]string{}
	maps.Copy(pod.Annotations, template.Annotations)
	if meta == nil {
		return pod
	}
	delete(pod.Annotations, inheritedKey)
	if own := pick(meta.Annotations, inheritableKeys); len(own) > 0 {
		pod.Annotations[inheritedKey] = compactJSON(own)
	}
	return pod
}

// checkAnnotations warns of unknown annotations, and of workload annotations that the template overrides.
// lacksProfile is true if there are opt-in annotations, but leasetune.io/profile is not among them.
func checkAnnotations(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) (warnings []string, lacksProfile bool) {
	warnings = slices.Concat(misspeltKeys(meta.Annotations), misspeltKeys(template.Annotations))
	asked := pick(meta.Annotations, optInKeys)
	for _, key := range optInKeys {
		value, onTemplate := template.Annotations[key]
		if !onTemplate {
			continue
		}
		if shadowed, ok := asked[key]; ok && shadowed != value {
			warnings = append(warnings, fmt.Sprintf("the Pod template's %s %s wins over the workload's; remove one of them", key, text.Quote(value)))
		}
		asked[key] = value
	}
	_, hasProfile := asked[ProfileKey]
	return warnings, len(asked) > 0 && !hasProfile
}
