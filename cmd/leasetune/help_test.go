package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			walk(sub, visit)
		}
	}
}

// invocation finds a use of leasetune in a line of shell, and its arguments up to any pipe, redirection or comment.
var invocation = regexp.MustCompile(`(?m)(?:^|[|(&$]) *(?:kubectl )?leasetune ([^|)>#&\n]+)`)

// parse returns why leasetune would not take the arguments. It runs nothing.
func parse(args string) error {
	root := newRootCommand()
	adoptName(root, []string{"leasetune"})
	cmd, rest, err := root.Find(strings.Fields(args))
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestEveryCommandsHelpHasExamplesThatItTakes(t *testing.T) {
	for program, typed := range map[string]string{"leasetune": "leasetune", "/usr/local/bin/kubectl-leasetune": "kubectl leasetune"} {
		root := newRootCommand()
		adoptName(root, []string{program})
		walk(root, func(cmd *cobra.Command) {
			path := strings.TrimPrefix(cmd.CommandPath(), typed)
			help := runAs(program, nil, append(strings.Fields(path), "--help")...).stdout
			_, examples, _ := strings.Cut(help, "Examples:\n")
			examples, _, _ = strings.Cut(examples, "\n\n")
			uses := invocation.FindAllStringSubmatch(examples, -1)
			if uses == nil || !strings.Contains(help, "Usage:\n  "+typed+path) {
				t.Errorf("%s%s lacks its usage or its examples:\n%s", typed, path, help)
			}
			for _, use := range uses {
				if err := parse(use[1]); err != nil || !strings.HasPrefix(strings.TrimLeft(use[0], "|(& "), typed+path) {
					t.Errorf("%s%s has the example %q: %v", typed, path, use[0], err)
				}
			}
		})
	}
}

func TestTheHelpHasTheCommandsForPeopleFirstAndTheDaemonsLast(t *testing.T) {
	var got []string
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(runAs("leasetune", nil, "--help").stdout, -1) {
		got = append(got, match[1])
	}
	const want = "audit doctor rollout status drill explain render detect dialects options version completion help serve handover controller"
	if strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestTheConnectionFlagsStandApart(t *testing.T) {
	const pointer = `Use "kubectl leasetune options" for the connection flags`
	if help := runAs("kubectl-leasetune", nil, "drill", "--help").stdout; strings.Contains(help, "--token") || !strings.Contains(help, "-n, --namespace") || !strings.Contains(help, pointer) {
		t.Errorf("the help of drill is:\n%s", help)
	}
	if help := runAs("kubectl-leasetune", nil, "explain", "--help").stdout; strings.Contains(help, pointer) {
		t.Errorf("the help of explain is:\n%s", help)
	}
	if options := runAs("leasetune", nil, "options").stdout; !strings.Contains(options, "--token") || !strings.Contains(options, "--kubeconfig") || strings.Contains(options, "--namespace") {
		t.Errorf("the options are:\n%s", options)
	}
	if completions := runAs(completerName, nil, "drill", "--con").stdout; !strings.Contains(completions, "--context") {
		t.Errorf("the completions are:\n%s", completions)
	}
}

func TestTheHelpSaysThatItIsAPlugin(t *testing.T) {
	for program, want := range map[string]string{
		"leasetune":             "Copied or linked as kubectl-leasetune on your PATH, it is a kubectl plugin.",
		"bin/kubectl-leasetune": "This is a kubectl plugin.",
		"kubectl-leasetune.EXE": "This is a kubectl plugin.",
	} {
		if got := runAs(program, nil, "--help").stdout; !strings.Contains(got, want) {
			t.Errorf("%s prints:\n%s", program, got)
		}
	}
	const want = "leasetune: unknown flag: --all; see kubectl leasetune status --help\n"
	if got := runAs("kubectl-leasetune", nil, "status", "--all"); got.stderr != want {
		t.Errorf("got %v", got)
	}
}

func TestThePluginOffersNoCompletionScriptThatKubectlWouldNotUse(t *testing.T) {
	for program, listed := range map[string]bool{"leasetune": true, "kubectl-leasetune": false} {
		if got := runAs(program, nil, "--help").stdout; strings.Contains(got, "\n  completion ") != listed {
			t.Errorf("%s prints:\n%s", program, got)
		}
		if got := runAs(program, nil, "completion", "bash", "--help").stdout; !strings.Contains(got, "Examples:\n  source <(leasetune completion bash)") {
			t.Errorf("%s completion bash prints:\n%s", program, got)
		}
	}
}
