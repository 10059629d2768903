package webhook

import (
	"cmp"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// decidePod sets the timers of a new Pod. The path that the API server has called says which label its namespace has. So the
// webhook needs no permission to read Namespaces, and no Namespace cache that could lag.
func (c Config) decidePod(req admission.Request, label policy.Label) (decision, error) {
	isPod := req.Kind.Group == "" && req.Kind.Kind == "Pod" && req.SubResource == ""
	// A Pod's command, args and env are immutable, so the API server would reject an update that the webhook patched.
	if !isPod || req.Operation != admissionv1.Create {
		return decision{}, nil
	}
	pod, err := decodePod(req.Object.Raw)
	if err != nil {
		return decision{}, fmt.Errorf("decoding the Pod: %w", err)
	}
	plan, err := recovering(func() (inject.Plan, error) {
		return inject.PlanPod(pod, inject.NewNamespace(c.Policies.View(req.Namespace), label)), nil
	})
	if err != nil {
		logFor(req).Error(err, "Admitted a Pod without its timers")
		plan = inject.PlanFailure(pod)
	}
	if !isDryRun(req) {
		logPod(req, pod, plan)
		recordSkips(c.Events, req.Namespace, pod, plan.Findings())
	}
	return decision{Plan: plan}, nil
}

// logPod logs a skip's reason code but not its message, which may quote a word of the container's command.
func logPod(req admission.Request, pod *corev1.Pod, plan inject.Plan) {
	req.Name = cmp.Or(req.Name, pod.GenerateName)
	if len(plan.Skips) > 0 {
		logFor(req).Info("Skipped timers", "container", plan.Skips[0].Container, "reason", plan.Skips[0].Reason, "skips", len(plan.Skips))
	} else if len(plan.Patch) > 0 {
		logFor(req).Info("Patched a Pod")
	}
}
