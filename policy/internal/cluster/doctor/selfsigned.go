package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

// findSelfSigned looks for a webhook Deployment that issues its own certificate. The self-signed component is optional,
// so an error is treated as not finding the component.
func (i *installation) findSelfSigned(ctx context.Context) {
	namespace := i.PolicyNamespace
	if len(i.hooks) > 0 && i.hooks[0].Service != nil {
		namespace = i.hooks[0].Service.Namespace
	}
	options := metav1.ListOptions{LabelSelector: "leasetune.io/component=webhook"}
	_ = kube.Each(ctx, i.Client.AppsV1().Deployments(namespace).List, options, func(d *appsv1.Deployment) {
		isSelfSigned := func(arg string) bool { return strings.HasPrefix(arg, "--self-signed-secret") }
		if pod := d.Spec.Template.Spec; slices.ContainsFunc(pod.Containers[0].Args, isSelfSigned) {
			i.selfSigned = d
			i.secret = mountedSecret(pod)
		}
	})
}

// checkSelfSigned makes sure that the webhook will be able to renew a certificate that is good today.
func (i *installation) checkSelfSigned(ctx context.Context) (string, error) {
	namespace, account := i.selfSigned.Namespace, i.selfSigned.Spec.Template.Spec.ServiceAccountName
	for _, right := range []authorizationv1.ResourceAttributes{
		{Resource: "secrets", Namespace: namespace, Name: i.secret},
		{Group: admissionv1.GroupName, Resource: "mutatingwebhookconfigurations", Name: i.configuration},
		{Group: admissionv1.GroupName, Resource: "validatingwebhookconfigurations", Name: i.configuration},
	} {
		for _, verb := range []string{"list", "watch", "update"} {
			right.Verb = verb
			may, err := kube.ServiceAccountMay(ctx, i.Client, namespace, account, right)
			if err != nil {
				return "", err
			}
			if !may {
				return "", fmt.Errorf("its ServiceAccount %s/%s may not %s %s named %q; apply the component self-signed again",
					namespace, account, right.Verb, right.Resource, right.Name)
			}
		}
	}
	secret, err := i.Client.CoreV1().Secrets(namespace).Get(ctx, i.secret, metav1.GetOptions{})
	if err != nil {
		return "", kube.Explained(err)
	}
	cas, err := cert.ParseCertsPEM(secret.Data["ca.crt"])
	if err != nil {
		return "", fmt.Errorf("the Secret %s/%s holds no CA yet; see kubectl logs -n %[1]s deployment/%[3]s", namespace, i.secret, i.selfSigned.Name)
	}
	return "it may renew its certificate, and its CA is valid until " + cas[0].NotAfter.UTC().Format(time.RFC3339), nil
}

// certificateAdvice says where to look when the certificate is missing or old.
func (i *installation) certificateAdvice(otherwise string) string {
	if i.selfSigned == nil {
		return otherwise
	}
	return fmt.Sprintf("the webhook makes its own, so see kubectl logs -n %s deployment/%s", i.selfSigned.Namespace, i.selfSigned.Name)
}
