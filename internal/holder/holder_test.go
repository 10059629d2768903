package holder

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
)

var (
	created = time.Unix(10_000, 0)
	now     = created.Add(time.Hour)
)

type change = func(*corev1.Pod)

// newPod makes a Pod of a ReplicaSet in the namespace ns. Each image's last word is its container's name.
func newPod(name, images string, changes ...change) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "ns", Name: name, GenerateName: name[:strings.LastIndex(name, "-")+1], CreationTimestamp: metav1.NewTime(created),
			OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Controller: new(true)}},
		},
		Spec: corev1.PodSpec{NodeName: "ip-10-0-1-5.ec2.internal"},
	}
	for image := range strings.FieldsSeq(images) {
		container, _, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: container, Image: image})
	}
	for _, f := range changes {
		f(pod)
	}
	return pod
}

func borrowing(hostname string) change {
	return func(pod *corev1.Pod) { pod.Spec.HostnameOverride = &hostname }
}

func stateful(pod *corev1.Pod) { pod.OwnerReferences[0].Kind = "StatefulSet" }
func onHost(pod *corev1.Pod)   { pod.Spec.HostNetwork = true }
func inSystem(pod *corev1.Pod) { pod.Namespace = metav1.NamespaceSystem }

// newLease reads "NAMESPACE/NAME HOLDER". After that, "taken-early" says that it was acquired before the Pods were
// made, "old" that it was last renewed then too, and "init" that it was last renewed a second after that.
func newLease(line string) *coordinationv1.Lease {
	words := strings.Fields(line)
	acquired, renewed := created.Add(time.Second), now
	switch early := created.Add(-time.Second); words[len(words)-1] {
	case "taken-early":
		acquired = early
	case "old":
		acquired, renewed = early, early
	case "init":
		renewed = acquired
	}
	lease := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{
		HolderIdentity: new(strings.Trim(words[1], `"`)), LeaseDurationSeconds: new(int32(15)),
		AcquireTime: new(metav1.NewMicroTime(acquired)), RenewTime: new(metav1.NewMicroTime(renewed)),
	}}
	lease.Namespace, lease.Name, _ = strings.Cut(words[0], "/")
	return lease
}

func summary(h Holder) string {
	words := []string{string(h.Certainty)}
	if h.Pod != nil {
		name := h.Pod.Name
		if h.Certainty == OfWorkload {
			name = h.Pod.Workload
		}
		words = append(words, strings.TrimSuffix(name+"/"+h.Container, "/"))
	}
	named := len(words)
	for word, isSo := range map[string]bool{"likely:" + h.Likely: h.Likely != "", "gone": h.IsGone, "ambiguous": h.Claimants != nil, "unproven": h.IsUnproven, "no-election": h.IsNoElection} {
		if isSo {
			words = append(words, word)
		}
	}
	slices.Sort(words[named:])
	return strings.Join(words, " ")
}

// mayWriteOther stands for RBAC that lets the Pods of ns write the Leases of the namespace other, and allows nothing else.
func mayWriteOther(pod *PodFacts, lease *coordinationv1.Lease) bool {
	return pod.Namespace == "ns" && lease.Namespace == "other"
}

// tie takes the first word of a Pod's name for its workload.
func tie(dialects *dialect.Set, pods []*corev1.Pod, lines []string) map[string]string {
	var leases []*coordinationv1.Lease
	for _, line := range lines {
		leases = append(leases, newLease(line))
	}
	m := NewMatcher(leases, dialects, now)
	for _, pod := range pods {
		workload, _, _ := strings.Cut(pod.Name, "-")
		m.Consider(Describe(pod, workload, inject.Programs(pod, dialects)))
	}
	got := map[string]string{}
	for i, h := range m.Holders(mayWriteOther) {
		got[lines[i]] = summary(h)
	}
	return got
}

func TestWhoHoldsALease(t *testing.T) {
	const a, node, sidecars = "a-5d8f7b6c4-x2x2x", "ip-10-0-1-5.ec2.internal", "csi-attacher csi-provisioner acme/driver"
	type pods = []*corev1.Pod
	type want = map[string]string
	withInit := func(pod *corev1.Pod) {
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "setup", State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{StartedAt: metav1.NewTime(created), FinishedAt: metav1.NewTime(created.Add(5 * time.Second))},
		}}}
	}
	for name, tc := range map[string]struct {
		pods pods
		want want
	}{
		"the only container": {pods: pods{newPod(a, "acme/op")}, want: want{
			"ns/x " + a + "_uuid": "Container " + a + "/op", "other/y " + a: "Container " + a + "/op",
			"ns/z " + a + "-suffix": "Container " + a + "/op", "ns/w " + a + "y_uuid": "None",
		}},
		"a known program beside an unknown container": {pods: pods{newPod(a, "argo-rollouts nginx")}, want: want{
			"ns/x " + a + "_uuid": "Pod " + a + " likely:argo-rollouts",
		}},
		"a known program beside an unknown container that also holds a Lease": {pods: pods{newPod(a, "argo-rollouts nginx")}, want: want{
			"ns/argo-rollouts-controller-lock " + a + "_uuid": "Container " + a + "/argo-rollouts", "ns/x " + a + "_uuid": "Pod " + a,
		}},
		"a container beside a proxy that holds no election":         {pods: pods{newPod(a, "kube-rbac-proxy acme/manager")}, want: want{"ns/x " + a + "_uuid": "Container " + a + "/manager"}},
		"a container beside a known proxy and an unknown container": {pods: pods{newPod(a, "kube-rbac-proxy acme/manager nginx")}, want: want{"ns/x " + a + "_uuid": "Pod " + a}},
		"two containers that could hold the Lease":                  {pods: pods{newPod(a, "argo-rollouts csi-provisioner:v2.0.0")}, want: want{"ns/x " + a: "Pod " + a}},
		"another program's Lease name":                              {pods: pods{newPod(a, "csi-provisioner other")}, want: want{"ns/external-attacher-leader-d " + a: "Pod " + a}},
		"CSI sidecars": {pods: pods{newPod(a, sidecars)}, want: want{
			"ns/external-attacher-leader-d " + a: "Container " + a + "/csi-attacher", "ns/d " + a: "Container " + a + "/csi-provisioner", "ns/x " + a: "Pod " + a + " likely:csi-provisioner",
		}},
		"CSI sidecars on the host's network": {pods: pods{newPod(a, sidecars, onHost), newPod("b-x2x2x", "acme/agent", onHost)}, want: want{
			"ns/external-attacher-leader-d ip-10-0-1-5-ec2-internal": "Container " + a + "/csi-attacher",
			"ns/d ip-10-0-1-5-ec2-internal":                          "Container " + a + "/csi-provisioner",
		}},
		"csi-provisioner, which names no Pod": {pods: pods{newPod(a, sidecars), newPod("b-x2x2x", sidecars)}, want: want{
			"ns/external-attacher-leader-d-io " + a: "Container " + a + "/csi-attacher",
			"ns/d-io 1700000000000-8081-d-io":       "Workload a/csi-provisioner",
			"ns/e-io 1700000000000-8081-e.io":       "Workload b/csi-provisioner",
		}},
		"two csi-provisioners, with nothing to tell them apart": {pods: pods{newPod(a, "csi-provisioner"), newPod("b-x2x2x", "csi-provisioner")}, want: want{
			"ns/d 1700000000000-8081-d": "None ambiguous",
		}},
		"cert-manager": {pods: pods{newPod(a, "cert-manager-controller mesh/proxy")}, want: want{
			"kube-system/cert-manager-controller " + a + "-external-cert-manager-controller": "Container " + a + "/cert-manager-controller",
		}},
		"cilium-operator": {pods: pods{newPod(a, "cilium/operator-generic", onHost), newPod("b-x2x2x", "cilium/cilium", onHost)}, want: want{
			"ns/cilium-operator-resource-lock " + node + "-aB3dEfGh9k": "Container " + a + "/operator-generic",
		}},
		"kube-vip": {pods: pods{newPod(a, "kube-vip", inSystem), newPod("b-x2x2x", "kube-proxy", inSystem, onHost)}, want: want{
			"kube-system/plndr-cp-lock " + node: "Container " + a + "/kube-vip",
		}},
		"Kyverno's init container": {pods: pods{newPod(a, "kyverno/kyverno")}, want: want{
			"ns/kyverno " + a: "Container " + a + "/kyverno", "ns/kyvernopre " + a: "Container " + a + "/kyverno no-election",
		}},
		"any init container": {pods: pods{newPod(a, "acme/op", withInit)}, want: want{"ns/x " + a + " init": "Container " + a + "/op no-election"}},
		"the control plane": {pods: pods{newPod(a, "kube-scheduler", inSystem, onHost)}, want: want{
			"kube-system/kube-scheduler ip-10-0-1-5_uuid": "Container " + a + "/kube-scheduler", "kube-system/k3s " + node: "None",
		}},
		"an earlier Pod on the same node": {pods: pods{newPod(a, "kube-scheduler", onHost)}, want: want{
			"ns/kube-scheduler " + node + "_uuid taken-early": "Workload a/kube-scheduler gone",
		}},
		"the node's name, and only the namespace": {pods: pods{newPod(a, "acme/op", onHost)}, want: want{
			"ns/x " + node + "_uuid": "Workload a/op", "other/x " + node + "_uuid": "None",
		}},
		"a StatefulSet": {pods: pods{newPod("a-0", "acme/op", stateful)}, want: want{
			"ns/x a-0": "Container a-0/op", "other/x a-0": "None", "ns/y a-0 old": "None", "ns/z a-0_uuid taken-early": "Workload a/op gone",
		}},
		"an earlier Pod of the workload": {pods: pods{newPod(a, "acme/op")}, want: want{
			"ns/x a-5d8f7b6c4-zzzzz_uuid old": "Workload a/op gone", "ns/y a-7c9d-zzzzz_uuid old": "Workload a/op gone", "ns/z a-webhook-zzzzz_uuid old": "None",
		}},
		"the Lease of an earlier version": {pods: pods{newPod(a, "ingress-nginx/controller mesh/proxy")}, want: want{
			"ns/ingress-nginx-leader " + a: "Container " + a + "/controller", "ns/ingress-controller-leader a-7c9d-zzzzz old": "None",
		}},
		"a full host name on a node with a short name": {
			pods: pods{newPod(a, "kube-scheduler", inSystem, onHost, func(pod *corev1.Pod) { pod.Spec.NodeName = "cp1" })},
			want: want{"kube-system/kube-scheduler cp1.example.com_uuid": "Container " + a + "/kube-scheduler"},
		},
		"a Pod of another namespace that may not write the Lease": {pods: pods{newPod(a, "acme/op")}, want: want{
			"tenant/x " + a + "_uuid": "None ambiguous unproven", "kube-system/x " + a + "_uuid": "Container " + a + "/op",
		}},
		"a borrowed hostname beside kube-vip": {
			pods: pods{newPod(a, "kube-vip", inSystem), newPod("b-x2x2x", "acme/op", borrowing(node))},
			want: want{"kube-system/plndr-cp-lock " + node: "None ambiguous"},
		},
		"a borrowed hostname beside an unknown program on that node": {
			pods: pods{newPod(a, "acme/op", onHost), newPod("b-x2x2x", "acme/op", borrowing(node))}, want: want{"ns/x " + node: "None ambiguous"},
		},
		"the borrowed hostname of a holder outside any Pod": {pods: pods{newPod(a, "acme/op", borrowing("k3s-1"))}, want: want{
			"kube-system/x k3s-1": "None ambiguous unproven", "kube-system/y k3s-1_uuid taken-early": "None ambiguous unproven",
		}},
		"a name that only seems to be generated": {
			pods: pods{newPod("k3s-1", "acme/op")}, want: want{"kube-system/x k3s-1": "None ambiguous unproven", "kube-system/y k3s-1-a_uuid": "None"},
		},
		"a machine's name that a Pod pretends was generated": {
			pods: pods{newPod("worker-2", "acme/op", func(pod *corev1.Pod) { pod.GenerateName = "wor" })},
			want: want{"kube-system/x worker-2_uuid": "None ambiguous unproven"},
		},
		"a borrowed hostname beside an unknown program of kube-system": {
			pods: pods{newPod(a, "acme/op", inSystem, onHost), newPod("b-x2x2x", "acme/op", borrowing(node))}, want: want{"kube-system/x " + node: "None ambiguous"},
		},
		"a static Pod of another namespace, as on OpenShift": {
			pods: pods{newPod(a, "kube-scheduler", onHost, func(pod *corev1.Pod) { pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: ""} })},
			want: want{"kube-system/kube-scheduler " + node + "_uuid": "Container " + a + "/kube-scheduler"},
		},
		"a Pod that copies the name of one that may write the Lease": {
			pods: pods{newPod(a, "acme/op"), newPod(a, "acme/copy", func(pod *corev1.Pod) { pod.Namespace = "tenant" })},
			want: want{"other/x " + a: "Container " + a + "/op"},
		},
		"a Pod that copies the name of one in the Lease's namespace": {
			pods: pods{newPod(a, "acme/op"), newPod(a, "acme/copy", func(pod *corev1.Pod) { pod.Namespace = "tenant" })},
			want: want{"ns/x " + a: "Container " + a + "/op"},
		},
		"a Lease that was released": {pods: pods{newPod(a, "kedacore/keda")}, want: want{`ns/operator.keda.sh ""`: "Workload a/keda gone", `ns/x ""`: "None"}},
	} {
		var lines []string
		for line := range tc.want {
			lines = append(lines, line)
		}
		slices.Sort(lines)
		// The order of a list must not matter.
		for range 2 {
			if diff := cmp.Diff(tc.want, tie(dialect.Builtin(), tc.pods, lines)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
			slices.Reverse(lines)
			slices.Reverse(tc.pods)
		}
	}
}

func TestAUsersDialectGivesItsFormAndItsLease(t *testing.T) {
	dialects, problems := dialect.Parse("file", `- {name: op, images: [acme/op], speaks: leader-elect, holders: ["op@{host}"], leaseNames: ["op-*"]}`)
	const line = "ns/op-lock op@a-x2x2x"
	got := tie(dialects, []*corev1.Pod{newPod("a-x2x2x", "acme/op nginx")}, []string{line})
	if problems != nil || got[line] != "Container a-x2x2x/op" {
		t.Errorf("got %v, with the problems %q", got, problems)
	}
}

func TestIsHeldBy(t *testing.T) {
	provisioner, scheduler := newPod("a-x2x2x", "csi-provisioner"), newPod("b-x2x2x", "kube-scheduler", onHost)
	for line, want := range map[string]string{
		"ns/d a-x2x2x":                                "true false",
		"ns/d 1700000000000-1-d":                      "true false",
		"ns/d 1700000000000-1-d taken-early":          "false false",
		"kube-system/kube-scheduler ip-10-0-1-5_uuid": "false true",
		"ns/x ip-10-0-1-5_uuid taken-early":           "false false",
		"kube-system/other ip-10-0-1-5_uuid":          "false false",
		`ns/kube-scheduler ""`:                        "false false",
	} {
		lease := newLease(line)
		if got := fmt.Sprint(IsHeldBy(lease, provisioner, dialect.Builtin()), IsHeldBy(lease, scheduler, dialect.Builtin())); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestWhatIsAnElection(t *testing.T) {
	apiServer, noDuration := newLease("kube-system/apiserver-x x"), newLease("ns/x x")
	apiServer.Labels, noDuration.Spec.LeaseDurationSeconds = map[string]string{"apiserver.kubernetes.io/identity": "kube-apiserver"}, nil
	for _, lease := range []*coordinationv1.Lease{apiServer, noDuration, newLease("kube-node-lease/node node"), {}} {
		if IsElection(lease) {
			t.Errorf("%v is taken for one", lease)
		}
	}
	if !IsElection(newLease(`ns/released ""`)) {
		t.Error("one that was released is not")
	}
}

func TestManyWorkloadsThatAreAlikeMakeFewClaims(t *testing.T) {
	leases := []*coordinationv1.Lease{newLease("ns/x run-zzzzz_uuid old"), newLease("ns/external-attacher-leader-d gone old")}
	m := NewMatcher(leases, dialect.Builtin(), now)
	for i := range 100 {
		pod := newPod(fmt.Sprintf("run-%05d", i), "csi-attacher")
		m.Consider(Describe(pod, pod.Name, inject.Programs(pod, dialect.Builtin())))
	}
	for i, h := range m.Holders(mayWriteOther) {
		if claims := len(m.leases[i].claims); claims != 2 || h.Claimants == nil {
			t.Errorf("%s has %d claims, and the holder %s", leases[i].Name, claims, summary(h))
		}
	}
}

func TestManyPodsOfOneNameMakeFewClaims(t *testing.T) {
	leases := []*coordinationv1.Lease{newLease("kube-system/plndr-cp-lock node7"), newLease("ns/d 1700000000000-1-d")}
	m := NewMatcher(leases, dialect.Builtin(), now)
	consider := func(pod *corev1.Pod) { m.Consider(Describe(pod, pod.Name, inject.Programs(pod, dialect.Builtin()))) }
	for i := range 3 * maxPodsPerName {
		consider(newPod(fmt.Sprintf("run-%05d", i), "csi-provisioner", borrowing("node7")))
	}
	consider(newPod("vip-x2x2x", "kube-vip", inSystem, func(pod *corev1.Pod) { pod.Spec.NodeName = "node7" }))
	holders := m.Holders(mayWriteOther)
	if got := holders[0].Claimants; len(got) != maxPodsPerName+1 || got[0].Name != "vip-x2x2x" {
		t.Errorf("the first of %d claimants is %s, want kube-vip", len(got), got[0].Name)
	}
	if got := len(holders[1].Claimants); got != maxPodsPerName {
		t.Errorf("the Lease that names no Pod has %d claimants", got)
	}
}
