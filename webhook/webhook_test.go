package webhook

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	evanphx "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/policy"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// views is a fixed set of policies, by namespace.
type views map[string]policy.View

func (v views) View(namespace string) policy.View { return v[namespace] }

type panicking struct{}

func (panicking) View(string) policy.View { panic("a bug") }

func parsePolicy(namespace string, data map[string]string) *policy.Policy {
	return policy.Parse(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: policy.ConfigMapName}, Data: data}, "system")
}

func handlersOver(policies PolicySource) map[string]http.Handler {
	return Handlers(Config{Policies: policies, PolicyNamespace: "system", Events: &record.FakeRecorder{}, Metrics: prometheus.NewRegistry()})
}

// create returns a request to create an object, which is given as JSON.
func create(group, kind, object string) admissionv1.AdmissionRequest {
	return admissionv1.AdmissionRequest{
		UID: "1", Namespace: "team", Operation: admissionv1.Create,
		Kind:   metav1.GroupVersionKind{Group: group, Version: "v1", Kind: kind},
		Object: runtime.RawExtension{Raw: []byte(object)},
	}
}

// send takes a request through the HTTP handler for a path.
func send(t *testing.T, handlers map[string]http.Handler, path string, req admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	t.Helper()
	review := admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: &req}
	body, err := json.Marshal(review)
	if err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	handlers[path].ServeHTTP(recorder, request)
	if err := json.Unmarshal(recorder.Body.Bytes(), &review); err != nil || review.Response.UID != req.UID {
		t.Fatalf("the answer %s: %v", recorder.Body, err)
	}
	return review.Response
}

// admitted returns the object as the API server would go on with it, and fails the test if it would not.
func admitted(t *testing.T, req admissionv1.AdmissionRequest, response *admissionv1.AdmissionResponse) string {
	t.Helper()
	if !response.Allowed {
		t.Fatalf("%s is denied: %v", req.Object.Raw, response.Result)
	}
	if response.Patch == nil {
		return string(req.Object.Raw)
	}
	patch, err := evanphx.DecodePatch(response.Patch)
	if err != nil {
		t.Fatal(err)
	}
	patched, err := patch.Apply(req.Object.Raw)
	if err != nil {
		t.Fatalf("%s does not apply to %s: %v", response.Patch, req.Object.Raw, err)
	}
	return string(patched)
}

func TestEveryWebhookAdmitsWhatItFailsOn(t *testing.T) {
	configMap := create("", "ConfigMap", `{"metadata":{"name":"leasetune-policy"}}`)
	configMap.Name = policy.ConfigMapName
	for path, req := range map[string]admissionv1.AdmissionRequest{
		"/mutate-pods":           create("", "Pod", `{"spec":{"containers":"none"}}`),
		"/mutate-namespace-pods": create("", "Pod", `[]`),
		"/mutate-workloads":      create("apps", "Deployment", `{"spec":{"template":{}}}`),
		"/validate-policy":       configMap,
	} {
		response := send(t, handlersOver(panicking{}), path, req)
		const want = "leasetune: InternalError: the object is admitted unchecked; report it as a bug, with the webhook's log"
		if !response.Allowed || response.Patch != nil || strings.Join(response.Warnings, "\n") != want {
			t.Errorf("%s: %v", path, response)
		}
	}
}
