package node

import (
	"fmt"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// election is a Deployment of two replicas in a namespace of its own, and its one Lease.
type election struct {
	t                *testing.T
	namespace, lease string
}

// The programs' commands. NAMESPACE stands for the election's.
const (
	schedulerCommand = "--image=localhost/kube-scheduler:v1.34.3 -- kube-scheduler --secure-port=0 --leader-elect-resource-namespace=NAMESPACE"
	managerCommand   = "--image=localhost/manager:1 -- /manager --slow"
)

// startElection opts its Pods in with a profile, or out with none. The rights are to be undone by the caller.
func startElection(t *testing.T, namespace, profile, command, lease string) election {
	t.Helper()
	sh(t, strings.ReplaceAll(`kubectl create namespace NAMESPACE
		kubectl create clusterrolebinding NAMESPACE --clusterrole=cluster-admin --serviceaccount=NAMESPACE:default
		kubectl label namespace/NAMESPACE clusterrolebinding/NAMESPACE e2e=handover
		kubectl create deployment app -n NAMESPACE --replicas=0 `+command+`
		kubectl annotate deployment app -n NAMESPACE leasetune.io/profile=`+profile+`
		kubectl scale deployment app -n NAMESPACE --replicas=2
		kubectl rollout status deployment app -n NAMESPACE`, "NAMESPACE", namespace))
	return election{t, namespace, lease}
}

// await returns the Lease once it is as wanted.
func (e election) await(what string, isSo func(coordinationv1.LeaseSpec) bool) (spec coordinationv1.LeaseSpec) {
	e.t.Helper()
	eventually(e.t, func() error {
		lease, err := client.CoordinationV1().Leases(e.namespace).Get(e.t.Context(), e.lease, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if spec = lease.Spec; *spec.HolderIdentity == "" || !isSo(spec) {
			return fmt.Errorf("%s: waiting for %s, in %v", e.namespace, what, spec)
		}
		return nil
	})
	return spec
}

// leader waits until one has led for a while, so that its standby has started too. It returns the Pod's name.
func (e election) leader() (spec coordinationv1.LeaseSpec, pod string) {
	e.t.Helper()
	spec = e.await("a leader", func(s coordinationv1.LeaseSpec) bool { return s.RenewTime.Sub(s.AcquireTime.Time) > 4*time.Second })
	pod, _, _ = strings.Cut(*spec.HolderIdentity, "_")
	return spec, pod
}

// signal sends one to a Pod's program, through the node's own runtime.
func (e election) signal(pod, signal string) {
	e.t.Helper()
	id := sh(e.t, "kubectl get pod -n "+e.namespace+" "+pod+" -o jsonpath='{.status.containerStatuses[0].containerID}'")
	sh(e.t, "ctr --namespace k8s.io tasks kill --signal "+signal+" "+strings.TrimPrefix(id, "containerd://"))
}

func (e election) kill(pod string) { e.signal(pod, "SIGKILL") }

func (e election) delete(pod string) {
	sh(e.t, "kubectl delete pod --wait=false -n "+e.namespace+" "+pod)
}

// end ends the leader. The function that it returns waits for a successor, and says how long that took to lead.
func (e election) end(how func(election, string)) func() time.Duration {
	e.t.Helper()
	old, pod := e.leader()
	how(e, pod)
	ended := time.Now()
	return func() time.Duration {
		next := e.await("a successor", func(s coordinationv1.LeaseSpec) bool { return *s.HolderIdentity != *old.HolderIdentity })
		return next.AcquireTime.Sub(ended).Round(100 * time.Millisecond)
	}
}

func (e election) releases() int {
	e.t.Helper()
	return len(strings.Fields(sh(e.t, "kubectl get events -o name --field-selector reason=Released -n "+e.namespace)))
}

// The figures that this logs are those of docs/handover.md.
func TestTheHandover(t *testing.T) {
	defer sh(t, "kubectl delete namespaces,clusterrolebindings -l e2e=handover; kubectl delete -k deploy/examples/handover --ignore-not-found")
	sh(t, "make deploy COMPONENTS=handover; leasetune doctor --wait | grep '^ok *handover'")
	newPodsGet(t, "75s")

	// These opt out, so they wait out their Leases while the rest goes on.
	const timers = " --leader-elect-lease-duration=75s --leader-elect-renew-deadline=65s --leader-elect-retry-period=5s"
	without := []struct {
		what     string
		takeover func() time.Duration
		least    time.Duration
	}{
		{"a deleted manager with 137s", startElection(t, "manager-without", "none", managerCommand, "manager.example").end(election.delete), 130 * time.Second},
		{"a killed kube-scheduler with 75s", startElection(t, "long-without", "none", schedulerCommand+timers, "kube-scheduler").end(election.kill), 65 * time.Second},
		{"a killed kube-scheduler with 15s", startElection(t, "usual-without", "none", schedulerCommand, "kube-scheduler").end(election.kill), 10 * time.Second},
	}

	scheduler := startElection(t, "long", "default", schedulerCommand, "kube-scheduler")
	manager := startElection(t, "manager", "default", managerCommand, "manager.example")
	for _, tc := range []struct {
		what     string
		election election
		how      func(election, string)
		retry    time.Duration
	}{
		{"a killed kube-scheduler with 75s", scheduler, election.kill, 5 * time.Second},
		{"a deleted manager with 137s", manager, election.delete, 2 * time.Second},
	} {
		for range 3 {
			took, bound := tc.election.end(tc.how)(), tc.retry*22/10+3*time.Second
			t.Logf("with the handover, %s is succeeded after %s", tc.what, took)
			if took > bound {
				t.Errorf("that is over %s", bound)
			}
		}
	}

	t.Run("a frozen leader is not released", func(t *testing.T) {
		frozen := startElection(t, "frozen", "kubernetes", schedulerCommand, "kube-scheduler")
		_, pod := frozen.leader()
		took := frozen.end(func(e election, pod string) { e.signal(pod, "SIGSTOP") })()
		defer frozen.signal(pod, "SIGCONT")
		if took < 12*time.Second || frozen.releases() > 0 || scheduler.releases() == 0 {
			t.Errorf("it is succeeded after %s, and %d releases", took, frozen.releases())
		}
	})

	for _, tc := range without {
		took := tc.takeover()
		t.Logf("without the handover, %s is succeeded after %s", tc.what, took)
		if took < tc.least {
			t.Errorf("that is under %s, so it did not wait out the Lease", tc.least)
		}
	}
}
