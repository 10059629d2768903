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

	"github.com/leasetune/leasetune/internal/drill"
	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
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
// predicts how they fare if their renewals are refused. It only reads. Without force, it refuses a leader that is not predicted to
// survive, and one whose drill may do harm.
// A length of zero stands for the outage that the cluster's profile default states.
func (c Cluster) PrepareDrill(ctx context.Context, target string, length time.Duration, force bool) (*Drill, error) {
	switch {
	case length != 0 && !canDrill(length):
		return nil, fmt.Errorf("--for is %s; write from %s to %s", timers.Format(length), timers.Format(drill.Shortest), timers.Format(drill.Longest))
	case c.Namespace == corev1.NamespaceNodeLease:
		return nil, errors.New("a node's Lease is never drilled, since its Pods would be evicted; name the Lease of an election")
	}
	d := &Drill{cluster: kube.Cluster(c)}
	s, err := d.read(ctx)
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
		if err := d.distrustUnproven(ctx, &subject, l); err != nil {
			return nil, err
		}
		subject.IsForced = force
		d.subjects, d.Notes = append(d.subjects, subject), append(d.Notes, fmt.Sprintf("%s: audit predicts %s", subject.Lease, subject.Prediction))
		for _, risk := range a.risksOf(e, subject) {
			risks = append(risks, fmt.Sprintf("%s %s", subject.Lease, risk))
		}
	}
	switch {
	case d.subjects == nil:
		return nil, noElectionOf(s, c.Namespace, target)
	case risks != nil && !force:
		if refusal := s.Forbidden[snapshot.Writers]; refusal != nil {
			risks = append(risks, "whether a Pod of another namespace may write it was not checked ("+refusal.Error()+")")
		}
		return nil, fmt.Errorf("%s; pass --force to drill it all the same", strings.Join(risks, "; "))
	}
	return d, nil
}

// distrustUnproven withdraws the prediction that a leader survives, if its Pod is in another namespace and may not write the Lease.
// A report believes some such Pods by their names, which a tenant can copy from a holder outside the cluster.
func (d *Drill) distrustUnproven(ctx context.Context, subject *drill.Subject, l snapshot.Lease) error {
	if subject.Predicted != drill.Survived || l.Pod == nil || l.Pod.Namespace == l.Namespace {
		return nil
	}
	account := types.NamespacedName{Namespace: l.Pod.Namespace, Name: l.Pod.ServiceAccount}
	may, err := kube.MayWriteLease(ctx, d.cluster.Client, account, subject.Lease)
	if err != nil && !kube.LacksPermission(err) {
		return err
	}
	if !may {
		subject.Predicted = ""
		subject.Prediction = fmt.Sprintf("nothing, since no SubjectAccessReview shows that the ServiceAccount %s may write its Lease", account)
	}
	return nil
}

func canDrill(length time.Duration) bool {
	return length >= drill.Shortest && length <= drill.Longest
}

// noElectionOf returns the error for a target that is not known to lead. A workload's name never stands for an ambiguous Lease.
func noElectionOf(s *snapshot.Snapshot, namespace, target string) error {
	for _, l := range s.Leases {
		if slices.ContainsFunc(l.Claimants, func(p *snapshot.Pod) bool { return p.Namespace == namespace && p.Workload.String() == target }) {
			return fmt.Errorf("the holder of %s/%s is ambiguous: %s; to drill it, name lease/%[2]s with -n %[1]s", l.Namespace, l.Name, whyAmbiguous(l))
		}
	}
	return fmt.Errorf("%.320q leads no election that uses a Lease in the namespace %s; see leasetune audit -A -o wide, and name its lease/NAME", target, namespace)
}

// read looks at every namespace, if it may, since what guards a leader depends on all the Pods that claim its Lease.
func (d *Drill) read(ctx context.Context) (*snapshot.Snapshot, error) {
	needs := snapshot.Needs{Configs: true, Optional: []snapshot.Part{snapshot.Policies, snapshot.Owners, snapshot.SystemLeases}}
	everywhere := d.cluster
	everywhere.Namespace = ""
	s, err := snapshot.Take(ctx, everywhere, needs)
	if kube.LacksPermission(err) {
		d.Notes = appendRefusal(d.Notes, "A holder in another namespace is not seen", err)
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
	s := drill.Subject{
		Lease: types.NamespacedName{Namespace: e.Namespace, Name: e.Name}, Holder: e.Holder, Duration: holder.DurationOf(e.lease.Lease), Container: e.Container,
	}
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
	switch verdict := a.outage.verdictOn(facts, e.timers); {
	case verdict == Survives && e.lease.Holder.IsGone:
		s.Prediction = "nothing, since the Pod that wrote its Lease is gone"
	case verdict == Survives:
		s.Predicted, s.Prediction = drill.Survived, "that it survives, since "+reason
	case verdict == Exposed:
		s.Predicted, s.Prediction = drill.Lost, "that it loses its election, since "+strings.Replace(reason, "sure to survive", "sure to survive only", 1)
	default:
		s.Prediction = "nothing, since " + reason
	}
	if e.program.Election.Probe.Defeats(a.outage.Length) {
		s.Prediction += "; in a real outage its liveness probe would end it, which a drill does not try"
	}
	return s
}

// risksOf says why a drill of a leader may do harm that its user does not expect. A Lease that nobody holds has no leader to lose.
func (a auditor) risksOf(e *leader, subject drill.Subject) (risks []string) {
	mayLead := a.programsThatMayLead(e)
	switch {
	case subject.Predicted == drill.Survived || e.Holder == "":
	case subject.Predicted == drill.Lost:
		risks = append(risks, "is predicted to lose its election in "+timers.Format(a.outage.Length))
	case slices.ContainsFunc(mayLead, func(p inject.Program) bool { return p.Election.OnLoss == election.Idles }):
		risks = append(risks, "may lose its election, and would then never lead again")
	default:
		risks = append(risks, "may lose its election (audit predicts "+subject.Prediction+")")
	}
	if e.lease.IsAmbiguous() {
		risks = append(risks, "has an ambiguous holder ("+whyAmbiguous(e.lease)+")")
	}
	if isOfTheControlPlane(e.lease) || slices.ContainsFunc(possibleHolders(e.lease), func(p *snapshot.Pod) bool { return p.Workload.Kind == StaticPod }) {
		risks = append(risks, "belongs to the control plane")
	}
	if slices.ContainsFunc(mayLead, func(p inject.Program) bool { return p.Entry != nil && p.Entry.HarmTo(p.Container).Exists() }) {
		risks = append(risks, "is held by a program that a pause harms")
	}
	return risks
}

// possibleHolders returns the holder's Pod, or else the claimants.
func possibleHolders(l snapshot.Lease) []*snapshot.Pod {
	if l.Pod != nil {
		return []*snapshot.Pod{l.Pod}
	}
	return l.Claimants
}

// programsThatMayLead returns the leader's program, or else every program of the Pods that may hold its Lease.
func (a auditor) programsThatMayLead(e *leader) (programs []inject.Program) {
	if e.Container != "" {
		return []inject.Program{e.program}
	}
	for _, pod := range possibleHolders(e.lease) {
		programs = append(programs, inject.Programs(pod.Pod, a.Policies.Dialects())...)
	}
	return programs
}

// Objects returns what the drill would create now, as a List.
func (d *Drill) Objects() metav1.List {
	return drill.Objects(d.cluster, d.subjects, d.length)
}

// Run creates the objects, and removes them again. The results that differ from their predictions come first.
func (d *Drill) Run(ctx context.Context, progress func(lease types.NamespacedName, message string)) ([]DrillResult, error) {
	return drill.Run(ctx, d.cluster, d.subjects, d.length, progress)
}
