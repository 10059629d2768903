package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// atOnce runs subtests side by side. They mostly wait, so their number need not fit the cores.
func atOnce(t *testing.T, subtests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, subtest := range subtests {
		running.Go(func() { t.Run(name, subtest) })
	}
	running.Wait()
}

func (env *environment) drill(t *testing.T, namespace, arguments string) (cluster.Output, int) {
	t.Helper()
	return leasetune(t, "", append([]string{"drill", "-n", namespace, "--kubeconfig", env.Kubeconfig}, strings.Fields(arguments)...)...)
}

// drillGives expects an exit status, and parts of what the drill prints on either stream.
func (env *environment) drillGives(t *testing.T, namespace, arguments string, status int, parts ...string) cluster.Output {
	t.Helper()
	out, got := env.drill(t, namespace, arguments)
	if got != status {
		t.Errorf("drill %s ends with %d, want %d: %v", arguments, got, status, out)
	}
	contains(t, out.Stderr+out.Stdout, parts...)
	return out
}

// startDrill returns once the drill's policy is in force.
func (env *environment) startDrill(t *testing.T, namespace, arguments string) *cluster.Process {
	t.Helper()
	process, err := env.StartProgram(binary, append([]string{"drill", "-n", namespace, "--kubeconfig", env.Kubeconfig}, strings.Fields(arguments)...))
	check(t, err)
	t.Cleanup(process.Kill)
	logs(t, process, "the drill's admission policy is in force")
	return process
}

func logs(t *testing.T, process *cluster.Process, text string) {
	t.Helper()
	eventually(t, func() error {
		if !strings.Contains(process.Log(), text) {
			return fmt.Errorf("it has not said %q:\n%s", text, process.Log())
		}
		return nil
	})
}

// provesNothing waits for a drill to end with the exit status 2.
func provesNothing(t *testing.T, process *cluster.Process, text string) {
	t.Helper()
	eventually(t, func() error {
		if process.Running() == nil {
			return errors.New("it still runs:\n" + process.Log())
		}
		return nil
	})
	contains(t, process.Running().Error(), "(exit status 2)", text)
}

// drillObjects counts the policies and bindings of drills in a namespace.
func (env *environment) drillObjects(t *testing.T, namespace string) int {
	t.Helper()
	out := env.kubectl(t, "", "get", "validatingadmissionpolicies,validatingadmissionpolicybindings", "-l", "leasetune.io/drill",
		"-o", `jsonpath={.items[*].metadata.annotations.leasetune\.io/lease}`)
	return strings.Count(out.Stdout, namespace+"/")
}

func TestDrillsOfRealSchedulers(t *testing.T) {
	parallelWhileQuiet(t)
	env := borrowEnvironment(t)
	start := func(namespace, renewDeadline string) scheduler {
		return env.startScheduler(t, account{env: env, namespace: namespace, kubeconfig: env.Kubeconfig},
			"--leader-elect-lease-duration=24s", "--leader-elect-renew-deadline="+renewDeadline)
	}
	patient, hasty, bystander := start(env.newNamespace(t, nil), "20s"), start(env.newNamespace(t, nil), "7s"), start(env.newNamespace(t, nil), "7s")
	start(hasty.namespace, "20s")

	atOnce(t, map[string]func(*testing.T){
		"a long renew deadline survives": func(t *testing.T) {
			env.drillGives(t, patient.namespace, "lease/kube-scheduler --force --for 13s", 0, "audit predicts nothing, since its timers are not known, and its lease is 24s",
				"of 13s have passed", "/kube-scheduler: Survived: its holder renewed again after", "no Pod is known to hold the Lease")
			check(t, patient.Running())
		},
		"a short one with the same lease does not": func(t *testing.T) {
			out := env.drillGives(t, hasty.namespace, "lease/kube-scheduler --force --for 13s -o json", 1)
			var report struct {
				Drills []struct{ Outcome, Holder, Successor string }
			}
			check(t, json.Unmarshal([]byte(out.Stdout), &report))
			if r := report.Drills[0]; r.Outcome != "Lost" || r.Successor == "" || r.Successor == r.Holder {
				t.Errorf("got %s", out.Stdout)
			}
			hasty.losesItsElection(t)
		},
	})
	if left := env.drillObjects(t, patient.namespace) + env.drillObjects(t, hasty.namespace); left > 0 {
		t.Errorf("%d objects are left", left)
	}

	killed := env.startDrill(t, patient.namespace, "lease/kube-scheduler --force --for 12s")
	until, err := time.Parse(time.RFC3339, env.kubectl(t, "", "get", "validatingadmissionpolicies", "-l", "leasetune.io/drill",
		"-o", `jsonpath={.items[0].metadata.annotations.leasetune\.io/until}`).Stdout)
	check(t, err)
	eventually(t, func() error {
		if left := time.Until(until); left > 6*time.Second {
			return fmt.Errorf("%s of the outage are left", left)
		}
		return nil
	})
	killed.Kill()
	lease, err := env.Client.CoordinationV1().Leases(patient.namespace).Get(t.Context(), "kube-scheduler", metav1.GetOptions{})
	if check(t, err); lease.Spec.RenewTime.After(until.Add(-12*time.Second)) && lease.Spec.RenewTime.Time.Before(until) {
		t.Errorf("it has renewed at %s, in an outage until %s", lease.Spec.RenewTime, until)
	}
	patient.renewsAfter(t, until.Add(6*time.Second))
	eventually(t, func() error {
		if out, status := leasetune(t, "", "doctor", "-n", patient.namespace, "--kubeconfig", env.Kubeconfig); status != 0 || !strings.Contains(out.Stdout, `drills have left "leasetune-drill-`) {
			return fmt.Errorf("doctor ends with %d: %v", status, out)
		}
		return nil
	})

	interrupted := env.startDrill(t, hasty.namespace, "lease/kube-scheduler --force --for 15s")
	if left := env.drillObjects(t, patient.namespace); left > 0 {
		t.Errorf("the next drill leaves %d objects of the killed one", left)
	}
	process, err := os.FindProcess(interrupted.PID())
	check(t, errors.Join(err, process.Signal(syscall.SIGINT)))
	provesNothing(t, interrupted, "Inconclusive: the drill was interrupted")
	if left := env.drillObjects(t, hasty.namespace); left > 0 {
		t.Errorf("an interrupted drill leaves %d objects", left)
	}

	bystander.renewsAfter(t, time.Now())
	if strings.Contains(bystander.Log(), "leasetune drill") || !strings.Contains(patient.Log(), "leasetune drill refuses renewals until") {
		t.Errorf("only the drilled scheduler should have been refused. The other says:\n%s", bystander.Log())
	}
}

func mirrorPod() *corev1.Pod {
	pod := newPod("acme/static", stringMap{corev1.MirrorPodAnnotationKey: "hash"})
	pod.Spec.NodeName = "node"
	return pod
}

func TestWhatADrillRefusesToDo(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.lead("external-attacher-leader-a", f.deploy("short", nil, containerOf(attacherImage)).Name, 15)
	f.lead("external-attacher-leader-b", f.deploy("long", annotated("default"), containerOf(attacherImage)).Name, 75)
	f.lead("submariner-gateway-lock", f.deploy("gateway", nil, containerOf("submariner-gateway:0.21.0")).Name, 137)
	f.lead("stakater-reloader-lock", f.deploy("reloader", nil, containerOf("stakater/reloader:v1.4.0")).Name, 137)
	f.lead("kube-system/cert-manager-controller", f.deploy("certs", nil, containerOf("cert-manager-controller:v1.21.3")).Name+"-external-cert-manager-controller", 60)
	f.lead("static", env.createPod(t, f.ns, mirrorPod()).Name, 137)
	f.lead("outside", "laptop", 60)
	f.lead("unknown", f.deploy("unknown", nil, containerOf("acme/operator")).Name, 137)
	f.lead("kube-system/kube-controller-manager", "cp_uuid", 137)
	const force = "; pass --force to drill it all the same"
	for arguments, want := range map[string]string{
		"deployment/short":              "/external-attacher-leader-a is predicted to lose its election in 60s" + force,
		"lease/outside":                 "/outside is predicted to lose its election in 60s" + force,
		"deployment/unknown":            "/unknown may lose its election (audit predicts nothing, since its timers are not known, and its lease is 137s)" + force,
		"deploy gateway":                "is held by a program that a pause harms" + force,
		"deployment/reloader":           "may lose its election, and would then never lead again" + force,
		"deployment/absent":             `"deployment/absent" leads no election that uses a Lease in the namespace`,
		"deployment/long --for 11m":     "--for is 660s; write from 1s to 600s",
		"deployment/long deploy/short":  "a drill is for one workload or one Lease",
		"deployment/long -A":            "a drill is for one workload or one Lease",
		"deployment/long --as=stranger": `cannot list resource "leases"`,

		"lease/kube-controller-manager -n kube-system": "kube-system/kube-controller-manager belongs to the control plane" + force,
		"lease/static": "/static belongs to the control plane" + force,
		"lease/cert-manager-controller --for 45s":                "kube-system/cert-manager-controller is predicted to lose its election in 45s" + force,
		"lease/cert-manager-controller --for 45s -n kube-system": "kube-system/cert-manager-controller is predicted to lose its election in 45s" + force,
		"lease/node -n kube-node-lease --force":                  "a node's Lease is never drilled",
	} {
		env.drillGives(t, f.ns, arguments, 2, want)
	}

	f.kubectl("", "create role reader --verb=get,list --resource=pods,leases")
	f.kubectl("", "create rolebinding reader --role=reader --user=reader")
	eventually(t, func() error {
		const want = "a drill needs permissions that you lack: create validatingadmissionpolicies, list validatingadmissionpolicies, delete validatingadmissionpolicies, " +
			"create validatingadmissionpolicybindings, list validatingadmissionpolicybindings, delete validatingadmissionpolicybindings, watch leases in NS, patch leases in NS;"
		if out, status := f.run("drill deployment/long --as=reader"); status != 2 || !strings.Contains(out.Stderr, want) {
			return fmt.Errorf("it ends with %d: %v", status, out)
		}
		return nil
	})

	for _, format := range []string{"", "-o json"} {
		out := env.drillGives(t, f.ns, "deployment/long --dry-run "+format, 0, "audit predicts that it survives, since with 75s/65s/5s it is sure to survive 60s")
		contains(t, env.kubectl(t, out.Stdout, "create", "--dry-run=server", "-f", "-").Stdout, "validatingadmissionpolicy.", "validatingadmissionpolicybinding.")
	}
	if created := env.drillObjects(t, f.ns); created > 0 {
		t.Errorf("%d objects were created", created)
	}
}
