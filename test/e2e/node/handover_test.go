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
		spec = lease.Spec
		if *spec.HolderIdentity == "" || !isSo(spec) {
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

// containerOf returns the ID of the container that runs in a Pod, or "".
func (e election) containerOf(pod string) string {
	e.t.Helper()
	id := sh(e.t, "kubectl get pod -n "+e.namespace+" "+pod+" -o jsonpath='{.status.containerStatuses[?(@.state.running)].containerID}'")
	return strings.TrimPrefix(id, "containerd://")
}

// signal sends one to a Pod's program, through the node's own runtime.
func (e election) signal(pod, signal string) {
	e.t.Helper()
	sh(e.t, "ctr --namespace k8s.io tasks kill --signal "+signal+" "+e.containerOf(pod))
}

// kill also freezes the container that the kubelet starts next, so that only the standby can take over.
func (e election) kill(pod string) time.Time {
	killed := e.containerOf(pod)
	at := time.Now()
	sh(e.t, "ctr --namespace k8s.io tasks kill --signal SIGKILL "+killed)
	eventually(e.t, func() error {
		if next := e.containerOf(pod); next == "" || next == killed {
			return fmt.Errorf("%s has not restarted", pod)
		}
		return nil
	})
	e.freeze(pod)
	return at
}

func (e election) freeze(pod string) time.Time {
	e.signal(pod, "SIGSTOP")
	return time.Now()
}

func (e election) delete(pod string) time.Time {
	sh(e.t, "kubectl delete pod --wait=false -n "+e.namespace+" "+pod)
	return time.Now()
}

// end ends the leader, in a way that returns when it did so. The function that end returns waits for a successor in
// another Pod, and says how long that took to lead.
func (e election) end(how func(election, string) time.Time) func() time.Duration {
	e.t.Helper()
	_, pod := e.leader()
	ended := how(e, pod)
	return func() time.Duration {
		next := e.await("a successor", func(s coordinationv1.LeaseSpec) bool { return !strings.HasPrefix(*s.HolderIdentity, pod+"_") })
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
	// A frozen container would take its whole grace period to be deleted.
	defer sh(t, "for id in $(ctr --namespace k8s.io tasks list --quiet); do ctr --namespace k8s.io tasks kill --signal SIGCONT $id || true; done")

	type trial struct {
		what        string
		takeover    func() time.Duration
		least, most time.Duration
	}
	// The least times show that a Lease was waited out, or that its silence was. The most are those of leasetune explain.
	const timers = " --leader-elect-lease-duration=108s --leader-elect-renew-deadline=65s --leader-elect-retry-period=5s"
	trials := []trial{
		{
			what: "without the handover, a deleted manager with 137s", least: 130 * time.Second, most: time.Hour,
			takeover: startElection(t, "manager-without", "none", managerCommand, "manager.example").end(election.delete),
		},
		{
			what: "without the handover, a killed kube-scheduler with 108s", least: 98 * time.Second, most: time.Hour,
			takeover: startElection(t, "long-without", "none", schedulerCommand+timers, "kube-scheduler").end(election.kill),
		},
	}
	manager := startElection(t, "manager", "default", managerCommand, "manager.example")
	for i := range 3 {
		// A second crash of one Pod would be restarted late, so each trial has Pods of its own.
		usual := startElection(t, fmt.Sprint("usual-", i), "none", schedulerCommand, "kube-scheduler")
		long := startElection(t, fmt.Sprint("long-", i), "default", schedulerCommand, "kube-scheduler")
		trials = append(trials,
			trial{what: "without the handover, a killed kube-scheduler with 15s", takeover: usual.end(election.kill), least: 10 * time.Second, most: time.Hour},
			trial{what: "with the handover, a killed kube-scheduler with 108s", takeover: long.end(election.kill), least: 7 * time.Second, most: 21500 * time.Millisecond},
		)
		took := manager.end(election.delete)()
		trials = append(trials,
			trial{what: "with the handover, a deleted manager with 137s", takeover: func() time.Duration { return took }, least: 2 * time.Second, most: 10400 * time.Millisecond})
	}

	t.Run("a frozen leader is not released", func(t *testing.T) {
		frozen := startElection(t, "frozen", "kubernetes", schedulerCommand, "kube-scheduler")
		if took := frozen.end(election.freeze)(); took < 12*time.Second || frozen.releases() > 0 || manager.releases() == 0 {
			t.Errorf("it is succeeded after %s, and %d releases", took, frozen.releases())
		}
	})

	for _, tc := range trials {
		took := tc.takeover()
		t.Logf("%s is succeeded after %s", tc.what, took)
		if took < tc.least || took > tc.most {
			t.Errorf("that is not between %s and %s", tc.least, tc.most)
		}
	}
}
