package kube

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
)

// IsRestarting reports whether a workload's leasetune.io/rollout annotation records a restart that has yet to succeed.
//
// A ReplicaSet keeps a copy of its Deployment's annotations, so a rollback can restore the annotation of a restart that
// finished long ago. A restored annotation is recognized by its field manager, which is not leasetune. An annotation
// that names no revision was written by hand or by an earlier version of leasetune. It counts unless kubectl rollout
// undo, whose field manager is plain kubectl, has restored it.
func IsRestarting(meta *metav1.ObjectMeta) bool {
	value, isAnnotated := meta.Annotations[inject.RolloutKey]
	if !isAnnotated {
		return false
	}
	var managers []string
	for _, entry := range meta.ManagedFields {
		if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+inject.RolloutKey+`"`)) {
			managers = append(managers, entry.Manager)
		}
	}
	if managers == nil || slices.Contains(managers, FieldManager) {
		return true
	}
	return !strings.Contains(value, `"revision":`) && !slices.Contains(managers, "kubectl")
}
