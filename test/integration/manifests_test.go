package integration

import (
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/webhook"
)

// shipped returns the one object of a kind in deploy/default.
func shipped[T any](t *testing.T, kind string) T {
	t.Helper()
	objects, err := control.Manifests(t.Context())
	check(t, err)
	var found []T
	for _, object := range objects {
		if object.GetKind() == kind {
			var typed T
			check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
			found = append(found, typed)
		}
	}
	if len(found) != 1 {
		t.Fatalf("deploy/default has %d of %s", len(found), kind)
	}
	return found[0]
}

// The other tests reach the webhook by URL, so this one follows the names along the path that a real cluster takes.
func TestTheManifestsLeadFromTheAPIServerToThePod(t *testing.T) {
	service, pod := shipped[corev1.Service](t, "Service"), shipped[appsv1.Deployment](t, "Deployment").Spec.Template
	issuer := shipped[metav1.PartialObjectMetadata](t, "Issuer")
	certificate := shipped[struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			SecretName string                      `json:"secretName"`
			DNSNames   []string                    `json:"dnsNames"`
			IssuerRef  corev1.LocalObjectReference `json:"issuerRef"`
		} `json:"spec"`
	}](t, "Certificate")
	same := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s is %q, want %q", what, got, want)
		}
	}

	var paths []string
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		configuration := shipped[admissionregistrationv1.MutatingWebhookConfiguration](t, kind)
		same(kind+"'s CA", configuration.Annotations["cert-manager.io/inject-ca-from"], certificate.Metadata.Namespace+"/"+certificate.Metadata.Name)
		for _, w := range configuration.Webhooks {
			paths = append(paths, *w.ClientConfig.Service.Path)
			same(w.Name+"'s Service", w.ClientConfig.Service.Namespace+"/"+w.ClientConfig.Service.Name, service.Namespace+"/"+service.Name)
			reinvoked := w.ReinvocationPolicy != nil && *w.ReinvocationPolicy == admissionregistrationv1.IfNeededReinvocationPolicy
			if *w.FailurePolicy != admissionregistrationv1.Ignore || *w.TimeoutSeconds != 2 || reinvoked != strings.HasPrefix(kind, "Mutating") {
				t.Errorf("%s must fail open within 2 s, and be reinvoked if it mutates", w.Name)
			}
		}
	}
	slices.Sort(paths)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(webhook.Handlers(webhook.Config{Metrics: prometheus.NewRegistry()}))), paths); diff != "" {
		t.Errorf("paths (-served +shipped):\n%s", diff)
	}

	same("the certificate's name", strings.Join(certificate.Spec.DNSNames, " "), service.Name+"."+service.Namespace+".svc")
	same("the certificate's issuer", certificate.Spec.IssuerRef.Name, issuer.Name)
	same("the mounted Secret", pod.Spec.Volumes[0].Secret.SecretName, certificate.Spec.SecretName)
	same("the Service's target", service.Spec.Ports[0].TargetPort.StrVal, pod.Spec.Containers[0].Ports[0].Name)
	if service.Spec.Ports[0].Port != 443 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
		t.Errorf("the Service %v does not lead from port 443 to the Pod", service.Spec)
	}
}

func TestTheDeploymentFitsTheDefaultsOfServe(t *testing.T) {
	help, err := exec.CommandContext(t.Context(), binary, "serve", "--help").Output()
	check(t, err)
	container := shipped[appsv1.Deployment](t, "Deployment").Spec.Template.Spec.Containers[0]
	ports := stringMap{}
	for _, port := range container.Ports {
		ports[port.Name] = fmt.Sprint(":", port.ContainerPort)
	}
	for flag, want := range (stringMap{
		"cert-dir":                  container.VolumeMounts[0].MountPath,
		"webhook-bind-address":      ports["webhook"],
		"metrics-bind-address":      ports["metrics"],
		"health-probe-bind-address": ports[container.ReadinessProbe.HTTPGet.Port.StrVal],
	}) {
		if !regexp.MustCompile(`--` + flag + ` .*\(default "` + regexp.QuoteMeta(want) + `"\)`).Match(help) {
			t.Errorf("the default of --%s is not %q", flag, want)
		}
	}
	check(t, hook.Probe(t.Context(), container.ReadinessProbe.HTTPGet.Path))
	check(t, hook.Probe(t.Context(), container.LivenessProbe.HTTPGet.Path))
}
