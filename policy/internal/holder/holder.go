// Package holder works out which container holds a Lease, and how sure that is.
//
// A Lease names its holder only by a string of the program's own choosing. So a Matcher first collects the claims that
// Pods have on each Lease (claims.go). Then it chooses a Pod or a workload among them (pod.go), and a container in
// that (container.go). Wherever the evidence fits two, it chooses neither.
package holder

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/election"
)

// Certainty says how much is known of a Lease's holder.
type Certainty string

const (
	// OfContainer means that it is this container of this Pod.
	OfContainer Certainty = "Container"
	// OfPod means that it is in this Pod, but which container is not known.
	OfPod Certainty = "Pod"
	// OfWorkload means that it is this workload's, but which Pod is not known, or that Pod is gone.
	OfWorkload Certainty = "Workload"
	// OfNothing means that no workload is known to hold it.
	OfNothing Certainty = "None"
)

// Holder is what is known of who holds a Lease.
type Holder struct {
	Certainty Certainty
	// Pod is nil for OfNothing. For OfWorkload it is only an example of the workload's Pods.
	Pod *Pod
	// Container is set for OfContainer, and for OfWorkload where it is known.
	Container string
	// IsInferred is set where nothing speaks for the Container, but that each other one has a Lease of its own.
	IsInferred bool
	// Likely is a guess, where Container is empty: the only recognized container that has no Lease of its own.
	Likely string
	// IsGone is set for OfWorkload where the record was written by a Pod that no longer exists, or was released.
	IsGone bool
	// IsAmbiguous is set for OfNothing where one of several workloads must be the holder.
	IsAmbiguous bool
	// IsNoElection is set for a Lease that a Pod took for another purpose, as a lock of its init container.
	IsNoElection bool
}

// Pod is what tying needs to know of a Pod. It has none of its containers' arguments or variables.
type Pod struct {
	Namespace, Name string
	// Workload is any text that is the same for the Pods of one workload, and for no others.
	Workload string

	generateName string
	// hostname is what the Pod's programs see, unless it is on the host's network.
	hostname, node string
	onHostNetwork  bool
	// hasUniqueName is set where the name has a random part, so that no other Pod has it, or has had it.
	hasUniqueName bool
	ofReplicaSet  bool
	isStatic      bool
	// created is zero for the mirror of a static Pod, which may be younger than the Pod's programs.
	created time.Time
	// The init containers that are no sidecars ran between these times. Both are zero if none has ended.
	initBegan, initEnded time.Time
	containers           []container
}

// container is one that keeps running.
type container struct {
	name string
	// program is the name of the dialect that describes it, if any does.
	program string
	election.Facts
}

func (c container) isRecognized() bool {
	return c.program != ""
}

// maxHostname is the length at which the kubelet cuts a Pod's name.
const maxHostname = 63

// Describe takes from a Pod, and from the programs in it, what a Matcher needs.
func Describe(pod *corev1.Pod, workload string, programs []inject.Program) *Pod {
	owner := metav1.GetControllerOfNoCopy(pod)
	p := &Pod{
		Namespace: pod.Namespace, Name: pod.Name, Workload: workload,
		generateName:  pod.GenerateName,
		hostname:      cmp.Or(pod.Spec.Hostname, strings.TrimRight(pod.Name[:min(len(pod.Name), maxHostname)], "-.")),
		node:          pod.Spec.NodeName,
		onHostNetwork: pod.Spec.HostNetwork,
		hasUniqueName: pod.GenerateName != "" && (owner == nil || owner.Kind != "StatefulSet") && pod.Labels[appsv1.StatefulSetPodNameLabel] == "",
		ofReplicaSet:  owner != nil && owner.Kind == "ReplicaSet",
	}
	_, p.isStatic = pod.Annotations[corev1.MirrorPodAnnotationKey]
	if !p.isStatic {
		p.created = pod.CreationTimestamp.Time
	}
	keepsRunning := map[string]bool{}
	for _, program := range programs {
		keepsRunning[program.Container.Name] = true
		c := container{name: program.Container.Name}
		if program.Entry != nil {
			c.program, c.Facts = program.Entry.Name(), program.Entry.Election()
		}
		p.containers = append(p.containers, c)
	}
	for _, status := range pod.Status.InitContainerStatuses {
		ran := status.State.Terminated
		if ran == nil || keepsRunning[status.Name] {
			continue
		}
		// They run in the order of the list.
		p.initBegan, p.initEnded = cmp.Or(p.initBegan, ran.StartedAt.Time), ran.FinishedAt.Time
	}
	return p
}

// LongRunningStatuses returns the statuses of a Pod's containers and native sidecars, and of no other init container.
func LongRunningStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	statuses := slices.Clip(pod.Status.ContainerStatuses)
	for _, status := range pod.Status.InitContainerStatuses {
		if slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == status.Name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		}) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// IsElection reports whether a Lease looks like that of a leader election. Those of nodes and of API servers are
// heartbeats, and so are those with no duration. One that nobody has ever held says nothing yet.
func IsElection(lease *coordinationv1.Lease) bool {
	_, isAPIServers := lease.Labels["apiserver.kubernetes.io/identity"]
	wasHeld := IdentityOf(lease) != "" || lease.Spec.HolderIdentity != nil && lease.Spec.RenewTime != nil
	return lease.Namespace != corev1.NamespaceNodeLease && !isAPIServers && lease.Spec.LeaseDurationSeconds != nil && wasHeld
}

// IsCoordinated reports whether the API server chooses the holder of a Lease, and not the candidates themselves.
func IsCoordinated(lease *coordinationv1.Lease) bool {
	return lease.Spec.Strategy != nil && *lease.Spec.Strategy != "" || lease.Spec.PreferredHolder != nil && *lease.Spec.PreferredHolder != ""
}

// IdentityOf returns the holderIdentity, which is empty for a Lease that was released.
func IdentityOf(lease *coordinationv1.Lease) string {
	if lease.Spec.HolderIdentity == nil {
		return ""
	}
	return *lease.Spec.HolderIdentity
}

// DurationOf returns the duration of a Lease for which IsElection holds.
func DurationOf(lease *coordinationv1.Lease) time.Duration {
	return time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second
}

// HasRunOut reports whether a Lease was released, or has not been renewed within its duration.
func HasRunOut(lease *coordinationv1.Lease, now time.Time) bool {
	renewed := lease.Spec.RenewTime
	return IdentityOf(lease) == "" || renewed != nil && now.After(renewed.Add(DurationOf(lease)))
}
