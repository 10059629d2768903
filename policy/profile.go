package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// profile is built from the keys of one policy that share a prefix, such as ci.preset and ci.retryPeriod.
type profile struct {
	name string
	// keys holds each field that was given, even with a bad value or a misspelt key.
	keys   map[string]key
	preset string
	// goal is set if the profile states one. timers then has only the timer.NAME values, once the profile is finished.
	goal     election.Goal
	timers   timers.Values
	problems []string
}

func newProfile(name string) *profile {
	return &profile{name: name, keys: map[string]key{}, timers: timers.Values{}}
}

// set reads one key and its value into the profile, or records why they are invalid.
func (p *profile) set(k key, value string) {
	if k.problem != "" {
		p.refuse(k, k.problem)
		return
	}
	if other, given := p.keys[k.field]; given && other.problem == "" {
		p.refuse(k, fmt.Sprintf("and %s are the same key; remove one", other))
		return
	}
	p.keys[k.field] = k
	if k.field == presetKey {
		p.preset = text.Clean(value)
		if _, ok := timers.Preset(p.preset); !ok {
			p.refuse(k, fmt.Sprintf("%s is not a preset; %s", text.Quote(p.preset), text.Advise(p.preset, timers.PresetNames())))
		}
		return
	}
	d, err := timers.Parse(value)
	switch {
	case err != nil:
		p.refuse(k, err.Error())
	case k.field == surviveKey:
		p.goal.Survive = d
	case k.field == failoverKey:
		p.goal.Failover = d
	default:
		p.timers[timers.Name(strings.TrimPrefix(k.field, timerPrefix))] = d
	}
}

// refuse records a problem with a key. The key's field still counts as given, so it is not also reported as missing.
func (p *profile) refuse(k key, message string) {
	if !p.has(k.field) {
		p.keys[k.field] = k
	}
	p.problems = append(p.problems, k.String()+" "+message)
}

func (p *profile) has(field string) bool {
	_, given := p.keys[field]
	return given
}

// keyFor returns the key of a field as it was written. For a field that was not given, it returns the key to write.
func (p *profile) keyFor(field string) key {
	switch {
	case p.has(field):
		return p.keys[field]
	case p.name == DefaultProfile:
		return key{written: field}
	}
	return key{written: p.name + "." + field}
}

// tripleFields returns the leader-election timers that were given, and the timers that were left out.
func (p *profile) tripleFields() (given, absent []timers.Name) {
	for _, name := range timers.TripleNames() {
		if p.has(string(name)) {
			given = append(given, name)
		} else {
			absent = append(absent, name)
		}
	}
	return given, absent
}

// joinKeys lists the keys of one or two timers, as in "ci.leaseDuration and ci.retryPeriod".
func (p *profile) joinKeys(names []timers.Name) string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = p.keyFor(string(name)).String()
	}
	return strings.Join(keys, " and ")
}

// finish fills in the preset once every key is set, and adds the problems of the profile as a whole.
func (p *profile) finish() {
	given, absent := p.tripleFields()
	var base string
	switch {
	case p.has(presetKey):
		base = p.preset
	case len(given) == 0 && !p.has(surviveKey) && !p.has(failoverKey):
		base = p.name
	case len(given) > 0 && len(absent) > 0:
		p.problems = append(p.problems, fmt.Sprintf("%s cannot stand alone; add %s, or add %s to supply the rest",
			p.joinKeys(given), p.joinKeys(absent), p.keyFor(presetKey)))
	}
	// The preset default is a goal, and supplies timers only beside a timer that is written.
	isDefaultGoal := base == DefaultProfile && len(given) == 0
	if isDefaultGoal && !p.has(surviveKey) {
		p.goal.Survive = election.DefaultGoal.Survive
	}
	if triple, ok := timers.Preset(base); ok && !isDefaultGoal {
		for name, d := range triple.Values() {
			if !p.has(string(name)) {
				p.timers[name] = d
			}
		}
	}
	for _, violation := range p.timers.Validate() {
		p.problems = append(p.problems, p.keyFor(string(violation.Timer)).String()+" "+violation.Message)
	}
	if p.has(failoverKey) && !p.has(surviveKey) && !isDefaultGoal {
		p.problems = append(p.problems, fmt.Sprintf("%s cannot stand alone; add %s, which is the outage that a leader must outlive, such as 60s",
			p.keyFor(failoverKey), p.keyFor(surviveKey)))
	}
	if p.goal.IsSet() {
		p.finishGoal()
	}
}

// finishGoal makes any three timers the goal's starting point, and refuses a goal that no program can meet.
func (p *profile) finishGoal() {
	if start, ok := p.timers.Triple(); ok {
		p.goal.Start = start
	}
	p.timers = p.timers.WithoutTriple()
	if unmet := p.goal.Unmet(); unmet != nil {
		p.problems = append(p.problems, unmet.Describe(p.keyFor(surviveKey).String(), p.keyFor(failoverKey).String()))
	}
}

// resolved returns a valid profile as its users see it.
func (p *profile) resolved(source string) Profile {
	return Profile{Source: source, Goal: p.goal, Timers: p.timers}
}

// warnings returns the profile's risky timers and ineffective keys. knownFields lists the timer.NAME fields that at
// least one dialect can set.
func (p *profile) warnings(knownFields []string) []string {
	var warnings []string
	if triple, ok := p.timers.Triple(); ok {
		for _, warning := range election.Warnings(triple) {
			warnings = append(warnings, fmt.Sprintf("profile %s (%s): %s", p.name, triple, warning))
		}
	}
	if failover := election.NoRelease.Guarantees(p.goal.Start).Failover; p.goal.IsExceededBy(failover) {
		warnings = append(warnings, fmt.Sprintf("profile %s: its timers %s take up to %s to fail over, so %s %s shortens them; raise that, or remove the timers",
			p.name, p.goal.Start, timers.Format(failover), p.keyFor(failoverKey), timers.Format(p.goal.Failover)))
	}
	if _, absent := p.tripleFields(); p.has(presetKey) && len(absent) == 0 {
		warnings = append(warnings, fmt.Sprintf("%s has no effect, since all three timers are given; remove it, or them", p.keyFor(presetKey)))
	}
	for _, field := range slices.Sorted(maps.Keys(p.keys)) {
		if strings.HasPrefix(field, timerPrefix) && !slices.Contains(knownFields, field) {
			nearest, _ := text.Nearest(field, knownFields)
			warnings = append(warnings, fmt.Sprintf("%s has no effect, since no dialect maps it; write %s",
				p.keys[field], cmp.Or(nearest, "a dialect that does, in the cluster's "+dialectsKey)))
		}
	}
	return warnings
}

// GoalData returns the keys and values with which a policy defines a profile as a goal.
func GoalData(name string, goal election.Goal) map[string]string {
	data := map[string]string{name + "." + surviveKey: timers.Format(goal.Survive)}
	if goal.Failover != 0 {
		data[name+"."+failoverKey] = timers.Format(goal.Failover)
	}
	return data
}

// SetSurvive edits a policy's data so that its profile default survives an outage. It keeps the way in which the key is
// spelt, and a value that means the same.
func SetSurvive(data map[string]string, outage time.Duration) {
	key := DefaultProfile + "." + surviveKey
	if _, hasPrefix := data[key]; !hasPrefix {
		key = surviveKey
	}
	if stored, err := timers.Parse(data[key]); err != nil || stored != outage {
		data[key] = timers.Format(outage)
	}
}
