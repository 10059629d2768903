// Package inject plans what to change in a Pod or a workload, and says why where it changes nothing.
package inject

import (
	"fmt"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
)

// Plan is what to do to an object, and what to tell whoever sent it.
type Plan struct {
	// Patch applies to the object's JSON. It is empty for an object that is already as planned.
	Patch []jsonpatch.Operation
	// Warnings has a line for each skip, and for whatever else may not be as its author meant.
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

// Namespace is what a Pod's namespace contributes to its plan.
type Namespace struct {
	Policies policy.View
	// OptedIn is set where the namespace is labelled leasetune.io/inject=enabled.
	OptedIn bool
	// Profile is the one that the label gives to Pods that name none, and that no rule matches. Empty stands for default.
	Profile string
}

// PlanPod plans the timers and the status of a Pod that is being created. It does not modify the Pod.
func PlanPod(pod *corev1.Pod, ns Namespace) Plan {
	if isMirror(pod) {
		return Plan{}
	}
	return decide(pod, ns).plan(pod)
}

// PlanFailure plans for a Pod on which PlanPod panicked: it stays as it came, but says so if it asked for timers.
func PlanFailure(pod *corev1.Pod) Plan {
	if in, skip := readOptIn(pod.Annotations, Namespace{}); in == nil && skip == nil || isMirror(pod) {
		return Plan{}
	}
	return outcome{status: &status{Skip: reason.Skipf(reason.InternalError,
		"leasetune failed on this Pod; report it as a bug, with the webhook's log")}}.plan(pod)
}

// isMirror is true of the API server's copy of a static Pod. A change to it would only misreport what runs.
func isMirror(pod *corev1.Pod) bool {
	_, ok := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return ok
}
