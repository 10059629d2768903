package render

import (
	"fmt"
	"slices"
	"strings"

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

// survey is what is known of one object, once its workloads are planned.
type survey struct {
	object    *manifest.Object
	workloads []workload
	// profiles are those that its workloads get.
	profiles []string
	// ns is opted in if a label or a flag asks for the timers of every Pod in it.
	ns inject.Namespace
	// anyLabelled is set where some Namespace among the manifests opts its Pods in.
	anyLabelled bool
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
		found = slices.Concat(found, s.strayProfiles(), s.strayLabels())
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
			continue
		}
		if plan := inject.PlanManifest(nil, template, s.ns, ""); plan.OptedIn {
			found = append(found, unreachable{unknownPlace(part.Part), plan.Annotated})
		}
	}
	return found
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

// strayProfiles finds each leasetune.io/profile that no workload reads. One that only repeats what a workload gets,
// as after kustomize's commonAnnotations, has been carried out all the same.
func (s survey) strayProfiles() (found []unreachable) {
	k, isKnown := kinds[s.object.Kind]
	isRead := map[string]bool{ownAnnotations: k.annotations != ignored && s.workloads != nil}
	for _, w := range s.workloads {
		isRead[w.part.Part+ownAnnotations] = true
	}
	for _, part := range s.object.PartsWith(inject.ProfileKey) {
		profile := valueOf(part, inject.ProfileKey)
		if !isMetadata(part.Part) || isRead[part.Part] || profile == "" || profile == policy.NoProfile || slices.Contains(s.profiles, profile) {
			continue
		}
		holder, isAnnotation := strings.CutSuffix(part.Part, ownAnnotations)
		var why string
		switch {
		case isAnnotation && (k.hasTemplateAt(holder) || holder == "" && k.annotations != ignored):
			why = "it has no containers to set timers in; render the whole object, after kustomize or Helm"
		case isKnown || holder == "" || strings.HasSuffix(holder, ownLabels):
			why = inject.ProfileKey + " has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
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
	if s.ns.OptedIn || s.anyLabelled {
		return nil
	}
	for _, part := range s.object.PartsWith(inject.InjectKey) {
		if isMetadata(part.Part) && inject.OptsIn(map[string]string{inject.InjectKey: valueOf(part, inject.InjectKey)}) {
			return []unreachable{{inject.InjectKey + " opts in only as a label of a Namespace among the manifests; put it there, or pass --inject", true}}
		}
	}
	return nil
}
