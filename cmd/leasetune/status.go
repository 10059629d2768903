package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
)

type statusOptions struct {
	clusterFlags
	output   outputFlag
	preview  previewFlag
	discover bool
}

func newStatusCommand() *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Compare the timers of running Pods with the policy",
		Long: "List each opted-in container with its wanted timers, its running timers and its Lease.\n" +
			"It exits with 1 if a container lacks the timers that it should have, or if its Lease shows another duration.",
		Example: "  leasetune status -A\n  leasetune status -A --discover   # also before leasetune is installed\n  leasetune status -A --policy edited.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().BoolVar(&o.discover, "discover", false, "Also list the workloads that leasetune recognizes, and that are not opted in")
	o.preview.add(cmd.Flags())
	o.output.add(cmd.Flags())
	o.add(cmd.Flags())
	return cmd
}

func (o *statusOptions) run(cmd *cobra.Command) error {
	c, err := o.preview.connect(cmd, &o.clusterFlags)
	if err != nil {
		return err
	}
	needs := snapshot.ForStatus()
	if o.discover {
		needs = needs.WithVerdicts()
	}
	s, err := snapshot.Take(cmd.Context(), c.Cluster, needs)
	if err != nil {
		return err
	}
	st := status.New(s)
	if o.discover {
		st.Candidates = audit.Discover(s, st)
	}
	if o.output.format == asJSON {
		err = printJSON(cmd.OutOrStdout(), st)
	} else {
		err = o.print(cmd, c, st)
	}
	if err == nil && (!st.IsClean() || o.preview.isInvalid) {
		return errFinding
	}
	return err
}

func (o *statusOptions) print(cmd *cobra.Command, c connection, st *status.Status) error {
	printNotes(cmd, st.Notes)
	switch {
	case !o.discover && len(st.Rows) == 0:
		cmd.PrintErrf("No workload in %s gets timers from leasetune. To see what could be, run %s -A --discover\n", c.scope(), cmd.CommandPath())
	case o.discover && len(st.Candidates) == 0:
		cmd.PrintErrf("No workload that leasetune recognizes in %s is left to opt in.\n", c.scope())
	}
	text := st.Text(status.Layout{HiddenColumns: c.hiddenColumns(), Program: cmd.Root().DisplayName(), SameFlags: sameFlags(cmd)})
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
