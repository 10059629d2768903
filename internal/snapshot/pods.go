package snapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unique"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

// Pod is a Pod that may hold a Lease. It has its names, and the fields that a plan reads.
type Pod struct {
	*corev1.Pod
	Workload       workload.Workload
	ServiceAccount string
	Node           string
	IsTerminating  bool
	IsReady        bool
	// Restarts has an item for each container that has ever terminated.
	Restarts []Restarts
	// Programs has an item for each container and each native sidecar.
	Programs []inject.Program
	// Configs has an item for each container whose program reads its timers from a file or a ConfigMap.
	Configs map[string]*Config

	// rivals is the key that the Pod shares with the Pods that compete in the same elections.
	rivals workload.Workload
}

// Program returns the program that runs in a container. It reports false if there is no such container, as for an empty name.
func (p *Pod) Program(container string) (inject.Program, bool) {
	return programNamed(p.Programs, container)
}

// ProgramIn is like Pod.Program, for a Pod template, or for a Pod that holds no Lease.
func (s *Snapshot) ProgramIn(pod *corev1.Pod, container string) (inject.Program, bool) {
	return programNamed(inject.Programs(pod, s.Policies.Dialects()), container)
}

func programNamed(programs []inject.Program, container string) (inject.Program, bool) {
	i := slices.IndexFunc(programs, func(p inject.Program) bool { return p.Container.Name == container })
	if i < 0 {
		return inject.Program{}, false
	}
	return programs[i], true
}

// readPods looks for the holders of the Leases while the pages go by, so that it need not keep the other Pods. It adds
// the Leases to the snapshot even if the Pods cannot be listed.
func (s *Snapshot) readPods(ctx context.Context, client kubernetes.Interface, leases []*coordinationv1.Lease, needs Needs) error {
	dialects := s.Policies.Dialects()
	matcher := holder.NewMatcher(leases, dialects, s.At)
	candidates, alike := map[*holder.PodFacts]*Pod{}, alikePods{}
	named := newNamedInReleased(leases)
	s.restarts = map[workload.Workload][]Restarts{}
	if needs.handover {
		realLeases := slices.DeleteFunc(slices.Clone(leases), func(l *coordinationv1.Lease) bool { return s.locks[l] != "" })
		s.sameNames = newSameNameIndex(realLeases, dialects)
	}
	err := kube.Each(ctx, client.CoreV1().Pods(s.Namespace).List, metav1.ListOptions{FieldSelector: kube.Unfinished}, func(pod *corev1.Pod) {
		w := s.workloadOf(pod)
		rivals := rivalsOf(w, pod)
		isTerminating := pod.DeletionTimestamp != nil
		programs, restarts := inject.Programs(pod, dialects), restartsIn(pod)
		// mayHold has the programs among which the holder of a Lease is looked for.
		var mayHold []inject.Program
		isWithinLimit := len(pod.Spec.Containers)+len(pod.Spec.InitContainers) <= maxContainers
		if isWithinLimit {
			mayHold = programs
		}
		keep := func() *Pod {
			return alike.share(&Pod{
				Pod: trimmed(pod), Workload: w, ServiceAccount: cmp.Or(pod.Spec.ServiceAccountName, "default"), Node: pod.Spec.NodeName,
				Programs: programs, Restarts: restarts,
				IsTerminating: isTerminating, IsReady: !isTerminating && workload.IsReady(pod), Configs: configsOf(pod, mayHold), rivals: rivals,
			})
		}
		described := holder.Describe(pod, rivals.Namespace+" "+rivals.String(), mayHold)
		if matcher.Consider(described) {
			candidates[described] = keep()
		}
		named.consider(w, pod, keep)
		if needs.handover && isWithinLimit {
			s.sameNames.add(pod, programs, described.Keys())
		}
		if restarts != nil {
			s.restarts[rivals] = append(s.restarts[rivals], restarts...)
		}
		s.addAnnotatedProfiles(pod.Annotations)
		if needs.replicas && !isTerminating {
			s.addReplica(w, pod)
		}
	})
	w := newWriters(client)
	mayWrite := func(pod *holder.PodFacts, l *coordinationv1.Lease) bool {
		return w.mayWrite(ctx, candidates[pod], Lease{Lease: l, Lock: s.locks[l]})
	}
	for i, h := range matcher.Holders(mayWrite) {
		l := Lease{Lease: leases[i], Lock: s.locks[leases[i]], HasRunOut: holder.HasRunOut(leases[i], s.At), Holder: h, Pod: candidates[h.Pod]}
		for _, claimant := range h.Claimants {
			l.Claimants = append(l.Claimants, candidates[claimant])
		}
		s.addLease(l)
	}
	named.assign(s.Leases)
	s.untieOverBudget()
	if kube.LacksPermission(w.err) {
		s.Forbidden[Writers] = w.err
		return err
	}
	return cmp.Or(err, w.err)
}

// rivalsOf returns a key that is shared by the Pods which compete in the same elections. Usually the key is their
// workload. Each static Pod is a workload of its own, named after its node, so the node's name is removed.
func rivalsOf(w workload.Workload, pod *corev1.Pod) workload.Workload {
	if w.Kind == workload.StaticPod {
		w.Name = strings.TrimSuffix(w.Name, "-"+pod.Spec.NodeName)
	}
	return w
}

// alikePods lets Pods that are alike share their containers and their programs, which take most of a kept Pod's memory.
type alikePods map[likeness]*Pod

// likeness is all that decides the programs of a Pod.
type likeness struct {
	annotations, spec unique.Handle[string]
}

func (a alikePods) share(pod *Pod) *Pod {
	key := likeness{annotations: encoded(&metav1.ObjectMeta{Annotations: pod.Annotations}), spec: encoded(&pod.Spec)}
	if first := a[key]; first != nil {
		pod.Spec, pod.Programs = first.Spec, first.Programs
	} else {
		a[key] = pod
	}
	return pod
}

// TalosKey is the annotation that Talos gives the static Pods which it generates.
const TalosKey = "talos.dev/config-version"

// trimmed returns a copy of a Pod that has its names, and the fields that a plan reads.
func trimmed(pod *corev1.Pod) *corev1.Pod {
	whole := inject.Owner{Meta: &metav1.ObjectMeta{}, Template: &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}}
	kept := whole.Trimmed().Template
	kept.Namespace, kept.Name = pod.Namespace, pod.Name
	// Network plugins write annotations that are large, and that differ from one replica to the next.
	maps.DeleteFunc(kept.Annotations, func(key, _ string) bool {
		return !strings.HasPrefix(key, "leasetune.io/") && key != "kubectl.kubernetes.io/default-container" && key != TalosKey
	})
	return &corev1.Pod{ObjectMeta: kept.ObjectMeta, Spec: kept.Spec}
}
