package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/policy/dialect"
)

func newDialectsCommand() *cobra.Command {
	var output outputFlag
	cmd := &cobra.Command{
		Use:     "dialects",
		Short:   "List the programs that leasetune recognizes",
		Long:    "List the built-in catalog. With -o json each entry is whole, with all its images and its source.",
		Example: "  leasetune dialects | grep csi\n  leasetune dialects -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output.isJSON {
				return printJSON(cmd.OutOrStdout(), dialect.Catalog())
			}
			return printDialects(cmd.OutOrStdout())
		},
	}
	output.add(cmd.Flags())
	return cmd
}

func printDialects(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	// The table keeps the first error for Flush.
	_, _ = fmt.Fprintln(table, "NAME\tIMAGE\tCOMMAND\tTIMERS")
	for _, e := range dialect.Catalog() {
		timers := strings.Join(settings(e), ", ")
		if e.RequireVersion {
			timers += " (" + e.Versions + ", named in the tag)"
		} else if e.Versions != "" {
			timers += " (" + e.Versions + ")"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", e.Name, e.Images[0], cmp.Or(e.Subcommand, "-"), cmp.Or(timers, "none: "+e.NotConfigurable))
	}
	return table.Flush()
}

// settings returns the generic dialect, the flags and the variables through which a program takes its timers.
func settings(e dialect.Entry) []string {
	all := []string{e.Speaks}
	for _, name := range slices.Sorted(maps.Keys(e.Timers)) {
		all = append(all, e.Timers[name].Flag+e.Timers[name].Env)
	}
	return slices.DeleteFunc(all, func(setting string) bool { return setting == "" })
}
