package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/rollout"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
)

type rolloutOptions struct {
	clusterFlags
	output        outputFlag
	preview       previewFlag
	selector      string
	dryRun, evict bool
	timeout       time.Duration
}

func addEvictFlag(flags *pflag.FlagSet, evict *bool) {
	flags.BoolVar(evict, "evict", false, "Where a new revision cannot restart a workload, evict its Pods, one at a time and within its disruption budget")
}

func addTimeoutFlag(flags *pflag.FlagSet, timeout *time.Duration) {
	*timeout = 5 * time.Minute
	flags.Var((*durationFlag)(timeout), "timeout", "How long a workload may take to be ready, besides the time for its old Lease to run out")
}

func newRolloutCommand() *cobra.Command {
	var o rolloutOptions
	cmd := &cobra.Command{
		Use:   "rollout [TYPE/NAME ... | TYPE NAME ...]",
		Short: "Restart the workloads that lack the policy's timers, one at a time",
		Long: "Restart the Deployments, StatefulSets and DaemonSets that are Stale or Missed, and wait for each to be ready and to lead.\n" +
			"It halts at the first failure, and carries on from there when it is run again. It exits with 1 if a workload could not be restarted.",
		Example: "  leasetune rollout -A --dry-run --policy edited.yaml\n  leasetune rollout -n kube-system deployment/ebs-csi-controller\n" +
			"  leasetune rollout -A --evict",
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.dryRun, "dry-run", false, "Only print what would be restarted")
	flags.StringVarP(&o.selector, "selector", "l", "", "Only the workloads with these labels, such as tier=canary")
	addEvictFlag(flags, &o.evict)
	addTimeoutFlag(flags, &o.timeout)
	o.preview.add(flags)
	o.output.add(flags)
	o.add(flags)
	return cmd
}

// selection checks the flags and the arguments, and returns the workload names and the label selector that they give.
func (o *rolloutOptions) selection(args []string) (names []string, selector labels.Selector, err error) {
	switch {
	case o.preview.paths != nil && !o.dryRun:
		return nil, nil, errors.New("--policy only previews, since the webhook reads the stored policy; add --dry-run, or apply the file first")
	case len(args) > 0 && o.allNamespaces:
		return nil, nil, errors.New("a workload cannot be named across all namespaces; pass its namespace with -n, in place of -A")
	}
	selector, err = labels.Parse(o.selector)
	if err != nil {
		return nil, nil, fmt.Errorf("--selector: %w; write one such as tier=canary", err)
	}
	names, err = workloadNames(args)
	return names, selector, err
}

func (o *rolloutOptions) run(cmd *cobra.Command, args []string) error {
	names, selector, err := o.selection(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c, err := o.preview.connect(cmd, &o.clusterFlags)
	if err != nil {
		return err
	}
	s, err := snapshot.Take(ctx, c.Cluster, snapshot.ForRollout())
	if err != nil {
		return err
	}
	selected, err := status.New(s).Select(names, selector)
	if err != nil {
		return err
	}
	plan, err := rollout.New(ctx, c.Cluster, selected)
	if err != nil {
		return err
	}
	if o.evict {
		plan.AllowEviction()
	}
	var failure error
	if !o.dryRun {
		failure = plan.Run(ctx, rollout.Options{Timeout: o.timeout, Progress: func(w workload.Workload, message string) {
			cmd.PrintErrf("%s %s: %s\n", w.Namespace, terminal.Plain(w.String()), terminal.Plain(message))
		}})
	}
	hasSelection := len(names) > 0 || !selector.Empty()
	err = o.print(cmd, c, plan, hasSelection)
	switch {
	case err != nil:
		return err
	case kube.LacksPermission(failure):
		return failure
	case slices.ContainsFunc(plan.Steps, (*rollout.Step).IsLeftBehind) || o.preview.isInvalid:
		return errFinding
	}
	return failure
}

func (o *rolloutOptions) print(cmd *cobra.Command, c connection, plan *rollout.Plan, hasSelection bool) error {
	switch {
	case o.output.format == asJSON:
		return printJSON(cmd.OutOrStdout(), plan)
	case len(plan.Steps) == 0 && c.Preview != nil:
		_, err := fmt.Fprint(cmd.OutOrStdout(), status.DescribeChanges(plan.Changes))
		return err
	case len(plan.Steps) == 0 && hasSelection:
		cmd.PrintErrf("Nothing that was chosen in %s is Stale or Missed.\n", c.scope())
		return nil
	case len(plan.Steps) == 0:
		cmd.PrintErrf("Nothing in %s is Stale or Missed.\n", c.scope())
		return nil
	}
	steps := terminal.NewTable("NAMESPACE", "WORKLOAD", "RESULT", "MESSAGE")
	for _, step := range plan.Steps {
		message := step.Message
		if step.Result == rollout.Pending {
			message = o.describePending(step)
		}
		steps.Add(step.Namespace, step.String(), string(step.Result), message)
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), steps.Text(c.hiddenColumns())); err != nil {
		return err
	}
	if !o.evict && slices.ContainsFunc(plan.Steps, (*rollout.Step).CanEvict) {
		cmd.PrintErrln("With --evict, it evicts the Pods of a workload that has OnDelete, or is of another kind.")
	}
	if c.Preview == nil {
		return nil
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), "\n"+status.DescribeChanges(plan.Changes))
	return err
}

func (o *rolloutOptions) describePending(step *rollout.Step) string {
	switch {
	case !o.dryRun:
		return "it is untouched"
	case step.Warning != "":
		return "it would be restarted; " + step.Warning
	}
	return "it would be restarted"
}
