package release

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// PodState holds the parts of a Pod that the rules need. It has no annotations, arguments or environment variables, and is
// never modified.
type PodState struct {
	metav1.PartialObjectMetadata
	Node string
	// HasEnded is set if the kubelet has reported that every container has terminated, and that none will start again.
	HasEnded bool
	// SeemsEnded is set on any sign that the Pod or one of its containers has terminated. Unlike HasEnded, it is not
	// proof.
	SeemsEnded bool

	holderPod *holder.PodFacts
	// serviceAccount has no name for a static Pod, which has no ServiceAccount.
	serviceAccount types.NamespacedName
	// isOptedInByAnnotation says whether the Pod is opted in if its namespace is not, and isOptedInIfLabelled says
	// whether the Pod is opted in if its namespace has the label.
	isOptedInByAnnotation, isOptedInIfLabelled bool
	hasTimersFromLeasetune                     bool
	containers                                 []container
	// mayRunInitOrEphemeral is set while an init container or an ephemeral container may be running. Such a container
	// has the Pod's hostname and ServiceAccount too.
	mayRunInitOrEphemeral bool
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
	// latestEnd is the latest termination in any version of the Pod's status, and previousEnd is the termination
	// before that.
	latestEnd, previousEnd reportedEnd
}

// reportedEnd is a termination, and when the first report of it arrived by the watcher's clock.
type reportedEnd struct {
	finished, reportedAt time.Time
}

type run struct {
	started, finished time.Time
}

// Describe takes from a Pod, and from the programs in it, what the rules need.
func Describe(pod *corev1.Pod, programs []inject.Program) *PodState {
	p := &PodState{
		Node:                   pod.Spec.NodeName,
		HasEnded:               hasEnded(pod),
		SeemsEnded:             hasTerminalPhase(pod),
		holderPod:              holder.Describe(pod, pod.Name, programs),
		isOptedInByAnnotation:  inject.IsOptedIn(pod.Annotations, false),
		isOptedInIfLabelled:    inject.IsOptedIn(pod.Annotations, true),
		hasTimersFromLeasetune: slices.ContainsFunc(programs, inject.Program.HasTimersFromLeasetune),
	}
	p.Namespace, p.Name, p.UID, p.ResourceVersion = pod.Namespace, pod.Name, pod.UID, pod.ResourceVersion
	if !workload.IsStatic(pod) {
		p.serviceAccount = types.NamespacedName{Namespace: pod.Namespace, Name: cmp.Or(pod.Spec.ServiceAccountName, "default")}
	}
	statuses := holder.LongRunningStatuses(pod)
	for _, program := range programs {
		status, hasStatus := statusOf(statuses, program.Container.Name)
		p.containers = append(p.containers, describeContainer(status))
		if !hasStatus {
			// With no status for this container, nothing proves that it has terminated.
			p.HasEnded = false
		}
		if status.State.Terminated != nil || status.LastTerminationState.Terminated != nil {
			p.SeemsEnded = true
		}
	}
	for _, status := range pod.Status.InitContainerStatuses {
		if _, isSidecar := statusOf(statuses, status.Name); !isSidecar && status.State.Terminated == nil {
			p.mayRunInitOrEphemeral = true
		}
	}
	for _, c := range pod.Spec.EphemeralContainers {
		if status, _ := statusOf(pod.Status.EphemeralContainerStatuses, c.Name); !isConfirmedExit(status.State.Terminated) {
			p.mayRunInitOrEphemeral = true
		}
	}
	return p
}

// statusOf returns a container's status. If there is none, it returns false, and a status that has only the name.
func statusOf(statuses []corev1.ContainerStatus, name string) (corev1.ContainerStatus, bool) {
	if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
		return statuses[i], true
	}
	return corev1.ContainerStatus{Name: name}, false
}

func describeContainer(status corev1.ContainerStatus) container {
	c := container{name: status.Name}
	end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	if hasSecondCopy(status) || (end != nil && !isConfirmedExit(end)) {
		return c
	}
	if end != nil {
		c.lastRun = &run{started: end.StartedAt.Time, finished: end.FinishedAt.Time}
		c.liveSince = end.FinishedAt.Time
		if slices.Contains(failedStartReasons, end.Reason) {
			c.lastRun.started = c.lastRun.finished
		}
	}
	if running := status.State.Running; running != nil {
		c.liveSince = running.StartedAt.Time
	}
	return c
}

// hasSecondCopy reports whether an earlier copy of the container still runs. A kubelet whose request to the runtime has
// timed out can start a container twice.
func hasSecondCopy(status corev1.ContainerStatus) bool {
	return status.LastTerminationState.Running != nil
}

// These are the reasons that containerd, CRI-O and cri-dockerd give for a container that has exited, or that failed to
// start. Any other reason comes from a component that has lost track of the container, or has never run the container.
var (
	exitReasons        = []string{"Completed", "Error", "OOMKilled", "seccomp killed"}
	failedStartReasons = []string{"StartError", "ContainerCannotRun"}
)

// isConfirmedExit reports whether a container runtime has seen a container exit. CRI-O gives the code -1 where it has
// seen no exit. A runtime may make up the code 255 too, but that code counts, because klog's Fatal exits with 255.
func isConfirmedExit(end *corev1.ContainerStateTerminated) bool {
	if end == nil || end.FinishedAt.IsZero() || end.ExitCode == -1 {
		return false
	}
	return slices.Contains(exitReasons, end.Reason) || slices.Contains(failedStartReasons, end.Reason)
}

func hasTerminalPhase(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// hasEnded reports whether the kubelet has confirmed that the whole Pod has terminated. The Pod's phase alone is not
// proof, because the Pod garbage collector also fails the Pods of a node that it cannot see.
func hasEnded(pod *corev1.Pod) bool {
	isFailedByPodGC := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Reason == "DeletionByPodGC"
	})
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses, pod.Status.EphemeralContainerStatuses)
	anyMayRun := slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return !isConfirmedExit(s.State.Terminated) || hasSecondCopy(s) })
	return hasTerminalPhase(pod) && !isFailedByPodGC && !anyMayRun
}

// ArrivedAt returns the Pod with the time at which each termination was first reported. This version of the Pod has
// arrived now, and previous is the version before it, or nil. A termination that is reported again keeps its time.
func (p *PodState) ArrivedAt(now time.Time, previous *PodState) *PodState {
	arrived := *p
	arrived.containers = slices.Clone(p.containers)
	for i := range arrived.containers {
		c := &arrived.containers[i]
		if previous != nil {
			// A Pod's containers never change, so they have the same places in each version.
			c.latestEnd, c.previousEnd = previous.containers[i].latestEnd, previous.containers[i].previousEnd
		}
		if c.lastRun != nil && c.lastRun.finished.After(c.latestEnd.finished) {
			c.latestEnd, c.previousEnd = reportedEnd{finished: c.lastRun.finished, reportedAt: now}, c.latestEnd
		}
	}
	return &arrived
}

// LastEndReportedAt returns when the latest termination of any container was first reported. It is zero if none was.
func (p *PodState) LastEndReportedAt() time.Time {
	return lastEndReportedAt(p.containers)
}

func lastEndReportedAt(containers []container) (last time.Time) {
	for _, c := range containers {
		if c.latestEnd.reportedAt.After(last) {
			last = c.latestEnd.reportedAt
		}
	}
	return last
}

// IsOptedIn reports whether the handover acts for the Pod, given how its namespace is opted in. The policy can list every
// namespace at once, so it counts only for a Pod whose timers leasetune has set.
func (p *PodState) IsOptedIn(namespace policy.OptIn) bool {
	if namespace == policy.ByLabel || (namespace == policy.ByPolicy && p.hasTimersFromLeasetune) {
		return p.isOptedInIfLabelled
	}
	return p.isOptedInByAnnotation
}

// Keys returns the names by which a holder identity may refer to the Pod, to be compared with holder.KeysOf.
func (p *PodState) Keys() []string {
	return p.holderPod.Keys()
}

// DeepCopyObject implements runtime.Object, so that an informer can store the Pod.
func (p *PodState) DeepCopyObject() runtime.Object {
	return new(*p)
}
