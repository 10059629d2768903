package main

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// kubectl looks on the PATH for a plugin under pluginName, and for the plugin's shell completion under completerName.
const (
	pluginName    = "kubectl-leasetune"
	completerName = "kubectl_complete-leasetune"
)

// adoptName adapts the help and the arguments to the name under which the binary was started, which is argv[0].
func adoptName(root *cobra.Command, argv []string) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(argv[0])), ".exe")
	args := argv[1:]
	switch name {
	case pluginName:
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl leasetune"}
		root.Long = root.Short + ".\n\nThis is a kubectl plugin. Where a message or the manual says leasetune, type kubectl leasetune.\n" +
			"For completion in kubectl, link it as " + completerName + " too."
		// The scripts that cobra generates complete the command leasetune, and not kubectl leasetune.
		root.CompletionOptions.HiddenDefaultCmd = true
	case completerName:
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	default:
		root.Long = root.Short + ".\n\nCopied or linked as " + pluginName + " on your PATH, it is a kubectl plugin."
	}
	root.SetArgs(args)
	addCobraExamples(root)
	renameExamples(root)
}

// addCobraExamples adds examples to cobra's built-in help and completion commands.
func addCobraExamples(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for path, example := range map[string]string{
		"help":                  "leasetune help render",
		"completion":            "source <(leasetune completion bash)",
		"completion bash":       "source <(leasetune completion bash)",
		"completion zsh":        "source <(leasetune completion zsh)",
		"completion fish":       "leasetune completion fish | source",
		"completion powershell": "leasetune completion powershell | Out-String | Invoke-Expression",
	} {
		if cmd, rest, err := root.Find(strings.Fields(path)); err == nil && len(rest) == 0 {
			cmd.Example = "  " + example
		}
	}
}

// ownName matches the word leasetune where it is a command, and not part of an annotation or of a namespace's name.
var ownName = regexp.MustCompile(`([ (])leasetune `)

// renameExamples writes the examples of cmd and its subcommands as the user has to type them.
func renameExamples(cmd *cobra.Command) {
	cmd.Example = ownName.ReplaceAllString(cmd.Example, "${1}"+cmd.Root().DisplayName()+" ")
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			renameExamples(sub)
		}
	}
}
