// Package inject plans what to change in a Pod or a workload, and says why where it changes nothing.
package inject

import (
	"fmt"
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
)

// maxEdits bounds the patch of one container, since whoever applies it copies a list for each operation.
const maxEdits = 1000

// Plan is what to do to an object, and what to tell whoever sent it.
type Plan struct {
	// Patch applies to the object's JSON. It is empty for an object that is already as planned.
	Patch []jsonpatch.Operation
	// Warnings has a line for each skip, and for whatever else may not be as its author meant.
	Warnings []string
	// Skips are the Pod, or the containers, that go without timers.
	Skips []Skip
}

// Skip is a reason for which a container goes without timers, or the whole Pod if Container is empty.
type Skip struct {
	Container string
	reason.Skip
}

// String returns the skip as one line.
func (s Skip) String() string {
	if s.Container == "" {
		return fmt.Sprintf("no timers are set (%s): %s", s.Reason, s.Message)
	}
	return fmt.Sprintf("container %s gets no timers (%s): %s", text.Quote(s.Container), s.Reason, s.Message)
}

// Namespace is what a Pod's namespace contributes to its plan.
type Namespace struct {
	Policies policy.View
	// OptedIn is set where the namespace is labelled leasetune.io/inject=enabled.
	OptedIn bool
}

// PlanPod plans the timers and the status of a Pod that is being created. It does not modify the Pod.
func PlanPod(pod *corev1.Pod, ns Namespace) Plan {
	if isMirror(pod) {
		return Plan{}
	}
	return decide(pod, ns).plan(pod)
}

// PlanFailure plans for a Pod on which PlanPod panicked: it stays as it came, but says so if it asked for timers.
func PlanFailure(pod *corev1.Pod) Plan {
	if in, skip := readOptIn(pod.Annotations, false); in == nil && skip == nil || isMirror(pod) {
		return Plan{}
	}
	return outcome{status: &status{Skip: reason.Skipf(reason.InternalError,
		"leasetune failed on this Pod; report it as a bug, with the webhook's log")}}.plan(pod)
}

// isMirror is true of the API server's copy of a static Pod. A change to it would only misreport what runs.
func isMirror(pod *corev1.Pod) bool {
	_, ok := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return ok
}

// outcome is what was decided for a Pod.
type outcome struct {
	// status is nil for a Pod that is none of leasetune's business.
	status *status
	patch  patch
	notes  []string
}

func (o outcome) warnings() []string {
	var lines []string
	for _, skip := range o.status.skips() {
		lines = append(lines, skip.String())
	}
	return append(lines, o.notes...)
}

func (o outcome) plan(pod *corev1.Pod) Plan {
	warnings := append(o.warnings(), misspeltKeys(pod.Annotations)...)
	// With nothing to say the value stays empty, which removes any status that the Pod was copied or restored with.
	var value string
	if o.status != nil {
		value = o.status.encode()
	}
	if !o.patch.setAnnotation("/metadata", &pod.ObjectMeta, statusKey, value) {
		warnings = append(warnings, statusKey+" is left out, since the Pod's annotations would exceed 256 KiB; shorten them")
	}
	return Plan{Patch: o.patch, Warnings: warnings, Skips: o.status.skips()}
}

func decide(pod *corev1.Pod, ns Namespace) outcome {
	in, skip := readOptIn(pod.Annotations, ns.OptedIn)
	if skip != nil {
		return outcome{status: &status{Skip: skip}}
	}
	if in == nil {
		return outcome{}
	}
	dialects := ns.Policies.Dialects()
	targets, unknown := findTargets(pod, in)
	verdicts := make([]verdict, len(targets))
	for i, t := range targets {
		verdicts[i] = weigh(t, dialects)
	}
	if in.implicit && !slices.ContainsFunc(verdicts, concerned) {
		return outcome{}
	}

	profile, skip := ns.Policies.Resolve(in.profile)
	o := outcome{status: &status{Profile: text.Clip(in.profile), Source: profile.Source, Skip: skip}}
	if skip != nil {
		return o
	}
	var results []containerStatus
	for i := range verdicts {
		results = append(results, o.configure(&verdicts[i], profile))
	}
	patched := slices.ContainsFunc(results, func(c containerStatus) bool { return c.Skip == nil })
	ambiguous := !patched && in.dialect != "" && in.containers == nil && defaultContainer(pod) < 0
	for i, v := range verdicts {
		if !v.bystander || !patched && !ambiguous && !in.implicit {
			o.status.Containers = append(o.status.Containers, results[i])
		}
	}
	o.status.Containers = append(o.status.Containers, unknown...)

	switch {
	case in.implicit && len(o.status.Containers) == 0:
		return outcome{}
	case ambiguous:
		o.status.Skip = reason.Skipf(reason.AmbiguousContainer, "%s could be meant for any of %s; name the container in %s",
			dialectKey, text.List(names(targets)), containersKey)
	case in.dialect != "" && len(targets) > 0 && !heeded(in.dialect, verdicts, dialects):
		o.notes = append(o.notes, fmt.Sprintf("%s %s is used for no container; remove it, or write NAME=DIALECT in %s, which outranks the catalog",
			dialectKey, text.Quote(in.dialect), containersKey))
	}
	return o
}

func concerned(v verdict) bool {
	return !v.bystander
}

// configure adds one container's timers to the patch. A program that takes none of the profile's timers
// becomes a bystander, unless it was asked for.
func (o *outcome) configure(v *verdict, profile policy.Profile) containerStatus {
	if v.skip != nil {
		return containerStatus{Name: v.Name, Skip: v.skip}
	}
	settings, skip := v.dialect.Settings(v.Container, profile.Timers)
	if skip != nil {
		v.bystander = v.excused(skip)
		return containerStatus{Name: v.Name, Skip: skip}
	}
	var p patch
	p.editWords(v.target, settings.Edits)
	p.setEnv(v.target, settings.Env)
	if len(p) > maxEdits {
		return containerStatus{Name: v.Name, Skip: reason.Skipf(reason.InvalidTimers,
			"it repeats its timers so often that setting them takes over %d edits; remove the repeats", maxEdits)}
	}
	o.patch = append(o.patch, p...)
	for _, note := range slices.Concat(v.doubts, settings.Warnings) {
		o.notes = append(o.notes, fmt.Sprintf("container %s: %s", text.Quote(v.Name), note))
	}
	return containerStatus{Name: v.Name, Dialect: v.dialect.Speaks(), Timers: settings.Timers, verdict: v}
}
