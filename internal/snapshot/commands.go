package snapshot

import (
	"strings"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy"
)

// contextFlag names the context that was read, so that a printed command cannot reach another cluster.
func (s *Snapshot) contextFlag() string {
	if s.Context == "" {
		return ""
	}
	return " --context " + terminal.ShellWord(s.Context)
}

// Kubectl returns a kubectl command for the cluster that was read.
func (s *Snapshot) Kubectl(arguments string) string {
	return "kubectl" + s.contextFlag() + " " + arguments
}

// Leasetune returns a leasetune command for the cluster and the policy that were read. An empty namespace stands for all.
func (s *Snapshot) Leasetune(subcommand, namespace, arguments string) string {
	command := "leasetune " + subcommand + " -A"
	if namespace != "" {
		command = "leasetune " + subcommand + " -n " + namespace
	}
	command = strings.TrimSpace(command + " " + strings.TrimSpace(arguments))
	if s.PolicyNamespace != policy.DefaultNamespace {
		command += " --policy-namespace " + s.PolicyNamespace
	}
	return command + s.contextFlag()
}
