package audit

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// Candidate is a workload that is not opted in, and would get timers if it were.
type Candidate struct {
	Workload
	Containers []string `json:"containers"`
	// Command opts the workload in. It may be empty where there is advice.
	Command string `json:"command"`
	// Advice is set if kubectl annotate is not enough, or would not last.
	Advice string `json:"advice,omitempty"`
}

// discovery finds the candidates. It judges them as an audit with no flags does, so that the two commands agree.
type discovery struct {
	*plan
	// worst has the worst election of each workload that holds a Lease.
	worst map[Workload]*Election
}

func newDiscovery(s *snapshot.Snapshot) discovery {
	report := reportOf(s, Outage{})
	d := discovery{plan: report.plan, worst: map[Workload]*Election{}}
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
func (d discovery) appendCandidate(candidates []Candidate, w Workload, pod *corev1.Pod, owner *inject.Owner) []Candidate {
	ns := d.Policies.For(w.Namespace)
	if inject.Inspect(pod, owner, ns).Containers != nil {
		return candidates
	}
	ns = inject.NewNamespace(ns.Policies, policy.Enabled)
	found := Candidate{Workload: w}
	for _, c := range inject.Inspect(pod, owner, ns).Containers {
		if c.Skip == nil {
			found.Containers = append(found.Containers, c.Name)
		}
	}
	if found.Containers == nil {
		return candidates
	}
	switch fix := d.fixOf(w, pod, found.Containers[0]); {
	case fix.Kind == FixOptIn && w.Kind == StaticPod:
		found.Command = "leasetune render --profile " + policy.DefaultProfile + " -f ITS-FILE-ON-THE-NODE"
	case fix.Kind == FixOptIn && fix.Commands != nil && (adviser{plan: d.plan, workload: w}).keepsAnnotation():
		found.Command = fix.Commands[0]
	default:
		found.Advice, found.Command = fix.Message, strings.Join(fix.Commands, " && ")
	}
	return append(candidates, found)
}

// fixOf returns the fix for a workload by itself. If the workload holds no Lease, it goes by the program in a container.
func (d discovery) fixOf(w Workload, pod *corev1.Pod, container string) *Fix {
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
	program, _ := programIn(d.Snapshot, pod, container)
	r, fix := d.remedyFor(w, pod, program)
	if r == nil {
		return cmp.Or(fix, &Fix{Kind: FixLivenessProbe, Message: program.Election.Probe.Advice(d.outage.Length)})
	}
	return adviser{plan: d.plan, workload: w, pod: pod, remedy: r}.fixByAnnotation()
}
