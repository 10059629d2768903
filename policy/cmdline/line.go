// Package cmdline reads a container's command and args as its program will, and sets flags in them.
package cmdline

import (
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

// Line is a container's command followed by its args.
type Line struct {
	words []string
	// commandLen is the number of words that come from command.
	commandLen int
	// program is the base name of the program behind any wrappers. It is empty when the line does not name one.
	program string
	// start is the index of the first word that the program reads.
	start int
	// hidden is set if the program's own arguments cannot be located, as in `sh -c`, and says why.
	hidden *reason.Skip
	// mayBeInterpreter is set on `args: [node, --x, y]` with no command. The first word is either a subcommand of the
	// image's ENTRYPOINT, or an interpreter with its script among the other words.
	mayBeInterpreter bool
}

// Parse finds the program in a container's command and args, looking through the wrappers that it knows.
func Parse(command, args []string) Line {
	l := Line{words: slices.Concat(command, args), commandLen: len(command)}
	if len(command) == 0 && len(args) > 0 {
		first := args[0]
		if isFlag(first) || isData(first) {
			// The args go to the image's ENTRYPOINT, which must be a shell if they are -c and a script.
			if len(args) > 1 && shellCommandFlag.MatchString(first) && strings.ContainsAny(args[1], " \n") {
				l.hidden = throughShell("the image's shell")
			}
			return l
		}
		// An interpreter needs a script, and env needs a program. If only flags follow, the first word is a subcommand.
		onlyFlagsFollow := !slices.ContainsFunc(args[1:], mayBeScript)
		isEnvSubcommand := first == "env" && onlyFlagsFollow
		if slices.Contains(interpreters, first) || isEnvSubcommand {
			l.program = first
			l.start = 1
			l.mayBeInterpreter = !onlyFlagsFollow
			return l
		}
	}
	for l.start < len(l.words) && l.hidden == nil {
		name := BaseName(l.words[l.start])
		l.start++
		if runsScripts(name) {
			l.hidden = throughShell(text.Quote(name))
			break
		}
		w, isWrapper := wrappers[name]
		if !isWrapper {
			l.program = name
			break
		}
		var own int
		own, l.hidden = w.countOwnWords(name, l.words[l.start:])
		l.start += own
	}
	return l
}

// Program returns the base name of the program that the line runs. It returns "" if the image's ENTRYPOINT chooses the
// program, if a shell hides the program, or if the first word may be a subcommand.
func (l Line) Program() string {
	if l.programMayBeSubcommand() {
		return ""
	}
	return l.program
}

// Obstacle says why no flag can safely be set on the line, or returns nil.
func (l Line) Obstacle(s Syntax) *reason.Skip {
	if l.mayBeInterpreter && !slices.Contains(s.Subcommand, l.program) {
		return reason.Skipf(reason.ShellCommand, "%s may be an interpreter, where leasetune cannot set flags; "+
			"if it is a subcommand, write the program into the container's command", text.Quote(l.program))
	}
	return l.CertainObstacle(s)
}

// CertainObstacle is like Obstacle, but ignores a first word that could be either an interpreter or a subcommand.
func (l Line) CertainObstacle(s Syntax) *reason.Skip {
	switch {
	case l.hidden != nil:
		return l.hidden
	case strings.HasSuffix(l.program, ".sh") && !slices.Contains(s.Binaries, l.program):
		return throughShell(text.Quote(l.program))
	case len(l.words) == 0 && !s.Entrypoint:
		return reason.Skipf(reason.NoCommand,
			"it has neither command nor args, and new args would replace the image's CMD; write the program's command into the container")
	case len(l.words) > 0 && l.namesNoProgram():
		return reason.Skipf(reason.NoCommand, "its command ends before it names a program; add the program to the command")
	}
	return nil
}

// HasFlags reports whether the program is given every one of the flags, such as "--lease".
func (l Line) HasFlags(flags ...string) bool {
	own := l.words[l.start:l.end()]
	for _, flag := range flags {
		if !slices.ContainsFunc(own, func(word string) bool { return isNamed(word, flag) }) {
			return false
		}
	}
	return l.hidden == nil
}

// namesNoProgram reports whether the line is empty, or holds only wrappers.
func (l Line) namesNoProgram() bool {
	return l.program == "" && l.start == len(l.words)
}

// end returns the index of the program's "--", or else the length of the line.
func (l Line) end() int {
	if i := slices.Index(l.words[l.start:], "--"); i >= 0 {
		return l.start + i
	}
	return len(l.words)
}

func throughShell(shell string) *reason.Skip {
	return reason.Skipf(reason.ShellCommand,
		"it runs through %s, where leasetune cannot set flags; make the controller itself the command, or set the timers in the script", shell)
}
