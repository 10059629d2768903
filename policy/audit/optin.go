package audit

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// manager is what keeps a workload as it is, and would undo or conflict with a kubectl annotate.
// The zero value stands for nothing of the kind.
type manager struct {
	// name says what it is, and place where it takes an annotation from. An operator may have no such place.
	name, place string
	// undoesEdits is set where it takes any annotation off the workload again.
	undoesEdits bool
}

// managerOf reads the marks that each tool leaves on what it manages.
func managerOf(meta *metav1.ObjectMeta) manager {
	const inGit = "its manifest in Git"
	release, flux := meta.Annotations["meta.helm.sh/release-name"], meta.Labels["kustomize.toolkit.fluxcd.io/name"]
	_, isArgos := meta.Annotations["argocd.argoproj.io/tracking-id"]
	switch {
	case meta.Labels["olm.owner"] != "" || len(meta.OwnerReferences) > 0 && meta.OwnerReferences[0].Kind == "ClusterServiceVersion":
		return manager{name: "OLM", place: "spec.config.annotations of its Subscription, which OLM has from 0.27", undoesEdits: true}
	case len(meta.OwnerReferences) > 0:
		return manager{name: "the operator of its " + text.Quote(meta.OwnerReferences[0].Kind), undoesEdits: true}
	case release != "":
		return manager{name: "the Helm release " + text.Quote(release), place: "the chart's values for Pod annotations, mostly podAnnotations"}
	case meta.Labels["app.kubernetes.io/managed-by"] == "Helm":
		return manager{name: "a Helm chart", place: "the chart's values for Pod annotations, mostly podAnnotations"}
	case flux != "":
		return manager{name: "Flux's Kustomization " + text.Quote(flux), place: inGit}
	case isArgos || meta.Labels["argocd.argoproj.io/instance"] != "":
		return manager{name: "Argo CD", place: inGit}
	case meta.Labels["addonmanager.kubernetes.io/mode"] == "Reconcile":
		return manager{name: "the cluster's add-on manager", undoesEdits: true}
	}
	return manager{}
}

// adviser says how to opt in one container of a workload. The Pod may be only its template.
type adviser struct {
	*scan
	workload  Workload
	pod       *corev1.Pod
	container string
}

// justOptIn is all that there is to say where one command does it.
const justOptIn = "opt it in"

// optIn says how to give the workload a profile, in the way that lasts under whatever manages it.
// docs/annotations.md has the same ways.
func (a adviser) optIn(profile string) (message string, commands []string) {
	w, o := a.workload, a.owners.byName[a.workload]
	annotation := inject.ProfileKey + ": " + profile
	passesAnnotationsOn := w.Kind == Deployment || w.Kind == StatefulSet || w.Kind == DaemonSet
	switch {
	case w.Kind == StaticPod:
		return "it is a static Pod, so write the timers into its file with leasetune render; see " + controlPlaneRecipe, nil
	case w.Kind == BarePod:
		return "create the Pod again with the annotation " + annotation, nil
	case !passesAnnotationsOn || !text.IsShellWord(w.Name):
		return a.orLabel(profile, "add the annotation "+annotation+" to its Pod template")
	case o == nil || o.manager == manager{}:
		return justOptIn, []string{a.annotateCommand(profile, o)}
	case o.manager.place == "":
		return a.orLabel(profile, fmt.Sprintf("since %s manages it, have that add the annotation %s to its Pods", o.manager.name, annotation))
	}
	return a.orLabel(profile, fmt.Sprintf("since %s manages it, add %s to %s", o.manager.name, annotation, o.manager.place))
}

// hasProfile reports whether an annotation of the Pod's, or one that it inherits, names a profile.
func (a adviser) hasProfile() bool {
	annotations := a.pod.Annotations
	_, isOwn := annotations[inject.ProfileKey]
	return isOwn || strings.Contains(annotations["leasetune.io/inherited"], inject.ProfileKey)
}

// orLabel adds the namespace's label as the way that works under any owner, with a rule where that needs one.
func (a adviser) orLabel(profile, message string) (string, []string) {
	w, ns := a.workload, a.policies.For(a.workload.Namespace)
	if a.hasProfile() {
		return message, nil
	}
	isLabelled := ns.OptedIn
	ns.OptedIn = true
	if inject.Inspect(a.pod, a.owners.byName[w].forPod(a.pod), ns).Profile != profile {
		return message + a.orRule(profile, isLabelled), nil
	}
	message += "; or opt in every recognized program of its namespace"
	commands := []string{fmt.Sprintf("kubectl label namespace %s --overwrite %s=enabled", w.Namespace, inject.InjectKey)}
	return message, append(commands, a.rolloutCommand())
}

func (a adviser) orRule(profile string, isLabelled bool) string {
	program, ok := a.programIn(a.pod, a.container)
	if !ok || program.Entry == nil || program.Entry.ProgramName() == "" {
		return ""
	}
	advice := fmt.Sprintf("; or put the rule {programs: [%s], namespaces: [%s], profile: %s} first in the policy's rules.yaml",
		program.Entry.ProgramName(), a.workload.Namespace, profile)
	if !isLabelled {
		advice += ", and label its namespace " + inject.InjectKey + "=enabled"
	}
	return advice
}

// rolloutCommand evicts where an operator would undo the restart.
func (a adviser) rolloutCommand() string {
	w := a.workload
	command := "leasetune rollout -n " + w.Namespace
	if text.IsShellWord(w.Name) {
		command += " " + w.String()
	}
	if o := a.owners.byName[w]; o == nil || o.manager.undoesEdits {
		command += " --evict"
	}
	if a.PolicyNamespace != policy.DefaultNamespace {
		command += " --policy-namespace " + a.PolicyNamespace
	}
	return command
}

// annotateCommand changes the annotation that counts: the template's if it has one, and else the workload's.
func (a adviser) annotateCommand(profile string, o *owner) string {
	w := a.workload
	target := w.String() + " -n " + w.Namespace
	var onTemplate, onWorkload bool
	if o != nil {
		_, onTemplate = o.Template.Annotations[inject.ProfileKey]
		_, onWorkload = o.Meta.Annotations[inject.ProfileKey]
	}
	switch {
	case onTemplate:
		return fmt.Sprintf(`kubectl patch %s -p '{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}'`, target, inject.ProfileKey, profile)
	case onWorkload || a.hasProfile():
		target += " --overwrite"
	}
	return fmt.Sprintf("kubectl annotate %s %s=%s", target, inject.ProfileKey, profile)
}
