package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/internal/cluster/holder"
	"github.com/leasetune/leasetune/policy/timers"
)

// Verdict says whether the holder of a Lease would survive an outage. docs/audit.md explains each.
type Verdict string

// The verdicts.
const (
	Leaderless Verdict = "Leaderless"
	Exposed    Verdict = "Exposed"
	Unknown    Verdict = "Unknown"
	Survives   Verdict = "Survives"
	Abandoned  Verdict = "Abandoned"
)

// Verdicts returns all verdicts in the order of a report, the worst first. Abandoned is last, since such a Lease is
// harmless.
func Verdicts() []Verdict {
	return []Verdict{Leaderless, Exposed, Unknown, Survives, Abandoned}
}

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

// Audit reads the cluster, and judges every election against an outage. It only reads, and leasetune need not be
// installed. It fails without permission to list Leases. Any other missing permission adds a note to the report.
func (c Cluster) Audit(ctx context.Context, outage time.Duration) (*Report, error) {
	s := &scan{Cluster: c, isLenient: true}
	changes, err := s.runForAudit(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.readHandover(ctx); err != nil {
		return nil, err
	}
	report := s.report(outage)
	report.Changes = changes
	return report, nil
}

// runForAudit runs the scan. Only for a preview does it also plan every Pod, to find what would change.
func (s *scan) runForAudit(ctx context.Context) ([]Change, error) {
	if s.Preview == nil {
		return nil, s.run(ctx)
	}
	status, err := s.status(ctx, false)
	if err != nil {
		return nil, err
	}
	return status.Changes, nil
}

// Audit judges the Leases that were read for the status. It makes no request, so it does not know whether the handover
// component runs.
func (s *Status) Audit(outage time.Duration) *Report {
	return s.scan.report(outage)
}

func (s *scan) report(outage time.Duration) *Report {
	r := &Report{
		At: s.at.UTC().Truncate(time.Second), Elections: []*Election{}, Notes: s.notes,
		Summary: Summary{Need: timers.Seconds(outage), Verdicts: map[Verdict]int{}},
	}
	for _, verdict := range Verdicts() {
		r.Summary.Verdicts[verdict] = 0
	}
	withoutHandover := 0
	for _, l := range s.leases {
		e := s.judge(l, outage)
		if s.describeHandover(e, l) {
			withoutHandover++
		}
		r.Elections = append(r.Elections, e)
		r.Summary.add(e)
	}
	slices.SortFunc(r.Elections, worstFirst)
	r.Recommendation = s.recommendHandover(withoutHandover)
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

func (s *scan) judge(l tiedLease, outage time.Duration) *Election {
	e := &Election{Namespace: l.Namespace, Name: l.Name, Holder: holder.IdentityOf(l.Lease), DurationSeconds: *l.Spec.LeaseDurationSeconds}
	if l.candidate != nil {
		s.describeHolder(e, l)
	}
	e.IsOutside = s.isOutside(l)
	switch {
	case l.hasRunOut && (l.candidate != nil || l.holder.IsAmbiguous):
		e.Verdict = Leaderless
	case l.hasRunOut && (s.lacksPods || e.IsOutside):
		// Whether any workload is missing its leader depends on Pods that were not read.
		e.Verdict = Unknown
	case l.hasRunOut:
		e.Verdict = Abandoned
	case e.Survives != nil && time.Duration(*e.Survives) >= outage:
		e.Verdict = Survives
	case e.Survives != nil || holder.DurationOf(l.Lease) <= outage:
		e.Verdict = Exposed
	default:
		e.Verdict = Unknown
	}
	e.Fix = s.fixFor(e, l, outage)
	return e
}

// isOutside reports whether a Lease belongs to something other than the Pods that were read.
func (s *scan) isOutside(l tiedLease) bool {
	switch {
	case l.candidate != nil || l.holder.IsAmbiguous:
		return false
	case s.lacksPods:
		return l.isOfTheControlPlane()
	}
	// The controllers of any namespace may keep their Leases in kube-system.
	return !l.hasRunOut || s.Namespace == metav1.NamespaceSystem
}

// describeHolder fills in what is known about the holder of a Lease. The Lease must have a candidate Pod.
func (s *scan) describeHolder(e *Election, l tiedLease) {
	e.Workload = &l.workload
	e.Container = cmp.Or(l.holder.Container, s.confirmLikely(l))
	if l.holder.Certainty != holder.OfWorkload {
		e.Pod = l.pod.Name
	}
	past := s.histories.of(l.group, e.Container)
	e.Restarts, e.lastFailed = past.restarts, past.lastFailed
	program, ok := s.programIn(l.pod, e.Container)
	if !ok || program.Entry == nil {
		return
	}
	e.Program = program.Entry.Name()
	if triple, source := timersOf(program, l); source != "" {
		g := triple.Guarantees()
		e.Timers, e.TimersFrom = triple.Values(), source
		e.Survives, e.Takeover = new(timers.Seconds(g.Outage)), new(timers.Seconds(g.Failover))
	}
}
