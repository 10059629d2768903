package inject

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ManifestPlan is a Plan for a Pod template in a manifest. Its patch holds only the timers, and no status annotation.
type ManifestPlan struct {
	Plan
	// OptedIn is set where the template asks for timers, and Skipped where a skip leaves something to mend.
	OptedIn, Skipped bool
	// Annotated is set where an annotation asks for the timers, and not just the namespace's label.
	Annotated bool
	// Profile is the name of the profile that the template asks for.
	Profile string
}

// PlanManifest plans the timers that the webhook would give the Pods of a template. The Pods inherit the annotations of
// owner.Meta, which is nil for a kind that passes none on. If no annotation names a profile and the profile argument is not
// empty, the Pods are planned as if they were annotated with that profile. It modifies no argument.
func PlanManifest(owner Owner, ns Namespace, profile string) ManifestPlan {
	pod := podOf(owner)
	values, _ := withInherited(pod.Annotations)
	_, hasProfileKey := values[ProfileKey]
	// values is nil if leasetune.io/inherited is invalid, so the Pod's own annotation is checked too.
	namesProfile := hasProfileKey || pod.Annotations[ProfileKey] != ""
	if !namesProfile && profile != "" {
		pod.Annotations[ProfileKey] = profile
	}
	o := decideAtAdmission(pod, ns)
	warnings, lacksProfile := checkAnnotations(cmp.Or(owner.Meta, &metav1.ObjectMeta{}), owner.Template)
	switch {
	case o.status == nil && lacksProfile:
		return ManifestPlan{Plan: Plan{Warnings: append(warnings, noProfileWarning)}}
	case o.status == nil:
		return ManifestPlan{Plan: Plan{Warnings: warnings}}
	}
	plan := ManifestPlan{OptedIn: true, Annotated: !o.isByLabelOnly, Profile: o.status.Profile}
	if isMirror(pod) {
		plan.Skipped = true
		plan.Warnings = []string{"this only mirrors a static Pod; render that Pod's file on its node"}
		return plan
	}
	plan.Plan = Plan{Patch: o.patch, Warnings: append(warnings, o.warnings()...), Skips: o.status.skips()}
	plan.Skipped = len(plan.Findings()) > 0
	return plan
}
