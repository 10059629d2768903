package audit

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/cluster/workload"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// adviser says how to give a workload its remedy. The Pod may be only its template.
type adviser struct {
	*plan
	workload Workload
	pod      *corev1.Pod
	remedy   *remedy
}

// fix follows the plan where that helps the workload, unless one annotation does the same.
func (a adviser) fix() *Fix {
	w, r := a.workload, a.remedy
	const older = "it is opted in, and its Pod is older than its timers; "
	fix := &Fix{Kind: r.kind, InPlan: a.granted[w] != nil}
	switch {
	case r.kind == FixRestart && (w.Kind == BarePod || w.Kind == StaticPod):
		fix.Message = older + "create it again"
	case r.kind == FixRestart:
		fix.Message, fix.Commands = older+"restart it", []string{a.rolloutCommand(w)}
	case r.kind == FixOptIn && fix.InPlan && !a.keepsAnnotation():
		fix.Message, fix.Commands = a.byLabel(), []string{a.applyPlanCommand(), a.rolloutCommand(w)}
	case r.kind == FixOptIn:
		fix.Message, fix.Commands = a.optIn()
	case fix.InPlan:
		fix.Message = r.preamble() + "add that profile and a rule for it, and label its namespace, as the plan does"
		fix.Brief = r.preamble() + "the plan gives it that profile"
		fix.Commands = []string{a.applyPlanCommand(), a.rolloutCommand(w)}
	case w.Kind == StaticPod:
		fix.Message = fmt.Sprintf("%sit is a static Pod, so give it %s as in %s", r.preamble(), r.running, controlPlaneRecipe)
	default:
		message, commands := a.optIn()
		fix.Message = r.preamble() + "add that profile, and " + message
		fix.Commands = append([]string{a.addProfileCommand(r.profile, r.goal)}, commands...)
	}
	return fix
}

func (a adviser) byLabel() string {
	const advice = "label its namespace, as the plan does"
	switch manager := managerOf(a.Owners[a.workload].Meta); {
	case manager.name == "":
		return advice
	case manager.place == "":
		return fmt.Sprintf("since %s manages it, %s", manager.name, advice)
	default:
		return fmt.Sprintf("since %s manages it, add %s: %s to %s; or %s", manager.name, inject.ProfileKey, a.remedy.profile, manager.place, advice)
	}
}

// keepsAnnotation reports whether kubectl annotate would reach the workload's Pods, and no manager would undo it.
func (a adviser) keepsAnnotation() bool {
	w := a.workload
	return workload.PassesAnnotationsOn(w.Kind) && text.IsShellWord(w.Name) && managerOf(a.Owners[w].Meta).name == ""
}

// justOptIn is the whole message when a single command opts the workload in.
const justOptIn = "opt it in"

// optIn returns advice and commands that give the workload a profile in a way that its manager will not undo.
// docs/annotations.md describes the same ways.
func (a adviser) optIn() (message string, commands []string) {
	w, manager := a.workload, managerOf(a.Owners[a.workload].Meta)
	annotation := inject.ProfileKey + ": " + a.remedy.profile
	switch {
	case w.Kind == StaticPod:
		return "it is a static Pod, so write the timers into its file with leasetune render; see " + controlPlaneRecipe, nil
	case w.Kind == BarePod:
		return "create the Pod again with the annotation " + annotation, nil
	case a.keepsAnnotation():
		return justOptIn, []string{a.annotateCommand()}
	case manager.name == "":
		return a.orLabel("add the annotation " + annotation + " to its Pod template")
	case manager.place == "":
		return a.orLabel(fmt.Sprintf("since %s manages it, have that add the annotation %s to its Pods", manager.name, annotation))
	}
	return a.orLabel(fmt.Sprintf("since %s manages it, add %s to %s", manager.name, annotation, manager.place))
}

// hasProfile reports whether the Pod has a profile annotation, either its own or inherited from its workload.
func (a adviser) hasProfile() bool {
	annotations := a.pod.Annotations
	_, isOwn := annotations[inject.ProfileKey]
	return isOwn || strings.Contains(annotations["leasetune.io/inherited"], inject.ProfileKey)
}

// orLabel adds an alternative to the message that works under any manager: labelling the namespace. If the label alone
// would not select the profile, it suggests a policy rule too.
func (a adviser) orLabel(message string) (string, []string) {
	w := a.workload
	worse, isSpared := a.spared[w.Namespace]
	switch {
	case a.hasProfile():
		return message, nil
	case isSpared:
		return fmt.Sprintf("%s; the plan leaves its namespace alone, since %s would do worse, so annotate that with the profile that it should keep, "+
			"or none, and plan again", message, worse), nil
	case kube.DeclinesLabel(a.Policies, w.Namespace):
		return fmt.Sprintf("%s; or remove the label %s from its namespace, and plan again", message, inject.InjectKey), nil
	case a.inspectIfLabelled(w, a.pod).Profile != a.remedy.profile:
		return message + a.orRule(), nil
	}
	label := a.kubectl(fmt.Sprintf("label namespace %s --overwrite %s=enabled", w.Namespace, inject.InjectKey))
	return message + "; or opt in every recognized program of its namespace", []string{label, a.rolloutCommand(w)}
}

func (a adviser) orRule() string {
	program := a.remedy.program.Entry.ProgramName()
	if program == "" {
		return ""
	}
	advice := fmt.Sprintf("; or put the rule {programs: [%s], namespaces: [%s], profile: %s} first in the policy's %s",
		program, a.workload.Namespace, a.remedy.profile, policy.RulesKey)
	if !a.Policies.For(a.workload.Namespace).OptedIn {
		advice += ", and label its namespace " + inject.InjectKey + "=enabled"
	}
	return advice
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
		return a.kubectl(fmt.Sprintf(`patch %s -p '{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}'`, target, inject.ProfileKey, profile))
	case onWorkload || a.hasProfile():
		target += " --overwrite"
	}
	return a.kubectl(fmt.Sprintf("annotate %s %s=%s", target, inject.ProfileKey, profile))
}
