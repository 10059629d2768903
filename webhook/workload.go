package webhook

import (
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/kinds"
)

// workload has the fields that all kinds with inherited annotations share.
type workload struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Template *corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

// decideWorkload passes a workload's annotations on to its Pod template.
func (c Config) decideWorkload(req admission.Request) (decision, error) {
	kind := kinds.Of(schema.GroupKind{Group: req.Kind.Group, Kind: req.Kind.Kind})
	if !isWrite(req) || kind.Annotations != kinds.Inherited {
		return decision{}, nil
	}
	var w workload
	if err := json.Unmarshal(req.Object.Raw, &w); err != nil {
		return decision{}, fmt.Errorf("decoding the %s: %w", req.Kind.Kind, err)
	}
	if w.Spec.Template == nil {
		return decision{}, nil
	}
	plan := inject.PlanWorkload(inject.Owner{Meta: &w.Metadata, Template: w.Spec.Template, IsDaemonSet: req.Kind.Kind == "DaemonSet"}, c.Policies.View(req.Namespace))
	// kubectl rollout undo restores a Deployment's annotations with its template. For the other kinds it restores only
	// the template, so the user needs a warning that the workload's annotations still apply.
	if len(plan.Patch) > 0 && req.Operation == admissionv1.Update && req.Kind.Kind != "Deployment" {
		var old workload
		if err := json.Unmarshal(req.OldObject.Raw, &old); err == nil && old.Spec.Template != nil {
			plan.Warnings = append(plan.Warnings, inject.UndoWarnings(&w.Metadata, old.Spec.Template)...)
		}
	}
	return decision{Plan: plan}, nil
}
