package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
)

// advice is a fix that one or more leaders share. Its text is safe to print.
type advice struct {
	message         string
	lines, commands []string
	elections       []*audit.Election
}

// maxCommands keeps advice that many leaders share from filling the screen. No single fix has as many.
const maxCommands = 8

// shareAdvice merges the fixes that have the same key, in the order of the elections. describe returns the key of an
// election and its advice. An empty key leaves the election out.
func shareAdvice(elections []*audit.Election, describe func(*audit.Election) (key string, a advice)) (all []*advice) {
	byKey := map[string]*advice{}
	for _, e := range elections {
		if e.Fix == nil {
			continue
		}
		key, own := describe(e)
		if key == "" {
			continue
		}
		shared := byKey[key]
		if shared == nil {
			shared = &advice{message: terminal.Plain(own.message), lines: plainLines(own.lines)}
			byKey[key], all = shared, append(all, shared)
		}
		shared.elections = append(shared.elections, e)
		shared.commands = appendNew(shared.commands, plainLines(own.commands)...)
	}
	return all
}

func (a *advice) firstCommands(count int) []string {
	if len(a.commands) <= count {
		return a.commands
	}
	return append(slices.Clone(a.commands[:count]), "# -o wide has the commands for the others.")
}

// inFull gives each workload its own advice. Its containers that need the same fix, as CSI sidecars do, share one piece of advice.
// It omits the plan's commands, which stand once elsewhere.
func inFull(e *audit.Election) (key string, a advice) {
	a = advice{message: e.Fix.Message, lines: e.Fix.Lines}
	if !e.Fix.InPlan {
		a.commands = e.Fix.Commands
	}
	return fmt.Sprint(ownerOf(e), *e.Fix), a
}

// inBrief groups identical advice, and omits the fixes that the plan applies.
func inBrief(e *audit.Election) (key string, a advice) {
	if e.Fix.InPlan {
		return e.Fix.Brief, advice{message: e.Fix.Brief}
	}
	a = advice{message: cmp.Or(e.Fix.Brief, e.Fix.Message), lines: e.Fix.Lines, commands: e.Fix.Commands}
	return fmt.Sprint(a.message, a.lines), a
}

func ownerOf(e *audit.Election) string {
	if e.Workload == nil {
		return e.Namespace
	}
	return e.Workload.Namespace + " " + e.Workload.String()
}

// subject names the workload, and the containers or the Leases that the advice is about. The advice must be for one workload.
func (a *advice) subject() string {
	var parts []string
	for _, e := range a.elections {
		parts = appendNew(parts, cmp.Or(e.Container, lockOf(e)))
	}
	return terminal.Plain(ownerOf(a.elections[0]) + " " + strings.Join(parts, ","))
}

// sentence returns the message after the name of its workload. If several workloads share the advice, the table's numbers say which.
func (a *advice) sentence() string {
	first := a.elections[0]
	switch {
	case slices.ContainsFunc(a.elections, func(e *audit.Election) bool { return ownerOf(e) != ownerOf(first) }):
		return fmt.Sprintf("each of %d leaders: %s", len(a.elections), a.message)
	case first.Workload == nil:
		return a.subject() + ": " + a.message
	}
	return terminal.Plain(ownerOf(first)) + ": " + a.message
}

// lockOf names the object that records an election, as kubectl takes it.
func lockOf(e *audit.Election) string {
	return cmp.Or(string(e.Lock), "lease") + "/" + e.Name
}

func appendNew(to []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(to, item) {
			to = append(to, item)
		}
	}
	return to
}

func plainLines(lines []string) (plain []string) {
	for _, line := range lines {
		plain = append(plain, terminal.Plain(line))
	}
	return plain
}
