package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	m.Run()
}

// scriptedCluster allows everything, and has one Lease, which a test renews by hand.
type scriptedCluster struct {
	*Controller
	// trouble may fail or delay an update, given the time since the holder's end was reported.
	trouble func(ctx context.Context, sinceReport time.Duration) error
	// isFullFor is how long after that report etcd refuses to write, which a dry run does not notice.
	isFullFor time.Duration

	mu                   sync.Mutex
	lease                *coordinationv1.Lease
	reportedAt, released time.Time
}

func (*scriptedCluster) dialects() *dialect.Set { return dialect.Builtin() }

func (*scriptedCluster) isOptedIn(*release.PodState) bool { return true }

func (*scriptedCluster) listPodsWithSameName(context.Context, *release.PodState, holder.Naming) ([]*release.PodState, error) {
	return nil, nil
}

func (*scriptedCluster) mayWrite(context.Context, types.NamespacedName, *coordinationv1.Lease) (bool, error) {
	return true, nil
}

func (c *scriptedCluster) update(ctx context.Context, lease *coordinationv1.Lease, dryRun ...string) error {
	if c.trouble != nil {
		if err := c.trouble(ctx, time.Since(c.reportedAt)); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if lease.ResourceVersion != c.lease.ResourceVersion {
		return apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, errors.New("it has changed"))
	}
	if dryRun != nil {
		return nil
	}
	if time.Since(c.reportedAt) < c.isFullFor {
		return errors.New("database space exceeded")
	}
	c.released = cmp.Or(c.released, time.Now())
	return nil
}

// renew writes the Lease by a clock that is a little slow, so that no timestamp forbids a release.
func (c *scriptedCluster) renew() {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.lease
	c.lease = old.DeepCopy()
	c.lease.ResourceVersion = strconv.FormatInt(time.Now().UnixNano(), 10)
	c.lease.Spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(-5 * time.Second)))
	c.updateLease(old, c.lease)
}

func described(pod *corev1.Pod) *release.PodState {
	return release.Describe(pod, inject.Programs(pod, dialect.Builtin()))
}

func endedPod(uid types.UID) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "op-0", UID: uid},
		Spec:       corev1.PodSpec{NodeName: "node", Containers: []corev1.Container{{Name: "main", Image: "acme/operator"}}},
		Status: corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{
			Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", FinishedAt: metav1.Now()}},
		}}},
	}
}

// releasedAfter renews a Lease three times, reports its holder's end, and then runs the rest of a test's script.
// It returns the time from that report to the release, or "never".
func (c *scriptedCluster) releasedAfter(t *testing.T, period time.Duration, script func()) (took string) {
	synctest.Test(t, func(t *testing.T) {
		c.Controller = newController(c, Options{Events: &record.FakeRecorder{}, Metrics: prometheus.NewRegistry()})
		go func() { _ = c.Start(t.Context()) }()
		c.lease = &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "x"},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("op-0"), LeaseDurationSeconds: new(int32(75))},
		}
		for range 3 {
			_ = pause(t.Context(), period)
			c.renew()
		}
		_ = pause(t.Context(), time.Millisecond)
		c.reportedAt = time.Now()
		c.addPod(described(endedPod("uid")))
		script()
		_ = pause(t.Context(), time.Hour)
		c.mu.Lock()
		defer c.mu.Unlock()
		took = "never"
		if !c.released.IsZero() {
			took = c.released.Sub(c.reportedAt).Truncate(100 * time.Millisecond).String()
		}
	})
	return took
}

func TestALeaseIsReleasedAfterOneAndAHalfPeriods(t *testing.T) {
	for period, want := range map[time.Duration]string{100 * time.Millisecond: "1s", 2 * time.Second: "3s", 5 * time.Second: "7.5s", 26 * time.Second: "39s"} {
		if got := new(scriptedCluster).releasedAfter(t, period, func() {}); got != want {
			t.Errorf("renewed every %s, it is released after %s, want %s", period, got, want)
		}
	}
}

func TestUnderDefaultATakeoverIsFasterThanWithTheUsualTimers(t *testing.T) {
	long := election.Fit(election.Program{}, election.DefaultGoal).Timers
	usual, _ := timers.Preset("kubernetes")
	if with, without := election.NoRelease.Guarantees(long).Handover, election.NoRelease.Guarantees(usual).Failover; with != 21500*time.Millisecond || with >= without {
		t.Errorf("it takes %s with the handover, and %s with the usual timers", with, without)
	}
}

func TestTimeWithoutTheAPIServerIsNoSilence(t *testing.T) {
	const begins, ends = 1500 * time.Millisecond, 10 * time.Second
	refuses := &scriptedCluster{trouble: func(_ context.Context, at time.Duration) error {
		if at > begins && at < ends {
			return errors.New("the connection is refused")
		}
		return nil
	}}
	hangs := &scriptedCluster{trouble: func(ctx context.Context, at time.Duration) error {
		if at > begins {
			return pause(ctx, ends-at)
		}
		return nil
	}}
	// After a refusal, the next attempt waits for its backoff.
	for c, want := range map[*scriptedCluster]string{refuses: "15.1s", hangs: "13s"} {
		if got := c.releasedAfter(t, 2*time.Second, func() {}); got != want {
			t.Errorf("it is released after %s, want %s", got, want)
		}
	}
}

func TestOneWriteAfterTheEndVetoesItForGood(t *testing.T) {
	c := &scriptedCluster{}
	got := c.releasedAfter(t, 2*time.Second, func() {
		ended := described(endedPod("uid"))
		<-time.After(2 * time.Second)
		c.renew()
		// The Lease now stays silent, and the same end is reported again, as with each later version of the Pod.
		<-time.After(time.Minute)
		c.addPod(ended)
		c.deletePod(ended)
	})
	if got != "never" {
		t.Errorf("it is released after %s", got)
	}
}

func TestAReleaseThatFailsIsNotTriedAgain(t *testing.T) {
	c := &scriptedCluster{isFullFor: 10 * time.Second}
	if got := c.releasedAfter(t, 2*time.Second, func() {}); got != "never" {
		t.Errorf("it is released after %s", got)
	}
}

func TestTheReplacementOfAStatefulSetsPodPreventsNoRelease(t *testing.T) {
	c := &scriptedCluster{}
	got := c.releasedAfter(t, 2*time.Second, func() {
		<-time.After(100 * time.Millisecond)
		next := endedPod("next")
		next.Spec.NodeName, next.Status = "other", corev1.PodStatus{}
		c.addPod(described(next))
	})
	if got != "3s" {
		t.Errorf("it is released after %s", got)
	}
}

func TestARelistIsNoWrite(t *testing.T) {
	c := &scriptedCluster{trouble: func(_ context.Context, at time.Duration) error {
		if at == 0 {
			return errors.New("the watches must start again")
		}
		return nil
	}}
	got := c.releasedAfter(t, 2*time.Second, func() {
		<-time.After(time.Millisecond)
		c.updateLease(c.lease, c.lease.DeepCopy())
	})
	if got != "3s" {
		t.Errorf("it is released after %s", got)
	}
}

func TestAPodsUpdateLooksOnlyAtTheLeasesOfItsOwnNode(t *testing.T) {
	for _, format := range []string{"192.168.0.%d", "worker.rack%d.example"} {
		m := newLeaseMemory()
		for i := range 100 {
			spec := coordinationv1.LeaseSpec{HolderIdentity: new(fmt.Sprintf(format, i) + "_uuid"), LeaseDurationSeconds: new(int32(15))}
			m.put(strconv.Itoa(i), &coordinationv1.Lease{Spec: spec}, dialect.Builtin())
		}
		pod := endedPod("uid")
		pod.Spec.HostNetwork, pod.Spec.NodeName = true, fmt.Sprintf(format, 1)
		if got := fmt.Sprint(m.mayBeHeldBy(described(pod))); got != "[1]" {
			t.Errorf("on %s it looks at %s", pod.Spec.NodeName, got)
		}
	}
}

func TestAPodThatIsGoneIsForgottenInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ended, forced := newPodMemory(), endedPod("ended"), endedPod("forced")
		forced.Status = corev1.PodStatus{}
		m.putGone(described(ended))
		m.putGone(described(forced))
		var left []int
		for _, d := range []time.Duration{time.Second, keepEnded, keepUnconfirmed} {
			_ = pause(t.Context(), d)
			m.sweep()
			left = append(left, len(m.find([]string{ended.Name})))
		}
		if got := fmt.Sprint(left, len(m.store.ListIndexFuncValues(byName)), len(m.store.List())); got != "[2 1 0] 0 0" {
			t.Errorf("got %s", got)
		}
	})
}
