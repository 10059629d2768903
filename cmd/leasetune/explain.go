package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/internal/explain"
	"github.com/leasetune/leasetune/internal/render"
	"github.com/leasetune/leasetune/policy"
)

type explainOptions struct {
	needs           explain.Needs
	policies        []string
	policyNamespace string
	output          outputFlag
}

func newExplainCommand() *cobra.Command {
	var o explainOptions
	cmd := &cobra.Command{
		Use:   "explain [PROGRAM[:VERSION] | LEASE/RENEW/RETRY | PRESET]",
		Short: "Say which timers a program gets, and what timers guarantee",
		Long: "Given a program, say which timers it gets and why: under the built-in default, a policy, or the goal of --survive and --failover.\n" +
			"Given timers, say which outage a leader survives and how soon a standby takes over, and whether that meets a need.\n" +
			"With no argument, compare the presets. It exits with 1 for invalid timers, and for a need that is not met.",
		Example: "  leasetune explain kube-scheduler --policy policy.yaml\n  leasetune explain strimzi-cluster-operator:0.50.0 --survive 90s\n" +
			"  leasetune explain --survive 60s --failover 2m\n  leasetune explain 137s/107s/26s\n" +
			"  leasetune explain 15s/10s/2s --survive 45s\n  leasetune explain default --survive 40s --hanging",
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.Var((*durationFlag)(&o.needs.Survive), "survive", "The outage of the API server that a leader must survive")
	addHangingFlag(flags, &o.needs.IsHanging)
	flags.Var((*durationFlag)(&o.needs.Failover), "failover", "How soon after a crash a standby must lead")
	flags.StringArrayVar(&o.policies, "policy", nil, "Explain each profile of the policy ConfigMap in this file, or - for standard input; may repeat")
	addPolicyNamespaceFlag(flags, &o.policyNamespace)
	o.output.add(flags)
	return cmd
}

func (o *explainOptions) run(cmd *cobra.Command, args []string) error {
	report, err := o.report(cmd, args)
	if err != nil {
		return err
	}
	if o.output.format == asJSON {
		err = printJSON(cmd.OutOrStdout(), report)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), report.Text())
		for _, problem := range report.Problems {
			cmd.PrintErrln(problem)
		}
		if report.NearestValid != "" {
			cmd.PrintErrln("The nearest valid timers are " + report.NearestValid)
		}
	}
	missesNeeds := report.MeetsNeeds != nil && !*report.MeetsNeeds
	if err == nil && (report.Problems != nil || missesNeeds) {
		return errFinding
	}
	return err
}

func (o *explainOptions) report(cmd *cobra.Command, args []string) (*explain.Report, error) {
	hasNeeds := o.needs.Survive != 0 || o.needs.Failover != 0
	namesTimers := len(args) == 1 && explain.IsTimers(args[0])
	switch {
	case len(args) > 1, o.policies != nil && (hasNeeds || namesTimers):
		return nil, errors.New("those arguments ask for several things; give one triple such as 137s/107s/26s, or a preset, or --policy, or --survive and --failover")
	case o.needs.IsHanging && o.needs.Survive == 0:
		return nil, errors.New("--hanging says what kind of outage to survive; give its length with --survive")
	case o.needs.IsHanging && len(args) == 1 && !namesTimers:
		return nil, errors.New("--hanging takes no program's name; leave the name out, or run leasetune audit --hanging")
	case namesTimers:
		report, err := explain.Timers(args[0])
		if err == nil && hasNeeds {
			report.Check(o.needs)
		}
		return report, err
	case len(args) == 0 && hasNeeds:
		return explain.ForNeeds(o.needs), nil
	case len(args) == 0 && o.policies == nil:
		return explain.Presets(), nil
	}
	policies, err := o.readPolicies(cmd)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return explain.ForPolicies(policies), nil
	}
	var cluster policy.View
	if given := policies[o.policyNamespace]; given != nil {
		cluster.Cluster = given.Policy
	}
	program, err := explain.FindProgram(args[0], cluster.Dialects())
	switch {
	case err != nil:
		return nil, err
	case hasNeeds:
		return program.UnderNeeds(o.needs), nil
	}
	return program.UnderPolicies(policies, cluster), nil
}

func (o *explainOptions) readPolicies(cmd *cobra.Command) (map[string]*render.Policy, error) {
	if err := checkNamespace("--policy-namespace", o.policyNamespace); err != nil {
		return nil, err
	}
	files, err := newFileReader(cmd).ReadAll(o.policies)
	if err != nil {
		return nil, err
	}
	return render.ReadPolicies(files, o.policyNamespace)
}
