package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/kinds"
	"github.com/leasetune/leasetune/policy/render/internal/manifest"
)

const (
	ownAnnotations = "/metadata/annotations"
	ownLabels      = "/metadata/labels"
	specTemplate   = "/spec/template"
)

// unreachable is an opt-in that render cannot act on.
type unreachable struct {
	why string
	// annotated is set where the opt-in is written on the object. Otherwise it comes from a namespace's label or a flag.
	annotated bool
}

// annotation is a key of leasetune's, with its value.
type annotation struct {
	key, value string
}

// survey collects the results of planning one object's workloads, in order to find the opt-ins that had no effect.
type survey struct {
	object    *manifest.Object
	workloads []workload
	// carriedOut has the annotations that the workloads were planned with, or that would have given the same plans.
	carriedOut []annotation
	// anyOptedIn is set where any of the object's workloads asks for timers.
	anyOptedIn bool
	// ns has OptedIn set if a label or a flag asks for timers for every Pod in the object's namespace.
	ns inject.Namespace
	// labelIsRedundant is set where a leasetune.io/inject on the object would only repeat an opt-in that is already made.
	labelIsRedundant bool
}

// add records the plan of one of the object's workloads.
func (s *survey) add(w workload, plan inject.ManifestPlan) {
	s.anyOptedIn = s.anyOptedIn || plan.OptedIn
	// If only a label opted the workload in and it was skipped, a profile annotation would have changed the result:
	// the annotation would have overruled the skip, or made it count as a failure.
	if plan.OptedIn && (plan.Annotated || !plan.Skipped) {
		s.carriedOut = append(s.carriedOut, annotation{key: inject.ProfileKey, value: plan.Profile})
	}
	for _, key := range inject.OptInKeys() {
		s.carriedOut = append(s.carriedOut, annotation{key: key, value: text.Clean(w.template.Annotations[key])})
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

// mayHoldOptIn is a cheap check that saves decoding an object which has no leasetune.io key. It looks for the prefix
// without its slash, because JSON may escape the slash.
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
		return []unreachable{{why: "no cluster serves this kind with this apiVersion; write " + apiVersion, annotated: annotated}}
	}
	found := s.unknownTemplates()
	if mayHoldOptIn(s.object) {
		for _, key := range inject.OptInKeys() {
			found = append(found, s.strayAnnotations(key)...)
		}
		found = append(found, s.strayLabels()...)
	}
	// Drop duplicates: both unknownTemplates and strayAnnotations find an annotated template of an unknown kind.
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

// unknownTemplates looks through an object of a kind that render does not know. It finds the parts that have the shape
// of a Pod template and would get timers.
func (s survey) unknownTemplates() (found []unreachable) {
	if kinds.Of(s.object.Kind).Name != "" {
		return nil
	}
	if !s.ns.OptedIn && !mayHoldOptIn(s.object) {
		return nil
	}
	for _, part := range s.object.PartsWith("spec", "containers") {
		template, err := readTemplate(part)
		if err != nil {
			template = readImages(part)
		}
		if plan := inject.PlanManifest(s.optOutAbove(part), template, s.ns, ""); plan.OptedIn {
			found = append(found, unreachable{why: unknownPlace(part.Part), annotated: plan.Annotated})
		}
	}
	return found
}

// readImages decodes only the annotations, container names and images of a template. It is for a template that has
// placeholders where lists belong, whose images still show whether it would get timers.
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
// A selector or a schema may have the same keys, but they are no opt-in there.
func isMetadata(pointer string) bool {
	return strings.HasSuffix(strings.ToLower(pointer), "annotations") || strings.HasSuffix(pointer, ownLabels)
}

// matters reports whether the result would differ if a workload had read the annotation.
func (s survey) matters(a annotation) bool {
	switch {
	case a.value == "" || slices.Contains(s.carriedOut, a):
		return false
	case a.key != inject.ProfileKey:
		// The other keys only refine an opt-in.
		hasWorkloadsInOptedInNamespace := s.ns.OptedIn && s.workloads != nil
		return s.anyOptedIn || hasWorkloadsInOptedInNamespace
	case a.value == policy.NoProfile:
		return s.anyOptedIn
	}
	return true
}

// strayAnnotations finds the annotations with the given key that are in a place where no workload reads them. It leaves out
// an annotation that only repeats what a workload already gets, as after kustomize's commonAnnotations.
func (s survey) strayAnnotations(key string) (found []unreachable) {
	k := kinds.Of(s.object.Kind)
	isRead := map[string]bool{ownAnnotations: k.Annotations != kinds.Ignored && s.workloads != nil}
	for _, w := range s.workloads {
		isRead[w.part.Part+ownAnnotations] = true
	}
	for _, part := range s.object.PartsWith(key) {
		if !isMetadata(part.Part) || isRead[part.Part] || !s.matters(annotation{key: key, value: valueOf(part, key)}) {
			continue
		}
		// parent points to what the annotation is written on. It is empty for the object itself.
		parent, isAnnotation := strings.CutSuffix(part.Part, ownAnnotations)
		isOnWorkload := parent == "" && k.Annotations != kinds.Ignored
		var why string
		switch {
		case isAnnotation && (hasTemplateAt(k, parent) || isOnWorkload):
			why = "it has no containers to set timers in; render the whole object, after kustomize or Helm"
		case k.Name != "" || parent == "" || strings.HasSuffix(parent, ownLabels):
			why = key + " has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
		default:
			why = unknownPlace(parent)
		}
		found = append(found, unreachable{why: why, annotated: true})
	}
	return found
}

// strayLabels finds a leasetune.io/inject that is not a label of a Namespace among the manifests.
// If a Namespace has the label, copies on other objects are not reported, since kustomize's commonLabels makes them.
func (s survey) strayLabels() []unreachable {
	if s.labelIsRedundant {
		return nil
	}
	for _, part := range s.object.PartsWith(inject.InjectKey) {
		if isMetadata(part.Part) && inject.OptsIn(map[string]string{inject.InjectKey: valueOf(part, inject.InjectKey)}) {
			why := inject.InjectKey + " opts in only as a label of a Namespace among the manifests; put it there, or pass --inject"
			return []unreachable{{why: why, annotated: true}}
		}
	}
	return nil
}

// hasTemplateAt reports whether a JSON pointer leads to one of the kind's Pod templates.
func hasTemplateAt(k kinds.Kind, pointer string) bool {
	return slices.ContainsFunc(k.Templates, func(pattern string) bool {
		matches, _ := path.Match(pattern, pointer)
		return matches
	})
}

// currentAPIVersion returns the right apiVersion for a built-in kind that is written with the wrong group, such as a
// Deployment in extensions. For any other kind it returns "".
func currentAPIVersion(written schema.GroupKind) string {
	isCoreOrExtensions := written.Group == "" || written.Group == "extensions"
	if kinds.Of(written).Name != "" || !isCoreOrExtensions {
		return ""
	}
	for _, group := range []string{"", "apps", "batch"} {
		if kinds.Of(schema.GroupKind{Group: group, Kind: written.Kind}).Name != "" {
			return strings.TrimPrefix(group+"/v1", "/")
		}
	}
	return ""
}
