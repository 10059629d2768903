package controller

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

// logged receives each line of the log. The logger is global and can be set only once, so the tests share it.
var logged func(line string)

func TestMain(m *testing.M) {
	log.SetLogger(funcr.New(func(_, line string) { logged(line) }, funcr.Options{}))
	m.Run()
}

// clusterThatIsDown fails every request, except that it may list the metadata of Pods.
func clusterThatIsDown(t *testing.T, listsPods bool) kube.Cluster {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body := `{"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadataList"}`
		if !listsPods || !strings.HasSuffix(r.URL.Path, "/pods") {
			w.WriteHeader(http.StatusServiceUnavailable)
			body = `{"apiVersion":"v1","kind":"Status","status":"Failure","code":503,"message":"etcd is down"}`
		}
		_, _ = fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL}
	return kube.Cluster{Client: kubernetes.NewForConfigOrDie(config), Metadata: metadata.NewForConfigOrDie(config)}
}

func failedRestarts(t *testing.T, registry prometheus.Gatherer) (count float64) {
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		for _, metric := range family.Metric {
			if family.GetName() == "leasetune_restarts_total" && metric.Label[0].GetValue() == "Failed" {
				count += metric.Counter.GetValue()
			}
		}
	}
	return count
}

func TestWhatARolloutReports(t *testing.T) {
	const leftBehind = `"level"=0 "msg"="Left a workload behind" "namespace"="ns" `
	type report struct {
		Log            []string
		Halts          bool
		FailedRestarts float64
	}
	for name, tc := range map[string]struct {
		kind      workload.Kind
		listsPods bool
		want      report
	}{
		"the workload cannot be read": {
			kind: workload.Deployment, want: report{Log: []string{`"msg"="Could not plan a rollout" "error"="etcd is down"`}, Halts: true},
		},
		"the Pods to evict cannot be listed": {
			kind: "ReplicaSet", want: report{Log: []string{`"msg"="Could not begin a rollout" "error"="etcd is down"`}, Halts: true},
		},
		"a step fails": {
			kind: "ReplicaSet", listsPods: true,
			want: report{Log: []string{leftBehind + `"workload"="replicaset/a" "result"="Failed" "why"="etcd is down"`}, Halts: true, FailedRestarts: 1},
		},
		"a workload cannot be restarted": {
			kind: workload.BarePod,
			want: report{Log: []string{leftBehind + `"workload"="pod/a" "result"="CannotRestart" "why"="it has no controller; delete it and create it again"`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got report
			logged = func(line string) { got.Log = append(got.Log, line) }
			registry := prometheus.NewRegistry()
			due := &status.Status{Rows: []*status.Row{{Workload: workload.Workload{Namespace: "ns", Kind: tc.kind, Name: "a"}, State: status.Stale}}}

			err := New(clusterThatIsDown(t, tc.listsPods), Options{Evict: true}, registry).roll(t.Context(), due)
			got.Halts, got.FailedRestarts = err != nil, failedRestarts(t, registry)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAStatusThatCannotBeReadIsLogged(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var got string
	logged = func(line string) {
		got = line
		stop()
	}
	err := New(clusterThatIsDown(t, false), Options{Interval: time.Hour}, prometheus.NewRegistry()).Start(ctx)
	if want := `"msg"="Could not read the status" "error"="etcd is down"`; err != nil || got != want {
		t.Errorf("it ends with %v, and logs %s; want %s", err, got, want)
	}
}
