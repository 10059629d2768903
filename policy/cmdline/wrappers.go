package cmdline

import (
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/reason"
)

// wrapper is a program that runs the rest of its command line unchanged.
type wrapper struct {
	// valueFlags take the next word as their value.
	valueFlags []string
	// scriptFlags split their value into a command, as a shell would.
	scriptFlags []string
	// assigns is set where NAME=value words may come before the program.
	assigns bool
	// needsDashes is set where the wrapper claims every flag on the line until it meets "--".
	needsDashes bool
}

var (
	tini     = wrapper{valueFlags: []string{"p", "e"}, needsDashes: true}
	goRunner = wrapper{valueFlags: []string{"log-file", "log-file-age", "log-file-size", "flush-interval"}}

	wrappers = map[string]wrapper{
		"tini":            tini,
		"tini-static":     tini,
		"go-runner":       goRunner,
		"kube-log-runner": goRunner,
		"dumb-init":       {valueFlags: []string{"r", "rewrite"}},
		"env":             {valueFlags: []string{"u", "unset", "C", "chdir"}, scriptFlags: []string{"S", "split-string"}, assigns: true},
	}
)

// countOwnWords counts the leading words that belong to the wrapper.
func (w wrapper) countOwnWords(name string, words []string) (int, *reason.Skip) {
	n := 0
	sawDashes := false
	for n < len(words) && isFlag(words[n]) && !sawDashes {
		word := words[n]
		if slices.Contains(w.scriptFlags, flagName(word)) {
			return n, throughShell(name + " -S")
		}
		if mayTakeValue(word) && slices.Contains(w.valueFlags, flagName(word)) {
			n++
		}
		n = min(n+1, len(words))
		sawDashes = word == "--"
	}
	for w.assigns && n < len(words) && strings.Contains(words[n], "=") {
		n++
	}
	if w.needsDashes && !sawDashes {
		return n, reason.Skipf(reason.ShellCommand, `%s would take the flags for its own and exit; write "--" between it and the program`, name)
	}
	return n, nil
}
