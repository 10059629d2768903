package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/cluster/workload"
	"github.com/leasetune/leasetune/policy/nodeclaim"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// State says whether a container has the timers that the policy gives it. docs/status.md explains each.
type State string

// The states.
const (
	Current State = "Current"
	Stale   State = "Stale"
	Missed  State = "Missed"
	Skipped State = "Skipped"
)

// States returns all states, from the best to the worst.
func States() []State {
	return []State{Current, Stale, Missed, Skipped}
}

// Row describes one container of a workload, over all the workload's Pods. If the Pods differ, the row shows the worst
// state.
type Row struct {
	Workload
	// Container is empty if the whole Pod is skipped.
	Container string `json:"container,omitempty"`
	Profile   string `json:"profile,omitempty"`
	Source    string `json:"source,omitempty"`
	// Rule is the position of the rule that chooses the profile, counting from 1.
	Rule    int           `json:"rule,omitempty"`
	Wanted  timers.Values `json:"wanted,omitempty"`
	Running timers.Values `json:"running,omitempty"`
	State   State         `json:"state"`
	*reason.Skip
	Pods        int    `json:"pods"`
	CurrentPods int    `json:"currentPods"`
	Lease       *Lease `json:"lease,omitempty"`
	// Warnings say what is doubtful or harmful about the timers, and what the timers really guarantee. They do not
	// affect IsClean.
	Warnings []string `json:"warnings,omitempty"`

	// ownLease is the lease that the program has by default. It is known only in a preview that takes its timers away.
	ownLease time.Duration
}

// IsBehind reports whether a restart would give the container the policy's timers.
func (s State) IsBehind() bool {
	return s == Stale || s == Missed
}

// Candidate is a workload that is not opted in, and would get timers if it were.
type Candidate struct {
	Workload
	Containers []string `json:"containers"`
	// Command opts the workload in. Advice is set if kubectl annotate would not last, and Command may then be empty.
	Command string `json:"command"`
	Advice  string `json:"advice,omitempty"`
}

// Status compares the opted-in workloads with the policies.
type Status struct {
	Rows       []*Row      `json:"workloads"`
	Candidates []Candidate `json:"discovered,omitempty"`
	// Changes are set only in a preview.
	Changes []Change `json:"changes,omitempty"`
	// NodeClaims are the Karpenter NodeClaims that wait for their nodes. ReadNodeClaims fills them in.
	NodeClaims []nodeclaim.Wait `json:"nodeClaims,omitempty"`
	// UncoveredLeases counts the Leases held by Pods that have no row. Audit lists those Leases.
	UncoveredLeases int `json:"uncoveredLeases"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`

	Policies Policies `json:"-"`
	// Restarting are the workloads whose restart by rollout has yet to succeed.
	Restarting []Workload `json:"-"`

	scan *scan
	// labels holds the labels of each Deployment, StatefulSet and DaemonSet. For any other workload with a row, it
	// holds the labels of one of the workload's Pods.
	labels map[Workload]labels.Set
}

// IsClean reports whether every container is Current, and no Lease disagrees.
func (s *Status) IsClean() bool {
	return !slices.ContainsFunc(s.Rows, func(r *Row) bool { return r.State != Current || (r.Lease != nil && r.Lease.Disagrees) })
}

// Status reads the cluster. It makes one request for each page of a list, and no request for an individual Pod.
func (c Cluster) Status(ctx context.Context, discover bool) (*Status, error) {
	return (&scan{Cluster: c}).status(ctx, discover)
}

// ReadNodeClaims fills in NodeClaims. Without permission to list NodeClaims, it adds a note instead.
func (s *Status) ReadNodeClaims(ctx context.Context) (err error) {
	s.NodeClaims, err = kube.Cluster(s.scan.Cluster).WaitingClaims(ctx, s.scan.policies)
	if kube.LacksPermission(err) {
		s.Notes = append(s.Notes, "NodeClaims are left out: "+err.Error())
		return nil
	}
	return err
}

// status runs the scan, and builds a Status from the Pods and workloads that the scan reads.
func (s *scan) status(ctx context.Context, discover bool) (*Status, error) {
	b := statusBuilder{
		Status:    &Status{Rows: []*Row{}, scan: s, labels: map[Workload]labels.Set{}},
		rows:      map[rowKey]*Row{},
		hasTimers: map[Workload]bool{},
	}
	hasPods := map[Workload]bool{}
	s.visit = func(w Workload, pod *corev1.Pod) {
		if pod.DeletionTimestamp != nil {
			return
		}
		hasPods[w] = true
		b.addPod(w, pod)
		if discover && w.Kind == StaticPod {
			b.addCandidate(w, pod, nil)
		}
	}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	b.Policies, b.Notes = s.policies, s.notes
	for w, owner := range s.owners.byName {
		if !hasPods[w] {
			b.addTemplate(w, owner.Owner)
		}
		if discover && !b.hasTimers[w] {
			b.addCandidate(w, &corev1.Pod{Spec: owner.Template.Spec}, owner.Owner)
		}
		b.labels[w] = owner.labels
		if owner.isRestarting {
			b.Restarting = append(b.Restarting, w)
		}
	}
	b.showLeases()
	slices.SortFunc(b.Rows, func(a, b *Row) int {
		return cmp.Or(workload.Compare(a.Workload, b.Workload), cmp.Compare(a.Container, b.Container))
	})
	slices.SortFunc(b.Candidates, func(a, b Candidate) int { return workload.Compare(a.Workload, b.Workload) })
	slices.SortFunc(b.Restarting, workload.Compare)
	if s.Preview != nil {
		b.Changes = changesOf(b.Rows)
	}
	return b.Status, nil
}

type rowKey struct {
	Workload
	container string
}

// statusBuilder builds a Status from one Pod at a time.
type statusBuilder struct {
	*Status
	rows map[rowKey]*Row
	// hasTimers has the workloads with a Current container. Another webhook may be what opts their Pods in.
	hasTimers map[Workload]bool
}

func (b *statusBuilder) ensureRow(w Workload, in inject.Inspection, c inject.InspectedContainer) *Row {
	key := rowKey{w, c.Name}
	if b.rows[key] == nil {
		b.rows[key] = &Row{Workload: w, Container: c.Name, Profile: in.Profile, Source: in.Source, Rule: in.Rule, Wanted: c.Wanted}
		b.Rows = append(b.Rows, b.rows[key])
	}
	r := b.rows[key]
	for _, warning := range c.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	return r
}

// StateOf returns the state of one container of an inspected Pod.
func StateOf(in inject.Inspection, c inject.InspectedContainer) State {
	switch {
	case c.Skip != nil:
		return Skipped
	case c.Current:
		return Current
	case in.Admitted:
		return Stale
	}
	return Missed
}

func (b *statusBuilder) addPod(w Workload, pod *corev1.Pod) {
	in := b.scan.inspect(w, pod)
	for _, c := range in.Containers {
		r := b.ensureRow(w, in, c)
		state := StateOf(in, c)
		b.labels[w] = pod.Labels
		r.Pods++
		if state == Current {
			r.CurrentPods++
			b.hasTimers[w] = true
		}
		if slices.Index(States(), state) > slices.Index(States(), r.State) {
			r.State, r.Skip = state, c.Skip
			r.Wanted, r.Running = c.Wanted, c.Running
			if b.scan.Preview != nil && c.Wanted == nil {
				r.ownLease = b.scan.defaultLease(pod, c.Name)
			}
		}
	}
}

// addTemplate adds the rows of a workload that has no Pods, by inspecting its Pod template.
func (b *statusBuilder) addTemplate(w Workload, owner *inject.Owner) {
	in := inject.Inspect(&corev1.Pod{Spec: owner.Template.Spec}, owner, b.scan.policies.For(w.Namespace))
	for _, c := range in.Containers {
		r := b.ensureRow(w, in, c)
		r.Skip, r.State = c.Skip, Current
		if c.Skip != nil {
			r.State = Skipped
		} else if !owner.InStep() {
			r.State = Missed
		}
	}
}

// addCandidate lists a workload that is neither opted in nor out, if a label on its namespace would give it timers.
func (b *statusBuilder) addCandidate(w Workload, pod *corev1.Pod, owner *inject.Owner) {
	ns := b.scan.policies.For(w.Namespace)
	if inject.Inspect(pod, owner, ns).Containers != nil {
		return
	}
	ns.OptedIn = true
	found := Candidate{Workload: w}
	for _, c := range inject.Inspect(pod, owner, ns).Containers {
		if c.Skip == nil {
			found.Containers = append(found.Containers, c.Name)
		}
	}
	if found.Containers == nil {
		return
	}
	advice, commands := adviser{scan: b.scan, workload: w, pod: pod, container: found.Containers[0]}.optIn(policy.DefaultProfile)
	switch {
	case w.Kind == StaticPod:
		found.Command = "leasetune render --profile " + policy.DefaultProfile + " -f ITS-FILE-ON-THE-NODE"
	case advice == justOptIn:
		found.Command = commands[0]
	default:
		found.Advice, found.Command = advice, strings.Join(commands, " && ")
	}
	b.Candidates = append(b.Candidates, found)
}
