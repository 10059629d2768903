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

// pod is what is kept of a Pod. It has none of its annotations, arguments or variables, and never changes.
type pod struct {
	metav1.PartialObjectMetadata
	described *holder.Pod
	node      string
	// serviceAccount is empty for a static Pod, which has none.
	serviceAccount string
	// asksAlone and asksIfLabelled say whether it is opted in, without and with its namespace's label.
	asksAlone, asksIfLabelled bool
	containers                []container
	// hasEnded is set where the kubelet has reported that every container has ended, and that none will start again.
	hasEnded bool
	// seemsEnded is set where anything says that it or one of its containers has ended, on whoever's word.
	seemsEnded bool
}

// container is one that keeps running. Its times are by the clock of the Pod's node, and cut to seconds.
type container struct {
	name string
	// lastRun is the latest whose end the kubelet has seen. It is nil if there is none.
	lastRun *run
	// liveSince is the earliest time at which a process that still lives can have started. It is zero if that is not known.
	// A status may be late, so a container that has terminated may be running again by now.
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
		described: holder.Describe(whole, whole.Name, programs),
		node:      whole.Spec.NodeName,
		asksAlone: inject.IsOptedIn(whole.Annotations, false), asksIfLabelled: inject.IsOptedIn(whole.Annotations, true),
		hasEnded: hasEnded(whole), seemsEnded: isFinal(whole),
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
			p.containers, p.hasEnded = append(p.containers, container{name: name}), false
			continue
		}
		p.containers = append(p.containers, describeContainer(statuses[i]))
		p.seemsEnded = p.seemsEnded || statuses[i].State.Terminated != nil || statuses[i].LastTerminationState.Terminated != nil
	}
	return p
}

func describeContainer(status corev1.ContainerStatus) container {
	c := container{name: status.Name}
	end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	if end != nil && !wasSeen(end) {
		return c
	}
	if end != nil {
		c.lastRun, c.liveSince = &run{end.StartedAt.Time, end.FinishedAt.Time}, end.FinishedAt.Time
	}
	if running := status.State.Running; running != nil && running.StartedAt.After(c.liveSince) {
		c.liveSince = running.StartedAt.Time
	}
	return c
}

// wasSeen is false where the kubelet or the runtime has only lost track of a container, and calls it terminated.
func wasSeen(end *corev1.ContainerStateTerminated) bool {
	return end != nil && !end.FinishedAt.IsZero() && end.Reason != "ContainerStatusUnknown" && end.Reason != "Unknown"
}

func isFinal(whole *corev1.Pod) bool {
	return whole.Status.Phase == corev1.PodSucceeded || whole.Status.Phase == corev1.PodFailed
}

// hasEnded does not take the garbage collector's word, which fails the Pods of a node that it cannot see.
func hasEnded(whole *corev1.Pod) bool {
	isCollected := slices.ContainsFunc(whole.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Reason == "DeletionByPodGC"
	})
	statuses := slices.Concat(whole.Status.ContainerStatuses, whole.Status.InitContainerStatuses, whole.Status.EphemeralContainerStatuses)
	mayLive := slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return !wasSeen(s.State.Terminated) })
	return isFinal(whole) && !isCollected && !mayLive
}
