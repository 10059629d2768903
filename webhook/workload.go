package webhook

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy/inject"
)

// workloadKinds leaves out ReplicaSet: its Deployment would not know the changed template, and would make another.
var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}

// workload is what those kinds have in common.
type workload struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Template *corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

// workloadHandler passes a workload's annotations on to its Pod template.
type workloadHandler struct {
	policies Policies
}

func (h workloadHandler) answer(_ context.Context, req admission.Request) (admission.Response, error) {
	if !isWrite(req) || req.Kind.Group != appsv1.GroupName || !slices.Contains(workloadKinds, req.Kind.Kind) {
		return allow(inject.Plan{}), nil
	}
	var w workload
	if err := json.Unmarshal(req.Object.Raw, &w); err != nil {
		return admission.Response{}, fmt.Errorf("decoding the %s: %w", req.Kind.Kind, err)
	}
	if w.Spec.Template == nil {
		return allow(inject.Plan{}), nil
	}
	return allow(inject.PlanWorkload(&w.Metadata, w.Spec.Template, h.policies.View(req.Namespace))), nil
}
