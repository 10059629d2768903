package main

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/internal/doctor"
	"github.com/leasetune/leasetune/internal/terminal"
)

type doctorOptions struct {
	clusterFlags
	output outputFlag
	wait   time.Duration
}

func newDoctorCommand() *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check an installation from end to end",
		Long: "Check the webhooks, their certificate and the policies, and send a Pod, a Deployment and a policy through them as dry runs. It changes nothing.\n" +
			"It reads the policies of every namespace unless -n names one, and exits with 1 if a check fails.",
		Example: "  leasetune doctor\n  kubectl apply -k deploy/default && leasetune doctor --wait",
		// The value of --wait is optional, so pflag parses the 5m of --wait 5m as a positional argument.
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && cmd.Flags().Changed("wait") {
				if err := cmd.Flags().Set("wait", args[0]); err == nil {
					return nil
				}
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().Var((*durationFlag)(&o.wait), "wait", "Try again until every check passes, for at most this long")
	cmd.Flag("wait").NoOptDefVal = "2m"
	o.output.add(cmd.Flags())
	o.add(cmd.Flags())
	return cmd
}

func (o *doctorOptions) run(cmd *cobra.Command) error {
	c, err := o.connect(true)
	if err != nil {
		return err
	}
	checks, err := o.awaitChecks(cmd.Context(), c)
	if err != nil {
		return err
	}

	if o.output.format == asJSON {
		err = printJSON(cmd.OutOrStdout(), map[string][]doctor.Check{"checks": checks})
	} else {
		lines := terminal.NewTable("RESULT", "CHECK", "MESSAGE")
		for _, check := range checks {
			lines.Add(resultOf(check), check.Name, check.Message)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), lines.Text(0))
	}
	if err == nil && !allPass(checks) {
		return errFinding
	}
	return err
}

// awaitChecks runs the checks every second, until they all pass or --wait has elapsed. It returns the last results.
func (o *doctorOptions) awaitChecks(ctx context.Context, c connection) ([]doctor.Check, error) {
	deadline := time.Now().Add(o.wait)
	tick := time.Tick(time.Second)
	for {
		checks, err := doctor.Run(ctx, c.Cluster, c.ownNamespace)
		passed := err == nil && allPass(checks)
		if passed || time.Now().After(deadline) {
			return checks, err
		}
		<-tick
	}
}

func allPass(checks []doctor.Check) bool {
	return !slices.ContainsFunc(checks, func(c doctor.Check) bool { return !c.OK })
}

func resultOf(check doctor.Check) string {
	switch {
	case !check.OK:
		return "FAIL"
	case check.IsWarning:
		return "warn"
	}
	return "ok"
}
