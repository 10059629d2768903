package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/leasetune/leasetune/internal/kube"
)

// selfSigned is what was read of a webhook that issues its own certificate.
type selfSigned struct {
	deployment *appsv1.Deployment
	secretName string
	denied     *right
	caPEM      []byte
}

// findSelfSigned looks for a webhook Deployment that issues its own certificate. The self-signed component is optional,
// so an error is treated as not finding the component.
func (i *installation) findSelfSigned(ctx context.Context, c kube.Cluster) {
	namespace := c.PolicyNamespace
	if i.server.Service != nil {
		namespace = i.server.Service.Namespace
	}
	options := metav1.ListOptions{LabelSelector: "leasetune.io/component=webhook"}
	_ = kube.Each(ctx, c.Client.AppsV1().Deployments(namespace).List, options, func(d *appsv1.Deployment) {
		isSelfSigned := func(arg string) bool { return strings.HasPrefix(arg, "--self-signed-secret") }
		if pod := d.Spec.Template.Spec; slices.ContainsFunc(pod.Containers[0].Args, isSelfSigned) {
			i.selfSigned = &selfSigned{deployment: d, secretName: mountedSecret(pod)}
			i.secretName = i.selfSigned.secretName
		}
	})
}

func (i *installation) readSelfSigned(ctx context.Context, c kube.Cluster) (err error) {
	s, verbs := i.selfSigned, []string{"list", "watch", "update"}
	s.denied, err = firstDenied(ctx, c, s.deployment, slices.Concat(
		rightsTo(right{Resource: "secrets", Namespace: s.deployment.Namespace, Name: s.secretName}, verbs...),
		rightsTo(right{Group: admissionv1.GroupName, Resource: "mutatingwebhookconfigurations", Name: i.configurationName}, verbs...),
		rightsTo(right{Group: admissionv1.GroupName, Resource: "validatingwebhookconfigurations", Name: i.configurationName}, verbs...),
	))
	if err != nil || s.denied != nil {
		return err
	}
	secret, err := c.Client.CoreV1().Secrets(s.deployment.Namespace).Get(ctx, s.secretName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("the webhook's Secret is gone, so no replica can start; create it again with kubectl create secret generic %s -n %s", s.secretName, s.deployment.Namespace)
	} else if err != nil {
		return kube.Explained(err)
	}
	s.caPEM = secret.Data["ca.crt"]
	return nil
}

// checkSelfSigned makes sure that the webhook will be able to renew a certificate that is good today.
func (i *installation) checkSelfSigned() (string, error) {
	s, d := i.selfSigned, i.selfSigned.deployment
	if s.denied != nil {
		return "", fmt.Errorf("its ServiceAccount %s/%s may not %s %s named %q; apply the component self-signed again",
			d.Namespace, d.Spec.Template.Spec.ServiceAccountName, s.denied.Verb, s.denied.Resource, s.denied.Name)
	}
	cas, err := cert.ParseCertsPEM(s.caPEM)
	if err != nil {
		return "", fmt.Errorf("the Secret %s/%s holds no CA yet; see kubectl logs -n %[1]s deployment/%[3]s", d.Namespace, s.secretName, d.Name)
	}
	return "the webhook may renew its certificate, and its CA is valid until " + cas[0].NotAfter.UTC().Format(time.RFC3339), nil
}

// certificateAdvice says where to look when the certificate is missing or old.
func (i *installation) certificateAdvice(otherwise string) string {
	if i.selfSigned == nil {
		return otherwise
	}
	return fmt.Sprintf("the webhook makes its own certificate, so see kubectl logs -n %s deployment/%s", i.selfSigned.deployment.Namespace, i.selfSigned.deployment.Name)
}
