package integration

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// leadersPeriod leaves a busy machine two seconds to make a renewal, before the silence would be long enough.
const leadersPeriod = 4 * time.Second

// contest is an election among client-go's real electors.
type contest struct {
	t       *testing.T
	lease   *coordinationv1.Lease
	leaders atomic.Int32
}

// newContest returns once the leader has renewed for a whole period, and a standby is trying.
func newContest(t *testing.T, namespace, name, leader, standby string) *contest {
	t.Helper()
	c := &contest{t: t, lease: &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}}
	c.join(leader, leadersPeriod)
	c.awaitRenewalAfter(time.Now().Add(leadersPeriod / 2))
	c.awaitRenewalAfter(c.lease.Spec.AcquireTime.Add(leadersPeriod / 2))
	c.join(standby, 100*time.Millisecond)
	return c
}

func (c *contest) join(identity string, period time.Duration) {
	config := leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: c.lease.Namespace, Name: c.lease.Name},
			LockConfig: resourcelock.ResourceLockConfig{Identity: identity}, Client: control.Client.CoordinationV1(),
		},
		LeaseDuration: 75 * time.Second, RenewDeadline: 65 * time.Second, RetryPeriod: period,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { c.leaders.Add(1) }, OnStoppedLeading: func() {}},
	}
	var running sync.WaitGroup
	c.t.Cleanup(running.Wait)
	running.Go(func() { leaderelection.RunOrDie(logr.NewContext(c.t.Context(), logr.Discard()), config) })
}

func (c *contest) awaitRenewalAfter(at time.Time) {
	c.t.Helper()
	eventually(c.t, func() error {
		lease, err := control.Client.CoordinationV1().Leases(c.lease.Namespace).Get(c.t.Context(), c.lease.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		c.lease = lease
		if *lease.Spec.HolderIdentity == "" || lease.Spec.RenewTime.Time.Before(at) {
			return fmt.Errorf("nobody has renewed %v", lease.Spec)
		}
		return nil
	})
}

// survivesCrashOf reports that the first container of a Pod has crashed. The handover must give the reason, and the
// leader must stay the only one.
func (c *contest) survivesCrashOf(pod *corev1.Pod, r replica, reason string) {
	c.t.Helper()
	catchUp(c.t, r)
	// The node's clock is a little ahead of the electors', so that no timestamp in the Lease forbids a release.
	since, crashed := time.Now().Add(-time.Hour), terminatedBy("Error")
	crashed.State.Terminated.StartedAt, crashed.State.Terminated.FinishedAt = metav1.NewTime(since), metav1.NewTime(time.Now().Add(2*leadersPeriod))
	statuses := []corev1.ContainerStatus{crashed, runningSince(since)}
	check(c.t, (&leader{pod: pod}).report(c.t.Context(), corev1.PodRunning, statuses[:len(pod.Spec.Containers)]...))

	r.logs(c.t, c.lease, "a Lease")
	c.awaitRenewalAfter(time.Now().Add(time.Second))
	if n := c.leaders.Load(); n != 1 {
		c.t.Fatalf("%d electors lead:\n%s", n, r.Log())
	}
	r.logs(c.t, c.lease, reason)
}

func testAnExtenderOutlivesItsScheduler(t *testing.T) {
	r, pod := startHandover(t), newLeader(electingNamespace(t, nil)).pod
	pod.Spec.Containers = []corev1.Container{containerOf("kube-scheduler:v1.34.3", "kube-scheduler"), containerOf("acme/extender")}
	pod = createPod(t, pod.Namespace, pod)
	newContest(t, pod.Namespace, "kube-scheduler-extender", pod.Name+uuidSuffix, "standby").survivesCrashOf(pod, r, "AnotherContainerMayHold")
}

// The hub's own op-0 is a standby, and crashes. The op-0 that leads is no Pod of the hub.
func testANamesakeInAnotherClusterLeads(t *testing.T) {
	r, pod := startHandover(t), newLeader(electingNamespace(t, nil)).pod
	pod.Name, pod.GenerateName = "op-0", ""
	pod = createPod(t, pod.Namespace, pod)
	newContest(t, pod.Namespace, "op", "op-0"+uuidSuffix, "op-1"+uuidSuffix).survivesCrashOf(pod, r, "WrittenAfterEnd")
}
