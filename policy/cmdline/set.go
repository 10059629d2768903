package cmdline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

// Flag is a flag, named with its two dashes, and the value that it must have.
type Flag struct {
	Name, Value string
}

// Field is the list of a container that an Edit changes.
type Field string

// The two lists that make up a line.
const (
	Command Field = "command"
	Args    Field = "args"
)

// Edit inserts words into command or args at Index. If Remove is set, it first removes the word at Index, and Insert
// holds at most one word.
type Edit struct {
	Field  Field
	Index  int
	Remove bool
	Insert []string
}

// occurrence is a place where the line already has one of the wanted flags.
type occurrence struct {
	flag Flag
	// at is the index of the flag on the line.
	at int
	// words is 1 for --name=value, and 2 for --name value.
	words int
}

// Set returns the edits after which the program reads each flag once, with its value. They are to be applied in order.
//
// A flag that is already there stays where it is, and the missing flags are added near it. All end up in a run of words
// that the parser reads whole or not at all, because a program that reads only some of its timers may refuse to start.
func (l Line) Set(flags []Flag, s Syntax) ([]Edit, *reason.Skip) {
	if skip := l.Obstacle(s); skip != nil {
		return nil, skip
	}
	found := l.find(flags)
	if word, ok := l.wrappedProgram(s); ok && len(found) == 0 {
		return nil, reason.Skipf(reason.ShellCommand,
			"its command may be a wrapper around %s, so leasetune cannot tell where flags go; "+
				"write one of the timer flags where it belongs, or name the program in its dialect's binaries", text.Quote(BaseName(word)))
	}
	limit := l.endOfFlagRun(found, s)

	var edits []Edit
	missing := slices.Clone(flags)
	// Missing flags are not moved in front of floor, which follows the subcommand and every flag that is kept.
	floor := l.startOfFlags(s)
	for _, o := range found {
		// The first occurrence that the parser reads is kept, as one word. Every other occurrence is removed.
		removeFrom := o.at
		if i := slices.Index(missing, o.flag); i >= 0 && o.at < limit {
			missing = slices.Delete(missing, i, i+1)
			removeFrom = o.at + 1
			floor = o.at + o.words
			if word := l.rewrite(o, s); word != l.words[o.at] {
				edits = append(edits, l.edit(o.at, true, word))
			}
		}
		for at := removeFrom; at < o.at+o.words; at++ {
			edits = append(edits, l.edit(at, true))
		}
	}
	if len(missing) > 0 {
		// Nothing may come between a flag and what could be its value.
		for limit < len(l.words) && limit > floor && mayTakeValue(l.words[limit-1]) {
			limit--
		}
		var words []string
		for _, flag := range missing {
			words = append(words, flag.Name+"="+flag.Value)
		}
		edits = append(edits, l.edit(limit, false, words...))
	}
	// Highest index first, so that no edit shifts the words of a later edit. At one index, a removal precedes an insertion.
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(b.Index, a.Index) })
	return edits, nil
}

// find returns the occurrences of the flags among the program's own words, in order.
func (l Line) find(flags []Flag) []occurrence {
	var found []occurrence
	for i, end := l.start, l.end(); i < end; i++ {
		f := slices.IndexFunc(flags, func(f Flag) bool { return isNamed(l.words[i], f.Name) })
		if f < 0 {
			continue
		}
		o := occurrence{flag: flags[f], at: i, words: 1}
		if mayTakeValue(l.words[i]) && i+1 < end && mayBeValue(l.words[i+1]) {
			o.words++
			i++
		}
		found = append(found, o)
	}
	return found
}

// endOfFlagRun returns the end of the run of words in which the flags belong. Runs are separated by words at which the
// parser may stop. The chosen run holds the first flag found. If no flag was found, or the parser never reaches the
// flag, the first run of the line is chosen.
func (l Line) endOfFlagRun(found []occurrence, s Syntax) int {
	end := l.end()
	firstStop := end
	passedFlag := false
	for i := l.startOfFlags(s); i < end; i++ {
		switch {
		case len(found) > 0 && found[0].at == i:
			passedFlag = true
			i += found[0].words - 1
			found = found[1:]
		case !l.mayStopAt(i, s.Parser):
			continue
		case passedFlag:
			return i
		case len(found) == 0 || l.stopsAt(i, s.Parser):
			return min(firstStop, i)
		default:
			firstStop = min(firstStop, i)
		}
	}
	return end
}

// rewrite returns an occurrence as the single word --name=value. If the parser is unknown, the name keeps any
// underscores, because that parser may not treat them as dashes.
func (l Line) rewrite(o occurrence, s Syntax) string {
	if s.Parser == AnyParser {
		return "--" + flagName(l.words[o.at]) + "=" + o.flag.Value
	}
	return o.flag.Name + "=" + o.flag.Value
}

// edit converts an index on the line into an Edit of command or args. Words that are appended to the line go to the list
// that holds its last word.
func (l Line) edit(at int, remove bool, insert ...string) Edit {
	hasOnlyCommand := l.commandLen > 0 && l.commandLen == len(l.words)
	if at < l.commandLen || hasOnlyCommand {
		return Edit{Field: Command, Index: at, Remove: remove, Insert: insert}
	}
	return Edit{Field: Args, Index: at - l.commandLen, Remove: remove, Insert: insert}
}

// Values returns the value that the program reads for each of the flags that it is given, by the flag's name.
func (l Line) Values(flags []Flag, s Syntax) map[string]string {
	values := map[string]string{}
	if l.hidden != nil {
		return values
	}
	found := l.find(flags)
	limit := l.endOfFlagRun(found, s)
	for _, o := range found {
		if o.at >= limit {
			continue
		}
		if o.words == 1 {
			_, value, _ := strings.Cut(l.words[o.at], "=")
			values[o.flag.Name] = value
		} else {
			values[o.flag.Name] = l.words[o.at+1]
		}
	}
	return values
}

// Without returns the line's command and args as one list, with the flags and their values left out.
func (l Line) Without(flags []Flag) []string {
	words := slices.Clone(l.words)
	for _, o := range slices.Backward(l.find(flags)) {
		words = slices.Delete(words, o.at, o.at+o.words)
	}
	return words
}
