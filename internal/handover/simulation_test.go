// rand.Seed must work here: it is how a history chooses the jitter that client-go draws.
//go:debug randseednop=0

package handover

import (
	"context"
	"flag"
	"fmt"
	oldrand "math/rand"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
)

var histories = flag.Int("histories", usualHistories(), "How many histories to simulate")

// usualHistories is less under the race detector, which makes each ten times as slow. .ci/run runs both.
func usualHistories() int {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 600
	}
	return 10_000
}

// form is one way in which a program holds its Lease.
type form struct {
	name, image, lease         string
	onHostNetwork, reusesNames bool
	// identity takes a number that is new at each start.
	identity func(pod *corev1.Pod, start int) string
	// takesALock is set for a program that holds no election, and leaves its Lease held on purpose.
	takesALock bool
	// isAlwaysKept is set if the Lease must never be released.
	isAlwaysKept bool
}

// traits are drawn for each history.
type traits struct {
	sidecar sidecar
	// timeZone is how far the program's timestamps are ahead of its node's clock.
	timeZone time.Duration
	// hasOutsider is set if a process outside the cluster competes under the name of a Pod or a node.
	hasOutsider bool
	// hasTwinHosts is set if the machine of the second node has the first node's name as its hostname.
	hasTwinHosts bool
	// isAlone is set for a workload of one Pod. On the host's network, nothing else is released after a crash.
	isAlone bool
}

// sidecar is the second container of each Pod. The suffixes are added to the form's Lease name.
type sidecar struct {
	image string
	// elects is set if the sidecar has an election of its own.
	elects                   bool
	suffix, suffixForProgram string
}

var sidecars = []sidecar{
	{},
	{},
	{image: "acme/sidecar"},
	{image: "kube-rbac-proxy"},
	{image: "acme/extender", elects: true, suffix: "-extender"},
	{image: "acme/vendors-build", elects: true, suffixForProgram: "-other"},
}

// leaseOfContainer returns the name of the Lease for which a Pod's container competes, or "".
func (w *world) leaseOfContainer(i int) string {
	switch s := w.traits.sidecar; {
	case i == 0:
		return w.form.lease + s.suffixForProgram
	case s.elects:
		return w.form.lease + s.suffix
	}
	return ""
}

func hostOf(pod *corev1.Pod, _ int) string {
	if pod.Spec.HostNetwork {
		return pod.Spec.NodeName
	}
	return pod.Name
}

func withUUID(pod *corev1.Pod, start int) string {
	return fmt.Sprintf("%s_ffffffff-0000-0000-0000-%012d", hostOf(pod, start), start)
}

var forms = []form{
	{name: "controller-runtime", image: "acme/operator", lease: "x", identity: withUUID},
	{name: "a known program", image: "kedacore/keda", lease: "operator.keda.sh", identity: withUUID},
	{name: "the Pod's name", image: "csi-attacher", lease: "external-attacher-leader-d", identity: hostOf},
	{name: "the Pod's name and UID",
		image: "acme/operator", lease: "x", identity: func(pod *corev1.Pod, _ int) string { return pod.Name + "_" + string(pod.UID) }},
	{name: "a UUID that outlasts a restart",
		image: "acme/operator", lease: "x", identity: func(pod *corev1.Pod, _ int) string { return pod.Name + "_eeeeeeee-0000-0000-0000-000000000000" }},
	{name: "a StatefulSet", image: "eck-operator:3.5.0", lease: "elastic-operator-leader", reusesNames: true, identity: withUUID},
	{name: "a StatefulSet's name", image: "csi-attacher", lease: "external-attacher-leader-d", reusesNames: true, identity: hostOf},
	{name: "kube-scheduler on the host", image: "kube-scheduler", lease: "kube-scheduler", onHostNetwork: true, identity: withUUID},
	{name: "a CSI sidecar on the host", image: "csi-attacher", lease: "external-attacher-leader-d", onHostNetwork: true,
		identity: func(pod *corev1.Pod, _ int) string { return strings.ReplaceAll(pod.Spec.NodeName, ".", "-") }},
	{name: "cilium-operator", image: "cilium/operator", lease: "cilium-operator-resource-lock", onHostNetwork: true,
		identity: func(pod *corev1.Pod, start int) string { return fmt.Sprintf("%s-a%09d", pod.Spec.NodeName, start) }},
	{name: "kube-vip", image: "kube-vip", lease: "plndr-cp-lock", identity: func(pod *corev1.Pod, _ int) string { return pod.Spec.NodeName }},
	{name: "cert-manager", image: "cert-manager-controller", lease: "cert-manager-controller",
		identity: func(pod *corev1.Pod, _ int) string { return pod.Name + "-external-cert-manager-controller" }},
	{name: "csi-provisioner", image: "csi-provisioner", lease: "d", isAlwaysKept: true,
		identity: func(_ *corev1.Pod, start int) string { return fmt.Sprintf("1700000000000-%d-d", start) }},
	{name: "a double lock", image: "aws-load-balancer-controller:v2.7.2", lease: "aws-load-balancer-controller-leader", identity: withUUID, isAlwaysKept: true},
	{name: "a lock", image: "acme/reboot", lease: "x", identity: hostOf, takesALock: true, isAlwaysKept: true},
}

// startOutsider runs a namesake of a Pod in another cluster, or of its node outside any Pod. Its clock is close enough
// to that node's for its timestamps to pass. It is never stalled alone: docs/handover.md says that this cannot be seen.
func (w *world) startOutsider(like *simulatedPod) {
	var outsider *process
	outsider = w.startProcess(w.leaseOfContainer(0), w.form.identity(like.local, len(w.processes)), like.node.skew-w.upTo(8*time.Second), func() {
		outsider.kill()
		w.startOutsider(like)
	})
}

// disturb does one thing to the cluster, or to a Pod, which is a leader's as often as any other's.
func (w *world) disturb() {
	pods := slices.DeleteFunc(slices.Clone(w.pods), func(p *simulatedPod) bool { return p.isRetired || p.processes[0] == nil })
	if len(pods) == 0 {
		return
	}
	p := pods[w.random.IntN(len(pods))]
	if i := slices.IndexFunc(pods, (*simulatedPod).leads); i >= 0 && w.random.IntN(2) == 0 {
		p = pods[i]
	}
	switch choice := w.random.IntN(19); {
	case choice < 4:
		p.crashAny()
	case choice < 6:
		p.delete()
	case choice == 6:
		p.stall()
	case choice == 7:
		// One cause, such as a node in trouble, often does both.
		p.stall()
		w.after(w.upTo(4*time.Second), p.crashAny)
	case choice == 8:
		// The container restarts and leads again before its crash is reported, and then it stalls.
		p.node.stalledUntil = time.Now().Add(w.upTo(20 * time.Second))
		p.crashAny()
		w.after(time.Until(p.node.stalledUntil), p.stall)
	case choice == 9:
		p.report(nil)
	case choice == 10:
		p.crashAny()
		w.after(w.upTo(3*time.Second), w.beginOutage)
	case choice == 11:
		w.restartReplica()
	case choice == 12:
		p.restartAtOnceAndStall()
	case choice < 15:
		w.stallLeadersAndCrashStandbys(pods)
	default:
		w.abandonIfKnown(p)
	}
}

// stallLeadersAndCrashStandbys stalls each leader for just under its renew deadline. A standby may have the same hostname.
func (w *world) stallLeadersAndCrashStandbys(pods []*simulatedPod) {
	for _, p := range pods {
		if !p.leads() {
			w.after(w.upTo(3*time.Second), func() { p.crash(0) })
			continue
		}
		for _, process := range p.electors() {
			process.stall()
			process.cutOffUntil = time.Now().Add(9 * time.Second)
		}
	}
}

// endForGood ends the Pods that lead, or else those that do not.
func (w *world) endForGood(leaders bool) {
	for _, p := range w.pods {
		if p.leads() == leaders && !p.isRetired {
			p.endAll()
			p.report(nil)
		}
	}
}

// endStandbys is for the host's network, where any standby would keep the Lease from being released.
func (w *world) endStandbys() { w.endForGood(false) }

// endLeaders is the last act of a history, and the plainest chance of a release.
func (w *world) endLeaders() { w.endForGood(true) }

// beginOutage takes the API server away for longer than the pause between two of the handover's dry runs.
func (w *world) beginOutage() {
	w.note("the API server is away")
	if ends := time.Now().Add(probeInterval + maxProbeDelay + time.Millisecond + w.upTo(15*time.Second)); ends.After(w.outageEnds) {
		w.outageEnds, w.outageHangs = ends, w.random.IntN(2) == 0
	}
}

// A replica cannot allow for a stalled Pod that was deleted by force before the replica heard of it. The manual says so,
// and the next two functions leave out just those histories.

func (w *world) abandonIfKnown(p *simulatedPod) {
	isKnownToAll := !slices.ContainsFunc(w.replicas, func(r *replica) bool { return !slices.Contains(p.seenBy, r) })
	if isKnownToAll && w.random.IntN(2) == 0 {
		p.stall()
	}
	if isKnownToAll || !slices.ContainsFunc(p.electors(), (*process).isStalled) {
		p.abandon([]func(*corev1.Pod){nil, byTheGarbageCollector, p.asLost}[w.random.IntN(3)])
	}
}

func (w *world) restartReplica() {
	if slices.ContainsFunc(w.pods, func(p *simulatedPod) bool {
		return p.isSilent && slices.ContainsFunc(p.electors(), (*process).isStalled)
	}) {
		return
	}
	w.note("a replica of the handover restarts")
	i := w.random.IntN(len(w.replicas))
	w.replicas[i].stop()
	w.replicas[i] = w.startReplica()
}

func (w *world) drawTraits() {
	w.traits.sidecar = sidecars[w.random.IntN(len(sidecars))]
	if w.random.IntN(5) == 0 {
		w.traits.timeZone = []time.Duration{-5 * time.Hour, -15 * time.Minute, time.Hour}[w.random.IntN(3)]
	}
	// Two processes with the very same identity both lead, with no help from anyone.
	hasOwnIdentity := w.form.identity(&corev1.Pod{}, 0) != w.form.identity(&corev1.Pod{}, 1)
	w.traits.hasOutsider = (w.form.reusesNames || w.form.onHostNetwork) && hasOwnIdentity && w.random.IntN(3) == 0
	if w.form.onHostNetwork {
		w.traits.hasTwinHosts, w.traits.isAlone = w.random.IntN(2) == 0, w.random.IntN(4) == 0
	}
}

// simulate runs one history of a workload of one or two Pods, on three nodes.
func simulate(t *testing.T, seed int) *world {
	w := &world{random: rand.New(rand.NewPCG(uint64(seed), 13)), form: forms[seed%len(forms)], leases: map[string]storedLease{}}
	w.drawTraits()
	oldrand.Seed(int64(seed)) //nolint:staticcheck // client-go draws from the global source.
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		w.Lock()
		w.ctx, w.began = ctx, time.Now()
		for i := range 3 {
			name := fmt.Sprintf("node%d.example", i)
			w.nodes = append(w.nodes, &node{name: name, hostname: name, skew: w.upTo(2*time.Minute) - time.Minute})
		}
		if w.traits.hasTwinHosts {
			// Their clocks are close enough for the timestamps of one to pass for the other's.
			w.nodes[1].hostname, w.nodes[1].skew = w.nodes[0].name, w.nodes[0].skew+w.upTo(2*time.Second)
		}
		w.replicas = []*replica{w.startReplica(), w.startReplica()}
		w.createPod(0)
		if !w.traits.isAlone {
			w.createPod(1)
		}
		if w.traits.hasOutsider {
			w.startOutsider(w.pods[0])
		}
		end := 4 * time.Second
		for range 7 {
			end += w.upTo(20 * time.Second)
			w.after(end, w.disturb)
		}
		if w.form.onHostNetwork {
			// By then a successor leads, and has been seen to renew.
			end += 30 * time.Second
			w.after(end+4*time.Second, w.endStandbys)
		}
		w.after(end+8*time.Second, w.endLeaders)
		w.Unlock()
		_ = pause(ctx, end+18*time.Second)
	})
	return w
}

func TestThereAreNeverTwoLeaders(t *testing.T) {
	releases, violations := map[string]int{}, map[string]int{}
	for seed := range *histories {
		w := simulate(t, seed)
		releases[w.form.name] += w.releases
		if w.violations != nil && len(violations) == 0 {
			t.Errorf("history %d, of %s with %+v, has %q:\n%s", seed, w.form.name, w.traits, w.violations, strings.Join(w.diary, "\n"))
		}
		for _, violation := range w.violations {
			violations[violation]++
		}
	}
	t.Logf("releases: %v; violations: %v", releases, violations)
	// Never to release would be safe too.
	for _, f := range forms {
		isEnough := releases[f.name] > *histories/len(forms)/20
		if f.isAlwaysKept && releases[f.name] > 0 || !f.isAlwaysKept && !isEnough {
			t.Errorf("%s had %d releases", f.name, releases[f.name])
		}
	}
}
