package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const (
	aRestarted = "deployment/a  Restarted  -\n"
	bRestarted = "deployment/b  Restarted  -\n"
	waiting    = "deployment/a: waiting for new Pods"
)

// staleFleet has a Stale Deployment of each name.
func (env *environment) staleFleet(t *testing.T, names ...string) *fleet {
	t.Helper()
	f := env.newFleet(t, nil)
	for _, name := range names {
		f.add("Deployment", name, optIn)
	}
	f.setPreset("fast", "6s/4s/1s")
	return f
}

func TestRolloutTakesWorkloadsAsKubectlDoes(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.staleFleet(t, "a", "b", "c")
	f.kubectl("", "label deployment b tier=canary")
	for args, want := range map[string]string{
		"deployment/a": "a", "deploy/c deployments.apps/a": "ac", "deploy a b": "ab", "-l tier=canary": "b", "-l tier!=canary": "ac", "deploy a b -l tier": "b",
	} {
		rows := []string{rolloutHeadings}
		for _, name := range want {
			rows = append(rows, fmt.Sprintf("deployment/%c  Pending  it would be restarted\n", name))
		}
		f.expect("rollout --dry-run "+args, 0, strings.Join(rows, ""))
	}
	for args, want := range map[string]string{
		"deployment/typo": `there is no "deployment/typo" here`, "a": "write one such as deployment/NAME", "-l ==": "--selector", "-A deploy/a": "in place of -A",
	} {
		contains(t, f.expect("rollout "+args, 2, "").Stderr, want)
	}
	f.expect("rollout -l tier=canary", 0, rolloutHeadings+bRestarted)
	if n := f.revisions(); n != 4 {
		t.Errorf("three Deployments have %d revisions", n)
	}
}

func TestRolloutGoesOnPastAnyDenial(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.staleFleet(t, "a", "b")
	env.addPodWebhook(t, afterOurs, f.ns, func(pod *corev1.Pod) admission.Response {
		if len(pod.OwnerReferences) == 0 || pod.Labels["app"] == "a" {
			return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &metav1.Status{Message: "not here"}}}
		}
		return admission.Allowed("")
	})
	out, _ := f.run("rollout")
	contains(t, out.Stdout, "deployment/a  CannotRestart  in a dry run its new Pod is refused", "not here", bRestarted)
}

func TestRolloutGoesOnPastWhatIsDeleted(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.staleFleet(t, "a", "b", "c")
	f.held.Store("a", true)
	out, err := f.rolloutUntil(waiting, func(*os.Process) { f.kubectl("", "delete deployment b a") })
	if err != nil || out != rolloutHeadings+"deployment/a  Deleted  -\ndeployment/b  Deleted  -\ndeployment/c  Restarted  -\n" {
		t.Errorf("%v: %s", err, out)
	}
}

// The control plane has no garbage collector, so the Pods are as they would be just after the deletion.
func TestRolloutTellsADeletedWorkloadFromAnOrphanedReplicaSet(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.add("Deployment", "deleted", "null")
	f.add("Deployment", "orphaned", "null")
	f.add("StatefulSet", "deleted-too", "null")
	f.setPreset("fast", "6s/4s/1s")
	f.kubectl("", "delete deployment/deleted deployment/orphaned statefulset/deleted-too")
	f.kubectl("", "patch "+f.kubectl("", "get replicasets -l app=orphaned -o name")+` --type=merge -p {"metadata":{"ownerReferences":null}}`)
	left := f.podNames("deleted")

	rows := func(orphaned string) string {
		return rolloutHeadings + "deployment/deleted  Deleted  -\ndeployment/orphaned  " + orphaned + "\nstatefulset/deleted-too  Deleted  -\n"
	}
	f.expect("rollout", 1, rows("CannotRestart  its ReplicaSet has no Deployment; delete its Pods, so that their controller makes new ones"))
	f.expect("rollout --evict", 0, rows("Restarted  -"))
	f.isFast("orphaned")
	f.stillHas("deleted", left)
}

func TestRolloutSaysWhereAStrategyStopsEveryReplica(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.addReplicated("Deployment", "a", 2, "  template:", "  strategy: {type: Recreate}\n  template:")
	f.addReplicated("Deployment", "b", 2)
	f.setPreset("fast", "6s/4s/1s")
	const warning = "its strategy Recreate stops all of its Pods at once"

	f.expect("rollout --dry-run", 0, rolloutHeadings+"deployment/a  Pending  it would be restarted; "+warning+"\ndeployment/b  Pending  it would be restarted\n")
	out, _ := f.run("rollout --dry-run -o json")
	contains(t, out.Stdout, `"warning": "`+warning+`"`)
	contains(t, f.expect("rollout deployment/a", 0, rolloutHeadings+aRestarted).Stderr, "deployment/a: restarting; "+warning+"\n")
}

func TestTwoRolloutsAtOnceRestartEachWorkloadOnce(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.staleFleet(t, "a", "b")
	f.held.Store("a", true)
	// Both wait for the first workload, and so come to the second at about the same moment.
	out, err := f.rolloutUntil(waiting, func(*os.Process) {
		if out, err := f.rolloutUntil(waiting, func(*os.Process) { f.held.Clear() }); err != nil {
			t.Errorf("the second: %v: %s", err, out)
		}
	})
	if n := f.revisions(); err != nil || n != 4 {
		t.Errorf("two Deployments have %d revisions: %v: %s", n, err, out)
	}
}

func TestUndoAfterAFinishedRolloutHaltsNothing(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.staleFleet(t, "a")
	f.expect("rollout", 0, rolloutHeadings+aRestarted)
	f.kubectl("", "set env deployment/a A=b")
	f.kubectl("", "rollout status deployment/a")
	f.kubectl("", "rollout undo deployment/a")
	f.kubectl("", "rollout status deployment/a")
	contains(t, f.kubectl("", "get deployment/a -o jsonpath={.metadata.annotations}"), "leasetune.io/rollout")

	// A mark that counted would halt every run at a paused Deployment.
	f.kubectl("", "rollout pause deployment/a")
	contains(t, f.expect("rollout", 0, "").Stderr, "Nothing in the namespace NS is Stale or Missed.")
}
