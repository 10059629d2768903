package configfile

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
)

const longTimers = "{leaseDuration: 75s, renewDeadline: 65s, retryPeriod: 5s}"

func kueue() *dialect.ConfigEntry {
	d, _ := dialect.Builtin().Named("kueue")
	return d.Config()
}

func manyKeys(count int) string {
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, "%x: 1\n", i)
	}
	return file.String()
}

// mergedTwiceOver returns mappings of which each merges the one before it twice.
func mergedTwiceOver(levels int) string {
	var file strings.Builder
	file.WriteString("m0: &m0 {leaseDurationX: 1}\n")
	for i := 1; i <= levels; i++ {
		fmt.Fprintf(&file, "m%d: &m%[1]d {<<: [*m%d, *m%[2]d]}\n", i, i-1)
	}
	return file.String() + fmt.Sprintf("leaderElection: *m%d\n", levels)
}

var configFiles = map[string]struct{ file, want string }{
	"plain":                        {file: "leaderElection: " + longTimers, want: "75s/65s/5s"},
	"an alias":                     {file: "a: &a " + longTimers + "\nleaderElection: *a", want: "75s/65s/5s"},
	"a merge, and its own key":     {file: "a: &a " + longTimers + "\nleaderElection: {<<: *a, leaseDuration: 80s}", want: "80s/65s/5s"},
	"an empty mapping":             {file: "# leaseDuration\nleaderElection:\n"},
	"only a comment":               {file: "# leaseDuration\n"},
	"another key, repeated":        {file: strings.Repeat("a: 1\n", 6000) + "leaderElection: " + longTimers, want: "75s/65s/5s"},
	"many keys":                    {file: manyKeys(30_000) + "leaderElection: " + longTimers, want: "75s/65s/5s"},
	"merges that would never end":  {file: mergedTwiceOver(90)},
	"a mapping that merges itself": {file: "leaderElection: &a {<<: *a, leaseDurationX: 1}"},
	"its key, repeated": {
		file: strings.Repeat("leaderElection: {leaseDuration: 1s}\n", 1000),
		want: "has something other than a mapping, or a key twice, on the way to leaderElection.leaseDuration",
	},
	"a list":                   {file: "- leaseDuration", want: "has something other than a mapping, or a key twice, on the way to leaderElection.leaseDuration"},
	"too large":                {file: manyKeys(40_000) + "leaderElection: " + longTimers, want: "has over 256 KiB, which is more than leasetune reads"},
	"large, and with no timer": {file: manyKeys(40_000)},
	"as deep as may be":        {file: "leaseDuration: " + strings.Repeat("[", 99) + strings.Repeat("]", 99)},
	"too deep":                 {file: "leaseDuration: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), want: "is nested over 100 deep, which is more than leasetune reads"},
	"too deep for the library": {file: "leaseDuration: " + strings.Repeat("[", 100_000), want: "is nested over 100 deep, which is more than leasetune reads"},
}

func TestReadingAConfigFile(t *testing.T) {
	for name, tc := range configFiles {
		values, err := Read(kueue(), tc.file)
		var got string
		if triple, isWhole := values.Triple(); err != nil {
			got = err.Error()
		} else if isWhole || len(values) > 0 {
			got = triple.String()
		}
		if got != tc.want || errors.Is(err, ErrLimit) != strings.Contains(tc.want, "more than") {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

// FuzzRead compares the reader with the library's own decoder, wherever both take the file.
func FuzzRead(f *testing.F) {
	// The decoder's time grows with the square of a file's size.
	const mostForTheDecoder = 2000
	for _, tc := range configFiles {
		f.Add(tc.file[:min(len(tc.file), mostForTheDecoder)])
	}
	f.Fuzz(func(t *testing.T, file string) {
		got, err := Read(kueue(), file)
		if err != nil && (got != nil || len(err.Error()) > 200) {
			t.Fatalf("got %v with the error %q", got, err)
		}
		var decoded struct {
			LeaderElection map[string]string `yaml:"leaderElection"`
		}
		if err != nil || len(file) > mostForTheDecoder || yaml.Unmarshal([]byte(file), &decoded) != nil {
			return
		}
		want := timers.Values{}
		for _, timer := range timers.TripleNames() {
			// A key that is spelt with escapes is not looked for.
			value, isDuration := kueue().Parse(decoded.LeaderElection[string(timer)])
			if isDuration && (len(got) > 0 || strings.Contains(file, string(timer))) {
				want[timer] = value
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, and the decoder gets %v", got, want)
		}
	})
}
