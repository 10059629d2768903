package audit

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
)

// undoesEdits reports whether an operator or the add-on manager keeps a workload, and so removes the annotations that others
// add to it. The metadata is nil for a workload that was not read.
func undoesEdits(meta *metav1.ObjectMeta) bool {
	return meta != nil && (len(meta.OwnerReferences) > 0 || meta.Labels["olm.owner"] != "" || meta.Labels["addonmanager.kubernetes.io/mode"] == "Reconcile")
}

// isManaged reports whether any tool is known to keep a workload's manifest, so that an annotation belongs in that manifest.
func isManaged(meta *metav1.ObjectMeta) bool {
	if meta == nil {
		return false
	}
	isOfHelm := meta.Annotations[kube.HelmReleaseKey] != "" || meta.Labels["app.kubernetes.io/managed-by"] == "Helm"
	isOfArgo := meta.Annotations["argocd.argoproj.io/tracking-id"] != "" || meta.Labels["argocd.argoproj.io/instance"] != ""
	return undoesEdits(meta) || isOfHelm || isOfArgo || meta.Labels["kustomize.toolkit.fluxcd.io/name"] != ""
}
