package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

const (
	profileKey    = "leasetune.io/profile"
	statusKey     = "leasetune.io/status"
	attacherImage = "registry.k8s.io/sig-storage/csi-attacher:v4.10.0"
	clusterPolicy = cluster.Namespace + "/" + policy.ConfigMapName
)

type stringMap = map[string]string

var optedIn = stringMap{"leasetune.io/inject": "enabled"}

// threeTimers is a policy that gives every program exactly 75s/65s/5s, and no goal.
var threeTimers = stringMap{"leaseDuration": "75s", "renewDeadline": "65s", "retryPeriod": "5s"}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func eventually(tb testing.TB, condition func() error) {
	tb.Helper()
	check(tb, cluster.Poll(tb.Context(), condition))
}

// needs skips a test where the control plane lacks a program. Under CI, test/tools.sh has refused such a one.
func (env *environment) needs(tb testing.TB, program string) {
	tb.Helper()
	if !env.Has(program) {
		tb.Skipf("the control plane has no %s", program)
	}
}

// isAtLeast reports whether the control plane is of that minor version of Kubernetes, or a later one.
func (env *environment) isAtLeast(t *testing.T, minor string) bool {
	t.Helper()
	info, err := env.Client.Discovery().ServerVersion()
	check(t, err)
	return version.MustParseMajorMinor(info.GitVersion).AtLeast(version.MustParseMajorMinor(minor))
}

func (env *environment) kubectl(t *testing.T, stdin string, args ...string) cluster.Output {
	t.Helper()
	out, err := env.Kubectl(t.Context(), stdin, args...)
	check(t, err)
	return out
}

func toJSON[T any](t *testing.T, value T) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	check(t, err)
	return string(encoded)
}

func (env *environment) newNamespace(t *testing.T, labels stringMap) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-", Labels: labels}}
	ns, err := env.Client.CoreV1().Namespaces().Create(t.Context(), ns, metav1.CreateOptions{})
	check(t, err)
	return ns.Name
}

func newPod(image string, annotations stringMap) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "pod-", Annotations: annotations},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image, Args: []string{"--leader-election"}}}},
	}
}

func (env *environment) createPod(t *testing.T, namespace string, pod *corev1.Pod, dryRun ...string) *corev1.Pod {
	t.Helper()
	created, err := env.Client.CoreV1().Pods(namespace).Create(t.Context(), pod, metav1.CreateOptions{DryRun: dryRun})
	check(t, err)
	return created
}

var patchedArgs = regexp.MustCompile(
	`^--leader-election --leader-election-lease-duration=(\w+) --leader-election-renew-deadline=(\w+) --leader-election-retry-period=(\w+)$`)

// describe sums up a Pod made by newPod: "75s/65s/5s from built-in", "skipped: REASON", or "untouched".
// The timers are read from its args, and the rest from its status.
func describe(pod *corev1.Pod) string {
	var status struct {
		Source, Reason string
		Containers     []struct{ Reason string }
	}
	value, hasStatus := pod.Annotations[statusKey]
	readable := json.Unmarshal([]byte(value), &status) == nil
	for _, c := range status.Containers {
		status.Reason += c.Reason
	}
	args := strings.Join(slices.Concat(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args), " ")
	switch timers := patchedArgs.FindStringSubmatch(args); {
	case timers != nil && readable && status.Reason == "":
		return strings.Join(timers[1:], "/") + " from " + status.Source
	case args == "--leader-election" && status.Reason != "":
		return "skipped: " + status.Reason
	case args == "--leader-election" && !hasStatus:
		return "untouched"
	}
	return fmt.Sprintf("args %q and status %q", args, value)
}

func is(pod *corev1.Pod, want string) error {
	if got := describe(pod); got != want {
		return fmt.Errorf("the Pod is %s, want %s", got, want)
	}
	return nil
}

// newPodsGet waits until a new Pod with that profile is as described. The webhook's watch lags a write by a moment.
func (env *environment) newPodsGet(t *testing.T, namespace, profile, want string) {
	t.Helper()
	eventually(t, func() error {
		return is(env.createPod(t, namespace, newPod(attacherImage, stringMap{profileKey: profile}), metav1.DryRunAll), want)
	})
}

func policyJSON(t *testing.T, namespace string, data stringMap) string {
	t.Helper()
	return toJSON(t, corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: policy.ConfigMapName},
		Data:       data,
	})
}

func (env *environment) applyPolicy(t *testing.T, namespace string, data stringMap) cluster.Output {
	t.Helper()
	if namespace == cluster.Namespace {
		env.removeClusterPolicyAfter(t)
	}
	return env.kubectl(t, policyJSON(t, namespace, data), "apply", "-f", "-")
}

// removeClusterPolicyAfter leaves the next test a webhook that knows of no cluster policy.
func (env *environment) removeClusterPolicyAfter(t *testing.T) {
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		const dropped = `"Dropped a deleted policy","policy":"` + clusterPolicy
		before := strings.Count(env.hook.Log(), dropped)
		err := env.Client.CoreV1().ConfigMaps(cluster.Namespace).Delete(ctx, policy.ConfigMapName, metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return
		}
		check(t, err)
		check(t, cluster.Poll(ctx, func() error {
			if strings.Count(env.hook.Log(), dropped) == before {
				return fmt.Errorf("the webhook has not logged %s", dropped)
			}
			return nil
		}))
	})
}

// leaseLasts waits until a Lease in kube-system has that duration.
func leaseLasts(t *testing.T, c *cluster.Cluster, name string, seconds int32) {
	t.Helper()
	eventually(t, func() error {
		lease, err := c.Client.CoordinationV1().Leases("kube-system").Get(t.Context(), name, metav1.GetOptions{})
		if err == nil && *lease.Spec.LeaseDurationSeconds != seconds {
			err = fmt.Errorf("the Lease %s lasts %ds, want %ds", name, *lease.Spec.LeaseDurationSeconds, seconds)
		}
		return err
	})
}

// undoAfter runs kubectl when the test ends.
func (env *environment) undoAfter(t *testing.T, args ...string) {
	t.Cleanup(func() { check(t, errorOf(env.Kubectl(context.WithoutCancel(t.Context()), "", args...))) })
}

// whileDown runs f with the webhook stopped, and then starts a new one.
func (env *environment) whileDown(t *testing.T, f func()) {
	t.Helper()
	check(t, env.hook.Stop())
	defer func() { check(t, env.hook.Start(t.Context())) }()
	f()
}

// metric sums the webhook's samples whose name and labels match a pattern, and fails if there are none.
func (env *environment) metric(t *testing.T, pattern string) int {
	t.Helper()
	text, err := env.hook.Metrics(t.Context())
	check(t, err)
	samples := regexp.MustCompile(`(?m)^`+pattern+`.* (\d+)$`).FindAllStringSubmatch(text, -1)
	if samples == nil {
		t.Fatalf("no metric matches %s", pattern)
	}
	sum := 0
	for _, sample := range samples {
		n, err := strconv.Atoi(sample[len(sample)-1])
		check(t, err)
		sum += n
	}
	return sum
}

// calls returns how often the API server called the webhook while f ran, at the paths that start with prefix.
func (env *environment) calls(t *testing.T, prefix string, f func()) int {
	t.Helper()
	pattern := `controller_runtime_webhook_requests_total\{.*webhook="` + prefix
	before := env.metric(t, pattern)
	f()
	return env.metric(t, pattern) - before
}
