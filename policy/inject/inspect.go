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
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// Owner is a Deployment, StatefulSet or DaemonSet, whose annotations decide what its Pods are to have.
type Owner struct {
	Meta     *metav1.ObjectMeta
	Template *corev1.PodTemplateSpec
}

// InStep reports whether the template has inherited the workload's annotations. It has not where they were written
// while the webhook was down.
func (o Owner) InStep() bool {
	return podOf(o.Meta, o.Template).Annotations[inheritedKey] == o.Template.Annotations[inheritedKey]
}

// AsAdmitted is for a Pod that was made from the owner's present template. Any annotation of leasetune's that it had at
// admission beside the template's came from another webhook, which will give it to the next Pod too.
// So this returns the owner with those annotations on its template.
func (o Owner) AsAdmitted(pod *corev1.Pod) *Owner {
	recorded := readStatus(pod.Annotations)
	profile, hasProfile := pod.Annotations[ProfileKey]
	profile = text.Clean(profile)
	// A profile that the status does not know of was written on the Pod later, by hand.
	if hasProfile && profile != policy.NoProfile && text.Clip(profile) != recorded.Profile {
		return &o
	}
	own := pick(pod.Annotations, optInKeys)
	if len(own) == 0 {
		return &o
	}
	template := *o.Template
	template.Annotations = map[string]string{}
	maps.Copy(template.Annotations, o.Template.Annotations)
	maps.Copy(template.Annotations, own)
	return &Owner{Meta: o.Meta, Template: &template}
}

// Inspection compares a Pod with what it would be given today.
type Inspection struct {
	Profile, Source string
	// Rule is the place of the rule that chooses the profile, counting from 1. It is 0 where none does.
	Rule int
	// Admitted is set where the Pod has a status, and so has met the webhook.
	Admitted bool
	// Containers is empty for a Pod that is none of leasetune's business. A skip of the whole Pod has no name.
	Containers []InspectedContainer
}

// InspectedContainer is one that is to have timers, is skipped, or has timers that it is no longer to have.
type InspectedContainer struct {
	Name            string
	Wanted, Running timers.Values
	Skip            *reason.Skip
	// Current is set where the container's spec has the wanted timers, and no others that a new one would lack.
	Current     bool
	LeasePrefix string
	// Warnings are those of a new Pod's status. For a skipped container, they say if it still has timers of leasetune's.
	Warnings []string
}

// Inspect plans a Pod that exists as if it were new. With an owner, which may be nil, the owner's annotations count and
// not the Pod's own, which may be older. It modifies no argument.
func Inspect(pod *corev1.Pod, owner *Owner, ns Namespace) Inspection {
	asNew := pod
	if owner != nil {
		asNew = podOf(owner.Meta, owner.Template)
		asNew.Spec = pod.Spec
		// Its controller, or another webhook, gives each Pod labels beside the template's.
		asNew.Labels = labels.Merge(pod.Labels, owner.Template.Labels)
		// The Pod's images may have been rewritten, and only its own status knows what they were.
		asNew.Annotations[statusKey] = pod.Annotations[statusKey]
	}
	var in Inspection
	_, in.Admitted = pod.Annotations[statusKey]
	recorded := readStatus(pod.Annotations)
	o := decideFor(asNew, ns, true)
	if o.status != nil {
		in.Profile, in.Source, in.Rule = o.status.Profile, o.status.Source, o.status.Rule
		if o.status.Skip != nil {
			in.Containers = []InspectedContainer{{Skip: o.status.Skip}}
		}
		for _, c := range o.status.Containers {
			in.Containers = append(in.Containers, o.inspect(c, recorded, owner))
		}
	}
	if o.status == nil || o.status.Skip == nil {
		in.addLeftovers(pod, recorded, owner, ns.Policies.Dialects())
	}
	return in
}

// inspect compares one container of the outcome's status with the Pod.
func (o outcome) inspect(c containerStatus, recorded recordedStatus, owner *Owner) InspectedContainer {
	var v verdict
	if i := slices.IndexFunc(o.containers, func(plan containerPlan) bool { return plan.status.Name == c.Name }); i >= 0 {
		v = o.containers[i].verdict
	}
	if c.Skip == nil {
		inspected := compare(v.Container, v.dialect, c.Timers, owner)
		inspected.Warnings = c.Warnings
		return inspected
	}
	// This stays a skip, and does not count as behind: a new catalog must not make the controller restart anything.
	skipped := InspectedContainer{Name: c.Name, Skip: c.Skip}
	if v.dialect != nil && recorded.gaveTimersTo(c.Name) {
		skipped.Running = v.dialect.Read(v.Container)
		skipped.Warnings = []string{"it still runs with timers that leasetune gave it earlier; delete its Pods, one at a time, to give it its own again"}
	}
	return skipped
}

func compare(c *corev1.Container, d *dialect.Dialect, wanted timers.Values, owner *Owner) InspectedContainer {
	running := d.Read(c)
	// A timer that is not wanted is as it should be if the template has it too, or if there is no telling.
	expected := maps.Clone(running)
	if owner != nil {
		for _, t := range longRunning(&owner.Template.Spec) {
			if t.Name == c.Name {
				own := d.Read(t.Container)
				maps.DeleteFunc(expected, func(name timers.Name, d time.Duration) bool { return own[name] != d })
			}
		}
	}
	maps.Copy(expected, wanted)
	return InspectedContainer{Name: c.Name, Wanted: wanted, Running: running, Current: maps.Equal(running, expected), LeasePrefix: d.LeasePrefix()}
}

// addLeftovers adds the containers that were patched, and would not be now. The status only says where to look.
func (in *Inspection) addLeftovers(pod *corev1.Pod, recorded recordedStatus, owner *Owner, dialects *dialect.Set) {
	all := longRunning(&pod.Spec)
	for _, was := range recorded.Containers {
		i := slices.IndexFunc(all, func(t target) bool { return t.Name == was.Name })
		if i < 0 || was.Dialect == "" || slices.ContainsFunc(in.Containers, func(c InspectedContainer) bool { return c.Name == was.Name }) {
			continue
		}
		original := *all[i].Container
		original.Image = cmp.Or(recorded.Images[was.Name], original.Image)
		d, _ := dialects.ByImage(&original)
		if d == nil || d.Speaks() != was.Dialect {
			d, _ = dialects.Named(was.Dialect)
		}
		c := InspectedContainer{Name: was.Name}
		if d != nil {
			c = compare(all[i].Container, d, nil, owner)
		}
		if d == nil || len(c.Running) > 0 && (owner == nil || !c.Current) {
			c.Current = false
			in.Containers = append(in.Containers, c)
		}
	}
}
