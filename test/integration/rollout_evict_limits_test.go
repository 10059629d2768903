package integration

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// onDelete is a pair for addReplicated.
var onDelete = []string{"  template:", "  updateStrategy: {type: OnDelete}\n  template:"}

// addReplicated creates a workload, and waits until all of its Pods are ready. The pairs replace parts of its manifest.
func (f *fleet) addReplicated(kind, name string, replicas int, pairs ...string) {
	f.t.Helper()
	f.add(kind, name, "null", pairs...)
	workload := strings.ToLower(kind) + "/" + name
	f.kubectl("", fmt.Sprintf("scale %s --replicas=%d", workload, replicas))
	f.kubectl("", fmt.Sprintf("wait %s --for=jsonpath={.status.readyReplicas}=%d", workload, replicas))
}

func (f *fleet) podNames(app string) []string {
	f.t.Helper()
	return strings.Fields(f.kubectl("", "get pods -l app="+app+" -o jsonpath={.items[*].metadata.name}"))
}

// stillHas checks that a workload has just these Pods, and that they have the timers that they were created with.
func (f *fleet) stillHas(app string, names []string) {
	f.t.Helper()
	withOldTimers := strings.Count(f.kubectl("", "get pods -o yaml -l app="+app), "--leader-election-lease-duration=75s")
	if got := f.podNames(app); !slices.Equal(got, names) || withOldTimers != len(names) {
		f.t.Errorf("%s has the Pods %q, %d of them with their old timers; want %q", app, got, withOldTimers, names)
	}
}

// stopReplacing keeps a workload's controller from creating Pods, while leasetune's dry runs still pass.
func (f *fleet) stopReplacing(app string) {
	f.t.Helper()
	f.env.addPodWebhook(f.t, afterOurs, f.ns, func(pod *corev1.Pod) admission.Response {
		return admission.ValidationResponse(pod.Labels["app"] != app || strings.HasPrefix(pod.GenerateName, "leasetune-"), "")
	})
}

func (f *fleet) makeUnready(pod string) {
	f.t.Helper()
	f.kubectl("", "patch pod "+pod+` --subresource=status -p {"status":{"conditions":[{"type":"Ready","status":"False"}]}}`)
}

// budget creates a PodDisruptionBudget that allows no eviction, until the function that it returns is called.
// The control plane runs no disruption controller, so the test keeps the budget's status.
func (f *fleet) budget(app string) (allow func(evictions int)) {
	f.t.Helper()
	f.kubectl("", "create poddisruptionbudget "+app+" --selector=app="+app+" --min-available=1")
	allow = func(evictions int) {
		f.kubectl("", fmt.Sprintf(`patch pdb %s --subresource=status -p {"status":{"observedGeneration":1,"disruptionsAllowed":%d}}`, app, evictions))
	}
	allow(0)
	return allow
}

func TestNoRunEvictsWhileAPodIsMissing(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.addReplicated("ReplicaSet", "r", 3)
	f.stopReplacing("r")
	f.setPreset("fast", "6s/4s/1s")
	left := f.podNames("r")[1:]

	for _, awaited := range []string{"a new Pod to be ready in place of r-", "its missing Pods (2 of 3 exist)"} {
		out, _ := f.run("rollout --evict --timeout=1s")
		contains(t, out.Stdout, "replicaset/r  Failed  after 6s it still waits for "+awaited)
		f.stillHas("r", left)
	}
}

func TestNothingIsEvictedBesideAnUnreadyPod(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.addReplicated("ReplicaSet", "r", 2)
	f.setPreset("fast", "6s/4s/1s")
	pods, allow := f.podNames("r"), f.budget("r")
	refusal := rolloutHeadings + "replicaset/r  CannotRestart  its Pod " + pods[1] + " is not ready, so none is evicted; fix or delete that Pod, and run leasetune rollout again\n"

	// The Pod turns unready while the run waits for the budget, and is still unready when the next run begins.
	out, _ := f.rolloutUntil("waiting for its disruption budget", func(*os.Process) {
		f.makeUnready(pods[1])
		allow(2)
	}, "--evict")
	if out != refusal {
		t.Errorf("the first run gives %s", out)
	}
	f.expect("rollout --evict", 1, refusal)
	f.stillHas("r", pods)
}

func TestEvictionShipsNoStagedChange(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	withDatabase := []string{"args: [--leader-election]}", "args: [--leader-election]}, {name: db, image: 'postgres:15'}"}
	f.addReplicated("StatefulSet", "s", 2, slices.Concat(onDelete, withDatabase)...)
	f.addReplicated("ReplicaSet", "r", 1)
	f.kubectl("", "set image statefulset/s db=postgres:17")
	f.kubectl("", "set env replicaset/r PASSWORD=secret")
	f.setPreset("fast", "6s/4s/1s")
	pod := f.pod("r").Name

	const advice = "; to roll that out too, delete its Pods, one at a time\n"
	f.expect("rollout --evict", 1, rolloutHeadings+
		"replicaset/r  CannotRestart  evicting its Pod "+pod+" would change more than the timers: the field env of the container main"+advice+
		`statefulset/s  CannotRestart  evicting its Pod s-0 would change more than the timers: the container db would go from "postgres:15" to "postgres:17"`+advice)
	f.stillHas("r", []string{pod})
	f.stillHas("s", []string{"s-0", "s-1"})
}

// What Kubernetes and other webhooks do to every Pod must not be taken for a staged change.
func TestEvictionGoesAheadBesideAMirrorAndASidecar(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	env.addPodWebhook(t, afterOurs, f.ns, func(pod *corev1.Pod) admission.Response {
		proxy := corev1.Container{Name: "proxy", Image: "mesh/proxy", Env: []corev1.EnvVar{{Name: "WORKLOAD", Value: pod.GenerateName}}}
		return admission.Patched("",
			jsonpatch.NewOperation("replace", "/spec/containers/0/image", "mirror.example/"+pod.Spec.Containers[0].Image),
			jsonpatch.NewOperation("add", "/spec/containers/-", proxy))
	})
	f.add("DaemonSet", "d", "null", onDelete...)
	f.add("StatefulSet", "s", "null", slices.Concat(onDelete, []string{
		"args:", "volumeMounts: [{name: data, mountPath: /data}], args:",
		"      tolerations:", "      volumes: [{name: scratch, emptyDir: {}}]\n      tolerations:",
		"  selector:", "  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}]\n  selector:",
	})...)
	f.setPreset("fast", "6s/4s/1s")
	f.expect("rollout --evict", 0, rolloutHeadings+"daemonset/d  Restarted  -\nstatefulset/s  Restarted  -\n")
}

// setLeadersRule gives every Pod the preset fast, except the one that is labelled as the leader.
func (f *fleet) setLeadersRule() {
	f.t.Helper()
	f.env.applyPolicy(f.t, "leasetune-system", stringMap{
		"preset": "fast", "rules.yaml": "- {namespaces: [" + f.ns + "], selector: {matchLabels: {role: leader}}, profile: openshift}",
	})
	f.env.newPodsGet(f.t, f.ns, "default", "6s/4s/1s from "+clusterPolicy)
}

func TestALabelThatFollowsTheLeaderRestartsNothing(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.setLeadersRule()
	f.add("Deployment", "a", "null")
	f.add("StatefulSet", "s", "null", onDelete...)
	f.kubectl("", "label pods --all role=leader")

	refusal := func(pod string) string {
		return "  CannotRestart  a rule selects its Pod " + pod + " by a label that a new Pod does not start with, so no restart can give it those timers; " +
			"select a label of the Pod template\n"
	}
	f.expect("rollout --evict", 1, rolloutHeadings+"deployment/a"+refusal(f.pod("a").Name)+"statefulset/s"+refusal("s-0"))
	if leaders := f.kubectl("", "get pods -l role=leader -o name"); strings.Count(leaders, "\n") != 2 {
		t.Errorf("the leaders are %q", leaders)
	}
}

func TestOnlyThePodsOfTheStartAreEvictedAndEachOnce(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.addReplicated("StatefulSet", "s", 2, onDelete...)
	f.setLeadersRule()

	// The replacement of s-0 is Current, until it becomes the leader.
	var replacement string
	out, err := f.rolloutUntil("evicting s-1", func(*os.Process) {
		replacement = f.kubectl("", "label pod s-0 role=leader -o jsonpath={.metadata.uid}")
	}, "--evict")
	contains(t, out, "statefulset/s  Failed  its new Pod s-0 does not have the policy's timers (main is Stale)")
	if now := f.kubectl("", "get pod s-0 -o jsonpath={.metadata.uid}"); err == nil || now != replacement {
		t.Errorf("it ends with %v, and s-0 has gone from %s to %s", err, replacement, now)
	}
}
