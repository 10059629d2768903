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

// decidePolicy rejects the creation or update of an invalid policy ConfigMap.
func (c Config) decidePolicy(req admission.Request) (decision, error) {
	if !isWrite(req) || req.Kind.Kind != "ConfigMap" || req.Name != policy.ConfigMapName {
		return decision{}, nil
	}
	var cm, old corev1.ConfigMap
	if err := json.Unmarshal(req.Object.Raw, &cm); err != nil {
		return decision{}, fmt.Errorf("decoding the ConfigMap: %w", err)
	}
	if req.Operation == admissionv1.Update {
		if err := json.Unmarshal(req.OldObject.Raw, &old); err != nil {
			return decision{}, fmt.Errorf("decoding the old ConfigMap: %w", err)
		}
		// An invalid policy that is already stored must not block a change of its labels, or the removal of a finalizer.
		if policy.SameData(&old, &cm) {
			return decision{}, nil
		}
	}
	cm.Namespace = req.Namespace
	p := policy.Parse(&cm, c.PolicyNamespace)
	if problems := p.Problems(); len(problems) > 0 {
		d := decision{refusal: refusal(p.Source(), problems)}
		if _, asksForCatalog := cm.Annotations[policy.CatalogKey]; asksForCatalog && isDryRun(req) {
			d.Warnings = []string{policy.CatalogKey + "=" + dialect.CatalogDigest()}
		}
		return d, nil
	}
	warnings := p.Warnings(c.Policies.View(req.Namespace).Cluster)
	warnings = append(warnings, c.restartWarning(req.Namespace))
	return decision{Plan: inject.Plan{Warnings: warnings}}, nil
}

func (c Config) restartWarning(namespace string) string {
	command := "leasetune rollout -A"
	if namespace != c.PolicyNamespace {
		command = "leasetune rollout -n " + namespace
	}
	if c.PolicyNamespace != policy.DefaultNamespace {
		command += " --policy-namespace " + c.PolicyNamespace
	}
	return "running Pods keep their timers; to change them, run: " + command
}

// refusal returns the same kind of Status as the API server's own validation, so that kubectl edit reopens the editor
// with the edit intact. kubectl prints the causes, and other clients print the message.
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
