package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// discovery finds the candidates. It judges them as an audit with no flags does, so that the two commands agree.
type discovery struct {
	*plan
	// worst has the worst election of each workload that holds a Lease.
	worst map[workload.Workload]*Election
}

// Discover returns the workloads that are not opted in, and would get timers if they were. st must be the snapshot's status.
func Discover(s *snapshot.Snapshot, st *status.Status) (candidates []status.Candidate) {
	d := newDiscovery(s)
	for _, replicas := range s.Replicas {
		if replicas.Workload.Kind == workload.StaticPod {
			candidates = d.appendCandidate(candidates, replicas.Workload, replicas.Pod(), nil)
		}
	}
	// Another webhook may be what opts a workload's Pods in, so a workload with a Current container is no candidate.
	hasTimers := map[workload.Workload]bool{}
	for _, row := range st.Rows {
		if row.CurrentPods > 0 {
			hasTimers[row.Workload] = true
		}
	}
	for w, owner := range s.Owners {
		if !hasTimers[w] {
			candidates = d.appendCandidate(candidates, w, &corev1.Pod{Spec: owner.Template.Spec}, &owner.Owner)
		}
	}
	slices.SortFunc(candidates, func(a, b status.Candidate) int { return workload.Compare(a.Workload, b.Workload) })
	return candidates
}

func newDiscovery(s *snapshot.Snapshot) discovery {
	report := reportOf(s, Outage{})
	d := discovery{plan: report.plan, worst: map[workload.Workload]*Election{}}
	for _, e := range report.Elections {
		isJudged := e.Verdict == Survives || e.Verdict == Unknown ||
			(e.Verdict == Exposed && (e.Fix.Kind.givesTimers() || e.Fix.Kind == FixLivenessProbe))
		if isJudged && e.Workload != nil && d.worst[*e.Workload] == nil {
			d.worst[*e.Workload] = e
		}
	}
	return d
}

// appendCandidate adds a workload that is neither opted in nor out, if it would get timers in a namespace that is opted in.
func (d discovery) appendCandidate(candidates []status.Candidate, w workload.Workload, pod *corev1.Pod, owner *inject.Owner) []status.Candidate {
	ns := d.Policies.For(w.Namespace)
	if inject.Inspect(pod, owner, ns).Containers != nil {
		return candidates
	}
	ns = inject.NewNamespace(ns.Policies, policy.Enabled)
	found := status.Candidate{Workload: w}
	for _, c := range inject.Inspect(pod, owner, ns).Containers {
		// A program that takes no timer but deadConnection gains nothing against an outage.
		if c.Skip == nil && (len(c.Wanted) != 1 || !c.Wanted.Has(timers.DeadConnection)) {
			found.Containers = append(found.Containers, c.Name)
		}
	}
	if found.Containers == nil {
		return candidates
	}
	generator, _ := generatorOf(pod)
	switch fix := d.fixOf(w, pod, found.Containers[0]); {
	case fix.Kind == FixOptIn && w.Kind == workload.StaticPod && generator == "":
		found.Command = "leasetune render --profile " + policy.DefaultProfile + " -f ITS-FILE-ON-THE-NODE"
	case fix.Kind == FixOptIn && fix.Commands != nil && (adviser{plan: d.plan, workload: w}).keepsAnnotation():
		found.Command = fix.Commands[0]
	default:
		found.Advice, found.Command = fix.Message, strings.Join(fix.Commands, " && ")
	}
	return append(candidates, found)
}

// fixOf returns the fix for a workload by itself. If the workload holds no Lease, it goes by the program in a container.
func (d discovery) fixOf(w workload.Workload, pod *corev1.Pod, container string) *Fix {
	e := d.worst[w]
	switch {
	case e != nil && e.Verdict == Survives:
		return &Fix{Message: "it survives " + e.Survives.String() + " with its own timers, so it need not be opted in"}
	case e != nil && e.Verdict == Unknown:
		return &Fix{Message: fmt.Sprintf("it has a lease of %ds, and may do better with its own timers, so check those before you opt it in", e.DurationSeconds)}
	case e != nil && d.remedies[w] != nil:
		return adviser{plan: d.plan, workload: w, pod: pod, remedy: d.remedies[w]}.fixByAnnotation()
	case e != nil:
		return e.Fix
	}
	program, _ := d.ProgramIn(pod, container)
	r, fix := d.remedyFor(w, pod, program)
	if r == nil {
		return cmp.Or(fix, &Fix{Kind: FixLivenessProbe, Message: program.Election.Probe.Advice(d.outage.Length)})
	}
	return adviser{plan: d.plan, workload: w, pod: pod, remedy: r}.fixByAnnotation()
}
