package handover

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/release"
)

const namespace = "ns"

type node struct {
	// hostname is what a Pod on the host's network sees. No object in the cluster has it.
	name, hostname string
	skew           time.Duration
	// stalledUntil is when its kubelet next reaches the API server. It goes on restarting containers meanwhile.
	stalledUntil time.Time
}

// now is the node's time, as the status of a Pod has it.
func (n *node) now() metav1.Time {
	return metav1.NewTime(time.Now().Add(n.skew).Truncate(time.Second))
}

// simulatedPod is a Pod with its kubelet's part. Its first container is the program, and any second a sidecar.
type simulatedPod struct {
	world *world
	slot  int
	node  *node
	// local has the status as the kubelet knows it, and stored is what the API server has.
	local  *corev1.Pod
	stored *release.PodState
	// processes has the latest elector of each container. It has nil for a container that has run none.
	processes [2]*process
	// isStopping is set once no container is to start again, and isSilent once no status is to be reported.
	isStopping, isSilent, isGone bool
	// isRetired is set once the workload no longer counts it.
	isRetired bool
	// seenBy has the replicas that have heard of it.
	seenBy []*replica
}

// createPod fills a slot of the workload, on any node. The first Pods are spread over the nodes.
func (w *world) createPod(slot int) {
	p := &simulatedPod{world: w, slot: slot, node: w.nodes[w.random.IntN(len(w.nodes))]}
	if len(w.pods) == slot {
		p.node = w.nodes[slot]
	}
	name, owner := fmt.Sprintf("app-%05d", len(w.pods)), "ReplicaSet"
	if w.form.reusesNames {
		name, owner = fmt.Sprint("app-", slot), "StatefulSet"
	}
	p.local = &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, GenerateName: "app-", UID: types.UID(fmt.Sprintf("00000000-0000-0000-0000-%012d", len(w.pods))),
			CreationTimestamp: metav1.Now(), OwnerReferences: []metav1.OwnerReference{{Kind: owner, Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: p.node.name, HostNetwork: w.form.onHostNetwork, Containers: []corev1.Container{{Name: "main", Image: w.form.image}}},
		Status: corev1.PodStatus{Phase: corev1.PodPending},
	}
	if image := w.traits.sidecar.image; image != "" {
		p.local.Spec.Containers = append(p.local.Spec.Containers, corev1.Container{Name: "sidecar", Image: image})
	}
	w.pods = append(w.pods, p)
	w.note("%s is created on %s", p, p.node.name)
	p.publish(p.local)
	for _, r := range w.replicas {
		r.podWatch.send(w, func() { p.seenBy = append(p.seenBy, r) })
	}
	for i, c := range p.local.Spec.Containers {
		p.local.Status.ContainerStatuses = append(p.local.Status.ContainerStatuses, corev1.ContainerStatus{Name: c.Name})
		w.after(w.upTo(2*time.Second), func() { p.start(i) })
	}
}

func (p *simulatedPod) String() string {
	return p.local.Name + "#" + string(p.local.UID[34:])
}

// publish stores a version of the Pod, and sends it down each watch.
func (p *simulatedPod) publish(version *corev1.Pod) {
	stored := described(version)
	p.stored = stored
	for _, r := range p.world.replicas {
		r.podWatch.send(p.world, func() { r.addPod(stored) })
	}
}

// report sends the status a little later, as it is by then. So it may skip a state, or repeat one.
func (p *simulatedPod) report(then func()) {
	w := p.world
	w.after(max(w.upTo(2*time.Second), time.Until(p.node.stalledUntil), time.Until(w.outageEnds)), func() {
		if !p.isGone && !p.isSilent {
			p.publish(p.local)
		}
		if then != nil {
			then()
		}
	})
}

func (p *simulatedPod) start(i int) {
	w, status := p.world, &p.local.Status.ContainerStatuses[i]
	if p.isStopping || status.State.Running != nil {
		return
	}
	if lease := w.leaseOfContainer(i); lease != "" {
		asSeenInside := *p.local
		if asSeenInside.Spec.HostNetwork {
			asSeenInside.Spec.NodeName = p.node.hostname
		}
		identity := w.form.identity(&asSeenInside, len(w.processes))
		// Two processes that live under one identity both lead, with no help from anyone.
		if slices.ContainsFunc(w.processes, func(other *process) bool { return other.lives && other.identity == identity && other.lease == lease }) {
			w.after(time.Second, func() { p.start(i) })
			return
		}
		p.processes[i] = w.startProcess(lease, identity, p.node.skew+w.traits.timeZone, func() { p.crash(i) })
	}
	if status.State.Terminated != nil {
		status.LastTerminationState = status.State
	}
	status.State, p.local.Status.Phase = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: p.node.now()}}, corev1.PodRunning
	p.report(nil)
}

// end stops a container if it runs, and reports whether it did.
func (p *simulatedPod) end(i int) bool {
	status := &p.local.Status.ContainerStatuses[i]
	if status.State.Running == nil {
		return false
	}
	if process := p.processes[i]; process != nil {
		process.kill()
	}
	p.world.note("%s: %s ends", p, status.Name)
	status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: 1, Reason: "Error", StartedAt: status.State.Running.StartedAt, FinishedAt: p.node.now(),
	}}
	return true
}

// crash ends a container, which starts again in place: at once, or after a back-off.
func (p *simulatedPod) crash(i int) {
	if p.end(i) {
		p.report(nil)
		p.world.after(p.world.upTo(30*time.Second), func() { p.start(i) })
	}
}

// restartAtOnceAndStall crashes the program. Its next run may renew in the very second of that exit, and then stalls.
func (p *simulatedPod) restartAtOnceAndStall() {
	if w := p.world; p.end(0) {
		p.report(nil)
		w.after(w.upTo(300*time.Millisecond), func() {
			p.start(0)
			w.after(time.Millisecond, p.stall)
		})
	}
}

func (p *simulatedPod) endAll() {
	p.isStopping = true
	for i := range p.local.Status.ContainerStatuses {
		p.end(i)
	}
	p.local.Status.Phase = corev1.PodFailed
}

// remove deletes the object. A workload that reuses names can replace it only now.
func (p *simulatedPod) remove() {
	w, last := p.world, p.stored
	if p.isGone {
		return
	}
	p.isGone = true
	w.note("%s is gone", p)
	for _, r := range w.replicas {
		r.podWatch.send(w, func() { r.deletePod(last) })
	}
	if w.form.reusesNames {
		w.after(w.upTo(time.Minute), func() { w.createPod(p.slot) })
	}
}

// retire takes the Pod out of the workload, which replaces it at once if it can.
func (p *simulatedPod) retire() {
	p.isRetired = true
	if !p.world.form.reusesNames {
		p.world.createPod(p.slot)
	}
}

func (p *simulatedPod) delete() {
	w := p.world
	p.retire()
	w.after(w.upTo(3*time.Second), func() {
		p.endAll()
		p.report(func() { w.after(w.upTo(time.Second), p.remove) })
	})
}

// abandon leaves the containers running, and restarting, for a while that the API server knows nothing of.
// Before that, misreport may publish a status that says otherwise.
func (p *simulatedPod) abandon(misreport func(*corev1.Pod)) {
	w := p.world
	w.note("%s is abandoned", p)
	p.retire()
	p.isSilent = true
	if misreport != nil {
		claimed := p.local.DeepCopy()
		claimed.Status.Phase = corev1.PodFailed
		misreport(claimed)
		p.publish(claimed)
	}
	w.after(w.upTo(3*time.Second), p.remove)
	w.after(w.upTo(60*time.Second), p.endAll)
}

func byTheGarbageCollector(claimed *corev1.Pod) {
	claimed.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByPodGC"}}
}

// asLost is what a kubelet, a runtime or a virtual kubelet reports of containers that it has not seen exit, here with
// the worst times that it could give.
func (p *simulatedPod) asLost(claimed *corev1.Pod) {
	reasons := []string{"ContainerStatusUnknown", "Unknown", "Terminated", "NotFound"}
	reason := reasons[p.world.random.IntN(len(reasons))]
	for i := range claimed.Status.ContainerStatuses {
		claimed.Status.ContainerStatuses[i].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: 137, Reason: reason, FinishedAt: p.node.now(),
		}}
	}
}

// electors returns the processes that run in the Pod.
func (p *simulatedPod) electors() []*process {
	return slices.DeleteFunc(slices.Clone(p.processes[:]), func(process *process) bool { return process == nil || !process.lives })
}

func (p *simulatedPod) leads() bool {
	return slices.ContainsFunc(p.electors(), func(process *process) bool { return process.leads })
}

// stall stalls each elector of the Pod, as a partition of its node would.
func (p *simulatedPod) stall() {
	for _, process := range p.electors() {
		process.stall()
	}
}

func (p *simulatedPod) crashAny() {
	p.crash(p.world.random.IntN(len(p.local.Spec.Containers)))
}
