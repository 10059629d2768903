package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

// Unfinished is a field selector for the Pods that have not reached a terminal phase.
const Unfinished = "status.phase!=Succeeded,status.phase!=Failed"

// scan is one reading of a cluster, with each Lease tied to its holder. Both a Status and a Report are made from it.
// It makes a request for each page of a list, and keeps only the Pods that may hold a Lease.
type scan struct {
	Cluster
	// isLenient turns a missing permission into a note instead of an error.
	isLenient bool
	// visit is called with each Pod, once the policies and the owners are known. It may be nil.
	visit func(Workload, *corev1.Pod)

	at        time.Time
	policies  Policies
	owners    owners
	leases    []tiedLease
	histories histories
	namesakes namesakes
	// lacksPods is set if the Pods could not be listed, in which case no holder is known.
	lacksPods bool
	// handover is nil unless the handover component is ready and releases Leases. Only an audit looks for the
	// component.
	handover *kube.Handover
	notes    []string
}

// tiedLease is the Lease of an election, with what is known of its holder.
type tiedLease struct {
	*coordinationv1.Lease
	holder    holder.Holder
	hasRunOut bool
	// candidate is nil if no Pod is known for the holder.
	*candidate
}

// candidate is a Pod that may hold a Lease. The Pod is trimmed to the fields that a plan reads.
type candidate struct {
	workload, group Workload
	pod             *corev1.Pod
	isTerminating   bool
}

func (s *scan) run(ctx context.Context) (err error) {
	s.policies, err = s.ReadPolicies(ctx)
	if err := s.noteIfForbidden(err, "Policies, your own dialects and the labels of namespaces may be left out"); err != nil {
		return err
	}
	if s.policies.Note != "" {
		s.notes = append(s.notes, s.policies.Note)
	}
	s.owners, err = s.readOwners(ctx)
	if err := s.noteIfForbidden(err, "What manages a workload is not known, so a fix may not suit it"); err != nil {
		return err
	}
	// The time is taken first, so that a Lease cannot seem to run out while the list is read.
	s.at = time.Now()
	if s.Now != nil {
		s.at = s.Now()
	}
	leases, err := s.readLeases(ctx)
	if err != nil {
		return err
	}
	matcher := holder.NewMatcher(leases, s.policies.Dialects(), s.at)
	s.namesakes = newNamesakes(leases, s.policies.Dialects())
	candidates, err := s.readPods(ctx, matcher)
	s.lacksPods = err != nil
	if err := s.noteIfForbidden(err, "No holder is known, so each Lease is judged by its duration alone"); err != nil {
		return err
	}
	for i, h := range matcher.Holders() {
		l := tiedLease{Lease: leases[i], holder: h, hasRunOut: holder.HasRunOut(leases[i], s.at), candidate: candidates[h.Pod]}
		isInScope := s.Namespace == "" || l.Namespace == s.Namespace || l.candidate != nil
		if isInScope && !h.IsNoElection {
			s.leases = append(s.leases, l)
		}
	}
	return nil
}

// noteIfForbidden turns an authorization error into a note that states the consequence, if the scan is lenient. It
// returns any other error unchanged.
func (s *scan) noteIfForbidden(err error, consequence string) error {
	if !s.isLenient || !kube.LacksPermission(err) {
		return err
	}
	s.notes = append(s.notes, consequence+": "+strings.ReplaceAll(err.Error(), "\n", "; "))
	return nil
}

// readLeases lists the Leases of leader elections. It also looks in kube-system, where controllers of other namespaces
// may keep their Leases.
func (s *scan) readLeases(ctx context.Context) (leases []*coordinationv1.Lease, err error) {
	read := func(namespace string) error {
		options := metav1.ListOptions{FieldSelector: "metadata.namespace!=" + corev1.NamespaceNodeLease}
		return kube.Each(ctx, s.Client.CoordinationV1().Leases(namespace).List, options, func(l *coordinationv1.Lease) {
			if holder.IsElection(l) {
				leases = append(leases, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.Namespace, Name: l.Name}, Spec: l.Spec})
			}
		})
	}
	if err := read(s.Namespace); err != nil || s.Namespace == "" || s.Namespace == metav1.NamespaceSystem {
		return leases, err
	}
	err = read(metav1.NamespaceSystem)
	if kube.LacksPermission(err) {
		s.notes = append(s.notes, fmt.Sprintf("Leases in kube-system are left out: %v", err))
		return leases, nil
	}
	return leases, err
}

func (s *scan) readPods(ctx context.Context, matcher *holder.Matcher) (map[*holder.Pod]*candidate, error) {
	candidates := map[*holder.Pod]*candidate{}
	dialects := s.policies.Dialects()
	s.histories = histories{}
	return candidates, kube.Each(ctx, s.Client.CoreV1().Pods(s.Namespace).List, metav1.ListOptions{FieldSelector: Unfinished}, func(pod *corev1.Pod) {
		w := s.owners.workloadOf(pod)
		group := groupOf(w, pod)
		described := holder.Describe(pod, group.Namespace+" "+group.String(), inject.Programs(pod, dialects))
		if matcher.Consider(described) {
			candidates[described] = &candidate{workload: w, group: group, pod: trimmed(pod), isTerminating: pod.DeletionTimestamp != nil}
		}
		s.namesakes.add(pod, described.Keys())
		s.histories.add(group, pod)
		if s.visit != nil {
			s.visit(w, pod)
		}
	})
}

func trimmed(pod *corev1.Pod) *corev1.Pod {
	whole := inject.Owner{Meta: &metav1.ObjectMeta{}, Template: &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}}
	kept := whole.Trimmed().Template
	kept.Namespace, kept.Name = pod.Namespace, pod.Name
	return &corev1.Pod{ObjectMeta: kept.ObjectMeta, Spec: kept.Spec}
}

// inspect compares a Pod with what it would be given today.
func (s *scan) inspect(w Workload, pod *corev1.Pod) inject.Inspection {
	return inject.Inspect(pod, s.owners.byName[w].forPod(pod), s.policies.For(w.Namespace))
}

// programIn returns the program that runs in a container of a Pod. It reports false if there is no such container, as
// for an empty name.
func (s *scan) programIn(pod *corev1.Pod, container string) (inject.Program, bool) {
	programs := inject.Programs(pod, s.policies.Dialects())
	i := slices.IndexFunc(programs, func(p inject.Program) bool { return p.Container.Name == container })
	if i < 0 {
		return inject.Program{}, false
	}
	return programs[i], true
}

// groupOf returns a key that is shared by the Pods which compete in the same elections. Usually the key is their
// workload. Each static Pod is a workload of its own, named after its node, so the node's name is removed.
func groupOf(w Workload, pod *corev1.Pod) Workload {
	if w.Kind == StaticPod {
		w.Name = strings.TrimSuffix(w.Name, "-"+pod.Spec.NodeName)
	}
	return w
}
