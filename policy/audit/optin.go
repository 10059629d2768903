package audit

import (
	"fmt"
	"strings"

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
}

// managerOf reads the marks that each tool leaves on what it manages.
func managerOf(meta *metav1.ObjectMeta) manager {
	const inGit = "its manifest in Git"
	release, flux := meta.Annotations["meta.helm.sh/release-name"], meta.Labels["kustomize.toolkit.fluxcd.io/name"]
	_, isArgos := meta.Annotations["argocd.argoproj.io/tracking-id"]
	switch {
	case meta.Labels["olm.owner"] != "" || len(meta.OwnerReferences) > 0 && meta.OwnerReferences[0].Kind == "ClusterServiceVersion":
		return manager{"OLM", "spec.config.annotations of its Subscription, which OLM has from 0.27"}
	case len(meta.OwnerReferences) > 0:
		return manager{name: "the operator of its " + text.Quote(meta.OwnerReferences[0].Kind)}
	case release != "":
		return manager{"the Helm release " + text.Quote(release), "the chart's values for Pod annotations, mostly podAnnotations"}
	case meta.Labels["app.kubernetes.io/managed-by"] == "Helm":
		return manager{"a Helm chart", "the chart's values for Pod annotations, mostly podAnnotations"}
	case flux != "":
		return manager{"Flux's Kustomization " + text.Quote(flux), inGit}
	case isArgos || meta.Labels["argocd.argoproj.io/instance"] != "":
		return manager{"Argo CD", inGit}
	case meta.Labels["addonmanager.kubernetes.io/mode"] == "Reconcile":
		return manager{name: "the cluster's add-on manager"}
	}
	return manager{}
}

// optIn says how to give the workload a profile, in the way that lasts under whatever manages it.
func (f fixer) optIn(profile string) (message string, commands []string) {
	w, o := f.lease.workload, f.owners.byName[f.lease.workload]
	annotation := inject.ProfileKey + ": " + profile
	passesAnnotationsOn := w.Kind == Deployment || w.Kind == StatefulSet || w.Kind == DaemonSet
	switch {
	case w.Kind == StaticPod:
		return "it is a static Pod, so write the timers into its file with leasetune render; see " + controlPlaneRecipe, nil
	case w.Kind == BarePod:
		return "create the Pod again with the annotation " + annotation, nil
	case !passesAnnotationsOn || !text.IsShellWord(w.Name):
		return f.orLabel(profile, "add the annotation "+annotation+" to its Pod template")
	case o == nil || o.manager == manager{}:
		return "opt it in", []string{f.annotateCommand(profile, o)}
	case o.manager.place == "":
		return f.orLabel(profile, fmt.Sprintf("since %s manages it, have that add the annotation %s to its Pods", o.manager.name, annotation))
	}
	return f.orLabel(profile, fmt.Sprintf("since %s manages it, add %s to %s", o.manager.name, annotation, o.manager.place))
}

// hasProfile reports whether an annotation of the Pod's, or one that it inherits, names a profile.
func (f fixer) hasProfile() bool {
	annotations := f.lease.pod.Annotations
	_, isOwn := annotations[inject.ProfileKey]
	return isOwn || strings.Contains(annotations["leasetune.io/inherited"], inject.ProfileKey)
}

// orLabel adds the namespace's label as the way that works under any owner, where that would give the profile.
func (f fixer) orLabel(profile, message string) (string, []string) {
	w := f.lease.workload
	if profile != policy.DefaultProfile || f.hasProfile() {
		return message, nil
	}
	message += "; or opt in every recognized program of its namespace"
	commands := []string{fmt.Sprintf("kubectl label namespace %s --overwrite %s=enabled", w.Namespace, inject.InjectKey)}
	if f.owners.byName[w] == nil {
		return message + ", and create its Pods again", commands
	}
	return message, append(commands, f.rolloutCommand())
}

// annotateCommand changes the annotation that counts: the template's if it has one, and else the workload's.
func (f fixer) annotateCommand(profile string, o *owner) string {
	w := f.lease.workload
	target := w.String() + " -n " + w.Namespace
	var onTemplate, onWorkload bool
	if o != nil {
		_, onTemplate = o.Template.Annotations[inject.ProfileKey]
		_, onWorkload = o.Meta.Annotations[inject.ProfileKey]
	}
	switch {
	case onTemplate:
		return fmt.Sprintf(`kubectl patch %s -p '{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}'`, target, inject.ProfileKey, profile)
	case onWorkload || f.hasProfile():
		target += " --overwrite"
	}
	return fmt.Sprintf("kubectl annotate %s %s=%s", target, inject.ProfileKey, profile)
}
