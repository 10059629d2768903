package main

import (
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
	"github.com/leasetune/leasetune/internal/terminal"
)

type drillOptions struct {
	clusterFlags
	output        outputFlag
	length        time.Duration
	force, dryRun bool
}

func newDrillCommand() *cobra.Command {
	var o drillOptions
	cmd := &cobra.Command{
		Use:   "drill (TYPE/NAME | lease/NAME)",
		Short: "Refuse a leader's renewals for a time, and see whether it survives",
		Long: "Put the elections of one workload, or one Lease, through an outage of their own. It needs nothing installed, and ends by itself.\n" +
			"It exits with 0 if the leader survived, with 1 if it did not, and with 2 if the drill could not run or proved nothing.",
		Example: "  leasetune drill -n storage deployment/ebs --for 60s\n  leasetune drill -n storage lease/external-attacher-leader-ebs --dry-run",
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.Var((*durationFlag)(&o.length), "for", "How long to refuse renewals, from 1s to 10m"+byDefaultTheClusters)
	flags.BoolVar(&o.force, "force", false, "Drill a leader that is not predicted to survive, that a pause harms, or that belongs to the control plane")
	flags.BoolVar(&o.dryRun, "dry-run", false, "Only print the objects that it would create")
	o.output.add(flags)
	o.add(flags)
	return cmd
}

func (o *drillOptions) target(args []string) (string, error) {
	names, err := workloadNames(args)
	switch {
	case err != nil:
		return "", err
	case len(names) != 1 || o.allNamespaces:
		return "", errors.New("a drill is for one workload or one Lease; name it as deployment/NAME or lease/NAME, and its namespace with -n")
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
	prepared, err := drill.Prepare(ctx, c.Cluster, target, o.length, o.force)
	if err != nil {
		// A refusal names the workloads that claim a Lease.
		return errors.New(terminal.Plain(err.Error()))
	}
	printNotes(cmd, prepared.Notes)
	if o.dryRun {
		return o.printObjects(cmd.OutOrStdout(), prepared)
	}
	results, err := prepared.Run(ctx, func(lease types.NamespacedName, message string) {
		cmd.PrintErrf("%s: %s\n", lease, terminal.Plain(message))
	})
	if err != nil {
		return err
	}
	if err := o.print(cmd, results); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(results, func(r drill.Result) bool { return r.Outcome == drill.Lost }):
		return errFinding
	case slices.ContainsFunc(results, func(r drill.Result) bool { return r.Outcome != drill.Survived }):
		return errors.New("the drill has proved nothing")
	}
	return nil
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

func (o *drillOptions) print(cmd *cobra.Command, results []drill.Result) error {
	var out strings.Builder
	for _, r := range results {
		if r.IsSurprise {
			fmt.Fprintf(&out, "Not as predicted: for %s/%s, audit predicts %s.\n", r.Namespace, r.Name, r.Prediction)
		}
		fmt.Fprintf(&out, "%s/%s: %s: %s\n", r.Namespace, r.Name, r.Outcome, terminal.Plain(r.Message))
		if r.Warning != "" {
			cmd.PrintErrf("%s/%s: %s\n", r.Namespace, r.Name, terminal.Plain(r.Warning))
		}
	}
	if o.output.format == asJSON {
		return printJSON(cmd.OutOrStdout(), map[string][]drill.Result{"drills": results})
	}
	_, err := io.WriteString(cmd.OutOrStdout(), out.String())
	return err
}
