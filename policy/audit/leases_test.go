package audit

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/inject"
)

func TestWhichLeaseBelongsToAContainer(t *testing.T) {
	created := time.Unix(1000, 0)
	stateful := func(pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "StatefulSet", Controller: new(true)}}
	}
	onHost := func(pod *corev1.Pod) { pod.Spec.HostNetwork = true }
	for _, tc := range []struct {
		name, images string
		change       func(*corev1.Pod)
		// Each lease is "NAMESPACE/NAME HOLDER SECONDS", with "old" after it if it was taken before the Pod was made.
		leases []string
		want   string
	}{
		{"by the Pod's name", "argo-rollouts nginx", nil, []string{"ns/a pod-x_uuid 75"}, "argo-rollouts=a"},
		{"in another namespace", "argo-rollouts", nil, []string{"other/a pod-x 75"}, "argo-rollouts=a"},
		{"another Pod's", "argo-rollouts", nil, []string{"ns/a pod-xy_uuid 75"}, ""},
		{"sidecars, by the Lease's name", "csi-attacher csi-provisioner csi-resizer", nil,
			[]string{"ns/external-attacher-leader-d pod-x 75", "ns/d pod-x 75"}, "csi-attacher=external-attacher-leader-d csi-provisioner=d"},
		{"two containers that could hold it", "argo-rollouts csi-provisioner", nil, []string{"ns/a pod-x 75"}, ""},
		{"a skipped container could hold it", "argo-rollouts csi-provisioner:v2.0.0", nil, []string{"ns/a pod-x 15"}, ""},
		{"one of a program that is not looked at", "csi-provisioner other", nil, []string{"ns/external-attacher-leader-d pod-x 15"}, ""},
		{"an earlier Pod's on the same node", "kube-scheduler", onHost, []string{"ns/kube-scheduler node_uuid 15 old"}, ""},
		{"two Leases that differ", "argo-rollouts", nil, []string{"ns/a pod-x 75", "ns/b pod-x 15"}, ""},
		{"a name that other namespaces may use", "argo-rollouts", stateful, []string{"other/a pod-x 75"}, ""},
		{"a name that an earlier Pod had", "argo-rollouts", stateful, []string{"ns/a pod-x 75 old"}, ""},
		{"a StatefulSet's own", "argo-rollouts", stateful, []string{"ns/a pod-x 75"}, "argo-rollouts=a"},
		{"the node's name, and the program's Lease", "kube-scheduler", onHost, []string{"ns/kube-scheduler node_uuid 75", "ns/b node_uuid 15"}, "kube-scheduler=kube-scheduler"},
		{"the node's name alone", "argo-rollouts", onHost, []string{"ns/a node_uuid 75"}, ""},
	} {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "pod-x", GenerateName: "pod-", CreationTimestamp: metav1.NewTime(created)},
			Spec:       corev1.PodSpec{NodeName: "node"},
		}
		for image := range strings.FieldsSeq(tc.images) {
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: image, Image: image, Args: []string{"--v=2"}})
		}
		if tc.change != nil {
			tc.change(pod)
		}
		index := leaseIndex{}
		for _, line := range tc.leases {
			words := strings.Fields(line)
			seconds, _ := strconv.Atoi(words[2])
			lease := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: &words[1], LeaseDurationSeconds: new(int32(seconds))}}
			lease.Namespace, lease.Name, _ = strings.Cut(words[0], "/")
			if lease.Spec.RenewTime = new(metav1.NewMicroTime(created.Add(time.Second))); len(words) > 3 {
				lease.Spec.AcquireTime = new(metav1.NewMicroTime(created.Add(-time.Second)))
			}
			if len(words) > 3 && !strings.Contains(words[1], "_") {
				lease.Spec.RenewTime = lease.Spec.AcquireTime
			}
			index[holderHost(lease)] = append(index[holderHost(lease)], lease)
		}
		var got []string
		tied := index.tie(pod, inject.Inspect(pod, nil, inject.Namespace{OptedIn: true}).Containers)
		for _, c := range pod.Spec.Containers {
			if lease := tied[c.Name]; lease != nil {
				got = append(got, fmt.Sprintf("%s=%s", c.Name, lease.Name))
			}
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestWhichLeaseARowShows(t *testing.T) {
	agrees, disagrees, doubtful := &Lease{}, &Lease{Disagrees: true}, &Lease{Disagrees: true, doubtful: true}
	if !disagrees.outranks(agrees) || agrees.outranks(disagrees) || !agrees.outranks(doubtful) || doubtful.outranks(agrees) || !doubtful.outranks(nil) {
		t.Error("a Lease that disagrees must win, unless it may be another container's")
	}
}
