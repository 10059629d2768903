package drill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/report"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// Report is the output of `leasetune drill -o json`.
type Report struct {
	Cluster kube.Name `json:"cluster"`
	// At is when the drill ended, or when its dry run was made.
	At time.Time `json:"time"`
	// Outage is how long the renewals of each leader are refused.
	Outage timers.Seconds `json:"outageSeconds"`
	// Estimate is set in a dry run of a namespace or a cluster. It is about how long the drill would take.
	Estimate timers.Seconds `json:"estimateSeconds,omitempty"`
	// Drills are the drilled leaders, with the surprises and the losses first. In a dry run, they are in the order of their turns.
	Drills []Result `json:"drills"`
	// NotDrilled are the other leaders of the namespace or the cluster.
	NotDrilled []Spared `json:"notDrilled,omitempty"`
	// Notes are about what could not be looked at.
	Notes []string `json:"notes,omitempty"`

	namespace string
	// atOnce is set in a plan.
	atOnce int
}

// Spared is a leader that a drill of a namespace or a cluster leaves alone.
type Spared struct {
	Namespace string `json:"namespace"`
	// Name is the Lease's name.
	Name string `json:"name"`
	// Verdict is the audit's. It is `Unknown` in place of `Survives` where the holder's Pod is not proven.
	Verdict audit.Verdict `json:"verdict"`
	// IsOutside is set if no Pod is known to hold the Lease. Such a leader does not change the exit status.
	IsOutside bool   `json:"outside,omitempty"`
	Reason    string `json:"reason"`
}

func (d *Drill) report(results []Result) *Report {
	rank := func(r Result) int {
		if r.IsSurprise {
			return -1
		}
		return slices.Index([]Outcome{Lost, Inconclusive, NotStarted, Survived}, r.Outcome)
	}
	results = append([]Result{}, results...)
	slices.SortStableFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return &Report{
		Cluster: d.cluster.Name, At: d.cluster.Time().UTC().Truncate(time.Second), Outage: timers.Seconds(d.length),
		Drills: results, NotDrilled: d.spared, Notes: d.Notes, namespace: d.cluster.Namespace,
	}
}

// Plan returns what RunInTurns would do.
func (d *Drill) Plan(atOnce int) *Report {
	r := d.report(nil)
	r.Estimate, r.atOnce = timers.Seconds(d.estimate(atOnce)), atOnce
	for _, s := range d.subjects {
		result := s.newResult()
		result.Outcome, result.Message = Planned, s.Reason
		r.Drills = append(r.Drills, result)
	}
	return r
}

func (r *Report) count(outcomes ...Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(r.Drills), func(result Result) bool { return !slices.Contains(outcomes, result.Outcome) }))
}

// countSpared leaves out the leaders outside any Pod, as an audit does.
func (r *Report) countSpared(verdicts ...audit.Verdict) int {
	return len(slices.DeleteFunc(slices.Clone(r.NotDrilled), func(s Spared) bool { return s.IsOutside || !slices.Contains(verdicts, s.Verdict) }))
}

// HasFinding reports whether a leader was lost, or is not expected to survive.
func (r *Report) HasFinding() bool {
	return r.count(Lost)+r.countSpared(audit.Exposed, audit.Leaderless) > 0
}

// WhyUnproven returns nil if some leader has survived, and no leader is in doubt.
func (r *Report) WhyUnproven() error {
	switch inDoubt := r.count(Inconclusive, NotStarted) + r.countSpared(audit.Unknown); {
	case r.count(Survived) == 0:
		return errors.New("the drill has proved nothing")
	case inDoubt > 0:
		return fmt.Errorf("the drill has proved nothing of %s", terminal.Count(inDoubt, "leader"))
	}
	return nil
}

func (r *Report) headline() string {
	all := len(r.Drills) + r.countSpared(audit.Verdicts()...)
	switch {
	case all == 0:
		return "There is no leader to drill."
	case len(r.Drills) == 0:
		return fmt.Sprintf("0 of %d leaders can be drilled for %s.", all, r.Outage)
	case r.atOnce > 0 && len(r.Drills) == 1:
		return fmt.Sprintf("1 of %d leaders will be drilled for %s. That takes about %s.", all, r.Outage, time.Duration(r.Estimate))
	case r.atOnce > 0:
		return fmt.Sprintf("%d of %d leaders will be drilled for %s: the first alone, and then up to %d at once. That takes about %s.",
			len(r.Drills), all, r.Outage, r.atOnce, time.Duration(r.Estimate))
	}
	parts := []string{fmt.Sprintf("%d of %d leaders survived a drill of %s", r.count(Survived), all, r.Outage)}
	for _, part := range []struct {
		count int
		words string
	}{{r.count(Lost), "lost"}, {r.count(Inconclusive), "inconclusive"}, {all - r.count(Survived, Lost, Inconclusive), "not drilled"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.words))
		}
	}
	return strings.Join(parts, "; ")
}

// View returns the report as people read it.
func (r *Report) View() report.Drill {
	v := report.Drill{Headline: r.headline(), Cluster: r.Cluster, Namespace: r.namespace, At: r.At, Outage: time.Duration(r.Outage), Notes: r.Notes}
	for _, result := range r.Drills {
		v.Rows = append(v.Rows, report.DrillRow{
			Namespace: result.Namespace, Name: result.Name, Outcome: string(result.Outcome), Message: result.Message, Silence: result.Silence,
		})
	}
	for _, s := range r.NotDrilled {
		row := report.DrillRow{Namespace: s.Namespace, Name: s.Name, Outcome: string(s.Verdict), Message: s.Reason, IsSpared: true}
		if s.IsOutside {
			row.Outcome = "Outside"
		}
		v.Rows = append(v.Rows, row)
	}
	return v
}
