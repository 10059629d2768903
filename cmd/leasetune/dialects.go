package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/dialect"
)

func newDialectsCommand() *cobra.Command {
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "dialects [NAME]",
		Short: "List the programs that leasetune recognizes, or show one",
		Long: "List the built-in catalog. RAN is the version that was run and drilled, and a model has only read the source of the others.\n" +
			"With a name, show that entry whole, as dialects.yaml takes it. With -o json every entry is whole.",
		Example: "  leasetune dialects | grep csi\n  leasetune dialects csi-attacher\n  leasetune dialects -o json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return printDialect(cmd.OutOrStdout(), args[0], output)
			}
			if output.format == asJSON {
				return printJSON(cmd.OutOrStdout(), dialect.Catalog())
			}
			return printDialects(cmd.OutOrStdout())
		},
	}
	output.add(cmd.Flags())
	return cmd
}

func printDialect(out io.Writer, name string, output outputFlag) error {
	catalog := dialect.Catalog()
	i := slices.IndexFunc(catalog, func(e dialect.Entry) bool { return e.Name == name })
	_, unknown := dialect.Builtin().Named(name)
	switch {
	case unknown != nil:
		return errors.New(unknown.Message)
	case i < 0:
		return fmt.Errorf("%s is a generic dialect, whose flags are --%[1]s-lease-duration, -renew-deadline and -retry-period; name a program", name)
	case output.format == asJSON:
		return printJSON(out, catalog[i])
	}
	return printEntry(out, &catalog[i])
}

// printEntry writes an item of dialects.yaml.
func printEntry(out io.Writer, entry *dialect.Entry) error {
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	return encoder.Encode([]*dialect.Entry{entry})
}

func printDialects(out io.Writer) error {
	rows := terminal.NewTable("NAME", "IMAGE", "COMMAND", "RAN", "TIMERS")
	for _, e := range dialect.Catalog() {
		timers := strings.Join(settings(e), ", ")
		if e.RequireVersion {
			timers += " (" + e.Versions + ", named in the tag)"
		} else if e.Versions != "" {
			timers += " (" + e.Versions + ")"
		}
		rows.Add(e.Name, e.Images[0], e.Subcommand, e.Ran, cmp.Or(timers, "none: "+e.NotConfigurable))
	}
	_, err := io.WriteString(out, rows.Text(0))
	return err
}

// settings returns the generic dialect, the flags and the variables through which a program takes its timers.
func settings(e dialect.Entry) []string {
	all := []string{e.Speaks}
	for _, name := range slices.Sorted(maps.Keys(e.Timers)) {
		all = append(all, e.Timers[name].Flag+e.Timers[name].Env)
	}
	return slices.DeleteFunc(all, func(setting string) bool { return setting == "" })
}
