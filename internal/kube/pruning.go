package kube

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
)

// Pruner is a tool that deletes an object once the object's manifest is gone.
type Pruner string

// The tools that mark the objects which they track.
const (
	Flux     Pruner = "Flux"
	ArgoCD   Pruner = "Argo CD"
	ApplySet Pruner = "An ApplySet of kubectl"
)

const (
	fluxPrefix        = "kustomize.toolkit.fluxcd.io/"
	argoTrackingID    = "argocd.argoproj.io/tracking-id"
	argoInstanceLabel = "argocd.argoproj.io/instance"
	argoSyncOptions   = "argocd.argoproj.io/sync-options"
	applySetLabel     = "applyset.kubernetes.io/part-of"
)

// trackersOf returns, for each tool that tracks an object, the Kustomization, the Application or the ApplySet that has it.
func trackersOf(meta *metav1.ObjectMeta) map[Pruner]string {
	trackers := map[Pruner]string{}
	if name := meta.Labels[fluxPrefix+"name"]; name != "" {
		trackers[Flux] = meta.Labels[fluxPrefix+"namespace"] + "/" + name
	}
	// Before version 3, Argo CD tracks objects by app.kubernetes.io/instance, which Helm charts set too.
	application, _, _ := strings.Cut(meta.Annotations[argoTrackingID], ":")
	application = cmp.Or(application, meta.Labels[argoInstanceLabel])
	if meta.Annotations[HelmReleaseKey] == "" {
		application = cmp.Or(application, meta.Labels["app.kubernetes.io/instance"])
	}
	if application != "" {
		trackers[ArgoCD] = application
	}
	if set := meta.Labels[applySetLabel]; set != "" {
		trackers[ApplySet] = set
	}
	return trackers
}

// Protection is an edit of a Namespace's metadata after which a tool no longer prunes the Namespace.
type Protection struct {
	Pruner Pruner
	// Verb and Edit are the arguments of kubectl that stand before and after the names of the Namespaces. Edit is one word.
	Verb, Edit string
}

// protectionFrom returns false if the tool would not prune the Namespace anyway.
func protectionFrom(pruner Pruner, ns *corev1.Namespace) (Protection, bool) {
	switch pruner {
	case Flux:
		const key = fluxPrefix + "prune"
		// Flux undoes the edits of kubectl's usual field managers, and keeps those of this one.
		return Protection{pruner, "annotate --overwrite --field-manager=flux-client-side-apply", key + "=disabled"},
			ns.Labels[key] != "disabled" && ns.Annotations[key] != "disabled"
	case ArgoCD:
		options := strings.FieldsFunc(ns.Annotations[argoSyncOptions], func(r rune) bool { return r == ',' || r == ' ' })
		isProtected := slices.Contains(options, "Prune=false")
		options = slices.DeleteFunc(options, func(option string) bool {
			return strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
		})
		return Protection{pruner, "annotate --overwrite", argoSyncOptions + "=" + strings.Join(append(options, "Prune=false", "Delete=false"), ",")}, !isProtected
	}
	return Protection{pruner, "label", applySetLabel + "-"}, true
}

// Prunable is what might be deleted if a file that holds Namespaces beside the cluster's policy were replaced.
type Prunable struct {
	// Tracked has the Namespaces that a tool tracks together with the policy, and would prune. They are grouped by the edit that protects them.
	Tracked map[Protection][]string
	// Labelled has the Namespaces that opt in by their label, which some other tool may track.
	Labelled []string
}

// IsTracked reports whether a tool that prunes is known to track the policy.
func (s StoredPolicy) IsTracked() bool {
	return len(s.trackers) > 0
}

// FindPrunable looks at every Namespace, whatever c.Namespace is.
func (c Cluster) FindPrunable(ctx context.Context, stored StoredPolicy) (Prunable, error) {
	found := Prunable{Tracked: map[Protection][]string{}}
	err := Each(ctx, c.Client.CoreV1().Namespaces().List, metav1.ListOptions{}, func(ns *corev1.Namespace) {
		label := policy.LabelOf(ns.Labels)
		if label == policy.Enabled {
			found.Labelled = append(found.Labelled, ns.Name)
		}
		if ns.Name == c.PolicyNamespace && label == policy.Unlabelled {
			// This Namespace is part of the installation, which is why a tool tracks it with the policy.
			return
		}
		for pruner, group := range trackersOf(&ns.ObjectMeta) {
			if protection, isNeeded := protectionFrom(pruner, ns); isNeeded && stored.trackers[pruner] == group {
				found.Tracked[protection] = append(found.Tracked[protection], ns.Name)
			}
		}
	})
	return found, err
}
