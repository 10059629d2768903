// Command leasetune sets the leader-election timers of Kubernetes controllers from one policy.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// exitCouldNotRun is the status for bad usage and for failures. 1 is kept for a command that ran and found something.
const exitCouldNotRun = 2

func main() {
	if err := newRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "leasetune:", err)
		os.Exit(exitCouldNotRun)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "leasetune",
		Short:         "Set the leader-election timers of Kubernetes controllers from one policy",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newServeCommand(), newVersionCommand())
	return root
}
