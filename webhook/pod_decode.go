package webhook

import (
	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
)

// decodedPod is what the webhook decodes of a Pod: the fields that a plan reads, and the whole metadata.
type decodedPod struct {
	inject.PodFields
	// Metadata is decoded in full, except for the contents of managedFields. The patch adds /metadata anew if the
	// metadata is empty, so the plan must see every field that such a patch would overwrite.
	Metadata struct {
		metav1.ObjectMeta
		ManagedFields []struct{} `json:"managedFields"`
	} `json:"metadata"`
}

// decodePod returns a Pod that has only the fields of decodedPod.
func decodePod(object []byte) (*corev1.Pod, error) {
	var p decodedPod
	if err := json.Unmarshal(object, &p, likeAPIServer); err != nil {
		return nil, err
	}
	if len(p.Metadata.ManagedFields) > 0 {
		p.Metadata.ObjectMeta.ManagedFields = make([]metav1.ManagedFieldsEntry, len(p.Metadata.ManagedFields))
	}
	return &corev1.Pod{ObjectMeta: p.Metadata.ObjectMeta, Spec: p.Template().Spec}, nil
}
