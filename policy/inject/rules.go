package inject

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
)

// chooseByRule finds the rule that gives a profile to a Pod that names none. If the rule names a container's program
// exactly, that counts as an annotation, so chooseByRule sets annotated on the container's item in all.
func chooseByRule(pod *corev1.Pod, all []recognitions, recordedImages map[string]string, policies policy.View) (policy.Choice, *reason.Skip) {
	if !policies.HasRules() {
		return policy.Choice{}, nil
	}
	byContainer := map[string][]string{}
	for _, t := range longRunning(&pod.Spec) {
		byContainer[t.Name] = programNames(asFirstSeen(t.Container, recordedImages[t.Name]), policies.Dialects())
	}
	for _, rs := range all {
		// An annotation may say what a container is, where its image does not.
		r := rs.current
		isUnlisted := r.dialect != nil && r.listed == nil
		if isUnlisted && r.dialect.ProgramName() != "" {
			byContainer[r.Name] = append(byContainer[r.Name], r.dialect.ProgramName())
		}
	}
	var programs []string
	for _, names := range byContainer {
		programs = append(programs, names...)
	}
	choice, skip := policies.Choose(pod.Labels, programs)
	for i, rs := range all {
		if slices.ContainsFunc(byContainer[rs.current.Name], choice.AsksFor) {
			all[i].current.annotated = true
			if rs.first != nil {
				rs.first.annotated = true
			}
		}
	}
	return choice, skip
}

// programNames returns the program names by which a rule can match a container. If a user's dialect redefines a
// program of the built-in catalog, the container matches by both names.
func programNames(c *corev1.Container, dialects *dialect.Set) (names []string) {
	for _, set := range slices.Compact([]*dialect.Set{dialects, dialect.Builtin()}) {
		if d := set.Program(c); d != nil {
			names = append(names, d.ProgramName())
		}
	}
	return names
}
