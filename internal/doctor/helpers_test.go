package doctor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/dialect"
)

// These are doctor's requests, if leasetune is installed in the namespace system and the dry runs go to default.
const (
	getVersion      = "GET /version"
	listMutating    = "GET mutatingwebhookconfigurations"
	listValidating  = "GET validatingwebhookconfigurations"
	listServers     = "GET system/deployments leasetune.io/component=webhook"
	listEndpoints   = "GET system/endpointslices kubernetes.io/service-name=svc"
	getServerPod    = "GET system/pods/webhook-0"
	getSecret       = "GET system/secrets/leasetune-tls"
	listPolicies    = "GET configmaps"
	listNamespaces  = "GET namespaces"
	listNames       = "GET configmaps metadata"
	createPod       = "POST default/pods"
	createWorkload  = "POST default/deployments"
	createPolicy    = "POST default/configmaps"
	listWorkloads   = "GET deployments"
	getClaimsGroup  = "GET /apis/karpenter.sh/v1"
	listClaims      = "GET nodeclaims"
	listHandovers   = "GET system/deployments app.kubernetes.io/name=leasetune,app.kubernetes.io/component=handover"
	listControllers = "GET system/deployments app.kubernetes.io/name=leasetune,app.kubernetes.io/component=controller"
	reviewAccess    = "POST subjectaccessreviews"
)

// answers stands in for the network. It maps a request to an object, an error, or a function from the request to an
// object. Any other request is answered with NotFound.
type answers map[string]any

// installed returns the answers of a cluster that has deploy/default, and in which every check passes.
func installed() answers {
	return answers{
		getVersion: version.Info{}, listMutating: mutating(), listValidating: validating(), listServers: deployments(),
		listEndpoints: endpoints(endpointOf("webhook-0", true)), getServerPod: corev1.Pod{}, getSecret: secretWith(serving),
		listPolicies: corev1.ConfigMapList{}, listNamespaces: namespaces(), listNames: named(),
		createPod: admittedPod("75s", "65s", "5s"), createWorkload: admittedDeployment(), createPolicy: refusedByWebhook(dialect.CatalogDigest()),
		listWorkloads: deployments(), listHandovers: deployments(), listControllers: deployments(), reviewAccess: allowAllBut(right{}),
	}
}

func (a answers) with(changes answers) answers {
	merged := answers{}
	maps.Copy(merged, a)
	maps.Copy(merged, changes)
	return merged
}

var apiPrefix = regexp.MustCompile(`^/(api|apis/[^/]+)/v1/(namespaces/)?`)

func (a answers) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	key := request.Method + " " + apiPrefix.ReplaceAllString(request.URL.Path, "")
	if selector := request.URL.Query().Get("labelSelector"); selector != "" {
		key += " " + selector
	} else if strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata") {
		key += " metadata"
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}}
	object := a[key]
	if object == nil {
		object = refusal{code: http.StatusNotFound, message: "not found"}
	}
	switch answer := object.(type) {
	case error:
		return nil, answer
	case func(*http.Request) any:
		object = answer(request)
	case refusal:
		status := metav1.Status{Status: metav1.StatusFailure, Code: answer.code, Reason: answer.reason, Message: answer.message}
		status.APIVersion, status.Kind = "v1", "Status"
		object, response.StatusCode = status, int(answer.code)
		response.Header.Set("Warning", fmt.Sprintf("299 - %q", answer.warning))
	}
	body, err := json.Marshal(object)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

func (a answers) cluster() kube.Cluster {
	config := &rest.Config{Host: "http://answers.invalid", QPS: -1, Transport: a, WarningHandler: rest.NoWarnings{}}
	config.ContentType = "application/json"
	return kube.Cluster{Client: kubernetes.NewForConfigOrDie(config), Metadata: metadata.NewForConfigOrDie(config), PolicyNamespace: "system"}
}

// refusal is an answer with an error's status code.
type refusal struct {
	code             int32
	reason           metav1.StatusReason
	message, warning string
}

var (
	unauthorized = refusal{code: http.StatusForbidden, message: `User "u" cannot do that`}
	down         = refusal{code: http.StatusServiceUnavailable, message: "etcd is down"}
)

const askForPermission = `User "u" cannot do that; ask for that permission`

// today is the time at which certificates are judged.
var today = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// factsOf reads an installed cluster with some changes. Its namespace is that of the flag -n, and may be empty.
func factsOf(t *testing.T, changes answers, namespace string) *facts {
	t.Helper()
	c := installed().with(changes).cluster()
	c.Namespace = namespace
	f := &facts{policyNamespace: c.PolicyNamespace, errs: map[string]error{}}
	if err := f.read(t.Context(), c, "default"); err != nil {
		t.Fatal(err)
	}
	f.installation.now = today
	return f
}

// checkCase is a cluster, and what one check says of it.
type checkCase struct {
	// answers are changes to those of an installed cluster.
	answers answers
	// namespace is the value of the flag -n.
	namespace string
	// want has a line for each time that the check is printed. The line begins with ok, warn or FAIL.
	want string
}

func testCheck(t *testing.T, checkName string, cases map[string]checkCase) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var lines []string
			for _, check := range factsOf(t, tc.answers, tc.namespace).checkAll() {
				if check.Name == checkName {
					lines = append(lines, resultOf(check)+" "+check.Message)
				}
			}
			expect(t, tc.want, strings.Join(lines, "\n"))
		})
	}
}

func resultOf(check Check) string {
	switch {
	case !check.OK:
		return "FAIL"
	case check.IsWarning:
		return "warn"
	}
	return "ok"
}

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// deployments returns a list with a Deployment for each container. Each has a ready Pod, which mounts leasetune-tls.
func deployments(containers ...corev1.Container) (list appsv1.DeploymentList) {
	for _, container := range containers {
		d := appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: container.Name}, Status: appsv1.DeploymentStatus{ReadyReplicas: 1}}
		d.Spec.Template.Spec = mounting("leasetune-tls")
		d.Spec.Template.Spec.ServiceAccountName, d.Spec.Template.Spec.Containers = "account", []corev1.Container{container}
		list.Items = append(list.Items, d)
	}
	return list
}

func mounting(secret string) corev1.PodSpec {
	return corev1.PodSpec{Volumes: []corev1.Volume{
		{Name: "other", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "other"}}},
		{Name: "tls", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}},
	}}
}

// allowAllBut answers access reviews. It gives the ServiceAccount system/account every right except one.
func allowAllBut(denied right) func(*http.Request) any {
	return func(request *http.Request) any {
		var review authorizationv1.SubjectAccessReview
		err := json.NewDecoder(request.Body).Decode(&review)
		review.Status.Allowed = err == nil && review.Spec.User == "system:serviceaccount:system:account" && *review.Spec.ResourceAttributes != denied
		return review
	}
}
