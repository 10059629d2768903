// Package explain reports what timers guarantee, as text or as JSON.
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/render"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// Report is the output of `leasetune explain -o json`.
type Report struct {
	Profiles []Profile `json:"profiles"`
	// LeftAlone lists the profiles that give the program no timers, where a program was named.
	LeftAlone []LeftAlone `json:"leftAlone,omitempty"`
	// Problems are why a triple or a profile is invalid, or why no triple meets the needs.
	Problems []string `json:"problems,omitempty"`
	// Notes say which outage an answer is for, and name the policies and profiles that have no leader-election timers.
	Notes []string `json:"notes,omitempty"`
	// NearestValid is the valid triple that is closest to an invalid one.
	NearestValid string `json:"nearestValid,omitempty"`
	// ShortestFailover is the least failover that would do, where no triple meets the needs.
	ShortestFailover seconds `json:"shortestFailoverSeconds,omitempty"`
	// Answers say whether given timers meet each need.
	Answers []string `json:"answers,omitempty"`
	// MeetsNeeds is absent where no need was asked about.
	MeetsNeeds *bool `json:"meetsNeeds,omitempty"`

	layout layout
}

// layout is how Text prints the profiles: in sentences, as a table, or as lines to paste into a policy.
type layout int

const (
	inWords layout = iota
	sideBySide
	toPaste
)

// Profile is a valid triple and its guarantees. For a goal it has the timers of the program that was named, or else those of
// a program that never releases its Lease.
type Profile struct {
	Name   string `json:"name,omitempty"`
	Source string `json:"source,omitempty"`
	// Survive is the outage that the profile's goal states. It is absent where the profile has three exact timers.
	Survive seconds `json:"goalSurviveSeconds,omitempty"`
	// MaxFailover is the failover that the goal states, if it states one.
	MaxFailover seconds `json:"goalFailoverSeconds,omitempty"`
	// Program is the program that was named.
	Program string `json:"program,omitempty"`
	// Reasons say why that program has these timers.
	Reasons []string `json:"reasons,omitempty"`
	// WithRelease has the timers that the goal gives a program whose release can hang for the whole renew deadline. It is
	// absent where a program was named.
	WithRelease string `json:"timersWithRelease,omitempty"`

	Lease seconds `json:"leaseDurationSeconds"`
	Renew seconds `json:"renewDeadlineSeconds"`
	Retry seconds `json:"retryPeriodSeconds"`
	// Outage is how long a leader survives an API server that is down, stalls, or cannot reach etcd.
	Outage seconds `json:"outageSurvivedSeconds"`
	// OutlivesDeadConnection says whether it also outlives a connection that dies in silence. It is absent for another elector than client-go.
	OutlivesDeadConnection *bool `json:"outlivesDeadConnection,omitempty"`
	// HangingOutage is the dark path that it survives at worst, on which nothing that it sends is ever answered.
	HangingOutage seconds `json:"hangingOutageSurvivedSeconds"`
	// Failover is the longest takeover after a crash.
	Failover seconds `json:"takeoverAfterCrashSeconds"`
	// AfterRelease is the longest takeover after the Lease was released.
	AfterRelease seconds `json:"takeoverAfterReleaseSeconds"`
	// Handover is the longest takeover with the handover component.
	Handover seconds `json:"takeoverWithHandoverSeconds"`
	// Margin is the time from when a leader that is cut off has stopped until a standby leads. It is negative if the two can overlap.
	Margin seconds `json:"marginSeconds"`
	// ReleasingMargin is the same for a leader that also hangs in releasing its Lease, with the timers that it would have. Where
	// a program was named, both margins count the release that it has.
	ReleasingMargin seconds  `json:"marginWithHangingReleaseSeconds"`
	WritesPerMinute float64  `json:"leaseWritesPerMinute"`
	Warnings        []string `json:"warnings"`

	outageWithRelease seconds
	// deadConnection is a sentence about a dead connection. It is empty unless that ends the leader.
	deadConnection string
}

type seconds = timers.Seconds

// describe returns what timers guarantee to a program.
func describe(name string, profile policy.Profile, b election.Behavior, t timers.Triple) Profile {
	g := b.Guarantees(t)
	p := Profile{
		Name: name, Source: profile.Source, Survive: seconds(profile.Goal.Survive), MaxFailover: seconds(profile.Goal.Failover),
		Lease: seconds(t.Lease), Renew: seconds(t.Renew), Retry: seconds(t.Retry),
		Outage: seconds(g.Outage), HangingOutage: seconds(g.HangingOutage), Failover: seconds(g.Failover), AfterRelease: seconds(g.MaxPollInterval),
		Handover: seconds(g.Handover), Margin: seconds(g.Margin), ReleasingMargin: seconds(g.Margin), WritesPerMinute: g.WritesPerMinute,
	}
	if b.UsesClientGo() {
		p.OutlivesDeadConnection = &g.OutlivesDeadConnection
	}
	if b.UsesClientGo() && !g.OutlivesDeadConnection {
		p.deadConnection = fmt.Sprintf("It does not outlive a connection that dies in silence, which its client drops only after %s.", seconds(b.DropsDeadConnectionAfter()))
		if key := b.AdviseOnDeadConnection(t); key != "" {
			p.deadConnection += " It would with " + key + " in its profile."
		}
	}
	return p
}

// add describes a profile for two kinds of program: one that never releases its Lease, and one of which nothing is known.
func (r *Report) add(name string, profile policy.Profile) {
	t, _ := profile.Timers.Triple()
	withRelease := t
	if profile.Goal.IsSet() {
		t = election.Fit(election.Program{Behavior: election.NoRelease}, profile.Goal).Timers
		withRelease = election.Fit(election.Program{}, profile.Goal).Timers
	}
	behavior := election.NoRelease
	_, behavior.DeadConnection = dialect.DeadConnectionEnv(profile.Timers[timers.DeadConnection])
	p := describe(name, profile, behavior, t)
	p.ReleasingMargin = seconds(election.Behavior{}.Guarantees(withRelease).Margin)
	p.Warnings = append([]string{}, election.Warnings(t)...)
	if profile.Goal.IsSet() && !withRelease.IsZero() {
		p.WithRelease = withRelease.String()
		p.outageWithRelease = seconds(election.Behavior{}.Guarantees(withRelease).Outage)
	}
	r.Profiles = append(r.Profiles, p)
}

func newReport(l layout) *Report {
	return &Report{Profiles: []Profile{}, layout: l}
}

// Presets reports on every preset.
func Presets() *Report {
	r := newReport(sideBySide)
	for _, name := range timers.PresetNames() {
		preset, _ := policy.Preset(name)
		r.add(name, preset)
	}
	slices.SortFunc(r.Profiles, func(a, b Profile) int { return cmp.Compare(a.Lease, b.Lease) })
	return r
}

// IsTimers reports whether a word is a preset's name, or is meant as a triple.
func IsTimers(word string) bool {
	_, isPreset := policy.Preset(word)
	return isPreset || strings.Contains(word, "/")
}

// Timers reports on a preset's name, or on a triple such as 137s/107s/26s. It is an error if the word is neither.
func Timers(word string) (*Report, error) {
	r := newReport(inWords)
	if preset, ok := policy.Preset(word); ok {
		r.add(word, preset)
		return r, nil
	}
	values, violations := timers.ParseTriple(word)
	if values == nil {
		return nil, fmt.Errorf("%.63q is not a triple; write LEASE/RENEW/RETRY, such as 137s/107s/26s, or a program's name from leasetune dialects", word)
	}
	for _, violation := range violations {
		r.Problems = append(r.Problems, fmt.Sprintf("%s %s", violation.Timer, violation.Message))
	}
	triple, isComplete := values.Triple()
	if r.Problems == nil {
		r.add("", policy.Profile{Timers: values})
	} else if isComplete {
		r.NearestValid = triple.NearestValid().String()
	}
	return r, nil
}

// ForPolicies reports on each profile of the policies.
func ForPolicies(policies map[string]*render.Policy) *Report {
	r := newReport(inWords)
	for _, namespace := range slices.Sorted(maps.Keys(policies)) {
		p := policies[namespace]
		if len(p.Profiles())+len(p.Problems()) == 0 {
			r.Notes = append(r.Notes, p.Source()+" has no profiles, so the built-in ones apply; leasetune explain shows them")
		}
		r.eachProfile(p, r.add)
	}
	return r
}

// eachProfile passes on each profile that sets leader-election timers. It notes the others, and the policy's problems.
func (r *Report) eachProfile(p *render.Policy, add func(name string, profile policy.Profile)) {
	for _, problem := range p.Problems() {
		r.Problems = append(r.Problems, fmt.Sprintf("%s: %s", p.Place(), problem))
	}
	profiles := p.Profiles()
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		if profiles[name].SetsElection() {
			add(name, profiles[name])
		} else {
			r.Notes = append(r.Notes, fmt.Sprintf("profile %s of %s leaves leader election alone", name, p.Source()))
		}
	}
}
