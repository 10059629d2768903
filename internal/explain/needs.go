package explain

import (
	"fmt"
	"sort"
	"time"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// Needs are what the command line asks of timers. A duration is zero where nothing is asked.
type Needs struct {
	Survive, Failover time.Duration
	// IsHanging is set if the outage is a dark path, on which nothing is ever answered.
	IsHanging bool
}

// ForNeeds reports on the goal that states the needs.
func ForNeeds(needs Needs) *Report {
	r := newReport(toPaste)
	if goal, isPossible := r.goalOf(needs); isPossible {
		r.add("", policy.Profile{Goal: goal})
		if needs.IsHanging {
			r.Notes = append(r.Notes, fmt.Sprintf("If nothing that it sends is ever answered, a leader with %s survives %s at worst.",
				r.Profiles[0].triple(), r.Profiles[0].HangingOutage))
		}
	}
	return r
}

// goalOf returns the goal that states the needs. If no program can meet that goal, it adds the problem to the report.
func (r *Report) goalOf(needs Needs) (goal election.Goal, isPossible bool) {
	goal = election.Goal{Survive: needs.Survive, Failover: needs.Failover}
	switch {
	case needs.IsHanging:
		goal.Survive = election.SurviveForHanging(needs.Survive)
	case needs.Survive == 0:
		goal.Survive = longestSurviveWithin(needs.Failover)
	}
	unmet := goal.Unmet()
	if unmet == nil {
		return goal, true
	}
	r.ShortestFailover = seconds(unmet.ShortestFailover)
	switch {
	case needs.Survive == 0:
		r.Problems = []string{fmt.Sprintf("no goal fails over so soon; raise --failover to %s, or write three timers, as the preset fast has", r.ShortestFailover)}
	case needs.IsHanging:
		unmet.Survive, unmet.LongestSurvive = needs.Survive, election.HangingWithin(unmet.LongestSurvive)
		fallthrough
	default:
		r.Problems = []string{unmet.Describe("--survive", "--failover")}
	}
	return goal, false
}

// longestSurviveWithin returns the longest outage, of at least a second, whose usual timers fail over in time.
func longestSurviveWithin(failover time.Duration) time.Duration {
	return time.Second * time.Duration(1+sort.Search(int(failover/time.Second), func(i int) bool {
		goal := election.Goal{Survive: time.Duration(i+2) * time.Second}
		fitted := election.Fit(election.Program{Behavior: election.NoRelease}, goal)
		return fitted.Limit != "" || election.NoRelease.Guarantees(fitted.Timers).Failover > min(failover, timers.Longest)
	}))
}

// Check answers whether the report's only triple meets the needs. An invalid triple gets no answer.
func (r *Report) Check(needs Needs) {
	if len(r.Profiles) != 1 {
		return
	}
	p := r.Profiles[0]
	r.MeetsNeeds = new(true)
	switch need := seconds(needs.Survive); {
	case needs.IsHanging:
		r.addAnswer(p.HangingOutage >= need, fmt.Sprintf("if nothing that it sends is ever answered, a leader with %s survives %s at worst, and the outage is %s.",
			p.triple(), p.HangingOutage, need))
	case need != 0:
		r.addAnswer(p.Outage >= need, fmt.Sprintf("a leader with %s is sure to survive %s, and the outage is %s.", p.triple(), p.Outage, need))
	}
	if need := seconds(needs.Failover); need != 0 {
		r.addAnswer(p.Failover <= need, fmt.Sprintf("a standby with %s leads within %s of a crash, and the need is %s.", p.triple(), p.Failover, need))
	}
}

// addAnswer records whether one need is met.
func (r *Report) addAnswer(isMet bool, sentence string) {
	word := "Yes"
	if !isMet {
		word = "No"
		r.MeetsNeeds = new(false)
	}
	r.Answers = append(r.Answers, word+": "+sentence)
}
