package kube

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
)

// IsRestarting reports whether a workload has the mark of a restart that has yet to succeed.
//
// A ReplicaSet keeps a copy of its Deployment's annotations, so going back to it brings back a mark that was long
// done with. The field's manager tells that apart. A mark that names no revision was written by an earlier version or by
// hand, and counts unless kubectl rollout undo, whose manager is plain kubectl, has brought it back.
func IsRestarting(meta *metav1.ObjectMeta) bool {
	mark, isMarked := meta.Annotations[inject.RolloutKey]
	if !isMarked {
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
	return !strings.Contains(mark, `"revision":`) && !slices.Contains(managers, "kubectl")
}
