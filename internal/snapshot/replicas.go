package snapshot

import (
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/leasetune/leasetune/internal/workload"
)

// Replicas are Pods of one workload that a plan cannot tell apart. A snapshot has the static Pods, and the Pods that
// have timers from leasetune, should have them, or are skipped. It has no terminating Pod.
type Replicas struct {
	Workload workload.Workload
	Count    int

	// Both are in protobuf, which takes a fraction of the memory of Go's structs, and equal values are stored once. They
	// are separate because the Pods of a StatefulSet share their spec, but not their labels.
	meta, spec unique.Handle[string]
}

// Pod returns a Pod that stands for each of the replicas. It has only the fields that a plan reads.
func (r Replicas) Pod() *corev1.Pod {
	var pod corev1.Pod
	utilruntime.Must(pod.ObjectMeta.Unmarshal([]byte(r.meta.Value())))
	utilruntime.Must(pod.Spec.Unmarshal([]byte(r.spec.Value())))
	return &pod
}

// encoded returns a Pod's metadata or spec in protobuf, which can encode any value of either type.
func encoded(message interface{ Marshal() ([]byte, error) }) unique.Handle[string] {
	data, err := message.Marshal()
	utilruntime.Must(err)
	return unique.Make(string(data))
}

func (s *Snapshot) addReplica(w workload.Workload, pod *corev1.Pod) {
	if owner, hasOwner := s.Owners[w]; hasOwner {
		owner.HasPods = true
		s.Owners[w] = owner
	}
	if w.Kind != workload.StaticPod && s.Inspect(w, pod).Containers == nil {
		return
	}
	pod = trimmed(pod)
	meta, spec := encoded(&metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations, OwnerReferences: pod.OwnerReferences}), encoded(&pod.Spec)
	// Pods are listed by name, so the replicas of a workload follow one another.
	if n := len(s.Replicas); n > 0 && s.Replicas[n-1].Workload == w && s.Replicas[n-1].meta == meta && s.Replicas[n-1].spec == spec {
		s.Replicas[n-1].Count++
		return
	}
	s.Replicas = append(s.Replicas, Replicas{Workload: w, Count: 1, meta: meta, spec: spec})
}
