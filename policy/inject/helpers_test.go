package inject

import (
	"encoding/json"
	"testing"

	evanphx "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
)

type (
	annotations = map[string]string
	containers  = []corev1.Container
)

const (
	digest        = "@sha256:0000000000000000000000000000000000000000000000000000000000000000"
	electFlags    = "--leader-elect-lease-duration=75s --leader-elect-renew-deadline=65s --leader-elect-retry-period=5s"
	electionFlags = "--leader-election-lease-duration=75s --leader-election-renew-deadline=65s --leader-election-retry-period=5s"
)

var (
	attacher  = corev1.Container{Name: "attacher", Image: "registry.k8s.io/sig-storage/csi-attacher:v4.10.0", Args: []string{"--v=2"}}
	resizer   = corev1.Container{Name: "resizer", Image: "registry.k8s.io/sig-storage/csi-resizer:v1.14.0"}
	manager   = corev1.Container{Name: "manager", Image: "controller:latest", Command: []string{"/manager"}, Args: []string{"--leader-elect"}}
	kubeVIP   = corev1.Container{Name: "vip", Image: "ghcr.io/kube-vip/kube-vip:v0.8.9", Args: []string{"manager"}}
	prober    = corev1.Container{Name: "manager", Image: "kube-controller-manager:v1.34.3", Command: []string{"/bin/prober"}, Args: []string{"-command", "{}"}}
	scheduler = corev1.Container{Name: "scheduler", Image: "registry.k8s.io/kube-scheduler:v1.34.3", Command: []string{"kube-scheduler"}}
	strimzi   = corev1.Container{Name: "strimzi", Image: "quay.io/strimzi/operator:0.50.0"}
	proxy     = corev1.Container{Name: "mesh-proxy", Image: "mesh/proxy:1", Args: []string{"proxy"}}
)

// cilium has a liveness probe that asks the API server every 10 s.
func cilium(failureThreshold int32) corev1.Container {
	return corev1.Container{Name: "cilium", Image: "quay.io/cilium/operator-generic:v1.20.0", Command: []string{"cilium-operator-generic"}, LivenessProbe: &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz"}}, PeriodSeconds: 10, FailureThreshold: failureThreshold,
	}}
}

func withImage(c corev1.Container, image string) corev1.Container {
	c.Image = image
	return c
}

func withLine(c corev1.Container, command []string, args ...string) corev1.Container {
	c.Command, c.Args = command, args
	return c
}

func newPod(a annotations, all ...corev1.Container) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod", Annotations: a}, Spec: corev1.PodSpec{Containers: all}}
}

func clusterPolicy(data map[string]string) policy.View {
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: policy.ConfigMapName}, Data: data}
	return policy.View{Cluster: policy.Parse(cm, "system")}
}

// threeTimers gives every program exactly 75s/65s/5s as its default, and no goal.
var threeTimers = Namespace{Policies: clusterPolicy(map[string]string{"preset": "default", "retryPeriod": "5s"})}

// testPolicies is like threeTimers, and adds dialects of the kinds that the catalog lacks.
var testPolicies = clusterPolicy(map[string]string{"preset": "default", "retryPeriod": "5s", "dialects.yaml": `
- name: by-env
  images: [acme/by-env]
  timers: {leaseDuration: {env: LEASE}, renewDeadline: {env: RENEW}, retryPeriod: {fixed: 2s}}
- {name: fixed, images: [acme/fixed], notConfigurable: its timers are constants; ask its makers}
- {name: driver, images: [acme/driver], binaries: [driver], subcommand: node, speaks: leader-elect}
- {name: gate, images: [acme/gate], speaks: leader-elect, harm: [{maxLease: 30s, effect: the gate opens}]}
- {name: ttl-only, images: [acme/ttl-only], timers: {ttl: {env: TTL}}}
`})

// apply runs a plan's patch over an object's JSON, with the library that the API server uses.
func apply[T any](t *testing.T, object *T, plan Plan) *T {
	t.Helper()
	raw, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	operations, err := json.Marshal(plan.Patch)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := evanphx.DecodePatch(operations)
	if err != nil {
		t.Fatal(err)
	}
	raw, err = decoded.Apply(raw)
	if err != nil {
		t.Fatalf("%s: %v", operations, err)
	}
	patched := new(T)
	if err := json.Unmarshal(raw, patched); err != nil {
		t.Fatal(err)
	}
	return patched
}

// admit plans and patches a Pod, and checks that a second pass is empty.
func admit(t *testing.T, pod *corev1.Pod, ns Namespace) (*corev1.Pod, Plan) {
	t.Helper()
	plan := PlanPod(pod, ns)
	patched := apply(t, pod, plan)
	if again := PlanPod(patched, ns).Patch; len(again) > 0 {
		t.Errorf("a second pass gives %v", again)
	}
	return patched, plan
}
