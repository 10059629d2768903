package inject

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
)

// chooseByRule is for a Pod that names no profile. It marks each container that the rule asks for by name.
func chooseByRule(pod *corev1.Pod, all []evidence, recordedImages map[string]string, policies policy.View) (policy.Choice, *reason.Skip) {
	if !policies.HasRules() {
		return policy.Choice{}, nil
	}
	byContainer := map[string][]string{}
	for _, t := range longRunning(&pod.Spec) {
		byContainer[t.Name] = programNames(asFirstSeen(t.Container, recordedImages[t.Name]), policies.Dialects())
	}
	for _, e := range all {
		// An annotation may say what a container is, where its image does not.
		if v := e.current; v.dialect != nil && v.listed == nil && v.dialect.ProgramName() != "" {
			byContainer[v.Name] = append(byContainer[v.Name], v.dialect.ProgramName())
		}
	}
	var programs []string
	for _, names := range byContainer {
		programs = append(programs, names...)
	}
	choice, skip := policies.Choose(pod.Labels, programs)
	for i, e := range all {
		if slices.ContainsFunc(byContainer[e.current.Name], choice.AsksFor) {
			all[i].current.annotated = true
			cmp.Or(e.first, &all[i].current).annotated = true
		}
	}
	return choice, skip
}

// asFirstSeen returns a container with the image that it had before another webhook rewrote it.
func asFirstSeen(c *corev1.Container, recordedImage string) *corev1.Container {
	if recordedImage == "" || dialect.IsOtherVersion(recordedImage, c.Image) {
		return c
	}
	first := *c
	first.Image = recordedImage
	return &first
}

// programNames returns what a container is to a rule. One that a user's dialect describes anew is still the catalog's program too.
func programNames(c *corev1.Container, dialects *dialect.Set) (names []string) {
	for _, set := range slices.Compact([]*dialect.Set{dialects, dialect.Builtin()}) {
		if d := set.Program(c); d != nil {
			names = append(names, d.ProgramName())
		}
	}
	return names
}
