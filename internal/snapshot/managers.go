package snapshot

import (
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
)

// undoesEdits reports whether an operator or the add-on manager keeps the workload, and so removes the annotations that others
// add to it.
func (o Owner) undoesEdits() bool {
	meta := o.Meta
	return len(meta.OwnerReferences) > 0 || meta.Labels["olm.owner"] != "" || meta.Labels["addonmanager.kubernetes.io/mode"] == "Reconcile"
}

// NeedsEviction reports whether a new revision may fail to restart a workload, because of its kind or its operator.
func (s *Snapshot) NeedsEviction(w workload.Workload) bool {
	owner, isKnown := s.Owners[w]
	hasController := w.Kind != workload.BarePod && w.Kind != workload.StaticPod
	return hasController && (!isKnown || owner.undoesEdits())
}

// IsManaged reports whether any tool is known to keep the workload's manifest, so that an annotation belongs in that manifest.
func (o Owner) IsManaged() bool {
	meta := o.Meta
	if meta == nil {
		return false
	}
	isOfHelm := meta.Annotations[kube.HelmReleaseKey] != "" || meta.Labels["app.kubernetes.io/managed-by"] == "Helm"
	isOfArgo := meta.Annotations["argocd.argoproj.io/tracking-id"] != "" || meta.Labels["argocd.argoproj.io/instance"] != ""
	return o.undoesEdits() || isOfHelm || isOfArgo || meta.Labels["kustomize.toolkit.fluxcd.io/name"] != ""
}
