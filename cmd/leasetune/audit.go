package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/report"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

type auditOptions struct {
	clusterFlags
	output   outputFlag
	preview  previewFlag
	outage   audit.Outage
	baseline string
}

// byDefaultTheClusters ends the usage of a flag that states an outage.
const byDefaultTheClusters = " (default: survive in the cluster's policy, or else 60s)"

func addSurviveFlag(flags *pflag.FlagSet, outage *time.Duration) {
	flags.Var((*durationFlag)(outage), "survive", "The outage of the API server that a leader must survive"+byDefaultTheClusters)
}

func newAuditCommand() *cobra.Command {
	o := auditOptions{output: outputFlag{others: []outputFormat{asWide, asHTML, asPlan, asValues}}}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List which leaders would survive an outage of the API server",
		Long: "List every leader election with the outage that it survives, and the fix where that is too short.\n" +
			"-o plan prints the policy that protects them, and -o values prints that policy as values for the chart. Both exit with 1 if the plan would not work.\n" +
			"audit only reads, and needs nothing installed. It exits with 1 if a Pod's Lease is Exposed or Leaderless.",
		Example: "  leasetune audit -A\n  leasetune audit -A -o plan | kubectl apply --server-side -f -\n" +
			"  leasetune audit -n kube-system --survive 2m --hanging -o wide\n  leasetune audit -A --baseline audit.json",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	addSurviveFlag(cmd.Flags(), &o.outage.Length)
	addHangingFlag(cmd.Flags(), &o.outage.Hangs)
	cmd.Flags().StringVar(&o.baseline, "baseline", "", "A saved audit -o json; exit with 1 only if a leader is new and at risk, or worse than in that file")
	o.output.add(cmd.Flags())
	o.preview.add(cmd.Flags())
	o.add(cmd.Flags())
	return cmd
}

func (o *auditOptions) run(cmd *cobra.Command) error {
	saved, err := o.readBaseline(cmd)
	if err != nil {
		return err
	}
	c, err := o.preview.connect(cmd, &o.clusterFlags)
	if err != nil {
		return err
	}
	if o.printsPlan() {
		return o.printPlan(cmd, c)
	}
	s, err := snapshot.Take(cmd.Context(), c.Cluster, snapshot.ForAudit())
	if err != nil {
		return err
	}
	audited := audit.New(s, o.outage)
	if saved != nil {
		if err := saved.CheckOutage(audited.Summary); err != nil {
			return err
		}
	}
	printNotes(cmd, audited.Notes)
	if len(audited.Elections) == 0 && c.Namespace != "" {
		cmd.PrintErrf("There is no leader election in %s. To look at every namespace, pass -A.\n", c.scope())
	}
	view := report.New(audited, c.Namespace)
	view.SameFlags = sameFlags(cmd)
	if s.IsPreview {
		view.Changes = status.DescribeChanges(audited.Changes)
	}
	isFinding := !audited.IsClean()
	if saved != nil {
		regressions := saved.Regressions(audited)
		isFinding = regressions != nil
		err = o.printRegressions(cmd, view, regressions)
	} else {
		err = o.print(cmd.OutOrStdout(), view)
	}
	if err == nil && (isFinding || o.preview.isInvalid) {
		return errFinding
	}
	return err
}

// readBaseline returns nil if --baseline is not given.
func (o *auditOptions) readBaseline(cmd *cobra.Command) (*report.Baseline, error) {
	switch {
	case !cmd.Flags().Changed("baseline"):
		return nil, nil
	case o.baseline == "":
		return nil, errors.New("--baseline is empty; name a file that leasetune audit -o json has written")
	case o.printsPlan():
		return nil, fmt.Errorf("a plan is not compared with anything; leave out --baseline, or -o %s", o.output.format)
	}
	file, err := newFileReader(cmd).Read(o.baseline)
	if err != nil {
		return nil, err
	}
	saved, err := report.ReadBaseline(file)
	if err == nil && o.outage.Length != 0 {
		// Without --survive, the outage is known only once the cluster has been read.
		err = saved.CheckOutage(audit.Summary{Need: timers.Seconds(o.outage.Length), Hanging: o.outage.Hangs})
	}
	return saved, err
}

func (o *auditOptions) print(out io.Writer, view report.View) (err error) {
	switch o.output.format {
	case asJSON:
		return printJSON(out, view.Report)
	case asHTML:
		return view.WriteHTML(out)
	case asWide:
		_, err = io.WriteString(out, view.WideText())
	default:
		_, err = io.WriteString(out, view.Text())
	}
	return err
}

// printRegressions prints the regressions in place of the report. If -o asks for the report, the regressions go to standard error.
func (o *auditOptions) printRegressions(cmd *cobra.Command, view report.View, regressions []string) error {
	text := "No leader is new and at risk, or worse than in the baseline.\n"
	if regressions != nil {
		text = "Worse than in the baseline:\n"
	}
	for _, regression := range regressions {
		text += "  " + terminal.Plain(regression) + "\n"
	}
	if o.output.format != "" {
		cmd.PrintErr(text)
		return o.print(cmd.OutOrStdout(), view)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), view.Headline(), "\n", text)
	return err
}

func (o *auditOptions) printsPlan() bool {
	return o.output.format == asPlan || o.output.format == asValues
}

func (o *auditOptions) printPlan(cmd *cobra.Command, c connection) error {
	s, err := snapshot.Take(cmd.Context(), c.Cluster, snapshot.ForPlan())
	if err != nil {
		return err
	}
	audited, form := audit.New(s, o.outage), audit.PlanForm(o.output.format)
	plan, err := audited.Plan(form)
	if err != nil {
		return err
	}
	printNotes(cmd, audited.Notes)
	cmd.PrintErr(report.Notices(slices.Concat(plan.Warnings, plan.Obstacles)))
	if plan.Text != "" {
		_, err = io.WriteString(cmd.OutOrStdout(), report.New(audited, c.Namespace).PlanComments(form)+plan.Text)
	}
	if err == nil && plan.Obstacles != nil {
		return errFinding
	}
	return err
}
