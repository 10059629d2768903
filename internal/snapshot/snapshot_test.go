package snapshot

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/leasetune/leasetune/internal/kube"
)

// replica returns an opted-in Pod of the Job a, with fields that no plan reads.
func replica(index int) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "team", Name: fmt.Sprint("a-", index), Labels: map[string]string{"app": "a"},
			Annotations:     map[string]string{"leasetune.io/profile": "default", "cni.example/address": fmt.Sprint("10.0.0.", index)},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: "a", Controller: new(true)}},
		},
		Spec: corev1.PodSpec{
			NodeName:   fmt.Sprint("node-", index),
			Containers: []corev1.Container{{Name: "main", Image: "acme/main", Args: []string{"--debug"}, WorkingDir: "/"}},
		},
	}
}

func take(t *testing.T, client *fake.Clientset, needs Needs) *Snapshot {
	t.Helper()
	s, err := Take(t.Context(), kube.Cluster{Client: client, PolicyNamespace: "leasetune-system"}, needs)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestReplicasAreKeptOnceAndWithOnlyTheFieldsThatAPlanReads(t *testing.T) {
	notOptedIn, upgraded := replica(3), replica(4)
	notOptedIn.Annotations, upgraded.Spec.Containers[0].Image = nil, "acme/main:v2"
	client := fake.NewClientset(replica(0), replica(1), replica(2), notOptedIn, upgraded)

	replicas := take(t, client, ForRollout()).Replicas
	if len(replicas) != 2 || replicas[0].Count != 3 || replicas[1].Count != 1 {
		t.Fatalf("got %+v, want three equal Pods and the upgraded Pod", replicas)
	}
	want := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "a"}, Annotations: map[string]string{"leasetune.io/profile": "default"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "acme/main", Args: []string{"--debug"}}}},
	}
	if diff := cmp.Diff(want, replicas[0].Pod()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if replicas := take(t, client, Needs{}).Replicas; replicas != nil {
		t.Errorf("a snapshot that needs no replicas has %+v", replicas)
	}
}

func TestEachListIsReadOnceAndInPages(t *testing.T) {
	client := fake.NewClientset()
	page := 0
	client.PrependReactor("list", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
		page++
		list := &corev1.PodList{Items: []corev1.Pod{*replica(page)}}
		if page < 2 {
			list.Continue = strconv.Itoa(page)
		}
		return true, list, nil
	})
	s := take(t, client, ForRollout())

	var requests []string
	for _, action := range client.Actions() {
		request := action.GetVerb() + " " + action.GetResource().Resource
		if list, ok := action.(clienttesting.ListActionImpl); ok && list.ListOptions.Limit == 0 {
			request += " without a limit"
		}
		requests = append(requests, request)
	}
	want := []string{"list configmaps", "list namespaces", "list deployments", "list statefulsets", "list daemonsets", "list leases", "list pods", "list pods"}
	if diff := cmp.Diff(want, requests); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if len(s.Replicas) != 1 || s.Replicas[0].Count != 2 {
		t.Errorf("got %+v, want the Pods of both pages", s.Replicas)
	}
}
