package main

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/internal/render"
	"github.com/leasetune/leasetune/internal/terminal"
)

const (
	maxManifestsMiB = 64
	// renderHeapMiB is where the garbage collector starts to work harder. By default it lets the heap grow to twice what is in use.
	renderHeapMiB = 704
)

// newFileReader returns the reader of manifests, policies and baselines.
func newFileReader(cmd *cobra.Command) *manifest.Reader {
	return &manifest.Reader{Stdin: cmd.InOrStdin(), LimitMiB: maxManifestsMiB}
}

type renderOptions struct {
	render.Options
	files, policies []string
}

func newRenderCommand() *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render -f FILE",
		Short: "Print manifests with their timers written in",
		Long: "Print manifests with the timers that the webhook would give their Pods. It needs no cluster.\n" +
			"Reasons go to stderr. After a skip or an invalid policy it still prints everything, and exits with 1.\n" +
			"With --inject only a skip in something annotated counts, so it can be a Helm post-renderer's command, or a KRM function.",
		Example: "  leasetune render -f kube-scheduler.yaml --profile openshift\n" +
			"  kubectl kustomize overlay | leasetune render -f - --policy policy.yaml\n" +
			"  helm template chart | leasetune render --inject",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a flag; write -f before each file", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "File of YAML or JSON manifests, or - for standard input; may repeat")
	flags.StringArrayVar(&o.policies, "policy", nil, "File with a policy ConfigMap; may repeat for namespaces. Without a policy, the built-in profiles apply")
	flags.StringVar(&o.Profile, "profile", "", "Profile for the Pods and workloads that are not annotated with one; with --inject, for those that no rule matches")
	flags.BoolVar(&o.Inject, "inject", false, "Opt in every namespace that no label exempts, and read standard input unless -f is given")
	flags.StringVarP(&o.Namespace, "namespace", "n", "default", "Namespace of the manifests that name none")
	addPolicyNamespaceFlag(flags, &o.PolicyNamespace)
	return cmd
}

func (o renderOptions) run(cmd *cobra.Command) error {
	if len(o.files) == 0 && o.Inject && !terminal.IsTerminal(cmd.InOrStdin()) {
		o.files = []string{manifest.Stdin}
	}
	if len(o.files) == 0 {
		return errors.New("no manifests are given; write -f FILE, or -f - for standard input")
	}
	if err := errors.Join(checkNamespace("--namespace", o.Namespace), checkNamespace("--policy-namespace", o.PolicyNamespace)); err != nil {
		return err
	}
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), renderHeapMiB<<20))
	reader := newFileReader(cmd)
	files, err := reader.ReadAll(o.files)
	if err != nil {
		return err
	}
	o.Policies, err = reader.ReadAll(o.policies)
	if err != nil {
		return err
	}
	result, err := render.Render(files, o.Options)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), result.Manifests); err != nil {
		return err
	}
	for _, message := range result.Messages {
		cmd.PrintErrln(message)
	}
	if result.Incomplete {
		return errFinding
	}
	return nil
}
