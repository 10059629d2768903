package inject

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// decided sums up a Pod's status: the profile, the rule, and for each container its lease or its reason.
func decided(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	value, hasStatus := pod.Annotations[statusKey]
	if !hasStatus {
		return "untouched"
	}
	var s struct {
		Profile, Reason string
		Rule            int
		Containers      []struct {
			Reason   string
			Timers   struct{ LeaseDuration string }
			Warnings []string
		}
	}
	if err := json.Unmarshal([]byte(value), &s); err != nil {
		t.Fatal(err)
	}
	words := []string{fmt.Sprintf("%s%s by %d:", s.Profile, s.Reason, s.Rule)}
	for _, c := range s.Containers {
		words = append(words, c.Timers.LeaseDuration+c.Reason+strings.Repeat("!", len(c.Warnings)))
	}
	return strings.Join(words, " ")
}

func labelledUnder(rules string) Namespace {
	const dialects = "- {name: acme, images: [acme/operator], speaks: leader-elect}\n- {name: my-resizer, images: [csi-resizer], speaks: leader-election}"
	return Namespace{OptedIn: true, Policies: clusterPolicy(map[string]string{"rules.yaml": rules, "dialects.yaml": dialects})}
}

func TestRules(t *testing.T) {
	const fastCSI, bad = `- {programs: ["csi-*"], profile: fast}`, "- {profile: nope}"
	autoscaler := func(image string) corev1.Container {
		return corev1.Container{Name: "a", Image: image, Command: []string{"./cluster-autoscaler"}}
	}
	for name, tc := range map[string]struct {
		rules string
		pod   *corev1.Pod
		want  string
	}{
		"no rule matches":                 {"- {programs: [keda-operator], profile: fast}", newPod(nil, attacher), "default by 0: 75s"},
		"one container decides for all":   {"- {programs: [csi-attacher], profile: fast}", newPod(nil, withLine(resizer, nil, "--v=2"), attacher), "fast by 1: 6s 6s"},
		"none leaves it byte for byte":    {"- {programs: [kube-vip], profile: none}", newPod(nil, kubeVIP, attacher), "untouched"},
		"a stranger stays byte for byte":  {"- {profile: fast}", newPod(nil, proxy), "untouched"},
		"an annotation outranks a rule":   {fastCSI, newPod(annotations{ProfileKey: "openshift"}, attacher), "openshift by 0: 137s"},
		"so does an opt-out":              {fastCSI, newPod(annotations{ProfileKey: "none"}, attacher), "untouched"},
		"and it outranks none":            {"- {profile: none}", newPod(annotations{ProfileKey: "fast"}, attacher), "fast by 0: 6s"},
		"an exact name accepts harm":      {"- {programs: [kube-vip], profile: default}", newPod(nil, kubeVIP), "default by 1: 75s!"},
		"a pattern does not":              {`- {programs: ["kube-*"], profile: default}`, newPod(nil, kubeVIP), "default by 1: UnsafeTimers"},
		"nor does a neighbor's name":      {"- {programs: [csi-attacher], profile: default}", newPod(nil, kubeVIP, attacher), "default by 1: UnsafeTimers 75s"},
		"a user's dialect is a program":   {"- {programs: [acme], profile: fast}", newPod(nil, withImage(manager, "acme/operator:v1")), "fast by 1: 6s"},
		"one that it describes anew too":  {"- {programs: [csi-resizer], profile: fast}", newPod(nil, withLine(resizer, nil, "--v=2")), "fast by 1: 6s"},
		"a version that takes no timers":  {fastCSI, newPod(nil, withImage(attacher, "csi-attacher:v3.0.0")), "fast by 1: UnsupportedVersion"},
		"a fork is the same program":      {"- {programs: [cluster-autoscaler], profile: fast}", newPod(nil, autoscaler("gardener/autoscaler/cluster-autoscaler:v1.33.0")), "fast by 1: 6s"},
		"so is a mirror":                  {"- {programs: [snapshot-controller], profile: fast}", newPod(nil, withImage(attacher, "m.example/snapshot-controller:v8.2.0")), "fast by 1: 6s"},
		"a bad list never falls back":     {bad, newPod(nil, attacher), "InvalidPolicy by 0:"},
		"it spares what is annotated":     {bad, newPod(annotations{ProfileKey: "fast"}, attacher), "fast by 0: 6s"},
		"and what is not leasetune's own": {bad, newPod(nil, proxy), "untouched"},
	} {
		t.Run(name, func(t *testing.T) {
			if admitted, _ := admit(t, tc.pod, labelledUnder(tc.rules)); decided(t, admitted) != tc.want {
				t.Errorf("got %s, want %s", decided(t, admitted), tc.want)
			}
		})
	}
}

func TestARuleOptsNothingIn(t *testing.T) {
	ns := labelledUnder("- {programs: [csi-attacher], profile: fast}")
	ns.OptedIn = false
	if plan := PlanPod(newPod(nil, attacher), ns); len(plan.Patch) > 0 {
		t.Errorf("got %v", plan.Patch)
	}
}

func TestARuleOutlastsARewrittenImage(t *testing.T) {
	ns := labelledUnder("- {programs: [csi-attacher], profile: fast}")
	pod, _ := admit(t, newPod(nil, attacher), ns)
	pod.Spec.Containers[0].Image = "mirror.example/all/sig-storage-csi-attacher" + digest
	if again, _ := admit(t, pod, ns); decided(t, again) != "fast by 1: 6s" {
		t.Errorf("got %s", decided(t, again))
	}
}
