package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/drill"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/cluster/snapshot"
	"github.com/leasetune/leasetune/policy/timers"
)

// DrillResult is what a drill has shown of one election.
type DrillResult = drill.Result

// The outcomes of a drill that has proved something.
const (
	DrillSurvived = drill.Survived
	DrillLost     = drill.Lost
)

// Drill is a trial of some elections that is ready to run.
type Drill struct {
	// Notes say what could not be looked at, and then what the audit predicts for each election.
	Notes []string

	cluster  kube.Cluster
	subjects []drill.Subject
	length   time.Duration
}

// PrepareDrill finds the elections of a target in c.Namespace, which is lease/NAME or a workload as status prints it, and
// predicts how they fare if their renewals are refused. It only reads. Without force, it refuses a drill that may do harm.
// A length of zero stands for the outage that the cluster's profile default states.
func (c Cluster) PrepareDrill(ctx context.Context, target string, length time.Duration, force bool) (*Drill, error) {
	switch {
	case length != 0 && !canDrill(length):
		return nil, fmt.Errorf("--for is %s; write from %s to %s", timers.Format(length), timers.Format(drill.Shortest), timers.Format(drill.Longest))
	case c.Namespace == corev1.NamespaceNodeLease:
		return nil, errors.New("a node's Lease is never drilled, since its Pods would be evicted; name the Lease of an election")
	}
	d := &Drill{cluster: kube.Cluster(c)}
	s, err := d.read(ctx, strings.HasPrefix(target, "lease/"))
	if err != nil {
		return nil, err
	}
	a := newAuditor(s, Outage{Length: length})
	if d.length = a.outage.Length; !canDrill(d.length) {
		return nil, fmt.Errorf("the cluster's policy says to survive %s, and a drill lasts from %s to %s; pass --for",
			timers.Format(d.length), timers.Format(drill.Shortest), timers.Format(drill.Longest))
	}
	var risks []string
	for _, l := range leasesOf(s, c.Namespace, target) {
		e := a.judge(l)
		subject := a.subjectOf(e)
		subject.IsForced = force
		d.subjects, d.Notes = append(d.subjects, subject), append(d.Notes, fmt.Sprintf("%s: audit predicts %s", subject.Lease, subject.Prediction))
		for _, risk := range a.risksOf(e) {
			risks = append(risks, fmt.Sprintf("%s %s", subject.Lease, risk))
		}
	}
	switch {
	case d.subjects == nil:
		return nil, fmt.Errorf("%.320q leads no election that uses a Lease in the namespace %s; see leasetune audit -A -o wide, and name its lease/NAME", target, c.Namespace)
	case risks != nil && !force:
		return nil, fmt.Errorf("%s; pass --force to drill it all the same", strings.Join(risks, "; "))
	}
	return d, nil
}

func canDrill(length time.Duration) bool {
	return length >= drill.Shortest && length <= drill.Longest
}

// read looks for the holder of a named Lease in every namespace, if it may, since what guards a leader depends on its Pod.
func (d *Drill) read(ctx context.Context, isForALease bool) (s *snapshot.Snapshot, err error) {
	needs := snapshot.Needs{Configs: true, Optional: []snapshot.Part{snapshot.Policies, snapshot.Owners, snapshot.SystemLeases}}
	if everywhere := d.cluster; isForALease {
		everywhere.Namespace = ""
		if s, err = snapshot.Take(ctx, everywhere, needs); kube.LacksPermission(err) {
			d.Notes = appendRefusal(d.Notes, "A holder in another namespace is not seen", err)
			s, err = nil, nil
		}
	}
	if s == nil && err == nil {
		s, err = snapshot.Take(ctx, d.cluster, needs)
	}
	if err != nil {
		return nil, err
	}
	d.Notes = appendRefusal(d.Notes, "Your own dialects may be left out", s.Forbidden[snapshot.Policies])
	d.Notes = appendRefusal(d.Notes, "Leases in kube-system are left out", s.Forbidden[snapshot.SystemLeases])
	return s, nil
}

// leasesOf returns the Leases of a workload, or the one that is named. That is in the namespace, or else held from it.
func leasesOf(s *snapshot.Snapshot, namespace, target string) (found []snapshot.Lease) {
	for _, l := range s.Leases {
		isNamed := target == "lease/"+l.Name
		if isNamed && l.Namespace == namespace {
			return []snapshot.Lease{l}
		}
		if l.Pod != nil && l.Pod.Namespace == namespace && (isNamed || l.Pod.Workload.String() == target) {
			found = append(found, l)
		}
	}
	return found
}

// subjectOf predicts by the timers alone, because a probe still reaches the API server during a drill.
func (a auditor) subjectOf(e *leader) drill.Subject {
	s := drill.Subject{Lease: types.NamespacedName{Namespace: e.Namespace, Name: e.Name}, Container: e.Container}
	if e.Pod != "" {
		s.Pod = types.NamespacedName{Namespace: e.lease.Pod.Namespace, Name: e.Pod}
	}
	facts := e.program.Election
	facts.Probe = election.Probe{}
	survived := a.outage.survivalOf(facts, e.timers)
	reason := fmt.Sprintf("its timers are not known, and its lease is %ds", e.DurationSeconds)
	if survived.isSure {
		reason = fmt.Sprintf("with %s it is sure to survive %s", e.timers, timers.Seconds(survived.length))
	}
	switch a.outage.verdictOn(facts, e.timers) {
	case Survives:
		s.Predicted, s.Prediction = drill.Survived, "that it survives, since "+reason
	case Exposed:
		s.Predicted, s.Prediction = drill.Lost, "that it loses its election, since "+strings.Replace(reason, "sure to survive", "sure to survive only", 1)
	default:
		s.Prediction = "nothing, since " + reason
	}
	if e.program.Election.Probe.Defeats(a.outage.Length) {
		s.Prediction += "; in a real outage its liveness probe would end it, which a drill does not try"
	}
	return s
}

// risksOf says why a drill of a leader may do harm that its user does not expect.
func (a auditor) risksOf(e *leader) (risks []string) {
	verdict := a.outage.verdictOnTimers(e.program.Election, e.timers)
	if verdict == Exposed {
		risks = append(risks, "is predicted to lose its election in "+timers.Format(a.outage.Length))
	}
	if verdict == Unknown && e.OnLoss == election.Idles {
		risks = append(risks, "may lose its election, and would then never lead again")
	}
	if isOfTheControlPlane(e.lease) || (e.Workload != nil && e.Workload.Kind == StaticPod) {
		risks = append(risks, "belongs to the control plane")
	}
	if a.isHarmedByAPause(e) {
		risks = append(risks, "is held by a program that a pause harms")
	}
	return risks
}

// isHarmedByAPause asks about every program of the leader's Pod, if it is not known which of them leads.
func (a auditor) isHarmedByAPause(e *leader) bool {
	return e.lease.Pod != nil && slices.ContainsFunc(inject.Programs(e.lease.Pod.Pod, a.Policies.Dialects()), func(p inject.Program) bool {
		mayLead := e.Container == "" || e.Container == p.Container.Name
		return mayLead && p.Entry != nil && p.Entry.HarmTo(p.Container).Exists()
	})
}

// Objects returns what the drill would create now, as a List.
func (d *Drill) Objects() metav1.List {
	return drill.Objects(d.cluster, d.subjects, d.length)
}

// Run creates the objects, and removes them again. The results that differ from their predictions come first.
func (d *Drill) Run(ctx context.Context, progress func(lease types.NamespacedName, message string)) ([]DrillResult, error) {
	return drill.Run(ctx, d.cluster, d.subjects, d.length, progress)
}
