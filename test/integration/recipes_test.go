package integration

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// recipe returns the first block of docs/recipes.md that holds a text.
func recipe(t *testing.T, holding string) string {
	t.Helper()
	return manual.Find(t, "docs/recipes.md", holding)
}

// staticPod has the shape of kubeadm's.
func staticPod(program, tag string, flags ...string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata:
  name: %s
  namespace: kube-system
spec:
  containers:
  - command:
    - %s
    image: registry.k8s.io/%[1]s:%[3]s
    name: %[1]s
  hostNetwork: true
`, program, strings.Join(append([]string{program}, flags...), "\n    - "), tag)
}

// flagsFromBoth returns the flags that render gives a static Pod, after checking that the webhook gives a hosted one the same.
func (env *environment) flagsFromBoth(t *testing.T, manifest string) []string {
	t.Helper()
	var rendered, hosted corev1.Pod
	out, status := leasetune(t, manifest, "render", "-f", "-", "--profile", "default")
	if err := yaml.UnmarshalStrict([]byte(out.Stdout), &rendered); err != nil || status != 0 {
		t.Fatalf("render ends with %d: %v\n%s", status, err, out.Stderr)
	}
	check(t, yaml.UnmarshalStrict([]byte(manifest), &hosted))
	hosted.Annotations = stringMap{profileKey: "default"}
	command := rendered.Spec.Containers[0].Command
	if diff := cmp.Diff(env.createPod(t, hosted.Namespace, &hosted, metav1.DryRunAll).Spec.Containers[0].Command, command); diff != "" {
		t.Errorf("(-webhook +render):\n%s", diff)
	}
	return command[1:]
}

// coordinates reports whether the API server under test is one that takes --coordinated-leadership-* flags.
func (env *environment) coordinates(t *testing.T) bool {
	t.Helper()
	return env.isAtLeast(t, "1.34")
}

func TestRecipeForTheControlPlane(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	old, status := leasetune(t, staticPod("kube-apiserver", "v1.33.5"), "render", "-f", "-", "--profile", "default")
	if status != 1 || old.Stdout != staticPod("kube-apiserver", "v1.33.5") || !strings.Contains(old.Stderr, "(UnsupportedVersion)") {
		t.Errorf("1.33 gives %d: %v", status, old)
	}

	flags := env.flagsFromBoth(t, staticPod("kube-apiserver", "v1.34.3",
		"--feature-gates=CoordinatedLeaderElection=true", "--runtime-config=coordination.k8s.io/v1beta1=true"))
	for _, flag := range flags[2:] {
		if name, value, _ := strings.Cut(flag[2:], "="); !strings.Contains(recipe(t, "extraArgs"), "{name: "+name+", value: "+value+"}") {
			t.Errorf("the recipe's extraArgs lack %s", flag)
		}
	}
	if !env.coordinates(t) {
		// The catalog is right to skip this version: it exits on the flags.
		if _, err := clusters.start(t.Context(), flags[2:]...); err == nil || !strings.Contains(err.Error(), "unknown flag: --coordinated-leadership") {
			t.Errorf("got %v", err)
		}
		flags = nil
	}
	second := newCluster(t, flags...)
	if env.coordinates(t) {
		leaseLasts(t, second, "leader-election-controller", 140)
	}

	t.Run("kube-controller-manager", func(t *testing.T) {
		env.needs(t, "kube-controller-manager")
		flags := env.flagsFromBoth(t, staticPod("kube-controller-manager", "v1.34.3", "--controllers=ttl", "--leader-elect=true"))
		check(t, errorOf(second.StartComponent("kube-controller-manager", flags...)))
		leaseLasts(t, second, "kube-controller-manager", 75)
	})
}

func TestRecipeForK3sHasTheTimersThatEachProgramGets(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	for program, key := range (stringMap{
		"kube-scheduler": "kube-scheduler-arg+", "kube-controller-manager": "kube-controller-manager-arg+",
	}) {
		flags := strings.ReplaceAll(strings.Join(env.flagsFromBoth(t, staticPod(program, "v1.34.3")), ", "), "--", "")
		contains(t, recipe(t, "k3s"), key+": ["+flags+"]\n")
	}
}

func TestRecipeForTheKlusterletAgent(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.needs(t, "kube-controller-manager")
	const ns, images = "open-cluster-management-agent", "quay.io/open-cluster-management/"
	env.kubectl(t, recipe(t, ns), "apply", "-f", "-")
	env.newPodsGet(t, ns, "default", "6s/4s/1s from "+ns+"/leasetune-policy")

	env.kubectl(t, "", "create", "deployment", "klusterlet-agent", "-n", ns, "--image="+images+"registration-operator:v1.1.0", "--", "/registration-operator", "agent")
	eventually(t, func() error {
		pods, err := env.Client.CoreV1().Pods(ns).List(t.Context(), metav1.ListOptions{})
		if err != nil || len(pods.Items) == 0 {
			return fmt.Errorf("there is no Pod: %w", err)
		}
		const want = "/registration-operator agent --leader-election-lease-duration=6s --leader-election-renew-deadline=4s --leader-election-retry-period=1s"
		if got := settingsOf(pods.Items[0].Spec.Containers[0]); got != want {
			t.Errorf("the first Pod runs %s", got)
		}
		return nil
	})

	for _, neighbor := range []catalogCase{
		{Image: "acme/addon-agent:v1", Line: "/agent | --leader-elect"},
		{Image: images + "registration:v1.1.0", Line: "| /registration webhook-server"},
		{Image: "public.ecr.aws/karpenter/controller:1.14.1"},
	} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "neighbor"}, Spec: corev1.PodSpec{Containers: []corev1.Container{neighbor.container()}}}
		got, want := env.createPod(t, ns, pod, metav1.DryRunAll), env.createPod(t, "default", pod, metav1.DryRunAll)
		if diff := cmp.Diff(want.Spec, got.Spec) + cmp.Diff(want.Annotations, got.Annotations); diff != "" {
			t.Errorf("%s (-elsewhere +here):\n%s", neighbor.Image, diff)
		}
	}
}

func TestRecipeForARegistrationTTL(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.removeClusterPolicyAfter(t)
	autoscaler := catalogCase{Image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.1", Line: "./cluster-autoscaler --max-node-provision-time 15m |"}
	gets := func(c catalogCase, want string) *corev1.Pod {
		t.Helper()
		pod := newPod("", stringMap{profileKey: "slow-nodes"})
		pod.Spec.Containers[0] = c.container()
		var admitted *corev1.Pod
		eventually(t, func() error {
			admitted = env.createPod(t, "kube-system", pod, metav1.DryRunAll)
			if got := settingsOf(admitted.Spec.Containers[0]); got != want {
				return fmt.Errorf("%s gets %q, want %q", c.Image, got, want)
			}
			return nil
		})
		return admitted
	}

	env.kubectl(t, recipe(t, "registrationTTL"), "apply", "-f", "-")
	gets(autoscaler, "./cluster-autoscaler --max-node-provision-time=1800s")
	inAGap := catalogCase{Image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.0", Line: "./cluster-autoscaler |"}
	gets(inAGap, "./cluster-autoscaler --max-node-provision-time=1800s")
	env.kubectl(t, recipe(t, "registrationTTL")+"  slow-nodes.preset: default\n", "apply", "-f", "-")
	gets(autoscaler, "./cluster-autoscaler --max-node-provision-time=1800s "+
		"--leader-elect-lease-duration=140s --leader-elect-renew-deadline=65s --leader-elect-retry-period=5s")
	gets(inAGap, "./cluster-autoscaler")

	// A fork that reads a variable is described as any other program is.
	env.applyPolicy(t, cluster.Namespace, stringMap{
		"slow-nodes.timer.registrationTTL": "30m",
		"dialects.yaml":                    "- {name: acme-karpenter, images: [acme/karpenter/controller], timers: {registrationTTL: {env: REGISTRATION_TIMEOUT}}}",
	})
	gets(catalogCase{Image: "registry.example/acme/karpenter/controller:1.14.1"}, "REGISTRATION_TIMEOUT=1800s")
	const want = `"reason":"NotConfigurable","message":"\"karpenter\": Karpenter has no setting upstream for its leader-election timers; ` +
		"for its registration TTL, install deploy/components/karpenter"
	if got := gets(catalogCase{Image: "public.ecr.aws/karpenter/controller:1.14.1"}, "").Annotations[statusKey]; !strings.Contains(got, want) {
		t.Errorf("the status is %s", got)
	}
}

func TestDetectOnTheRealPrograms(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	assets, err := cluster.Assets(t.Context())
	check(t, err)
	for program, want := range (stringMap{
		"kube-apiserver": "coordinated-leadership", "kube-controller-manager": "leader-elect", "kube-scheduler": "leader-elect", "etcd": "", "kubectl": "",
	}) {
		t.Run(program, func(t *testing.T) {
			env.needs(t, program)
			if program == "kube-apiserver" && !env.coordinates(t) {
				want = ""
			}
			help, err := exec.CommandContext(t.Context(), filepath.Join(assets, program), "--help").CombinedOutput()
			check(t, err)
			if out, status := leasetune(t, string(help), "detect"); strings.TrimSpace(out.Stdout) != want || (status == 1) != (want == "") {
				t.Errorf("got %v and %d, want %q", out, status, want)
			}
		})
	}
}
