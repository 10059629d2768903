package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/leaderelection"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/leasetune/leasetune/internal/controller"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/recorder"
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
	// The election below releases its Lease on cancel, and has controller-runtime's request timeout.
	itself := election.Program{Behavior: election.Behavior{Release: election.OnCancel, RequestTimeout: election.HalfRenewDeadline}}
	o.election = election.Fit(itself, election.DefaultGoal).Timers
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Record outages, serve the status as metrics and, with --rollout, restart workloads",
		Long: "Record each outage in the ConfigMap leasetune-outages, and serve the status and the audit as metrics.\n" +
			"With -n it looks at one namespace, and records nothing. deploy/components/controller runs this command.",
		Example: "  leasetune controller --rollout --quiet-period=10m",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return o.run() },
	}
	flags := cmd.Flags()
	duration := func(d *time.Duration, name, usage string) { flags.Var((*durationFlag)(d), name, usage) }
	duration(&o.Interval, "interval", "How often to read the status")
	flags.BoolVar(&o.Rollout, "rollout", false, "Restart what is Stale or Missed, as leasetune rollout does")
	duration(&o.QuietPeriod, "quiet-period", "How long a workload must have lacked its timers, with no edit of a policy, before it is restarted")
	addEvictFlag(flags, &o.Evict)
	addSurviveFlag(flags, &o.Survive)
	addTimeoutFlag(flags, &o.Timeout)
	flags.BoolVar(&o.elect, "leader-elect", true, "Read the status and roll out only while holding the Lease leasetune-controller, in the policy's namespace")
	duration(&o.election.Lease, "leader-elect-lease-duration", "How long a standby waits before it takes over from a silent leader")
	duration(&o.election.Renew, "leader-elect-renew-deadline", "How long the leader tries to renew its Lease before it stops leading")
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
		return errors.New("--evict has no effect without --rollout; add --rollout")
	}
	c, err := o.connect(true)
	if err != nil {
		return err
	}
	logger := logAsJSON()
	mgr, err := o.daemon.newManager(c.config, manager.Options{})
	if err == nil {
		err = errors.Join(o.addController(mgr, c), addRecorder(mgr, c), mgr.AddReadyzCheck("ping", healthz.Ping))
	}
	if err != nil {
		return fmt.Errorf("setting up the controller: %w", err)
	}
	logger.Info("Starting the controller", "version", version(), "policyNamespace", o.policyNamespace, "rollout", o.Rollout)
	return mgr.Start(signals.SetupSignalHandler())
}

func (o *controllerOptions) addController(mgr manager.Manager, c connection) error {
	work := controller.New(c.Cluster, o.Options, metrics.Registry)
	if !o.elect {
		return mgr.Add(work)
	}
	lock, err := leaderelection.NewResourceLock(rest.CopyConfig(c.config), mgr, leaderelection.Options{
		LeaderElection: true, LeaderElectionID: kube.ControllerLease, LeaderElectionNamespace: o.policyNamespace, RenewDeadline: o.election.Renew,
	})
	if err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return work.WhileLeading(ctx, lock, o.election) }))
}

// addRecorder does nothing for one namespace, whose Leases cannot show an outage of the cluster.
func addRecorder(mgr manager.Manager, c connection) error {
	if c.Namespace != "" {
		return nil
	}
	forWatches, err := kubernetes.NewForConfig(c.configForWatches())
	if err != nil {
		return err
	}
	return mgr.Add(recorder.New(c.Cluster, forWatches, metrics.Registry))
}
