package integration

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

func TestPoliciesReachNewPodsWithoutARestart(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	team, other := env.newNamespace(t, nil), env.newNamespace(t, nil)
	env.newPodsGet(t, team, "default", "75s/65s/5s from built-in")
	env.newPodsGet(t, team, "openshift-sno", "270s/240s/60s from built-in")

	out := env.applyPolicy(t, cluster.Namespace, stringMap{"preset": "openshift"})
	if want := "Warning: leasetune: running Pods keep their timers; to change them, run: leasetune rollout -A\n"; out.Stderr != want {
		t.Errorf("got  %swant %s", out.Stderr, want)
	}
	env.newPodsGet(t, team, "default", "137s/107s/26s from "+clusterPolicy)

	env.applyPolicy(t, cluster.Namespace, stringMap{"leaseDuration": "60s\r\n", "renewDeadline": `"40s"`, "retryPeriod": " 10s"})
	env.newPodsGet(t, team, "default", "60s/40s/10s from "+clusterPolicy)

	env.applyPolicy(t, team, stringMap{"preset": "fast"})
	env.newPodsGet(t, team, "default", "6s/4s/1s from "+team+"/leasetune-policy")
	env.newPodsGet(t, other, "default", "60s/40s/10s from "+clusterPolicy)

	env.kubectl(t, "", "delete", "-n", team, "configmap", policy.ConfigMapName)
	env.newPodsGet(t, team, "default", "60s/40s/10s from "+clusterPolicy)

	env.kubectl(t, "", "delete", "-n", cluster.Namespace, "configmap", policy.ConfigMapName)
	env.newPodsGet(t, team, "default", "75s/65s/5s from built-in")
}

func TestTheClusterCanDenyOverrides(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	team := env.newNamespace(t, nil)
	env.applyPolicy(t, team, stringMap{"preset": "fast"})
	env.newPodsGet(t, team, "default", "6s/4s/1s from "+team+"/leasetune-policy")

	env.applyPolicy(t, cluster.Namespace, stringMap{"namespaceOverrides": "deny"})
	env.newPodsGet(t, team, "default", "75s/65s/5s from built-in")
	if out := env.applyPolicy(t, team, stringMap{"preset": "openshift"}); !strings.Contains(out.Stderr, "this policy has no effect") {
		t.Errorf("warnings: %s", out.Stderr)
	}
}

func TestABadEditIsRefusedWithEveryProblem(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.applyPolicy(t, cluster.Namespace, stringMap{"preset": "fast"})
	bad := stringMap{
		"leaseDuration": "60", "renewDeadline": "12s", "retryPeriod": "10s",
		"ci.Preset": "fast", "dialects.yaml": "- {name: acme, speaks: leaderelect}",
	}
	out, err := env.Kubectl(t.Context(), policyJSON(t, cluster.Namespace, bad), "apply", "-f", "-")
	want := `The ConfigMap "leasetune-policy" is invalid: ` + `
* data: dialects.yaml line 1, dialect "acme": speaks "leaderelect", which is not a generic dialect; write "leader-elect"
* data: ci.Preset is not a policy key; write ci.preset
* data: leaseDuration "60" has no unit; write 60s
* data: renewDeadline 12s must exceed 1.2 × retryPeriod (12s); raise it or lower retryPeriod
`
	if diff := cmp.Diff(want, out.Stderr); err == nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
	env.newPodsGet(t, env.newNamespace(t, nil), "default", "6s/4s/1s from "+clusterPolicy)
}

func TestABadPolicyStoredWhileTheWebhookWasDown(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	broken, other := env.newNamespace(t, nil), env.newNamespace(t, nil)
	env.whileDown(t, func() {
		env.applyPolicy(t, cluster.Namespace, stringMap{"preset": "openshift", "fast.retryPeriod": "1M", "dialects.yaml": "- ["})
		env.applyPolicy(t, broken, stringMap{"leaseDuration": "60", "ci.preset": "kubernetes"})
	})
	pod := env.createPod(t, broken, newPod(attacherImage, stringMap{profileKey: "default"}))
	want := `{"profile":"default","reason":"InvalidPolicy","message":"` + broken + `/leasetune-policy: leaseDuration \"60\" has no unit; write 60s",` +
		`"images":{"main":"` + attacherImage + `"}}`
	if err := is(pod, "skipped: InvalidPolicy"); err != nil || pod.Annotations[statusKey] != want {
		t.Errorf("%v\ngot  %s\nwant %s", err, pod.Annotations[statusKey], want)
	}
	env.newPodsGet(t, broken, "ci", "15s/10s/2s from "+broken+"/leasetune-policy")
	env.newPodsGet(t, other, "default", "137s/107s/26s from "+clusterPolicy)
	env.newPodsGet(t, other, "fast", "skipped: InvalidPolicy")

	env.kubectl(t, "", "label", "-n", broken, "configmap", policy.ConfigMapName, "data=left-alone")
	env.applyPolicy(t, broken, stringMap{"preset": "fast"})
	env.newPodsGet(t, broken, "default", "6s/4s/1s from "+broken+"/leasetune-policy")
	if n := strings.Count(env.hook.Log(), `policy","policy":"`+broken+"/"); n != 2 {
		t.Errorf("the policy had two contents, and was parsed %d times:\n%s", n, env.hook.Log())
	}
}

func TestTheShippedPolicy(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.removeClusterPolicyAfter(t)
	ns := env.newNamespace(t, nil)
	env.kubectl(t, "", "apply", "-f", "deploy/policy.yaml")
	env.newPodsGet(t, ns, "default", "75s/65s/5s from "+clusterPolicy)

	shipped, err := os.ReadFile("../../deploy/policy.yaml")
	check(t, err)
	uncommented := regexp.MustCompile(`(?m)^  # ([a-z]\S*:|  )`).ReplaceAllString(string(shipped), "  $1")
	// As saved on Windows.
	env.kubectl(t, "\ufeff"+strings.ReplaceAll(uncommented, "\n", "\r\n"), "apply", "-f", "-")
	env.newPodsGet(t, ns, "ci", "27s/21s/1s from "+clusterPolicy)
	env.newPodsGet(t, ns, "exact", "75s/65s/5s from "+clusterPolicy)
	// The example's program is taken to release its Lease, so the example's failover of 2 minutes limits its timers.
	pod := env.createPod(t, ns, newPod("example.com/acme/operator:v1", stringMap{profileKey: "default"}))
	if got := strings.Join(pod.Spec.Containers[0].Args, " "); got != "--leader-election --lease=111 --renew=52" {
		t.Errorf("the example's dialect gives %s", got)
	}
}

func TestTheRealControllersRunWithTheAdmittedFlags(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, nil)
	env.applyPolicy(t, ns, stringMap{"preset": "openshift", "timer.nodeStartupGracePeriod": "5m"})
	env.newPodsGet(t, ns, "default", "137s/107s/26s from "+ns+"/leasetune-policy")

	for program, tc := range map[string]struct{ flag, logged string }{
		"kube-scheduler":          {flag: "--leader_elect_retry_period=1s", logged: `--leader-elect-retry-period="26s"`},
		"kube-controller-manager": {flag: "--controllers=ttl", logged: `--node-startup-grace-period="5m0s"`},
	} {
		t.Run(program, func(t *testing.T) {
			env.needs(t, program)
			pod := newPod("", stringMap{profileKey: "default"})
			pod.Spec.Containers[0] = corev1.Container{
				Name: "main", Image: "registry.k8s.io/" + program + ":v1.34.3",
				Command: []string{program, "--v=1", "--leader-elect-lease-duration", "20s", tc.flag},
			}
			process, err := env.StartComponent(program, env.createPod(t, ns, pod).Spec.Containers[0].Command[1:]...)
			check(t, err)
			env.undoAfter(t, "delete", "lease", program, "-n", "kube-system")
			defer process.Kill()
			leaseLasts(t, env.Cluster, program, 137)
			if !strings.Contains(process.Log(), "FLAG: "+tc.logged) {
				t.Errorf("it did not log %s", tc.logged)
			}
		})
	}
}

// A replica lists policies in pages, and a page has fewer than these.
func TestAReplicaReadsEveryPageOfPolicies(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	var namespaces []string
	env.whileDown(t, func() {
		for i := range 25 {
			ns := env.newNamespace(t, nil)
			cm := &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Name: policy.ConfigMapName},
				Data:       stringMap{"preset": "fast", "leaseDuration": fmt.Sprintf("%ds", 10+i)},
			}
			_, err := env.Client.CoreV1().ConfigMaps(ns).Create(t.Context(), cm, metav1.CreateOptions{})
			check(t, err)
			namespaces = append(namespaces, ns)
		}
	})
	for i, ns := range namespaces {
		pod := env.createPod(t, ns, newPod(attacherImage, stringMap{profileKey: "default"}), metav1.DryRunAll)
		check(t, is(pod, fmt.Sprintf("%ds/4s/1s from %s/leasetune-policy", 10+i, ns)))
	}
}
