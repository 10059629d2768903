package inject

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestInspect(t *testing.T) {
	const standard = `{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"}`
	on, flags := annotations{ProfileKey: "default"}, strings.Fields(electionFlags)
	withTTL := Namespace{Policies: clusterPolicy(map[string]string{"preset": "default", "retryPeriod": "5s", "timer.registrationTTL": "30m"})}
	autoscaler := corev1.Container{Name: "a", Image: "cluster-autoscaler", Command: []string{"./cluster-autoscaler"}}
	admitted := func(c corev1.Container, ns Namespace) *corev1.Pod {
		pod, _ := admit(t, newPod(on, c), ns)
		return pod
	}
	owner := func(a annotations, c corev1.Container) *Owner {
		return &Owner{Meta: &metav1.ObjectMeta{Annotations: a}, Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers{c}}}}
	}
	for _, tc := range []struct {
		name  string
		pod   *corev1.Pod
		owner *Owner
		// want is whether each container is current, and its running timers.
		want string
	}{
		{name: "a Pod that the webhook patched", pod: admitted(attacher, threeTimers), want: "true " + standard},
		{name: "the spec decides, in any spelling",
			pod: newPod(on, withLine(attacher, nil, "-leader-election-lease-duration", "1m15s", flags[1], flags[2])), want: "true " + standard},
		{name: "flags that the program never reads",
			pod: newPod(on, withLine(attacher, nil, append([]string{"--leader-election", "true"}, flags...)...)), want: "false {}"},
		{name: "a timer that is set through a reference",
			pod: newPod(on, withLine(attacher, nil, flags[0], "--leader-election-retry-period=$(P)")), want: `false {"leaseDuration":"75s"}`},
		{name: "variables, in their unit",
			pod: admitted(corev1.Container{Name: "a", Image: "kube-vip", Args: []string{"manager"}}, threeTimers), want: "true " + standard},
		{name: "derived timers", pod: admitted(corev1.Container{Name: "a", Image: "kyverno/kyverno"}, threeTimers), owner: nil,
			want: `true {"leaseDuration":"78s","renewDeadline":"65s","retryPeriod":"13s"}`},
		{name: "the owner's annotation is newer",
			pod: admitted(attacher, threeTimers), owner: owner(annotations{ProfileKey: "fast"}, attacher), want: "false " + standard},
		{name: "the opt-in is gone", pod: admitted(attacher, threeTimers), owner: owner(nil, attacher), want: "false " + standard},
		{name: "the opt-in is gone, and the template has the same timers",
			pod: admitted(attacher, threeTimers), owner: owner(nil, withLine(attacher, nil, flags...)), want: ""},
		{name: "a timer has left the policy", pod: admitted(autoscaler, withTTL), owner: owner(on, autoscaler),
			want: `false {"leaseDuration":"75s","registrationTTL":"1800s","renewDeadline":"65s","retryPeriod":"5s"}`},
		{name: "a forged status", pod: newPod(annotations{statusKey: `{"containers":[{"name":"attacher","dialect":"leader-election"}]}`}, attacher), want: ""},
	} {
		var got []string
		for _, c := range Inspect(tc.pod, tc.owner, threeTimers).Containers {
			running, _ := json.Marshal(c.Running)
			got = append(got, fmt.Sprintf("%v %s", c.Current, running))
		}
		if got := strings.Join(got, "; "); got != tc.want {
			t.Errorf("%s:\ngot  %s\nwant %s", tc.name, got, tc.want)
		}
	}
}
