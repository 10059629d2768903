package cmdline

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kingpin/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
)

// reading is what a real parser made of a command line.
type reading struct {
	Timers     []string
	Others     []string
	Positional []string
}

type kingpinValue struct {
	flag.Value
	isBool, mayRepeat bool
}

func (v kingpinValue) IsBoolFlag() bool   { return v.isBool }
func (v kingpinValue) IsCumulative() bool { return v.mayRepeat }

func read(p Parser, words []string) (reading, error) {
	var r reading
	flags := flag.NewFlagSet("ctl", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	record := func(list *[]string, name string) func(string) error {
		return func(value string) error {
			*list = append(*list, name+"="+value)
			return nil
		}
	}
	flags.Func("lease-for", "", record(&r.Timers, "lease-for"))
	flags.Func("retry", "", record(&r.Timers, "retry"))
	flags.Func("name", "", record(&r.Others, "name"))
	flags.BoolFunc("elect", "", record(&r.Others, "elect"))

	var err error
	switch p {
	case GoFlag:
		err = flags.Parse(words)
		r.Positional = flags.Args()
	case Kingpin:
		// kingpin knows these flags only after the subcommand, and refuses a repeat of any but "name" and "elect".
		app := kingpin.New("ctl", "").Terminate(nil).UsageWriter(io.Discard)
		app.Flag("debug", "").Bool()
		serve := app.Command("serve", "")
		flags.VisitAll(func(f *flag.Flag) {
			isOther := f.Name == "name" || f.Name == "elect"
			serve.Flag(f.Name, "").SetValue(kingpinValue{f.Value, f.Name == "elect", isOther})
		})
		serve.Arg("words", "").StringsVar(&r.Positional)
		_, err = app.Parse(words)
	default:
		pflags := pflag.NewFlagSet("ctl", pflag.ContinueOnError)
		pflags.AddGoFlagSet(flags)
		err = pflags.Parse(words)
		r.Positional = pflags.Args()
	}
	slices.Sort(r.Timers)
	return r, err
}

func generateLine(random *rand.Rand, p, declared Parser) []string {
	pick := func(from ...string) []string { return strings.Fields(from[random.IntN(len(from))]) }
	var words []string
	off := "--elect=false"
	if p == Kingpin {
		words, off = pick("serve"), "--no-elect"
	}
	// Go's flag package may stop at this word, and kingpin needs the timers after it: no place suits an unknown parser.
	if declared == Kingpin {
		words = pick("serve", "--debug serve")
	}
	for range random.IntN(6) {
		words = append(words, pick("--elect", off, "--name=a", "--name b", "--name $(X):80",
			"--lease-for=1s", "--lease-for 2s", "--retry=3s", "--retry $(R)")...)
	}
	// From here on Go's flag package has stopped, so timer flags would be positional words.
	words = append(words, pick("", "", "--elect true", "--elect word", "in.yaml", "--name=c word", "-- word --retry=9s")...)
	for range random.IntN(3) {
		words = append(words, pick("--elect", "--name d")...)
		if p != GoFlag {
			words = append(words, pick("", "", "--retry=4s", "--lease-for 5s")...)
		}
	}
	return words
}

// withoutTimers takes the timer flags out of a generated line, which may repeat them where kingpin allows no repeat.
func withoutTimers(words []string) []string {
	flags, rest, dashes := strings.Cut(strings.Join(words, " "), "-- ")
	flags = generatedTimer.ReplaceAllString(flags, "")
	if dashes {
		flags += "-- " + rest
	}
	return strings.Fields(flags)
}

var generatedTimer = regexp.MustCompile(`--(lease-for|retry)[ =]\S+`)

func TestRealParsersReadTheFlagsAndAllElseAsBefore(t *testing.T) {
	for _, tc := range []struct{ real, declared Parser }{
		{real: GoFlag, declared: GoFlag}, {real: GoFlag, declared: AnyParser}, {real: PFlag, declared: PFlag}, {real: PFlag, declared: Cobra}, {real: PFlag, declared: AnyParser}, {real: Kingpin, declared: Kingpin}, {real: Kingpin, declared: AnyParser},
	} {
		t.Run(fmt.Sprintf("%s declared as %q", tc.real, tc.declared), func(t *testing.T) {
			random := rand.New(rand.NewPCG(2, 2))
			for range 3000 {
				words := append([]string{"/ctl"}, generateLine(random, tc.real, tc.declared)...)
				want, err := read(tc.real, withoutTimers(words[1:]))
				if err != nil {
					t.Fatalf("the generated line %q: %v", words, err)
				}
				want.Timers = []string{"lease-for=75s", "retry=5s"}

				cut := random.IntN(len(words) + 1)
				edits, skip := Parse(words[:cut], words[cut:]).Set(wanted, Syntax{Parser: tc.declared})
				edited := slices.Concat(apply(words[:cut], words[cut:], edits))
				got, err := read(tc.real, edited[1:])
				if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || err != nil || skip != nil {
					t.Fatalf("%q became %q: %v, %v (-want +got):\n%s", words, edited, skip, err, diff)
				}
			}
		})
	}
}
