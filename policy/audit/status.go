package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/kube"
	"github.com/leasetune/leasetune/policy/nodeclaim"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// State is how a container stands to the policy. docs/status.md explains each.
type State string

// The states.
const (
	Current State = "Current"
	Stale   State = "Stale"
	Missed  State = "Missed"
	Skipped State = "Skipped"
)

// States returns them from the best to the worst.
func States() []State {
	return []State{Current, Stale, Missed, Skipped}
}

// Row is one container of a workload, over all its Pods. Where they differ, it shows the worst.
type Row struct {
	Workload
	// Container is empty for a skip of the whole Pod.
	Container string `json:"container,omitempty"`
	Profile   string `json:"profile,omitempty"`
	Source    string `json:"source,omitempty"`
	// Rule is the place of the rule that chooses the profile, counting from 1.
	Rule    int           `json:"rule,omitempty"`
	Wanted  timers.Values `json:"wanted,omitempty"`
	Running timers.Values `json:"running,omitempty"`
	State   State         `json:"state"`
	*reason.Skip
	Pods        int    `json:"pods"`
	CurrentPods int    `json:"currentPods"`
	Lease       *Lease `json:"lease,omitempty"`
	// Warnings are no finding. They say what is doubtful or harmful about the timers, and what those really buy.
	Warnings []string `json:"warnings,omitempty"`
}

// IsBehind reports whether a restart would bring the container in line.
func (s State) IsBehind() bool {
	return s == Stale || s == Missed
}

// Candidate is a workload that is not opted in, and would get timers if it were.
type Candidate struct {
	Workload
	Containers []string `json:"containers"`
	// Command opts it in. It may be empty where Advice is set, which is where kubectl annotate would not last.
	Command string `json:"command"`
	Advice  string `json:"advice,omitempty"`
}

// Status is how the opted-in workloads stand to the policies.
type Status struct {
	Rows       []*Row      `json:"workloads"`
	Candidates []Candidate `json:"discovered,omitempty"`
	// Changes are there only in a preview.
	Changes []Change `json:"changes,omitempty"`
	// NodeClaims are Karpenter's that wait for their nodes, once ReadNodeClaims has been called.
	NodeClaims []nodeclaim.Wait `json:"nodeClaims,omitempty"`
	// UncoveredLeases counts the Leases of Pods that no row stands for. Audit lists them.
	UncoveredLeases int `json:"uncoveredLeases"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`

	Policies Policies `json:"-"`
	// Restarting are the workloads whose restart by rollout has yet to succeed.
	Restarting []Workload `json:"-"`

	scan *scan
	// labels has those of each Deployment, StatefulSet and DaemonSet. Any other workload that has a row has its Pod's.
	labels map[Workload]labels.Set
}

// IsClean reports whether every container is Current, and no Lease disagrees.
func (s *Status) IsClean() bool {
	return !slices.ContainsFunc(s.Rows, func(r *Row) bool { return r.State != Current || r.Lease != nil && r.Lease.Disagrees })
}

// Status reads the cluster. It makes a request for each page of a list, and none for a Pod.
func (c Cluster) Status(ctx context.Context, discover bool) (*Status, error) {
	return (&scan{Cluster: c}).status(ctx, discover)
}

// ReadNodeClaims fills in NodeClaims. Without the right to list them, it adds a note.
func (s *Status) ReadNodeClaims(ctx context.Context) (err error) {
	s.NodeClaims, err = kube.Cluster(s.scan.Cluster).WaitingClaims(ctx, s.scan.policies)
	if kube.LacksPermission(err) {
		s.Notes = append(s.Notes, "NodeClaims are left out: "+err.Error())
		return nil
	}
	return err
}

// status runs the scan.
func (s *scan) status(ctx context.Context, discover bool) (*Status, error) {
	t := tally{Status: &Status{Rows: []*Row{}, scan: s, labels: map[Workload]labels.Set{}}, rows: map[rowKey]*Row{}, hasTimers: map[Workload]bool{}}
	hasPods := map[Workload]bool{}
	s.visit = func(w Workload, pod *corev1.Pod) {
		if pod.DeletionTimestamp != nil {
			return
		}
		hasPods[w] = true
		t.addPod(w, pod)
		if discover && w.Kind == StaticPod {
			t.consider(w, pod, nil)
		}
	}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	t.Policies, t.Notes = s.policies, s.notes
	for w, owner := range s.owners.byName {
		if !hasPods[w] {
			t.addTemplate(w, owner.Owner)
		}
		if discover && !t.hasTimers[w] {
			t.consider(w, &corev1.Pod{Spec: owner.Template.Spec}, owner.Owner)
		}
		t.labels[w] = owner.labels
		if owner.isRestarting {
			t.Restarting = append(t.Restarting, w)
		}
	}
	t.showLeases()
	slices.SortFunc(t.Rows, func(a, b *Row) int { return cmp.Or(a.compare(b.Workload), cmp.Compare(a.Container, b.Container)) })
	slices.SortFunc(t.Candidates, func(a, b Candidate) int { return a.compare(b.Workload) })
	slices.SortFunc(t.Restarting, Workload.compare)
	if s.Preview != nil {
		t.Changes = changesOf(t.Rows)
	}
	return t.Status, nil
}

type rowKey struct {
	Workload
	container string
}

// tally builds a Status from one Pod at a time.
type tally struct {
	*Status
	rows map[rowKey]*Row
	// hasTimers has the workloads with a Current container. Another webhook may be what opts their Pods in.
	hasTimers map[Workload]bool
}

func (t *tally) row(w Workload, in inject.Inspection, c inject.InspectedContainer) *Row {
	key := rowKey{w, c.Name}
	if t.rows[key] == nil {
		t.rows[key] = &Row{Workload: w, Container: c.Name, Profile: in.Profile, Source: in.Source, Rule: in.Rule, Wanted: c.Wanted}
		t.Rows = append(t.Rows, t.rows[key])
	}
	r := t.rows[key]
	for _, warning := range c.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	return r
}

// StateOf returns that of one container of an inspected Pod.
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

func (t *tally) addPod(w Workload, pod *corev1.Pod) {
	in := t.scan.inspect(w, pod)
	for _, c := range in.Containers {
		r, state := t.row(w, in, c), StateOf(in, c)
		t.labels[w] = pod.Labels
		r.Pods++
		if state == Current {
			r.CurrentPods++
			t.hasTimers[w] = true
		}
		if slices.Index(States(), state) > slices.Index(States(), r.State) {
			r.State, r.Wanted, r.Running, r.Skip = state, c.Wanted, c.Running, c.Skip
		}
	}
}

// addTemplate judges a workload that has no Pods by those that it would make.
func (t *tally) addTemplate(w Workload, owner *inject.Owner) {
	in := inject.Inspect(&corev1.Pod{Spec: owner.Template.Spec}, owner, t.scan.policies.For(w.Namespace))
	for _, c := range in.Containers {
		r := t.row(w, in, c)
		r.Skip, r.State = c.Skip, Current
		if c.Skip != nil {
			r.State = Skipped
		} else if !owner.InStep() {
			r.State = Missed
		}
	}
}

// consider lists what is not opted in or out, if a label on its namespace would give it timers.
func (t *tally) consider(w Workload, pod *corev1.Pod, owner *inject.Owner) {
	ns := t.scan.policies.For(w.Namespace)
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
	advice, commands := adviser{t.scan, w, pod, found.Containers[0]}.optIn(policy.DefaultProfile)
	switch {
	case w.Kind == StaticPod:
		found.Command = "leasetune render --profile " + policy.DefaultProfile + " -f ITS-FILE-ON-THE-NODE"
	case advice == justOptIn:
		found.Command = commands[0]
	default:
		found.Advice, found.Command = advice, strings.Join(commands, " && ")
	}
	t.Candidates = append(t.Candidates, found)
}
