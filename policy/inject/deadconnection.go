package inject

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// The timer deadConnection is set through two variables that client-go itself reads. So it needs no dialect's flags, and reaches
// programs that take no other timer. An unknown variable crashes no program.

// electingEntry returns the dialect that lists the container's image, if its program is known to elect with client-go, or else nil.
func (r recognition) electingEntry() *dialect.Dialect {
	isInDoubt := r.skip != nil && (r.skip.Reason == reason.InvalidPolicy || r.skip.Reason == reason.UnknownDialect)
	if r.entry == nil || isInDoubt || !r.entry.TakesDeadConnection() || !r.entry.BehaviorIn(r.Container).UsesClientGo() {
		return nil
	}
	return r.entry
}

// hasOurDeadConnection reports whether the container's two variables are those that leasetune gave it.
func (t target) hasOurDeadConnection() bool {
	given, wasGiven := t.recorded.Timers[timers.DeadConnection]
	return wasGiven && given == dialect.DeadConnectionIn(t.Container)
}

// whyNoDeadConnection says why a program that elects with client-go is not to be restarted for that timer, or returns "".
func (r recognition) whyNoDeadConnection() string {
	switch {
	case len(r.EnvFrom) > 0:
		return "its envFrom may give it values of its own"
	case r.isOfDaemonSet:
		return "a DaemonSet would restart on every node for that"
	case r.entry.IsDatabaseIn(r.Container):
		return "a database should not be restarted for that"
	case r.entry.HarmTo(r.Container).Exists():
		return "a pause in its election harms it, so it should not be restarted for that"
	}
	return ""
}

// withDeadConnection adds the timer deadConnection to a plan, if the profile has that timer and the program takes it.
func (p containerPlan) withDeadConnection(profile policy.Profile) containerPlan {
	wanted, isWanted := profile.Timers[timers.DeadConnection]
	r := p.recognition
	if !isWanted || r.electingEntry() == nil {
		return p
	}
	inSpec, isOurs, why := dialect.DeadConnectionIn(r.Container), r.hasOurDeadConnection(), r.whyNoDeadConnection()
	// A running Pod also keeps what it was given before the reason arose, so that a new catalog restarts nothing.
	keeps := inSpec != 0 && (!isOurs || (why != "" && r.exists))
	if why != "" && !keeps {
		return p.withoutDeadConnection(why, profile)
	}
	if !p.setsTimers() {
		p = p.onlyForDeadConnection(profile)
	}
	running := inSpec
	if p.status.HasOwnDeadConnection = keeps; !keeps {
		var env []corev1.EnvVar
		env, running = dialect.DeadConnectionEnv(wanted)
		p.settings.Env = append(p.settings.Env, env...)
		if running != wanted {
			p.status.Warnings = append(p.status.Warnings, fmt.Sprintf("%s is rounded up to %s, since each of its two variables takes whole seconds; "+
				"write that in the profile", timers.DeadConnection, timers.Format(running)))
		}
	}
	// The status and the choice share one map of timers.
	p.choice.timers[timers.DeadConnection] = running
	return p
}

// withoutDeadConnection says why the container does not get that timer, unless a skip has more to say.
func (p containerPlan) withoutDeadConnection(why string, profile policy.Profile) containerPlan {
	message := fmt.Sprintf("it does not get timer.%s, since %s", timers.DeadConnection, why)
	switch {
	case p.setsTimers():
		p.status.Warnings = append(p.status.Warnings, message)
	case !profile.SetsElection() && p.status.Reason == reason.NotConfigurable:
		p.status.Skip = reason.Skipf(reason.NotConfigurable, "%s; to have it all the same, write its two variables into the container", message)
	}
	return p
}

// onlyForDeadConnection turns the plan of a skipped container into one that sets no timer yet. The skip becomes a warning.
func (p containerPlan) onlyForDeadConnection(profile policy.Profile) containerPlan {
	r, skip := p.recognition, p.status.Skip
	r.dialect, r.bystander = cmp.Or(r.dialect, r.entry), false
	only := containerPlan{recognition: r, choice: choice{timers: timers.Values{}}, electionSkip: skip}
	only.status = containerStatus{Name: r.Name, Dialect: r.dialect.Speaks(), Timers: only.choice.timers}
	if profile.SetsElection() {
		only.status.Warnings = []string{describeLeftAlone(skip)}
	}
	return only
}
