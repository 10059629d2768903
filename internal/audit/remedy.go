package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// remedy is the profile under which a program's timers would be long enough. The fixes and status --discover
// both start from it, so that they agree.
type remedy struct {
	// kind is FixOptIn, FixLongerProfile or FixRestart.
	kind    FixKind
	profile string
	// goal is set if the profile is a new one, and why then says what is wrong with the present profile.
	goal    election.Goal
	why     string
	program inject.Program
	// running are the timers that the program would have.
	running timers.Triple
}

// preamble says why a new profile is needed, and what it costs. It is empty if none is needed.
func (r remedy) preamble() string {
	if r.kind != FixLongerProfile {
		return ""
	}
	g := r.program.Election.Guarantees(r.running)
	return fmt.Sprintf("%s, and under %s a takeover can take %s; ", r.why, r.profile, timers.Format(timers.RoundUp(g.Failover, time.Second)))
}

// asksMoreThan reports whether the remedy's goal is the longer of two. A Pod with two programs needs the longer goal.
func (r *remedy) asksMoreThan(other *remedy) bool {
	return cmp.Or(cmp.Compare(r.goal.Survive, other.goal.Survive), cmp.Compare(r.goal.Failover, other.goal.Failover)) > 0
}

// remedyFor returns the remedy for a program in a workload's Pod. If no profile would help, it returns a fix instead. It
// returns neither for a program whose only fault is its liveness probe.
func (a auditor) remedyFor(w workload.Workload, pod *corev1.Pod, program inject.Program) (*remedy, *Fix) {
	labelled := a.inspectIfLabelled(w, pod)
	if isWholePodSkipped := len(labelled.Containers) > 0 && labelled.Containers[0].Name == ""; isWholePodSkipped {
		return nil, skipFix(labelled.Containers[0].Skip, program)
	}
	name := cmp.Or(labelled.Profile, policy.DefaultProfile)
	profile, skip := a.Policies.For(w.Namespace).Policies.Resolve(name)
	if skip != nil {
		return nil, skipFix(skip, program)
	}
	in := a.Inspect(w, pod)
	i := slices.IndexFunc(in.Containers, func(c inject.InspectedContainer) bool { return c.Name == program.Container.Name })
	isOptedIn := i >= 0 && in.Containers[i].Wanted != nil
	// A goal gives no timers beyond a probe, and the fix says how to mend that probe.
	trial := program.WithoutProbe().Try(profile)
	running, _ := trial.Timers.Triple()
	switch {
	case !a.isLongEnough(program, running):
		return a.longerProfile(program, profile, fmt.Sprintf("the profile %s is too short for it", text.Quote(name)))
	case trial.AddsOverlap && !a.hasChosenProfile(w, pod, labelled):
		return a.longerProfile(program, profile, fmt.Sprintf("the profile %s lets it overlap with its successor", text.Quote(name)))
	case isOptedIn && in.Containers[i].Current && profile.Goal.IsSet() && program.Election.Probe.Defeats(a.outage.Length):
		return nil, nil
	case isOptedIn && in.Containers[i].Current:
		return nil, &Fix{Kind: FixOverridden, Message: "it is given timers that survive, but its Lease does not show them; " +
			"look for a config file or a variable that overrides them, or for a second election with timers of its own"}
	case isOptedIn:
		return &remedy{kind: FixRestart, profile: name, program: program, running: running}, nil
	case trial.Harm != "":
		return nil, harmFix(trial.Harm)
	case i < 0 && in.Profile != "":
		return nil, &Fix{Kind: FixOptIn, Message: fmt.Sprintf("its Pod is opted in, but leasetune.io/containers leaves this container out; add %s there", program.Container.Name)}
	}
	return &remedy{kind: FixOptIn, profile: name, program: program, running: running}, nil
}

// inspectIfLabelled is like Inspect, as if the workload's namespace were opted in.
func (a auditor) inspectIfLabelled(w workload.Workload, pod *corev1.Pod) inject.Inspection {
	return a.Owners[w].Inspect(pod, inject.NewNamespace(a.Policies.For(w.Namespace).Policies, policy.Enabled))
}

// hasChosenProfile reports whether a rule or an annotation gives a workload its profile. Advice does not overrule such a choice
// while its timers are long enough.
func (a auditor) hasChosenProfile(w workload.Workload, pod *corev1.Pod, in inject.Inspection) bool {
	ns := inject.NewNamespace(a.Policies.For(w.Namespace).Policies, policy.Exempt)
	return in.Rule != 0 || a.Owners[w].Inspect(pod, ns).Profile != ""
}

func (a auditor) isLongEnough(program inject.Program, t timers.Triple) bool {
	return a.outage.verdictOnTimers(program.Election, t) != Exposed
}

// isAsLongAsItsProbeAllows is like isLongEnough, but asks for no timers that would outlive the program's probe.
func (a auditor) isAsLongAsItsProbeAllows(program inject.Program, t timers.Triple) bool {
	probe := program.Election.Probe
	return a.isLongEnough(program, t) || (probe.Defeats(a.outage.Length) && !t.IsZero() && program.Election.Guarantees(t).Outage >= probe.Survives())
}

// goalFor returns the goal under which a program's timers are long enough, and those timers. A failover that its profile
// states stays in force. If no goal will do, Fitted says why.
func (a auditor) goalFor(program inject.Program, model election.Program, failover time.Duration) (goal election.Goal, fitted election.Fitted) {
	length := timers.RoundUp(a.outage.Length, time.Second)
	goal = election.Goal{Survive: length, Failover: failover}
	// A program that derives its retry period needs a longer goal for a dark path than others do.
	for range maxGoalsTried {
		tried := goal
		if fitted = election.Fit(model, goal); failover == 0 {
			tried, fitted = goal.Reaching(model)
		}
		if !a.outage.Hangs || fitted.Limit != "" || a.isLongEnough(program, fitted.Timers) {
			return tried, fitted
		}
		goal.Survive = max(election.SurviveForHanging(length), timers.RoundUp(goal.Survive+goal.Survive/10, time.Second))
	}
	return goal, fitted
}

const maxGoalsTried = 16

// longerProfile names the new profile after its goal, so that the same name always means the same goal.
func (a auditor) longerProfile(program inject.Program, current policy.Profile, why string) (*remedy, *Fix) {
	unprobed := program.WithoutProbe()
	goal, fitted := a.goalFor(program, unprobed.Model(), current.Goal.Failover)
	if skip := unprobed.Try(policy.Profile{Goal: goal}).Skip; skip != nil {
		return nil, skipFix(skip, program)
	}
	if !a.isLongEnough(program, fitted.Timers) {
		return nil, limitFix(program, fitted, current.Goal.Failover)
	}
	name := "survive-" + timers.Format(goal.Survive)
	if goal.Failover != 0 {
		name += "-failover-" + strings.ReplaceAll(timers.Format(goal.Failover), ".", "-")
	}
	return &remedy{kind: FixLongerProfile, profile: name, goal: goal, why: why, program: program, running: fitted.Timers}, nil
}

func skipFix(skip *reason.Skip, program inject.Program) *Fix {
	fix := &Fix{Kind: FixKind(skip.Reason), Message: skip.Message}
	isFixed := skip.Reason == reason.NotConfigurable && program.Election.HasFixedTimers
	switch {
	case skip.Reason == reason.Unrecognized:
		fix.Brief = "leasetune does not know its program, and never guesses a flag; " +
			"if its --help or its manual shows how it takes timers, name that dialect in leasetune.io/dialect"
	case isFixed && program.Entry.MayHaveGainedTimers(program.Container.Image):
		fix.Brief = "its timers were fixed in the newest version that was read, and this build may be later; see whether it has gained a setting"
		fix.Commands = []string{dialect.DetectCommand(program.Container)}
		fix.Message = strings.TrimSuffix(fix.Message, " "+fix.Commands[0])
	case isFixed && program.Entry.Name() == program.Entry.ProgramName():
		// An entry that is only for some versions of its program says more than this.
		fix.Brief = "its timers are fixed; ask its authors for a setting, or describe your own build in dialects.yaml"
	}
	return fix
}

func harmFix(harm string) *Fix {
	return &Fix{Kind: FixKind(reason.UnsafeTimers), Message: "timers that survive would harm it, since " + harm}
}

// limitFix is for a program whose limits allow no timers that are long enough.
func limitFix(program inject.Program, best election.Fitted, failover time.Duration) *Fix {
	survives := timers.Format(best.Survives)
	switch {
	case best.Limit == election.ByHarm:
		return harmFix(fmt.Sprintf("%s; a goal gives it timers for %s", program.Entry.HarmTo(program.Container), survives))
	case best.Limit == election.ByFailover && failover != 0:
		return &Fix{Kind: FixFailover, Message: fmt.Sprintf("within the failover of %s that its profile states, safe timers survive only %s; raise that failover",
			timers.Format(failover), survives)}
	}
	return &Fix{Kind: FixKind(reason.InvalidTimers), Message: "no safe timers that it takes survive so long an outage"}
}
