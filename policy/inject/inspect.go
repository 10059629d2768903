package inject

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// Owner is a Deployment, StatefulSet or DaemonSet, whose annotations decide what its Pods are to have.
type Owner struct {
	Meta     *metav1.ObjectMeta
	Template *corev1.PodTemplateSpec
	// IsDaemonSet is set if the owner has a Pod on every node.
	IsDaemonSet bool
}

// InStep reports whether the template has inherited the workload's current annotations. It is false if they were
// written while the webhook was down.
func (o Owner) InStep() bool {
	return podOf(o).Annotations[inheritedKey] == o.Template.Annotations[inheritedKey]
}

// AsAdmitted returns the owner with the Pod's opt-in annotations added to its template. The Pod must have been created
// from the owner's current template. If the Pod was admitted with opt-in annotations that the template lacks, another
// webhook added them, and will add them to the next Pod too.
func (o Owner) AsAdmitted(pod *corev1.Pod) *Owner {
	recorded := readStatus(pod.Annotations)
	profile, hasProfile := pod.Annotations[ProfileKey]
	profile = text.Clean(profile)
	// A profile that the status does not record was written on the Pod after admission, so the next Pod will not have it.
	isWrittenLater := hasProfile && profile != policy.NoProfile && text.Clip(profile) != recorded.Profile
	own := pick(pod.Annotations, optInKeys)
	if isWrittenLater || len(own) == 0 {
		return &o
	}
	template := *o.Template
	template.Annotations = labels.Merge(o.Template.Annotations, own)
	o.Template = &template
	return &o
}

// Inspection compares a Pod with what it would be given today.
type Inspection struct {
	Profile, Source string
	// Rule is the position of the rule that chooses the profile, counting from 1. It is 0 if no rule does.
	Rule int
	// Admitted is set where the Pod has the annotation leasetune.io/status, which shows that the webhook admitted it.
	Admitted bool
	// Containers is empty for a Pod that leasetune has nothing to do for. A skip of the whole Pod is an item with no name.
	Containers []InspectedContainer
}

// InspectedContainer is a container that should have timers, is skipped, or still has timers that it should no longer have.
type InspectedContainer struct {
	Name            string
	Wanted, Running timers.Values
	Skip            *reason.Skip
	// Current is set where the container's spec has the wanted timers, and no other timers that a new Pod would lack.
	Current bool
	// AddsOverlap is set if the wanted timers let two leaders overlap for longer than the program's own.
	AddsOverlap bool
	// UnsafeRestart is set if a new Pod could lead beside this one, and says what to do in place of a rolling restart.
	UnsafeRestart string
	// Warnings are what the status of a new Pod would say. For a skipped container, they say whether it still runs with
	// timers that leasetune set.
	Warnings []string
}

// Inspect plans an existing Pod as if it were new. If owner is not nil, the owner's annotations are used instead of
// the Pod's own, which may be older. It modifies no argument.
func Inspect(pod *corev1.Pod, owner *Owner, ns Namespace) Inspection {
	asNew := pod
	if owner != nil {
		asNew = podOf(*owner)
		asNew.Spec = pod.Spec
		// The Pod's controller, or another webhook, adds labels that the template does not have.
		asNew.Labels = labels.Merge(pod.Labels, owner.Template.Labels)
		// The Pod's images may have been rewritten, and only its own status knows what they were.
		asNew.Annotations[statusKey] = pod.Annotations[statusKey]
	}
	var in Inspection
	_, in.Admitted = pod.Annotations[statusKey]
	h := history{recordedStatus: readStatus(pod.Annotations), exists: true}
	if owner != nil {
		h.template = &owner.Template.Spec
	}
	o := decideWithHistory(h, asNew, ns)
	if o.status != nil {
		in.Profile, in.Source, in.Rule = o.status.Profile, o.status.Source, o.status.Rule
		if o.status.Skip != nil {
			in.Containers = []InspectedContainer{{Skip: o.status.Skip}}
		}
		for _, c := range o.status.Containers {
			in.Containers = append(in.Containers, o.inspect(c))
		}
	}
	if o.status == nil || o.status.Skip == nil {
		in.addLeftovers(pod, h, ns.Policies.Dialects())
	}
	return in
}

// inspect compares one container of the outcome's status with the Pod.
func (o outcome) inspect(c containerStatus) InspectedContainer {
	var plan containerPlan
	if i := slices.IndexFunc(o.containers, func(plan containerPlan) bool { return plan.status.Name == c.Name }); i >= 0 {
		plan = o.containers[i]
	}
	r := plan.recognition
	switch isOnlyDeadConnection := r.recorded.hasOnlyDeadConnection(); {
	case plan.electionSkip != nil && r.recorded.wasChanged() && !isOnlyDeadConnection:
		// A restart for deadConnection would take its other timers away.
		c.Skip = plan.electionSkip
	case c.Skip != nil && isOnlyDeadConnection && r.hasOurDeadConnection() && r.electingEntry() != nil:
		// The profile no longer has deadConnection, and a restart would only take that away.
		return InspectedContainer{Name: c.Name, Running: timers.Values{timers.DeadConnection: dialect.DeadConnectionIn(r.Container)}}
	}
	if c.Skip == nil {
		inspected := r.compareTimers(plan.choice)
		inspected.Warnings, inspected.AddsOverlap = c.Warnings, plan.choice.addsOverlap
		inspected.warnOfMix(r)
		return inspected
	}
	// A skipped container is reported as skipped and never as stale, even if it still has timers from leasetune.
	// Otherwise a new catalog could make the controller restart workloads.
	skipped := InspectedContainer{Name: c.Name, Skip: c.Skip}
	r.dialect = cmp.Or(r.dialect, r.entry)
	if r.dialect != nil && r.recorded.wasChanged() {
		skipped.Running = r.dialect.Read(r.Container)
		if skipped.warnOfMix(r); skipped.UnsafeRestart == "" {
			skipped.Warnings = []string{"it still runs with timers that leasetune gave it earlier; delete its Pods, one at a time, to give it its own again"}
		}
	}
	return skipped
}

// compareTimers compares the timers in a container's spec with those that were chosen for it.
func (r recognition) compareTimers(wanted choice) InspectedContainer {
	running := r.dialect.Read(r.Container)
	// A timer that the profile does not set is expected to stay if the owner's template has the same value,
	// or if there is no template to compare with.
	expected := maps.Clone(running)
	if r.template != nil {
		inTemplate := r.dialect.Read(r.template)
		maps.DeleteFunc(expected, func(name timers.Name, value time.Duration) bool { return inTemplate[name] != value })
	}
	maps.Copy(expected, wanted.timers)
	if inSpec := dialect.DeadConnectionIn(r.Container); inSpec != 0 && (r.hasOurDeadConnection() || wanted.timers.Has(timers.DeadConnection)) {
		running[timers.DeadConnection] = inSpec
	}
	if wanted.keepsOwn {
		// The program's defaults supply what its spec leaves out.
		maps.Copy(running, wanted.timers.OnlyTriple())
	}
	return InspectedContainer{Name: r.Name, Wanted: wanted.timers, Running: running, Current: maps.Equal(running, expected)}
}

// addLeftovers adds the containers that were given timers at admission, and would not be given any now. The recorded
// status only says which containers to check. Their timers are read from the Pod's spec.
func (in *Inspection) addLeftovers(pod *corev1.Pod, h history, dialects *dialect.Set) {
	if len(h.Containers) == 0 {
		return
	}
	for _, t := range longRunning(&pod.Spec) {
		t = h.addTo(t)
		if !t.recorded.wasChanged() || slices.ContainsFunc(in.Containers, func(c InspectedContainer) bool { return c.Name == t.Name }) {
			continue
		}
		t.Container = new(*t.Container)
		t.Image = cmp.Or(h.Images[t.Name], t.Image)
		r := recognition{target: t, entry: dialects.Program(t.Container)}
		r.dialect, _ = dialects.ByImage(t.Container)
		if r.dialect == nil || r.dialect.Speaks() != t.recorded.Dialect {
			r.dialect, _ = dialects.Named(t.recorded.Dialect)
		}
		if r.dialect == nil {
			// Without the dialect the timers cannot be read, so the container is assumed to have them still.
			in.Containers = append(in.Containers, InspectedContainer{Name: t.Name})
			continue
		}
		c := r.compareTimers(choice{})
		matchesTemplate := h.template != nil && c.Current
		if len(c.Running) > 0 && !matchesTemplate {
			c.Current = false
			c.warnOfMix(r)
			in.Containers = append(in.Containers, c)
		}
	}
}
