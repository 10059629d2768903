package audit

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
)

// FixKind says why a leader lacks timers that survive the outage. It is one of these values, or the code of the reason for
// which leasetune would skip the container.
type FixKind string

// The kinds that are not reason codes. The first three give a leader its timers, and count as "can with leasetune".
const (
	// FixOptIn means that the workload should be opted in.
	FixOptIn FixKind = "OptIn"
	// FixLongerProfile means that its profile is too short for this program, or lets it overlap. The plan raises the goal, or else
	// the commands add a profile with the goal that would do.
	FixLongerProfile FixKind = "LongerProfile"
	// FixRestart means that the workload is opted in, but its Pod is older than its timers.
	FixRestart FixKind = "Restart"
	// FixOverridden means that the container is given timers that survive, but its Lease has another duration.
	FixOverridden FixKind = "Overridden"
	// FixControlPlane means that it is a part of the control plane that leasetune cannot render.
	FixControlPlane FixKind = "ControlPlane"
	// FixUnknownHolder means that the container that holds the Lease is not known.
	FixUnknownHolder FixKind = "UnknownHolder"
	// FixNoLeader means that nobody leads. Read the program's log. If its Pod is Ready, and the Lease has been free for two
	// minutes and twice its duration, restart it.
	FixNoLeader FixKind = "NoLeader"

	// FixLivenessProbe means that its probe ends it, whatever its timers. The fix gives the failureThreshold that would do.
	FixLivenessProbe FixKind = "LivenessProbe"
	// FixFailover means that no safe timers survive the outage within the `failover` that its profile states.
	FixFailover FixKind = "Failover"
)

func (k FixKind) givesTimers() bool {
	return k == FixOptIn || k == FixLongerProfile || k == FixRestart
}

// Fix is what to do about a Lease that is Exposed or Leaderless, or about a hazard.
type Fix struct {
	Kind    FixKind `json:"kind"`
	Message string  `json:"message"`
	// Lines are to be pasted where the message says.
	Lines []string `json:"lines,omitempty"`
	// Commands are for a POSIX shell, in this order.
	Commands []string `json:"commands,omitempty"`
	// InPlan is set if the report's plan does all that this fix does.
	InPlan bool `json:"inPlan,omitempty"`
	// Brief is a shorter message, which other leaders may share. If it is empty, the Message serves, or InPlan says all.
	Brief string `json:"-"`
}

// diagnose gives a leader that is at risk either a remedy or a fix. If only its probe exposes the leader, finishFix gives it its fix.
func (a auditor) diagnose(e *leader) {
	l := e.lease
	isControlPlane := l.IsOfTheControlPlane()
	switch {
	case e.Verdict == Leaderless:
		e.Fix = a.leaderlessFix(e)
	case e.Verdict != Exposed || a.isLongEnough(e.program, e.timers):
	case isControlPlane && e.IsOutside:
		e.Fix = a.outsideControlPlaneFix(l)
	case l.Pod == nil:
		e.Fix = &Fix{Kind: FixUnknownHolder, Message: a.whyUnknown(l)}
	case isControlPlane && l.Pod.Workload.Kind == workload.StaticPod && e.Program == "":
		e.Fix = unknownStaticPodFix(l.Pod.Pod)
	case e.program.Container != nil:
		e.remedy, e.Fix = a.diagnoseProgram(l, e.program)
	default:
		e.remedy, e.Fix = a.diagnoseLikely(l)
	}
}

// diagnoseLikely handles a Lease whose holding container is unknown. It advises on the likely container, provided that
// the Lease's duration matches that container's timers.
func (a auditor) diagnoseLikely(l snapshot.Lease) (*remedy, *Fix) {
	if likely, ok := l.Pod.Program(l.Holder.Likely); ok {
		if _, source := timersOf(likely, l); source != "" {
			return a.diagnoseProgram(l, likely)
		}
	}
	return nil, &Fix{Kind: FixUnknownHolder, Message: "which of its containers holds this Lease is not known; " +
		"describe that program in dialects.yaml, with the Lease among its leaseNames"}
}

func (a auditor) diagnoseProgram(l snapshot.Lease, program inject.Program) (*remedy, *Fix) {
	if config := configOf(l, program); config != nil {
		return nil, a.configFix(l, program, config)
	}
	r, fix := a.remedyFor(l.Pod.Workload, l.Pod.Pod, program)
	switch {
	case fix == nil:
	case fix.Kind == FixOverridden && l.Holder.IsGone:
		fix = &Fix{Kind: FixRestart, Message: "its Pods have timers that survive, but an earlier Pod still holds the Lease; audit again once that Lease has expired"}
	case fix.Kind == FixKind(reason.Unrecognized):
		fix.Commands = a.detectCommands(l.Pod, program)
	}
	return r, fix
}

// finishFix turns a leader's remedy into a fix, now that the plan is known.
func (p *plan) finishFix(e *leader) {
	if e.remedy != nil {
		if advice := (adviser{plan: p, workload: *e.Workload, pod: e.lease.Pod.Pod, remedy: e.remedy}); p.grants(e) {
			e.Fix = advice.fixByPlan()
		} else {
			advice.remedy = p.remedies[*e.Workload]
			e.Fix = advice.fixByAnnotation()
		}
	}
	if e.Fix != nil && e.Container == "" && e.Verdict == Exposed && e.lease.Holder.Likely != "" && e.Fix.Kind != FixUnknownHolder {
		e.Fix.Message = fmt.Sprintf("its holder is likely the container %s; %s", e.lease.Holder.Likely, e.Fix.Message)
	}
	probe := e.program.Election.Probe
	if e.Verdict != Exposed || !probe.Defeats(p.outage.Length) {
		return
	}
	fix := &Fix{Kind: FixLivenessProbe, Message: probe.Advice(p.outage.Length)}
	switch {
	case e.Fix == nil:
	case e.Fix.InPlan:
		fix.Brief = fix.Message
		fix.Message += "; it also needs longer timers, which the plan gives it"
	default:
		fix.Message += "; and as for its timers, " + e.Fix.Message
		fix.Lines, fix.Commands = e.Fix.Lines, e.Fix.Commands
	}
	e.Fix = fix
}

func (a auditor) whyUnknown(l snapshot.Lease) string {
	switch {
	case a.LacksPods():
		return "its holder is not known; audit again with permission to list Pods"
	case l.IsAmbiguous():
		return ambiguityFix(l)
	case a.Namespace != "":
		return "no Pod of this namespace holds the Lease; audit again with -A"
	}
	return "no Pod is known to hold the Lease, so set the timers where its holder runs; if that is a Pod, add the holder's identity to the holders of its dialect"
}

// ambiguityFix has no command, since any claimant may have nothing to do with the Lease.
func ambiguityFix(l snapshot.Lease) string {
	if l.Holder.IsUnproven || l.IsOverBudget {
		return l.WhyAmbiguous() + "; find out who writes the Lease, and set the timers there"
	}
	return l.WhyAmbiguous() + "; rename a Pod that has borrowed another's name, or give the holder's dialect this Lease among its leaseNames"
}

// takeoverTime is how long a released Lease may stay free before that is taken for a fault, and not for a takeover.
const takeoverTime = 2 * time.Minute

// leaderlessFix is for a Lease that has run out. If such a Lease is that of an election, it has a renewTime.
func (a auditor) leaderlessFix(e *leader) *Fix {
	l := e.lease
	free := a.At.Sub(l.Spec.RenewTime.Time).Truncate(time.Second)
	fix := &Fix{Kind: FixNoLeader, Message: fmt.Sprintf("nobody has renewed its Lease for %s", free)}
	// Until then, a leader that has lost its election may still be restarting.
	isOverdue := free > max(takeoverTime, 2*holder.DurationOf(l.Lease))
	if l.Pod == nil {
		advice := ", and " + l.WhyAmbiguous() + "; see why nobody leads"
		if isOverdue {
			advice += ", or delete the Lease if nobody uses it"
		}
		fix.Message, fix.Brief = fix.Message+advice, "nobody renews its Lease"+advice
		return fix
	}
	containers := "--all-containers"
	if e.Container != "" {
		containers = "-c " + e.Container
	}
	fix.Commands = []string{a.Kubectl(fmt.Sprintf("logs -n %s %s %s", l.Pod.Namespace, l.Pod.Name, containers))}
	if e.Restarts > 0 {
		fix.Message += fmt.Sprintf(", and its restart count is %d", e.Restarts)
	}
	advice := "; see why it does not lead"
	if l.Pod.IsReady && isOverdue {
		restart, commands := a.restartOf(l.Pod)
		advice = "; its Pod is Ready, and may never compete again, so read its log and " + restart
		fix.Commands = append(fix.Commands, commands...)
	}
	switch {
	case !isOverdue || !l.Holder.IsGone:
		// The Pod that wrote the Lease may still use it.
	case l.Lock == "":
		advice += ", or delete the Lease if it is no longer used"
	default:
		advice += ", or remove the leader's annotation from the object if it is no longer used"
	}
	fix.Message += advice
	fix.Brief = "nobody renews its Lease" + advice
	return fix
}
