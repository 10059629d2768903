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

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

const notCalled = "the API server did not get an answer from the webhook; mend the checks above, " +
	"or else let it reach the webhook's port, and see that no selector leaves out the namespace"

// probe sends dry runs through the webhooks.
type probe struct {
	kube.Cluster
	namespace string
	// policies is nil if the policies could not be read.
	policies *kube.Policies
	// hasOtherCatalog is set once the webhook has answered with a different catalog digest, or is too old to send a
	// digest.
	hasOtherCatalog bool
}

func (p probe) refused(err error) error {
	if kube.LacksPermission(err) {
		return kube.Explained(err)
	}
	return fmt.Errorf("%w; try another namespace, with -n", err)
}

// template returns a Pod template that meets the restricted Pod Security level, and any quota that requires requests
// and limits.
func (probe) template() corev1.PodTemplateSpec {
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

func (probe) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{GenerateName: "leasetune-doctor-", Annotations: map[string]string{inject.ProfileKey: policy.DefaultProfile}}
}

func (p probe) checkPod(ctx context.Context) (string, error) {
	pod, err := p.Client.CoreV1().Pods(p.namespace).Create(ctx, &corev1.Pod{ObjectMeta: p.meta(), Spec: p.template().Spec}, kube.DryRun())
	if err != nil {
		return "", p.refused(err)
	}
	var ns inject.Namespace
	if p.policies != nil {
		ns = p.policies.For(p.namespace)
	}
	in := inject.Inspect(pod, nil, ns)
	if !in.Admitted || in.Containers == nil {
		return "", errors.New(notCalled)
	}
	c := in.Containers[0]
	got, patched := c.Running.Triple()
	switch {
	case c.Skip != nil:
		return "", fmt.Errorf("the webhook answers, and skips the Pod: %s", c.Skip.Message)
	case !patched:
		return "", errors.New("the webhook answers, and sets no timers; see whether it is ready, and read its log")
	case !c.Current && p.policies != nil:
		return "", fmt.Errorf("a Pod gets %s, which is not what %s says; pass the webhook's own --policy-namespace", got, in.Source)
	}
	return fmt.Sprintf("a Pod in %s gets %s", p.namespace, got), nil
}

func (p probe) checkWorkload(ctx context.Context) (string, error) {
	template := p.template()
	d, err := p.Client.AppsV1().Deployments(p.namespace).Create(ctx, &appsv1.Deployment{
		ObjectMeta: p.meta(), Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}, kube.DryRun())
	if err != nil {
		return "", p.refused(err)
	}
	if !(inject.Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}).InStep() {
		return "", errors.New(notCalled)
	}
	return "a Deployment passes its annotation on", nil
}

// checkPolicy checks that an invalid policy is denied. Its dry run creates the ConfigMap even if one exists, which
// works because admission runs before the name conflict is detected.
func (p *probe) checkPolicy(ctx context.Context) (string, error) {
	const preset = "leasetune-doctor"
	bad := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: policy.ConfigMapName, Namespace: p.namespace, Annotations: map[string]string{policy.CatalogKey: ""}},
		Data:       map[string]string{"preset": preset},
	}
	answer := p.Client.CoreV1().RESTClient().Post().Namespace(p.namespace).Resource("configmaps").
		VersionedParams(new(kube.DryRun()), scheme.ParameterCodec).Body(bad).Do(ctx)
	switch err := answer.Error(); {
	case apierrors.IsInvalid(err) && strings.Contains(err.Error(), fmt.Sprintf("preset %q is not a preset", preset)):
		p.hasOtherCatalog = !slices.ContainsFunc(answer.Warnings(), func(w net.WarningHeader) bool {
			return strings.HasSuffix(w.Text, policy.CatalogKey+"="+dialect.CatalogDigest())
		})
		return "a bad policy is refused", nil
	case apierrors.IsInvalid(err):
		return "", fmt.Errorf("something else refuses the policy before the webhook is asked (%w); try another namespace, with -n", err)
	case err == nil || apierrors.IsAlreadyExists(err):
		return "", errors.New(notCalled)
	default:
		return "", p.refused(err)
	}
}
