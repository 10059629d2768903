package integration

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const unlabelledPath = "/mutate-unlabelled-pods"

var exempt = stringMap{"leasetune.io/inject": "disabled"}

// seeAllNamespaces adds the component all-namespaces to a cluster of the test's own, and waits until the API server has noticed.
func (env *environment) seeAllNamespaces(t *testing.T) {
	t.Helper()
	check(t, env.hook.Apply(t.Context(), "deploy/examples/all-namespaces"))
	eventually(t, func() error {
		if env.calls(t, unlabelledPath, func() { env.createPod(t, "default", newPod("nginx", nil), metav1.DryRunAll) }) == 0 {
			return fmt.Errorf("%s is not called", unlabelledPath)
		}
		return nil
	})
}

func TestThePolicyOptsNamespacesIn(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	const fromPolicy = "105s/95s/5s from " + clusterPolicy
	env.applyPolicy(t, cluster.Namespace, stringMap{"survive": "90s", "namespaces": "kube-system,\ntest-*", "rules.yaml": "- {selector: {matchLabels: {ruled: out}}, profile: none}"})
	env.newPodsGet(t, "default", "default", fromPolicy)
	f := env.newFleet(t, nil)
	f.lead("x", f.deploy("a", nil, containerOf(attacherImage)).Name, 15)

	t.Run("without the component, every command says why Pods are missed", func(t *testing.T) {
		if n := env.calls(t, "/mutate", func() { env.createPod(t, f.ns, newPod(attacherImage, nil), metav1.DryRunAll) }); n != 0 {
			t.Errorf("a default install is called %d times", n)
		}
		const cure = "install the component all-namespaces"
		env.fails(t, "namespaces", cure)
		for _, command := range []string{"status", "audit", "rollout"} {
			if out, status := f.run(command); status != 1 || !strings.Contains(out.Stdout+out.Stderr, "so it misses all other Pods; "+cure) {
				t.Errorf("%s ends with %d: %v", command, status, out)
			}
		}
	})

	env.seeAllNamespaces(t)
	t.Run("with it, a rollout gives them their timers", func(t *testing.T) {
		env.fails(t, "", "")
		f.kubectl("", "delete lease x")
		f.expect("rollout", 0, "WORKLOAD  RESULT  MESSAGE\ndeployment/a  Restarted  -\n")
		contains(t, settingsOf(f.pod("a").Spec.Containers[0]), "--leader-election-lease-duration=105s")
	})
	t.Run("what exempts", func(t *testing.T) {
		exempted := env.newNamespace(t, exempt)
		ruledOut := newPod(attacherImage, nil)
		ruledOut.Labels = stringMap{"ruled": "out"}
		env.labelledPodsGet(t, "kube-system", fromPolicy)
		env.labelledPodsGet(t, "default", "untouched")
		env.newPodsGet(t, "default", "default", fromPolicy)
		env.newPodsGet(t, f.ns, "none", "untouched")
		check(t, is(env.createPod(t, f.ns, ruledOut, metav1.DryRunAll), "untouched"))
		env.newPodsGet(t, exempted, "default", fromPolicy)
		// A workload that was rolled out has this annotation, which calls the webhook and opts nothing in.
		check(t, is(env.createPod(t, exempted, newPod(attacherImage, stringMap{"leasetune.io/inherited": `{"leasetune.io/revision":"1"}`}), metav1.DryRunAll), "untouched"))
		if n := env.calls(t, "/mutate", func() { env.createPod(t, exempted, newPod(attacherImage, nil), metav1.DryRunAll) }); n != 0 {
			t.Errorf("it is called %d times for an exempt namespace", n)
		}
	})
	t.Run("a Pod that gets nothing is neither changed nor logged", func(t *testing.T) {
		for _, image := range []string{"nginx:1.29", "crossplane/crossplane:v2.0.0"} {
			var pod *corev1.Pod
			before := env.hook.Log()
			if n := env.calls(t, unlabelledPath, func() { pod = env.createPod(t, f.ns, newPod(image, nil)) }); n != 1 || pod.Annotations != nil || env.hook.Log() != before {
				t.Errorf("after %d calls, %s has %v, and the log has gained %q", n, image, pod.Annotations, strings.TrimPrefix(env.hook.Log(), before))
			}
			check(t, is(pod, "untouched"))
		}
	})
	t.Run("the handover acts only for Pods whose timers are set", func(t *testing.T) {
		r := env.startHandover(t)
		for name, tc := range map[string]struct {
			labels stringMap
			change func(*leader)
			want   string
		}{
			"an unknown program":         {change: func(*leader) {}, want: "NotOptedIn"},
			"a program with our timers":  {change: asScheduler, want: isReleased},
			"an unknown one, by a label": {labels: optedIn, change: func(*leader) {}, want: isReleased},
			"an exempt namespace":        {labels: exempt, change: asScheduler, want: "NotOptedIn"},
		} {
			t.Run(name, func(t *testing.T) {
				l := env.newLeader(env.electingNamespace(t, tc.labels))
				l.pod.Annotations = nil
				tc.change(l)
				check(t, l.create(t.Context()))
				env.catchUp(t, r)
				check(t, l.report(t.Context(), corev1.PodRunning, terminatedBy("Error")))
				r.logs(t, l.lease, tc.want)
			})
		}
	})
	t.Run("a bad list is refused, and if stored opts nothing in", func(t *testing.T) {
		bad := stringMap{"survive": "90s", "namespaces": "test-*, Kube-System"}
		if _, err := env.Kubectl(t.Context(), policyJSON(t, cluster.Namespace, bad), "apply", "-f", "-"); err == nil || !strings.Contains(err.Error(), `namespaces holds "Kube-System"`) {
			t.Errorf("kubectl says %v", err)
		}
		env.whileDown(t, func() {
			check(t, is(env.createPod(t, f.ns, newPod(attacherImage, nil), metav1.DryRunAll), "untouched"))
			env.kubectl(t, policyJSON(t, cluster.Namespace, bad), "apply", "-f", "-")
		})
		env.labelledPodsGet(t, env.newNamespace(t, optedIn), fromPolicy)
		env.newPodsGet(t, f.ns, "default", fromPolicy)
		env.labelledPodsGet(t, f.ns, "untouched")
	})
}

func asScheduler(l *leader) {
	l.pod.Spec.Containers[0], l.lease.Name = containerOf("kube-scheduler:v1.34.3", "kube-scheduler"), "kube-scheduler"
}
