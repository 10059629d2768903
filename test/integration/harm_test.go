package integration

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestALabelDoesNoHarmAndAnAnnotationIsObeyed(t *testing.T) {
	const harm = `a lease of 75s is unsafe for "kube-vip": only the leader announces its address`
	f := newFleet(t, optedIn)
	f.add("DaemonSet", "vip", "null", attacherImage, "ghcr.io/kube-vip/kube-vip:v0.8.9", "--leader-election", "manager")
	f.add("Deployment", "csi", "null")
	if pod := f.pod("vip"); settingsOf(pod.Spec.Containers[0]) != "manager" || !strings.Contains(pod.Annotations[statusKey], `"reason":"UnsafeTimers"`) {
		t.Errorf("by label it has %q, and the status %s", settingsOf(pod.Spec.Containers[0]), pod.Annotations[statusKey])
	}
	eventually(t, func() error {
		if events := f.kubectl("", "get events --field-selector reason=UnsafeTimers"); !strings.Contains(events, harm) {
			return fmt.Errorf("the Events are %q", events)
		}
		return nil
	})
	if out, status := f.run("status"); status != 1 || !strings.Contains(out.Stdout, "  Skipped(UnsafeTimers)\n") || !strings.Contains(out.Stdout, "  Current\n") {
		t.Errorf("status ends with %d: %v", status, out)
	}

	if out := kubectl(t, "", "annotate", "-n", f.ns, "daemonset", "vip", profileKey+"=default"); !strings.HasPrefix(out.Stderr, `Warning: leasetune: container "main": `+harm) {
		t.Errorf("kubectl annotate says %q", out.Stderr)
	}
	f.kubectl("", "rollout status daemonset vip")
	if got := settingsOf(f.pod("vip").Spec.Containers[0]); got != "manager vip_leaseduration=75 vip_renewdeadline=65 vip_retryperiod=5" {
		t.Errorf("by annotation it has %q", got)
	}
	if out, status := f.run("status"); status != 0 || !strings.Contains(out.Stdout, "NS daemonset/vip main: "+harm) {
		t.Errorf("status ends with %d: %v", status, out)
	}
}

func TestApplySaysWhatTheTimersBuy(t *testing.T) {
	const bought = "it survives an outage of 18.75s, and not the profile's 60s"
	const image = "registry.k8s.io/ingress-nginx/controller:v1.13.0"
	ns := newNamespace(t, nil)
	out := kubectl(t, workloadYAML("Deployment", image, optIn, "null"), "apply", "-n", ns, "-f", "-")
	if !strings.Contains(out.Stderr, bought) || !strings.Contains(out.Stderr, "leaseDuration 240s") {
		t.Errorf("kubectl apply says %q", out.Stderr)
	}
	if pod := createPod(t, ns, newPod(image, stringMap{profileKey: "default"}), metav1.DryRunAll); !strings.Contains(pod.Annotations[statusKey], bought) {
		t.Errorf("the status is %s", pod.Annotations[statusKey])
	}
}

func TestABrokenDialectSpoilsOnlyItsOwnImage(t *testing.T) {
	ns := newNamespace(t, optedIn)
	whileDown(t, func() {
		applyPolicy(t, "leasetune-system", stringMap{"dialects.yaml": "- {name: a, images: [acme/operator], speaks: leader-elect, parser: yacc}"})
	})
	check(t, is(createPod(t, ns, newPod("acme/operator:v1", nil), metav1.DryRunAll), "skipped: InvalidPolicy"))
	if got := createPod(t, ns, newPod("quay.io/strimzi/operator:0.48.0", nil), metav1.DryRunAll); len(got.Spec.Containers[0].Env) != 3 {
		t.Errorf("Strimzi's operator has the status %s", got.Annotations[statusKey])
	}
}

// docs/annotations.md describes this.
func TestABarePodCanBeAppliedAgainOnlyThroughRender(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, annotations: " + optIn + "}\n" +
		"spec: {containers: [{name: main, image: '" + attacherImage + "', args: [--leader-election]}]}\n"
	ns := newNamespace(t, nil)
	kubectl(t, pod, "apply", "-n", ns, "-f", "-")
	if out, err := control.Kubectl(t.Context(), pod, "apply", "-n", ns, "-f", "-"); err == nil || !strings.Contains(out.Stderr, "pod updates may not change fields") {
		t.Errorf("a second apply gives %v", out)
	}

	ns = newNamespace(t, nil)
	rendered, _ := leasetune(t, pod, "render", "-f", "-")
	kubectl(t, rendered.Stdout, "apply", "-n", ns, "-f", "-")
	kubectl(t, rendered.Stdout, "apply", "-n", ns, "-f", "-")
}
