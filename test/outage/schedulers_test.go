//go:build outage

// Package outage puts real leaders through outages, crashes, partitions and full queues, in real time. Run it with `make outage`.
package outage

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

const outage = 45 * time.Second

// bench is a cluster for one scenario or more.
type bench struct {
	site
	// The programs that hold elections.
	newScheduler, oldScheduler, manager program
}

func TestRealSchedulers(t *testing.T) {
	t.Parallel()
	ctx := interruptible(t)
	binary := must(cluster.Build(ctx, t.TempDir(), "cmd/leasetune"))
	b := &bench{site: newSite(ctx, t, must(cluster.Start(ctx)))}
	if !b.Has("kube-scheduler") {
		t.Fatal("the control plane has no kube-scheduler; install micromamba, and unset KUBEBUILDER_ASSETS")
	}
	must(b.Install(ctx, binary))
	b.newScheduler = schedulerIn(must(cluster.Assets(ctx)), "v1.34.3")
	b.oldScheduler = schedulerIn(must(cluster.Tool(ctx, "old-scheduler")), "v1.25.3")
	b.manager = program{path: must(cluster.Build(ctx, t.TempDir(), "test/outage/manager")), image: "example.com/manager:v1", dialect: "leader-elect"}

	// They mostly wait, so they run side by side whatever the number of cores.
	var scenarios sync.WaitGroup
	scenarios.Go(func() { t.Run("an outage", b.outage) })
	scenarios.Go(func() { t.Run("a crash under fast", func(t *testing.T) { b.crash(t, "fast", 0) }) })
	scenarios.Go(func() {
		t.Run("a crash under openshift", func(t *testing.T) { b.crash(t, "openshift", 2*time.Minute) })
	})
	for name, p := range map[string]program{"scheduler": b.newScheduler, "manager": b.manager} {
		scenarios.Go(func() { t.Run("a "+name+" is cut off", func(t *testing.T) { b.cutOff(t, p, name+"-cut-off") }) })
		scenarios.Go(func() {
			t.Run("a "+name+" is cut off until the takeover", func(t *testing.T) { b.cutHeals(t, p, name+"-healed") })
		})
	}
	scenarios.Go(func() { t.Run("a standby counts its own lease", b.mixedReplicas) })
	scenarios.Wait()
}

// program is a real program, and what a Pod that runs it looks like.
type program struct {
	path, image, dialect string
	flags                []string
}

func schedulerIn(folder, version string) program {
	return program{path: filepath.Join(folder, "kube-scheduler"), image: "registry.k8s.io/kube-scheduler:" + version, flags: []string{"--secure-port=0"}}
}

func (b *bench) scheduler(t *testing.T, profile, lease, kubeconfig string) *cluster.Process {
	t.Helper()
	return b.start(t, b.newScheduler, profile, lease, kubeconfig)
}

// start runs a program with the flags that its Pod is admitted with, and waits until it joins the election.
func (b *bench) start(t *testing.T, p program, profile, lease, kubeconfig string) *cluster.Process {
	t.Helper()
	pod, err := b.Client.CoreV1().Pods("default").Create(b.ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "program", Annotations: map[string]string{"leasetune.io/profile": profile, "leasetune.io/dialect": p.dialect}},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "main", Image: p.image,
			Command: append([]string{filepath.Base(p.path), "--kubeconfig=" + kubeconfig, "--leader-elect-resource-name=" + lease}, p.flags...),
		}}},
	}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		t.Fatal(err)
	}
	process, err := b.StartProgram(p.path, pod.Spec.Containers[0].Command[1:])
	if err != nil {
		t.Fatal(err)
	}
	b.await(t, "it joins the election", func() bool {
		if err := process.Running(); err != nil {
			t.Fatal(err)
		}
		return strings.Contains(process.Log(), "ttempting to acquire leader lease")
	})
	return process
}

// nextWrite waits for a write to a Lease that comes after now.
func (b *bench) nextWrite(t *testing.T, name string) (spec coordinationv1.LeaseSpec) {
	t.Helper()
	now := time.Now()
	b.await(t, "the Lease "+name+" is written", func() bool {
		lease, err := b.Client.CoordinationV1().Leases("kube-system").Get(b.ctx, name, metav1.GetOptions{})
		spec = lease.Spec
		return err == nil && spec.RenewTime.After(now)
	})
	return spec
}

func (b *bench) outage(t *testing.T) {
	link := b.link(t)
	untuned, tuned := b.scheduler(t, "none", "untuned", link.Kubeconfig), b.scheduler(t, "default", "tuned", link.Kubeconfig)
	b.nextWrite(t, "untuned")
	before := b.nextWrite(t, "tuned")

	link.Cut()
	start := time.Now()
	var exited time.Duration
	b.await(t, "the outage is over", func() bool {
		if exited == 0 && untuned.Running() != nil {
			exited = time.Since(start)
		}
		return time.Since(start) >= outage
	})
	if err := errors.Join(link.Restore(b.ctx), tuned.Running()); err != nil {
		t.Fatal(err)
	}
	restored := time.Now()
	after := b.nextWrite(t, "tuned")

	if exited == 0 || !strings.Contains(untuned.Log(), "Leaderelection lost") {
		t.Errorf("with its own timers it did not lose its Lease: %v", untuned.Running())
	}
	if *after.HolderIdentity != *before.HolderIdentity || !after.AcquireTime.Equal(before.AcquireTime) || tuned.Running() != nil {
		t.Errorf("under default the Lease went from %v to %v: %v", before, after, tuned.Running())
	}
	t.Logf("with its own timers it exited %.1f s into the outage; under default it renewed %.1f s after the outage",
		exited.Seconds(), after.RenewTime.Sub(restored).Seconds())
}

// crash kills a leader just after a renewal, and expects a successor within the bound, but no sooner than least.
func (b *bench) crash(t *testing.T, preset string, least time.Duration) {
	leader := b.scheduler(t, preset, preset, b.Kubeconfig)
	b.nextWrite(t, preset)
	b.scheduler(t, preset, preset, b.Kubeconfig)
	before := b.nextWrite(t, preset)
	leader.Kill()
	killed := time.Now()
	after := b.nextWrite(t, preset)

	triple, _ := timers.Preset(preset)
	took, bound := after.AcquireTime.Sub(killed), election.Behavior{}.Guarantees(triple).Failover
	t.Logf("a successor led after %.1f s; the bound is %.1f s", took.Seconds(), bound.Seconds())
	if *after.HolderIdentity == *before.HolderIdentity || took <= least || took > bound {
		t.Errorf("the Lease went from %v to %v; want a successor after more than %s", before, after, least)
	}
}
