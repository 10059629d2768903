package handover

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/holder"
)

// pod holds the parts of a Pod that the handover needs. It has no annotations, arguments or environment variables, and
// is never modified.
type pod struct {
	metav1.PartialObjectMetadata
	described *holder.Pod
	node      string
	// serviceAccount is empty for a static Pod, which has none.
	serviceAccount string
	// isOptedInAlone and isOptedInIfLabelled say whether the Pod is opted in without and with a label on its namespace.
	isOptedInAlone, isOptedInIfLabelled bool
	containers                          []container
	// hasEnded is set if the kubelet has reported that every container has terminated, and that none will start again.
	hasEnded bool
	// seemsEnded is set on any sign that the Pod or one of its containers has terminated. Unlike hasEnded, it is not
	// proof.
	seemsEnded bool
}

// container is a regular container or a native sidecar. Its times come from the clock of the Pod's node, and are
// truncated to seconds.
type container struct {
	name string
	// lastRun is the latest run that the kubelet has seen terminate. It is nil if there is none.
	lastRun *run
	// liveSince is the earliest time at which a process that is still running can have started. It is zero if unknown.
	// A Pod's status may lag, so a container that shows as terminated may already be running again.
	liveSince time.Time
}

type run struct {
	started, finished time.Time
}

// DeepCopyObject implements runtime.Object.
func (p *pod) DeepCopyObject() runtime.Object {
	return new(*p)
}

func describe(whole *corev1.Pod) *pod {
	programs := inject.Programs(whole, dialect.Builtin())
	p := &pod{
		described:           holder.Describe(whole, whole.Name, programs),
		node:                whole.Spec.NodeName,
		isOptedInAlone:      inject.IsOptedIn(whole.Annotations, false),
		isOptedInIfLabelled: inject.IsOptedIn(whole.Annotations, true),
		hasEnded:            hasEnded(whole),
		seemsEnded:          isFinal(whole),
	}
	p.Namespace, p.Name, p.UID, p.ResourceVersion = whole.Namespace, whole.Name, whole.UID, whole.ResourceVersion
	if _, isMirror := whole.Annotations[corev1.MirrorPodAnnotationKey]; !isMirror {
		p.serviceAccount = cmp.Or(whole.Spec.ServiceAccountName, "default")
	}
	statuses := holder.LongRunningStatuses(whole)
	for _, program := range programs {
		name := program.Container.Name
		i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name })
		if i < 0 {
			// With no status for this container, nothing proves that it has terminated.
			p.hasEnded = false
			p.containers = append(p.containers, container{name: name})
			continue
		}
		p.containers = append(p.containers, describeContainer(statuses[i]))
		if statuses[i].State.Terminated != nil || statuses[i].LastTerminationState.Terminated != nil {
			p.seemsEnded = true
		}
	}
	return p
}

func describeContainer(status corev1.ContainerStatus) container {
	c := container{name: status.Name}
	end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	if end != nil && !isConfirmedExit(end) {
		return c
	}
	if end != nil {
		c.lastRun = &run{started: end.StartedAt.Time, finished: end.FinishedAt.Time}
		c.liveSince = end.FinishedAt.Time
	}
	if running := status.State.Running; running != nil && running.StartedAt.After(c.liveSince) {
		c.liveSince = running.StartedAt.Time
	}
	return c
}

// isConfirmedExit reports whether the kubelet really saw a container exit. It is false if the kubelet or the runtime
// only lost track of the container, which is also reported as terminated.
func isConfirmedExit(end *corev1.ContainerStateTerminated) bool {
	return end != nil && !end.FinishedAt.IsZero() && end.Reason != "ContainerStatusUnknown" && end.Reason != "Unknown"
}

func isFinal(whole *corev1.Pod) bool {
	return whole.Status.Phase == corev1.PodSucceeded || whole.Status.Phase == corev1.PodFailed
}

// hasEnded reports whether the kubelet has confirmed that the whole Pod has terminated. The Pod's phase alone is not
// proof, because the Pod garbage collector also fails the Pods of a node that it cannot see.
func hasEnded(whole *corev1.Pod) bool {
	isCollected := slices.ContainsFunc(whole.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Reason == "DeletionByPodGC"
	})
	statuses := slices.Concat(whole.Status.ContainerStatuses, whole.Status.InitContainerStatuses, whole.Status.EphemeralContainerStatuses)
	mayLive := slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return !isConfirmedExit(s.State.Terminated) })
	return isFinal(whole) && !isCollected && !mayLive
}
