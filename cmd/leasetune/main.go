// Command leasetune sets the leader-election timers of Kubernetes controllers from one policy.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// errFinding is returned by a command that ran to its end and found a problem, which it has already printed.
var errFinding = errors.New("a finding")

func main() {
	os.Exit(execute(newRootCommand(), os.Args))
}

// execute returns the exit status: 0 for success, 1 for a finding, and 2 if the command could not run.
func execute(root *cobra.Command, argv []string) int {
	adoptName(root, argv)
	err := root.Execute()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFinding):
		return 1
	default:
		root.PrintErrln("leasetune:", err)
		return 2
	}
}

// The help lists the commands in the order in which they are added.
func init() {
	cobra.EnableCommandSorting = false
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "leasetune",
		Short: "Set the leader-election timers of Kubernetes controllers from one policy",
		Example: "  leasetune audit -A     # who would not survive an outage of the API server?\n" +
			"  leasetune rollout -A   # restart the workloads that lack the policy's timers\n" +
			"  leasetune drill -A     # prove that the leaders now survive",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addGroup(root, "Commands for a cluster, in the order of use:", newAuditCommand(), newDoctorCommand(), newRolloutCommand(), newStatusCommand(), newDrillCommand())
	addGroup(root, "Commands that need no cluster:", newExplainCommand(), newRenderCommand(), newDetectCommand(), newDialectsCommand())
	const other = "Other commands:"
	addGroup(root, other, newOptionsCommand(), newVersionCommand())
	root.SetHelpCommandGroupID(other)
	root.SetCompletionCommandGroupID(other)
	addGroup(root, "Daemons, which the manifests run in the cluster:", newServeCommand(), newHandoverCommand(), newControllerCommand())
	setConnectionFlagsApart(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
