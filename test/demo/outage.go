package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

// outage freezes the API server, and shows the record that the controller then writes.
func (d *demo) outage(ctx context.Context) error {
	if d.scheduler == nil {
		return nil
	}
	const length = 30 * time.Second
	fmt.Printf("\n# Now a real outage: the API server is frozen for %s. With its own timers, kube-scheduler would exit within 12s.\n", length)
	if err := d.cluster.APIServer.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	if err := errors.Join(d.cluster.APIServer.Signal(syscall.SIGCONT), ctx.Err()); err != nil {
		return err
	}
	fmt.Println("# It answers again. leasetune's controller waits 20s for news of the leaders, and then records the outage.")
	outcome := outages.Saved
	if hostLabel() == "" {
		// No Pod is then known to hold the Lease, so its timers are not known either.
		outcome = outages.Survived
	}
	if err := cluster.Poll(ctx, func() error { return d.hasRecorded(ctx, outcome) }); err != nil {
		return err
	}
	return errors.Join(d.leasetune(ctx, "audit -A", 0), d.scheduler.Running())
}

func (d *demo) hasRecorded(ctx context.Context, outcome outages.Outcome) error {
	cm, err := d.cluster.Client.CoreV1().ConfigMaps(cluster.Namespace).Get(ctx, outages.ConfigMapName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	recorded, err := outages.Read(cm)
	if err == nil && (len(recorded) != 1 || recorded[0].Count(outcome) != 1) {
		err = fmt.Errorf("the record has %v, and not one outage with a leader that is %s", recorded, outcome)
	}
	return err
}
