package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
)

// connectionFlags returns the flags that say which cluster to reach, and as whom. -n is not among them.
func connectionFlags() *pflag.FlagSet {
	all, connection := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	new(clusterFlags).addConnection(all)
	all.VisitAll(func(f *pflag.Flag) {
		if f.Name != clientcmd.FlagNamespace {
			connection.AddFlag(f)
		}
	})
	return connection
}

// connects reports whether a command takes the connection flags.
func connects(cmd *cobra.Command) bool {
	return cmd.Flags().Lookup(clientcmd.FlagContext) != nil
}

func newOptionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "options",
		Short:   "List the connection flags, such as --context",
		Example: "  leasetune options",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), "These flags work as in kubectl, for each command whose help points here:\n\n", connectionFlags().FlagUsages())
			return err
		},
	}
}

// setConnectionFlagsApart leaves those flags out of each command's help, as kubectl does. They are hidden only while the help
// is printed, since the shell would not complete a hidden flag.
func setConnectionFlagsApart(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if !connects(cmd) {
			return usage(cmd)
		}
		connectionFlags().VisitAll(func(f *pflag.Flag) { cmd.Flags().Lookup(f.Name).Hidden = true })
		if err := usage(cmd); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStderr(), "\nUse \"%s options\" for the connection flags, such as --context and --kubeconfig.\n", cmd.Root().DisplayName())
		return err
	})
}
