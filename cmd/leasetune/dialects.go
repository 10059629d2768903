package main

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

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
	rows := newTable("NAME", "IMAGE", "COMMAND", "TIMERS")
	for _, e := range dialect.Catalog() {
		timers := strings.Join(settings(e), ", ")
		if e.RequireVersion {
			timers += " (" + e.Versions + ", named in the tag)"
		} else if e.Versions != "" {
			timers += " (" + e.Versions + ")"
		}
		rows.add(e.Name, e.Images[0], e.Subcommand, cmp.Or(timers, "none: "+e.NotConfigurable))
	}
	return rows.print(out, 0)
}

// settings returns the generic dialect, the flags and the variables through which a program takes its timers.
func settings(e dialect.Entry) []string {
	all := []string{e.Speaks}
	for _, name := range slices.Sorted(maps.Keys(e.Timers)) {
		all = append(all, e.Timers[name].Flag+e.Timers[name].Env)
	}
	return slices.DeleteFunc(all, func(setting string) bool { return setting == "" })
}
