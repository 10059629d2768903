package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// Election is one Lease, with its holder and the verdict on it.
type Election struct {
	Namespace string `json:"namespace"`
	// Name is the Lease's name.
	Name string `json:"name"`
	// Lock is configmaps or endpoints if the election is recorded in such an object, and not in a Lease.
	Lock election.Lock `json:"lock,omitempty"`
	// Holder is the Lease's holderIdentity, which is empty once the Lease is released.
	Holder string `json:"holder"`
	// DurationSeconds is the duration that the Lease records.
	DurationSeconds int32   `json:"durationSeconds"`
	Verdict         Verdict `json:"verdict"`
	// VerdictWithPlan is the verdict after the plan and a rollout. It is absent if there is no plan.
	VerdictWithPlan Verdict `json:"verdictWithPlan,omitempty"`
	// PreviewedVerdict is set only in a preview. It is the verdict after a rollout under the previewed policies.
	PreviewedVerdict Verdict `json:"previewedVerdict,omitempty"`
	// IsOutside is set if the Lease belongs to something other than the audited Pods. Such a Lease is left out of the
	// counts by verdict.
	IsOutside bool `json:"outside,omitempty"`

	// Workload is the holder's workload. It, the Pod, the container and the program are set only if they are known.
	Workload  *workload.Workload `json:"workload,omitempty"`
	Pod       string             `json:"pod,omitempty"`
	Container string             `json:"container,omitempty"`
	// Claimants are set if the holder is ambiguous. They are the first five workloads that could hold the Lease.
	Claimants []workload.Workload `json:"claimants,omitempty"`
	// Program is the name of a dialect.
	Program string `json:"program,omitempty"`
	// PriorityLevel is the level of API Priority and Fairness in which its ServiceAccount renews the Lease.
	PriorityLevel string `json:"priorityLevel,omitempty"`
	// OnLoss is what the program does when it loses its election: exits, rejoins or idles.
	OnLoss election.Loss `json:"onLoss,omitempty"`

	// Timers are the leader's, and are absent where only the Lease's duration is known.
	Timers     timers.Values `json:"timers,omitempty"`
	TimersFrom TimersSource  `json:"timersFrom,omitempty"`
	// Survives is the longest outage that the leader is sure to survive. Each figure is absent where it cannot be promised.
	Survives *timers.Seconds `json:"survivesSeconds,omitempty"`
	// OutlivesDeadConnection says whether the leader outlives a connection that dies in silence. It is absent unless the leader's
	// timers are known, and it elects with client-go.
	OutlivesDeadConnection *bool `json:"outlivesDeadConnection,omitempty"`
	// Takeover is the longest that a standby takes to lead after a crash.
	Takeover *timers.Seconds `json:"takeoverSeconds,omitempty"`
	// ExceedsFailover is the `failover` that the policy states for the leader, if its takeover can be longer than that.
	ExceedsFailover *timers.Seconds `json:"exceedsFailoverSeconds,omitempty"`
	// Margin is negative if a leader that is cut off may still lead after a standby has taken over. It counts a release that hangs.
	Margin *timers.Seconds `json:"marginSeconds,omitempty"`
	// IsOverlapAssumed is set if the margin is negative only because the program may release its Lease, which is not known.
	IsOverlapAssumed bool `json:"overlapAssumed,omitempty"`
	// SurvivesUnder is an outage that the leader does not survive. It stands in for `survivesSeconds` while the Lease is held.
	SurvivesUnder *timers.Seconds `json:"survivesUnderSeconds,omitempty"`

	// Handover is set if the handover component would release the Lease.
	Handover HandoverScope `json:"handover,omitempty"`
	// TakeoverWithHandover is the longest takeover with that component. It is set if the timers are known too.
	TakeoverWithHandover *timers.Seconds `json:"takeoverWithHandoverSeconds,omitempty"`

	// Restarts counts the container's restarts over all Pods of the workload. If the container is unknown, it counts
	// the restarts of all containers.
	Restarts int32 `json:"restarts"`
	// Fix is set for a Lease that is Exposed or Leaderless.
	Fix *Fix `json:"fix,omitempty"`

	// lastFailed is when the container last exited in a way that a lost Lease could explain. It is zero if it never did.
	lastFailed time.Time
}

// Summary counts the Leases by verdict. Leases that are held from outside the audited Pods are counted separately.
type Summary struct {
	// Need is the length of the outage.
	Need timers.Seconds `json:"needSeconds"`
	// Hanging is set if the outage is a dark path, on which nothing is ever answered.
	Hanging bool `json:"hanging"`
	// Leaders counts the Leases with any verdict but Abandoned.
	Leaders  int             `json:"leaders"`
	Verdicts map[Verdict]int `json:"verdicts"`
	// Fixable counts the exposed leaders to which leasetune can give timers that survive.
	Fixable int `json:"fixable"`
	// Outside counts the Leases that are held from outside the audited Pods.
	Outside int `json:"outside"`
	// SurviveWithPlan counts the leaders that would survive after the plan and a rollout.
	SurviveWithPlan int `json:"surviveWithPlan"`
	// ExposedIfHanging counts the leaders that would be exposed if the outage were a dark path.
	ExposedIfHanging int `json:"exposedIfHanging"`
}

// String returns the summary as the line with which a report starts.
func (s Summary) String() string {
	line := fmt.Sprintf("%d of %d leaders survive a %s outage", s.Verdicts[Survives], s.Leaders, s.Need)
	if s.Hanging {
		line += " at its worst, in which nothing that they send is ever answered"
	}
	if n := s.Verdicts[Rejoins]; n > 0 {
		line += fmt.Sprintf("; %d more can rejoin after it", n)
	}
	if s.Fixable > 0 {
		line += fmt.Sprintf("; %d more can survive with leasetune", s.Fixable)
	}
	return line
}

// Report says which leaders survive an outage of the API server. It is the output of `leasetune audit -o json`.
type Report struct {
	Cluster kube.Name `json:"cluster"`
	// At is when the cluster was read.
	At        time.Time   `json:"time"`
	Elections []*Election `json:"leases"`
	Summary   Summary     `json:"summary"`
	Hazards   []Hazard    `json:"hazards"`
	// Outages are those that the controller has recorded, the newest first. They are absent if the cluster has no record. With -n,
	// they have only the leaders of that namespace.
	Outages []outages.Outage `json:"outages,omitzero"`
	// Incidents are guesses at outages, for a cluster that has no record. The latest is first.
	Incidents []Incident `json:"incidents,omitempty"`
	// Changes are set only in a preview. The verdicts then describe what runs now, while the fixes follow the previewed
	// policies.
	Changes []status.Change `json:"changes,omitempty"`
	// Recommendation is set if a long Lease would not be released by the handover component.
	Recommendation string `json:"recommendation,omitempty"`
	// PlanCommands apply the plan, and restart the workloads. They are absent if the plan helps no leader.
	PlanCommands []string `json:"planCommands,omitempty"`
	// PlanIntroduction has the sentences that lead up to the PlanCommands, without the last one's colon.
	PlanIntroduction string `json:"-"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`

	plan *plan
}

// IsClean reports whether no Pod's Lease is Exposed or Leaderless.
func (r *Report) IsClean() bool {
	return r.Summary.Verdicts[Exposed]+r.Summary.Verdicts[Leaderless] == 0
}

// New judges every election of a snapshot against an outage. In a preview it also says what the previewed policies would change.
func New(s *snapshot.Snapshot, outage Outage) *Report {
	r := reportOf(s, outage)
	if s.IsPreview {
		r.Changes = status.New(s).Changes
		for _, l := range r.plan.leaders {
			l.PreviewedVerdict = r.plan.verdictAfterRollout(l, s.Policies)
		}
	}
	return r
}

// reportOf judges what runs now.
func reportOf(s *snapshot.Snapshot, outage Outage) *Report {
	a := newAuditor(s, outage)
	r := &Report{
		Cluster: s.Cluster, At: s.At.UTC().Truncate(time.Second), Elections: []*Election{}, Notes: s.Notes(),
		Summary: Summary{Need: timers.Seconds(a.outage.Length), Hanging: outage.Hangs, Verdicts: map[Verdict]int{}},
	}
	for _, verdict := range Verdicts() {
		r.Summary.Verdicts[verdict] = 0
	}
	var leaders []*leader
	// A Pod has one profile, so a workload's remedy is the longest that any of its leaders needs.
	remedies := map[workload.Workload]*remedy{}
	for _, l := range s.Leases {
		e := a.judge(l)
		a.diagnose(e)
		leaders = append(leaders, e)
		if e.remedy != nil && (remedies[*e.Workload] == nil || e.remedy.asksMoreThan(remedies[*e.Workload])) {
			remedies[*e.Workload] = e.remedy
		}
	}
	r.plan = a.planFor(leaders, remedies)
	if errors.Is(r.plan.err, errInvalidDraft) {
		r.Notes = append(r.Notes, "There is no plan, since "+r.plan.err.Error())
	}
	r.Notes = s.AppendWhyMissed(r.Notes, r.plan.unreached)
	withoutHandover, isNoted := 0, map[string]bool{"": true}
	for _, e := range leaders {
		r.plan.finishFix(e)
		if a.describeHandover(e) {
			withoutHandover++
		}
		if !isNoted[e.note] {
			r.Notes, isNoted[e.note] = append(r.Notes, e.note), true
		}
		r.Elections = append(r.Elections, e.Election)
		r.count(e)
	}
	slices.SortFunc(r.Elections, worstFirst)
	r.Hazards = a.hazardsOf(leaders)
	r.PlanIntroduction, r.PlanCommands = r.plan.steps()
	r.Recommendation = a.recommendHandover(withoutHandover)
	if s.Outages == nil {
		r.Incidents = incidentsAmong(r.Elections)
	} else {
		r.addOutages(s)
	}
	return r
}

func (r *Report) count(e *leader) {
	s, p := &r.Summary, r.plan
	if e.IsOutside {
		s.Outside++
		return
	}
	s.Verdicts[e.Verdict]++
	if e.Verdict != Abandoned {
		s.Leaders++
	}
	isOnlyHoped := e.remedy != nil && p.outage.verdictOn(e.remedy.program.Election, e.remedy.running) != Survives
	if e.Fix != nil && e.Fix.Kind.givesTimers() && !isOnlyHoped {
		s.Fixable++
	}
	if p.err == nil {
		e.VerdictWithPlan = p.verdictAfterRollout(e, p.edited)
	}
	if e.VerdictWithPlan == Survives {
		s.SurviveWithPlan++
	}
	hanging := Outage{Length: p.outage.Length, Hangs: true}
	if !e.lease.HasRunOut && hanging.verdictOnProgram(e.program, e.timers) == Exposed {
		s.ExposedIfHanging++
	}
}

// lossRanks sort the programs that never lead again first, then those that exit, and last those that only pause.
var lossRanks = map[election.Loss]int{election.Idles: -1, election.Rejoins: 1}

func worstFirst(a, b *Election) int {
	rank := func(e *Election) int {
		if e.IsOutside {
			return len(Verdicts()) + rankOf(e.Verdict)
		}
		return rankOf(e.Verdict)
	}
	survivesAtMost := func(e *Election) timers.Seconds {
		return *cmp.Or(e.Survives, e.SurvivesUnder, new(timers.Seconds))
	}
	return cmp.Or(
		cmp.Compare(rank(a), rank(b)), cmp.Compare(lossRanks[a.OnLoss], lossRanks[b.OnLoss]), cmp.Compare(survivesAtMost(a), survivesAtMost(b)),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
