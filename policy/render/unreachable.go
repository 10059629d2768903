package render

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/render/internal/manifest"
)

const (
	ownAnnotations = "/metadata/annotations"
	ownLabels      = "/metadata/labels"
)

// unreachable is an opt-in that render cannot act on.
type unreachable struct {
	why string
	// annotated is set where it is written on the object. Otherwise only a namespace's label or a flag asks.
	annotated bool
}

// annotation is a key of leasetune's, with its value.
type annotation struct {
	key, value string
}

// survey is what is known of one object, once its workloads are planned.
type survey struct {
	object    *manifest.Object
	workloads []workload
	// carriedOut has the annotations by which its workloads were planned, or might as well have been.
	carriedOut []annotation
	// anyOptedIn is set where one of its workloads asks for timers.
	anyOptedIn bool
	// ns is opted in if a label or a flag asks for the timers of every Pod in it.
	ns inject.Namespace
	// labelIsCopy is set where a leasetune.io/inject on the object would only repeat what is done anyway.
	labelIsCopy bool
}

// add records what came of one of the object's workloads.
func (s *survey) add(w workload, plan inject.ManifestPlan) {
	s.anyOptedIn = s.anyOptedIn || plan.OptedIn
	// An annotation would have made a skip count, or have overruled it, where a label does neither.
	if plan.OptedIn && (plan.Annotated || !plan.Skipped) {
		s.carriedOut = append(s.carriedOut, annotation{inject.ProfileKey, plan.Profile})
	}
	for _, key := range inject.OptInKeys() {
		s.carriedOut = append(s.carriedOut, annotation{key, text.Clean(w.template.Annotations[key])})
	}
}

// asksForTimers reports whether the object holds an annotation of leasetune's, other than one that opts out.
func asksForTimers(object *manifest.Object) bool {
	for _, key := range inject.OptInKeys() {
		for _, part := range object.PartsWith(key) {
			if valueOf(part, key) != policy.NoProfile {
				return true
			}
		}
	}
	return false
}

// mayHoldOptIn saves reading an object in which no key of leasetune's can be. JSON may escape the slash after it.
func mayHoldOptIn(object *manifest.Object) bool {
	return object.Mentions("leasetune.io")
}

// unreachables explains every opt-in of the object that its workloads do not carry out.
func (s survey) unreachables() []unreachable {
	if apiVersion := currentAPIVersion(s.object.Kind); apiVersion != "" {
		annotated := s.object.Mentions(inject.ProfileKey)
		if !annotated && !s.ns.OptedIn {
			return nil
		}
		return []unreachable{{"no cluster serves this kind with this apiVersion; write " + apiVersion, annotated}}
	}
	found := s.unknownTemplates()
	if mayHoldOptIn(s.object) {
		for _, key := range inject.OptInKeys() {
			found = append(found, s.strays(key)...)
		}
		found = append(found, s.strayLabels()...)
	}
	// An annotated template of an unknown kind is found twice.
	seen := map[unreachable]bool{}
	return slices.DeleteFunc(found, func(u unreachable) bool {
		isRepeat := seen[u]
		seen[u] = true
		return isRepeat
	})
}

func unknownPlace(pointer string) string {
	where := "this kind"
	if pointer != "" {
		where = fmt.Sprintf("%.253q of this kind", manifest.Dotted(pointer))
	}
	return "render cannot set timers through " + where + "; leave that to the webhook, or render the workload that is made from it"
}

// unknownTemplates finds what has the shape of a Pod template, in a kind that render does not know, and would get timers.
func (s survey) unknownTemplates() (found []unreachable) {
	if _, isKnown := kinds[s.object.Kind]; isKnown || !s.ns.OptedIn && !mayHoldOptIn(s.object) {
		return nil
	}
	for _, part := range s.object.PartsWith("spec", "containers") {
		template, err := readTemplate(part)
		if err != nil {
			template = readImages(part)
		}
		if plan := inject.PlanManifest(s.optOutAbove(part), template, s.ns, ""); plan.OptedIn {
			found = append(found, unreachable{unknownPlace(part.Part), plan.Annotated})
		}
	}
	return found
}

// readImages is for a template with placeholders where lists belong. Its images still show whether it would get timers.
func readImages(part *manifest.Object) *corev1.PodTemplateSpec {
	type named struct {
		Name  string `json:"name"`
		Image string `json:"image"`
	}
	var template corev1.PodTemplateSpec
	template.Annotations, _ = manifest.Decode[map[string]string](part, ownAnnotations)
	containers, _ := manifest.Decode[[]named](part, "/spec/containers")
	for _, c := range containers {
		template.Spec.Containers = append(template.Spec.Containers, corev1.Container{Name: c.Name, Image: c.Image})
	}
	return &template
}

// optOutAbove returns the annotation with which the workload around a template opts out, or nil if it does not.
func (s survey) optOutAbove(template *manifest.Object) *metav1.ObjectMeta {
	workload := strings.TrimSuffix(template.Part, specTemplate)
	for _, part := range s.object.PartsWith(inject.ProfileKey) {
		if part.Part == workload+ownAnnotations && valueOf(part, inject.ProfileKey) == policy.NoProfile {
			return &metav1.ObjectMeta{Annotations: map[string]string{inject.ProfileKey: policy.NoProfile}}
		}
	}
	return nil
}

// valueOf returns the text of a key in a mapping. For a value that is not text, such as true, it returns "?".
func valueOf(mapping *manifest.Object, key string) string {
	value, err := manifest.Decode[string](mapping, "/"+strings.ReplaceAll(key, "/", "~1"))
	if err != nil {
		return "?"
	}
	return text.Clean(value)
}

// isMetadata reports whether a JSON pointer leads to labels or annotations, a chart's podAnnotations among them.
// A selector or a schema may have the same keys, and asks for nothing.
func isMetadata(pointer string) bool {
	return strings.HasSuffix(strings.ToLower(pointer), "annotations") || strings.HasSuffix(pointer, ownLabels)
}

// matters reports whether the result would differ if an annotation were read.
func (s survey) matters(a annotation) bool {
	switch {
	case a.value == "" || slices.Contains(s.carriedOut, a):
		return false
	case a.key != inject.ProfileKey:
		return s.anyOptedIn || s.ns.OptedIn && s.workloads != nil
	case a.value == policy.NoProfile:
		return s.anyOptedIn
	}
	return true
}

// strays finds each annotation with a key that no workload reads. One that only repeats what a workload gets,
// as after kustomize's commonAnnotations, has been carried out all the same.
func (s survey) strays(key string) (found []unreachable) {
	k, isKnown := kinds[s.object.Kind]
	isRead := map[string]bool{ownAnnotations: k.annotations != ignored && s.workloads != nil}
	for _, w := range s.workloads {
		isRead[w.part.Part+ownAnnotations] = true
	}
	for _, part := range s.object.PartsWith(key) {
		if !isMetadata(part.Part) || isRead[part.Part] || !s.matters(annotation{key, valueOf(part, key)}) {
			continue
		}
		holder, isAnnotation := strings.CutSuffix(part.Part, ownAnnotations)
		var why string
		switch {
		case isAnnotation && (k.hasTemplateAt(holder) || holder == "" && k.annotations != ignored):
			why = "it has no containers to set timers in; render the whole object, after kustomize or Helm"
		case isKnown || holder == "" || strings.HasSuffix(holder, ownLabels):
			why = key + " has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
		default:
			why = unknownPlace(holder)
		}
		found = append(found, unreachable{why, true})
	}
	return found
}

// strayLabels finds a leasetune.io/inject that is not a label of a Namespace among the manifests.
// Beside a Namespace that has the label, it is only a copy, as after kustomize's commonLabels.
func (s survey) strayLabels() []unreachable {
	if s.labelIsCopy {
		return nil
	}
	for _, part := range s.object.PartsWith(inject.InjectKey) {
		if isMetadata(part.Part) && inject.OptsIn(map[string]string{inject.InjectKey: valueOf(part, inject.InjectKey)}) {
			return []unreachable{{inject.InjectKey + " opts in only as a label of a Namespace among the manifests; put it there, or pass --inject", true}}
		}
	}
	return nil
}
