package integration

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// peakMemory returns the most MiB that a process has had resident. It needs Linux.
func peakMemory(b *testing.B, process *cluster.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID()))
	check(b, err)
	peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return peak / 1024
}

// BenchmarkWatchOfLeases compares a controller's peak memory among no Leases with its peak among 3,000, each of which is renewed
// five times. That controller is a standby, so it only records, and any write that it sends is counted.
func BenchmarkWatchOfLeases(b *testing.B) {
	const count, renewals, workers = 3000, 5, 8
	policy := filepath.Join(b.TempDir(), "policy.yaml")
	check(b, os.WriteFile(policy, []byte("apiVersion: audit.k8s.io/v1\nkind: Policy\nomitStages: [RequestReceived]\nrules: "+
		"[{level: Metadata, users: ['system:serviceaccount:leasetune-system:leasetune-controller']}]"), 0o600))
	env := newEnvironment(b, "--audit-policy-file="+policy, "--audit-log-path="+policy+".log")
	lease := func(name string) *coordinationv1.Lease {
		spec := coordinationv1.LeaseSpec{HolderIdentity: new(name + "-5d8f7b6c4-x2x2b_894a96a4-ed11-4c6e-8d0e-179837705675"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro())}
		return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	}
	check(b, errorOf(env.Client.CoordinationV1().Leases(cluster.Namespace).Create(b.Context(), lease("leasetune-controller"), metav1.CreateOptions{})))
	controller, _, err := env.StartController(b.Context(), binary)
	check(b, err)
	lastFor(b, 10*time.Second)
	idle, leases := peakMemory(b, controller), env.Client.CoordinationV1().Leases("default")
	for b.Loop() {
		check(b, leases.DeleteCollection(b.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
		var work sync.WaitGroup
		for worker := range workers {
			work.Go(func() {
				var own []*coordinationv1.Lease
				for i := worker; i < count; i += workers {
					created, err := leases.Create(b.Context(), lease(fmt.Sprint("external-attacher-leader-", i)), metav1.CreateOptions{})
					if own = append(own, created); err != nil {
						b.Error(err)
					}
				}
				for i := range renewals * len(own) {
					renewed := own[i%len(own)]
					renewed.Spec.RenewTime = new(metav1.NowMicro())
					var err error
					if own[i%len(own)], err = leases.Update(b.Context(), renewed, metav1.UpdateOptions{}); err != nil {
						b.Error(err)
					}
				}
			})
		}
		work.Wait()
	}
	// A new process lists them all.
	watching := peakMemory(b, controller)
	check(b, controller.Stop())
	controller, _, err = env.StartController(b.Context(), binary)
	check(b, err)
	lastFor(b, 10*time.Second)
	requests, err := os.ReadFile(policy + ".log")
	check(b, err)
	more, writes := max(watching, peakMemory(b, controller))-idle, len(regexp.MustCompile(`"verb":"(create|update|patch|delete)`).FindAll(requests, -1))
	b.ReportMetric(idle, "idle-MiB")
	b.ReportMetric(more, "more-MiB")
	b.ReportMetric(float64(writes), "writes")
	if more >= 50 || writes > 0 || !strings.Contains(string(requests), `"verb":"watch"`) {
		b.Error("the targets are under 50 MiB more, and no write")
	}
}

var pagesFolder = flag.String("pages", "", "A folder into which BenchmarkDrillOfTheCharts writes its reports")

// BenchmarkDrillOfTheCharts times drill -A for the leaders of 16 charts, with the timers that the webhook gives them. Each is played
// by client-go's elector. With -pages it then freezes the API server for 40 s, and saves the reports that README.md has a picture of.
func BenchmarkDrillOfTheCharts(b *testing.B) {
	c, err := clusters.startBreakable(b.Context())
	check(b, err)
	b.Cleanup(func() { check(b, c.Stop()) })
	env := install(b, c.Cluster)
	run := func(command string) string {
		out, _ := env.Shell(b.Context(), "PATH="+filepath.Dir(binary)+":$PATH; "+command)
		return out
	}
	check(b, env.hook.Apply(b.Context(), "deploy/examples/all-namespaces"))
	stopPlaying := env.installCharts(b)
	run(`kubectl create role elect -n kube-system --verb=update --resource=leases
		kubectl create rolebinding elect -n kube-system --role=elect --serviceaccount=cert-manager:default
		leasetune audit -A -o plan | kubectl apply --server-side -f - && leasetune rollout -A`)
	stopPlaying()
	env.startElectors(b, run("leasetune audit -A -o json"))
	controller, _, err := env.StartController(b.Context(), binary)
	check(b, err)

	folder := *pagesFolder
	if folder == "" {
		folder = b.TempDir()
	}
	for b.Loop() {
		if progress := run("leasetune drill -A -o html 2>&1 >" + folder + "/drill.html | tee " + folder + "/drill.log"); strings.Count(progress, ": Survived: ") != 22 {
			b.Errorf("not all of the 22 leaders have survived:\n%s", progress)
		}
	}
	if *pagesFolder != "" {
		check(b, c.APIServer.Signal(syscall.SIGSTOP))
		lastFor(b, 40*time.Second)
		check(b, c.APIServer.Signal(syscall.SIGCONT))
		eventually(b, func() error { return errorOf(env.Shell(b.Context(), "kubectl get events -A | grep -w Outage")) })
		run("leasetune audit -A -o html >" + folder + "/audit.html; leasetune audit -A >" + folder + "/audit.txt")
		check(b, controller.Running())
	}
}

// startElectors runs an elector for each leader of an audit. One whose timers are not known gets the usual ratios.
func (env *environment) startElectors(b *testing.B, audit string) {
	var report struct {
		Leases []struct {
			Namespace, Name, Holder string
			DurationSeconds         int
			Timers                  struct{ RenewDeadline, RetryPeriod metav1.Duration }
		}
	}
	check(b, json.Unmarshal([]byte(audit), &report))
	for _, l := range report.Leases {
		r := rejoiner{
			namespace: l.Namespace, lease: l.Name, identity: l.Holder, leaseDuration: time.Duration(l.DurationSeconds) * time.Second,
			renewDeadline: l.Timers.RenewDeadline.Duration, retryPeriod: l.Timers.RetryPeriod.Duration,
		}
		if r.renewDeadline == 0 {
			r.renewDeadline = r.leaseDuration * 2 / 3
		}
		r.start(b, env)
	}
}
