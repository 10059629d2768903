package node

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	podInterval = 40 * time.Millisecond
	minPods     = 500
	maxPods     = 5000
)

// missesNoPod creates Pods steadily from before disturb starts until after it ends, and at least minPods of them.
// Each must get the lease of 90s, which the tests write into the policy.
func missesNoPod(t *testing.T, disturb func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	started, disturbed, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var created, missed int
	go func() {
		defer close(done)
		for tick := time.Tick(podInterval); created < maxPods && ctx.Err() == nil; <-tick {
			if got, err := leaseOfNewPod(ctx); err != nil || got != "90s" {
				missed++
			}
			created++
			if created == 25 {
				close(started)
			}
			select {
			case <-disturbed:
				if created >= minPods {
					return
				}
			default:
			}
		}
	}()
	<-started
	disturb()
	close(disturbed)
	<-done
	t.Logf("%d of %d Pods were missed", missed, created)
	if missed > 0 || created < minPods || created == maxPods {
		t.Errorf("want none missed, of at least %d and under %d", minPods, maxPods)
	}
	check(t, client.CoreV1().Pods("default").DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{FieldSelector: "spec.schedulerName=none"}))
}

// logUsage prints the figures behind the Deployment's requests and limits. The tests share a process namespace with the node.
func logUsage(t *testing.T, when string) {
	t.Helper()
	t.Logf("%s:\n%s", when, sh(t, `for status in $(grep -ls '^Name:.leasetune$' /proc/[0-9]*/status); do
		grep -E 'VmRSS|VmHWM' "$status" | xargs
		awk '{ print "CPU:", ($14 + $15) * 10, "ms" }' "${status%status}stat"
	done`))
}

func burst(t *testing.T) {
	logUsage(t, "after the steady load")
	pod := probePod()
	pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "LARGE", Value: strings.Repeat("x", 1<<20)}}
	var senders sync.WaitGroup
	for range 20 {
		senders.Go(func() {
			for range 5 {
				if _, err := client.CoreV1().Pods("default").Create(t.Context(), pod.DeepCopy(), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	settled(t, 2)
	logUsage(t, "after 100 Pods of 1 MiB, 20 at a time")
}
