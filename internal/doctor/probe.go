package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

const (
	notCalled = "the API server did not get an answer from the webhook; fix the checks above, " +
		"or else let the API server reach the webhook's port, and check that no selector leaves out the namespace"
	notTried     = "this check is skipped, since no namespace that was looked at is labelled " + policy.InjectLabel + "=enabled"
	otherCatalog = "the webhook has another catalog than this command line, so status, audit and rollout " +
		"may expect timers that it does not give; use the same version of both"
	// unknownPreset makes the probe's policy invalid.
	unknownPreset = "leasetune-doctor"
)

// probe is what the API server answered to the dry runs.
type probe struct {
	namespace string
	// pod and deployment are nil if they were not sent.
	pod        *corev1.Pod
	deployment *appsv1.Deployment
	// policyRefusal says why the invalid policy was refused. It is empty if the policy was admitted.
	policyRefusal  string
	policyWarnings []net.WarningHeader
}

// probeNamespace returns the namespace for the dry runs, and whether a Pod and a Deployment are worth sending there. If
// the webhook is called only for labelled namespaces, the dry runs are moved to such a namespace.
func (f *facts) probeNamespace(asked string) (namespace string, isWorthTrying bool) {
	labelled := slices.DeleteFunc(f.policies.Namespaces(), func(name string) bool { return f.policies.Label(name) != policy.Enabled })
	switch {
	case !f.installation.reach.IsLabelledOnly() || slices.Contains(labelled, asked):
		return asked, true
	case len(labelled) > 0:
		return labelled[0], true
	}
	// If the read failed, the namespace may have the label after all.
	return asked, f.errs["policy"] != nil
}

// explainDryRun adds advice to the error of a dry run, if there is one.
func explainDryRun(err error) error {
	if err == nil || kube.LacksPermission(err) {
		return kube.Explained(err)
	}
	return fmt.Errorf("%w; try another namespace, with -n", err)
}

// probeTemplate returns a Pod template that meets the restricted Pod Security level, and any quota that requires
// requests and limits.
func probeTemplate() corev1.PodTemplateSpec {
	little := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "leasetune-doctor"}},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "probe", Image: "registry.k8s.io/sig-storage/csi-attacher:v4.10.0",
			Resources: corev1.ResourceRequirements{Requests: little, Limits: little},
			SecurityContext: &corev1.SecurityContext{
				RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
		}}},
	}
}

func probeMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{GenerateName: "leasetune-doctor-", Annotations: map[string]string{inject.ProfileKey: policy.DefaultProfile}}
}

func (p *probe) sendPod(ctx context.Context, c kube.Cluster) (err error) {
	p.pod, err = c.Client.CoreV1().Pods(p.namespace).Create(ctx, &corev1.Pod{ObjectMeta: probeMeta(), Spec: probeTemplate().Spec}, kube.DryRun())
	return explainDryRun(err)
}

func (f *facts) checkPod() (string, error) {
	if f.probe.pod == nil {
		return notTried, nil
	}
	arePoliciesKnown := f.errs["policy"] == nil
	var ns inject.Namespace
	if arePoliciesKnown {
		ns = f.policies.For(f.probe.namespace)
	}
	inspection := inject.Inspect(f.probe.pod, nil, ns)
	if !inspection.Admitted || inspection.Containers == nil {
		return "", errors.New(notCalled)
	}
	c := inspection.Containers[0]
	got, hasTimers := c.Running.Triple()
	switch {
	case c.Skip != nil:
		return "", fmt.Errorf("the webhook answers, and skips the Pod: %s", c.Skip.Message)
	case !hasTimers:
		return "", errors.New("the webhook answers, and sets no timers; see whether it is ready, and read its log")
	case !c.Current && arePoliciesKnown:
		return "", fmt.Errorf("a Pod gets %s, which is not what %s says; pass the webhook's own --policy-namespace", got, inspection.Source)
	}
	return fmt.Sprintf("a test Pod of csi-attacher in the namespace %s gets %s", f.probe.namespace, got), nil
}

func (p *probe) sendDeployment(ctx context.Context, c kube.Cluster) (err error) {
	template := probeTemplate()
	p.deployment, err = c.Client.AppsV1().Deployments(p.namespace).Create(ctx, &appsv1.Deployment{
		ObjectMeta: probeMeta(), Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}, kube.DryRun())
	return explainDryRun(err)
}

func (p *probe) checkWorkload() (string, error) {
	switch d := p.deployment; {
	case d == nil:
		return notTried, nil
	case !(inject.Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}).InStep():
		return "", errors.New(notCalled)
	}
	return "a Deployment passes its annotation on to its Pods", nil
}

// sendInvalidPolicy creates the ConfigMap even if one exists, which works because admission runs before the name
// conflict is detected.
func (p *probe) sendInvalidPolicy(ctx context.Context, c kube.Cluster) error {
	invalid := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: policy.ConfigMapName, Namespace: p.namespace, Annotations: map[string]string{policy.CatalogKey: ""}},
		Data:       map[string]string{"preset": unknownPreset},
	}
	answer := c.Client.CoreV1().RESTClient().Post().Namespace(p.namespace).Resource("configmaps").
		VersionedParams(new(kube.DryRun()), scheme.ParameterCodec).Body(invalid).Do(ctx)
	switch err := answer.Error(); {
	case apierrors.IsInvalid(err):
		p.policyRefusal, p.policyWarnings = err.Error(), answer.Warnings()
	case !apierrors.IsAlreadyExists(err):
		return explainDryRun(err)
	}
	return nil
}

func (p *probe) checkPolicy() (string, error) {
	switch {
	case p.policyRefusal == "":
		return "", errors.New(notCalled)
	case !p.isRefusedByWebhook():
		return "", fmt.Errorf("something else refuses the policy before the webhook is asked (%s); try another namespace, with -n", p.policyRefusal)
	}
	return "a bad policy is refused", nil
}

func (p *probe) isRefusedByWebhook() bool {
	return strings.Contains(p.policyRefusal, fmt.Sprintf("preset %q is not a preset", unknownPreset))
}

// hasOtherCatalog reports whether the webhook answered with a different catalog digest, or is too old to send a digest.
func (p *probe) hasOtherCatalog() bool {
	return p.isRefusedByWebhook() && !slices.ContainsFunc(p.policyWarnings, func(w net.WarningHeader) bool {
		return strings.HasSuffix(w.Text, policy.CatalogKey+"="+dialect.CatalogDigest())
	})
}
