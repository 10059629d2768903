package election

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/leasetune/leasetune/policy/timers"
)

const (
	sec, ms = time.Second, time.Millisecond
	forever = 1000 * time.Hour
	// instant keeps two things from happening at the same time, where their order would be left to chance.
	instant = time.Microsecond
)

func tripleOf(lease, renew, retry time.Duration) timers.Triple {
	return timers.Triple{Lease: lease, Renew: renew, Retry: retry}
}

// tolerance is how near the elector must come to each bound: 2% of the retry period.
func tolerance(t timers.Triple) time.Duration {
	return t.Retry / 50
}

// forTriples runs f over the presets, over triples at the edges of the formulas, and over generated ones.
func forTriples(t *testing.T, f func(t *testing.T, triple timers.Triple, g Guarantees)) {
	t.Helper()
	triples := []timers.Triple{
		{Lease: 11 * sec, Renew: 10 * sec, Retry: 4 * sec}, {Lease: 11 * sec, Renew: 10 * sec, Retry: 8 * sec}, {Lease: 2 * sec, Renew: 1500 * ms, Retry: 120 * ms},
		{Lease: 3 * sec, Renew: 1200 * ms, Retry: 300 * ms}, {Lease: 3 * sec, Renew: 900 * ms, Retry: 200 * ms},
	}
	for _, name := range timers.PresetNames() {
		preset, _ := timers.Preset(name)
		triples = append(triples, preset)
	}
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 20 {
		retry := time.Duration(100+random.IntN([]int{900, 30_000}[i%2])) * ms
		renew := (time.Duration(float64(retry)*(1.3+8*random.Float64())) + 200*ms).Truncate(ms)
		triples = append(triples, tripleOf(timers.RoundUp(renew+ms+time.Duration(random.Int64N(int64(2*retry))), sec)+time.Duration(1-i%2)*sec, renew, retry))
	}
	for _, triple := range triples {
		t.Run(triple.String(), func(t *testing.T) { f(t, triple, NoRelease.Guarantees(triple)) })
	}
}

// phases returns moments all over a retry period that follows a renewal, with its first and its last.
func phases(retry time.Duration) []time.Duration {
	all := []time.Duration{instant, retry - instant}
	for i := range time.Duration(9) {
		all = append(all, (i+1)*retry/10)
	}
	return all
}

// lastOfASecond is the last renewal that a standby cannot tell from the first, for a leader that starts at 0.
func lastOfASecond(retry time.Duration) (at time.Duration) {
	for at+retry < sec {
		at += retry
	}
	return at
}

// survives reports whether a leader outlasts an outage, beside a standby that takes the Lease as soon as it can.
func survives(t *testing.T, triple timers.Triple, leader candidate) (survived bool) {
	t.Helper()
	inVirtualTime(t, triple, func(e *simulation) {
		e.join("leader", &leader)
		e.advanceTo(instant)
		standby := e.join("standby", &candidate{
			awayFrom: leader.awayFrom, awayUntil: leader.awayUntil, nextLook: lookingAt(triple.Lease+tolerance(triple)/4, triple.Retry),
		})
		e.advanceTo(leader.awayUntil + triple.Renew + 2*triple.Retry)
		survived = len(leader.stopped)+len(standby.led) == 0
	})
	return survived
}

func TestTheOutageSurvived(t *testing.T) {
	forTriples(t, func(t *testing.T, triple timers.Triple, g Guarantees) {
		everEnded := false
		for _, phase := range phases(triple.Retry) {
			leader := candidate{awayFrom: lastOfASecond(triple.Retry) + phase + instant}
			leader.awayUntil = leader.awayFrom + g.Outage
			if !survives(t, triple, leader) {
				t.Errorf("an outage of %s at phase %s ends the leader", g.Outage, phase)
			}
			leader.awayUntil += tolerance(triple)
			if triple.Retry < 2*requestInterval {
				// This client has no rate limiter, for which the figure leaves room. transport_test.go tries the real client.
				leader.awayUntil += 3 * requestInterval
			}
			everEnded = everEnded || !survives(t, triple, leader)
		}
		if !everEnded {
			t.Errorf("a longer outage than %s never ends the leader", g.Outage)
		}
	})
}

func TestTheOutageThatIsSureToEndALeader(t *testing.T) {
	forTriples(t, func(t *testing.T, triple timers.Triple, g Guarantees) {
		// The leader is best off if it has just renewed.
		for _, phase := range []time.Duration{instant, triple.Retry / 2} {
			leader := candidate{awayFrom: lastOfASecond(triple.Retry) + phase + instant}
			if leader.awayUntil = leader.awayFrom + g.FatalOutage; survives(t, triple, leader) {
				t.Errorf("it survives %s at phase %s", g.FatalOutage, phase)
			}
		}
	})
}

// bounds fails unless the worst of some measurements is within a bound, and within the tolerance of it.
func bounds(t *testing.T, what string, triple timers.Triple, bound, worst time.Duration) {
	t.Helper()
	if worst > bound || worst < bound-tolerance(triple) {
		t.Errorf("%s is %s at worst, and its bound is %s", what, worst, bound)
	}
}

// schedules are ways for a standby to look at the Lease: the one that is given, and as its real jitter has it.
func schedules(phase time.Duration, worst func(time.Duration) time.Duration) []func(time.Duration) time.Duration {
	seedJitter(int64(phase))
	return []func(time.Duration) time.Duration{nil, worst}
}

func TestTheTakeover(t *testing.T) {
	forTriples(t, func(t *testing.T, triple timers.Triple, g Guarantees) {
		var afterCrash, afterRelease time.Duration
		// The leader's last renewal opens a second, and the standby has looked just before it.
		renewal := sec - instant + triple.Retry
		for _, phase := range phases(triple.Retry) {
			var plan func(time.Duration) time.Duration
			for _, nextLook := range schedules(phase, func(now time.Duration) time.Duration {
				if now < renewal {
					return forever
				} else if plan == nil {
					plan = lookingAt(now+triple.Lease, triple.Retry)
				}
				return plan(now)
			}) {
				inVirtualTime(t, triple, func(e *simulation) {
					e.advanceTo(renewal - triple.Retry)
					leader := e.join("leader", &candidate{})
					e.advanceTo(renewal - instant)
					standby := e.join("standby", &candidate{nextLook: nextLook})
					e.advanceTo(renewal + phase)
					leader.stop()
					afterCrash = max(afterCrash, <-standby.led-renewal-phase)
				})
			}
			for _, nextLook := range schedules(phase, func(time.Duration) time.Duration { return forever }) {
				inVirtualTime(t, triple, func(e *simulation) {
					leader := e.join("leader", &candidate{releases: true})
					e.advanceTo(triple.Retry / 2)
					standby := e.join("standby", &candidate{nextLook: nextLook})
					e.advanceTo(triple.Retry/2 + phase)
					leader.stop()
					afterRelease = max(afterRelease, <-standby.led-triple.Retry/2-phase)
				})
			}
		}
		bounds(t, "the takeover after a crash", triple, g.Failover, afterCrash)
		bounds(t, "the takeover after a release", triple, g.MaxPollInterval, afterRelease)
	})
}

// releasers are the ways in which a release by client-go can hang.
var releasers = map[string]Behavior{
	"no release":                     NoRelease,
	"a release with no timeout":      {Release: OnCancel, RequestTimeout: NoTimeout},
	"a release with half a deadline": {Release: OnCancel, RequestTimeout: HalfRenewDeadline},
}

// worstOverlap cuts a leader off silently, at each phase, and returns the longest that it runs beside its successor.
func worstOverlap(t *testing.T, b Behavior, triple timers.Triple) time.Duration {
	t.Helper()
	overlap := -forever
	for _, phase := range phases(triple.Retry) {
		for _, nextLook := range schedules(phase, lookingAt(triple.Lease+tolerance(triple)/4, triple.Retry)) {
			inVirtualTime(t, triple, func(e *simulation) {
				leader := &candidate{awayFrom: lastOfASecond(triple.Retry) + phase, awayUntil: forever, hangs: true, releases: b.Release != Never}
				if b.RequestTimeout == HalfRenewDeadline {
					leader.timeout = max(triple.Renew/2, sec)
				}
				e.join("leader", leader)
				e.advanceTo(instant)
				standby := e.join("standby", &candidate{nextLook: nextLook})
				overlap = max(overlap, <-leader.stopped-<-standby.led)
			})
		}
	}
	return overlap
}

func TestTheMarginAgainstTwoLeaders(t *testing.T) {
	forTriples(t, func(t *testing.T, triple timers.Triple, _ Guarantees) {
		for name, b := range releasers {
			bounds(t, "the overlap with "+name, triple, -b.Guarantees(triple).Margin, worstOverlap(t, b, triple))
		}
	})
}

func TestFittedTimersHoldOnTheRealElector(t *testing.T) {
	for _, goal := range []Goal{
		{Survive: 10 * sec}, {Survive: 25 * sec}, {Survive: 47 * sec}, DefaultGoal, {Survive: 90 * sec, Failover: 2 * time.Minute}, {Survive: 10 * time.Minute},
	} {
		for name, b := range releasers {
			fitted := Fit(Program{Behavior: b}, goal)
			if overlap := worstOverlap(t, b, fitted.Timers); overlap > -spare {
				t.Errorf("%s, %s: with %s a leader that is cut off stops only %s before its successor leads", goal, name, fitted.Timers, -overlap)
			}
			for _, phase := range phases(fitted.Timers.Retry) {
				if !survives(t, fitted.Timers, candidate{awayFrom: phase, awayUntil: phase + fitted.Survives, releases: b.Release != Never}) {
					t.Errorf("%s, %s: with %s an outage of %s ends the leader", goal, name, fitted.Timers, fitted.Survives)
				}
			}
		}
	}
}

func TestTheWrites(t *testing.T) {
	forTriples(t, func(t *testing.T, triple timers.Triple, g Guarantees) {
		inVirtualTime(t, triple, func(e *simulation) {
			e.join("leader", &candidate{})
			e.join("standby", &candidate{})
			before := e.written()
			e.advanceTo(100*triple.Retry + instant)
			if got := float64(e.written()-before) / e.now().Minutes(); math.Abs(got/g.WritesPerMinute-1) > 0.001 {
				t.Errorf("%v writes a minute, want %v", got, g.WritesPerMinute)
			}
		})
	})
}

func TestGuarantees(t *testing.T) {
	for triple, want := range map[timers.Triple]Guarantees{
		tripleOf(137*sec, 107*sec, 26*sec): {
			Outage: 104 * sec, FatalOutage: 133 * sec, OutlivesDeadConnection: true, HangingOutage: 51 * sec,
			MaxPollInterval: 57200 * ms, Failover: 251400 * ms, Handover: 99200 * ms, Margin: 4 * sec, WritesPerMinute: 60.0 / 26,
		},
		// A standby can take the Lease before the third try, and cannot tell the renewals of one second apart.
		tripleOf(11*sec, 10*sec, 4*sec): {
			Outage: 4 * sec, FatalOutage: 14 * sec, MaxPollInterval: 8800 * ms, Failover: 28600 * ms, Handover: 17800 * ms, Margin: -3 * sec, WritesPerMinute: 15,
		},
		tripleOf(2*sec, 1500*ms, 100*ms): {
			Outage: 400 * ms, FatalOutage: 1600 * ms, MaxPollInterval: 220 * ms, Failover: 2440 * ms, Handover: 4220 * ms, Margin: -500 * ms, WritesPerMinute: 600,
		},
	} {
		if diff := cmp.Diff(want, NoRelease.Guarantees(triple)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", triple, diff)
		}
		if got := (Behavior{}).Guarantees(triple).Margin; got != want.Margin-triple.Renew {
			t.Errorf("%s has a margin of %s in an unknown program, which must be taken to release its Lease", triple, got)
		}
	}
}

func TestFabric8HasFiguresOfItsOwn(t *testing.T) {
	for written, want := range map[string]string{
		"75s/65s/5s":    "outage 60s, failover 86s, margin -6.4s, with a release -25.5s",
		"82s/72s/5s":    "outage 67s, failover 93s, margin 0.6s, with a release -18.5s",
		"15s/10s/2s":    "outage 8s, failover 19.4s, margin -6.1s, with a release -25.2s",
		"137s/107s/26s": "outage 74.1s, failover 194.2s, margin 7s, with a release -12.1s",
	} {
		g := Behavior{Elector: Fabric8, Release: Never}.Guarantees(parsed(written))
		got := fmt.Sprintf("outage %s, failover %s, margin %s, with a release %s", timers.Seconds(g.Outage),
			timers.Seconds(g.Failover), timers.Seconds(g.Margin), timers.Seconds(Behavior{Elector: Fabric8}.Guarantees(parsed(written)).Margin))
		if got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}
