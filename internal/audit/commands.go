package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
)

// contextFlag names the context that was read, so that a printed command cannot reach another cluster.
func (a auditor) contextFlag() string {
	if a.Context == "" {
		return ""
	}
	return " --context " + terminal.ShellWord(a.Context)
}

// kubectl returns a command for the cluster that was read.
func (a auditor) kubectl(arguments string) string {
	return "kubectl" + a.contextFlag() + " " + arguments
}

// leasetune returns a command for the cluster and the policy that were read. An empty namespace stands for all.
func (a auditor) leasetune(subcommand, namespace, arguments string) string {
	command := "leasetune " + subcommand + " -A"
	if namespace != "" {
		command = "leasetune " + subcommand + " -n " + namespace
	}
	command = strings.TrimSpace(command + " " + strings.TrimSpace(arguments))
	if a.PolicyNamespace != policy.DefaultNamespace {
		command += " --policy-namespace " + a.PolicyNamespace
	}
	return command + a.contextFlag()
}

// rolloutCommand returns the command that gives a workload's Pods their timers.
func (a auditor) rolloutCommand(w Workload) string {
	var arguments string
	if terminal.IsShellWord(w.Name) && terminal.IsShellWord(w.String()) {
		arguments = w.String()
	}
	if a.needsEviction(w) {
		arguments += " --evict"
	}
	return a.leasetune("rollout", w.Namespace, arguments)
}

// needsEviction reports whether a new revision may fail to restart a workload, because of its kind or its operator.
func (a auditor) needsEviction(w Workload) bool {
	owner, isKnown := a.Owners[w]
	hasController := w.Kind != BarePod && w.Kind != StaticPod
	return hasController && (!isKnown || undoesEdits(owner.Meta))
}

// addProfileCommand returns a command that adds a profile, whether or not the policy ConfigMap exists. The command uses
// a field manager of its own, so that server-side apply leaves every other key alone.
func (a auditor) addProfileCommand(name string, goal election.Goal) string {
	words := []string{"kubectl create configmap", policy.ConfigMapName, "-n", a.PolicyNamespace}
	data := policy.GoalData(name, goal)
	for _, key := range slices.Sorted(maps.Keys(data)) {
		words = append(words, "--from-literal="+key+"="+data[key])
	}
	return strings.Join(words, " ") + " --dry-run=client -o yaml | " + a.kubectl("apply --server-side --field-manager=leasetune-"+name+" -f -")
}

// restartOf says how to start a Pod's programs anew, with the spec that they have.
func (a auditor) restartOf(pod *snapshot.Pod) (advice string, commands []string) {
	switch w := pod.Workload; {
	case w.Kind == StaticPod:
		return "restart it on its node", nil
	case w.Kind == BarePod:
		return "create the Pod again", nil
	case (w.Kind == Deployment || w.Kind == StatefulSet) && terminal.IsShellWord(w.Name):
		return "restart it", []string{a.kubectl(fmt.Sprintf("rollout restart -n %s %s", w.Namespace, w))}
	}
	// Restarting a DaemonSet would disturb every node, and one new Pod is enough to lead.
	return "restart it", []string{a.kubectl(fmt.Sprintf("delete pod -n %s %s", pod.Namespace, pod.Name))}
}

// detectCommands returns the command that asks a program for its flags, if the container's spec names the program.
func (a auditor) detectCommands(pod *snapshot.Pod, program inject.Program) []string {
	c := program.Container
	if len(c.Command) == 0 || !terminal.IsShellWord(c.Command[0]) {
		return nil
	}
	words := slices.Concat(c.Command, c.Args)
	end := 1
	for end < len(words) && cmdline.IsSubcommand(words[end]) && terminal.IsShellWord(words[end]) {
		end++
	}
	return []string{a.kubectl(fmt.Sprintf("exec -n %s %s -c %s -- %s --help 2>&1 | leasetune detect", pod.Namespace, pod.Name, c.Name, strings.Join(words[:end], " ")))}
}

// RolloutCommand returns the command that restarts what is Stale or Missed.
func (s *Status) RolloutCommand() string {
	a := auditor{Snapshot: s.snapshot}
	var evict string
	if slices.ContainsFunc(s.Rows, func(r *Row) bool { return r.State.IsBehind() && a.needsEviction(r.Workload) }) {
		evict = "--evict"
	}
	return a.leasetune("rollout", a.Namespace, evict)
}

// AuditCommand returns the command that audits what the status is about.
func (s *Status) AuditCommand() string {
	return auditor{Snapshot: s.snapshot}.leasetune("audit", s.snapshot.Namespace, "")
}
