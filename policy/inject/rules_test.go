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
		"no rule matches":                               {rules: "- {programs: [keda-operator], profile: fast}", pod: newPod(nil, attacher), want: "default by 0: 75s"},
		"one container decides for all":                 {rules: "- {programs: [csi-attacher], profile: fast}", pod: newPod(nil, withLine(resizer, nil, "--v=2"), attacher), want: "fast by 1: 6s 6s"},
		"the profile none leaves the Pod untouched":     {rules: "- {programs: [kube-vip], profile: none}", pod: newPod(nil, kubeVIP, attacher), want: "untouched"},
		"an unknown program is untouched":               {rules: "- {profile: fast}", pod: newPod(nil, proxy), want: "untouched"},
		"an annotation outranks a rule":                 {rules: fastCSI, pod: newPod(annotations{ProfileKey: "openshift"}, attacher), want: "openshift by 0: 137s"},
		"an opt-out outranks a rule":                    {rules: fastCSI, pod: newPod(annotations{ProfileKey: "none"}, attacher), want: "untouched"},
		"an annotation outranks a rule for none":        {rules: "- {profile: none}", pod: newPod(annotations{ProfileKey: "fast"}, attacher), want: "fast by 0: 6s"},
		"an exact name accepts harm":                    {rules: "- {programs: [kube-vip], profile: openshift}", pod: newPod(nil, kubeVIP), want: "openshift by 1: 137s!!"},
		"no name lets a goal harm":                      {rules: "- {programs: [kube-vip], profile: default}", pod: newPod(nil, kubeVIP), want: "default by 1: UnsafeTimers"},
		"a pattern does not accept harm":                {rules: `- {programs: ["kube-*"], profile: openshift}`, pod: newPod(nil, kubeVIP), want: "openshift by 1: UnsafeTimers"},
		"another container's name does not accept harm": {rules: "- {programs: [csi-attacher], profile: openshift}", pod: newPod(nil, kubeVIP, attacher), want: "openshift by 1: UnsafeTimers 137s"},
		"a user's dialect is a program":                 {rules: "- {programs: [acme], profile: fast}", pod: newPod(nil, withImage(manager, "acme/operator:v1")), want: "fast by 1: 6s!"},
		"a redefined program keeps its catalog name":    {rules: "- {programs: [csi-resizer], profile: fast}", pod: newPod(nil, withLine(resizer, nil, "--v=2")), want: "fast by 1: 6s"},
		"a version that takes no timers":                {rules: fastCSI, pod: newPod(nil, withImage(attacher, "csi-attacher:v3.0.0")), want: "fast by 1: UnsupportedVersion"},
		"a fork is the same program":                    {rules: "- {programs: [cluster-autoscaler], profile: fast}", pod: newPod(nil, autoscaler("gardener/autoscaler/cluster-autoscaler:v1.33.0")), want: "fast by 1: 6s"},
		"a mirrored image is the same program":          {rules: "- {programs: [snapshot-controller], profile: fast}", pod: newPod(nil, withImage(attacher, "m.example/snapshot-controller:v8.2.0")), want: "fast by 1: 6s"},
		"invalid rules never fall back":                 {rules: bad, pod: newPod(nil, attacher), want: "InvalidPolicy by 0:"},
		"invalid rules spare an annotated Pod":          {rules: bad, pod: newPod(annotations{ProfileKey: "fast"}, attacher), want: "fast by 0: 6s"},
		"invalid rules spare an unknown program":        {rules: bad, pod: newPod(nil, proxy), want: "untouched"},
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
