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
	withTTL := Namespace{Policies: clusterPolicy(map[string]string{"timer.registrationTTL": "30m"})}
	autoscaler := corev1.Container{Name: "a", Image: "cluster-autoscaler", Command: []string{"./cluster-autoscaler"}}
	admitted := func(c corev1.Container, ns Namespace) *corev1.Pod {
		pod, _ := admit(t, newPod(on, c), ns)
		return pod
	}
	owner := func(a annotations, c corev1.Container) *Owner {
		return &Owner{&metav1.ObjectMeta{Annotations: a}, &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers{c}}}}
	}
	for _, tc := range []struct {
		name  string
		pod   *corev1.Pod
		owner *Owner
		// want is whether each container is current, and its running timers.
		want string
	}{
		{"patched", admitted(attacher, Namespace{}), nil, "true " + standard},
		{"the spec decides, in any spelling", newPod(on, withLine(attacher, nil, "-leader-election-lease-duration", "1m15s", flags[1], flags[2])), nil, "true " + standard},
		{"flags that the program never reads", newPod(on, withLine(attacher, nil, append([]string{"--leader-election", "true"}, flags...)...)), nil, "false {}"},
		{"a reference", newPod(on, withLine(attacher, nil, flags[0], "--leader-election-retry-period=$(P)")), nil, `false {"leaseDuration":"75s"}`},
		{"variables, in their unit", admitted(corev1.Container{Name: "a", Image: "kube-vip", Args: []string{"manager"}}, Namespace{}), nil, "true " + standard},
		{"derived timers", admitted(corev1.Container{Name: "a", Image: "kyverno/kyverno"}, Namespace{}), nil,
			`true {"leaseDuration":"78s","renewDeadline":"65s","retryPeriod":"13s"}`},
		{"the owner's annotation is newer", admitted(attacher, Namespace{}), owner(annotations{ProfileKey: "fast"}, attacher), "false " + standard},
		{"the opt-in is gone", admitted(attacher, Namespace{}), owner(nil, attacher), "false " + standard},
		{"it is gone, and the template has the same timers", admitted(attacher, Namespace{}), owner(nil, withLine(attacher, nil, flags...)), ""},
		{"a timer has left the policy", admitted(autoscaler, withTTL), owner(on, autoscaler),
			`false {"leaseDuration":"75s","registrationTTL":"1800s","renewDeadline":"65s","retryPeriod":"5s"}`},
		{"a forged status", newPod(annotations{statusKey: `{"containers":[{"name":"attacher","dialect":"leader-election"}]}`}, attacher), nil, ""},
	} {
		var got []string
		for _, c := range Inspect(tc.pod, tc.owner, Namespace{}).Containers {
			running, _ := json.Marshal(c.Running)
			got = append(got, fmt.Sprintf("%v %s", c.Current, running))
		}
		if got := strings.Join(got, "; "); got != tc.want {
			t.Errorf("%s:\ngot  %s\nwant %s", tc.name, got, tc.want)
		}
	}
}
