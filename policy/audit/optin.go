package audit

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/snapshot"
	"github.com/leasetune/leasetune/policy/internal/cluster/workload"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// manager is a tool or an operator that manages a workload, and would undo or conflict with kubectl annotate. The zero
// value means that the workload has no known manager.
type manager struct {
	// name describes the manager, and place says where it can be given a Pod annotation. For an operator, place may be
	// empty.
	name, place string
	// undoesEdits is set if the manager removes annotations that others add to the workload.
	undoesEdits bool
}

// managerOf recognizes a workload's manager by the labels, annotations and owner references that each tool sets. The
// metadata is nil for a workload that was not read.
func managerOf(meta *metav1.ObjectMeta) manager {
	if meta == nil {
		return manager{}
	}
	const inGit = "its manifest in Git"
	release := meta.Annotations["meta.helm.sh/release-name"]
	flux := meta.Labels["kustomize.toolkit.fluxcd.io/name"]
	isOwnedByOLM := len(meta.OwnerReferences) > 0 && meta.OwnerReferences[0].Kind == "ClusterServiceVersion"
	_, isTrackedByArgo := meta.Annotations["argocd.argoproj.io/tracking-id"]
	switch {
	case meta.Labels["olm.owner"] != "" || isOwnedByOLM:
		return manager{name: "OLM", place: "spec.config.annotations of its Subscription, which OLM has from 0.27", undoesEdits: true}
	case len(meta.OwnerReferences) > 0:
		return manager{name: "the operator of its " + text.Quote(meta.OwnerReferences[0].Kind), undoesEdits: true}
	case release != "":
		return manager{name: "the Helm release " + text.Quote(release), place: "the chart's values for Pod annotations, mostly podAnnotations"}
	case meta.Labels["app.kubernetes.io/managed-by"] == "Helm":
		return manager{name: "a Helm chart", place: "the chart's values for Pod annotations, mostly podAnnotations"}
	case flux != "":
		return manager{name: "Flux's Kustomization " + text.Quote(flux), place: inGit}
	case isTrackedByArgo || meta.Labels["argocd.argoproj.io/instance"] != "":
		return manager{name: "Argo CD", place: inGit}
	case meta.Labels["addonmanager.kubernetes.io/mode"] == "Reconcile":
		return manager{name: "the cluster's add-on manager", undoesEdits: true}
	}
	return manager{}
}

// adviser says how to opt in one container of a workload. The Pod may be only its template.
type adviser struct {
	*snapshot.Snapshot
	workload  Workload
	pod       *corev1.Pod
	container string
}

// justOptIn is the whole message when a single command opts the workload in.
const justOptIn = "opt it in"

// optIn returns advice and commands that give the workload a profile in a way that its manager will not undo.
// docs/annotations.md describes the same ways.
func (a adviser) optIn(profile string) (message string, commands []string) {
	w, manager := a.workload, managerOf(a.Owners[a.workload].Meta)
	annotation := inject.ProfileKey + ": " + profile
	switch {
	case w.Kind == StaticPod:
		return "it is a static Pod, so write the timers into its file with leasetune render; see " + controlPlaneRecipe, nil
	case w.Kind == BarePod:
		return "create the Pod again with the annotation " + annotation, nil
	case !workload.PassesAnnotationsOn(w.Kind) || !text.IsShellWord(w.Name):
		return a.orLabel(profile, "add the annotation "+annotation+" to its Pod template")
	case manager.name == "":
		return justOptIn, []string{a.annotateCommand(profile)}
	case manager.place == "":
		return a.orLabel(profile, fmt.Sprintf("since %s manages it, have that add the annotation %s to its Pods", manager.name, annotation))
	}
	return a.orLabel(profile, fmt.Sprintf("since %s manages it, add %s to %s", manager.name, annotation, manager.place))
}

// hasProfile reports whether the Pod has a profile annotation, either its own or inherited from its workload.
func (a adviser) hasProfile() bool {
	annotations := a.pod.Annotations
	_, isOwn := annotations[inject.ProfileKey]
	return isOwn || strings.Contains(annotations["leasetune.io/inherited"], inject.ProfileKey)
}

// orLabel adds an alternative to the message that works under any manager: labelling the namespace. If the label alone
// would not select the profile, it suggests a policy rule too.
func (a adviser) orLabel(profile, message string) (string, []string) {
	w, ns := a.workload, a.Policies.For(a.workload.Namespace)
	if a.hasProfile() {
		return message, nil
	}
	isLabelled := ns.OptedIn
	ns.OptedIn = true
	if a.Owners[w].Inspect(a.pod, ns).Profile != profile {
		return message + a.orRule(profile, isLabelled), nil
	}
	message += "; or opt in every recognized program of its namespace"
	commands := []string{fmt.Sprintf("kubectl label namespace %s --overwrite %s=enabled", w.Namespace, inject.InjectKey)}
	return message, append(commands, a.rolloutCommand())
}

func (a adviser) orRule(profile string, isLabelled bool) string {
	program, ok := programIn(a.Snapshot, a.pod, a.container)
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

// rolloutCommand returns the command that restarts the workload. It adds --evict if an operator may undo an ordinary
// restart.
func (a adviser) rolloutCommand() string {
	w := a.workload
	command := "leasetune rollout -n " + w.Namespace
	if text.IsShellWord(w.Name) {
		command += " " + w.String()
	}
	if owner, isKnown := a.Owners[w]; !isKnown || managerOf(owner.Meta).undoesEdits {
		command += " --evict"
	}
	if a.PolicyNamespace != policy.DefaultNamespace {
		command += " --policy-namespace " + a.PolicyNamespace
	}
	return command
}

// annotateCommand returns a command that sets the profile annotation which takes effect: on the Pod template if the
// template already has that annotation, and otherwise on the workload.
func (a adviser) annotateCommand(profile string) string {
	w := a.workload
	target := w.String() + " -n " + w.Namespace
	var onTemplate, onWorkload bool
	if o, isKnown := a.Owners[w]; isKnown {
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
