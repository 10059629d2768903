package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

//go:embed pod.yaml
var podYAML []byte

// newPod returns the Pod of pod.yaml, with its sidecar repeated until it has that many containers.
func newPod(containers int) *corev1.Pod {
	var pod corev1.Pod
	if err := yaml.UnmarshalStrict(podYAML, &pod); err != nil {
		panic(err)
	}
	for i := len(pod.Spec.Containers); i < containers; i++ {
		sidecar := pod.Spec.Containers[1].DeepCopy()
		sidecar.Name += "-" + strconv.Itoa(i)
		pod.Spec.Containers = append(pod.Spec.Containers, *sidecar)
	}
	return &pod
}

// variedPod returns the nth of many Pods that differ in their owner, their images and their arguments, so that
// nothing which leasetune remembers of one helps with the next.
func variedPod(n int) *corev1.Pod {
	pod := newPod(2)
	owner := fmt.Sprint("controller-", n)
	pod.GenerateName, pod.OwnerReferences[0].Name = owner+"-", owner
	driver, sidecar := &pod.Spec.Containers[0], &pod.Spec.Containers[1]
	driver.Image = fmt.Sprintf("registry.example.com/acme/driver-%d:v1.8.2", n)
	sidecar.Image = fmt.Sprintf("mirror-%d.example.com/%s:v5.3.%d", n, []string{"csi-provisioner", "csi-attacher", "csi-resizer"}[n%3], n%10)
	sidecar.Args = append(sidecar.Args, fmt.Sprint("--worker-threads=", n))
	return pod
}

// newPodWithoutProfile returns a Pod that only its namespace's label can opt in.
func newPodWithoutProfile() *corev1.Pod {
	pod := newPod(2)
	delete(pod.Annotations, inject.ProfileKey)
	return pod
}

// flagsFor returns what a sidecar must gain for a triple.
func flagsFor(t timers.Triple) []string {
	return []string{
		"--leader-election-lease-duration=" + timers.Format(t.Lease),
		"--leader-election-renew-deadline=" + timers.Format(t.Renew),
		"--leader-election-retry-period=" + timers.Format(t.Retry),
	}
}

// gained returns an error unless that many sidecars have gained just these flags, and the other containers none.
// A webhook that failed open would otherwise pass for a fast one.
func gained(sent, admitted *corev1.Pod, sidecars int, flags []string) error {
	for i, c := range sent.Spec.Containers {
		want := c.Args
		if 0 < i && i <= sidecars {
			want = slices.Concat(want, flags)
		}
		if got := admitted.Spec.Containers[i].Args; !slices.Equal(got, want) {
			return fmt.Errorf("container %s has the args %q, want %q", c.Name, got, want)
		}
	}
	return nil
}
