package integration

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestALabelledNamespace(t *testing.T) {
	env := borrowEnvironment(t)
	labelled, plain := env.newNamespace(t, optedIn), env.newNamespace(t, nil)
	for name, tc := range map[string]struct {
		annotations stringMap
		want        string
	}{
		"recognized": {annotations: nil, want: "75s/65s/5s from built-in"},
		"annotated":  {annotations: stringMap{profileKey: "fast"}, want: "6s/4s/1s from built-in"},
		"opted out":  {annotations: stringMap{profileKey: "none"}, want: "untouched"},
	} {
		t.Run(name, func(t *testing.T) {
			n := env.calls(t, "/mutate-(namespace-)?pods", func() { check(t, is(env.createPod(t, labelled, newPod(attacherImage, tc.annotations)), tc.want)) })
			if n != 1 {
				t.Errorf("the webhook was called %d times", n)
			}
		})
	}
	t.Run("any other Pod is as it would be elsewhere", func(t *testing.T) {
		got, want := env.createPod(t, labelled, newPod("nginx", nil)), env.createPod(t, plain, newPod("nginx", nil))
		if diff := cmp.Diff(want.Spec, got.Spec) + cmp.Diff(want.Annotations, got.Annotations) + cmp.Diff(want.Labels, got.Labels); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestNothingElseCallsTheWebhook(t *testing.T) {
	env := borrowEnvironment(t)
	plain, disabled, labelled := env.newNamespace(t, nil), env.newNamespace(t, stringMap{"leasetune.io/inject": "disabled"}), env.newNamespace(t, optedIn)
	annotated := env.createPod(t, plain, newPod(attacherImage, stringMap{profileKey: "fast"}))
	mirror := newPod(attacherImage, stringMap{profileKey: "fast", corev1.MirrorPodAnnotationKey: "x"})
	mirror.Spec.NodeName = "node"

	if n := env.calls(t, "/", func() {
		for _, pod := range []*corev1.Pod{
			env.createPod(t, plain, newPod(attacherImage, nil)),
			env.createPod(t, plain, newPod(attacherImage, stringMap{"team": "a"})),
			env.createPod(t, disabled, newPod(attacherImage, nil)),
			env.createPod(t, plain, mirror),
			env.createPod(t, labelled, mirror),
		} {
			check(t, is(pod, "untouched"))
		}
		env.kubectl(t, "", "label", "-n", plain, "pod", annotated.Name, "a=b")
		env.kubectl(t, "", "create", "-n", plain, "configmap", "other", "--from-literal=preset=none")
		env.kubectl(t, workloadYAML("Deployment", attacherImage, "{team: a}", "null"), "create", "-n", plain, "-f", "-")
		env.kubectl(t, workloadYAML("ReplicaSet", attacherImage, "{leasetune.io/profile: fast}", "null"), "create", "-n", disabled, "-f", "-")
	}); n != 0 {
		t.Errorf("the webhook was called %d times", n)
	}
}

func TestKubeSystemIsIncluded(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.newPodsGet(t, "kube-system", "default", "75s/65s/5s from built-in")
}

func TestAdmissionMakesNoAPICall(t *testing.T) {
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, optedIn)
	before := env.metric(t, "rest_client_requests_total")
	for range 20 {
		check(t, is(env.createPod(t, ns, newPod(attacherImage, nil)), "75s/65s/5s from built-in"))
	}
	env.kubectl(t, workloadYAML("Deployment", attacherImage, "{leasetune.io/profile: fast}", "null"), "create", "-n", ns, "-f", "-")
	env.applyPolicy(t, ns, stringMap{"preset": "fast"})
	if n := env.metric(t, "rest_client_requests_total") - before; n != 0 {
		t.Errorf("the webhook made %d requests", n)
	}
}

func TestAPodAtTheAnnotationLimitIsAdmittedWithItsTimers(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	pod := newPod(attacherImage, stringMap{profileKey: "fast", "big": strings.Repeat("x", 256<<10-len(profileKey+"fast"+"big"))})
	got := env.createPod(t, env.newNamespace(t, nil), pod, metav1.DryRunAll)
	if _, hasStatus := got.Annotations[statusKey]; hasStatus || !patchedArgs.MatchString(strings.Join(got.Spec.Containers[0].Args, " ")) {
		t.Errorf("got %s", describe(got))
	}
}
