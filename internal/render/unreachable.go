package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/kinds"
	"github.com/leasetune/leasetune/policy/text"
)

// reportUnreachable explains the opt-ins of an object that its planned workloads do not carry out, giving each reason once.
// ns has OptedIn set if a label or a flag asks for timers in all of the namespace.
func (r *renderer) reportUnreachable(object *manifest.Object, workloads []workload, ns inject.Namespace) {
	isReported := map[string]bool{}
	report := func(why string, annotated bool) {
		if !isReported[why] {
			r.report(object, why)
		}
		isReported[why] = true
		r.anyOptedIn = true
		r.countSkip(annotated)
	}
	if apiVersion := currentAPIVersion(object.Kind); apiVersion != "" {
		annotated := object.Mentions(inject.ProfileKey)
		if annotated || ns.OptedIn {
			report("no cluster serves this kind with this apiVersion; write "+apiVersion, annotated)
		}
		return
	}
	kind := kinds.Of(object.Kind)
	if kind.Name == "" && (ns.OptedIn || mayHoldOptIn(object)) {
		reportUnknownTemplates(object, ns, report)
	}
	for _, s := range strayAnnotations(object, kind, workloads, ns) {
		report(whyStray(kind, s), true)
	}
	if !r.labelIsRedundant(object) && slices.ContainsFunc(settingsOf(object, policy.InjectLabel), setting.wouldOptNamespaceIn) {
		report(policy.InjectLabel+" opts in only as a label of a Namespace among the manifests; put it there, or pass --inject", true)
	}
}

// reportUnknownTemplates reports the parts of an object that have the shape of a Pod template, and would get timers.
func reportUnknownTemplates(object *manifest.Object, ns inject.Namespace, report func(why string, annotated bool)) {
	optsOut := map[string]bool{}
	for _, s := range settingsOf(object, inject.ProfileKey) {
		optsOut[s.place] = s.value == policy.NoProfile
	}
	for _, part := range object.PartsWith("spec", "containers") {
		// A template may have placeholders where lists belong. Its other fields still show whether it would get timers.
		fields, _ := manifest.Decode[inject.PodFields](part, "")
		if hasTooManyContainers(fields) {
			report(unknownPlace(part.Part), false)
			continue
		}
		w := workload{template: fields.Template()}
		if optsOut[strings.TrimSuffix(part.Part, "/spec/template")+ownAnnotations] {
			w.inherit(map[string]string{inject.ProfileKey: policy.NoProfile}, kinds.Inherited)
		}
		if plan := inject.PlanManifest(w.asOwner(), ns, ""); plan.OptedIn {
			report(unknownPlace(part.Part), plan.Annotated)
		}
	}
}

// strayAnnotations finds the annotations that none of the planned workloads reads, and that would have changed the result.
// It leaves out one that only repeats what a workload already gets, as after kustomize's commonAnnotations.
func strayAnnotations(object *manifest.Object, kind kinds.Kind, workloads []workload, ns inject.Namespace) []setting {
	isRead := map[string]bool{ownAnnotations: kind.Annotations != kinds.Ignored && workloads != nil}
	inEffect, anyOptedIn := map[string]bool{}, false
	for _, w := range workloads {
		isRead[w.part.Part+ownAnnotations] = true
		anyOptedIn = anyOptedIn || w.plan.OptedIn
		for _, key := range inject.OptInKeys() {
			inEffect[key+"="+text.Clean(w.template.Annotations[key])] = true
		}
		// A label's profile is not in effect after a skip, which an annotation would have overruled or made a failure.
		if w.plan.OptedIn && (w.plan.Annotated || !w.plan.Skipped) {
			inEffect[inject.ProfileKey+"="+w.plan.Profile] = true
		}
	}
	return slices.DeleteFunc(settingsOf(object, inject.OptInKeys()...), func(s setting) bool {
		// Only a profile opts in. An opt-out needs an opt-in to undo, and the other keys need one to refine.
		matters := s.value != policy.NoProfile
		if s.key != inject.ProfileKey {
			matters = ns.OptedIn && workloads != nil
		}
		return !matters && !anyOptedIn || s.value == "" || !s.isMetadata() || isRead[s.place] || inEffect[s.key+"="+s.value]
	})
}

func whyStray(kind kinds.Kind, s setting) string {
	// owner points to what the annotation is written on. It is empty for the object itself.
	owner, isAnnotation := strings.CutSuffix(s.place, ownAnnotations)
	isOnTemplate := slices.ContainsFunc(kind.Templates, func(pattern string) bool {
		matches, _ := path.Match(pattern, owner)
		return matches
	})
	switch {
	case isAnnotation && (isOnTemplate || owner == "" && kind.Annotations != kinds.Ignored):
		return "it has no containers to set timers in; render the whole object, after kustomize or Helm"
	case kind.Name != "" || owner == "" || strings.HasSuffix(owner, ownLabels):
		return s.key + " has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
	}
	return unknownPlace(owner)
}

func unknownPlace(pointer string) string {
	where := "this kind"
	if pointer != "" {
		where = fmt.Sprintf("%.253q of this kind", manifest.Dotted(pointer))
	}
	return "render cannot set timers through " + where + "; leave that to the webhook, or render the workload that is made from it"
}
