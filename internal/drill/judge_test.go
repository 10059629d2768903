package drill

import (
	"cmp"
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/kube"
)

// stage is a Lease of 15 s and its holder's Pod, in virtual time. The holder "a" has renewed at the second 0, and does so every
// two seconds. Unless a case says otherwise, the outage lasts from 3.5 s to 9.5 s.
type stage struct {
	client *fake.Clientset
	writes *watch.FakeWatcher
	lease  *coordinationv1.Lease
	pod    *corev1.Pod
}

// script has what happens at each second since the start.
type script map[int]func(*stage)

// storeLease writes the Lease, and the watch misses that write.
func (s *stage) storeLease(change func(*coordinationv1.LeaseSpec)) {
	s.lease = s.lease.DeepCopy()
	change(&s.lease.Spec)
	version, _ := strconv.Atoi(s.lease.ResourceVersion)
	s.lease.ResourceVersion = strconv.Itoa(version + 1)
	utilruntime.Must(s.client.Tracker().Update(coordinationv1.SchemeGroupVersion.WithResource("leases"), s.lease, "team"))
}

func writes(change func(*coordinationv1.LeaseSpec)) func(*stage) {
	return func(s *stage) {
		s.storeLease(change)
		s.writes.Modify(s.lease)
	}
}

func renewal(spec *coordinationv1.LeaseSpec) { spec.RenewTime = new(metav1.NowMicro()) }

var (
	renews   = writes(renewal)
	releases = writes(func(spec *coordinationv1.LeaseSpec) {
		spec.HolderIdentity, spec.LeaseDurationSeconds = new(""), new(int32(1))
		renewal(spec)
	})
)

func acquires(identity string) func(*stage) {
	return writes(func(spec *coordinationv1.LeaseSpec) {
		renewal(spec)
		spec.HolderIdentity, spec.LeaseDurationSeconds, spec.AcquireTime = &identity, new(int32(15)), spec.RenewTime
	})
}

func changesPod(change func(*corev1.Pod)) func(*stage) {
	return func(s *stage) {
		change(s.pod)
		utilruntime.Must(s.client.Tracker().Update(corev1.SchemeGroupVersion.WithResource("pods"), s.pod, "team"))
	}
}

// restarts has the container at an index exit with 1, and start again. The holder's container is the first.
func restarts(index int) func(*stage) {
	return changesPod(func(pod *corev1.Pod) {
		status := &pod.Status.ContainerStatuses[index]
		status.RestartCount, status.LastTerminationState.Terminated = 1, &corev1.ContainerStateTerminated{ExitCode: 1}
	})
}

var terminates = changesPod(fixture.Terminating)

func both(first, second func(*stage)) func(*stage) {
	return func(s *stage) {
		first(s)
		second(s)
	}
}

func newStage(leaseSeconds int32) *stage {
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	s := &stage{
		writes: watch.NewFakeWithOptions(watch.FakeOptions{ChannelSize: 100}),
		lease: &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "lock", ResourceVersion: "1"},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("a"), LeaseDurationSeconds: &leaseSeconds, RenewTime: new(metav1.NowMicro())},
		},
		pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "a"},
			Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: running}, {Name: "proxy", State: running}}},
		},
	}
	s.client = fake.NewSimpleClientset(s.lease, s.pod)
	return s
}

// play acts the script out, until it ends or stop is closed.
func (s *stage) play(events script, stop <-chan struct{}) {
	for second, tick := 1, time.Tick(time.Second); ; second++ {
		select {
		case <-stop:
			return
		case <-tick:
			if event := events[second]; event != nil {
				event(s)
			}
		}
	}
}

type judgeCase struct {
	events script
	// outage is 6 s, and leaseSeconds is 15, unless they are set.
	outage       time.Duration
	leaseSeconds int32
	lacksPod     bool
	// want has the outcome and its message. times says when the policy was first removed, and when the judge knew the outcome.
	want, times string
}

func (tc judgeCase) run(t *testing.T) {
	start, s := time.Now(), newStage(cmp.Or(tc.leaseSeconds, 15))
	election := &trial{
		subject: subject{Lease: types.NamespacedName{Namespace: "team", Name: "lock"}, Container: "main"},
		cluster: kube.Cluster{Client: s.client}, length: cmp.Or(tc.outage, 6*time.Second), narrator: narrator{tell: func(string) {}},
	}
	if !tc.lacksPod {
		election.pod = podWatch{cluster: election.cluster, before: s.pod.DeepCopy()}
	}
	watched := &watchedLease{last: s.lease, writes: s.writes, period: 2 * time.Second, longerGap: 2 * time.Second, keepsAcquireTime: true}
	lifted := "never"
	j := &judge{trial: election, watchedLease: watched, window: watched.schedule(3*time.Second, election.length), lift: func() {
		if lifted == "never" {
			lifted = time.Since(start).String()
		}
	}}
	go s.play(tc.events, t.Context().Done())
	// The judge's own ticks then fall between the events, so that no two things happen at once.
	<-time.After(250 * time.Millisecond)

	err := j.follow(t.Context())
	got := fmt.Sprintf("%s: %s", election.result.Outcome, election.result.Message)
	if err != nil && election.result.Outcome != Lost {
		got = fmt.Sprintf("%s: %v", Inconclusive, err)
	}
	fixture.Same(t, tc.want, got)
	fixture.Same(t, tc.times, fmt.Sprintf("lifted %s, known %s", lifted, time.Since(start)))
}

func runJudge(t *testing.T, cases map[string]judgeCase) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) { synctest.Test(t, tc.run) })
	}
}

func TestALeaderSurvivesIfItRenewsTwiceAfterTheOutage(t *testing.T) {
	const survived = "Survived: its holder renewed again after 8s without a renewal, and "
	runJudge(t, map[string]judgeCase{
		"in a Pod": {events: script{2: renews, 10: renews, 12: renews}, want: survived + "no container restarted", times: "lifted 10.25s, known 12s"},
		"outside any Pod": {
			events: script{2: renews, 10: renews, 12: renews}, lacksPod: true,
			want: survived + "no Pod is known to hold the Lease, so only the Lease was watched", times: "lifted 10.25s, known 12s",
		},
		"though somebody edits its Lease meanwhile": {
			events: script{2: renews, 6: writes(func(*coordinationv1.LeaseSpec) {}), 10: renews, 12: renews},
			want:   survived + "no container restarted", times: "lifted 10.25s, known 12s",
		},
	})
}

func TestTheWaysInWhichALeaderIsLost(t *testing.T) {
	runJudge(t, map[string]judgeCase{
		"its container exits, and a standby leads": {
			events: script{2: renews, 7: restarts(0), 18: acquires("b")},
			want:   "Lost: the container main exited with 1; b led 15s after the outage began", times: "lifted 7.25s, known 18s",
		},
		"its container exits, and the next run has the same identity": {
			events: script{2: renews, 7: restarts(0), 9: renews},
			want:   "Lost: the container main exited with 1; a led 6s after the outage began", times: "lifted 7.25s, known 9s",
		},
		"its exit shows only with the second renewal": {
			events: script{2: renews, 10: renews, 12: both(restarts(0), renews)},
			want:   "Lost: the container main exited with 1; a led 9s after the outage began", times: "lifted 10.25s, known 12s",
		},
		"it releases its Lease": {
			events: script{2: renews, 7: releases, 8: acquires("b")},
			want:   "Lost: its holder gave the Lease up; b led 5s after the outage began", times: "lifted 7s, known 8s",
		},
		"it releases its Lease, and nobody takes it": {
			events: script{2: renews, 7: releases},
			want:   "Lost: its holder gave the Lease up; nobody leads 29s after the outage began, so find out why, or restart the workload", times: "lifted 7s, known 32.25s",
		},
		"a standby takes the Lease": {
			events: script{2: renews, 18: acquires("b")},
			want:   "Lost: its Lease changed hands; b led 15s after the outage began", times: "lifted 10.25s, known 18s",
		},
		"it begins a new term": {
			events: script{2: renews, 10: acquires("a")},
			want:   "Lost: its Lease changed hands; a led 7s after the outage began", times: "lifted 10s, known 10s",
		},
		"it renews only once its Lease has run out": {
			events: script{2: renews, 18: renews}, want: "Lost: its Lease ran out; a led 15s after the outage began", times: "lifted 10.25s, known 18s",
		},
		"it renews twice at once, as after a new start": {
			events: script{2: renews, 10: both(renews, writes(func(spec *coordinationv1.LeaseSpec) {
				spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(time.Millisecond)))
			}))},
			want: "Lost: its holder stopped leading, and acquired the Lease anew; a led 7s after the outage began", times: "lifted 10s, known 10s",
		},
		"it never renews again": {
			events: script{2: renews},
			want:   "Lost: its holder did not renew after the outage; nobody leads 47s after the outage began, so find out why, or restart the workload", times: "lifted 10.25s, known 50.25s",
		},
	})
}

func TestWhatKeepsADrillFromProvingAnything(t *testing.T) {
	inconclusive := func(err error) string { return "Inconclusive: " + err.Error() }
	runJudge(t, map[string]judgeCase{
		"the Lease changes hands before the outage": {events: script{1: acquires("b")}, want: inconclusive(errChangedHands), times: "lifted never, known 1s"},
		"the container exits before the outage":     {events: script{1: restarts(0)}, want: inconclusive(errEndedEarly), times: "lifted never, known 1.25s"},
		"the holder misses the renewal before":      {want: inconclusive(errNotJustRenewed), times: "lifted never, known 7.25s"},
		"the holder is late with that renewal":      {events: script{4: renews}, want: inconclusive(errNotJustRenewed), times: "lifted never, known 4s"},
		"a renewal passes in the outage":            {events: script{2: renews, 6: renews}, want: inconclusive(errRenewedDuringOutage), times: "lifted never, known 6s"},
		"the Pod is deleted":                        {events: script{2: renews, 6: terminates}, want: inconclusive(errPodDeleted), times: "lifted never, known 6.25s"},
		"the Pod is deleted, and releases its Lease": {
			events: script{2: renews, 6: both(terminates, releases)}, want: inconclusive(errPodDeleted), times: "lifted never, known 6s",
		},
		"the Lease is deleted": {
			events: script{2: renews, 6: func(s *stage) { s.writes.Delete(s.lease) }}, want: "Inconclusive: its Lease was deleted", times: "lifted never, known 6s",
		},
		"the watch fails": {
			events: script{2: renews, 6: func(s *stage) { s.writes.Error(&metav1.Status{}) }},
			want:   "Inconclusive: the watch on its Lease has failed; try again", times: "lifted never, known 6s",
		},
		"the watch falls behind": {
			events: script{2: renews, 10: func(s *stage) { s.storeLease(renewal) }},
			want:   "Inconclusive: the watch on its Lease has fallen behind; try again", times: "lifted 10.25s, known 50.25s",
		},
		"somebody clears the times": {
			events: script{2: renews, 6: writes(func(spec *coordinationv1.LeaseSpec) { spec.RenewTime = nil })},
			want:   "Inconclusive: somebody cleared the times of its Lease meanwhile; try again", times: "lifted never, known 6s",
		},
		"another container restarts": {
			events: script{2: renews, 6: restarts(1), 10: renews, 12: renews},
			want:   "Inconclusive: its holder renewed again, but the container proxy ended meanwhile", times: "lifted 10.25s, known 12s",
		},
		"the outage falls between two renewals": {
			events: script{2: renews, 4: renews, 6: renews}, outage: 400 * time.Millisecond,
			want: "Inconclusive: its holder missed no renewal, since it renews only every 2s; pass a longer --for", times: "lifted 4.25s, known 6s",
		},
		"a lease of an hour has yet to run out": {
			events: script{2: renews}, leaseSeconds: 3600,
			want:  "Inconclusive: its holder has not renewed in the 56s since the outage, and its lease of 3600s has yet to run out; see whether it still runs",
			times: "lifted 10.25s, known 1m5.25s",
		},
	})
}
