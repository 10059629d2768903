package doctor

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http/httptest"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	host       = "svc.system.svc"
	noWebhook  = "FAIL there is no webhook to check; fix the check above first"
	seeItsLogs = "the webhook makes its own certificate, so see kubectl logs -n system deployment/webhook"
)

var (
	authority = issue("authority", today.AddDate(100, 0, 0), nil)
	serving   = issue(host, today.AddDate(50, 0, 0), authority)

	notInstalled = answers{listMutating: admissionv1.MutatingWebhookConfigurationList{}, listValidating: admissionv1.ValidatingWebhookConfigurationList{}}
)

// issue returns a certificate for a name, which may sign others. Without an issuer it signs itself. All certificates
// share one key, so only their names tell them apart.
func issue(name string, notAfter time.Time, issuer *x509.Certificate) *x509.Certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotAfter: notAfter, IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, cmp.Or(issuer, template), key.Public(), key)
	if err != nil {
		panic(err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		panic(err)
	}
	return certificate
}

func pemOf(chain ...*x509.Certificate) (encoded []byte) {
	for _, certificate := range chain {
		encoded = append(encoded, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return encoded
}

func secretWith(chain ...*x509.Certificate) corev1.Secret {
	return corev1.Secret{Data: map[string][]byte{"tls.crt": pemOf(chain...)}}
}

type configuration = admissionv1.MutatingWebhookConfiguration

func mutatingWebhook(name string) admissionv1.MutatingWebhook {
	return admissionv1.MutatingWebhook{
		Name: name, FailurePolicy: new(admissionv1.Ignore), Rules: make([]admissionv1.RuleWithOperations, 1),
		ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "system", Name: "svc"}, CABundle: pemOf(authority)},
	}
}

// mutating lists the configuration of another program, which fails closed, and then leasetune's with some edits.
func mutating(edits ...func(*configuration)) admissionv1.MutatingWebhookConfigurationList {
	other := configuration{Webhooks: []admissionv1.MutatingWebhook{{Name: "other.example.com", FailurePolicy: new(admissionv1.Fail)}}}
	ours := configuration{ObjectMeta: metav1.ObjectMeta{Name: "leasetune"}, Webhooks: []admissionv1.MutatingWebhook{
		mutatingWebhook("pods.leasetune.io"), mutatingWebhook("namespace-pods.leasetune.io"), mutatingWebhook("workloads.leasetune.io"),
	}}
	for _, edit := range edits {
		edit(&ours)
	}
	return admissionv1.MutatingWebhookConfigurationList{Items: []configuration{other, ours}}
}

func validating() admissionv1.ValidatingWebhookConfigurationList {
	w := mutatingWebhook("policy.leasetune.io")
	return admissionv1.ValidatingWebhookConfigurationList{Items: []admissionv1.ValidatingWebhookConfiguration{{
		Webhooks: []admissionv1.ValidatingWebhook{{Name: w.Name, FailurePolicy: w.FailurePolicy, ClientConfig: w.ClientConfig}},
	}}}
}

func allNamespaces(c *configuration) {
	c.Webhooks = append(c.Webhooks, mutatingWebhook("unlabelled-pods.leasetune.io"))
}

func labelledOnly(c *configuration) { c.Webhooks[0].Rules = nil }

// withBundle gives workloads.leasetune.io another caBundle.
func withBundle(bundle []byte) answers {
	return answers{listMutating: mutating(func(c *configuration) { c.Webhooks[2].ClientConfig.CABundle = bundle })}
}

// reachedAt has only the webhook pods.leasetune.io, with the URL of a server.
func reachedAt(server *httptest.Server, bundle []byte) answers {
	return notInstalled.with(answers{listMutating: mutating(func(c *configuration) {
		c.Webhooks = c.Webhooks[:1]
		c.Webhooks[0].ClientConfig = admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: bundle}
	})})
}

func startServer(t *testing.T) *httptest.Server {
	server := httptest.NewTLSServer(nil)
	t.Cleanup(server.Close)
	return server
}

func endpointOf(pod string, isReady bool) discoveryv1.Endpoint {
	return discoveryv1.Endpoint{Addresses: []string{"192.0.2.1"}, TargetRef: &corev1.ObjectReference{Name: pod}, Conditions: discoveryv1.EndpointConditions{Ready: &isReady}}
}

func endpoints(items ...discoveryv1.Endpoint) discoveryv1.EndpointSliceList {
	return discoveryv1.EndpointSliceList{Items: []discoveryv1.EndpointSlice{{Endpoints: items}}}
}

func TestTheWebhooksCheck(t *testing.T) {
	failsClosed := func(c *configuration) { c.Webhooks[1].FailurePolicy = new(admissionv1.Fail) }
	repeated := func(c *configuration) { c.Webhooks[2] = c.Webhooks[0] }
	testCheck(t, "webhooks", map[string]checkCase{
		"the default installation has four webhooks": {want: "ok all 4 webhooks are configured, and fail open"},
		"a webhook with no rules is not counted":     {answers: answers{listMutating: mutating(allNamespaces, func(c *configuration) { c.Webhooks[3].Rules = nil })}, want: "ok all 4 webhooks are configured, and fail open"},
		"all-namespaces adds a fifth":                {answers: answers{listMutating: mutating(allNamespaces)}, want: "ok all 5 webhooks are configured, and fail open"},
		"all-namespaces contradicts labelled-only": {
			answers: answers{listMutating: mutating(allNamespaces, labelledOnly)}, want: "FAIL the components labelled-only and all-namespaces contradict each other; remove one",
		},
		"the karpenter component adds a fifth": {answers: answers{listMutating: mutating(withKarpenter())}, want: "ok all 5 webhooks are configured, and fail open"},
		"the component labelled-only is named": {
			answers: answers{listMutating: mutating(labelledOnly)},
			want:    "ok all 4 webhooks are configured, and fail open; with labelled-only, they set timers only in labelled namespaces",
		},
		"leasetune is not installed": {
			answers: notInstalled,
			want:    "FAIL no configuration has [pods.leasetune.io namespace-pods.leasetune.io workloads.leasetune.io policy.leasetune.io]; apply deploy/default",
		},
		"one webhook fails closed, one is there twice, and one is missing": {
			answers: answers{listMutating: mutating(failsClosed, repeated)},
			want: "FAIL namespace-pods.leasetune.io has failurePolicy: Fail, so it can block the cluster; set it to Ignore; " +
				"pods.leasetune.io is there twice; remove one installation; no configuration has [workloads.leasetune.io]; apply deploy/default",
		},
		"neither kind of configuration can be read": {answers: answers{listMutating: unauthorized, listValidating: down}, want: "FAIL " + askForPermission + "; etcd is down"},
	})
}

func TestTheBundleCheck(t *testing.T) {
	const (
		hasCA    = "ok each webhook has a CA to trust"
		overlays = "check cert-manager's CA injector, or your overlay's ca.crt"
	)
	server := startServer(t)
	testCheck(t, "ca-bundle", map[string]checkCase{
		"every bundle holds a certificate":                   {want: hasCA},
		"leasetune is not installed":                         {answers: notInstalled, want: noWebhook},
		"the webhooks that could be read are checked":        {answers: answers{listMutating: unauthorized}, want: hasCA},
		"a webhook with a URL needs no bundle":               {answers: reachedAt(server, nil), want: hasCA},
		"a webhook with a URL has a bundle of other text":    {answers: reachedAt(server, []byte("no")), want: "FAIL the caBundle of pods.leasetune.io holds no certificate; " + overlays},
		"a webhook with a Service has no bundle":             {answers: withBundle(nil), want: "FAIL the caBundle of workloads.leasetune.io holds no certificate; " + overlays},
		"a self-signed webhook has not written a bundle yet": {answers: withBundle(nil).with(withSelfSigned), want: "FAIL the caBundle of workloads.leasetune.io holds no certificate; " + seeItsLogs},
	})
}

func TestTheEndpointsCheck(t *testing.T) {
	unnamed := discoveryv1.Endpoint{Addresses: []string{"192.0.2.2"}}
	testCheck(t, "endpoints", map[string]checkCase{
		"leasetune is not installed":        {answers: notInstalled, want: noWebhook},
		"the webhook has a URL":             {answers: reachedAt(startServer(t), nil), want: "ok the webhook is reached by URL, so it needs no Service"},
		"the user may not list endpoints":   {answers: answers{listEndpoints: unauthorized}, want: "FAIL " + askForPermission},
		"a Pod that is listed twice is one": {answers: answers{listEndpoints: endpoints(endpointOf("a", true), endpointOf("a", true))}, want: "ok the Service system/svc has 1 ready endpoint"},
		"an endpoint without a Pod or a condition is ready": {
			answers: answers{listEndpoints: endpoints(endpointOf("a", true), unnamed)}, want: "ok the Service system/svc has 2 ready endpoints",
		},
		"the only endpoint is not ready": {
			answers: answers{listEndpoints: endpoints(endpointOf("a", false))}, want: "FAIL the Service system/svc has no ready endpoint; see kubectl describe pods -n system",
		},
	})
}

func TestTheCertificateCheck(t *testing.T) {
	const (
		isTrusted = "ok the certificate is trusted, and is valid until "
		createIt  = " holds the webhook's certificate; create it, or see kubectl describe certificates -n system"
		expires   = "FAIL the certificate is valid only until 2030-01-07T23:59:59Z; "
		reissue   = "; issue it for svc.system.svc, from the CA in the caBundle"
	)
	inAWeek := today.AddDate(0, 0, 7)
	expiring := secretWith(issue(host, inAWeek.Add(-time.Second), authority))
	intermediate := issue("intermediate", inAWeek, authority)
	mountingOwn := deployments(selfSigning)
	mountingOwn.Items[0].Spec.Template.Spec.Volumes = mounting("own").Volumes
	server, stopped := startServer(t), startServer(t)
	stopped.Close()
	address := stopped.Listener.Addr().String()

	testCheck(t, "certificate", map[string]checkCase{
		"leasetune is not installed":                {answers: notInstalled, want: noWebhook},
		"a certificate that lasts a week will do":   {answers: answers{getSecret: secretWith(issue(host, inAWeek, authority))}, want: isTrusted + "2030-01-08T00:00:00Z"},
		"a certificate comes with its intermediate": {answers: answers{getSecret: secretWith(issue(host, inAWeek, intermediate), intermediate)}, want: isTrusted + "2030-01-08T00:00:00Z"},
		"a certificate lasts a second less than a week": {
			answers: answers{getSecret: expiring}, want: expires + "renew it, or see why cert-manager does not with kubectl describe certificates -A",
		},
		"a self-signed certificate is about to expire": {answers: withSelfSigned.with(answers{getSecret: expiring}), want: expires + seeItsLogs},
		"a certificate is for another name": {
			answers: answers{getSecret: secretWith(issue("other", inAWeek, authority))},
			want:    "FAIL pods.leasetune.io does not trust the certificate (x509: certificate is valid for other, not svc.system.svc)" + reissue,
		},
		"one webhook trusts another CA": {
			answers: withBundle(pemOf(issue("stranger", inAWeek, nil))),
			want:    "FAIL workloads.leasetune.io does not trust the certificate (x509: certificate signed by unknown authority)" + reissue,
		},

		"the Secret is missing":                   {answers: answers{getSecret: nil}, want: "FAIL no Secret system/leasetune-tls" + createIt},
		"the Secret is empty":                     {answers: answers{getSecret: corev1.Secret{}}, want: "FAIL no Secret system/leasetune-tls" + createIt},
		"the webhook's Pod mounts another Secret": {answers: answers{getServerPod: corev1.Pod{Spec: mounting("mounted")}}, want: "FAIL no Secret system/mounted" + createIt},
		"without a Pod the usual Secret is read":  {answers: answers{listEndpoints: unauthorized, getServerPod: nil}, want: isTrusted + "2080-01-01T00:00:00Z"},
		"without a Pod a self-signed Deployment names the Secret": {
			answers: answers{listServers: mountingOwn, listEndpoints: endpoints()}, want: "FAIL no Secret system/own holds the webhook's certificate; " + seeItsLogs,
		},
		"the user may not read the webhook's Pod": {answers: answers{getServerPod: unauthorized}, want: "FAIL " + askForPermission},
		"the user may not read the Secret":        {answers: answers{getSecret: unauthorized}, want: "FAIL " + askForPermission},

		"the server at a URL shows a trusted certificate": {
			answers: reachedAt(server, pemOf(server.Certificate())), want: isTrusted + server.Certificate().NotAfter.Format(time.RFC3339),
		},
		"the server at a URL is down": {
			answers: reachedAt(stopped, nil), want: "FAIL dial tcp " + address + ": connect: connection refused; start leasetune serve at " + address,
		},
	})
}
