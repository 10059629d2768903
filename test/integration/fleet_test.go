package integration

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const (
	optIn    = "{leasetune.io/profile: default}"
	podReady = `{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`
)

// fleet is a namespace with a stand-in for the kubelet, which makes Pods ready.
type fleet struct {
	env *environment
	t   *testing.T
	ns  string
	// held has the names of Pods that do not become ready, and of workloads whose new Pods do not.
	held sync.Map
	// overwritten has the workloads whose operator undoes a revision before a Pod of that is ready.
	overwritten sync.Map
}

func (f *fleet) isHeld(pod *corev1.Pod) bool {
	_, isHeld := f.held.Load(pod.Name)
	_, isWorkloadHeld := f.held.Load(pod.Labels["app"])
	_, isOverwritten := f.overwritten.Load(pod.Labels["app"])
	return isHeld || isWorkloadHeld || isOverwritten && pod.Annotations["leasetune.io/inherited"] != ""
}

// repeat plays a controller until the test ends.
func repeat(tb testing.TB, reconcile func(context.Context)) {
	// Many of these run at once and for long, so they look less often than a test that waits for something.
	const interval = 3 * cluster.PollInterval
	var running sync.WaitGroup
	tb.Cleanup(running.Wait)
	running.Go(func() { wait.UntilWithContext(tb.Context(), reconcile, interval) })
}

func (env *environment) newFleet(t *testing.T, labels stringMap) *fleet {
	t.Helper()
	return env.fleetIn(t, env.newNamespace(t, labels))
}

// fleetIn takes a namespace that exists.
func (env *environment) fleetIn(t *testing.T, namespace string) *fleet {
	t.Helper()
	env.needs(t, "kube-controller-manager")
	env.addNode(t)
	f := &fleet{env: env, t: t, ns: namespace}
	repeat(t, func(ctx context.Context) { env.readyPods(ctx, f.ns, f.isHeld) })
	return f
}

// readyPods makes the pending Pods ready. What fails is left for the next call.
func (env *environment) readyPods(ctx context.Context, namespace string, isHeld func(*corev1.Pod) bool) {
	list, err := env.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Pending"})
	for i := 0; err == nil && i < len(list.Items); i++ {
		if pod := &list.Items[i]; !isHeld(pod) {
			_, err = env.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, []byte(podReady), metav1.PatchOptions{}, "status")
		}
	}
}

func (f *fleet) kubectl(stdin, command string) string {
	f.t.Helper()
	return f.env.kubectl(f.t, stdin, append(strings.Fields(command), "-n", f.ns)...).Stdout
}

// add creates a workload of one Pod, and waits for it. The pairs replace parts of its manifest.
func (f *fleet) add(kind, name, annotations string, pairs ...string) {
	f.t.Helper()
	manifest := strings.NewReplacer(append(pairs, "name: w,", "name: "+name+",", "app: w", "app: "+name)...).Replace(workloadYAML(kind, attacherImage, annotations, "null"))
	f.kubectl(manifest, "create -f -")
	f.pod(name)
}

// pod waits until a workload has one Pod, which is ready.
func (f *fleet) pod(name string) corev1.Pod {
	f.t.Helper()
	return f.onlyPod(metav1.ListOptions{LabelSelector: "app=" + name}, corev1.PodRunning)
}

// pendingPod waits until a workload has one Pod that is held back.
func (f *fleet) pendingPod(name string) corev1.Pod {
	f.t.Helper()
	return f.onlyPod(metav1.ListOptions{LabelSelector: "app=" + name, FieldSelector: "status.phase=Pending"}, corev1.PodPending)
}

func (f *fleet) onlyPod(options metav1.ListOptions, phase corev1.PodPhase) (pod corev1.Pod) {
	f.t.Helper()
	eventually(f.t, func() error {
		list, err := f.env.Client.CoreV1().Pods(f.ns).List(f.t.Context(), options)
		check(f.t, err)
		if len(list.Items) != 1 || list.Items[0].Status.Phase != phase {
			return fmt.Errorf("%s has %d Pods, or one that is not %s", options.LabelSelector, len(list.Items), phase)
		}
		pod = list.Items[0]
		return nil
	})
	return pod
}

// setPreset edits the namespace's policy, and waits until the webhook has seen it.
func (f *fleet) setPreset(preset, triple string) {
	f.t.Helper()
	f.env.applyPolicy(f.t, f.ns, stringMap{"preset": preset})
	f.env.newPodsGet(f.t, f.ns, "default", triple+" from "+f.ns+"/leasetune-policy")
}

func (f *fleet) hold(lease, pod string, seconds int) {
	f.t.Helper()
	f.kubectl(fmt.Sprintf("---\n{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}, spec: {holderIdentity: %s_uuid, leaseDurationSeconds: %d}}\n",
		lease, pod, seconds), "apply -f -")
}

// run runs leasetune in the namespace. Its output has NS for that name, and two spaces between columns.
func (f *fleet) run(command string) (cluster.Output, int) {
	f.t.Helper()
	out, status := leasetune(f.t, "", append(strings.Fields(command), "--kubeconfig", f.env.Kubeconfig, "-n", f.ns)...)
	return cluster.Output{Stdout: f.tidy(out.Stdout), Stderr: f.tidy(out.Stderr)}, status
}

func (f *fleet) tidy(text string) string {
	return regexp.MustCompile(`  +`).ReplaceAllString(strings.ReplaceAll(text, f.ns, "NS"), "  ")
}

func (f *fleet) expect(command string, status int, stdout string) cluster.Output {
	f.t.Helper()
	got, gotStatus := f.run(command)
	stdout = strings.TrimPrefix(stdout, "\n")
	if gotStatus != status || got.Stdout != stdout {
		f.t.Errorf("%s ends with %d, want %d:\n%s%s\nwant:\n%s", command, gotStatus, status, got.Stdout, got.Stderr, stdout)
	}
	return got
}

func (f *fleet) generation(workload string) string {
	f.t.Helper()
	return f.kubectl("", "get "+workload+" -o jsonpath={.metadata.generation}")
}

// revisions counts the rollouts of the namespace's Deployments.
func (f *fleet) revisions() int {
	f.t.Helper()
	return strings.Count(f.kubectl("", "get replicasets -o name"), "\n")
}
