package audit

import (
	"fmt"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"

	corev1 "k8s.io/api/core/v1"
)

func TestIncidents(t *testing.T) {
	type exit = func(*corev1.Pod)
	failed := func(ago time.Duration) exit { return fixture.Exited(1, 1, "Error", ago) }
	const second = time.Second
	for name, tc := range map[string]struct {
		// exits has the last exit of the leader of each of the workloads a, b, c and d.
		exits []exit
		want  []string
	}{
		"one exit is no incident": {exits: []exit{failed(0), fixture.Unchanged}},
		"two exits 90 seconds apart are one": {
			exits: []exit{failed(90 * second), failed(0)},
			want:  []string{"11:58:30 to 12:00:00 [deployment/a deployment/b] over 5s"},
		},
		"two exits 91 seconds apart are none": {exits: []exit{failed(91 * second), failed(0)}},
		"the latest of two incidents comes first": {
			exits: []exit{failed(time.Hour), failed(time.Hour), failed(second), failed(0)},
			want:  []string{"11:59:59 to 12:00:00 [deployment/c deployment/d] over 5s", "11:00:00 to 11:00:00 [deployment/a deployment/b] over 5s"},
		},
		"a clean exit counts": {
			exits: []exit{failed(0), fixture.Exited(1, 0, "Completed", 0)},
			want:  []string{"12:00:00 to 12:00:00 [deployment/a deployment/b] over 5s"},
		},
		"SIGKILL and SIGTERM do not count":         {exits: []exit{failed(0), fixture.Exited(1, 137, "Error", 0), fixture.Exited(1, 143, "Error", 0)}},
		"a lack of memory does not count":          {exits: []exit{failed(0), fixture.Exited(1, 1, "OOMKilled", 0)}},
		"a node's reboot does not count":           {exits: []exit{failed(0), fixture.Exited(1, 255, "Unknown", 0), fixture.Exited(1, 1, "ContainerStatusUnknown", 0)}},
		"a failure to start does not count":        {exits: []exit{failed(0), fixture.Exited(1, 128, "StartError", 0)}},
		"the exit of a deleted Pod does not count": {exits: []exit{failed(0), func(pod *corev1.Pod) { failed(0)(pod); fixture.Terminating(pod) }}},
	} {
		t.Run(name, func(t *testing.T) {
			var cluster fixture.Cluster
			for i, last := range tc.exits {
				name := "abcd"[i : i+1]
				cluster.Apps = append(cluster.Apps, fixture.App{Name: name, Pods: []exit{last}})
				cluster.Leases = append(cluster.Leases, fixture.Lease{Name: "external-attacher-leader-" + name, Holder: name + "-5d8f7b6c4-x2x2b"})
			}
			var got []string
			for _, i := range auditOf(t, cluster, 0).Incidents {
				got = append(got, fmt.Sprintf("%s to %s %v over %s", i.From.Format(time.TimeOnly), i.Until.Format(time.TimeOnly), i.Workloads, i.OutageOver))
			}
			fixture.Same(t, tc.want, got)
		})
	}
}

func TestTwoLeasesOfOneWorkloadAreNoIncident(t *testing.T) {
	crashed := fixture.App{Containers: fixture.Running("acme/operator"), Pods: fixture.Pods{fixture.Exited(1, 1, "Error", 0)}}
	fixture.Same(t, nil, auditOf(t, fixture.Cluster{Apps: []fixture.App{crashed}, Leases: []fixture.Lease{{Name: "one"}, {Name: "two"}}}, 0).Incidents)
}
