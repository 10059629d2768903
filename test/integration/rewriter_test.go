package integration

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const (
	zeroDigest = "@sha256:0000000000000000000000000000000000000000000000000000000000000000"
	kedaImage  = "ghcr.io/kedacore/keda:2.15.0"
	kedaMirror = "mirror.example/all/kedacore-keda"

	// The API server calls webhook configurations in the order of their names, and ours is "leasetune".
	beforeOurs, afterOurs = "a-rewriter", "z-rewriter"
)

// addRewriter has another webhook replace some images, in the new Pods of one namespace. It waits until that works.
func (env *environment) addRewriter(t *testing.T, name, namespace string, images stringMap) {
	t.Helper()
	env.addPodWebhook(t, name, namespace, func(pod *corev1.Pod) admission.Response {
		var patch []jsonpatch.Operation
		for i, c := range pod.Spec.Containers {
			if image, ok := images[c.Image]; ok {
				patch = append(patch, jsonpatch.NewOperation("replace", fmt.Sprintf("/spec/containers/%d/image", i), image))
			}
		}
		return admission.Patched("", patch...)
	})
}

// annotatePodsBeforeLeasetune has another webhook give a profile to each new Pod of one namespace.
func (env *environment) annotatePodsBeforeLeasetune(t *testing.T, namespace, profile string) {
	t.Helper()
	env.addPodWebhook(t, beforeOurs, namespace, func(pod *corev1.Pod) admission.Response {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, profileKey, profile)
		return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/annotations", pod.Annotations))
	})
}

// addPodWebhook has another webhook answer for the new Pods of one namespace. It waits until that is called.
func (env *environment) addPodWebhook(t *testing.T, name, namespace string, answer func(*corev1.Pod) admission.Response) {
	t.Helper()
	const probeImage, probeAnswer = "probe", "rewritten"
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, req admission.Request) admission.Response {
		var pod corev1.Pod
		if err := json.Unmarshal(req.Object.Raw, &pod); err != nil {
			return admission.Denied(err.Error())
		}
		if pod.Spec.Containers[0].Image == probeImage {
			return admission.Patched("", jsonpatch.NewOperation("replace", "/spec/containers/0/image", probeAnswer))
		}
		return answer(&pod)
	})})
	t.Cleanup(server.Close)

	configuration := &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name + "-" + namespace},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: "images.example.com",
			ClientConfig: admissionv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: stringMap{corev1.LabelMetadataName: namespace}},
			SideEffects:             new(admissionv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	_, err := env.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(t.Context(), configuration, metav1.CreateOptions{})
	check(t, err)
	env.undoAfter(t, "delete", "mutatingwebhookconfiguration", configuration.Name)
	eventually(t, func() error {
		if env.createPod(t, namespace, newPod(probeImage, nil), metav1.DryRunAll).Spec.Containers[0].Image != probeAnswer {
			return errors.New("the API server does not call the other webhook")
		}
		return nil
	})
}

func TestALaterWebhookTurnsNoSkipIntoFlags(t *testing.T) {
	env := borrowEnvironment(t)
	const old = "registry.k8s.io/sig-storage/csi-attacher:v3.1.0"
	pinned := strings.Replace(old, ":v3.1.0", zeroDigest, 1)
	f := env.newFleet(t, optedIn)
	env.addRewriter(t, afterOurs, f.ns, stringMap{old: pinned})
	for _, annotations := range []stringMap{nil, {profileKey: "default"}} {
		var pod *corev1.Pod
		if n := env.calls(t, "/mutate-namespace-pods", func() { pod = env.createPod(t, f.ns, newPod(old, annotations), metav1.DryRunAll) }); n != 2 {
			t.Errorf("the webhook was called %d times", n)
		}
		if err := is(pod, "skipped: UnsupportedVersion"); err != nil || pod.Spec.Containers[0].Image != pinned {
			t.Errorf("with the image %s: %v", pod.Spec.Containers[0].Image, err)
		}
	}

	f.add("Deployment", "old", "null", attacherImage, old)
	f.expect("status", 1, statusHeadings+`deployment/old  main  default  built-in  -  -  0/1  -  Skipped(UnsupportedVersion)

NS deployment/old main: "csi-attacher" takes timers in versions >=3.3.0, and this is 3.1.0; upgrade to one of those versions
`)
	if out := f.expect("rollout", 0, ""); !strings.HasPrefix(out.Stderr, "Nothing in the namespace NS is Stale or Missed.") {
		t.Errorf("rollout says %s", out.Stderr)
	}
}

func TestALaterWebhookHidesNoTimers(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	env.addRewriter(t, afterOurs, f.ns, stringMap{kedaImage: kedaMirror})
	f.add("Deployment", "annotated", optIn, attacherImage, kedaImage)
	f.add("Deployment", "labelled", "null", attacherImage, kedaImage)
	rows := func(rest string) string {
		return statusHeadings + "deployment/annotated  main  default  " + rest + "\ndeployment/labelled  main  default  " + rest + "\n"
	}
	for _, name := range []string{"annotated", "labelled"} {
		pod := f.pod(name)
		if status := pod.Annotations[statusKey]; pod.Spec.Containers[0].Image != kedaMirror || !strings.Contains(status, `"timers":{"leaseDuration":"75s"`) {
			t.Errorf("%s has the image %s, and the status %s", name, pod.Spec.Containers[0].Image, status)
		}
	}
	f.expect("status", 0, rows("built-in  75s/65s/5s  75s/65s/5s  1/1  -  Current"))

	f.setPreset("fast", "6s/4s/1s")
	f.expect("status", 1, rows("NS/leasetune-policy  6s/4s/1s  75s/65s/5s  0/1  -  Stale")+
		"\nTo restart what is Stale or Missed, run this, with the same --kubeconfig:\n  leasetune rollout -n NS\n")
	f.expect("rollout", 0, "WORKLOAD  RESULT  MESSAGE\ndeployment/annotated  Restarted  -\ndeployment/labelled  Restarted  -\n")
	f.expect("status", 0, rows("NS/leasetune-policy  6s/4s/1s  6s/4s/1s  1/1  -  Current"))
}

func TestAnEarlierWebhookThatHidesTheVersionLeadsToNoGuess(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, optedIn)
	env.addRewriter(t, beforeOurs, ns, stringMap{"nvidia/gpu-operator:v1.9.1": "nvidia/gpu-operator" + zeroDigest})
	out := env.kubectl(t, "", "run", "operator", "-n", ns, "--image=nvidia/gpu-operator:v1.9.1", "-o", "jsonpath={.spec.containers[0].args} {.metadata.annotations}")
	// With no arguments, the output starts with the space before the annotations.
	if !strings.HasPrefix(out.Stdout, " {") || !strings.Contains(out.Stdout, "UnknownVersion") ||
		!strings.HasPrefix(out.Stderr, `Warning: leasetune: container "operator"`) || !strings.Contains(out.Stderr, "the image's tag names no version") {
		t.Errorf("got %v", out)
	}
}
