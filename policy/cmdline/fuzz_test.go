package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func FuzzSet(f *testing.F) {
	for i, line := range []string{
		"/ctl -lease-for 20s | --retry=3s", "tini -- /ctl | run --v=2 -- extra", "| --elect true", "env A=b /go-runner --log-file x /ctl |", "sh -c | x",
	} {
		f.Add(line, uint8(i))
	}
	f.Fuzz(func(t *testing.T, line string, parser uint8) {
		parsers := []Parser{AnyParser, GoFlag, PFlag, Cobra, Kingpin}
		syntax := Syntax{Parser: parsers[int(parser)%len(parsers)], Entrypoint: true}
		command, args := split(line)
		edits, skip := Parse(command, args).Set(wanted, syntax)
		if skip != nil {
			return
		}
		newCommand, newArgs := apply(command, args, edits)
		after := Parse(newCommand, newArgs)
		if again, _ := after.Set(wanted, syntax); again != nil {
			t.Errorf("%q | %q gets %v in a second pass", newCommand, newArgs, again)
		}
		if found := after.find(wanted); len(found) != len(wanted) {
			t.Errorf("%q | %q has %d of the flags", newCommand, newArgs, len(found))
		}
		others := func(l Line) string {
			words := slices.Clone(l.words)
			for _, o := range slices.Backward(l.find(wanted)) {
				words = slices.Delete(words, o.at, o.at+o.words)
			}
			return strings.Join(words, " ")
		}
		if got, want := others(after), others(Parse(command, args)); got != want {
			t.Errorf("the other words are %q, and were %q", got, want)
		}
	})
}
