package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy/timers"
)

// Baseline is what an earlier audit found. A leader is known by its Lease, so a new Pod or holder is no change.
type Baseline struct {
	leases map[leaseName]savedLease
	// fileName, need and isHanging say where it was read from, and which outage it was made for.
	fileName  string
	need      timers.Seconds
	isHanging bool
}

type leaseName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// savedLease is an audit.Election as JSON has it. Older releases wrote no SurvivesUnder.
type savedLease struct {
	leaseName
	Verdict         audit.Verdict `json:"verdict"`
	IsOutside       bool          `json:"outside"`
	DurationSeconds int32         `json:"durationSeconds"`
	Survives        *float64      `json:"survivesSeconds"`
	SurvivesUnder   *float64      `json:"survivesUnderSeconds"`
}

func toSeconds(number float64) timers.Seconds {
	return timers.Seconds(time.Duration(number * float64(time.Second)).Round(time.Millisecond))
}

// ReadBaseline parses a saved audit. Its errors start with the file's name.
func ReadBaseline(file manifest.File) (*Baseline, error) {
	var saved struct {
		Leases  []savedLease `json:"leases"`
		Summary struct {
			Need    float64 `json:"needSeconds"`
			Hanging bool    `json:"hanging"`
		} `json:"summary"`
	}
	refuse := func(place, fault string) (*Baseline, error) {
		return nil, fmt.Errorf("%s: this is not the JSON of an audit, since %s; save one with leasetune audit -o json", place, fault)
	}
	err := json.Unmarshal([]byte(file.Text), &saved)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refuse(fmt.Sprintf("%s:%d", file.Name, 1+strings.Count(file.Text[:syntax.Offset], "\n")), "it is not one JSON value")
	}
	if err != nil || saved.Leases == nil || saved.Summary.Need <= 0 {
		return refuse(file.Name, "it lacks an audit's leases or summary")
	}
	b := &Baseline{leases: map[leaseName]savedLease{}, fileName: file.Name, need: toSeconds(saved.Summary.Need), isHanging: saved.Summary.Hanging}
	for i, l := range saved.Leases {
		if l.Namespace == "" || l.Name == "" || !slices.Contains(audit.Verdicts(), l.Verdict) {
			return refuse(file.Name, fmt.Sprintf("leases[%d] lacks a namespace, a name or a verdict", i))
		}
		b.leases[l.leaseName] = l
	}
	return b, nil
}

// CheckOutage refuses a baseline whose outage differs from the outage of an audit.
func (b *Baseline) CheckOutage(s audit.Summary) error {
	if b.need != toSeconds(time.Duration(s.Need).Seconds()) || b.isHanging != s.Hanging {
		return fmt.Errorf("%s: it was made for another outage; pass --survive=%s --hanging=%t, or save a new one", b.fileName, b.need, b.isHanging)
	}
	return nil
}

// Regressions returns a sentence for each leader that is new and at risk, or worse than it was.
func (b *Baseline) Regressions(report *audit.Report) (sentences []string) {
	for _, e := range report.Elections {
		if change := b.changeOf(e); change != "" {
			sentences = append(sentences, fmt.Sprintf("%s/%s %s", e.Namespace, e.Name, change))
		}
	}
	return sentences
}

// changeOf returns "" for a leader that is no worse.
func (b *Baseline) changeOf(e *audit.Election) string {
	old, isKnown := b.leases[leaseName{Namespace: e.Namespace, Name: e.Name}]
	isNew := !isKnown || old.IsOutside || old.Verdict == audit.Abandoned
	switch {
	case e.IsOutside || e.Verdict == audit.Abandoned || e.Verdict == audit.Rejoins:
	case isNew && (e.Verdict == audit.Exposed || e.Verdict == audit.Leaderless):
		return fmt.Sprintf("is new, and %s", e.Verdict)
	case isNew:
	case slices.Index(audit.Verdicts(), e.Verdict) < slices.Index(audit.Verdicts(), old.Verdict):
		return fmt.Sprintf("is %s, and was %s", e.Verdict, old.Verdict)
	case e.Verdict != old.Verdict || e.Verdict == audit.Survives || e.Verdict == audit.Leaderless:
		// Shorter timers are no regression while they are long enough.
	case e.Survives != nil && old.Survives != nil:
		return ifLess("", *e.Survives, *old.Survives)
	case e.SurvivesUnder != nil && old.SurvivesUnder != nil:
		return ifLess("under ", *e.SurvivesUnder, *old.SurvivesUnder)
	case e.DurationSeconds < old.DurationSeconds:
		return fmt.Sprintf("has a lease of %ds, and had one of %ds", e.DurationSeconds, old.DurationSeconds)
	}
	return ""
}

func ifLess(bound string, survives timers.Seconds, survivedSeconds float64) string {
	if survived := toSeconds(survivedSeconds); toSeconds(time.Duration(survives).Seconds()) < survived {
		return fmt.Sprintf("survives %s%s, and survived %s%s", bound, survives, bound, survived)
	}
	return ""
}
