package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const attacherLease = "external-attacher-leader-disks"

type recordedOutage struct {
	Start, End time.Time
	Leaders    []struct{ Namespace, Name, Outcome string }
}

// outcomes maps each leader's namespace to its outcome.
func (o recordedOutage) outcomes() stringMap {
	outcomes := stringMap{}
	for _, l := range o.Leaders {
		outcomes[l.Namespace] = l.Outcome
	}
	return outcomes
}

func (o recordedOutage) lasted(t *testing.T, want time.Duration) {
	t.Helper()
	if got := o.End.Sub(o.Start); (got - want).Abs() > 10*time.Second {
		t.Errorf("an outage of %s is recorded as one of %s", want, got)
	}
}

// onlyOutage waits until audit shows an outage, and fails if it shows several.
func (env *environment) onlyOutage(t *testing.T, controller *cluster.Process) recordedOutage {
	t.Helper()
	logs(t, controller, "An outage is over")
	out, _ := env.auditAll(t, "-o", "json")
	var report struct {
		Cluster struct{ Server string }
		Outages []recordedOutage
	}
	if check(t, json.Unmarshal([]byte(out.Stdout), &report)); len(report.Outages) != 1 || !strings.HasPrefix(env.Config.Host, report.Cluster.Server) {
		t.Fatalf("audit prints %s%s\nThe controller says:\n%s", out.Stdout, out.Stderr, controller.Log())
	}
	return report.Outages[0]
}

// renewsAfter waits until the Lease of each namespace's attacher has been renewed after a time.
func (env *environment) renewsAfter(t *testing.T, after time.Time, namespaces ...string) {
	t.Helper()
	eventually(t, func() error {
		for _, namespace := range namespaces {
			lease, err := env.Client.CoordinationV1().Leases(namespace).Get(t.Context(), attacherLease, metav1.GetOptions{})
			if err != nil || lease.Spec.RenewTime.Time.Before(after) {
				return errors.Join(errors.New(namespace+" has not renewed"), err)
			}
		}
		return nil
	})
}

// lastFor lets a fault go on.
func lastFor(tb testing.TB, length time.Duration) {
	ctx, cancel := context.WithTimeout(tb.Context(), length)
	defer cancel()
	<-ctx.Done()
}

// startAttacher runs an elector for a new Deployment in a new namespace. The profile is default or none.
func (env *environment) startAttacher(t *testing.T, profile string) (*fleet, corev1.Pod) {
	t.Helper()
	f := env.newFleet(t, nil)
	pod := f.deploy("disks", annotated(profile), containerOf(attacherImage))
	r := rejoiner{namespace: f.ns, lease: attacherLease, identity: pod.Name, leaseDuration: 75 * time.Second, renewDeadline: 65 * time.Second, retryPeriod: 5 * time.Second}
	if profile == "none" {
		r.leaseDuration, r.renewDeadline = 15*time.Second, 10*time.Second
	}
	r.start(t, env)
	return f, pod
}

// A new API server cannot resume the controller's watch, and the controller stays cut off until the leaders have renewed. So only
// etcd's earlier versions can show that their renewals had stopped.
func TestTheControllerRecordsARestartOfTheAPIServer(t *testing.T) {
	parallelWhileQuiet(t)
	c, err := clusters.startBreakable(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, c.Stop()) })
	env := install(t, c.Cluster)
	withTimers, _ := env.startAttacher(t, "default")
	without, pod := env.startAttacher(t, "none")
	tuned, untuned := withTimers.ns, without.ns
	flags := []string{"--interval=1s", "--leader-elect-lease-duration=8s", "--leader-elect-renew-deadline=6s", "--leader-elect-retry-period=1s"}
	// This first process is started only for the manifests, which have the ServiceAccount that the link needs.
	installer, _, err := env.StartController(t.Context(), binary, "--leader-elect=false")
	check(t, err)
	installer.Kill()
	kubeconfig, err := env.KubeconfigOf(t.Context(), cluster.Namespace, "leasetune-controller")
	check(t, err)
	link, err := env.NewLink(t.Context(), kubeconfig)
	check(t, err)
	t.Cleanup(link.Cut)
	controller, metrics, err := env.StartController(t.Context(), binary, append(flags, "--kubeconfig="+link.Kubeconfig)...)
	check(t, err)
	logs(t, controller, "Starting the controller")
	env.renewsAfter(t, time.Now().Add(15*time.Second), tuned, untuned)

	// This write puts etcd ahead of the controller's watch.
	link.Cut()
	env.newNamespace(t, nil)
	check(t, c.APIServer.Signal(syscall.SIGKILL))
	began := time.Now()
	logs(t, controller, "Lost the election")
	if text, err := metrics(t.Context()); err != nil || strings.Contains(text, "leasetune_leases{") {
		t.Errorf("it still reports a status: %v", err)
	}
	lastFor(t, 28*time.Second-time.Since(began))
	check(t, c.APIServer.Restart())
	env.renewsAfter(t, began.Add(28*time.Second), tuned)
	length := time.Since(began)
	check(t, link.Restore(t.Context()))
	without.crash(pod, 1, began.Add(12*time.Second))

	outage := env.onlyOutage(t, controller)
	outage.lasted(t, length)
	if diff := cmp.Diff(stringMap{tuned: "Saved", untuned: "Lost"}, outage.outcomes()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	const summary = "It ended 1 of 2 leaders, and leasetune saved 1."
	eventually(t, func() error {
		text, err := metrics(t.Context())
		events := env.kubectl(t, "", "get", "events", "-n", cluster.Namespace, "--field-selector=reason=Outage", "-o", "jsonpath={.items[*].message}").Stdout
		if strings.Count(events, summary) != 1 || !strings.Contains(text, "leasetune_leases{") {
			return errors.Join(fmt.Errorf("it does not lead again, or its Events are %q", events), err)
		}
		contains(t, text, "\nleasetune_outages_total 1\n", `leasetune_outage_leaders_total{outcome="Saved"} 1`, `leasetune_outage_leaders_total{outcome="Lost"} 1`)
		return nil
	})

	// The manifests are applied again, and a new process starts.
	check(t, controller.Stop())
	next, _, err := env.StartController(t.Context(), binary, flags...)
	check(t, err)
	logs(t, next, "Starting the controller")
	out, _ := env.auditAll(t)
	contains(t, strings.ReplaceAll(out.Stdout, "\n", " "), summary, "Lost in that outage: "+untuned+"/"+attacherLease+".")
	account := "--as=system:serviceaccount:" + cluster.Namespace + ":leasetune-controller"
	for _, forbidden := range []string{"create configmaps", "update configmaps/leasetune-policy", "delete configmaps/leasetune-outages"} {
		if _, err := env.Kubectl(t.Context(), "", append([]string{"auth", "can-i", account, "-n", cluster.Namespace}, strings.Fields(forbidden)...)...); err == nil {
			t.Errorf("the controller may %s", forbidden)
		}
	}
}

// refusingRenewals is an admission policy that refuses every renewal outside kube-system, as a broken webhook would.
const refusingRenewals = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: broken}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [coordination.k8s.io], apiVersions: [v1], operations: [UPDATE], resources: [leases]}]
  validations: [{expression: "request.namespace == 'kube-system'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: broken}
spec: {policyName: broken, validationActions: [Deny]}
`

// Suspects are judged in order. So the one outage at the end shows that all before it was judged to be none.
func TestADrillOfTheClusterAndAControllerThatIsCutOffAreNoOutage(t *testing.T) {
	parallelWhileQuiet(t)
	env := newEnvironment(t)
	var namespaces []string
	for range 4 {
		f := env.newFleet(t, nil)
		namespaces = append(namespaces, f.ns)
		f.startSidecar("disks", attacherLease, "2s", 65*time.Second)
	}
	link, err := env.NewLink(t.Context(), env.Kubeconfig)
	check(t, err)
	t.Cleanup(link.Cut)
	controller, _, err := env.StartController(t.Context(), binary, "--kubeconfig="+link.Kubeconfig)
	check(t, err)

	drill, err := env.StartProgram(binary, []string{"drill", "-A", "--for=14s", "--kubeconfig", env.Kubeconfig})
	check(t, err)
	logs(t, drill, "still waiting for 1 drill, with 0 of 4 done")
	link.Cut()
	logs(t, drill, "1 of 4: ")
	check(t, link.Restore(t.Context()))
	logs(t, drill, "4 of 4 leaders survived a drill of 14s")
	contains(t, drill.Log(), "4 of 4 leaders will be drilled for 14s: the first alone, and then up to 12 at once.", "still waiting for 3 drills, with 1 of 4 done")
	env.kubectl(t, "", "patch", "configmap", "leasetune-outages", "-n", cluster.Namespace, "-p", `{"data":{"outages.json":"{"}}`)

	env.renewsAfter(t, time.Now().Add(2*time.Second), namespaces...)
	began := time.Now()
	env.kubectl(t, refusingRenewals, "create", "-f", "-")
	lastFor(t, 20*time.Second)
	env.kubectl(t, refusingRenewals, "delete", "-f", "-")
	length := time.Since(began)
	outage := env.onlyOutage(t, controller)
	if outage.lasted(t, length); outage.Start.Before(began.Add(-3*time.Second)) || len(outage.Leaders) != 4 ||
		slices.ContainsFunc(namespaces, func(namespace string) bool { return outage.outcomes()[namespace] != "Survived" }) {
		t.Errorf("for an outage from %s, it records %v", began, outage)
	}
	contains(t, controller.Log(), "Set a damaged record of outages aside")
	contains(t, env.kubectl(t, "", "get", "configmap", "leasetune-outages", "-n", cluster.Namespace, "-o", "yaml").Stdout, "damaged: '{'")
	contains(t, drill.Running().Error(), "(exit status 0)")
}
