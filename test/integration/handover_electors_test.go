package integration

import (
	"context"
	"errors"
	"fmt"
	"math"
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
	env     *environment
	t       *testing.T
	lease   *coordinationv1.Lease
	leaders atomic.Int32
	first   *contestant
}

// contestant is one run of a program.
type contestant struct {
	resourcelock.Interface
	kill context.CancelFunc
	// writesLeft is how often it may write before it stalls. A stalled leader leads until its renew deadline.
	writesLeft atomic.Int64
}

func (c *contestant) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if c.writesLeft.Add(-1) < 0 {
		return errors.New("it is stalled")
	}
	return c.Interface.Update(ctx, record)
}

// newContest returns once the leader has renewed for a whole period, and a standby is trying.
func (env *environment) newContest(t *testing.T, namespace, name, leader, standby string) *contest {
	t.Helper()
	c := &contest{env: env, t: t, lease: &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}}
	c.first = c.join(leader, leadersPeriod, math.MaxInt64)
	c.awaitRenewalAfter(time.Now().Add(leadersPeriod / 2))
	c.awaitRenewalAfter(c.lease.Spec.AcquireTime.Add(leadersPeriod / 2))
	c.join(standby, 100*time.Millisecond, math.MaxInt64)
	return c
}

func (c *contest) join(identity string, period time.Duration, writes int64) *contestant {
	ctx, kill := context.WithCancel(logr.NewContext(c.t.Context(), logr.Discard()))
	joined := &contestant{kill: kill, Interface: &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: c.lease.Namespace, Name: c.lease.Name},
		LockConfig: resourcelock.ResourceLockConfig{Identity: identity}, Client: c.env.Client.CoordinationV1(),
	}}
	joined.writesLeft.Store(writes)
	config := leaderelection.LeaderElectionConfig{
		Lock:          joined,
		LeaseDuration: 75 * time.Second, RenewDeadline: 65 * time.Second, RetryPeriod: period,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { c.leaders.Add(1) }, OnStoppedLeading: func() {}},
	}
	var running sync.WaitGroup
	c.t.Cleanup(running.Wait)
	running.Go(func() { leaderelection.RunOrDie(ctx, config) })
	return joined
}

func (c *contest) awaitRenewalAfter(at time.Time) {
	c.t.Helper()
	eventually(c.t, func() error {
		lease, err := c.env.Client.CoordinationV1().Leases(c.lease.Namespace).Get(c.t.Context(), c.lease.Name, metav1.GetOptions{})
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
	c.env.catchUp(c.t, r)
	// The node's clock is a little ahead of the electors', so that no timestamp in the Lease forbids a release.
	since, crashed := time.Now().Add(-time.Hour), terminatedBy("Error")
	crashed.State.Terminated.StartedAt, crashed.State.Terminated.FinishedAt = metav1.NewTime(since), metav1.NewTime(time.Now().Add(2*leadersPeriod))
	statuses := []corev1.ContainerStatus{crashed, runningSince(since)}
	check(c.t, (&leader{env: c.env, pod: pod}).report(c.t.Context(), corev1.PodRunning, statuses[:len(pod.Spec.Containers)]...))

	r.logs(c.t, c.lease, "a Lease")
	c.awaitRenewalAfter(time.Now().Add(time.Second))
	if n := c.leaders.Load(); n != 1 {
		c.t.Fatalf("%d electors lead:\n%s", n, r.Log())
	}
	r.logs(c.t, c.lease, reason)
}

func (env *environment) testAnExtenderOutlivesItsScheduler(t *testing.T) {
	r, pod := env.startHandover(t), env.newLeader(env.electingNamespace(t, nil)).pod
	pod.Spec.Containers = []corev1.Container{containerOf("kube-scheduler:v1.34.3", "kube-scheduler"), containerOf("acme/extender")}
	pod = env.createPod(t, pod.Namespace, pod)
	env.newContest(t, pod.Namespace, "kube-scheduler-extender", pod.Name+uuidSuffix, "standby").survivesCrashOf(pod, r, "AnotherContainerMayHold")
}

// The hub's own op-0 is a standby, and crashes. The op-0 that leads is no Pod of the hub.
func (env *environment) testANamesakeInAnotherClusterLeads(t *testing.T) {
	r, pod := env.startHandover(t), env.newLeader(env.electingNamespace(t, nil)).pod
	pod.Name, pod.GenerateName = "op-0", ""
	pod = env.createPod(t, pod.Namespace, pod)
	env.newContest(t, pod.Namespace, "op", "op-0"+uuidSuffix, "op-1"+uuidSuffix).survivesCrashOf(pod, r, "WrittenAfterEnd")
}

// keepsItsLease checks that the handover has refused to release the Lease of a leader that is stalled.
func (c *contest) keepsItsLease(r replica, identity string) {
	c.t.Helper()
	r.logs(c.t, c.lease, "a Lease")
	if holder := *(&leader{env: c.env, lease: c.lease}).stored(c.t).Spec.HolderIdentity; holder != identity {
		c.t.Fatalf("%s still leads, and its Lease has gone to %q:\n%s", identity, holder, r.Log())
	}
	r.logs(c.t, c.lease, "RecordMayBeAnothers")
}

// Both machines are called ubuntu, and the second has joined as worker-2. The leader there stalls as its standby crashes.
func (env *environment) testTwoHostsHaveOneName(t *testing.T) {
	r, standby := env.startHandover(t), env.newLeader(env.electingNamespace(t, nil))
	asSchedulerOnTheHost(standby)
	standby.pod.Spec.NodeName = "ubuntu"
	since := time.Now().Add(-time.Hour)
	env.addTwin(t, standby, "worker-2", since)
	standby.pod = env.createPod(t, standby.pod.Namespace, standby.pod)
	const identity = "ubuntu" + uuidSuffix
	c := env.newContest(t, standby.pod.Namespace, "kube-scheduler", identity, "ubuntu_0b1c2d3e-0000-4000-8000-000000000002")

	c.first.writesLeft.Store(0)
	env.catchUp(t, r)
	crashed := terminatedBy("Error")
	crashed.State.Terminated.StartedAt, crashed.State.Terminated.FinishedAt = metav1.NewTime(since), metav1.NewTime(time.Now().Add(time.Second))
	check(t, standby.report(t.Context(), corev1.PodRunning, crashed))
	c.keepsItsLease(r, identity)
}

// An unknown program keeps its UUID in a volume. Its next run renews in the second of the exit, and stalls.
func (env *environment) testAUUIDOutlastsARestart(t *testing.T) {
	r, l := env.startHandover(t), env.newLeader(env.electingNamespace(t, nil))
	l.pod = env.createPod(t, l.pod.Namespace, l.pod)
	identity := l.pod.Name + uuidSuffix
	c := env.newContest(t, l.pod.Namespace, "x", identity, "standby")

	c.first.kill()
	killedAt := time.Now()
	c.join(identity, leadersPeriod, 1)
	c.awaitRenewalAfter(killedAt)
	env.catchUp(t, r)
	second := c.lease.Spec.RenewTime.Truncate(time.Second)
	restarted := restartedAt(second)
	restarted.LastTerminationState.Terminated.FinishedAt = metav1.NewTime(second)
	check(t, l.report(t.Context(), corev1.PodRunning, restarted))
	c.keepsItsLease(r, identity)
}
