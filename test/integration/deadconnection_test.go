package integration

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestDeadConnectionIsRolledOutAndUndoneLikeAnyTimer(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	const fixedTimers = "karpenter/controller:1.8.0"
	own := containerOf(fixedTimers)
	own.Env = []corev1.EnvVar{{Name: "HTTP2_PING_TIMEOUT_SECONDS", Value: "5"}}
	f.deploy("fixed", nil, containerOf(fixedTimers))
	f.deploy("own", nil, own)
	f.deploy("unknown", nil, containerOf("acme/operator"))
	f.add("Deployment", "tuned", "null")
	f.add("DaemonSet", "everywhere", "null")

	rollOut := func(policy stringMap, restarted []string, pings string) {
		t.Helper()
		env.applyPolicy(t, f.ns, policy)
		eventually(t, func() error {
			if got := variablesOf(*env.createPod(t, f.ns, newPod(attacherImage, nil), metav1.DryRunAll)); got != pings {
				return fmt.Errorf("a new Pod has the variables %q", got)
			}
			return nil
		})
		f.expect("rollout", 0, rolloutHeadings+strings.Join(restarted, "  Restarted  -\n")+"  Restarted  -\n")
		for name, want := range (stringMap{"fixed": pings, "tuned": pings, "own": "HTTP2_PING_TIMEOUT_SECONDS=5 ", "unknown": "", "everywhere": ""}) {
			if got := variablesOf(f.pod(name)); got != want {
				t.Errorf("%s has the variables %q, want %q", name, got, want)
			}
		}
		if out, status := f.run("status"); status != 0 {
			t.Errorf("afterwards: %v", out)
		}
	}
	both := []string{"deployment/fixed", "deployment/tuned"}
	rollOut(stringMap{"timer.deadConnection": "4s"}, both, "HTTP2_READ_IDLE_TIMEOUT_SECONDS=2 HTTP2_PING_TIMEOUT_SECONDS=2 ")
	rollOut(stringMap{"survive": "60s"}, both, "")
}

func variablesOf(pod corev1.Pod) string {
	var text strings.Builder
	for _, variable := range pod.Spec.Containers[0].Env {
		text.WriteString(variable.Name + "=" + variable.Value + " ")
	}
	return text.String()
}
