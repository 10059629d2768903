package integration

import (
	"fmt"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// BenchmarkHandover ends 100 leaders at once, among 10,000 Pods and 1,000 other Leases. An operation lasts from the
// first report of an end until the last release. Run it on Linux.
func BenchmarkHandover(b *testing.B) {
	env := newEnvironment(b)
	const leaders = 100
	env.addPods(b, 0, 10_000)
	if _, err := env.Kubectl(b.Context(), "", "create", "clusterrolebinding", "bench", "--clusterrole=cluster-admin", "--serviceaccount=default:default"); err != nil {
		b.Fatal(err)
	}
	r, released := env.startHandover(b), 0
	for b.Loop() {
		b.StopTimer()
		all := make([]*leader, leaders)
		for i := range all {
			all[i] = env.newLeader("default")
			all[i].lease.Name = fmt.Sprint("leader-", released+i)
			if err := all[i].create(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
		env.catchUp(b, r)
		b.StartTimer()
		var kubelets sync.WaitGroup
		for _, l := range all {
			kubelets.Go(func() {
				if err := l.report(b.Context(), corev1.PodRunning, terminatedBy("Error")); err != nil {
					b.Error(err)
				}
			})
		}
		kubelets.Wait()
		released += leaders
		r.shows(b, fmt.Sprint(`leasetune_handovers_total{reason="",result="released"} `, released))
	}
	b.ReportMetric(peakMemory(b, r.Process), "peak-MiB")
}
