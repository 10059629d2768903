package node

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	podInterval = 40 * time.Millisecond
	minPods     = 500
	maxPods     = 5000
)

// missesNoPod creates Pods steadily from before disturb starts until after it ends, and at least minPods of them.
func missesNoPod(t *testing.T, lease string, disturb func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	started, disturbed, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var created, missed int
	go func() {
		defer close(done)
		for tick := time.Tick(podInterval); created < maxPods && ctx.Err() == nil; <-tick {
			if got, err := leaseOfNewPod(ctx); err != nil || got != lease {
				missed++
			}
			if created++; created == 25 {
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
