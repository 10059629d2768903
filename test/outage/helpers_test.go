//go:build outage

package outage

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

// electorProgram is the path of the command in the folder elector.
var electorProgram string

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	dir := must(os.MkdirTemp("", "leasetune-build-"))
	defer func() { _ = os.RemoveAll(dir) }()
	electorProgram = must(cluster.Build(context.Background(), dir, "test/outage/elector"))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// interruptible returns a context that ends on Ctrl-C, or after the test's other cleanups.
func interruptible(tb testing.TB) context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	tb.Cleanup(stop)
	return ctx
}

// site is a cluster in which electors run.
type site struct {
	*cluster.Cluster
	// ctx ends on Ctrl-C.
	ctx context.Context
}

func newSite(ctx context.Context, tb testing.TB, c *cluster.Cluster) site {
	tb.Cleanup(func() { _ = c.Stop() })
	return site{Cluster: c, ctx: ctx}
}

// lastUntil lets a fault go on until a time.
func (s site) lastUntil(tb testing.TB, end time.Time) {
	tb.Helper()
	select {
	case <-time.After(time.Until(end)):
	case <-s.ctx.Done():
		tb.Fatal("interrupted")
	}
}

func (s site) await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	s.awaitEvery(tb, cluster.PollInterval, what, done)
}

func (s site) awaitEvery(tb testing.TB, interval time.Duration, what string, done func() bool) {
	tb.Helper()
	if err := wait.PollUntilContextTimeout(s.ctx, interval, 6*time.Minute, true, func(context.Context) (bool, error) { return done(), nil }); err != nil {
		tb.Fatalf("waiting until %s: %v", what, err)
	}
}

// link returns a way to the API server that is cut when the test ends.
func (s site) link(tb testing.TB) *cluster.Link {
	tb.Helper()
	link, err := s.NewLink(s.ctx, s.Kubeconfig)
	check(tb, err)
	tb.Cleanup(link.Cut)
	return link
}

func (s site) newNamespace(tb testing.TB) string {
	tb.Helper()
	namespace, err := s.Client.CoreV1().Namespaces().Create(s.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "electors-"}}, metav1.CreateOptions{})
	check(tb, err)
	return namespace.Name
}

// setting is what an elector is started with.
type setting struct {
	timers.Triple
	// deadConnection is zero for client-go's own.
	deadConnection time.Duration
}

func settingOf(written string, deadConnection time.Duration) setting {
	values, violations := timers.ParseTriple(written)
	triple, isWhole := values.Triple()
	if !isWhole || violations != nil {
		panic(fmt.Sprint(written, " is no valid triple: ", violations))
	}
	return setting{triple, deadConnection}
}

// elector is a process of electorProgram.
type elector struct {
	*cluster.Process
	lease string
}

// startElector starts an elector that is killed when the test ends.
func (s site) startElector(tb testing.TB, with setting, kubeconfig, namespace, lease string, flags ...string) elector {
	tb.Helper()
	env := []string{"GOMAXPROCS=1"}
	if with.deadConnection > 0 {
		variables, _ := dialect.DeadConnectionEnv(with.deadConnection)
		for _, variable := range variables {
			env = append(env, variable.Name+"="+variable.Value)
		}
	}
	process, err := s.StartProgram(electorProgram, append(flags, "--kubeconfig="+kubeconfig, "--namespace="+namespace, "--name="+lease,
		fmt.Sprint("--lease=", with.Lease), fmt.Sprint("--renew=", with.Renew), fmt.Sprint("--retry=", with.Retry)), env...)
	check(tb, err)
	tb.Cleanup(process.Kill)
	return elector{Process: process, lease: lease}
}

// stillLeading waits until each of the leaders has exited, or has renewed its Lease twice more. It returns those that run.
func (s site) stillLeading(tb testing.TB, namespace string, leaders []elector) (running []elector) {
	tb.Helper()
	for range 2 {
		since := time.Now()
		s.awaitEvery(tb, time.Second/2, "each leader renews or exits", func() bool {
			leases, err := s.Client.CoordinationV1().Leases(namespace).List(s.ctx, metav1.ListOptions{})
			if err != nil {
				return false
			}
			renewedBy := map[string]string{}
			for _, lease := range leases.Items {
				if lease.Spec.RenewTime.After(since) {
					renewedBy[lease.Name] = *lease.Spec.HolderIdentity
				}
			}
			running = nil
			for _, leader := range leaders {
				if leader.Running() != nil {
					continue
				}
				if renewedBy[leader.lease] != fmt.Sprint(leader.PID()) {
					return false
				}
				running = append(running, leader)
			}
			return true
		})
	}
	return running
}
