package explain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/render"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// LeftAlone is a profile that gives a program no leader-election timers.
type LeftAlone struct {
	Name    string `json:"name,omitempty"`
	Source  string `json:"source,omitempty"`
	Program string `json:"program"`
	*reason.Skip
}

// Program is one version of a program, with no timers and no probe of its own.
type Program struct {
	// name is that of its dialect, with the version if one was given.
	name string
	inject.Program
}

// FindProgram looks up a word such as kube-scheduler or kube-scheduler:1.25.3. With no version, it is the newest.
func FindProgram(word string, dialects *dialect.Set) (Program, error) {
	name, tag, _ := strings.Cut(word, ":")
	d, unknown := dialects.Named(name)
	switch nearest, isNear := dialects.NearestName(name); {
	case unknown == nil:
	case unknown.Reason == reason.InvalidPolicy:
		return Program{}, errors.New(unknown.Message)
	case isNear:
		return Program{}, fmt.Errorf("no program is named %.63q; write %s", name, nearest)
	default:
		return Program{}, fmt.Errorf("%.63q is neither a program, a triple nor a preset; write a name from leasetune dialects, "+
			"or LEASE/RENEW/RETRY, such as 137s/107s/26s, or one of %s", word, strings.Join(timers.PresetNames(), ", "))
	}
	if tag != "" && !dialect.IsVersionTag(tag) {
		return Program{}, fmt.Errorf("%.63q is not a version; write one such as %s:1.2.3, or leave it out for the newest", tag, name)
	}
	program := inject.Example(d, cmp.Or(tag, "latest"), dialects)
	// Another entry may describe that version of the program.
	return Program{name: cmp.Or(program.Entry, d).Name() + strings.TrimPrefix(word, name), Program: program}, nil
}

// UnderNeeds reports on the program under a goal. The needs are met if it gets timers that meet the goal.
func (p Program) UnderNeeds(needs Needs) *Report {
	r := newReport(inWords)
	goal, isPossible := r.goalOf(needs)
	if isPossible {
		if needs.Survive == 0 {
			// The program may survive less within that failover than one that never releases its Lease.
			goal.Survive = min(goal.Survive, cmp.Or(election.Fit(p.Model(), goal).Survives.Truncate(time.Second), goal.Survive))
		}
		r.addProgram(p, "", policy.Profile{Goal: goal})
		r.MeetsNeeds = new(len(r.Profiles) == 1 && r.Profiles[0].Outage >= seconds(goal.Survive) && !goal.IsExceededBy(time.Duration(r.Profiles[0].Failover)))
	}
	return r
}

// UnderPolicies reports on the program under each profile of the policies, and under the built-in default unless the
// cluster's policy replaces it.
func (p Program) UnderPolicies(policies map[string]*render.Policy, cluster policy.View) *Report {
	r := newReport(inWords)
	if profile, skip := cluster.Resolve(policy.DefaultProfile); skip == nil && (cluster.Cluster == nil || profile.Source != cluster.Cluster.Source()) {
		r.addProgram(p, policy.DefaultProfile, profile)
	}
	for _, namespace := range slices.Sorted(maps.Keys(policies)) {
		r.eachProfile(policies[namespace], func(name string, profile policy.Profile) { r.addProgram(p, name, profile) })
	}
	return r
}

func (r *Report) addProgram(p Program, name string, profile policy.Profile) {
	trial := p.Try(policy.Profile{Goal: profile.Goal, Timers: profile.Timers.OnlyTriple()})
	if trial.Skip != nil {
		r.LeftAlone = append(r.LeftAlone, LeftAlone{Name: name, Source: profile.Source, Program: p.name, Skip: trial.Skip})
		return
	}
	running, _ := trial.Timers.Triple()
	model := p.Model()
	model.DeadConnection = p.Try(profile).Timers[timers.DeadConnection]
	described := describe(name, profile, model.Behavior, running)
	described.Program, described.Warnings = p.name, append([]string{}, trial.Warnings...)
	described.Reasons = reasonsFor(model, profile, running)
	if path := p.Entry.ProbePath(p.Container.Image); path != "" {
		described.Warnings = append(described.Warnings, fmt.Sprintf("this assumes no liveness probe of %s, which asks the API server, and ends the program sooner; "+
			"to see the timers for your probe, give the manifest to leasetune render", path))
	}
	r.Profiles = append(r.Profiles, described)
}

// reasonsFor says why a program has its timers.
func reasonsFor(p election.Program, profile policy.Profile, t timers.Triple) (reasons []string) {
	say := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	own, g := p.Own.Longest, p.Guarantees(t)
	if own.IsZero() {
		say("Its own timers are not known.")
	} else {
		say("Its own timers, %s, survive an outage of %s.", own, seconds(p.Guarantees(own).Outage))
	}
	switch {
	case !profile.Goal.IsSet():
		say("The profile has three timers and no goal, so the program gets those of the three that it can take.")
	case t == own:
		say("Those timers stay, since a goal never gives a program less than it had.")
	case t.Renew == own.Renew && t.Retry == own.Retry:
		say("Those timers stay, and only the lease grows, so that two leaders cannot overlap.")
	case !p.Shape.Lease.CanBeSet() || !p.Shape.Renew.CanBeSet():
		say("It derives some of its timers from another, so they keep their proportions.")
	default:
		say("The leader tries every %s, and a renew deadline of %s leaves room for a last try after %s.", seconds(t.Retry), seconds(t.Renew), seconds(g.Outage))
	}
	stops, hang := seconds(t.Lease-g.Margin), seconds(p.ReleaseHang(t))
	switch p.Release {
	case election.Never:
		say("It never releases its Lease, so a leader that is cut off stops within %s.", stops)
	case election.OnCancel:
		say("It tries to release its Lease before it stops, which can hang for %s. So a leader that is cut off stops within %s.", hang, stops)
	default:
		say("It may try to release its Lease before it stops, which can hang for %s. That is not known, so a leader that is cut off is taken to stop within %s.", hang, stops)
	}
	say("With a lease of %s, that leader %s.", seconds(t.Lease), margin(seconds(g.Margin)))
	return reasons
}
