package election

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/leasetune/leasetune/policy/timers"
)

var advisedChange = regexp.MustCompile(`(leaseDuration|renewDeadline|retryPeriod) to (below )?(\S+)`)

// follow does what a warning advises, with the values as a user would write them into a policy.
func follow(t *testing.T, triple timers.Triple, advice string) timers.Triple {
	t.Helper()
	values := triple.Values()
	for _, change := range advisedChange.FindAllStringSubmatch(advice, -1) {
		d, err := timers.Parse(change[3])
		if err != nil {
			t.Fatalf("%s is advised to %s: %v", triple, advice, err)
		}
		if change[2] != "" {
			d--
		}
		values[timers.Name(change[1])] = d
	}
	if violations := values.Validate(); violations != nil {
		t.Fatalf("%s is advised to %s: %v", triple, advice, violations)
	}
	followed, _ := values.Triple()
	return followed
}

func TestTheAdviceOfAWarningIsValidAndEndsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	// Half of all values lie near a limit.
	draw := func() time.Duration {
		d := time.Duration(1+random.IntN(1<<random.IntN(27))) * ms
		return []time.Duration{d, d, timers.ShortestRetry + d/100, timers.Longest - d}[random.IntN(4)]
	}
	triples := []timers.Triple{{Lease: sec, Renew: 121 * ms, Retry: 100 * ms}, {Lease: 24 * time.Hour, Renew: 23 * time.Hour, Retry: 19 * time.Hour}}
	for range 20_000 {
		triples = append(triples, tripleOf(draw(), draw(), draw()).NearestValid())
	}
	seen := map[string]int{}
	for _, triple := range triples {
		for _, warning := range Warnings(triple) {
			fault, advice, _ := strings.Cut(warning, "; ")
			seen[advisedChange.ReplaceAllString(advice, "$1")]++
			if after := strings.Join(Warnings(follow(t, triple, advice)), "\n"); strings.Contains(after, fault[:len("only one retry")]) {
				t.Fatalf("%s is advised to %s, and then: %s", triple, advice, after)
			}
		}
	}
	if len(seen) != 5 {
		t.Errorf("the triples reached only %v", seen)
	}
}

func TestWarnings(t *testing.T) {
	for triple, want := range map[timers.Triple][]string{
		tripleOf(75*sec, 65*sec, 5*sec): nil,
		tripleOf(15*sec, 13*sec, 2*sec): nil,
		tripleOf(2*sec, 1500*ms, 100*ms): {"two leaders can overlap for up to 500ms, since a standby sees renewals only to the second; " +
			"to rule that out, raise leaseDuration to 3s"},
		tripleOf(50*sec, 25*sec, 20*sec): {"only one retry fits in renewDeadline 25s, so a leader exits after two failed requests; lower retryPeriod to below 12.5s"},
		tripleOf(270*sec, 240*sec, 60*sec): {"two leaders can overlap for up to 30s, since renewDeadline + retryPeriod exceeds leaseDuration; " +
			"to rule that out, raise leaseDuration to 300s"},
	} {
		if diff := cmp.Diff(want, Warnings(triple)); diff != "" {
			t.Errorf("%v (-want +got):\n%s", triple, diff)
		}
	}
}
