package cmdline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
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

// Edit puts Insert into a list at Index. With Remove it takes the word at Index out, and inserts at most one.
type Edit struct {
	Field  Field
	Index  int
	Remove bool
	Insert []string
}

// occurrence is one of the wanted flags as the line has it: one word, or two when its value stands apart.
type occurrence struct {
	flag      Flag
	at, words int
}

// Set returns the edits after which the program reads each flag once, with its value. They are to be applied in order.
//
// A flag that is already there stays where it is, and the missing ones join it. All end up in one stretch of the line
// that the parser reads whole or not at all, because a program that reads only some of its timers may refuse to start.
func (l Line) Set(flags []Flag, s Syntax) ([]Edit, *reason.Skip) {
	if skip := l.Obstacle(s); skip != nil {
		return nil, skip
	}
	found := l.find(flags)
	if word, ok := l.handsOver(s); ok && len(found) == 0 {
		return nil, reason.Skipf(reason.ShellCommand,
			"its command may be a wrapper around %s, so leasetune cannot tell where flags go; "+
				"write one of the timer flags where it belongs, or name the program in its dialect's binaries", text.Quote(baseName(word)))
	}
	limit := l.readUpTo(found, s)

	var edits []Edit
	missing := slices.Clone(flags)
	floor := l.flagsFrom(s)
	for _, o := range found {
		drop := o.at
		if i := slices.Index(missing, o.flag); i >= 0 && o.at < limit {
			missing = slices.Delete(missing, i, i+1)
			drop, floor = o.at+1, o.at+o.words
			if word := l.rewrite(o, s); word != l.words[o.at] {
				edits = append(edits, l.edit(o.at, true, word))
			}
		}
		for ; drop < o.at+o.words; drop++ {
			edits = append(edits, l.edit(drop, true))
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
	// Last first, so that no edit moves the words of a later one. At one index a removal goes before an insertion.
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
		if mayTakeValue(l.words[i]) && i+1 < end && (!isFlag(l.words[i+1]) || negativeNumber.MatchString(l.words[i+1])) {
			o.words++
			i++
		}
		found = append(found, o)
	}
	return found
}

// readUpTo returns the end of the stretch that the flags belong in: that of the first flag found,
// unless the parser never gets there, and otherwise the first stretch of the line.
func (l Line) readUpTo(found []occurrence, s Syntax) int {
	end := l.end()
	firstStop, anchored := end, false
	for i := l.flagsFrom(s); i < end; i++ {
		switch {
		case len(found) > 0 && found[0].at == i:
			anchored = true
			i += found[0].words - 1
			found = found[1:]
		case !l.mayStopAt(i, s.Parser):
		case anchored:
			return i
		case len(found) == 0 || l.stopsAt(i, s.Parser):
			return min(firstStop, i)
		default:
			firstStop = min(firstStop, i)
		}
	}
	return end
}

// rewrite returns an occurrence as one word. With an unknown parser its name keeps its underscores, which may matter.
func (l Line) rewrite(o occurrence, s Syntax) string {
	if s.Parser == AnyParser {
		return "--" + flagName(l.words[o.at]) + "=" + o.flag.Value
	}
	return o.flag.Name + "=" + o.flag.Value
}

// edit turns an index on the line into one in command or args. What follows the last word joins its list.
func (l Line) edit(at int, remove bool, insert ...string) Edit {
	if at < l.commandLen || l.commandLen > 0 && l.commandLen == len(l.words) {
		return Edit{Command, at, remove, insert}
	}
	return Edit{Args, at - l.commandLen, remove, insert}
}

// Values returns the value that the program reads for each of the flags that it is given, by the flag's name.
func (l Line) Values(flags []Flag, s Syntax) map[string]string {
	values := map[string]string{}
	if l.hidden != nil {
		return values
	}
	found := l.find(flags)
	limit := l.readUpTo(found, s)
	for _, o := range found {
		if _, value, _ := strings.Cut(l.words[o.at], "="); o.at < limit && o.words == 1 {
			values[o.flag.Name] = value
		} else if o.at < limit {
			values[o.flag.Name] = l.words[o.at+1]
		}
	}
	return values
}
