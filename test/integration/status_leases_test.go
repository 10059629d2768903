package integration

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
)

const currentUnderDefault = "  default  built-in  75s/65s/5s  75s/65s/5s  1/1  "

func TestADeploymentWithALongNameHasOneRowAndRollsOut(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f, name := env.newFleet(t, nil), strings.Repeat("long-", 49)+"names"
	if !env.isAtLeast(t, "1.34") {
		// An older Deployment controller does not shorten its ReplicaSets' names, and makes no Pod for one that long.
		name = name[10:]
	}
	f.deploy(name, annotated("default"), containerOf(attacherImage))
	f.expect("status", 0, statusHeadings+"deployment/"+name+"  csi-attacher"+currentUnderDefault+"-  Current\n")
	f.setPreset("fast", "6s/4s/1s")
	f.expect("rollout", 0, "WORKLOAD  RESULT  MESSAGE\ndeployment/"+name+"  Restarted  -\n")
}

func TestStatusNotesAPolicyNamespaceThatDoesNotExist(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	for _, command := range []string{"status", "status -A", "audit"} {
		out, _ := f.run(command + " --policy-namespace nope")
		contains(t, out.Stderr, "there is no namespace nope, so the built-in presets are assumed")
	}
}

func TestAPodThatAnotherWebhookOptsInIsCurrent(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	env.annotatePodsBeforeLeasetune(t, f.ns, "fast")
	f.deploy("a", nil, containerOf(attacherImage))
	f.deploy("b", annotated("default"), containerOf(attacherImage))
	const row = "  csi-attacher  fast  built-in  6s/4s/1s  6s/4s/1s  1/1  -  Current\n"
	f.kubectl("", "rollout status deployment b")
	f.expect("status --discover", 0, statusHeadings+"deployment/a"+row+"deployment/b"+row)

	env.applyPolicy(t, f.ns, stringMap{"fast.preset": "kubernetes"})
	env.newPodsGet(t, f.ns, "fast", "15s/10s/2s from "+f.ns+"/leasetune-policy")
	f.kubectl("", "delete deployment a")
	f.kubectl("", "delete pods,replicasets -l app=a")
	f.expect("rollout", 0, "WORKLOAD  RESULT  MESSAGE\ndeployment/b  Restarted  -\n")
}

func TestAnAnnotationThatWasTakenOffATemplateIsNotAnotherWebhooks(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.deploy("a", func(d *appsv1.Deployment) { d.Spec.Template.Annotations = stringMap{profileKey: "fast"} }, containerOf(attacherImage))
	f.held.Store("a", true)
	f.kubectl("", `patch deployment a -p {"spec":{"template":{"metadata":{"annotations":null}}}}`)
	if out, status := f.run("status"); status != 1 || !strings.Contains(out.Stdout, "Stale") {
		t.Errorf("it ends with %d: %v", status, out)
	}
}

func TestALeaseRunsOutByTheAPIServersClock(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.leadUntil("x", f.deploy("a", nil, containerOf(attacherImage)).Name, 15, time.Now().Add(-time.Hour))
	if got := f.audited("--server " + env.proxyWithClock(t, -2*time.Hour) + " --insecure-skip-tls-verify")["x"].Verdict; got != "Exposed" {
		t.Errorf("in a cluster whose clocks are two hours behind ours, it is %s", got)
	}
}
