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
	// hasSidecar is drawn for each history.
	hasSidecar bool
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

const nameless = "csi-provisioner"

var forms = []form{
	{name: "controller-runtime", image: "acme/operator", lease: "x", identity: withUUID},
	{name: "a known program", image: "kedacore/keda", lease: "operator.keda.sh", identity: withUUID},
	{name: "the Pod's name", image: "csi-attacher", lease: "external-attacher-leader-d", identity: hostOf},
	{name: "the Pod's name and UID", image: "acme/operator", lease: "x", identity: func(pod *corev1.Pod, _ int) string { return pod.Name + "_" + string(pod.UID) }},
	{name: "a StatefulSet", image: "eck-operator", lease: "elastic-operator-leader", reusesNames: true, identity: withUUID},
	{name: "a StatefulSet's name", image: "csi-attacher", lease: "external-attacher-leader-d", reusesNames: true, identity: hostOf},
	{name: "kube-scheduler on the host", image: "kube-scheduler", lease: "kube-scheduler", onHostNetwork: true, identity: withUUID},
	{name: "a CSI sidecar on the host", image: "csi-attacher", lease: "external-attacher-leader-d", onHostNetwork: true,
		identity: func(pod *corev1.Pod, _ int) string { return strings.ReplaceAll(pod.Spec.NodeName, ".", "-") }},
	{name: "cilium-operator", image: "cilium/operator", lease: "cilium-operator-resource-lock", onHostNetwork: true,
		identity: func(pod *corev1.Pod, start int) string { return fmt.Sprintf("%s-a%09d", pod.Spec.NodeName, start) }},
	{name: "kube-vip", image: "kube-vip", lease: "plndr-cp-lock", identity: func(pod *corev1.Pod, _ int) string { return pod.Spec.NodeName }},
	{name: "cert-manager", image: "cert-manager-controller", lease: "cert-manager-controller",
		identity: func(pod *corev1.Pod, _ int) string { return pod.Name + "-external-cert-manager-controller" }},
	{name: nameless, image: "csi-provisioner", lease: "d", identity: func(_ *corev1.Pod, start int) string { return fmt.Sprintf("1700000000000-%d-d", start) }},
}

// disturb does one thing to a Pod, which is the leader's as often as any other's.
func (w *world) disturb() {
	pods := slices.DeleteFunc(slices.Clone(w.pods), func(p *simulatedPod) bool { return p.isRetired || p.process == nil })
	if len(pods) == 0 {
		return
	}
	p := pods[w.random.IntN(len(pods))]
	if i := slices.IndexFunc(pods, func(p *simulatedPod) bool { return p.process.leads }); i >= 0 && w.random.IntN(2) == 0 {
		p = pods[i]
	}
	// A replica cannot allow for a Pod that is deleted by force before it has heard of it. The manual says so.
	mayAbandon := p.seenBy == len(w.replicas)
	switch choice := w.random.IntN(12); {
	case choice < 4:
		p.crash(w.random.IntN(len(p.local.Spec.Containers)))
	case choice < 6:
		p.delete()
	case choice == 6:
		w.note("%s is cut off or frozen", p)
		p.process.cutOffUntil, p.process.isFrozenIfCut = time.Now().Add(w.upTo(20*time.Second)), w.random.IntN(2) == 0
	case choice == 7:
		p.node.stalledUntil = time.Now().Add(w.upTo(20 * time.Second))
	case choice == 8:
		p.report(nil)
	case choice == 9 && mayAbandon:
		p.abandon(nil)
	case choice == 10 && mayAbandon:
		p.abandon(byTheGarbageCollector)
	case choice == 11 && mayAbandon:
		p.abandon(p.asUnknown)
	}
}

// simulate runs one history of a workload of two Pods, on two nodes.
func simulate(t *testing.T, seed int) *world {
	w := &world{random: rand.New(rand.NewPCG(uint64(seed), 13)), form: forms[seed%len(forms)]}
	w.form.hasSidecar = w.random.IntN(3) == 0
	oldrand.Seed(int64(seed)) //nolint:staticcheck // client-go draws from the global source.
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		w.Lock()
		w.ctx, w.began = ctx, time.Now()
		for i := range 2 {
			w.nodes = append(w.nodes, &node{name: fmt.Sprintf("node%d.example", i), skew: w.upTo(2*time.Minute) - time.Minute})
			r := &replica{world: w, podWatch: lateWatch{longestLag: w.upTo(20*time.Second) + time.Second}, leaseWatch: lateWatch{longestLag: w.upTo(8*time.Second) + time.Second}}
			r.releaser, w.replicas = releaser{cluster: r, memory: newMemory()}, append(w.replicas, r)
		}
		w.createPod(0)
		w.createPod(1)
		end := 2 * time.Second
		for range 8 {
			end += w.upTo(8 * time.Second)
			w.after(end, w.disturb)
		}
		w.Unlock()
		_ = pause(ctx, end+8*time.Second)
	})
	return w
}

func TestThereAreNeverTwoLeaders(t *testing.T) {
	releases, violations := map[string]int{}, map[string]int{}
	for seed := range *histories {
		w := simulate(t, seed)
		releases[w.form.name] += w.releases
		if w.violations != nil && len(violations) == 0 {
			t.Errorf("history %d, of %s, has %q:\n%s", seed, w.form.name, w.violations, strings.Join(w.diary, "\n"))
		}
		for _, violation := range w.violations {
			violations[violation]++
		}
	}
	t.Logf("releases: %v; violations: %v", releases, violations)
	// Never to release would be safe too.
	for _, f := range forms {
		isEnough := releases[f.name] > *histories/len(forms)/20
		if f.name == nameless && releases[f.name] > 0 || f.name != nameless && !isEnough {
			t.Errorf("%s had %d releases", f.name, releases[f.name])
		}
	}
}
