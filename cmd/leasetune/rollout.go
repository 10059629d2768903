package main

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/rollout"
)

type rolloutOptions struct {
	clusterFlags
	output  outputFlag
	dryRun  bool
	timeout time.Duration
}

func addTimeoutFlag(flags *pflag.FlagSet, timeout *time.Duration) {
	*timeout = 5 * time.Minute
	flags.Var((*durationFlag)(timeout), "timeout", "How long a workload may take to be ready, besides the time for its old Lease to run out")
}

func newRolloutCommand() *cobra.Command {
	var o rolloutOptions
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Restart the workloads that lack the policy's timers, one at a time",
		Long: "Restart the Deployments, StatefulSets and DaemonSets that are Stale or Missed, and wait for each to be ready and to lead.\n" +
			"It halts at the first failure, and carries on from there when it is run again. It exits with 1 if anything is left behind.",
		Example: "  leasetune rollout -A --dry-run\n  leasetune rollout -n kube-system",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "Only print what would be restarted")
	addTimeoutFlag(cmd.Flags(), &o.timeout)
	o.output.add(cmd.Flags())
	o.add(cmd.Flags())
	return cmd
}

func (o *rolloutOptions) run(cmd *cobra.Command) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c, err := o.connect(false)
	if err != nil {
		return err
	}
	status, err := c.Status(ctx, false)
	if err != nil {
		return err
	}
	plan, err := rollout.New(ctx, c.Cluster, status)
	if err != nil {
		return err
	}
	var failure error
	if !o.dryRun {
		failure = plan.Run(ctx, rollout.Options{Timeout: o.timeout, Progress: func(w audit.Workload, message string) {
			cmd.PrintErrf("%s %s: %s\n", w.Namespace, w, message)
		}})
	}

	switch steps := newTable("NAMESPACE", "WORKLOAD", "RESULT", "MESSAGE"); {
	case o.output.isJSON:
		err = printJSON(cmd.OutOrStdout(), plan)
	case len(plan.Steps) == 0:
		cmd.PrintErrf("Nothing in %s is Stale or Missed.\n", c.scope())
	default:
		for _, step := range plan.Steps {
			message := step.Message
			if step.Result == rollout.Pending {
				message = map[bool]string{true: "it would be restarted", false: "it is untouched"}[o.dryRun]
			}
			steps.add(step.Namespace, step.String(), string(step.Result), message)
		}
		err = steps.print(cmd.OutOrStdout(), c.namespaceColumns())
	}
	switch {
	case err != nil:
		return err
	case audit.LacksPermission(failure):
		return failure
	case slices.ContainsFunc(plan.Steps, func(s *rollout.Step) bool { return s.Result == rollout.Failed || s.Result == rollout.CannotRestart }):
		return errFinding
	}
	return nil
}
