package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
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
			"It exits with 1 unless all are Current or need no timers, and no Lease disagrees.",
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
	status, err := c.Status(cmd.Context(), o.discover)
	if err != nil {
		return err
	}
	if err := errors.Join(status.ExplainMissed(cmd.Context()), status.ReadNodeClaims(cmd.Context())); err != nil {
		return err
	}
	if o.output.format == asJSON {
		err = printJSON(cmd.OutOrStdout(), status)
	} else {
		err = o.print(cmd, c, status)
	}
	if err == nil && (!status.IsClean() || o.preview.isInvalid) {
		return errFinding
	}
	return err
}

// hiddenColumns returns how many leading columns a table leaves out. As with kubectl, only -A shows the namespace.
func (c connection) hiddenColumns() int {
	if c.Namespace == "" {
		return 0
	}
	return 1
}

func (c connection) scope() string {
	if c.Namespace == "" {
		return "any namespace"
	}
	return "the namespace " + c.Namespace
}

func (o *statusOptions) print(cmd *cobra.Command, c connection, status *audit.Status) error {
	rows, advice := describeRows(status.Rows)
	advice += o.preview.describe(status.Changes)
	if c.Preview == nil && slices.ContainsFunc(status.Rows, func(row *audit.Row) bool { return row.State.IsBehind() }) {
		advice += fmt.Sprintf("To restart what is Stale or Missed, run this%s:\n  %s\n", sameFlags(cmd), asInvoked(cmd, status.RolloutCommand()))
	}
	for _, note := range status.Notes {
		cmd.PrintErrln(terminal.Plain(note))
	}

	var out strings.Builder
	if len(status.Rows) > 0 {
		out.WriteString(rows.Text(c.hiddenColumns()))
	} else if !o.discover {
		cmd.PrintErrf("Nothing is opted in in %s. To see what could be, run %s -A --discover\n", c.scope(), cmd.CommandPath())
	}
	if advice != "" {
		out.WriteString("\n" + advice)
	}
	if len(status.NodeClaims) > 0 {
		startSection(&out)
		out.WriteString(describeClaims(status.NodeClaims, c.Preview != nil))
	}
	if len(status.Candidates) > 0 {
		found := terminal.NewTable("NAMESPACE", "NOT OPTED IN", "CONTAINERS", "TO OPT IT IN")
		for _, candidate := range status.Candidates {
			found.Add(candidate.Namespace, candidate.String(), strings.Join(candidate.Containers, ","), howToOptIn(candidate))
		}
		startSection(&out)
		out.WriteString(found.Text(c.hiddenColumns()))
	} else if o.discover {
		cmd.PrintErrf("No workload that leasetune recognizes in %s is left to opt in.\n", c.scope())
	}
	if status.UncoveredLeases > 0 {
		startSection(&out)
		fmt.Fprintf(&out, "This does not cover %s. To see whether a leader is at risk, run this%s:\n  %s\n",
			countOf(status.UncoveredLeases, "Lease"), sameFlags(cmd), asInvoked(cmd, status.AuditCommand()))
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), out.String())
	return err
}

// asInvoked gives a leasetune command the name by which this one was run, which differs for a kubectl plugin.
func asInvoked(cmd *cobra.Command, command string) string {
	return terminal.Plain(cmd.Root().DisplayName() + strings.TrimPrefix(command, "leasetune"))
}

// describeRows returns the table of opted-in containers, and the lines of advice that go below the table.
func describeRows(all []*audit.Row) (*terminal.Table, string) {
	rows := terminal.NewTable("NAMESPACE", "WORKLOAD", "CONTAINER", "PROFILE", "SOURCE", "WANTED", "RUNNING", "PODS", "LEASE", "STATE")
	var advice strings.Builder
	for _, r := range all {
		name := strings.TrimSpace(r.Namespace + " " + terminal.Plain(r.String()) + " " + r.Container)
		var lease string
		if r.Lease != nil {
			lease = fmt.Sprintf("%ds", r.Lease.Seconds)
		}
		if r.Lease != nil && r.Lease.Disagrees {
			fmt.Fprintf(&advice, "%s: its Lease %s/%s lasts %s, so the program ignores its timers; look for a config file or a variable that overrides them\n",
				name, r.Lease.Namespace, r.Lease.Name, lease)
			lease += "(!)"
		}
		state := string(r.State)
		if r.UnsafeRestart != "" {
			fmt.Fprintf(&advice, "%s: do not restart its Pods one at a time: %s\n", name, terminal.Plain(r.UnsafeRestart))
		}
		if r.Skip != nil {
			state += "(" + string(r.Reason) + ")"
			fmt.Fprintf(&advice, "%s: %s\n", name, terminal.Plain(r.Message))
		}
		for _, warning := range r.Warnings {
			fmt.Fprintf(&advice, "%s: %s\n", name, terminal.Plain(warning))
		}
		rows.Add(r.Namespace, r.String(), r.Container, profileOf(r.Profile, r.Rule), r.Source, audit.FormatTimers(r.Wanted), audit.FormatTimers(r.Running),
			fmt.Sprintf("%d/%d", r.CurrentPods, r.Pods), lease, state)
	}
	return rows, advice.String()
}

// startSection writes a blank line, unless nothing has been written yet.
func startSection(out *strings.Builder) {
	if out.Len() > 0 {
		out.WriteString("\n")
	}
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func profileOf(name string, rule int) string {
	if rule == 0 {
		return name
	}
	return fmt.Sprintf("%s (rule %d)", name, rule)
}

func howToOptIn(c audit.Candidate) string {
	if c.Advice != "" && c.Command != "" {
		return c.Advice + ": " + c.Command
	}
	return c.Advice + c.Command
}
