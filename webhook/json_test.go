package webhook

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/randfill"
)

func decodesAsKubernetesDoes[T decodedPod | admissionv1.AdmissionReview](t *testing.T, sent []byte) {
	t.Helper()
	var got, want T
	if err := kubejson.Unmarshal(sent, &want); err != nil {
		t.Fatalf("Kubernetes refuses %s: %v", sent, err)
	}
	if err := jsonv2.Unmarshal(sent, &got, likeAPIServer); err != nil {
		t.Fatalf("%s: %v", sent, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-Kubernetes +leasetune):\n%s", sent, diff)
	}
}

func TestEveryFieldDecodesAsKubernetesDoes(t *testing.T) {
	// Random managed fields and objects would not be JSON.
	fill := randfill.NewWithSeed(5).NumElements(0, 2).SkipFieldsWithPattern(regexp.MustCompile("FieldsV1")).
		Funcs(func(object *runtime.RawExtension, _ randfill.Continue) { object.Raw = []byte(`{"a":[1,null]}`) }).Fill
	for range 200 {
		var both struct {
			decodedPod
			admissionv1.AdmissionReview
		}
		fill(&both.decodedPod)
		fill(&both.AdmissionReview)
		sent, err := json.Marshal(both)
		if err != nil {
			t.Fatal(err)
		}
		decodesAsKubernetesDoes[decodedPod](t, sent)
		decodesAsKubernetesDoes[admissionv1.AdmissionReview](t, sent)
	}
}

func TestOddJSONDecodesAsKubernetesDoes(t *testing.T) {
	for name, pod := range map[string]string{
		"a repeated name":    `{"metadata":{"managedFields":[{"fieldsV1":{"f:spec":{},"f:spec":{}}}]}}`,
		"broken UTF-8":       "{\"metadata\":{\"name\":\"a\xffb\",\"managedFields\":[{\"fieldsV1\":{\"f:\xff\":{}}}]}}",
		"half of a pair":     `{"spec":{"containers":[{"args":["\ud800"]}]}}`,
		"another case":       `{"spec":{"containers":[{"Args":["--leader-elect"]}]}}`,
		"nulls":              `{"metadata":{"creationTimestamp":null,"annotations":{"a":null}},"spec":{"containers":[{"args":[null],"env":null}]}}`,
		"a field of its own": `{"spec":{"containers":[{"env":[{"name":"A","valueFrom":{"laterRef":{"n":1e999}}}]}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			decodesAsKubernetesDoes[decodedPod](t, []byte(pod))
			decodesAsKubernetesDoes[admissionv1.AdmissionReview](t, []byte(`{"request":{"object":`+pod+`,"oldObject":null}}`))
		})
	}
}

// The error is logged.
func TestTheErrorForABadPodQuotesNoCommandOrEnvironment(t *testing.T) {
	for _, container := range []string{
		`{"args":"8675309"}`, `{"args":[8675309]}`, `{"command":[["8675309"]]}`, `{"env":["8675309"]}`, `{"env":{"A":"8675309"}}`,
		`{"env":[{"value":8675309}]}`, `{"env":[{"valueFrom":"8675309"}]}`,
	} {
		if _, err := decodePod([]byte(`{"spec":{"containers":[` + container + `]}}`)); err == nil || strings.Contains(err.Error(), "8675309") {
			t.Errorf("%s: got %v", container, err)
		}
	}
}
