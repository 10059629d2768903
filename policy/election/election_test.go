package election

import (
	"testing"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

func TestWhichLeasesAProgramHas(t *testing.T) {
	facts := Facts{Names: []string{"exact", "shard-*-lock"}, Prefix: "attacher-", OtherLeases: []string{"init-*"}}
	known := Collect([]Facts{{Names: []string{"neighbor"}}, facts})
	type answer struct{ isElection, isOther, isKnownToAny bool }
	for name, want := range map[string]answer{
		"exact":          {isElection: true, isKnownToAny: true},
		"exact-2":        {},
		"shard-3-lock":   {isElection: true, isKnownToAny: true},
		"attacher-disks": {isElection: true, isKnownToAny: true},
		"my-attacher-a":  {},
		"init-lock":      {isOther: true},
		"neighbor":       {isKnownToAny: true},
	} {
		if got := (answer{facts.NamesLease(name), facts.IsOtherLease(name), known.NamesLease(name)}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if (Facts{}).NamesLease("exact") {
		t.Error("a program of which nothing is known is said to have a Lease")
	}
}

func TestAHintRulesOutNoLease(t *testing.T) {
	for elector, want := range map[Elector]Elector{NoElector: "", Fabric8: Fabric8} {
		hint := Facts{HasFixedNames: true, Behavior: Behavior{Elector: elector}}.AsHint()
		if !hint.IsHint || hint.HasFixedNames || hint.Elector != want {
			t.Errorf("%s: got %+v", elector, hint)
		}
	}
}

func TestWhatAProbeSurvives(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for probe, want := range map[Probe]time.Duration{
		{Period: 10 * time.Second, Failures: 1}:  0,
		{Period: 10 * time.Second, Failures: 3}:  20 * time.Second,
		{Period: time.Hour, Failures: 1<<31 - 1}: year,
	} {
		if got := probe.Survives(); got != want || probe.Defeats(want) || !probe.Defeats(want+1) {
			t.Errorf("%+v survives %s, want %s and no more", probe, got, want)
		}
	}
	if (Probe{}).Defeats(year) {
		t.Error("a program with no probe is defeated by it")
	}
}

func TestTheTimersOfAShapeUnderThreeTimers(t *testing.T) {
	seconds := Source{Unit: time.Second}
	from := func(name timers.Name, times float64) Source { return Source{From: name, Times: times} }
	for name, tc := range map[string]struct {
		shape         Shape
		profile, want string
	}{
		"three flags":            {Shape{}, "75s/65s/1500ms", "75s/65s/1.5s"},
		"whole seconds round up": {Shape{seconds, seconds, seconds}, "75s/64100ms/1500ms", "75s/65s/2s"},
		"a fixed retry period":   {Shape{Retry: Source{Fixed: 2 * time.Second}}, "75s/65s/5s", "75s/65s/2s"},
		"fractions of the lease": {Shape{Renew: from(timers.LeaseDuration, 0.5), Retry: from(timers.LeaseDuration, 0.25)}, "75s/65s/5s", "75s/37.5s/18.75s"},
		"multiples of the retry period reach the lease": {
			Shape{Lease: from(timers.RetryPeriod, 6), Renew: from(timers.RetryPeriod, 5)}, "75s/65s/5s", "78s/65s/13s",
		},
		"a lease that adds to the renew deadline": {
			Shape{Lease: Source{From: timers.RenewDeadline, Times: 1, Plus: 5 * time.Second}}, "75s/65s/5s", "70s/65s/5s",
		},
	} {
		if got := tc.shape.Under(parsed(tc.profile)).String(); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestHowLongAReleaseHangs(t *testing.T) {
	for behavior, want := range map[Behavior]time.Duration{
		{}:                                  65 * time.Second,
		{Release: Never}:                    0,
		{RequestTimeout: NoTimeout}:         65 * time.Second,
		{RequestTimeout: HalfRenewDeadline}: 32500 * time.Millisecond,
		{Elector: Fabric8}:                  19100 * time.Millisecond,
	} {
		if got := behavior.ReleaseHang(parsed("75s/65s/5s")); got != want {
			t.Errorf("%+v: got %s, want %s", behavior, got, want)
		}
	}
}
