package webhook

import (
	"cmp"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy/inject"
)

// podHandler sets the timers of new Pods.
type podHandler struct {
	policies Policies
	events   record.EventRecorder
	// namespaceOptedIn is set on the path that the API server calls for labelled namespaces.
	// So the webhook needs no right to read namespaces, and no watch of them that could lag.
	namespaceOptedIn bool
}

func (h podHandler) decide(req admission.Request) (verdict, error) {
	// A Pod's command, args and env cannot change, so a patch to an update would have it refused.
	if req.Operation != admissionv1.Create || req.SubResource != "" || req.Kind.Group != "" || req.Kind.Kind != "Pod" {
		return verdict{}, nil
	}
	pod, err := decodePod(req.Object.Raw)
	if err != nil {
		return verdict{}, fmt.Errorf("decoding the Pod: %w", err)
	}
	plan, err := recovering(func() (inject.Plan, error) {
		return inject.PlanPod(pod, inject.Namespace{Policies: h.policies.View(req.Namespace), OptedIn: h.namespaceOptedIn}), nil
	})
	if err != nil {
		logFor(req).Error(err, "Admitted a Pod without its timers")
		plan = inject.PlanFailure(pod)
	}
	if !isDryRun(req) {
		logPod(req, pod, plan)
		tellOwner(h.events, req.Namespace, pod, plan.Skips)
	}
	return verdict{Plan: plan}, nil
}

// logPod gives a skip's code and not its message, which may quote a word of the container's command.
func logPod(req admission.Request, pod *corev1.Pod, plan inject.Plan) {
	req.Name = cmp.Or(req.Name, pod.GenerateName)
	if len(plan.Skips) > 0 {
		logFor(req).Info("Skipped timers", "container", plan.Skips[0].Container, "reason", plan.Skips[0].Reason, "skips", len(plan.Skips))
	} else if len(plan.Patch) > 0 {
		logFor(req).Info("Patched a Pod")
	}
}
