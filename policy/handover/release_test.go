package handover

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// willingCluster allows everything, and counts the updates.
type willingCluster struct {
	updates int
}

func (*willingCluster) isOptedIn(*pod) bool { return true }

func (*willingCluster) listNamesakes(context.Context, suspect) ([]*pod, error) { return nil, nil }

func (*willingCluster) mayUpdate(context.Context, *pod, *coordinationv1.Lease) (bool, error) {
	return true, nil
}

func (c *willingCluster) update(context.Context, *coordinationv1.Lease) error {
	c.updates++
	return nil
}

var finished = time.Unix(10_000, 0)

func endedPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "op-x2x2x", GenerateName: "op-", UID: "uid"},
		Spec:       corev1.PodSpec{NodeName: "node", Containers: []corev1.Container{{Name: "main", Image: "kyverno/kyverno"}}},
		Status: corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{
			Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: metav1.NewTime(finished)}},
		}}},
	}
}

// An API server drops the fields of a coordinated election unless a feature gate is on, so these are not tested on one.
func TestOnlyAnOrdinaryElectionIsReleased(t *testing.T) {
	type lease = coordinationv1.Lease
	for name, change := range map[string]func(*lease, *corev1.Pod){
		"an ordinary one": func(*lease, *corev1.Pod) {},
		"a node's":        func(l *lease, _ *corev1.Pod) { l.Namespace = corev1.NamespaceNodeLease },
		"an API server's": func(l *lease, _ *corev1.Pod) {
			l.Labels = map[string]string{"apiserver.kubernetes.io/identity": "kube-apiserver"}
		},
		"a coordinated one":  func(l *lease, _ *corev1.Pod) { l.Spec.Strategy = new(coordinationv1.OldestEmulationVersion) },
		"a preferred holder": func(l *lease, _ *corev1.Pod) { l.Spec.PreferredHolder = new("other") },
		"an init lock":       func(l *lease, _ *corev1.Pod) { l.Name = "kyvernopre" },
		"one with no time":   func(l *lease, _ *corev1.Pod) { l.Spec.RenewTime = nil },
		"a static Pod's":     func(_ *lease, p *corev1.Pod) { p.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: ""} },
	} {
		l, p := &lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "x"}}, endedPod()
		l.Spec = coordinationv1.LeaseSpec{HolderIdentity: &p.Name, LeaseDurationSeconds: new(int32(75)), RenewTime: new(metav1.NewMicroTime(finished))}
		change(l, p)
		c := &willingCluster{}
		r := releaser{cluster: c, memory: newMemory()}
		r.memory.put(describe(p))
		if o, err := r.releaseIfSafe(t.Context(), record{Lease: l}); err != nil || (c.updates == 1) != (name == "an ordinary one") {
			t.Errorf("%s has %d updates: %v, %v", name, c.updates, o.refusal, err)
		}
	}
}

func TestNoArgumentOrVariableIsKept(t *testing.T) {
	p := endedPod()
	p.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "secret"}
	c := &p.Spec.Containers[0]
	c.Args, c.Env = []string{"--token=secret"}, []corev1.EnvVar{{Name: "TOKEN", Value: "secret"}}
	p.Status.ContainerStatuses[0].State.Terminated.Message = "secret"

	// The comparison visits every field, however deep or private.
	var kept strings.Builder
	everyField := cmp.Exporter(func(reflect.Type) bool { return true })
	cmp.Equal(describe(p), describe(p), everyField, cmp.Comparer(func(a, _ string) bool {
		kept.WriteString(a + " ")
		return true
	}))
	if text := kept.String(); strings.Contains(text, "secret") || !strings.Contains(text, "kyverno-admission-controller") {
		t.Errorf("it keeps %s", text)
	}
}

func TestAPodThatIsGoneIsForgottenInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ended, forced := newMemory(), endedPod(), endedPod()
		forced.UID, forced.Status = "forced", corev1.PodStatus{}
		m.putGone(describe(ended))
		m.putGone(describe(forced))
		var left []int
		for _, d := range []time.Duration{time.Second, keepEnded, keepUnended} {
			_ = pause(t.Context(), d)
			m.sweep()
			left = append(left, len(m.find([]string{ended.Name})))
		}
		if got := fmt.Sprint(left, len(m.byKey), len(m.forgetAt)); got != "[2 1 0] 0 0" {
			t.Errorf("got %s", got)
		}
	})
}
