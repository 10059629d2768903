package inject

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/text"
)

const noProfileWarning = "this workload has no " + ProfileKey + "; add it, unless the namespace is labelled leasetune.io/inject=enabled"

// PlanWorkload keeps leasetune.io/inherited, on the template of a Deployment, StatefulSet or DaemonSet, in step with
// the workload's own annotations. It warns of whatever its Pods would be skipped for, since the warnings on a Pod
// reach only the controller that creates it. It modifies neither argument.
func PlanWorkload(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, policies policy.View) Plan {
	if meta.DeletionTimestamp != nil {
		return Plan{}
	}
	pod := podOf(meta, template)
	var p patch
	if !p.setAnnotation("/spec/template/metadata", &template.ObjectMeta, inheritedKey, pod.Annotations[inheritedKey]) {
		return Plan{Patch: p, Warnings: []string{
			"the Pods do not inherit this workload's annotations, since those of its template would exceed 256 KiB; shorten them",
		}}
	}
	// The namespace's label is not known here, so a workload that relies on it is checked as if it were there.
	warnings, needsLabel := checkAnnotations(meta, template)
	if needsLabel {
		warnings = append(warnings, noProfileWarning)
	}
	o := decide(pod, Namespace{Policies: policies, OptedIn: needsLabel})
	return Plan{Patch: p, Warnings: append(warnings, o.warnings()...), Skips: o.status.skips()}
}

// UndoWarnings is for an update that PlanWorkload has to patch. If the stored template was in step with the workload's
// annotations, then it is the update that changed leasetune.io/inherited, and its author is told that it has no effect.
func UndoWarnings(meta *metav1.ObjectMeta, stored *corev1.PodTemplateSpec) []string {
	if !(Owner{Meta: meta, Template: stored}).InStep() {
		return nil
	}
	return []string{"the workload's own annotations still apply, whatever its template is set back to; " +
		"to change its timers, change or remove " + ProfileKey + " on the workload"}
}

// podOf returns a Pod as a workload makes them, once its template is in step with its annotations.
func podOf(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) *corev1.Pod {
	pod := &corev1.Pod{Spec: template.Spec}
	pod.Labels, pod.Annotations = template.Labels, map[string]string{}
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

// checkAnnotations warns of keys that mean nothing or are overruled, and reports whether those that are left lack a profile.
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
