package timers

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func meets(t Triple, n Needs) bool {
	g := t.Guarantees()
	return g.Outage >= n.Survive && (n.Failover == 0 || g.Failover <= n.Failover) && t.Values().Validate() == nil && t.Warnings() == nil
}

func TestDerive(t *testing.T) {
	for needs, want := range map[Needs]string{
		{60 * sec, 120 * sec}:  "74s/63s/10s <nil>",
		{60 * sec, 0}:          "66s/61s/5s <nil>",
		{0, 120 * sec}:         "98s/93s/5s <nil>",
		{0, 10 * sec}:          "5s/4s/1s <nil>",
		{60 * sec, 62440 * ms}: "62s/60.1s/100ms <nil>",
		{60 * sec, 30 * sec}:   "0s/0s/0s no timers meet that; the shortest failover that would do is 62.44s",
		{0, sec}:               "0s/0s/0s no timers meet that; the shortest failover that would do is 2.44s",
		{24 * time.Hour, 0}:    "0s/0s/0s no timers meet that, since the lease would be over 24h; ask to survive less",
	} {
		if triple, err := Derive(needs); fmt.Sprint(triple, " ", err) != want {
			t.Errorf("%v: got %v, %v; want %s", needs, triple, err, want)
		}
	}
}

func TestEveryDerivedTripleMeetsTheNeeds(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	pick := func() time.Duration {
		return time.Duration(random.Int64N(int64([]time.Duration{1, 10 * sec, 5 * time.Minute, 5 * time.Minute, 24*time.Hour - 2*sec}[random.IntN(5)])))
	}
	derived := 0
	for range 2000 {
		needs := Needs{pick(), pick()}
		if needs == (Needs{}) {
			continue
		}
		triple, err := Derive(needs)
		if unmet, ok := errors.AsType[UnmetError](err); ok {
			needs.Failover = unmet.Shortest
			triple, err = Derive(needs)
		} else {
			derived++
		}
		if err != nil || !meets(triple, needs) {
			t.Fatalf("%v gives %v, %v", needs, triple, err)
		}
	}
	if derived < 500 {
		t.Errorf("only %d needs could be met as they came", derived)
	}
}

// The grid has every triple in steps of 100 ms with a lease of up to 20 s, which is every one that fails over in 20 s.
func TestNoTripleOnAGridDoesBetter(t *testing.T) {
	type point struct {
		Triple
		Guarantees
	}
	var grid []point
	for lease := sec; lease <= 20*sec; lease += sec {
		for renew := 100 * ms; renew < lease; renew += 100 * ms {
			for retry := 100 * ms; retry < renew; retry += 100 * ms {
				if triple := (Triple{lease, renew, retry}); meets(triple, Needs{}) {
					grid = append(grid, point{triple, triple.Guarantees()})
				}
			}
		}
	}
	random, impossible := rand.New(rand.NewPCG(7, 7)), 0
	for range 200 {
		needs := Needs{time.Duration(1+random.IntN(17_000)) * ms, time.Duration(1+random.IntN(20_000)) * ms}
		derived, err := Derive(needs)
		shortest := forever
		for _, p := range grid {
			if p.Outage < needs.Survive {
				continue
			}
			shortest = min(shortest, p.Failover)
			if p.Failover <= needs.Failover && p.Retry%sec == 0 && p.Renew%sec == 0 && p.Retry > derived.Retry {
				t.Fatalf("%v gives %v, and %v writes less", needs, derived, p.Triple)
			}
		}
		if unmet, isUnmet := errors.AsType[UnmetError](err); isUnmet != (shortest > needs.Failover) || isUnmet && unmet.Shortest != shortest {
			t.Fatalf("%v gives %v, and the grid's shortest failover is %v", needs, err, shortest)
		} else if isUnmet {
			impossible++
		}
	}
	if impossible < 50 || impossible > 150 {
		t.Errorf("the generator is lopsided: %d of 200 are impossible", impossible)
	}
}
