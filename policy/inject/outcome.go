package inject

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// outcome is what was decided for a Pod.
type outcome struct {
	// status is nil for a Pod that leasetune leaves alone and does not report on.
	status *status
	patch  patch
	// containers has a plan for each container that the opt-in covers. It is empty if the Pod has no usable profile.
	containers []containerPlan
	// notes are warnings about the Pod as a whole.
	notes []string
	// isByLabelOnly is set where only the namespace's label asks for timers.
	isByLabelOnly bool
}

// decideAtAdmission returns the outcome for a Pod that is about to be created.
func decideAtAdmission(pod *corev1.Pod, ns Namespace) outcome {
	return decideWithHistory(history{recordedStatus: readStatus(pod.Annotations)}, pod, ns)
}

// decideWithHistory returns the outcome for a Pod with a history.
func decideWithHistory(h history, pod *corev1.Pod, ns Namespace) outcome {
	o := planContainers(h, pod, ns)
	if o.status == nil && h.Images != nil {
		// An earlier pass under this policy would have written no status for these images, so they come from a stale
		// status. That status is about to be removed, so decide again without its images.
		h.Images = nil
		return planContainers(h, pod, ns)
	}
	return o
}

// planContainers finds a Pod's profile, and plans each container that the opt-in covers.
func planContainers(h history, pod *corev1.Pod, ns Namespace) outcome {
	in, skip := readOptIn(pod.Annotations, ns)
	if skip != nil {
		return outcome{status: &status{Skip: skip}}
	}
	if in == nil {
		return outcome{}
	}
	dialects := ns.Policies.Dialects()
	targets, unknown := findTargets(pod, in)
	all := make([]recognitions, len(targets))
	for i, t := range targets {
		t.isOfDaemonSet = isOfDaemonSet(&pod.ObjectMeta)
		all[i] = recognizeByBothImages(h.addTo(t), h.Images[t.Name], dialects)
	}
	// A bystander gets no timer but deadConnection, and is not reported unless it does.
	hasOnlyBystanders := in.isByLabelOnly && !slices.ContainsFunc(all, recognitions.isRelevant)
	if hasOnlyBystanders && !slices.ContainsFunc(all, recognitions.mayTakeDeadConnection) {
		return outcome{}
	}

	var byRule policy.Choice
	if !in.hasProfile {
		byRule, skip = chooseByRule(pod, all, h.Images, ns.Policies)
	}
	name := cmp.Or(byRule.Profile, in.profile)
	var profile policy.Profile
	switch {
	case skip != nil:
		// The policy's rules are invalid, so the Pod's profile is unknown.
		name = ""
	case name == policy.NoProfile:
		return outcome{}
	default:
		profile, skip = ns.Policies.Resolve(name)
	}
	if hasOnlyBystanders && !profile.Timers.Has(timers.DeadConnection) {
		return outcome{}
	}
	o := outcome{
		isByLabelOnly: in.isByLabelOnly,
		status:        &status{Profile: text.Clip(name), Source: profile.Source, Rule: byRule.Rule, Skip: skip, Images: map[string]string{}},
	}
	if skip != nil {
		for _, rs := range all {
			o.status.Images[rs.current.Name] = rs.image()
		}
		return o
	}
	for _, rs := range all {
		plan := rs.plan(profile)
		o.containers = append(o.containers, plan)
		o.patch = append(o.patch, plan.patch...)
		o.status.Images[plan.recognition.Name] = plan.recognition.Image
	}

	anyGetsTimers := slices.ContainsFunc(o.containers, containerPlan.setsTimers)
	dialectLacksContainer := in.dialect != "" && in.containers == nil && defaultContainer(pod) < 0
	ambiguous := !anyGetsTimers && dialectLacksContainer
	// Bystanders are listed only to explain why an annotated Pod gets no timers at all.
	listBystanders := !anyGetsTimers && !ambiguous && !in.isByLabelOnly
	for _, plan := range o.containers {
		if !plan.recognition.bystander || listBystanders {
			o.status.Containers = append(o.status.Containers, plan.status)
		}
	}
	o.status.Containers = append(o.status.Containers, unknown...)

	switch {
	case in.isByLabelOnly && len(o.status.Containers) == 0:
		return outcome{}
	case ambiguous:
		o.status.Skip = reason.Skipf(reason.AmbiguousContainer, "%s could be meant for any of %s; name the container in %s",
			dialectKey, text.List(containerNames(targets)), containersKey)
	case in.dialect != "" && len(targets) > 0 && !isDialectUsed(in.dialect, o.containers, dialects):
		o.notes = append(o.notes, fmt.Sprintf("%s %s is used for no container; remove it, or write NAME=DIALECT in %s, which outranks the catalog",
			dialectKey, text.Quote(in.dialect), containersKey))
	}
	return o
}

// warnings returns a line for each skip, then for each warning about a container, and then for each note.
func (o outcome) warnings() []string {
	var lines []string
	for _, skip := range o.status.skips() {
		lines = append(lines, skip.String())
	}
	for _, c := range o.containers {
		for _, warning := range c.status.Warnings {
			lines = append(lines, fmt.Sprintf("container %s: %s", text.Quote(c.status.Name), warning))
		}
	}
	return append(lines, o.notes...)
}

// plan returns the outcome as a Plan, whose patch also writes the status annotation.
func (o outcome) plan(pod *corev1.Pod) Plan {
	warnings := append(o.warnings(), misspeltKeys(pod.Annotations)...)
	// If there is no status, the value stays empty, which removes any status that the Pod was copied or restored with.
	var value string
	if o.status != nil {
		value = o.status.encode()
	}
	fits := o.patch.setAnnotation("/metadata", &pod.ObjectMeta, statusKey, value)
	if !fits {
		warnings = append(warnings, statusKey+" is left out, since the Pod's annotations would exceed 256 KiB; shorten them")
	}
	return Plan{Patch: o.patch, Warnings: warnings, Skips: o.status.skips()}
}
