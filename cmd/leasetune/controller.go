package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/leasetune/leasetune/internal/controller"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

type controllerOptions struct {
	clusterFlags
	controller.Options
	elect    bool
	election timers.Triple
	daemon   daemonFlags
}

func newControllerCommand() *cobra.Command {
	o := controllerOptions{Options: controller.Options{Interval: time.Minute, QuietPeriod: 5 * time.Minute}}
	// The manager below releases its Lease on cancel, and has controller-runtime's request timeout.
	itself := election.Program{Behavior: election.Behavior{Release: election.OnCancel, RequestTimeout: election.HalfRenewDeadline}}
	o.election = election.Fit(itself, election.DefaultGoal).Timers
	cmd := &cobra.Command{
		Use:     "controller",
		Short:   "Serve the status as metrics and, with --rollout, restart what falls behind",
		Long:    "Read the status and the audit of every namespace, unless -n names one, and serve them as metrics. deploy/components/controller runs this.",
		Example: "  leasetune controller --rollout --quiet-period=10m",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return o.run() },
	}
	flags := cmd.Flags()
	duration := func(d *time.Duration, name, usage string) { flags.Var((*durationFlag)(d), name, usage) }
	duration(&o.Interval, "interval", "How often to read the status")
	flags.BoolVar(&o.Rollout, "rollout", false, "Restart what is Stale or Missed, as leasetune rollout does")
	duration(&o.QuietPeriod, "quiet-period", "How long the policies must be unchanged, and a workload behind, before it is restarted")
	addEvictFlag(flags, &o.Evict)
	addSurviveFlag(flags, &o.Survive)
	addTimeoutFlag(flags, &o.Timeout)
	flags.BoolVar(&o.elect, "leader-elect", true, "Work only while holding the Lease leasetune-controller, in the policy's namespace")
	duration(&o.election.Lease, "leader-elect-lease-duration", "How long a standby waits before it takes over from a silent leader")
	duration(&o.election.Renew, "leader-elect-renew-deadline", "How long the leader tries to renew its Lease before it exits")
	duration(&o.election.Retry, "leader-elect-retry-period", "The time between tries in the election")
	o.daemon.add(flags)
	o.add(flags)
	return cmd
}

func (o *controllerOptions) run() error {
	if violations := o.election.Values().Validate(); violations != nil {
		return fmt.Errorf("the --leader-elect flags: %s %s", violations[0].Timer, violations[0].Message)
	}
	if o.Evict && !o.Rollout {
		return errors.New("--evict is a way to restart, and nothing is restarted; add --rollout")
	}
	c, err := o.connect(true)
	if err != nil {
		return err
	}
	logger := logAsJSON()
	mgr, err := o.daemon.newManager(c.config, manager.Options{
		LeaderElection:                o.elect,
		LeaderElectionID:              "leasetune-controller",
		LeaderElectionNamespace:       o.policyNamespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &o.election.Lease,
		RenewDeadline:                 &o.election.Renew,
		RetryPeriod:                   &o.election.Retry,
	})
	if err == nil {
		err = errors.Join(mgr.Add(controller.New(c.Cluster, o.Options, metrics.Registry)), mgr.AddReadyzCheck("ping", healthz.Ping))
	}
	if err != nil {
		return fmt.Errorf("setting up the controller: %w", err)
	}
	logger.Info("Starting the controller", "version", version(), "policyNamespace", o.policyNamespace, "rollout", o.Rollout)
	return mgr.Start(signals.SetupSignalHandler())
}
