// Package holder works out which container holds a Lease, and how certain that answer is.
//
// A Lease names its holder only by holderIdentity, a string of the program's own choosing. So a Matcher first collects
// the claims that Pods have on each Lease (claims.go). Then it chooses a Pod or a workload among the claimants
// (pod.go), and a container in that Pod (container.go). If the evidence fits two candidates, it chooses neither.
// Whoever creates a Pod chooses its name and its hostname, so neither outranks a node's name. And whoever writes a Lease
// chooses the identity, so a Pod of another namespace is believed only if it may write the Lease (foreign.go).
// docs/audit.md has the rules.
package holder

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/kinds"
)

// Certainty says how much is known of a Lease's holder.
type Certainty string

const (
	// OfContainer means that both the holder's Pod and its container are known.
	OfContainer Certainty = "Container"
	// OfPod means that the holder's Pod is known, but its container is not.
	OfPod Certainty = "Pod"
	// OfWorkload means that the holder's workload is known, but its Pod is unknown or gone.
	OfWorkload Certainty = "Workload"
	// OfNothing means that no workload is known to hold the Lease.
	OfNothing Certainty = "None"
)

// Holder is what is known of who holds a Lease.
type Holder struct {
	Certainty Certainty
	// Pod is nil for OfNothing. For OfWorkload, it is just one of the workload's Pods, and need not be the holder.
	Pod *PodFacts
	// Container is set for OfContainer, and for OfWorkload where it is known.
	Container string
	// Likely is a guess that is made if Container is empty. It names the only recognized container that has no Lease of
	// its own.
	Likely string
	// IsGone is set for OfWorkload if the Lease was last written by a Pod that no longer exists, or was released.
	IsGone bool
	// Claimants is set for OfNothing if Pods claim the Lease, and none is known to hold it. It has one Pod of each such workload.
	Claimants []*PodFacts
	// IsUnproven is set if the only claimant is in another namespace, and is not known to be allowed to write the Lease.
	IsUnproven bool
	// IsNoElection is set for a Lease that a Pod took for another purpose, such as a lock held by an init container.
	IsNoElection bool
}

// PodFacts holds the parts of a Pod that a Matcher needs. It has no container arguments or environment variables.
type PodFacts struct {
	Namespace, Name string
	// Workload is any text that is the same for all Pods of one workload, and different for every other Pod.
	Workload string

	generateName string
	// hostname is the hostname that the Pod's programs see, unless the Pod uses the host's network.
	hostname, node string
	// fullHostname is how the hostname starts under setHostnameAsFQDN, up to the cluster's domain. It is otherwise empty.
	fullHostname  string
	onHostNetwork bool
	// hasNodeNameEnv is set if an environment variable gets the node's name from the downward API.
	hasNodeNameEnv bool
	// hasUniqueName is set if the name has a random suffix, so that no other Pod has or has had the same name.
	hasUniqueName       bool
	isOwnedByReplicaSet bool
	isStatic            bool
	// created is zero for the mirror of a static Pod, because the mirror may be younger than the Pod's processes.
	created time.Time
	// The init containers, apart from native sidecars, ran between these times. Both are zero if none has terminated.
	initBegan, initEnded time.Time
	containers           []container
}

// container is a long-running container: a regular container or a native sidecar.
type container struct {
	name string
	// program is the name of the dialect that describes the container. It is empty if no dialect does.
	program string
	election.Facts
}

func (c container) isRecognized() bool {
	return c.program != ""
}

// maxHostname is the length at which the kubelet truncates a Pod's name to make its hostname.
const maxHostname = 63

// Describe takes from a Pod, and from the programs in it, what a Matcher needs.
func Describe(pod *corev1.Pod, workloadKey string, programs []inject.Program) *PodFacts {
	controller := kinds.Named(cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{}).Kind)
	nameIsReused := controller.ReusesPodNames || pod.Labels[appsv1.StatefulSetPodNameLabel] != ""
	p := &PodFacts{
		Namespace: pod.Namespace, Name: pod.Name, Workload: workloadKey,
		generateName:        pod.GenerateName,
		hostname:            cmp.Or(pod.Spec.Hostname, strings.TrimRight(pod.Name[:min(len(pod.Name), maxHostname)], "-.")),
		node:                pod.Spec.NodeName,
		onHostNetwork:       pod.Spec.HostNetwork,
		hasUniqueName:       hasGeneratedName(pod) && !nameIsReused,
		isOwnedByReplicaSet: controller.RevisionOf != "",
		isStatic:            workload.IsStatic(pod),
	}
	if !p.isStatic {
		p.created = pod.CreationTimestamp.Time
	}
	if ptr.Deref(pod.Spec.SetHostnameAsFQDN, false) && pod.Spec.Subdomain != "" {
		p.fullHostname = strings.Join([]string{p.hostname, pod.Spec.Subdomain, pod.Namespace, "svc"}, ".")
	}
	p.hostname = ptr.Deref(pod.Spec.HostnameOverride, p.hostname)
	keepsRunning := map[string]bool{}
	for _, program := range programs {
		keepsRunning[program.Container.Name] = true
		p.hasNodeNameEnv = p.hasNodeNameEnv || slices.ContainsFunc(program.Container.Env, isNodeNameEnv)
		c := container{name: program.Container.Name, Facts: program.Election}
		if program.Entry != nil {
			c.program = program.Entry.Name()
		}
		p.containers = append(p.containers, c)
	}
	for _, status := range pod.Status.InitContainerStatuses {
		ran := status.State.Terminated
		if ran == nil || keepsRunning[status.Name] {
			continue
		}
		// Init containers run in the order of this list.
		p.initBegan = cmp.Or(p.initBegan, ran.StartedAt.Time)
		p.initEnded = ran.FinishedAt.Time
	}
	return p
}

// hasGeneratedName reports whether a Pod's name is its generateName and five characters. A Pod may be given both fields.
func hasGeneratedName(pod *corev1.Pod) bool {
	suffix, hasPrefix := strings.CutPrefix(pod.Name, startOfGeneratedName(pod.GenerateName))
	return pod.GenerateName != "" && hasPrefix && len(suffix) == 5
}

func isNodeNameEnv(variable corev1.EnvVar) bool {
	return variable.ValueFrom != nil && variable.ValueFrom.FieldRef != nil && variable.ValueFrom.FieldRef.FieldPath == "spec.nodeName"
}

// shortNodeName returns the node's name without its domain, which is the hostname of many nodes. It returns "" if the
// name has no domain, as an IP address has none.
func (p *PodFacts) shortNodeName() string {
	short, _, hasDot := strings.Cut(p.node, ".")
	if !hasDot || isIPAddress(p.node) {
		return ""
	}
	return short
}

func isIPAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// LongRunningStatuses returns the statuses of a Pod's containers and native sidecars, and of no other init container.
func LongRunningStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	statuses := slices.Clip(pod.Status.ContainerStatuses)
	for _, status := range pod.Status.InitContainerStatuses {
		isSidecar := slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == status.Name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		})
		if isSidecar {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// IsElection reports whether a Lease looks like it belongs to a leader election. The Leases of nodes and of API servers
// are heartbeats, and so are Leases with no duration. A Lease that has never been held is left out too.
func IsElection(lease *coordinationv1.Lease) bool {
	_, isAPIServerLease := lease.Labels[apiServerLabel]
	isHeartbeat := lease.Namespace == corev1.NamespaceNodeLease || isAPIServerLease || lease.Spec.LeaseDurationSeconds == nil
	wasHeld := IdentityOf(lease) != "" || (lease.Spec.HolderIdentity != nil && lease.Spec.RenewTime != nil)
	return !isHeartbeat && wasHeld
}

// apiServerLabel marks the Lease that an API server renews for as long as it runs.
const apiServerLabel = "apiserver.kubernetes.io/identity"

// IsOfAnAPIServer reports whether a Lease is the heartbeat of a kube-apiserver. A tenant can copy its label, but not its namespace.
func IsOfAnAPIServer(lease *coordinationv1.Lease) bool {
	return lease.Namespace == metav1.NamespaceSystem && lease.Labels[apiServerLabel] == "kube-apiserver"
}

// IsCoordinated reports whether the API server chooses the holder of a Lease, and not the candidates themselves.
func IsCoordinated(lease *coordinationv1.Lease) bool {
	return ptr.Deref(lease.Spec.Strategy, "") != "" || ptr.Deref(lease.Spec.PreferredHolder, "") != ""
}

// IdentityOf returns the holderIdentity, which is empty for a Lease that was released.
func IdentityOf(lease *coordinationv1.Lease) string {
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

// ClippedIdentityOf is like IdentityOf, but clips an identity that is too long to name any Pod.
func ClippedIdentityOf(lease *coordinationv1.Lease) string {
	return terminal.ClipTo(IdentityOf(lease), maxIdentity)
}

// DurationOf returns the duration of a Lease. IsElection must be true for the Lease.
func DurationOf(lease *coordinationv1.Lease) time.Duration {
	return time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second
}

// RetryPeriodFrom returns the retry period that two gaps in a row between renewals show. It reports false unless the gaps agree.
func RetryPeriodFrom(earlierGap, gap time.Duration) (period time.Duration, isSteady bool) {
	// shortestPeriod is below any retry period. A shorter gap follows the write with which client-go acquires a Lease.
	const shortestPeriod = 100 * time.Millisecond
	period = min(earlierGap, gap)
	return period, period >= shortestPeriod && (gap-earlierGap).Abs() <= period/4
}

// HasRunOut reports whether a Lease was released, or has not been renewed within its duration.
func HasRunOut(lease *coordinationv1.Lease, now time.Time) bool {
	renewed := lease.Spec.RenewTime
	return IdentityOf(lease) == "" || (renewed != nil && now.After(renewed.Add(DurationOf(lease))))
}
