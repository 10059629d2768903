package timers

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	forever = 1000 * time.Hour
	// instant keeps two things from happening at the same time, where their order would be left to chance.
	instant = time.Microsecond
)

// tolerance is how near the elector must come to each bound: 2% of the retry period.
func tolerance(t Triple) time.Duration {
	return t.Retry / 50
}

// forTriples runs f over the presets, over triples at the edges of the formulas, and over generated ones.
func forTriples(t *testing.T, f func(t *testing.T, triple Triple, g Guarantees)) {
	t.Helper()
	triples := []Triple{
		{Lease: 11 * sec, Renew: 10 * sec, Retry: 4 * sec}, {Lease: 11 * sec, Renew: 10 * sec, Retry: 8 * sec}, {Lease: 2 * sec, Renew: 1500 * ms, Retry: 120 * ms},
		{Lease: 3 * sec, Renew: 1200 * ms, Retry: 300 * ms}, {Lease: 3 * sec, Renew: 900 * ms, Retry: 200 * ms},
	}
	for _, name := range PresetNames() {
		preset, _ := Preset(name)
		triples = append(triples, preset)
	}
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 20 {
		retry := time.Duration(100+random.IntN([]int{900, 30_000}[i%2])) * ms
		renew := (time.Duration(float64(retry)*(1.3+8*random.Float64())) + 200*ms).Truncate(ms)
		triples = append(triples, Triple{RoundUp(renew+ms+time.Duration(random.Int64N(int64(2*retry))), sec) + time.Duration(1-i%2)*sec, renew, retry})
	}
	for _, triple := range triples {
		t.Run(triple.String(), func(t *testing.T) { f(t, triple, triple.Guarantees()) })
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
func survives(t *testing.T, triple Triple, leader candidate) (survived bool) {
	t.Helper()
	inVirtualTime(t, triple, func(e *election) {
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
	forTriples(t, func(t *testing.T, triple Triple, g Guarantees) {
		for name, tc := range map[string]struct {
			bound  time.Duration
			client candidate
		}{
			"requests fail at once":           {bound: g.Outage, client: candidate{}},
			"requests hang, and time out":     {bound: g.HangingOutage, client: candidate{hangs: true, timeout: max(triple.Renew/2, sec)}},
			"requests hang, with no time out": {bound: 0, client: candidate{hangs: true}},
		} {
			everEnded := false
			for _, phase := range phases(triple.Retry) {
				leader := tc.client
				leader.awayFrom = lastOfASecond(triple.Retry) + phase + instant
				leader.awayUntil = leader.awayFrom + tc.bound
				if !survives(t, triple, leader) {
					t.Errorf("%s: an outage of %s at phase %s ends the leader", name, tc.bound, phase)
				}
				leader.awayUntil += tolerance(triple)
				everEnded = everEnded || !survives(t, triple, leader)
			}
			if !everEnded {
				t.Errorf("%s: a longer outage than %s never ends the leader", name, tc.bound)
			}
		}
	})
}

// bounds fails unless the worst of some measurements is within a bound, and within the tolerance of it.
func bounds(t *testing.T, what string, triple Triple, bound, worst time.Duration) {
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
	forTriples(t, func(t *testing.T, triple Triple, g Guarantees) {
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
				inVirtualTime(t, triple, func(e *election) {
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
				inVirtualTime(t, triple, func(e *election) {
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
		bounds(t, "the takeover after a release", triple, g.Look, afterRelease)
	})
}

func TestTheMarginAgainstTwoLeaders(t *testing.T) {
	forTriples(t, func(t *testing.T, triple Triple, g Guarantees) {
		for releases, margin := range map[bool]time.Duration{false: g.Margin, true: g.ReleasingMargin} {
			overlap := -forever
			for _, phase := range phases(triple.Retry) {
				for _, nextLook := range schedules(phase, lookingAt(triple.Lease+tolerance(triple)/4, triple.Retry)) {
					inVirtualTime(t, triple, func(e *election) {
						leader := e.join("leader", &candidate{awayFrom: lastOfASecond(triple.Retry) + phase, awayUntil: forever, hangs: releases, releases: releases})
						e.advanceTo(instant)
						standby := e.join("standby", &candidate{nextLook: nextLook})
						overlap = max(overlap, <-leader.stopped-<-standby.led)
					})
				}
			}
			bounds(t, "the overlap", triple, -margin, overlap)
		}
	})
}

func TestTheWrites(t *testing.T) {
	forTriples(t, func(t *testing.T, triple Triple, g Guarantees) {
		inVirtualTime(t, triple, func(e *election) {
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
	for triple, want := range map[Triple]Guarantees{
		{137 * sec, 107 * sec, 26 * sec}: {Outage: 104 * sec, HangingOutage: 53500 * ms, Look: 57200 * ms, Failover: 251400 * ms, Margin: 4 * sec, ReleasingMargin: -103 * sec, WritesPerMinute: 60.0 / 26},
		// A standby can take the Lease before the third try, and cannot tell the renewals of one second apart.
		{11 * sec, 10 * sec, 4 * sec}:  {Outage: 4 * sec, HangingOutage: 5 * sec, Look: 8800 * ms, Failover: 28600 * ms, Margin: -3 * sec, ReleasingMargin: -13 * sec, WritesPerMinute: 15},
		{2 * sec, 1500 * ms, 100 * ms}: {Outage: 900 * ms, HangingOutage: 0, Look: 220 * ms, Failover: 2440 * ms, Margin: -500 * ms, ReleasingMargin: -2 * sec, WritesPerMinute: 600},
	} {
		if diff := cmp.Diff(want, triple.Guarantees()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", triple, diff)
		}
	}
}
