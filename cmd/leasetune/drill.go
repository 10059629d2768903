package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/internal/drill"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/terminal"
)

// defaultConcurrency lets 25 leaders be drilled in three turns.
const defaultConcurrency = 12

type drillOptions struct {
	clusterFlags
	output        outputFlag
	length        time.Duration
	concurrency   int
	force, dryRun bool
}

func newDrillCommand() *cobra.Command {
	o := drillOptions{output: outputFlag{others: []outputFormat{asHTML}}}
	cmd := &cobra.Command{
		Use:   "drill (-A | -n NAMESPACE | TYPE/NAME | lease/NAME)",
		Short: "Prove that leaders survive, by refusing their renewals for a time",
		Long: "Refuse the renewals of each leader that is predicted to survive, in the cluster or in a namespace, or of the leader that you name.\n" +
			"A drill needs nothing installed, and ends by itself. It exits with 0 if the leaders survived, with 1 if a leader was lost or\n" +
			"is Exposed, and with 2 if the drill could not run or could not tell whether a leader survives.",
		Example: "  leasetune drill -A --dry-run\n  leasetune drill -A -o html >drill.html\n  leasetune drill -n storage deployment/ebs --for 60s",
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.Var((*durationFlag)(&o.length), "for", "How long to refuse renewals, from 1s to 10m"+byDefaultTheClusters)
	flags.IntVar(&o.concurrency, "concurrency", defaultConcurrency, "How many leaders of a cluster or a namespace to drill at once, after the first has survived")
	flags.BoolVar(&o.force, "force", false, "Drill a named leader that is not predicted to survive, that a pause harms, or that belongs to the control plane")
	flags.BoolVar(&o.dryRun, "dry-run", false, "Only print who would be drilled, or for a named leader the objects that would be created")
	o.output.add(flags)
	o.add(flags)
	return cmd
}

// target returns "" for a drill of a namespace or of the cluster.
func (o *drillOptions) target(args []string) (string, error) {
	names, err := workloadNames(args)
	switch {
	case err != nil:
		return "", err
	case o.concurrency < 1:
		return "", errors.New("--concurrency is under 1; write how many leaders may be drilled at once")
	case len(names) == 0 && !o.allNamespaces && o.overrides.Context.Namespace == "":
		return "", errors.New("nothing is named to be drilled; pass -A, -n NAMESPACE, or a name such as deployment/NAME")
	case len(names) == 0 && o.force:
		return "", errors.New("--force could end every leader in scope; leave it out, or name one workload or one Lease")
	case len(names) == 0:
		return "", nil
	case len(names) > 1 || o.allNamespaces:
		return "", errors.New("a drill is for one workload or one Lease, or else for all leaders in scope; name one, and its namespace with -n, or name none")
	case o.dryRun && o.output.format == asHTML:
		return "", errors.New("the dry run of a named leader prints objects, and no page; leave out -o html")
	}
	if kind, name, _ := strings.Cut(names[0], "/"); strings.TrimSuffix(kind, ".coordination.k8s.io") == "leases" || kind == "lease.coordination.k8s.io" {
		return "lease/" + name, nil
	}
	return names[0], nil
}

func (o *drillOptions) run(cmd *cobra.Command, args []string) error {
	target, err := o.target(args)
	if err != nil {
		return err
	}
	// A closed terminal or pipe must not end the process before it has removed its objects.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	c, err := o.connect(false)
	if err != nil {
		return err
	}
	if target == "" {
		return o.drillAll(ctx, cmd, c.Cluster)
	}
	return o.drillNamed(ctx, cmd, c.Cluster, target)
}

func (o *drillOptions) drillAll(ctx context.Context, cmd *cobra.Command, c kube.Cluster) error {
	prepared, err := drill.PrepareAll(ctx, c, o.length)
	if err != nil {
		return err
	}
	printNotes(cmd, prepared.Notes)
	plan := prepared.Plan(o.concurrency)
	if o.dryRun {
		return o.print(cmd, plan, plan.View().Text())
	}
	if len(plan.Drills) > 0 {
		cmd.PrintErrln(plan.View().Text())
	}
	result, err := prepared.RunInTurns(ctx, o.concurrency, func(message string) { cmd.PrintErrln(terminal.Plain(message)) })
	if err != nil {
		return err
	}
	if len(plan.Drills) > 0 {
		cmd.PrintErrln()
	}
	return o.finish(cmd, result, result.View().Text())
}

func (o *drillOptions) drillNamed(ctx context.Context, cmd *cobra.Command, c kube.Cluster, target string) error {
	prepared, err := drill.Prepare(ctx, c, target, o.length, o.force)
	if err != nil {
		// A refusal names the workloads that claim a Lease.
		return errors.New(terminal.Plain(err.Error()))
	}
	printNotes(cmd, slices.Concat(prepared.Notes, prepared.Predictions))
	if o.dryRun {
		return o.printObjects(cmd.OutOrStdout(), prepared)
	}
	result, err := prepared.Run(ctx, func(lease types.NamespacedName, message string) {
		cmd.PrintErrf("%s: %s\n", lease, terminal.Plain(message))
	})
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, r := range result.Drills {
		if r.IsSurprise {
			fmt.Fprintf(&text, "Not as predicted: for %s/%s, audit predicts %s.\n", r.Namespace, r.Name, r.Prediction)
		}
		fmt.Fprintf(&text, "%s/%s: %s: %s\n", r.Namespace, r.Name, r.Outcome, terminal.Plain(r.Message))
	}
	return o.finish(cmd, result, text.String())
}

func (o *drillOptions) printObjects(out io.Writer, prepared *drill.Drill) error {
	if o.output.format == asJSON {
		return printJSON(out, prepared.Objects())
	}
	manifests, err := yaml.Marshal(prepared.Objects())
	if err == nil {
		_, err = out.Write(manifests)
	}
	return err
}

// finish prints the result, and returns the error that gives the exit status.
func (o *drillOptions) finish(cmd *cobra.Command, result *drill.Report, text string) error {
	for _, r := range result.Drills {
		if r.Warning != "" {
			cmd.PrintErrf("%s/%s: %s\n", r.Namespace, r.Name, terminal.Plain(r.Warning))
		}
	}
	if err := o.print(cmd, result, text); err != nil {
		return err
	}
	if result.HasFinding() {
		return errFinding
	}
	return result.WhyUnproven()
}

func (o *drillOptions) print(cmd *cobra.Command, r *drill.Report, text string) error {
	switch o.output.format {
	case asJSON:
		return printJSON(cmd.OutOrStdout(), r)
	case asHTML:
		return r.View().WriteHTML(cmd.OutOrStdout())
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
