package release

import (
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

const uuid = "0b1c2d3e-0000-4000-8000-000000000001"

var (
	// The holder ran from started until finished, by its node's clock.
	started  = time.Unix(100_000, 0)
	finished = started.Add(24 * time.Hour)
	// reported is when the report of its end arrived, by the watcher's clock, which is far from the node's.
	reported = time.Unix(1_000_000_000, 0)
)

// scene is a Pod whose first container has crashed, and a Lease that was renewed until just before. As it comes from
// newScene, the Lease may be released.
type scene struct {
	pod   *corev1.Pod
	lease *coordinationv1.Lease
	// identity has POD for the Pod's name, and NODE for its node's.
	identity string
	others   []*corev1.Pod
	dialects string
	// renewals is how many renewals arrived, a period apart, and lastArrival is when the last of them did.
	renewals        int
	lastArrival     time.Time
	period, silence time.Duration
}

type change func(*scene)

func newScene(changes ...change) *scene {
	s := &scene{
		pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "op-x2x2x", GenerateName: "op-", UID: "holder"},
			Spec:       corev1.PodSpec{NodeName: "node"},
		},
		lease: &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "x"},
			Spec: coordinationv1.LeaseSpec{
				LeaseDurationSeconds: new(int32(75)),
				AcquireTime:          new(metav1.NewMicroTime(started.Add(time.Minute))), RenewTime: new(metav1.NewMicroTime(finished.Add(-time.Second))),
			},
		},
		identity: "POD_" + uuid, renewals: 2, lastArrival: reported.Add(-2 * time.Second), period: 2 * time.Second, silence: 3 * time.Second,
	}
	runs("acme/operator")(s)
	for _, change := range changes {
		change(s)
	}
	return s
}

func exit(reason string, code int32) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		Reason: reason, ExitCode: code, StartedAt: metav1.NewTime(started), FinishedAt: metav1.NewTime(finished),
	}}
}

func runningSince(at time.Time) corev1.ContainerState {
	return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(at)}}
}

// runs gives the Pod its containers, named a, b and so on. Each is an image and its args. The first has crashed.
func runs(lines ...string) change {
	return func(s *scene) {
		s.pod.Spec.Containers, s.pod.Status.ContainerStatuses = nil, nil
		for i, line := range lines {
			name, words := string(rune('a'+i)), strings.Fields(line)
			s.pod.Spec.Containers = append(s.pod.Spec.Containers, corev1.Container{Name: name, Image: words[0], Args: words[1:]})
			s.pod.Status.ContainerStatuses = append(s.pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: name, State: runningSince(started)})
		}
		endsWith("Error", 1)(s)
	}
}

func endsWith(reason string, code int32) change {
	return func(s *scene) { s.pod.Status.ContainerStatuses[0].State = exit(reason, code) }
}

func wholePodEnds(s *scene) {
	s.pod.Status.Phase = corev1.PodFailed
	for i := range s.pod.Status.ContainerStatuses {
		s.pod.Status.ContainerStatuses[i].State = exit("Error", 1)
	}
}

func restarts(s *scene) {
	status := &s.pod.Status.ContainerStatuses[0]
	status.LastTerminationState, status.State = status.State, runningSince(finished.Add(time.Second))
}

func holds(lease, identity string) change {
	return func(s *scene) { s.lease.Name, s.identity = lease, identity }
}

func annotated(key, value string) change {
	return func(s *scene) { metav1.SetMetaDataAnnotation(&s.pod.ObjectMeta, key, value) }
}

func withDialects(file string) change {
	return func(s *scene) { s.dialects = file }
}

func inAStatefulSet(s *scene) {
	s.pod.Name, s.pod.GenerateName = "op-0", ""
}

func onHost(node string) change {
	return func(s *scene) { s.pod.Spec.HostNetwork, s.pod.Spec.NodeName = true, node }
}

// toldNodeName gives the program its node's name, through the downward API.
func toldNodeName(s *scene) {
	s.pod.Spec.Containers[0].Env = []corev1.EnvVar{{ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "spec.nodeName"}}}}
}

// besides adds another Pod, which has run as long as the holder, and is still running.
func besides(changes ...change) change {
	return func(s *scene) {
		other := newScene(changes...).pod
		other.UID, other.Status.ContainerStatuses[0].State = "other", runningSince(started)
		if other.GenerateName != "" {
			other.Name = "other-y2y2y"
		}
		s.others = append(s.others, other)
	}
}

// asCase plays the handover's part. Every ServiceAccount may write the Lease, except the one named powerless.
func (s *scene) asCase(t *testing.T) Case {
	t.Helper()
	dialects, problems := dialect.Parse("dialects.yaml", s.dialects)
	if problems != nil && !strings.Contains(s.dialects, "misspelt") {
		t.Fatal(problems)
	}
	s.lease.Spec.HolderIdentity = new(strings.NewReplacer("POD", s.pod.Name, "NODE", s.pod.Spec.NodeName).Replace(s.identity))
	c := Case{Lease: s.lease, Silence: s.silence, Pod: described(s.pod, dialects).ArrivedAt(reported, nil), IsOptedIn: true, Dialects: dialects}
	var previous *coordinationv1.Lease
	for i := s.renewals; i >= 0; i-- {
		earlier, version := time.Duration(i)*s.period, s.lease.DeepCopy()
		if version.Spec.RenewTime != nil {
			version.Spec.RenewTime.Time = version.Spec.RenewTime.Add(-earlier)
		}
		c.Renewals, previous = c.Renewals.After(previous, version, s.lastArrival.Add(-earlier)), version
	}
	c.Others = []*PodState{c.Pod}
	for _, other := range s.others {
		c.Others = append(c.Others, described(other, dialects))
	}
	c.MayWrite = map[types.NamespacedName]bool{}
	for _, p := range c.Others {
		c.MayWrite[p.serviceAccount] = p.serviceAccount.Name != "" && p.serviceAccount.Name != "powerless"
	}
	return c
}

func powerless(s *scene) {
	s.pod.Spec.ServiceAccountName = "powerless"
}

// verdicts maps the name of a case to its changes, and to the refusal that they must give.
type verdicts map[string]struct {
	changes changes
	want    Refusal
}

type changes = []change

const isReleased Refusal = ""

func (v verdicts) check(t *testing.T) {
	t.Helper()
	for name, tc := range v {
		if got := Judge(newScene(tc.changes...).asCase(t)); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func described(pod *corev1.Pod, dialects *dialect.Set) *PodState {
	return Describe(pod, inject.Programs(pod, dialects))
}
