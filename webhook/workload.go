package webhook

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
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

func (h workloadHandler) decide(req admission.Request) (verdict, error) {
	if !isWrite(req) || req.Kind.Group != appsv1.GroupName || !slices.Contains(workloadKinds, req.Kind.Kind) {
		return verdict{}, nil
	}
	var w workload
	if err := json.Unmarshal(req.Object.Raw, &w); err != nil {
		return verdict{}, fmt.Errorf("decoding the %s: %w", req.Kind.Kind, err)
	}
	if w.Spec.Template == nil {
		return verdict{}, nil
	}
	plan := inject.PlanWorkload(&w.Metadata, w.Spec.Template, h.policies.View(req.Namespace))
	// kubectl rollout undo gives a Deployment its old annotations back, but the other kinds only their old template.
	if len(plan.Patch) > 0 && req.Operation == admissionv1.Update && req.Kind.Kind != "Deployment" {
		var old workload
		if err := json.Unmarshal(req.OldObject.Raw, &old); err == nil && old.Spec.Template != nil {
			plan.Warnings = append(plan.Warnings, inject.UndoWarnings(&w.Metadata, old.Spec.Template)...)
		}
	}
	return verdict{Plan: plan}, nil
}
