package integration

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestALabelDoesNoHarmAndAnAnnotationIsObeyed(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	const harm = `a lease of 75s is unsafe for "kube-vip": only the leader announces its address`
	f := env.newFleet(t, optedIn)
	env.applyPolicy(t, f.ns, threeTimers)
	env.newPodsGet(t, f.ns, "default", "75s/65s/5s from "+f.ns+"/leasetune-policy")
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

	if out := env.kubectl(t, "", "annotate", "-n", f.ns, "daemonset", "vip", profileKey+"=default"); !strings.HasPrefix(out.Stderr, `Warning: leasetune: container "main": `+harm) {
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

func TestAGoalDoesNoHarmEvenThroughAnAnnotation(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, nil)
	vip := strings.Replace(workloadYAML("DaemonSet", "ghcr.io/kube-vip/kube-vip:v0.8.9", optIn, "null"), "--leader-election", "manager", 1)
	if out := env.kubectl(t, vip, "apply", "-n", ns, "-f", "-"); !strings.Contains(out.Stderr, "gets no timers (UnsafeTimers): a goal leaves it alone") {
		t.Errorf("kubectl apply says %q", out.Stderr)
	}
	pod := newPod("ghcr.io/kube-vip/kube-vip:v0.8.9", stringMap{profileKey: "default"})
	pod.Spec.Containers[0].Args = []string{"manager"}
	if got := settingsOf(env.createPod(t, ns, pod, metav1.DryRunAll).Spec.Containers[0]); got != "manager" {
		t.Errorf("it gets %q", got)
	}
}

func TestApplySaysWhatTheTimersBuy(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	const bought = "it survives an outage of 21.25s, which is 38.75s short of the goal"
	const image = "gcr.io/datadoghq/operator:1.20.0"
	ns := env.newNamespace(t, nil)
	out := env.kubectl(t, workloadYAML("Deployment", image, optIn, "null"), "apply", "-n", ns, "-f", "-")
	if !strings.Contains(out.Stderr, bought) || !strings.Contains(out.Stderr, "failover: 504s") {
		t.Errorf("kubectl apply says %q", out.Stderr)
	}
	if pod := env.createPod(t, ns, newPod(image, stringMap{profileKey: "default"}), metav1.DryRunAll); !strings.Contains(pod.Annotations[statusKey], bought) {
		t.Errorf("the status is %s", pod.Annotations[statusKey])
	}
}

func TestABrokenDialectSpoilsOnlyItsOwnImage(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, optedIn)
	env.whileDown(t, func() {
		env.applyPolicy(t, "leasetune-system", stringMap{"dialects.yaml": "- {name: a, images: [acme/operator], speaks: leader-elect, parser: yacc}"})
	})
	check(t, is(env.createPod(t, ns, newPod("acme/operator:v1", nil), metav1.DryRunAll), "skipped: InvalidPolicy"))
	if got := env.createPod(t, ns, newPod("quay.io/strimzi/operator:0.50.0", nil), metav1.DryRunAll); len(got.Spec.Containers[0].Env) != 3 {
		t.Errorf("Strimzi's operator has the status %s", got.Annotations[statusKey])
	}
}

// docs/annotations.md describes this.
func TestABarePodCanBeAppliedAgainOnlyThroughRender(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, annotations: " + optIn + "}\n" +
		"spec: {containers: [{name: main, image: '" + attacherImage + "', args: [--leader-election]}]}\n"
	ns := env.newNamespace(t, nil)
	env.kubectl(t, pod, "apply", "-n", ns, "-f", "-")
	if out, err := env.Kubectl(t.Context(), pod, "apply", "-n", ns, "-f", "-"); err == nil || !strings.Contains(out.Stderr, "pod updates may not change fields") {
		t.Errorf("a second apply gives %v", out)
	}

	ns = env.newNamespace(t, nil)
	rendered, _ := leasetune(t, pod, "render", "-f", "-")
	env.kubectl(t, rendered.Stdout, "apply", "-n", ns, "-f", "-")
	env.kubectl(t, rendered.Stdout, "apply", "-n", ns, "-f", "-")
}
