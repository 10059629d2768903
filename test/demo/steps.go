package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const patchPolicy = "patch configmap leasetune-policy -n leasetune-system -p "

func (d *demo) deploy(ctx context.Context) error {
	fmt.Println("\n# A controller, with its own timers.")
	if err := d.kubectl(ctx, "create deployment scheduler --replicas=0 --image=registry.k8s.io/kube-scheduler:v1.34.3 -- kube-scheduler --leader-elect"); err != nil {
		return err
	}
	// Its Lease is in kube-system, so audit takes the Pod for the holder only if the Pod may write that Lease.
	if err := d.kubectl(ctx, "create clusterrolebinding scheduler --clusterrole=system:kube-scheduler --serviceaccount=default:default"); err != nil {
		return err
	}
	// The program will run on this machine, and put its host name into the Lease. So that is the Pod's host name too.
	start := fmt.Sprintf(`{"spec":{"replicas":1,"template":{"spec":{"hostname":%q}}}}`, hostLabel())
	if _, err := d.cluster.Kubectl(ctx, "", "patch", "deployment", "scheduler", "-p", start); err != nil {
		return err
	}
	return d.showNewPod(ctx)
}

// hostLabel returns this machine's name as a Pod could have it, or "" if none could.
func hostLabel() string {
	host, _ := os.Hostname()
	host = strings.ReplaceAll(strings.ToLower(host), ".", "-")
	if validation.IsDNS1123Label(host) != nil {
		return ""
	}
	return host
}

func (d *demo) auditBefore(ctx context.Context) error {
	if !d.cluster.Has("kube-scheduler") {
		fmt.Println("\n# There is no kube-scheduler here to run, so the demo goes on without its Lease.")
		return d.leasetune(ctx, "audit -A", 0)
	}
	fmt.Println("\n# There is no node, so the real kube-scheduler runs here, with the Pod's flags. Would it survive an outage?")
	if err := d.runScheduler(ctx, 15); err != nil {
		return err
	}
	if hostLabel() == "" {
		// Its Lease is then held from outside any Pod, which is no finding.
		return d.leasetune(ctx, "audit -A", 0)
	}
	return d.leasetune(ctx, "audit -A", 1)
}

func (d *demo) annotate(ctx context.Context) error {
	fmt.Println("\n# One annotation opts it in. With no policy, the goal is to survive 60s, and it gets the timers that do so safely.")
	if err := d.kubectl(ctx, "annotate deployment scheduler leasetune.io/profile=default"); err != nil {
		return err
	}
	return d.showNewPod(ctx, timerFlags("108s", "65s", "5s")...)
}

func (d *demo) editPolicy(ctx context.Context) error {
	fmt.Println("\n# The policy states the outage to survive, which decides the timers of new Pods.")
	if _, err := d.run(ctx, "apply -f deploy/policy.yaml"); err != nil {
		return err
	}
	if err := d.kubectl(ctx, patchPolicy+`{"data":{"survive":"90s"}}`); err != nil {
		return err
	}
	want := timerFlags("153s", "95s", "5s")
	// The webhook's watch lags the edit by milliseconds, which a person's next command never beats.
	if err := cluster.Poll(ctx, func() error {
		pod, err := d.createPod(ctx, metav1.DryRunAll)
		if err != nil {
			return err
		}
		return hasFlags(pod, want)
	}); err != nil {
		return err
	}
	if err := d.kubectl(ctx, "rollout restart deployment scheduler"); err != nil {
		return err
	}
	if err := d.showNewPod(ctx, want...); err != nil {
		return err
	}
	fmt.Println("\n# Each program gets timers of its own. This is why kube-scheduler gets those.")
	return d.leasetune(ctx, "explain kube-scheduler --survive 90s", 0)
}

func (d *demo) editBadly(ctx context.Context) error {
	fmt.Println("\n# A bad edit is refused, with every problem and its fix.")
	out, err := d.run(ctx, patchPolicy+`{"data":{"failover":"30s","ci.survive":"60"}}`)
	if err == nil || !strings.Contains(out.Stderr, "write 60s") || !strings.Contains(out.Stderr, "raise failover to") {
		return errors.Join(errors.New("leasetune did not refuse the bad edit"), err)
	}
	fmt.Print(indent(out.Stderr))
	return nil
}

// runScheduler replaces the real kube-scheduler with one that has the newest Pod's flags, and waits for its Lease.
func (d *demo) runScheduler(ctx context.Context, seconds int32) (err error) {
	if d.scheduler != nil {
		// It releases its Lease as it stops, with an exit status that differs by version.
		_ = d.scheduler.Stop()
	}
	if d.scheduler, err = d.cluster.StartComponent("kube-scheduler", commandLine(d.pods[len(d.pods)-1])[1:]...); err != nil {
		return err
	}
	if err := cluster.Poll(ctx, func() error {
		lease, err := d.cluster.Client.CoordinationV1().Leases("kube-system").Get(ctx, "kube-scheduler", metav1.GetOptions{})
		if err == nil && *lease.Spec.LeaseDurationSeconds != seconds {
			err = fmt.Errorf("the Lease lasts %ds, not %ds", *lease.Spec.LeaseDurationSeconds, seconds)
		}
		return err
	}); err != nil {
		return errors.Join(err, d.scheduler.Running())
	}
	return nil
}

func (d *demo) check(ctx context.Context) error {
	if d.scheduler != nil {
		fmt.Println("\n# The real kube-scheduler starts again, with the newest Pod's flags.")
		if err := d.runScheduler(ctx, 153); err != nil {
			return err
		}
	}
	fmt.Println("\n# What runs is what the policy says, and the installation is sound.")
	if err := d.leasetune(ctx, "status", 0); err != nil {
		return err
	}
	return d.leasetune(ctx, "doctor", 0)
}

func (d *demo) auditAfter(ctx context.Context) error {
	fmt.Println("\n# No leader is exposed now.")
	return d.leasetune(ctx, "audit -A", 0)
}

func (d *demo) drill(ctx context.Context) error {
	if d.scheduler == nil {
		return nil
	}
	// The controller starts now, so that it has seen the leader renew before the outage. It must not take the drill for one.
	if _, _, err := d.cluster.StartController(ctx, d.binary); err != nil {
		return err
	}
	fmt.Println("\n# A drill proves it: its renewals are refused for longer than its own timers would survive. The control plane needs --force.")
	target := "deployment/scheduler"
	if hostLabel() == "" {
		target = "-n kube-system lease/kube-scheduler"
	}
	return errors.Join(d.leasetune(ctx, "drill "+target+" --for 15s --force", 0), d.scheduler.Running())
}

func timerFlags(lease, renew, retry string) []string {
	return []string{"--leader-elect-lease-duration=" + lease, "--leader-elect-renew-deadline=" + renew, "--leader-elect-retry-period=" + retry}
}

func hasFlags(pod *corev1.Pod, timerFlags []string) error {
	if want := append([]string{"kube-scheduler", "--leader-elect"}, timerFlags...); !slices.Equal(commandLine(pod), want) {
		return fmt.Errorf("the Pod runs %q, not %q", commandLine(pod), want)
	}
	return nil
}
