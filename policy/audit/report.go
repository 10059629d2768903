package audit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/leasetune/leasetune/policy/internal/cluster/snapshot"
	"github.com/leasetune/leasetune/policy/timers"
)

// Election is one Lease, with its holder and the verdict on it.
type Election struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Holder is the Lease's holderIdentity, which is empty once the Lease is released.
	Holder          string  `json:"holder"`
	DurationSeconds int32   `json:"durationSeconds"`
	Verdict         Verdict `json:"verdict"`
	// IsOutside is set if the Lease belongs to something other than the audited Pods. Such a Lease is left out of the
	// counts by verdict.
	IsOutside bool `json:"outside,omitempty"`

	// Each of these fields is set only if it is known. Program is the name of a dialect.
	Workload  *Workload `json:"workload,omitempty"`
	Pod       string    `json:"pod,omitempty"`
	Container string    `json:"container,omitempty"`
	Program   string    `json:"program,omitempty"`

	// Timers, Survives and Takeover are absent where only the Lease's duration is known.
	Timers     timers.Values   `json:"timers,omitempty"`
	TimersFrom TimersSource    `json:"timersFrom,omitempty"`
	Survives   *timers.Seconds `json:"survivesSeconds,omitempty"`
	Takeover   *timers.Seconds `json:"takeoverSeconds,omitempty"`

	// Handover is set if the handover component would release the Lease. TakeoverWithHandover is set too if the timers
	// are known.
	Handover             HandoverScope   `json:"handover,omitempty"`
	TakeoverWithHandover *timers.Seconds `json:"takeoverWithHandoverSeconds,omitempty"`

	// Restarts counts the container's restarts over all Pods of the workload. If the container is unknown, it counts
	// the restarts of all containers.
	Restarts int32 `json:"restarts"`
	Fix      *Fix  `json:"fix,omitempty"`

	// lastFailed is when the container last exited in a way that a lost Lease could explain. It is zero if it never did.
	lastFailed time.Time
}

// Summary counts the Leases by verdict. Leases that are held from outside the audited Pods are counted separately.
type Summary struct {
	Need timers.Seconds `json:"needSeconds"`
	// Leaders counts the Leases with any verdict but Abandoned.
	Leaders  int             `json:"leaders"`
	Verdicts map[Verdict]int `json:"verdicts"`
	// Fixable counts the exposed leaders to which leasetune can give timers that survive.
	Fixable int `json:"fixable"`
	Outside int `json:"outside"`
}

// String returns the summary as the line with which a report ends.
func (s Summary) String() string {
	line := fmt.Sprintf("%d of %d leaders survive a %s outage", s.Verdicts[Survives], s.Leaders, s.Need)
	if s.Fixable > 0 {
		line += fmt.Sprintf("; %d more can with leasetune", s.Fixable)
	}
	return line
}

// Report says which leaders survive an outage of the API server.
type Report struct {
	At        time.Time   `json:"time"`
	Elections []*Election `json:"leases"`
	Summary   Summary     `json:"summary"`
	// Incidents are sorted with the latest first.
	Incidents []Incident `json:"incidents,omitempty"`
	// Changes are set only in a preview. The verdicts then describe what runs now, while the fixes follow the previewed
	// policies.
	Changes []Change `json:"changes,omitempty"`
	// Recommendation is set if a long Lease would not be released by the handover component.
	Recommendation string `json:"recommendation,omitempty"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`
}

// IsClean reports whether no Pod's Lease is Exposed or Leaderless.
func (r *Report) IsClean() bool {
	return r.Summary.Verdicts[Exposed]+r.Summary.Verdicts[Leaderless] == 0
}

// Audit judges the Leases that were read for the status. It makes no request, so it does not know whether the handover
// component runs.
func (s *Status) Audit(outage time.Duration) *Report {
	return reportOf(s.snapshot, outage)
}

// reportOf judges every election of a snapshot against an outage.
func reportOf(s *snapshot.Snapshot, outage time.Duration) *Report {
	a := auditor{Snapshot: s, outage: outage}
	r := &Report{
		At: s.At.UTC().Truncate(time.Second), Elections: []*Election{}, Notes: notesOf(s),
		Summary: Summary{Need: timers.Seconds(outage), Verdicts: map[Verdict]int{}},
	}
	for _, verdict := range Verdicts() {
		r.Summary.Verdicts[verdict] = 0
	}
	withoutHandover := 0
	for _, l := range s.Leases {
		e := a.judge(l)
		if a.describeHandover(e, l) {
			withoutHandover++
		}
		r.Elections = append(r.Elections, e)
		r.Summary.add(e)
	}
	slices.SortFunc(r.Elections, worstFirst)
	r.Recommendation = a.recommendHandover(withoutHandover)
	r.Incidents = incidentsAmong(r.Elections)
	return r
}

func (s *Summary) add(e *Election) {
	if e.IsOutside {
		s.Outside++
		return
	}
	s.Verdicts[e.Verdict]++
	if e.Verdict != Abandoned {
		s.Leaders++
	}
	if e.Fix != nil && e.Fix.Kind.givesTimers() {
		s.Fixable++
	}
}

func worstFirst(a, b *Election) int {
	rank := func(e *Election) int {
		if e.IsOutside {
			return len(Verdicts()) + slices.Index(Verdicts(), e.Verdict)
		}
		return slices.Index(Verdicts(), e.Verdict)
	}
	survivesAtMost := func(e *Election) time.Duration {
		if e.Survives != nil {
			return time.Duration(*e.Survives)
		}
		return time.Duration(e.DurationSeconds) * time.Second
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(survivesAtMost(a), survivesAtMost(b)), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
