package integration

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// keepOverwriting plays an operator that puts a Deployment's annotations and template back, as OLM does.
func (f *fleet) keepOverwriting(name string) {
	f.overwritten.Store(name, true)
	deployments := f.env.Client.AppsV1().Deployments(f.ns)
	repeat(f.t, func(ctx context.Context) {
		if d, err := deployments.Get(ctx, name, metav1.GetOptions{}); err == nil && len(d.Spec.Template.Annotations) > 0 {
			d.Annotations, d.Spec.Template.Annotations = nil, nil
			// After a conflict it tries again.
			_, _ = deployments.Update(ctx, d, metav1.UpdateOptions{})
		}
	})
}

func (f *fleet) isFast(name string) {
	f.t.Helper()
	check(f.t, is(new(f.pod(name)), "6s/4s/1s from "+f.ns+"/leasetune-policy"))
}

func TestRolloutGetsPastAnOperatorThatUndoesIt(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.add("Deployment", "a", "null")
	f.add("Deployment", "b", "null")
	f.keepOverwriting("a")
	f.setPreset("fast", "6s/4s/1s")

	f.expect("rollout", 1, rolloutHeadings+
		"deployment/a  CannotRestart  its owner undoes the revision that would restart it; run leasetune rollout with --evict\n"+bRestarted)
	contains(t, f.expect("rollout --evict", 0, rolloutHeadings+aRestarted).Stderr, "deployment/a: evicting a-")
	f.isFast("a")
}

func TestEvictionTakesOnePodAtATimeWithinTheBudget(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("StatefulSet", "s", optIn, "  selector:", "  updateStrategy: {type: OnDelete}\n  selector:")
	f.kubectl("", "scale statefulset s --replicas=2")
	f.kubectl("", "wait statefulset/s --for=jsonpath={.status.readyReplicas}=2")
	f.setPreset("fast", "6s/4s/1s")
	allow := f.budget("s")
	stale := func() int {
		return strings.Count(f.kubectl("", "get pods -o yaml"), "--leader-election-lease-duration=75s")
	}

	contains(t, f.expect("rollout", 1, rolloutHeadings+"statefulset/s  CannotRestart  its update strategy is OnDelete; delete its Pods, one at a time\n").Stderr, "--evict")
	out, _ := f.run("rollout --evict --timeout=1s")
	contains(t, out.Stdout, "CannotRestart  for 1s its Pod s-0 could not be evicted", "disruption budget")
	allow(2)
	env.whileDown(t, func() {
		out, _ := f.run("rollout --evict")
		contains(t, out.Stdout, "Failed  in a dry run its new Pod does not get the policy's timers")
	})
	if stale() != 2 {
		t.Fatal("a Pod was evicted against the budget, or without proof")
	}

	// The first Pod is slow to end. Neither the run that evicts it nor the next may take the other.
	f.kubectl("", `patch pod s-0 -p {"metadata":{"finalizers":["example.com/held"]}}`)
	for _, awaited := range []string{"a new Pod to be ready in place of s-0", "the Pod s-0 to be gone"} {
		if out, _ := f.run("rollout --evict --timeout=1s"); !strings.Contains(out.Stdout, "it still waits for "+awaited) || stale() != 2 {
			t.Fatalf("while one Pod is terminating: %v", out)
		}
	}
	f.held.Store("s", true)
	f.kubectl("", `patch pod s-0 --type=merge -p {"metadata":{"finalizers":null}}`)
	f.pendingPod("s")
	if out, status := f.run("rollout --evict --timeout=1s"); status != 1 || stale() != 1 {
		t.Fatalf("while the first new Pod is not ready, it ends with %d and leaves %d old ones: %v", status, stale(), out)
	}
	f.held.Clear()
	f.expect("rollout --evict", 0, rolloutHeadings+"statefulset/s  Restarted  -\n")
	if stale() != 0 {
		t.Error("an old Pod is left")
	}
}

func TestEvictionWaitsForTheLease(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("ReplicaSet", "r", "null", "annotations: null}\n    spec", "annotations: "+optIn+"}\n    spec")
	f.hold("lease", f.pod("r").Name, 75)
	f.setPreset("fast", "6s/4s/1s")
	out, err := f.rolloutUntil("waiting for a new Pod to hold the Lease", func(*os.Process) { f.hold("lease", f.pod("r").Name, 6) }, "--evict")
	if err != nil || out != rolloutHeadings+"replicaset/r  Restarted  -\n" {
		t.Errorf("%v: %s", err, out)
	}
	f.isFast("r")
}

// rolloutKind stands for an Argo Rollout, which owns ReplicaSets as a Deployment does.
const rolloutKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rollouts.acme.example}
spec:
  group: acme.example
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func TestOnlyAPodThatWillBeMadeAgainIsEvicted(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	env.kubectl(t, rolloutKind, "apply", "-f", "-")
	env.kubectl(t, "", "wait", "crd/rollouts.acme.example", "--for=condition=Established")
	uid := f.kubectl(`{"apiVersion":"acme.example/v1","kind":"Rollout","metadata":{"name":"argo"}}`, "create -f - -o jsonpath={.metadata.uid}")
	f.add("ReplicaSet", "argo", "null, ownerReferences: [{apiVersion: acme.example/v1, kind: Rollout, name: argo, controller: true, uid: "+uid+"}]")

	survivors := []*corev1.Pod{env.createPod(t, f.ns, namedPod("bare", nil))}

	// The Pod of this DaemonSet stays on a node that has since been tainted.
	f.add("DaemonSet", "stranded", "null", "  selector:", "  updateStrategy: {type: OnDelete}\n  selector:")
	f.kubectl("", `patch daemonset stranded -p {"spec":{"template":{"spec":{"tolerations":null}}}}`)
	f.kubectl("", "wait daemonset/stranded --for=jsonpath={.status.numberMisscheduled}=1")
	survivors = append(survivors, new(f.pod("stranded")))
	for name, owner := range map[string]metav1.OwnerReference{
		"orphan":   {APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "gone"},
		"unscaled": {APIVersion: "acme.example/v1", Kind: "Rollout", Name: "other"},
		"of-a-job": {APIVersion: "batch/v1", Kind: "Job", Name: "once"},
		"unknown":  {APIVersion: "nowhere.example/v1", Kind: "Thing", Name: "t"},
	} {
		pod := namedPod(name, nil)
		owner.UID, owner.Controller = "1", new(true)
		pod.OwnerReferences = []metav1.OwnerReference{owner}
		survivors = append(survivors, env.createPod(t, f.ns, pod))
	}
	f.setPreset("fast", "6s/4s/1s")

	out, _ := f.run("rollout --evict")
	if strings.Count(out.Stdout, "  CannotRestart  ") != len(survivors) || !strings.Contains(out.Stdout, "/argo  Restarted") {
		t.Errorf("got %v", out)
	}
	f.isFast("argo")
	for _, pod := range survivors {
		check(t, errorOf(env.Client.CoreV1().Pods(f.ns).Get(t.Context(), pod.Name, metav1.GetOptions{})))
	}
}

func TestTheControllerEvictsWithTheShippedRights(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	env.needs(t, "kube-controller-manager")
	f := env.newFleet(t, optedIn)
	f.add("Deployment", "a", "null")
	f.keepOverwriting("a")
	f.addReplicated("ReplicaSet", "short", 3)
	f.stopReplacing("short")
	f.kubectl("", "delete pod "+f.podNames("short")[0])
	left := f.podNames("short")
	f.setPreset("fast", "6s/4s/1s")
	controller, _, err := env.StartEvictingController(t.Context(), binary, "--interval=200ms", "--quiet-period=1s")
	check(t, err)
	eventually(t, func() error {
		if log := controller.Log(); !strings.Contains(log, `"progress":"done"`) || !strings.Contains(log, "its missing Pods (2 of 3 exist)") {
			return fmt.Errorf("its log is %s", log)
		}
		return nil
	})
	f.isFast("a")
	check(t, controller.Stop())
	f.stillHas("short", left)
}
