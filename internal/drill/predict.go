package drill

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// leader is the holder of a Lease, with what the audit expects of it in an outage of the drill's length.
type leader struct {
	snapshot.Lease
	audit.Prospect
	outage time.Duration
}

func (l leader) subject() subject {
	s := subject{
		Lease:  types.NamespacedName{Namespace: l.Namespace, Name: l.Name},
		Holder: holder.IdentityOf(l.Lease.Lease), Duration: holder.DurationOf(l.Lease.Lease),
		Reason: l.reason(), RetryPeriod: l.Timers.Retry,
	}
	if l.Pod != nil && l.Holder.Certainty != holder.OfWorkload {
		s.Pod = types.NamespacedName{Namespace: l.Pod.Namespace, Name: l.Pod.Name}
	}
	if l.Program.Container != nil {
		s.Container = l.Program.Container.Name
	}
	switch {
	case l.Verdict == audit.Survives && l.Holder.IsGone:
		s.Prediction = "nothing, since the Pod that wrote its Lease is gone"
	case l.Verdict == audit.Survives:
		s.Predicted, s.Prediction = Survived, "that it survives, since "+s.Reason
	case l.Verdict == audit.Exposed:
		s.Predicted, s.Prediction = Lost, "that it loses its election, since "+s.Reason
	default:
		s.Prediction = "nothing, since " + s.Reason
	}
	if l.Program.Election.Probe.Defeats(l.outage) {
		s.Prediction += "; in a real outage its liveness probe would end it, which a drill does not try"
	}
	return s
}

// reason says what the verdict rests on.
func (l leader) reason() string {
	switch {
	case l.Program.Election.OnLoss == election.Continues:
		return "it goes on with its work while it cannot renew"
	case l.Survives == nil:
		return fmt.Sprintf("its timers are not known, and its lease is %ds", *l.Spec.LeaseDurationSeconds)
	case l.Verdict == audit.Exposed:
		return fmt.Sprintf("with %s it is sure to survive only %s", l.Timers, l.Survives)
	}
	return fmt.Sprintf("with %s it is sure to survive %s", l.Timers, l.Survives)
}

// risks says why a drill of the leader may do harm that its user does not expect. A Lease that nobody holds has no leader to lose.
func (l leader) risks(s subject) (risks []string) {
	mayLead := l.programsThatMayLead()
	switch {
	case s.Predicted == Survived || s.Holder == "":
	case s.Predicted == Lost:
		risks = append(risks, "is predicted to lose its election in "+timers.Format(l.outage))
	case slices.ContainsFunc(mayLead, func(p inject.Program) bool { return p.Election.OnLoss == election.Idles }):
		risks = append(risks, "may lose its election, and would then never lead again")
	default:
		risks = append(risks, "may lose its election (audit predicts "+s.Prediction+")")
	}
	if l.IsAmbiguous() {
		risks = append(risks, "has an ambiguous holder ("+l.WhyAmbiguous()+")")
	}
	if l.IsOfTheControlPlane() || slices.ContainsFunc(l.possibleHolders(), func(p *snapshot.Pod) bool { return p.Workload.Kind == workload.StaticPod }) {
		risks = append(risks, "belongs to the control plane")
	}
	if slices.ContainsFunc(mayLead, func(p inject.Program) bool { return p.Entry != nil && p.Entry.HarmTo(p.Container).Exists() }) {
		risks = append(risks, "is held by a program that a pause harms")
	}
	return risks
}

// possibleHolders returns the holder's Pod, or else the claimants.
func (l leader) possibleHolders() []*snapshot.Pod {
	if l.Pod != nil {
		return []*snapshot.Pod{l.Pod}
	}
	return l.Claimants
}

// programsThatMayLead returns the leader's program, or else every program of the Pods that may hold its Lease.
func (l leader) programsThatMayLead() (programs []inject.Program) {
	if l.Program.Container != nil {
		return []inject.Program{l.Program}
	}
	for _, pod := range l.possibleHolders() {
		programs = append(programs, pod.Programs...)
	}
	return programs
}
