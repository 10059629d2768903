// Package inject plans what to change in a Pod or a workload, and says why where it changes nothing.
package inject

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

// Plan is what to do to an object, and what to tell whoever sent it.
type Plan struct {
	// Patch applies to the object's JSON. It is empty for an object that is already as planned.
	Patch []jsonpatch.Operation
	// Warnings has a line for each skip, and for anything else that the object's author may not have intended.
	Warnings []string
	// Skips are the Pod, or the containers, that go without timers.
	Skips []Skip
}

// Skip is a reason for which a container goes without timers, or the whole Pod if Container is empty.
type Skip struct {
	Container string
	reason.Skip
}

// String returns the skip as one line.
func (s Skip) String() string {
	if s.Container == "" {
		return fmt.Sprintf("no timers are set (%s): %s", s.Reason, s.Message)
	}
	return fmt.Sprintf("container %s gets no timers (%s): %s", text.Quote(s.Container), s.Reason, s.Message)
}

// Findings returns the skips that leave something to mend.
func (p Plan) Findings() []Skip {
	return slices.DeleteFunc(slices.Clone(p.Skips), func(s Skip) bool { return !s.IsFinding() })
}

// Namespace is what a Pod's namespace contributes to its plan.
type Namespace struct {
	Policies policy.View
	// OptedIn is set where the namespace's label or the cluster's policy opts its Pods in.
	OptedIn bool
	// Profile is the profile that the namespace gives to Pods that name none and match no rule. If empty, it is "default".
	Profile string
}

// NewNamespace describes a namespace by the policies that apply to it, and its label.
func NewNamespace(policies policy.View, label policy.Label) Namespace {
	return Namespace{Policies: policies, OptedIn: policies.OptIn(label) != policy.NotOptedIn}
}

// PlanPod plans the timers and the status of a Pod that is being created. It does not modify the Pod.
func PlanPod(pod *corev1.Pod, ns Namespace) Plan {
	if isMirror(pod) {
		return Plan{}
	}
	return decideAtAdmission(pod, ns).plan(pod)
}

// PlanFailure is the plan for a Pod on which PlanPod panicked. The Pod gets no timers. If its annotations asked for
// timers, it gets a status and a warning that report the failure.
func PlanFailure(pod *corev1.Pod) Plan {
	in, skip := readOptIn(pod.Annotations, Namespace{})
	askedForTimers := in != nil || skip != nil
	if !askedForTimers || isMirror(pod) {
		return Plan{}
	}
	failure := reason.Skipf(reason.InternalError, "leasetune failed on this Pod; report it as a bug, with the webhook's log")
	return outcome{status: &status{Skip: failure}}.plan(pod)
}

const daemonSet = "DaemonSet"

// isOfDaemonSet also reports true for the custom resources of that name.
func isOfDaemonSet(meta *metav1.ObjectMeta) bool {
	return slices.ContainsFunc(meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == daemonSet })
}

// isMirror reports whether the Pod is the mirror of a static Pod. Patching a mirror Pod would not change what the kubelet runs.
func isMirror(pod *corev1.Pod) bool {
	_, ok := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return ok
}
