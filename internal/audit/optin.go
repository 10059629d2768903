package audit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// adviser says how to give a workload its remedy. The Pod may be only its template.
type adviser struct {
	*plan
	workload workload.Workload
	pod      *corev1.Pod
	remedy   *remedy
}

const olderThanItsTimers = "it is opted in, but its Pod was created before the policy gave it these timers; "

// fixByPlan is for a leader that the plan helps.
func (a adviser) fixByPlan() *Fix {
	w, r := a.workload, a.remedy
	fix := &Fix{Kind: r.kind, InPlan: true, Commands: append(a.applyCommands(), a.rolloutCommand(w))}
	switch {
	case slices.Contains(a.unreached, w.Namespace) && r.kind == FixRestart:
		fix.Message = "it is opted in, but the webhook is not called for its Pods; carry out the plan"
	case r.kind == FixRestart:
		fix.Message, fix.Commands = olderThanItsTimers+"restart it", []string{a.rolloutCommand(w)}
	case r.kind == FixOptIn:
		fix.Message = "it is not opted in; the plan opts its namespace in"
	default:
		fix.Message = r.why + "; the plan states a goal that it can meet"
	}
	return fix
}

// fixByAnnotation is for a workload that needs something of its own.
func (a adviser) fixByAnnotation() *Fix {
	w, r := a.workload, a.remedy
	fix := &Fix{Kind: r.kind}
	switch {
	case r.kind == FixRestart && (w.Kind == workload.BarePod || w.Kind == workload.StaticPod):
		fix.Message = olderThanItsTimers + "create it again"
	case r.kind == FixRestart:
		fix.Message, fix.Commands = olderThanItsTimers+"restart it", []string{a.rolloutCommand(w)}
	case r.kind == FixOptIn:
		fix.Message, fix.Commands = a.optIn()
	case w.Kind == workload.StaticPod:
		fix.Message = r.preamble() + a.adviseOnStaticPod()
	default:
		message, commands := a.optIn()
		fix.Message = r.preamble() + "add that profile, and " + message
		fix.Commands = append([]string{a.addProfileCommand(r.profile, r.goal)}, commands...)
	}
	return fix
}

// keepsAnnotation reports whether kubectl annotate would reach the workload's Pods, and no tool would undo it.
func (a adviser) keepsAnnotation() bool {
	w := a.workload
	return workload.PassesAnnotationsOn(w.Kind) && terminal.IsShellWord(w.Name) && !a.Owners[w].IsManaged()
}

// optIn returns advice and commands that give the workload the remedy's profile.
func (a adviser) optIn() (message string, commands []string) {
	annotation := inject.ProfileKey + ": " + a.remedy.profile
	switch w := a.workload; {
	case w.Kind == workload.StaticPod:
		return a.adviseOnStaticPod(), nil
	case w.Kind == workload.BarePod:
		return "create the Pod again with the annotation " + annotation, nil
	case a.keepsAnnotation():
		return "opt it in", []string{a.annotateCommand()}
	}
	alternative, commands := a.orByNamespace()
	return "add the annotation " + annotation + " to its Pod template, where its manifest is kept" + alternative, commands
}

// hasProfile reports whether the Pod has a profile annotation, either its own or inherited from its workload.
func (a adviser) hasProfile() bool {
	annotations := a.pod.Annotations
	_, isOwn := annotations[inject.ProfileKey]
	return isOwn || strings.Contains(annotations["leasetune.io/inherited"], inject.ProfileKey)
}

// orByNamespace returns a way to do the same without touching the workload, as the end of a sentence, or "" if there is none.
func (a adviser) orByNamespace() (advice string, commands []string) {
	namespace, program := a.workload.Namespace, a.remedy.program.Entry.ProgramName()
	needsRule := a.inspectIfLabelled(a.workload, a.pod).Profile != a.remedy.profile
	var steps []string
	switch {
	case a.hasProfile() || (needsRule && program == ""):
		return "", nil
	case needsRule:
		steps = append(steps, fmt.Sprintf("put the rule {programs: [%s], namespaces: [%q], profile: %s} first in the policy's %s",
			program, namespace, a.remedy.profile, policy.RulesKey))
	case a.Policies.Label(namespace) == policy.Unlabelled:
		return "; or opt in every recognized program of its namespace", []string{a.labelCommand([]string{namespace}, "enabled"), a.rolloutCommand(a.workload)}
	}
	if !a.Policies.For(namespace).OptedIn {
		steps = append(steps, "label its namespace "+policy.InjectLabel+"=enabled")
	}
	if steps == nil {
		return "", nil
	}
	return "; or " + strings.Join(steps, ", and "), nil
}

// annotateCommand returns a command that sets the profile annotation which takes effect: on the Pod template if the
// template already has that annotation, and otherwise on the workload.
func (a adviser) annotateCommand() string {
	w, profile := a.workload, a.remedy.profile
	target := w.String() + " -n " + w.Namespace
	var onTemplate, onWorkload bool
	if o, isKnown := a.Owners[w]; isKnown {
		_, onTemplate = o.Template.Annotations[inject.ProfileKey]
		_, onWorkload = o.Meta.Annotations[inject.ProfileKey]
	}
	switch {
	case onTemplate:
		return a.Kubectl(fmt.Sprintf(`patch %s -p '{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}'`, target, inject.ProfileKey, profile))
	case onWorkload || a.hasProfile():
		target += " --overwrite"
	}
	return a.Kubectl(fmt.Sprintf("annotate %s %s=%s", target, inject.ProfileKey, profile))
}
