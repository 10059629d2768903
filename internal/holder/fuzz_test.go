package holder

import (
	"slices"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

var (
	fuzzedImages     = []string{"acme/op", "kube-vip", "kube-scheduler", "csi-provisioner", "csi-attacher acme/driver", "cilium/operator", "cert-manager-controller"}
	fuzzedNamespaces = []string{"ns", "kube-system", "tenant"}
)

// fuzzedPod takes its image, its namespace, its network and its owner from the bits of a number. It returns nil for names that
// the API server would refuse.
func fuzzedPod(name, hostname, node string, bits uint8) *corev1.Pod {
	for _, subdomain := range []string{name, node, hostname + "x"} {
		if len(validation.IsDNS1123Subdomain(subdomain)) > 0 {
			return nil
		}
	}
	return newPod(name, fuzzedImages[int(bits&7)%len(fuzzedImages)], func(pod *corev1.Pod) {
		pod.Namespace, pod.Spec.NodeName, pod.Spec.Hostname = fuzzedNamespaces[int(bits>>3&3)%len(fuzzedNamespaces)], node, hostname
		pod.Spec.HostNetwork = bits&32 != 0
		if bits&64 != 0 {
			stateful(pod)
		}
	})
}

func describeAlone(pod *corev1.Pod) *PodFacts {
	return Describe(pod, pod.Namespace+"/"+pod.Name, inject.Programs(pod, dialect.Builtin()))
}

func holderAmong(lease *coordinationv1.Lease, pods ...*PodFacts) Holder {
	m := NewMatcher([]*coordinationv1.Lease{lease}, dialect.Builtin(), now)
	for _, pod := range pods {
		m.Consider(pod)
	}
	return m.Holders(func(*PodFacts, *coordinationv1.Lease) bool { return false })[0]
}

// FuzzHolders ties a Lease to two Pods, neither of which is allowed to write the Leases of another namespace.
func FuzzHolders(f *testing.F) {
	const a = "a-5d8f7b6c4-x2x2x"
	f.Add("plndr-cp-lock", "node7", uint8(1), a, "", "node7", uint8(1|8), "b", "node7", "node1", uint8(16))
	f.Add("x", a+"_uuid", uint8(2), a, "", "node", uint8(0), "b-0", "", "node", uint8(64))
	f.Add("kube-scheduler", "cp1.example.com_uuid", uint8(1), a, "", "cp1", uint8(2|8|32), "cp1", "", "cp1.example.com", uint8(32))
	f.Add("d-io", "1700000000000-8081-d.io", uint8(0), a, "", "node", uint8(3), "b-x2x2x", "", "node", uint8(3))
	f.Add("cilium-operator-resource-lock", "10.0.0.1-aB3dEfGh9k", uint8(0), a, "", "10.0.0.1", uint8(5|32), "b", "", "10.0.0.1", uint8(32))
	f.Add("x", "a-7c9d-zzzzz_\xff", uint8(4), a, "", "node", uint8(0), a, "", "node", uint8(16))
	f.Add("x", strings.Repeat("a-", 300), uint8(0), "a", "a", "a", uint8(0), "a-a", "", "a", uint8(32))

	f.Fuzz(func(t *testing.T, name, identity string, leaseBits uint8, name1, host1, node1 string, bits1 uint8, name2, host2, node2 string, bits2 uint8) {
		first, second := fuzzedPod(name1, host1, node1, bits1), fuzzedPod(name2, host2, node2, bits2)
		if first == nil || second == nil || (first.Namespace == second.Namespace && name1 == name2) {
			return
		}
		lease := newLease([]string{"ns/x x", "ns/x x old", "ns/x x taken-early"}[int(leaseBits>>2&3)%3])
		lease.Namespace, lease.Name, lease.Spec.HolderIdentity = fuzzedNamespaces[int(leaseBits&3)%len(fuzzedNamespaces)], name, &identity
		one, other := describeAlone(first), describeAlone(second)

		h := holderAmong(lease, one, other)
		if reversed := holderAmong(lease, other, one); summary(h) != summary(reversed) || h.Pod != reversed.Pod {
			t.Fatalf("the holder is %s, and %s if the Pods are listed the other way round", summary(h), summary(reversed))
		}
		if (h.Pod == nil) != (h.Certainty == OfNothing) || (h.Pod != nil && h.Claimants != nil) {
			t.Fatalf("the holder %s contradicts itself", summary(h))
		}
		if h.Pod != nil && h.Pod.Namespace != lease.Namespace && lease.Namespace != "kube-system" {
			t.Fatalf("a Pod of %s is taken for the holder of a Lease in %s", h.Pod.Namespace, lease.Namespace)
		}
		for _, pair := range [][2]*PodFacts{{one, other}, {other, one}} {
			pod, rival := pair[0], pair[1]
			alone := holderAmong(lease, pod)
			if isSure := alone.Certainty == OfPod || alone.Certainty == OfContainer; isSure && h.Pod == rival && pod.Namespace == lease.Namespace {
				t.Fatalf("%s holds the Lease, until %s takes it away", pod.Name, rival.Name)
			}
			// The handover finds a Lease's Pods by their keys.
			tie, keys := MatchPod(pod, lease, nil, dialect.Builtin()), KeysOf(lease, dialect.Builtin())
			sharesAKey := slices.ContainsFunc(pod.Keys(), func(key string) bool { return slices.Contains(keys, key) })
			if (tie.HasPodsName || tie.HasNodesName) && !sharesAKey {
				t.Fatalf("the identity has a name of %s, and none of its keys %q is among %q", pod.Name, pod.Keys(), keys)
			}
		}
	})
}
