package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/leasetune/leasetune/cmd/leasetune/internal/auditview"
)

type auditOptions struct {
	clusterFlags
	output  outputFlag
	preview previewFlag
	survive time.Duration
}

func addSurviveFlag(flags *pflag.FlagSet, outage *time.Duration) {
	*outage = time.Minute
	flags.Var((*durationFlag)(outage), "survive", "The outage of the API server that a leader must survive")
}

func newAuditCommand() *cobra.Command {
	o := auditOptions{output: outputFlag{offersHTML: true}}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List which leaders would survive an outage of the API server",
		Long: "List every leader election with its holder, its timers, the outage that it survives, and the fix where that is too short.\n" +
			"It only reads, and needs nothing installed. It exits with 1 if a Pod's Lease is Exposed or Leaderless.",
		Example: "  leasetune audit -A\n  leasetune audit -n kube-system --survive 2m\n  leasetune audit -A -o html >audit.html",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	addSurviveFlag(cmd.Flags(), &o.survive)
	o.output.add(cmd.Flags())
	o.preview.add(cmd.Flags())
	o.add(cmd.Flags())
	return cmd
}

func (o *auditOptions) run(cmd *cobra.Command) error {
	c, err := o.preview.connect(cmd, &o.clusterFlags)
	if err != nil {
		return err
	}
	report, err := c.Audit(cmd.Context(), o.survive)
	if err != nil {
		return err
	}
	for _, note := range report.Notes {
		cmd.PrintErrln(plain(note))
	}
	if len(report.Elections) == 0 && c.Namespace != "" {
		cmd.PrintErrf("There is no leader election in %s. To look at every namespace, pass -A.\n", c.scope())
	}
	view := auditview.New(report, c.Namespace)
	for line := range strings.Lines(o.preview.describe(report.Changes)) {
		view.Preview = append(view.Preview, strings.TrimSpace(line))
	}
	switch o.output.format {
	case asJSON:
		err = printJSON(cmd.OutOrStdout(), report)
	case asHTML:
		err = view.WriteHTML(cmd.OutOrStdout())
	default:
		err = printAudit(cmd.OutOrStdout(), view)
	}
	if err == nil && (!report.IsClean() || o.preview.isInvalid) {
		return errFinding
	}
	return err
}

func printAudit(w io.Writer, view auditview.View) error {
	var out strings.Builder
	for _, section := range view.Sections {
		if section.Title != "" {
			out.WriteString(section.Title + ":\n")
		}
		rows := newTable(section.Headings...)
		for _, row := range section.Rows {
			rows.add(row.Cells...)
		}
		out.WriteString(rows.text(0) + "\n")
		for _, advice := range section.Advice {
			fmt.Fprintf(&out, "%s: %s\n", plain(advice.Subject), plain(advice.Message))
			for _, line := range slices.Concat(advice.Lines, advice.Commands) {
				out.WriteString("  " + plain(line) + "\n")
			}
		}
		if len(section.Advice) > 0 {
			out.WriteString("\n")
		}
	}
	for _, remark := range view.Remarks {
		out.WriteString(plain(remark) + "\n\n")
	}
	if view.Preview != nil {
		out.WriteString(strings.Join(view.Preview, "\n") + "\n\n")
	}
	_, err := fmt.Fprintln(w, out.String()+view.Summary.String())
	return err
}
