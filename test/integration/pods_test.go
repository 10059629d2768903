package integration

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestALabelledNamespace(t *testing.T) {
	labelled, plain := newNamespace(t, optedIn), newNamespace(t, nil)
	for name, tc := range map[string]struct {
		annotations stringMap
		want        string
	}{
		"recognized": {annotations: nil, want: "75s/65s/5s from built-in"},
		"annotated":  {annotations: stringMap{profileKey: "fast"}, want: "6s/4s/1s from built-in"},
		"opted out":  {annotations: stringMap{profileKey: "none"}, want: "untouched"},
	} {
		t.Run(name, func(t *testing.T) {
			n := calls(t, "/mutate-(namespace-)?pods", func() { check(t, is(createPod(t, labelled, newPod(attacherImage, tc.annotations)), tc.want)) })
			if n != 1 {
				t.Errorf("the webhook was called %d times", n)
			}
		})
	}
	t.Run("any other Pod is as it would be elsewhere", func(t *testing.T) {
		got, want := createPod(t, labelled, newPod("nginx", nil)), createPod(t, plain, newPod("nginx", nil))
		if diff := cmp.Diff(want.Spec, got.Spec) + cmp.Diff(want.Annotations, got.Annotations) + cmp.Diff(want.Labels, got.Labels); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestNothingElseCallsTheWebhook(t *testing.T) {
	plain, disabled, labelled := newNamespace(t, nil), newNamespace(t, stringMap{"leasetune.io/inject": "disabled"}), newNamespace(t, optedIn)
	annotated := createPod(t, plain, newPod(attacherImage, stringMap{profileKey: "fast"}))
	mirror := newPod(attacherImage, stringMap{profileKey: "fast", corev1.MirrorPodAnnotationKey: "x"})
	mirror.Spec.NodeName = "node"

	if n := calls(t, "/", func() {
		for _, pod := range []*corev1.Pod{
			createPod(t, plain, newPod(attacherImage, nil)),
			createPod(t, plain, newPod(attacherImage, stringMap{"team": "a"})),
			createPod(t, disabled, newPod(attacherImage, nil)),
			createPod(t, plain, mirror),
			createPod(t, labelled, mirror),
		} {
			check(t, is(pod, "untouched"))
		}
		kubectl(t, "", "label", "-n", plain, "pod", annotated.Name, "a=b")
		kubectl(t, "", "create", "-n", plain, "configmap", "other", "--from-literal=preset=none")
		kubectl(t, workloadYAML("Deployment", attacherImage, "{team: a}", "null"), "create", "-n", plain, "-f", "-")
		kubectl(t, workloadYAML("ReplicaSet", attacherImage, "{leasetune.io/profile: fast}", "null"), "create", "-n", disabled, "-f", "-")
	}); n != 0 {
		t.Errorf("the webhook was called %d times", n)
	}
}

func TestKubeSystemIsIncluded(t *testing.T) {
	newPodsGet(t, "kube-system", "default", "75s/65s/5s from built-in")
}

func TestAdmissionMakesNoAPICall(t *testing.T) {
	ns := newNamespace(t, optedIn)
	before := metric(t, "rest_client_requests_total")
	for range 20 {
		check(t, is(createPod(t, ns, newPod(attacherImage, nil)), "75s/65s/5s from built-in"))
	}
	kubectl(t, workloadYAML("Deployment", attacherImage, "{leasetune.io/profile: fast}", "null"), "create", "-n", ns, "-f", "-")
	applyPolicy(t, ns, stringMap{"preset": "fast"})
	if n := metric(t, "rest_client_requests_total") - before; n != 0 {
		t.Errorf("the webhook made %d requests", n)
	}
}

func TestAPodAtTheAnnotationLimitIsAdmittedWithItsTimers(t *testing.T) {
	pod := newPod(attacherImage, stringMap{profileKey: "fast", "big": strings.Repeat("x", 256<<10-len(profileKey+"fast"+"big"))})
	got := createPod(t, newNamespace(t, nil), pod, metav1.DryRunAll)
	if _, hasStatus := got.Annotations[statusKey]; hasStatus || !patchedArgs.MatchString(strings.Join(got.Spec.Containers[0].Args, " ")) {
		t.Errorf("got %s", describe(got))
	}
}
