package webhook

import (
	"fmt"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

// policyHandler refuses a bad policy as it is written.
type policyHandler struct {
	policies         Policies
	clusterNamespace string
}

func (h policyHandler) decide(req admission.Request) (verdict, error) {
	if !isWrite(req) || req.Kind.Kind != "ConfigMap" || req.Name != policy.ConfigMapName {
		return verdict{}, nil
	}
	var cm, old corev1.ConfigMap
	if err := json.Unmarshal(req.Object.Raw, &cm); err != nil {
		return verdict{}, fmt.Errorf("decoding the ConfigMap: %w", err)
	}
	if req.Operation == admissionv1.Update {
		if err := json.Unmarshal(req.OldObject.Raw, &old); err != nil {
			return verdict{}, fmt.Errorf("decoding the old ConfigMap: %w", err)
		}
		// A bad policy that is stored already must not hold up a label, or the removal of a finalizer.
		if policy.SameData(&old, &cm) {
			return verdict{}, nil
		}
	}
	cm.Namespace = req.Namespace
	p := policy.Parse(&cm, h.clusterNamespace)
	if problems := p.Problems(); len(problems) > 0 {
		v := verdict{refusal: refusal(p.Source(), problems)}
		if _, asks := cm.Annotations[policy.CatalogKey]; asks && isDryRun(req) {
			v.Warnings = []string{policy.CatalogKey + "=" + dialect.CatalogDigest()}
		}
		return v, nil
	}
	return verdict{Plan: inject.Plan{Warnings: append(p.Warnings(h.policies.View(req.Namespace).Cluster), h.restartWarning(req.Namespace))}}, nil
}

func (h policyHandler) restartWarning(namespace string) string {
	command := "leasetune rollout -A"
	if namespace != h.clusterNamespace {
		command = "leasetune rollout -n " + namespace
	}
	if h.clusterNamespace != policy.DefaultNamespace {
		command += " --policy-namespace " + h.clusterNamespace
	}
	return "running Pods keep their timers; to change them, run: " + command
}

// refusal answers as the API server's own validation does, so that kubectl edit opens the editor again with the
// edit intact. kubectl prints the causes, and other clients the message.
func refusal(source string, problems []string) *metav1.Status {
	details := &metav1.StatusDetails{Kind: "ConfigMap", Name: policy.ConfigMapName}
	lines := make([]string, len(problems))
	for i, problem := range problems {
		details.Causes = append(details.Causes, metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Field: "data", Message: problem})
		lines[i] = source + ": " + problem
	}
	return &metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusUnprocessableEntity, Reason: metav1.StatusReasonInvalid,
		Message: strings.Join(lines, "\n"), Details: details,
	}
}
