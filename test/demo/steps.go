package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const patchPolicy = "patch configmap leasetune-policy -n leasetune-system -p "

func (d *demo) deploy(ctx context.Context) error {
	fmt.Println("\n# A controller, with its own timers: 15s/10s/2s.")
	if err := d.kubectl(ctx, "create deployment scheduler --image=registry.k8s.io/kube-scheduler:v1.34.3 -- kube-scheduler --leader-elect"); err != nil {
		return err
	}
	return d.showNewPod(ctx)
}

func (d *demo) annotate(ctx context.Context) error {
	fmt.Println("\n# One annotation opts it in. With no policy, the preset \"default\" serves.")
	if err := d.kubectl(ctx, "annotate deployment scheduler leasetune.io/profile=default"); err != nil {
		return err
	}
	return d.showNewPod(ctx, timerFlags("75s", "65s", "5s")...)
}

func (d *demo) editPolicy(ctx context.Context) error {
	fmt.Println("\n# The policy decides the timers of new Pods.")
	if _, err := d.run(ctx, "apply -f deploy/policy.yaml"); err != nil {
		return err
	}
	if err := d.kubectl(ctx, patchPolicy+`{"data":{"leaseDuration":"137s","renewDeadline":"107s"}}`); err != nil {
		return err
	}
	want := timerFlags("137s", "107s", "5s")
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
	return d.showNewPod(ctx, want...)
}

func (d *demo) editBadly(ctx context.Context) error {
	fmt.Println("\n# A bad edit is refused, with every problem and its fix.")
	out, err := d.run(ctx, patchPolicy+`{"data":{"leaseDuration":"60","retryPeriod":"90s"}}`)
	if err == nil || !strings.Contains(out.Stderr, "write 60s") {
		return errors.Join(errors.New("leasetune did not refuse the bad edit"), err)
	}
	fmt.Print(indent(out.Stderr))
	return nil
}

func (d *demo) runScheduler(ctx context.Context) error {
	if !d.cluster.Has("kube-scheduler") {
		fmt.Println("\n# There is no kube-scheduler here to run with those flags, so the demo goes on without its Lease.")
		return nil
	}
	fmt.Println("\n# The real kube-scheduler, started with the last Pod's flags, holds its Lease for that long.")
	scheduler, err := d.cluster.StartComponent("kube-scheduler", commandLine(d.pods[len(d.pods)-1])[1:]...)
	if err != nil {
		return err
	}
	if err := cluster.Poll(ctx, func() error {
		lease, err := d.cluster.Client.CoordinationV1().Leases("kube-system").Get(ctx, "kube-scheduler", metav1.GetOptions{})
		if err == nil && *lease.Spec.LeaseDurationSeconds != 137 {
			err = fmt.Errorf("the Lease lasts %ds, not 137s", *lease.Spec.LeaseDurationSeconds)
		}
		return err
	}); err != nil {
		return errors.Join(err, scheduler.Running())
	}
	out, err := d.run(ctx, "get lease kube-scheduler -n kube-system -o custom-columns=NAME:metadata.name,SECONDS:spec.leaseDurationSeconds")
	fmt.Print(indent(out.Stdout))
	return err
}

func (d *demo) check(ctx context.Context) error {
	fmt.Println("\n# What runs is what the policy says, and the installation is sound.")
	if err := d.leasetune(ctx, "status", 0); err != nil {
		return err
	}
	return d.leasetune(ctx, "doctor", 0)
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
