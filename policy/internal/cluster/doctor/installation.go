package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

// minCertificateLife is shorter than the validity that remains when cert-manager renews a certificate.
const minCertificateLife = 7 * 24 * time.Hour

// webhookNames stay the same under any overlay, unlike the names of their configurations.
var webhookNames = []string{"pods.leasetune.io", "namespace-pods.leasetune.io", kube.WorkloadWebhook, "policy.leasetune.io"}

var errNoWebhooks = errors.New("there is no webhook to check; mend the check above")

// installation holds what the checks have found so far. The checks run in the order in which this file defines them.
type installation struct {
	kube.Cluster
	hooks []hook
	// pod is the name of a Pod behind the webhook's Service.
	pod string
	// configuration names the MutatingWebhookConfiguration, and secret names the certificate's Secret. Each is empty if
	// unknown.
	configuration, secret string
	// selfSigned is the webhook's Deployment if the webhook issues its own certificate, and nil otherwise.
	selfSigned *appsv1.Deployment
	// isLabelledOnly is set if the API server calls the webhook only for Pods in labelled namespaces.
	isLabelledOnly bool
	// nodeClaimHook is nil unless the karpenter component is installed.
	nodeClaimHook *admissionv1.MutatingWebhook
}

type hook struct {
	name string
	admissionv1.WebhookClientConfig
}

// addHook records a webhook if it is one of leasetune's, and returns what is wrong with it.
func (i *installation) addHook(name string, config admissionv1.WebhookClientConfig, failure *admissionv1.FailurePolicyType) (problems []error) {
	if !slices.Contains(webhookNames, name) && name != nodeClaimWebhook {
		return nil
	}
	if i.has(name) {
		problems = append(problems, fmt.Errorf("%s is there twice; remove one installation", name))
	}
	i.hooks = append(i.hooks, hook{name, config})
	if *failure != admissionv1.Ignore {
		problems = append(problems, fmt.Errorf("%s has failurePolicy: %s, so it can block the cluster; set it to Ignore", name, *failure))
	}
	return problems
}

// readWebhooks records leasetune's mutating and validating webhooks, and returns what is wrong with them.
func (i *installation) readWebhooks(ctx context.Context) (problems []error, err error) {
	api := i.Client.AdmissionregistrationV1()
	mutatingErr := kube.Each(ctx, api.MutatingWebhookConfigurations().List, metav1.ListOptions{}, func(c *admissionv1.MutatingWebhookConfiguration) {
		for _, w := range c.Webhooks {
			problems = append(problems, i.addHook(w.Name, w.ClientConfig, w.FailurePolicy)...)
			if w.Name == webhookNames[0] {
				i.configuration = c.Name
				i.isLabelledOnly = len(w.Rules) == 0
			}
			if w.Name == nodeClaimWebhook {
				i.nodeClaimHook = &w
			}
		}
	})
	validatingErr := kube.Each(ctx, api.ValidatingWebhookConfigurations().List, metav1.ListOptions{}, func(c *admissionv1.ValidatingWebhookConfiguration) {
		for _, w := range c.Webhooks {
			problems = append(problems, i.addHook(w.Name, w.ClientConfig, w.FailurePolicy)...)
		}
	})
	return problems, errors.Join(mutatingErr, validatingErr)
}

func (i *installation) checkWebhooks(ctx context.Context) (string, error) {
	problems, err := i.readWebhooks(ctx)
	if err != nil {
		return "", err
	}
	if missing := slices.DeleteFunc(slices.Clone(webhookNames), i.has); len(missing) > 0 {
		problems = append(problems, fmt.Errorf("no configuration has %v; apply deploy/default", missing))
	}
	message := "all four are configured, and fail open"
	if i.nodeClaimHook != nil {
		message = "all five are configured, and fail open"
	}
	if i.isLabelledOnly {
		message += "; with labelled-only, they set timers only in labelled namespaces"
	}
	return message, errors.Join(problems...)
}

func (i *installation) has(name string) bool {
	return slices.ContainsFunc(i.hooks, func(h hook) bool { return h.name == name })
}

func (i *installation) checkBundle(context.Context) (string, error) {
	if i.hooks == nil {
		return "", errNoWebhooks
	}
	for _, h := range i.hooks {
		// A webhook that is reached by URL may omit the caBundle, and rely on the API server's system roots.
		if h.URL != nil && len(h.CABundle) == 0 {
			continue
		}
		if _, err := cert.NewPoolFromBytes(h.CABundle); err != nil {
			return "", fmt.Errorf("the caBundle of %s holds no certificate; %s", h.name,
				i.certificateAdvice("check cert-manager's CA injector, or your overlay's ca.crt"))
		}
	}
	return "each webhook has a CA to trust", nil
}

func (i *installation) checkEndpoints(ctx context.Context) (string, error) {
	if i.hooks == nil {
		return "", errNoWebhooks
	}
	service := i.hooks[0].Service
	if service == nil {
		return "it is reached by URL, so it needs none", nil
	}
	ready := map[string]bool{}
	options := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	err := kube.Each(ctx, i.Client.DiscoveryV1().EndpointSlices(service.Namespace).List, options, func(slice *discoveryv1.EndpointSlice) {
		for _, endpoint := range slice.Endpoints {
			name := endpoint.Addresses[0]
			if endpoint.TargetRef != nil {
				name = endpoint.TargetRef.Name
				i.pod = name
			}
			if endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready {
				ready[name] = true
			}
		}
	})
	if err != nil {
		return "", err
	}
	if len(ready) == 0 {
		return "", fmt.Errorf("the Service %s/%s has no ready endpoint; see kubectl describe pods -n %[1]s", service.Namespace, service.Name)
	}
	return fmt.Sprintf("the Service %s/%s has %d ready", service.Namespace, service.Name, len(ready)), nil
}

func (i *installation) checkCertificate(ctx context.Context) (string, error) {
	if i.hooks == nil {
		return "", errNoWebhooks
	}
	read := i.certificateFromSecret
	if i.hooks[0].URL != nil {
		read = i.certificateFromHandshake
	}
	chain, host, err := read(ctx)
	if err != nil {
		return "", err
	}
	expiry := chain[0].NotAfter.UTC().Format(time.RFC3339)
	if time.Until(chain[0].NotAfter) < minCertificateLife {
		return "", fmt.Errorf("it is valid only until %s; %s", expiry,
			i.certificateAdvice("renew it, or see why cert-manager does not with kubectl describe certificates -A"))
	}
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	for _, h := range i.hooks {
		// With no caBundle, Roots is nil, so the system's roots are used.
		options.Roots, _ = cert.NewPoolFromBytes(h.CABundle)
		if _, err := chain[0].Verify(options); err != nil {
			return "", fmt.Errorf("%s does not trust it (%w); issue it for %s, from the CA in the caBundle", h.name, err, host)
		}
	}
	return "it is trusted, and valid until " + expiry, nil
}

// certificateFromSecret reads the Secret that the webhook's Pods mount, since a Service cannot be reached from outside.
func (i *installation) certificateFromSecret(ctx context.Context) (chain []*x509.Certificate, host string, err error) {
	service := i.hooks[0].Service
	name := cmp.Or(i.secret, "leasetune-tls")
	core := i.Client.CoreV1()
	if i.pod != "" {
		pod, err := core.Pods(service.Namespace).Get(ctx, i.pod, metav1.GetOptions{})
		if err != nil {
			return nil, "", kube.Explained(err)
		}
		name = cmp.Or(mountedSecret(pod.Spec), name)
	}
	secret, err := core.Secrets(service.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err == nil {
		chain, _ = cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	} else if !apierrors.IsNotFound(err) {
		return nil, "", kube.Explained(err)
	}
	if len(chain) == 0 {
		return nil, "", fmt.Errorf("no Secret %s/%s holds one; %s", service.Namespace, name,
			i.certificateAdvice("create it, or see kubectl describe certificates -n "+service.Namespace))
	}
	return chain, service.Name + "." + service.Namespace + ".svc", nil
}

// mountedSecret returns the name of the Secret that holds the certificate of a webhook's Pod, or "".
func mountedSecret(pod corev1.PodSpec) string {
	for _, volume := range pod.Volumes {
		if volume.Name == "tls" && volume.Secret != nil {
			return volume.Secret.SecretName
		}
	}
	return ""
}

func (i *installation) certificateFromHandshake(ctx context.Context) (chain []*x509.Certificate, host string, err error) {
	address, err := url.Parse(*i.hooks[0].URL)
	if err != nil {
		return nil, "", err
	}
	// Nothing is sent, and the caller verifies the chain, so that it can say what is wrong with it.
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: 5 * time.Second}, Config: &tls.Config{InsecureSkipVerify: true}}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443")))
	if err != nil {
		return nil, "", fmt.Errorf("%w; start leasetune serve at %s", err, address.Host)
	}
	defer func() { _ = conn.Close() }()
	return conn.(*tls.Conn).ConnectionState().PeerCertificates, address.Hostname(), nil
}
