package timers

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
)

var advisedChange = regexp.MustCompile(`(leaseDuration|renewDeadline|retryPeriod) to (below )?(\S+)`)

// follow does what a warning advises, with the values as a user would write them into a policy.
func follow(t *testing.T, triple Triple, advice string) Triple {
	t.Helper()
	values := triple.Values()
	for _, change := range advisedChange.FindAllStringSubmatch(advice, -1) {
		d, err := Parse(change[3])
		if err != nil {
			t.Fatalf("%s is advised to %s: %v", triple, advice, err)
		}
		if change[2] != "" {
			d--
		}
		values[Name(change[1])] = d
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
		return []time.Duration{d, d, minRetry + d/100, maxDuration - d}[random.IntN(4)]
	}
	triples := []Triple{{Lease: sec, Renew: 121 * ms, Retry: 100 * ms}, {Lease: 24 * time.Hour, Renew: 23 * time.Hour, Retry: 19 * time.Hour}}
	for range 20_000 {
		triples = append(triples, Triple{draw(), draw(), draw()}.NearestValid())
	}
	seen := map[string]int{}
	for _, triple := range triples {
		for _, warning := range triple.Warnings() {
			fault, advice, _ := strings.Cut(warning, "; ")
			seen[advisedChange.ReplaceAllString(advice, "$1")]++
			if after := strings.Join(follow(t, triple, advice).Warnings(), "\n"); strings.Contains(after, fault[:len("only one retry")]) {
				t.Fatalf("%s is advised to %s, and then: %s", triple, advice, after)
			}
		}
	}
	if len(seen) != 5 {
		t.Errorf("the triples reached only %v", seen)
	}
}

func TestNoSuggestionIsOverALimit(t *testing.T) {
	for _, value := range []string{"99999", "25H", "0 S", "-5 s"} {
		if _, err := Parse(value); err == nil || !strings.HasSuffix(err.Error(), "; write a number and a unit (ms, s, m or h), such as 60s") {
			t.Errorf("%q: %v", value, err)
		}
	}
	_, err := Derive(Needs{Survive: maxDuration - 1500*ms, Failover: time.Hour})
	if _, suggests := errors.AsType[UnmetError](err); err == nil || suggests {
		t.Errorf("got %v", err)
	}
}

func TestAViolationOffersOnlyWhatTheLimitsAllow(t *testing.T) {
	for triple, want := range map[Triple]string{
		{24 * time.Hour, 24 * time.Hour, sec}:            "; lower renewDeadline",
		{24 * time.Hour, 23 * time.Hour, 23 * time.Hour}: "; lower retryPeriod",
		{sec, 110 * ms, 100 * ms}:                        "; raise it",
		{sec, 150 * ms, 130 * ms}:                        "; raise it or lower retryPeriod",
	} {
		if got := triple.Values().Validate(); len(got) != 1 || !strings.HasSuffix(got[0].Message, want) {
			t.Errorf("%s: %v", triple, got)
		}
	}
}
