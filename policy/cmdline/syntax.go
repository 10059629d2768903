package cmdline

import (
	"regexp"
	"slices"
	"strings"
)

// Parser is the library with which a program reads its flags.
type Parser string

// The parsers differ in what they do at a word that is not a flag. All of them stop at "--".
const (
	// AnyParser stands for a parser that is not known.
	AnyParser Parser = ""
	// GoFlag stops at the word, and silently ignores the flags after it.
	GoFlag Parser = "flag"
	// PFlag reads past the word.
	PFlag Parser = "pflag"
	// Cobra reads past the word, which may be a subcommand.
	Cobra Parser = "cobra"
	// Kingpin is like Cobra, but knows a subcommand's flags only after the subcommand.
	Kingpin Parser = "kingpin"
)

// Syntax is what is known about a program's command line. The zero value assumes nothing.
type Syntax struct {
	// Binaries are the base names under which the program ships.
	Binaries []string
	// Subcommand holds the words that select the controller among the program's commands.
	Subcommand []string
	// OtherCommands are subcommands that do not run the controller. Such a word rules the program out even where the
	// word could be a flag's value.
	OtherCommands []string
	Parser        Parser
	// Entrypoint is set where the image runs the program with no help from its CMD.
	Entrypoint bool
}

var binaryName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._+-]*$`)

// IsBinaryName reports whether a word is the name of a file, with no directory or argument.
func IsBinaryName(word string) bool {
	return binaryName.MatchString(word)
}

// Runs reports whether the binary and the subcommand, as far as the line spells them out, fit the syntax s.
func (l Line) Runs(s Syntax) bool {
	if slices.ContainsFunc(l.words[:l.end()], func(word string) bool { return slices.Contains(s.OtherCommands, word) }) {
		return false
	}
	matchesAnyLine := len(s.Binaries)+len(s.Subcommand) == 0
	isProgramUnknown := l.hidden != nil || l.namesNoProgram()
	mayRunAsScript := l.mayBeInterpreter && len(s.Subcommand) == 0
	if matchesAnyLine || isProgramUnknown || mayRunAsScript {
		return true
	}
	subcommand := l.subcommand(s.Parser)
	if l.programMayBeSubcommand() && slices.Equal(s.Subcommand, append([]string{l.program}, subcommand...)) {
		return true
	}
	binaryFits := l.program == "" || len(s.Binaries) == 0 || slices.Contains(s.Binaries, l.program)
	return binaryFits && slices.Equal(s.Subcommand, subcommand)
}

// programMayBeSubcommand is true of `args: [serve]` with no command: the image's ENTRYPOINT is not visible.
func (l Line) programMayBeSubcommand() bool {
	return l.commandLen == 0 && l.start == 1 && IsSubcommand(l.words[0])
}

// subcommand returns the words after the program that select one of its commands.
func (l Line) subcommand(p Parser) []string {
	var found []string
	for i, end := l.start, l.end(); i < end; i++ {
		if isFlag(l.words[i]) && p != Cobra && p != Kingpin {
			break
		}
		if l.isPositional(i) && IsSubcommand(l.words[i]) {
			found = append(found, l.words[i])
		}
	}
	return found
}

// isPositional reports whether word i is certainly neither a flag nor a flag's value.
func (l Line) isPositional(i int) bool {
	return !isFlag(l.words[i]) && (i == l.start || !mayTakeValue(l.words[i-1]))
}

// startOfFlags returns the index after the subcommand, from which the program reads the controller's flags.
func (l Line) startOfFlags(s Syntax) int {
	i, end := l.start, l.end()
	for i < end {
		word := l.words[i]
		if isFlag(word) || isData(word) {
			break
		}
		if s.Parser == GoFlag && !slices.Contains(s.Subcommand, word) {
			break
		}
		i++
	}
	return i
}

// mayStopAt reports whether the parser may stop reading flags at word i.
func (l Line) mayStopAt(i int, p Parser) bool {
	return (p == GoFlag || p == AnyParser) && !isFlag(l.words[i])
}

// stopsAt reports whether the flags after word i must be treated as unread. If the parser is unknown, a flag after a
// positional word is taken as evidence that the parser reads that far. The exception is `--leader-elect true`, a common
// mistake that stops Go's flag package at the word true.
func (l Line) stopsAt(i int, p Parser) bool {
	if !l.mayStopAt(i, p) {
		return false
	}
	if l.isPositional(i) {
		return p == GoFlag && !strings.HasPrefix(l.words[i], "$(")
	}
	return isBoolean(l.words[i])
}

// wrappedProgram returns a word that looks like a second program, run by a wrapper that this package does not know.
func (l Line) wrappedProgram(s Syntax) (string, bool) {
	if len(s.Binaries) > 0 && l.Runs(s) {
		return "", false
	}
	end := l.end()
	for i := l.start; i < min(end+2, len(l.words)); i++ {
		followsDashes := i > end
		if (followsDashes || l.isPositional(i)) && looksLikeProgram(l.words[i]) {
			return l.words[i], true
		}
	}
	return "", false
}
