package rollout

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

// answers maps a request, such as "GET deployments/a" or "POST pods dry-run", to an object, an error, or a list inTurn.
// Any other request is answered with NotFound.
type answers map[string]any

// inTurn lists the answers to a request that is repeated. The last of them stays.
type inTurn []any

func (a answers) with(changes answers) answers {
	merged := maps.Clone(a)
	maps.Copy(merged, changes)
	return merged
}

// script stands in for the network, so a test needs no API server, and runs on the clock of synctest.
type script struct {
	answers answers
	// afterWrite replaces answers once a request has changed the cluster.
	afterWrite answers
	// writes has the requests that changed the cluster, each with its body if it is a patch.
	writes []string
}

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	path := request.URL.Path
	if _, inNamespace, ok := strings.Cut(path, "/namespaces/ns/"); ok {
		path = inNamespace
	}
	key := request.Method + " " + path
	isDryRun := request.URL.Query().Has("dryRun")
	if isDryRun {
		key += " dry-run"
	} else if strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata") {
		key += " metadata"
	}
	answer := s.answers[key]
	if turns, ok := answer.(inTurn); ok {
		answer = turns[0]
		s.answers[key] = turns[min(1, len(turns)-1):]
	}
	if answer == nil {
		answer = apierrors.NewNotFound(schema.GroupResource{}, path)
	}
	code := http.StatusOK
	if refusal, ok := answer.(*apierrors.StatusError); ok {
		st := refusal.Status()
		st.APIVersion, st.Kind = "v1", "Status"
		answer, code = st, int(st.Code)
	} else if request.Method != http.MethodGet && !isDryRun {
		if request.Method == http.MethodPatch {
			patch, _ := io.ReadAll(request.Body)
			key += " " + string(patch)
		}
		s.writes = append(s.writes, key)
		s.answers = s.answers.with(s.afterWrite)
	}
	body, err := json.Marshal(answer)
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body))}, err
}

// plan makes the plan for a status, with the policies that the script has at first.
func (s *script) plan(t *testing.T, st *status.Status) (*Plan, error) {
	t.Helper()
	s.answers = answers{"GET /api/v1/configmaps": corev1.ConfigMapList{}, "GET /api/v1/namespaces": corev1.NamespaceList{}}.with(s.answers)
	config := &rest.Config{Host: "http://script.invalid", QPS: -1, Transport: s}
	cluster := kube.Cluster{Client: kubernetes.NewForConfigOrDie(config), Metadata: metadata.NewForConfigOrDie(config), PolicyNamespace: "system"}
	policies, err := cluster.ReadPolicies(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	st.Policies = policies
	return New(t.Context(), cluster, st)
}

func missed(workloads ...workload.Workload) *status.Status {
	st := &status.Status{}
	for _, w := range workloads {
		st.Rows = append(st.Rows, &status.Row{Workload: w, State: status.Missed})
	}
	return st
}

func podList(pods ...corev1.Pod) corev1.PodList {
	return corev1.PodList{Items: pods}
}

func metadataOf(pods ...corev1.Pod) metav1.PartialObjectMetadataList {
	list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadataList"}}
	for _, pod := range pods {
		list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: pod.ObjectMeta})
	}
	return list
}

func refusal(code int32, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Message: message}}
}

var (
	unauthorized = refusal(http.StatusForbidden, `User "u" cannot do that`)
	denied       = refusal(http.StatusForbidden, "exceeded quota")
	conflict     = refusal(http.StatusConflict, "it was modified")
	down         = refusal(http.StatusServiceUnavailable, "etcd is down")
)

const askForPermission = `User "u" cannot do that; ask for that permission`

// runCase is a run of one workload, with a timeout of 2s.
type runCase struct {
	// kind is Deployment by default.
	kind                          workload.Kind
	isRestarting, hasLease, evict bool
	// answers and afterWrite are changes to those of a run that succeeds.
	answers, afterWrite answers

	want        Result
	wantMessage string
	// wantWrites counts the requests that change the cluster.
	wantWrites int
	// wantProgress is compared only if it is set.
	wantProgress []string
}

func (tc runCase) run(t *testing.T, usual, usualAfterWrite answers) (writes []string) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{answers: usual.with(tc.answers), afterWrite: usualAfterWrite.with(tc.afterWrite)}
		st := missed(workloadOf(workload.Deployment))
		row := st.Rows[0]
		if tc.kind != "" {
			row.Kind = tc.kind
		}
		if tc.isRestarting {
			st.Restarting = []workload.Workload{row.Workload}
		}
		if tc.hasLease {
			row.Lease = &status.Lease{Namespace: "ns", Name: "lease"}
		}
		plan, err := s.plan(t, st)
		if err != nil {
			t.Fatal(err)
		}
		if tc.evict {
			plan.AllowEviction()
		}
		var progress []string
		err = plan.Run(t.Context(), Options{Timeout: 2 * time.Second, Progress: func(_ workload.Workload, message string) { progress = append(progress, message) }})

		step := plan.Steps[0]
		expect(t, tc.want, step.Result)
		expect(t, tc.wantMessage, step.Message)
		expect(t, tc.wantMessage != "", step.IsLeftBehind())
		if (err != nil) != (tc.want == Failed) || (err != nil && err.Error() != tc.wantMessage) {
			t.Errorf("the run ends with the error %v", err)
		}
		if len(s.writes) != tc.wantWrites {
			t.Errorf("its writes are %q, want %d", s.writes, tc.wantWrites)
		}
		if tc.wantProgress != nil {
			expect(t, tc.wantProgress, progress)
		}
		writes = s.writes
	})
	return writes
}
