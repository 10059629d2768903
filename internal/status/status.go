// Package status compares the running Pods of a snapshot with its policies, and says what a previewed policy would change.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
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
	workload.Workload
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
	// Warnings say what is doubtful or harmful about the timers, and what the timers really guarantee. They are not findings.
	Warnings []string `json:"warnings,omitempty"`

	// UnsafeRestart is set if a new Pod could lead beside one that runs now, and says what to do. `rollout` leaves such a
	// workload alone.
	UnsafeRestart string `json:"unsafeRestart,omitempty"`

	// ownLease is the lease that the program has by default. It is known only if the policy gives it no timers.
	ownLease time.Duration
}

// IsBehind reports whether a restart would give the container the policy's timers.
func (s State) IsBehind() bool {
	return s == Stale || s == Missed
}

// Candidate is a workload that is not opted in, and would get timers if it were.
type Candidate struct {
	workload.Workload
	Containers []string `json:"containers"`
	// Command opts the workload in. It may be empty where there is advice.
	Command string `json:"command"`
	// Advice is set if kubectl annotate is not enough, or would not last.
	Advice string `json:"advice,omitempty"`
}

// Status compares the opted-in workloads with the policies. It is the output of `leasetune status -o json`.
type Status struct {
	Rows []*Row `json:"workloads"`
	// Candidates are set only with `--discover`.
	Candidates []Candidate `json:"discovered,omitempty"`
	// Changes are set only in a preview.
	Changes []Change `json:"changes,omitempty"`
	// NodeClaims are the Karpenter NodeClaims that wait for their nodes.
	NodeClaims []nodeclaim.Wait `json:"nodeClaims,omitempty"`
	// UncoveredLeases counts the Leases held by Pods that have no row. Audit lists those Leases.
	UncoveredLeases int `json:"uncoveredLeases"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`

	Policies kube.Policies `json:"-"`
	// Restarting are the workloads whose restart by rollout has yet to succeed.
	Restarting []workload.Workload `json:"-"`

	snapshot *snapshot.Snapshot
	// labels holds the labels of each Deployment, StatefulSet and DaemonSet. For any other workload with a row, it
	// holds the labels of one of the workload's Pods.
	labels map[workload.Workload]labels.Set
}

// IsClean reports whether every container is Current or loses nothing by its skip, and no Lease disagrees.
func (s *Status) IsClean() bool {
	return !slices.ContainsFunc(s.Rows, func(r *Row) bool {
		return r.State.IsBehind() || r.IsFinding() || r.UnsafeRestart != "" || (r.Lease != nil && r.Lease.Disagrees)
	})
}

// New compares the Pods and the workloads of a snapshot with its policies.
func New(s *snapshot.Snapshot) *Status {
	b := statusBuilder{
		Status:    &Status{Rows: []*Row{}, NodeClaims: s.NodeClaims, Policies: s.Policies, snapshot: s, labels: map[workload.Workload]labels.Set{}},
		rows:      map[rowKey]*Row{},
		values:    map[string]timers.Values{},
		labelSets: map[string]labels.Set{},
	}
	for _, replicas := range s.Replicas {
		b.addPods(replicas.Workload, replicas.Pod(), replicas.Count)
	}
	for w, owner := range s.Owners {
		if !owner.HasPods {
			b.addTemplate(w, &owner.Owner)
		}
		b.labels[w] = owner.Meta.Labels
		if owner.IsRestarting {
			b.Restarting = append(b.Restarting, w)
		}
	}
	b.showLeases()
	slices.SortFunc(b.Rows, func(a, b *Row) int {
		return cmp.Or(workload.Compare(a.Workload, b.Workload), cmp.Compare(a.Container, b.Container))
	})
	slices.SortFunc(b.Restarting, workload.Compare)
	b.Notes = b.notes()
	if s.IsPreview {
		b.Changes = changesOf(b.Rows)
	}
	return b.Status
}

// notes says what could not be looked at, and why the webhook misses the Pods of a namespace that the policy lists.
func (s *Status) notes() []string {
	var missed []string
	for _, r := range s.Rows {
		if r.State.IsBehind() && s.Policies.OptIn(r.Namespace) == policy.ByPolicy {
			missed = append(missed, r.Namespace)
		}
	}
	notes := s.snapshot.Notes()
	if missed != nil {
		const unchecked = "Whether the webhook is called for the namespaces that the policy lists was not checked"
		notes = s.snapshot.AppendWhyMissed(snapshot.AppendRefusal(notes, unchecked, s.snapshot.Forbidden[snapshot.Reach]), missed)
	}
	return snapshot.AppendRefusal(notes, "NodeClaims are left out", s.snapshot.Forbidden[snapshot.NodeClaims])
}

type rowKey struct {
	workload.Workload
	container string
}

// statusBuilder builds a Status row by row.
type statusBuilder struct {
	*Status
	rows map[rowKey]*Row
	// Most rows have the same few timers and labels, and a map for each would be half of the memory of a large status.
	values    map[string]timers.Values
	labelSets map[string]labels.Set
}

// shared returns the first map that was equal to this one. Neither may be modified afterwards.
func shared[M ~map[K]V, K comparable, V any](seen map[string]M, m M) M {
	if len(m) == 0 {
		return m
	}
	key := fmt.Sprintf("%#v", m)
	if seen[key] == nil {
		seen[key] = m
	}
	return seen[key]
}

func (b *statusBuilder) ensureRow(w workload.Workload, in inject.Inspection, c inject.InspectedContainer) *Row {
	key := rowKey{w, c.Name}
	if b.rows[key] == nil {
		b.rows[key] = &Row{Workload: w, Container: c.Name, Profile: in.Profile, Source: in.Source, Rule: in.Rule, Wanted: shared(b.values, c.Wanted)}
		b.Rows = append(b.Rows, b.rows[key])
	}
	r := b.rows[key]
	r.UnsafeRestart = cmp.Or(r.UnsafeRestart, c.UnsafeRestart)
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

func (b *statusBuilder) addPods(w workload.Workload, pod *corev1.Pod, count int) {
	in := b.snapshot.Inspect(w, pod)
	for _, c := range in.Containers {
		r := b.ensureRow(w, in, c)
		state := StateOf(in, c)
		b.labels[w] = shared(b.labelSets, pod.Labels)
		r.Pods += count
		if state == Current {
			r.CurrentPods += count
		}
		if slices.Index(States(), state) > slices.Index(States(), r.State) {
			r.State, r.Skip = state, c.Skip
			r.Wanted, r.Running = shared(b.values, c.Wanted), shared(b.values, c.Running)
			if c.Wanted == nil {
				r.ownLease = defaultLease(b.snapshot, pod, c.Name)
			}
		}
	}
}

// addTemplate adds the rows of a workload that has no Pods, by inspecting its Pod template.
func (b *statusBuilder) addTemplate(w workload.Workload, owner *inject.Owner) {
	in := inject.Inspect(&corev1.Pod{Spec: owner.Template.Spec}, owner, b.Policies.For(w.Namespace))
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
