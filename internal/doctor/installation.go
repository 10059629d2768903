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
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/terminal"
)

// minCertificateLife is shorter than the validity that remains when cert-manager renews a certificate.
const minCertificateLife = 7 * 24 * time.Hour

// requiredWebhooks are in every installation.
var requiredWebhooks = []string{kube.AnnotatedPodWebhook, kube.LabelledPodWebhook, kube.WorkloadWebhook, "policy.leasetune.io"}

var errNoWebhooks = errors.New("there is no webhook to check; fix the check above first")

// installation is what was read of leasetune's webhooks, and of the server that answers for them.
type installation struct {
	hooks []hook
	// configurationName names the MutatingWebhookConfiguration. It is empty if unknown.
	configurationName string
	reach             kube.Reach
	// nodeClaimHook is nil unless the karpenter component is installed.
	nodeClaimHook *admissionv1.MutatingWebhook
	// server is how the API server reaches the first of the hooks. It is empty if there are none.
	server admissionv1.WebhookClientConfig
	// podName names a Pod behind the server's Service, and secretName the certificate's Secret. Each is empty if unknown.
	podName, secretName string
	readyEndpoints      int
	// chain is the server's certificate, followed by its intermediates. It must be valid for host, at the time now.
	chain []*x509.Certificate
	host  string
	now   time.Time
	// selfSigned is nil unless the webhook issues its own certificate.
	selfSigned *selfSigned
}

// hook is a mutating or a validating webhook.
type hook struct {
	name          string
	failurePolicy admissionv1.FailurePolicyType
	clientConfig  admissionv1.WebhookClientConfig
}

func (i *installation) readWebhooks(ctx context.Context, c kube.Cluster) error {
	api := c.Client.AdmissionregistrationV1()
	i.reach = kube.Reach{}
	mutatingErr := kube.Each(ctx, api.MutatingWebhookConfigurations().List, metav1.ListOptions{}, func(c *admissionv1.MutatingWebhookConfiguration) {
		i.reach.Add(c)
		for _, w := range c.Webhooks {
			i.hooks = append(i.hooks, hook{w.Name, *w.FailurePolicy, w.ClientConfig})
			switch w.Name {
			case kube.AnnotatedPodWebhook:
				i.configurationName = c.Name
			case nodeClaimWebhook:
				i.nodeClaimHook = &w
			}
		}
	})
	validatingErr := kube.Each(ctx, api.ValidatingWebhookConfigurations().List, metav1.ListOptions{}, func(c *admissionv1.ValidatingWebhookConfiguration) {
		for _, w := range c.Webhooks {
			i.hooks = append(i.hooks, hook{w.Name, *w.FailurePolicy, w.ClientConfig})
		}
	})
	i.hooks = slices.DeleteFunc(i.hooks, func(h hook) bool {
		isOptional := h.name == nodeClaimWebhook || (h.name == kube.UnlabelledPodWebhook && i.reach.HasAllNamespaces())
		return !isOptional && !slices.Contains(requiredWebhooks, h.name)
	})
	if len(i.hooks) > 0 {
		i.server = i.hooks[0].clientConfig
	}
	return errors.Join(mutatingErr, validatingErr)
}

func (i *installation) checkWebhooks() (string, error) {
	var problems []error
	seen := map[string]bool{}
	for _, h := range i.hooks {
		if seen[h.name] {
			problems = append(problems, fmt.Errorf("%s is there twice; remove one installation", h.name))
		}
		seen[h.name] = true
		if h.failurePolicy != admissionv1.Ignore {
			problems = append(problems, fmt.Errorf("%s has failurePolicy: %s, so it can block the cluster; set it to Ignore", h.name, h.failurePolicy))
		}
	}
	missing := slices.DeleteFunc(slices.Clone(requiredWebhooks), func(name string) bool { return seen[name] })
	if len(missing) > 0 {
		problems = append(problems, fmt.Errorf("no configuration has %v; apply deploy/default", missing))
	}
	if i.reach.IsLabelledOnly() && i.reach.HasAllNamespaces() {
		problems = append(problems, errors.New("the components labelled-only and all-namespaces contradict each other; remove one"))
	}
	message := fmt.Sprintf("all %d webhooks are configured, and fail open", len(i.hooks))
	if i.reach.IsLabelledOnly() {
		message += "; with labelled-only, they set timers only in labelled namespaces"
	}
	return message, errors.Join(problems...)
}

func (i *installation) checkBundle() (string, error) {
	if len(i.hooks) == 0 {
		return "", errNoWebhooks
	}
	for _, h := range i.hooks {
		// A webhook that is reached by URL may omit the caBundle, and rely on the API server's system roots.
		if h.clientConfig.URL != nil && len(h.clientConfig.CABundle) == 0 {
			continue
		}
		if _, err := cert.NewPoolFromBytes(h.clientConfig.CABundle); err != nil {
			return "", fmt.Errorf("the caBundle of %s holds no certificate; %s", h.name,
				i.certificateAdvice("check cert-manager's CA injector, or your overlay's ca.crt"))
		}
	}
	return "each webhook has a CA to trust", nil
}

func (i *installation) readEndpoints(ctx context.Context, c kube.Cluster) error {
	service := i.server.Service
	ready := map[string]bool{}
	options := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	err := kube.Each(ctx, c.Client.DiscoveryV1().EndpointSlices(service.Namespace).List, options, func(slice *discoveryv1.EndpointSlice) {
		for _, endpoint := range slice.Endpoints {
			name := endpoint.Addresses[0]
			if endpoint.TargetRef != nil {
				name = endpoint.TargetRef.Name
				i.podName = name
			}
			if endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready {
				ready[name] = true
			}
		}
	})
	i.readyEndpoints = len(ready)
	return err
}

func (i *installation) checkEndpoints() (string, error) {
	switch service := i.server.Service; {
	case len(i.hooks) == 0:
		return "", errNoWebhooks
	case service == nil:
		return "the webhook is reached by URL, so it needs no Service", nil
	case i.readyEndpoints == 0:
		return "", fmt.Errorf("the Service %s/%s has no ready endpoint; see kubectl describe pods -n %[1]s", service.Namespace, service.Name)
	default:
		return fmt.Sprintf("the Service %s/%s has %s", service.Namespace, service.Name, terminal.Count(i.readyEndpoints, "ready endpoint")), nil
	}
}

func (i *installation) checkCertificate() (string, error) {
	if len(i.hooks) == 0 {
		return "", errNoWebhooks
	}
	// A handshake that succeeds always gives a certificate, so an empty chain comes from a Secret.
	if len(i.chain) == 0 {
		namespace := i.server.Service.Namespace
		return "", fmt.Errorf("no Secret %s/%s holds the webhook's certificate; %s", namespace, i.secretName,
			i.certificateAdvice("create it, or see kubectl describe certificates -n "+namespace))
	}
	expiry := i.chain[0].NotAfter.UTC().Format(time.RFC3339)
	if i.chain[0].NotAfter.Sub(i.now) < minCertificateLife {
		return "", fmt.Errorf("the certificate is valid only until %s; %s", expiry,
			i.certificateAdvice("renew it, or see why cert-manager does not with kubectl describe certificates -A"))
	}
	options := x509.VerifyOptions{DNSName: i.host, CurrentTime: i.now, Intermediates: x509.NewCertPool()}
	for _, intermediate := range i.chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	for _, h := range i.hooks {
		// With no caBundle, Roots is nil, so the system's roots are used.
		options.Roots, _ = cert.NewPoolFromBytes(h.clientConfig.CABundle)
		if _, err := i.chain[0].Verify(options); err != nil {
			return "", fmt.Errorf("%s does not trust the certificate (%w); issue it for %s, from the CA in the caBundle", h.name, err, i.host)
		}
	}
	return "the certificate is trusted, and is valid until " + expiry, nil
}

// readCertificateFromSecret reads the Secret that the webhook's Pods mount, since a Service cannot be reached from
// outside. If the Secret is missing or holds no certificate, the chain stays empty.
func (i *installation) readCertificateFromSecret(ctx context.Context, c kube.Cluster) error {
	service := i.server.Service
	i.host = service.Name + "." + service.Namespace + ".svc"
	i.secretName = cmp.Or(i.secretName, "leasetune-tls")
	if i.podName != "" {
		pod, err := c.Client.CoreV1().Pods(service.Namespace).Get(ctx, i.podName, metav1.GetOptions{})
		if err != nil {
			return kube.Explained(err)
		}
		i.secretName = cmp.Or(mountedSecret(pod.Spec), i.secretName)
	}
	secret, err := c.Client.CoreV1().Secrets(service.Namespace).Get(ctx, i.secretName, metav1.GetOptions{})
	if err == nil {
		i.chain, _ = cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	} else if !apierrors.IsNotFound(err) {
		return kube.Explained(err)
	}
	return nil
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

func (i *installation) readCertificateFromHandshake(ctx context.Context) error {
	address, err := url.Parse(*i.server.URL)
	if err != nil {
		return err
	}
	// Nothing is sent, and checkCertificate verifies the chain, so that it can say what is wrong with it.
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: 5 * time.Second}, Config: &tls.Config{InsecureSkipVerify: true}}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443")))
	if err != nil {
		return fmt.Errorf("%w; start leasetune serve at %s", err, address.Host)
	}
	defer func() { _ = conn.Close() }()
	i.chain, i.host = conn.(*tls.Conn).ConnectionState().PeerCertificates, address.Hostname()
	return nil
}
