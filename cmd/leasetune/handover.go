package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/leasetune/leasetune/internal/handover"
	"github.com/leasetune/leasetune/internal/store"
	"github.com/leasetune/leasetune/webhook"
)

type handoverOptions struct {
	clusterFlags
	dryRun bool
	daemon daemonFlags
}

func newHandoverCommand() *cobra.Command {
	var o handoverOptions
	cmd := &cobra.Command{
		Use:   "handover",
		Short: "Release the Lease of a leader that has ended, so that a standby leads in seconds",
		Long: "Watch Pods, and release the Lease of an opted-in Pod once the kubelet reports that its holder has ended,\n" +
			"and the renewals have stopped. It acts for every namespace unless -n names one. deploy/components/handover runs this command.",
		Example: "  leasetune handover --dry-run --metrics-bind-address=0 --health-probe-bind-address=0",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return o.run() },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.dryRun, "dry-run", false, "Only log and count what would be released; it needs the same permissions")
	o.daemon.add(flags)
	o.add(flags)
	return cmd
}

func (o *handoverOptions) run() error {
	c, err := o.connect(true)
	if err != nil {
		return err
	}
	logger := logAsJSON()
	ctx := signals.SetupSignalHandler()
	config := c.configForWatches()
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	events, err := webhook.NewRecorder(ctx, c.config)
	if err != nil {
		return err
	}
	policies, err := store.New(config, c.PolicyNamespace)
	if err != nil {
		return err
	}
	controller, err := handover.New(handover.Options{
		Client: client, Policies: policies, Namespace: c.Namespace, DryRun: o.dryRun, Events: events, Metrics: metrics.Registry,
	})
	if err != nil {
		return fmt.Errorf("setting up the handover: %w", err)
	}
	isReady := readyWhen(controller.IsReady, "the policy, the Pods and the Leases have not been read yet")
	mgr, err := o.daemon.newManager(c.config, manager.Options{})
	if err == nil {
		err = errors.Join(mgr.Add(policies), mgr.Add(controller), mgr.AddReadyzCheck("read", isReady))
	}
	if err != nil {
		return fmt.Errorf("setting up the handover: %w", err)
	}
	logger.Info("Starting the handover", "version", version(), "dryRun", o.dryRun)
	return mgr.Start(ctx)
}
