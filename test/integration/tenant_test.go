package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// tenant writes, in its own namespace, what would cost an audit the most or mislead it.
type tenant struct {
	tb testing.TB
	ns string
	// client speaks protobuf, whose strings need not be UTF-8.
	client kubernetes.Interface
}

func (env *environment) newTenant(tb testing.TB, namespace string) tenant {
	config := rest.CopyConfig(env.Config)
	config.ContentType, config.QPS = runtime.ContentTypeProtobuf, -1
	client, err := kubernetes.NewForConfig(config)
	check(tb, err)
	return tenant{tb: tb, ns: namespace, client: client}
}

func (t tenant) pod(name, image string, change func(*corev1.Pod)) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{Containers: []corev1.Container{containerOf(image)}}}
	change(pod)
	check(t.tb, errorOf(t.client.CoreV1().Pods(t.ns).Create(t.tb.Context(), pod, metav1.CreateOptions{})))
}

func (t tenant) lease(name, identity string, seconds int32) {
	check(t.tb, errorOf(t.client.CoordinationV1().Leases(t.ns).Create(t.tb.Context(), &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &identity, LeaseDurationSeconds: &seconds, RenewTime: new(metav1.NewMicroTime(time.Now().Add(time.Hour)))},
	}, metav1.CreateOptions{})))
}

// configured adds a leader that mounts its config in some folders.
func (t tenant) configured(name, file string, mounts int) {
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: stringMap{"c.yaml": file}}
	check(t.tb, errorOf(t.client.CoreV1().ConfigMaps(t.ns).Create(t.tb.Context(), cm, metav1.CreateOptions{})))
	t.pod(name, "kueue:v0.14.0", func(pod *corev1.Pod) {
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}
		pod.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: source}}}
		for i := range mounts {
			pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "config", MountPath: fmt.Sprint("/etc/", i)})
		}
	})
	t.lease(name, name, 75)
}

// doItsWorst also points a Lease at a Pod of another namespace, and borrows the name of the only node.
func (t tenant) doItsWorst(victim string) {
	const timers = "leaderElection: {leaseDuration: 75s, renewDeadline: 65s, retryPeriod: 5s}\n"
	var distinctKeys strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&distinctKeys, "k%d: 1\n", i)
	}
	t.configured("repeated", strings.Repeat("a: 1\n", 6000)+timers, 1)
	t.configured("distinct", distinctKeys.String()+timers, 1)
	t.configured("nested", timers+"a: "+strings.Repeat("[", 30_000), 1)
	t.configured("mounted", timers+strings.Repeat("#", 1_000_000), 600)

	t.lease("long", strings.Repeat("x", 1_000_000), 15)
	for i := range 100 {
		t.lease(fmt.Sprint("beside-", i), "laptop", 15)
	}
	ownedBy := func(name string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Thing", Name: name, UID: "uid", Controller: new(true)}}
		}
	}
	t.pod("invalid-owner", "acme/op", ownedBy("a\xff\x9b2Jb"))
	t.lease("invalid-owner", "invalid-owner", 15)
	t.pod("long-owner", "acme/op", ownedBy(strings.Repeat("x", 500_000)))
	t.lease("long-owner", "long-owner", 15)

	t.pod("wordy", attacherImage, func(pod *corev1.Pod) { pod.Spec.Containers[0].Args = []string{strings.Repeat("x", 600_000)} })
	for i := range 100 {
		t.lease(fmt.Sprint("wordy-", i), "wordy", 15)
	}

	t.pod("borrower", attacherImage, func(pod *corev1.Pod) {
		ownedBy("borrower\x1b[2J")(pod)
		pod.Spec.Hostname = "node"
	})
	t.lease("pointed", victim, 15)
}

func TestATenantWhoDoesItsWorst(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	victims := env.newFleet(t, nil)
	victim := victims.deploy("disks", nil, containerOf(attacherImage))
	system := env.newTenant(t, metav1.NamespaceSystem)
	system.pod("kube-vip", "kube-vip:v0.8.9", func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Spec.HostNetwork = "node", true })
	system.lease("plndr-cp-lock", "node", 75)
	hostile := &fleet{env: env, t: t, ns: env.newNamespace(t, nil)}
	env.newTenant(t, hostile.ns).doItsWorst(victim.Name)

	audit := func(flags string) string {
		out, _ := leasetune(t, "", append(strings.Fields("audit -A "+flags), "--kubeconfig", env.Kubeconfig)...)
		printed := out.Stdout + out.Stderr
		if len(printed) > 200<<10 || !utf8.ValidString(printed) || strings.Contains(printed, "deployment/disks -n") {
			t.Errorf("audit %s prints %d bytes, invalid UTF-8, or a command for another's workload:\n%.3000s", flags, len(printed), printed)
		}
		return strings.Join(strings.Fields(hostile.tidy(printed)), " ")
	}
	contains(t, audit("-o wide"),
		"NS repeated pod/repeated kueue 75s/65s/5s config 60s",
		`NS pod/distinct are not known: "/etc/0/c.yaml" has over 256 KiB`, "NS distinct pod/distinct kueue 75s/?/? lease under 75s over 75s 0 exits Unknown",
		`NS pod/nested are not known: "/etc/0/c.yaml" is nested over 100 deep`, `NS pod/mounted are not known: "/etc/0/c.yaml" has over 256 KiB`,
		"NS long "+strings.Repeat("x", 100)+"… ", `"thing/a\xff\x9b2Jb"`,
		"kube-system plndr-cp-lock ambiguous", `any of these could hold the Lease: kube-system pod/kube-vip, NS thing/borrower\x1b[2J`,
		"NS pointed ambiguous", "the Lease points to "+victims.ns+" deployment/disks, which is not known to be allowed to write it")
	contains(t, audit("-o values"), `thing/a\xff\x9b2Jb`)
	audit("-o json")
	audit("-o html")
	env.drillGives(t, metav1.NamespaceSystem, "lease/plndr-cp-lock", 2, "has an ambiguous holder", `thing/borrower\x1b[2J`, "is held by a program that a pause harms")

	// A Pod that may write the Lease could have written it.
	hostile.kubectl("", "create role elect --verb=update --resource=leases")
	hostile.kubectl("", "create rolebinding elect --role=elect --serviceaccount="+victims.ns+":default")
	env.awaitRight(t, hostile.ns, victims.ns)
	contains(t, audit("-o wide"), "NS pointed "+victims.ns+"/deployment/disks csi-attacher 15s/10s/5s")
}
