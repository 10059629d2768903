package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/internal/detect"
	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/internal/terminal"
)

const maxHelpMiB = 1

func newDetectCommand() *cobra.Command {
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "detect",
		Short: "Tell a program's dialect from its --help",
		Long: "Read a program's --help on standard input, and print the name of its dialect, or else an entry for dialects.yaml.\n" +
			"It exits with 1 where the help does not show how the program takes its timers.",
		Example: "  kube-scheduler --help | leasetune detect\n" +
			"  kubectl exec deployment/operator -- /manager --help 2>&1 | leasetune detect",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDetect(cmd, output) },
	}
	output.add(cmd.Flags())
	return cmd
}

func runDetect(cmd *cobra.Command, output outputFlag) error {
	if terminal.IsTerminal(cmd.InOrStdin()) {
		return fmt.Errorf("standard input is a terminal; run PROGRAM --help 2>&1 | %s", cmd.CommandPath())
	}
	help, err := (&manifest.Reader{Stdin: cmd.InOrStdin(), LimitMiB: maxHelpMiB}).Read(manifest.Stdin)
	if err != nil {
		return err
	}
	found, err := detect.FromHelp(help.Text)
	switch {
	case err != nil:
		cmd.PrintErrln(err)
		return errFinding
	case output.format == asJSON:
		return printJSON(cmd.OutOrStdout(), found)
	case found.Entry == nil:
		cmd.PrintErrln("If leasetune does not recognize the image, annotate the workload with leasetune.io/dialect=" + found.Generic)
		_, err = fmt.Fprintln(cmd.OutOrStdout(), found.Generic)
		return err
	}

	var entry strings.Builder
	if found.Assumption != "" {
		entry.WriteString("# " + found.Assumption + "\n")
	}
	if err := printEntry(&entry, found.Entry); err != nil {
		return err
	}
	cmd.PrintErrln("Add this to dialects.yaml in the cluster's policy, and annotate the workload with leasetune.io/dialect=" + found.Entry.Name +
		"\nTo have it recognized without that, list its images, and check binaries and subcommand against the container's command.")
	_, err = fmt.Fprint(cmd.OutOrStdout(), entry.String())
	return err
}
