package audit

import (
	"cmp"
	"fmt"

	"github.com/leasetune/leasetune/internal/configfile"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// configOf returns the config from which a Lease's holder takes its timers, or nil. An annotation may have given the
// program a dialect with flags instead.
func configOf(l snapshot.Lease, program inject.Program) *snapshot.Config {
	if program.Entry == nil || program.Dialect != program.Entry || !program.Entry.Describes(program.Container.Image) {
		return nil
	}
	return l.Pod.Configs[program.Container.Name]
}

// configFix is for a program that reads its timers from a file or a ConfigMap. The lines to paste have the timers that
// the workload's profile would give it, or those of a goal that is long enough for the outage.
func (a auditor) configFix(l snapshot.Lease, program inject.Program, config *snapshot.Config) *Fix {
	fix := &Fix{Kind: FixKind(reason.NotConfigurable)}
	if written, isWhole := config.Timers.Triple(); isWhole && written.CanElect() && a.isLongEnough(program, written) {
		restart, commands := a.restartOf(l.Pod)
		fix.Message, fix.Commands = "its config has timers that survive, and its Lease does not show them yet; "+restart, commands
		return fix
	}
	in := a.Inspect(l.Pod.Workload, l.Pod.Pod)
	profile, _ := a.Policies.For(l.Pod.Namespace).Policies.Resolve(cmp.Or(in.Profile, policy.DefaultProfile))
	model := program.WithoutProbe().Model()
	model.Own = program.Entry.OwnTimers(program.Container, config.Timers)
	triple, _ := profile.Timers.Triple()
	if profile.Goal.IsSet() {
		triple = election.Fit(model, profile.Goal).Timers
	}
	addsOverlap := model.Guarantees(triple).Overlap() > model.OwnOverlap()
	if !a.isLongEnough(program, triple) || (addsOverlap && !a.hasChosenProfile(l.Pod.Workload, l.Pod.Pod, in)) {
		_, fitted := a.goalFor(program, model, profile.Goal.Failover)
		if triple = fitted.Timers; !a.isLongEnough(program, triple) {
			return limitFix(program, fitted, profile.Goal.Failover)
		}
	}
	fix.Lines = configfile.Lines(program.Entry.Config(), triple)
	fix.Message = fmt.Sprintf("its timers are in %s; merge these lines into that config, and restart the program; its Lease should then last %s",
		program.Entry.Config().Place, timers.Format(triple.Lease))
	return fix
}
