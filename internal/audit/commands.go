package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
)

// rolloutCommand returns the command that gives a workload's Pods their timers.
func (a auditor) rolloutCommand(w workload.Workload) string {
	var arguments string
	if terminal.IsShellWord(w.Name) && terminal.IsShellWord(w.String()) {
		arguments = w.String()
	}
	if a.NeedsEviction(w) {
		arguments += " --evict"
	}
	return a.Leasetune("rollout", w.Namespace, arguments)
}

// addProfileCommand returns a command that adds a profile, whether or not the policy ConfigMap exists. The command uses
// a field manager of its own, so that server-side apply leaves every other key alone.
func (a auditor) addProfileCommand(name string, goal election.Goal) string {
	words := []string{"kubectl create configmap", policy.ConfigMapName, "-n", a.PolicyNamespace}
	data := policy.GoalData(name, goal)
	for _, key := range slices.Sorted(maps.Keys(data)) {
		words = append(words, "--from-literal="+key+"="+data[key])
	}
	return strings.Join(words, " ") + " --dry-run=client -o yaml | " + a.Kubectl("apply --server-side --field-manager=leasetune-"+name+" -f -")
}

// restartOf says how to start a Pod's programs anew, with the spec that they have.
func (a auditor) restartOf(pod *snapshot.Pod) (advice string, commands []string) {
	switch w := pod.Workload; {
	case w.Kind == workload.StaticPod:
		return "restart it on its node", nil
	case w.Kind == workload.BarePod:
		return "create the Pod again", nil
	case (w.Kind == workload.Deployment || w.Kind == workload.StatefulSet) && terminal.IsShellWord(w.Name):
		return "restart it", []string{a.Kubectl(fmt.Sprintf("rollout restart -n %s %s", w.Namespace, w))}
	}
	// Restarting a DaemonSet would disturb every node, and one new Pod is enough to lead.
	return "restart it", []string{a.Kubectl(fmt.Sprintf("delete pod -n %s %s", pod.Namespace, pod.Name))}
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
	return []string{a.Kubectl(fmt.Sprintf("exec -n %s %s -c %s -- %s --help 2>&1 | leasetune detect", pod.Namespace, pod.Name, c.Name, strings.Join(words[:end], " ")))}
}
