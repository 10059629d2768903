package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/leasetune/leasetune/internal/render"
	"github.com/leasetune/leasetune/policy"
)

// previewFlag is --policy, with which a command reads files in place of the stored policies.
type previewFlag struct {
	paths []string
	// isInvalid is set once a policy has been read that the webhook would refuse.
	isInvalid bool
}

func (p *previewFlag) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&p.paths, "policy", nil, "Preview the policy ConfigMaps, the chart's values and the labels of Namespaces in this file, in place of the stored ones; may repeat")
}

// connect connects to the cluster, with the policies and the labels of the files in place of the stored ones. It prints their problems.
func (p *previewFlag) connect(cmd *cobra.Command, flags *clusterFlags) (connection, error) {
	c, err := flags.connect(false)
	if err != nil || p.paths == nil {
		return c, err
	}
	files, err := newFileReader(cmd).ReadAll(p.paths)
	if err != nil {
		return c, err
	}
	given, err := render.ReadPolicies(files, c.PolicyNamespace)
	if err != nil {
		return c, err
	}
	if c.PreviewLabels, err = render.ReadLabels(files); err != nil {
		return c, err
	}
	c.Preview = map[string]*policy.Policy{}
	for _, namespace := range slices.Sorted(maps.Keys(given)) {
		c.Preview[namespace] = given[namespace].Policy
		for _, problem := range given[namespace].Problems() {
			cmd.PrintErrf("%s: %s\n", given[namespace].Place(), problem)
			p.isInvalid = true
		}
	}
	return c, nil
}
