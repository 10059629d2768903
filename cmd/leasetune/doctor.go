package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/policy/audit"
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
		// pflag leaves the value of --wait 5m as an argument, since the flag may stand alone.
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && cmd.Flags().Changed("wait") && cmd.Flags().Set("wait", args[0]) == nil {
				return nil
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
	var checks []audit.Check
	var ok bool
	for deadline, tick := time.Now().Add(o.wait), time.Tick(time.Second); ; <-tick {
		checks, err = c.Doctor(cmd.Context(), c.ownNamespace)
		if ok = err == nil && !slices.ContainsFunc(checks, func(c audit.Check) bool { return !c.OK }); ok || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		return err
	}

	if o.output.isJSON {
		err = printJSON(cmd.OutOrStdout(), map[string][]audit.Check{"checks": checks})
	} else {
		lines := newTable("RESULT", "CHECK", "MESSAGE")
		for _, check := range checks {
			lines.add(resultOf(check), check.Name, check.Message)
		}
		err = lines.print(cmd.OutOrStdout(), 0)
	}
	if err == nil && !ok {
		return errFinding
	}
	return err
}

func resultOf(check audit.Check) string {
	switch {
	case !check.OK:
		return "FAIL"
	case check.IsWarning:
		return "warn"
	}
	return "ok"
}
