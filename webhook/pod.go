package webhook

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy/inject"
)

// podHandler sets the timers of new Pods.
type podHandler struct {
	policies Policies
	// namespaceOptedIn is set on the path that the API server calls for labelled namespaces.
	// So the webhook needs no right to read namespaces, and no watch of them that could lag.
	namespaceOptedIn bool
}

func (h podHandler) answer(ctx context.Context, req admission.Request) (admission.Response, error) {
	// A Pod's command, args and env cannot change, so a patch to an update would have it refused.
	if req.Operation != admissionv1.Create || req.SubResource != "" || req.Kind.Group != "" || req.Kind.Kind != "Pod" {
		return allow(inject.Plan{}), nil
	}
	var pod corev1.Pod
	if err := json.Unmarshal(req.Object.Raw, &pod); err != nil {
		return admission.Response{}, fmt.Errorf("decoding the Pod: %w", err)
	}
	plan, err := recovering(func() (inject.Plan, error) {
		return inject.PlanPod(&pod, inject.Namespace{Policies: h.policies.View(req.Namespace), OptedIn: h.namespaceOptedIn}), nil
	})
	if err != nil {
		log.FromContext(ctx).Error(err, "Admitted a Pod without its timers")
		plan = inject.PlanFailure(&pod)
	}
	return allow(plan), nil
}
