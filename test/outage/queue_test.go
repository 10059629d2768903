//go:build outage

package outage

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// These trials show that a leader which lives without the component lease-priority also lives with it.

// trialLength lets a leader with the usual timers run out of time twice.
const trialLength = 25 * time.Second

// newAccount returns the kubeconfig of a new ServiceAccount.
func (s site) newAccount(t *testing.T, namespace, name string) string {
	t.Helper()
	_, err := s.Client.CoreV1().ServiceAccounts(namespace).Create(s.ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	check(t, err)
	return must(s.KubeconfigOf(s.ctx, namespace, name))
}

// withoutAndWithTheComponent runs some elections, each with a ServiceAccount and a standby, and expects every leader to outlive each load.
func (s site) withoutAndWithTheComponent(t *testing.T, elections int, loads ...func(end time.Time)) {
	t.Helper()
	must(s.Kubectl(s.ctx, "", "create", "clusterrolebinding", "electors", "--clusterrole=cluster-admin", "--group=system:serviceaccounts"))
	namespace, usual := s.newNamespace(t), columns[0]
	start := func(i int, kubeconfig string) elector {
		return s.startElector(t, usual, kubeconfig, namespace, fmt.Sprint("lease-", i),
			fmt.Sprint("--timeout=", usual.Renew/2), fmt.Sprint("--phase=", usual.Retry*time.Duration(i)/time.Duration(elections)))
	}
	var leaders []elector
	var kubeconfigs []string
	for i := range elections {
		kubeconfigs = append(kubeconfigs, s.newAccount(t, namespace, fmt.Sprint("operator-", i)))
		leaders = append(leaders, start(i, kubeconfigs[i]))
	}
	s.stillLeading(t, namespace, leaders)
	for i, kubeconfig := range kubeconfigs {
		start(i, kubeconfig)
	}
	try := func(when string) {
		for i, load := range loads {
			load(time.Now().Add(trialLength))
			if leading := s.stillLeading(t, namespace, leaders); len(leading) < elections {
				for _, leader := range leaders {
					if err := leader.Running(); err != nil {
						t.Log(err)
					}
				}
				t.Fatalf("%s, only %d of %d leaders outlive load %d", when, len(leading), elections, i+1)
			}
		}
	}
	try("without the component")
	must(s.Kubectl(s.ctx, "", "apply", "-f", "deploy/components/lease-priority/priority.yaml"))
	s.awaitEvery(t, time.Second, "renewals have the component's level", func() bool {
		metrics, _ := s.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(s.ctx)
		return strings.Contains(string(metrics), `apiserver_flowcontrol_dispatched_requests_total{flow_schema="leasetune-leases"`)
	})
	// The API server deals its spare seats out anew every ten seconds. The load then meets a level that has been idle.
	s.lastUntil(t, time.Now().Add(11*time.Second))
	try("with the component")
}

func TestALeaderOutlivesANeighborWhoHoldsLeaseWritesOpen(t *testing.T) {
	t.Parallel()
	ctx := interruptible(t)
	s := newSite(ctx, t, must(cluster.Start(ctx)))
	namespace := s.newNamespace(t)
	config := must(clientcmd.BuildConfigFromFlags("", s.newAccount(t, namespace, "neighbor")))
	client, url := must(rest.HTTPClientFor(config)), strings.TrimSuffix(config.Host, "/")+"/apis/coordination.k8s.io/v1/namespaces/"+namespace+"/leases"

	s.withoutAndWithTheComponent(t, 3, func(end time.Time) {
		ctx, cancel := context.WithDeadline(ctx, end)
		defer cancel()
		var writers sync.WaitGroup
		for range 100 {
			writers.Go(func() {
				// A request holds its seat while the API server waits for its body. One that is refused is sent again.
				for tries := 0; tries < 100 && ctx.Err() == nil; tries++ {
					body, _ := io.Pipe()
					context.AfterFunc(ctx, func() { _ = body.Close() })
					if response, err := client.Do(must(http.NewRequestWithContext(ctx, http.MethodPost, url, body))); err == nil {
						_ = response.Body.Close()
					}
				}
			})
		}
		writers.Wait()
		if time.Now().Before(end) {
			t.Fatal("the neighbor's writes were not held open")
		}
	})
}

func trySlowEtcd(t *testing.T, apiServerFlags []string, elections int, latencies ...time.Duration) {
	t.Helper()
	ctx := interruptible(t)
	plane := must(cluster.StartWithSlowEtcd(ctx, apiServerFlags...))
	s := newSite(ctx, t, plane.Cluster)
	var loads []func(time.Time)
	for _, latency := range latencies {
		loads = append(loads, func(end time.Time) {
			plane.SetLatency(latency)
			defer plane.SetLatency(0)
			s.lastUntil(t, end)
		})
	}
	s.withoutAndWithTheComponent(t, elections, loads...)
}

func TestSixtyLeadersOutliveASlowEtcd(t *testing.T) {
	t.Parallel()
	trySlowEtcd(t, nil, 60, 2*time.Second)
}

func TestThirtyLeadersOutliveASlowEtcdWith150Seats(t *testing.T) {
	t.Parallel()
	trySlowEtcd(t, []string{"--max-requests-inflight=100", "--max-mutating-requests-inflight=50"}, 30, 250*time.Millisecond, 2*time.Second)
}
