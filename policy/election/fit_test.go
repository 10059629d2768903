package election

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

func parsed(written string) timers.Triple {
	values, _ := timers.ParseTriple(written)
	triple, _ := values.Triple()
	return triple
}

func own(written string) Own {
	return Own{Shortest: parsed(written), Longest: parsed(written)}
}

func TestFit(t *testing.T) {
	var (
		usual     = own("15s/10s/2s")
		scheduler = Behavior{Release: OnCancel, RequestTimeout: HalfRenewDeadline}
		probed    = Behavior{Release: Never, Probe: Probe{Period: 10 * sec, Failures: 3}}
		byRetry   = Shape{Lease: Source{From: timers.RetryPeriod, Times: 6}, Renew: Source{From: timers.RetryPeriod, Times: 5}}
		byLease   = Shape{Renew: Source{From: timers.LeaseDuration, Times: 0.5}, Retry: Source{From: timers.LeaseDuration, Times: 0.25}}
		byRenew   = Shape{Lease: Source{From: timers.RenewDeadline, Times: 1, Plus: 5 * sec}, Retry: Source{Fixed: 2 * sec}}
		twoFlags  = Shape{Retry: Source{Fixed: 2 * sec}}
		within2m  = Goal{Survive: 60 * sec, Failover: 2 * time.Minute}
	)
	for name, tc := range map[string]struct {
		program Program
		goal    Goal
		// want has the timers, and then any limit with the outage that is survived.
		want string
	}{
		"no release":                        {Program{Behavior: NoRelease, Own: usual}, DefaultGoal, "75s/65s/5s"},
		"a release of half the deadline":    {Program{Behavior: scheduler, Own: usual}, DefaultGoal, "108s/65s/5s"},
		"an unknown program may release":    {Program{}, DefaultGoal, "140s/65s/5s"},
		"fabric8 with a release":            {Program{Behavior: Behavior{Elector: Fabric8, Release: OnCancel}, Own: usual}, DefaultGoal, "106s/65s/5s"},
		"the retry period is a twelfth":     {Program{Behavior: NoRelease}, Goal{Survive: 40 * sec}, "53s/45s/3s"},
		"the retry period is at least 1s":   {Program{Behavior: NoRelease}, Goal{Survive: 10 * sec}, "17s/11s/1s"},
		"the retry period is at most 5s":    {Program{Behavior: NoRelease}, Goal{Survive: time.Hour}, "3615s/3605s/5s"},
		"a goal of a second can be met":     {Program{Behavior: NoRelease}, Goal{Survive: sec}, "9s/3s/1s"},
		"the retry period meets a failover": {Program{Behavior: scheduler, Own: usual}, within2m, "103s/63s/3s"},
		"a failover that is too short":      {Program{Own: usual}, within2m, "114s/54s/1s Failover 53s"},
		"a fixed retry period":              {Program{Behavior: NoRelease, Shape: twoFlags, Own: usual}, DefaultGoal, "69s/62s/2s"},
		"a lease that follows the deadline": {Program{Behavior: NoRelease, Shape: byRenew, Own: usual}, DefaultGoal, "67s/62s/2s"},
		"timers that follow the retry":      {Program{Behavior: NoRelease, Shape: byRetry, Own: own("12s/10s/2s")}, DefaultGoal, "90s/75s/15s"},
		"a derived retry stays under 2m":    {Program{Behavior: NoRelease, Shape: byRetry}, Goal{Survive: time.Hour}, "714s/595s/119s Retry 476s"},
		"derived timers add no overlap":     {Program{Shape: byRetry, Own: own("12s/10s/2s")}, DefaultGoal, "12s/10s/2s Overlap 8s"},
		"timers that follow the lease":      {Program{Behavior: NoRelease, Shape: byLease, Own: own("60s/30s/15s")}, DefaultGoal, "85s/42.5s/21.25s Failover 21.25s"},
		"a lease of one and a half deadlines": {
			Program{Behavior: NoRelease, Shape: Shape{Lease: Source{From: timers.RenewDeadline, Times: 1.5}}}, DefaultGoal, "105s/70s/5s",
		},
		"a fixed deadline":                    {Program{Behavior: NoRelease, Shape: Shape{Renew: Source{Fixed: 10 * sec}, Retry: Source{Fixed: 2 * sec}}, Own: usual}, DefaultGoal, "15s/10s/2s Validity 8s"},
		"a harm":                              {Program{Behavior: NoRelease, Own: usual, MaxLease: 25 * sec}, DefaultGoal, "25s/19s/1s Harm 18s"},
		"a probe":                             {Program{Behavior: probed, Own: usual}, DefaultGoal, "27s/21s/1s Probe 20s"},
		"a probe that own timers outlive":     {Program{Behavior: probed, Own: own("60s/40s/15s")}, DefaultGoal, "60s/40s/15s Probe 20s"},
		"own timers that outlive it stay":     {Program{Behavior: NoRelease, Own: own("300s/240s/10s")}, DefaultGoal, "300s/240s/10s"},
		"their lease closes an overlap":       {Program{Behavior: scheduler, Own: own("75s/65s/5s")}, DefaultGoal, "108s/65s/5s"},
		"with less to spare near the limit":   {Program{Behavior: scheduler, Own: own("75s/65s/5s")}, Goal{Survive: 60 * sec, Failover: 126 * sec}, "104s/65s/5s"},
		"an overlap beyond the limits stays":  {Program{Own: own("137s/107s/26s")}, DefaultGoal, "137s/107s/26s"},
		"it closes under a longer goal":       {Program{Own: own("137s/107s/26s")}, Goal{Survive: 100 * sec, Failover: 6 * time.Minute}, "245s/107s/26s"},
		"a failover shortens own timers":      {Program{Behavior: NoRelease, Own: own("300s/240s/10s")}, within2m, "75s/65s/5s"},
		"but keeps their outage if it can":    {Program{Behavior: NoRelease, Own: own("100s/90s/10s")}, within2m, "95s/85s/5s"},
		"no overlap outranks a failover":      {Program{Behavior: Behavior{Elector: Fabric8}, Own: usual}, Goal{Survive: 8 * sec, Failover: 19400*ms - 1}, "15s/10s/2s"},
		"uncertain timers are written out":    {Program{Own: Own{Shortest: parsed("15s/10s/2s"), Longest: parsed("60s/40s/15s")}}, Goal{Survive: 20 * sec}, "71s/32s/2s"},
		"as they are, within the limits":      {Program{Behavior: NoRelease, Own: Own{Longest: parsed("137s/107s/26s")}}, DefaultGoal, "137s/107s/26s"},
		"or with no longer a takeover":        {Program{Own: Own{Longest: parsed("137s/107s/26s")}}, DefaultGoal, "225s/108s/4s"},
		"or not at all":                       {Program{Own: Own{Longest: parsed("300s/240s/2s")}}, DefaultGoal, "0s/0s/0s Uncertainty 0s"},
		"a longer lease stays":                {Program{Behavior: scheduler, Own: own("120s/10s/2s")}, DefaultGoal, "120s/65s/5s"},
		"beyond the limit too":                {Program{Behavior: scheduler, Own: own("300s/10s/2s")}, DefaultGoal, "300s/62s/2s"},
		"unless a failover is written":        {Program{Behavior: scheduler, Own: own("300s/10s/2s")}, within2m, "103s/63s/3s"},
		"uncertain timers that are too short": {Program{Own: Own{Shortest: parsed("15s/10s/2s"), Longest: parsed("60s/40s/15s")}}, DefaultGoal, "140s/65s/5s"},
		"no timers are within the limits":     {Program{Behavior: Behavior{Elector: Fabric8}}, Goal{Survive: 8 * sec}, "0s/0s/0s Failover 0s"},
		"a start that is long enough":         {Program{Behavior: NoRelease, Own: usual}, Goal{Survive: 60 * sec, Start: parsed("137s/107s/26s")}, "137s/107s/26s"},
		"a start that would overlap":          {Program{Behavior: scheduler, Own: usual}, Goal{Survive: 60 * sec, Start: parsed("137s/107s/26s")}, "192s/107s/26s"},
		"a start that is too short":           {Program{Behavior: NoRelease, Own: usual}, Goal{Survive: 60 * sec, Start: parsed("90s/10s/2s")}, "90s/62s/2s"},
		"a start never harms":                 {Program{Behavior: NoRelease, Own: usual, MaxLease: 25 * sec}, Goal{Survive: 10 * sec, Start: parsed("137s/107s/26s")}, "25s/19s/1s"},
	} {
		fitted := Fit(tc.program, tc.goal)
		got := fitted.Timers.String()
		if fitted.Limit != "" {
			got += fmt.Sprint(" ", fitted.Limit, " ", timers.Format(fitted.Survives))
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestTheFailoverThatReachesAGoal(t *testing.T) {
	slow := Program{Behavior: Behavior{Elector: Fabric8, Release: OnCancel}, Own: own("15s/10s/2s")}
	for name, tc := range map[string]struct {
		program Program
		goal    Goal
		want    time.Duration
	}{
		"a written one is raised least": {Program{Behavior: Behavior{Release: OnCancel, RequestTimeout: HalfRenewDeadline}}, Goal{Survive: 60 * sec, Failover: 72 * sec}, 103 * sec},
		"own timers need not be kept":   {Program{Own: own("137s/107s/26s")}, Goal{Survive: 60 * sec, Failover: 120 * sec}, 133 * sec},
		"a goal that is met needs none": {slow, DefaultGoal, 0},
	} {
		if got, fitted := tc.goal.Reaching(tc.program); got.Failover != tc.want || fitted.Limit != "" {
			t.Errorf("%s: got %s and %v, want a failover of %s", name, got, fitted, tc.want)
		}
	}
}

func TestAGoalThatCannotBeMetNamesTheNearest(t *testing.T) {
	for goal, want := range map[Goal]string{
		{Survive: 60 * sec, Failover: 71400 * ms}: "<nil>",
		{Survive: sec}:                           "<nil>",
		{Survive: 60 * sec, Failover: 30 * sec}:  "; raise failover to 71.4s, or lower survive to 18s",
		{Survive: 60 * sec, Failover: 10 * sec}:  "; raise failover to 71.4s",
		{Survive: 24 * time.Hour}:                "survive 86400s cannot be met, since it needs timers of over 24h; lower survive to 86393s",
		{Survive: 24 * time.Hour, Failover: sec}: "; lower survive, and raise failover",
	} {
		if got := fmt.Sprint(goal.Unmet()); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", goal, got, want)
		}
	}
}

func TestTheNearestGoalsCanBeMet(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(6, 6)), 0
	pick := func() time.Duration {
		return time.Duration(1+random.Int64N(int64([]time.Duration{20 * sec, 5 * time.Minute, 24 * time.Hour}[random.IntN(3)]/ms))) * ms
	}
	isMet := func(goal Goal) bool { return Fit(Program{Behavior: NoRelease}, goal).Limit == "" }
	for range 1000 {
		goal := Goal{Survive: pick(), Failover: pick()}
		unmet := goal.Unmet()
		if (unmet == nil) != isMet(goal) {
			t.Fatalf("%s: the check says %v, and Fit disagrees", goal, unmet)
		}
		if unmet == nil {
			continue
		}
		refused++
		if f := unmet.ShortestFailover; f != 0 && (!isMet(Goal{Survive: goal.Survive, Failover: f}) || isMet(Goal{Survive: goal.Survive, Failover: f - ms})) {
			t.Errorf("%s: %s is not the shortest failover", goal, f)
		}
		if s := unmet.LongestSurvive; s != 0 && (!isMet(Goal{Survive: s, Failover: goal.Failover}) || isMet(Goal{Survive: s + ms, Failover: goal.Failover})) {
			t.Errorf("%s: %s is not the longest outage", goal, s)
		}
	}
	if refused < 250 || refused > 750 {
		t.Errorf("the generator is lopsided: %d of 1000 goals are refused", refused)
	}
}

func TestMixingIsUnsafeOnlyWhereAStandbyCountsAShorterLease(t *testing.T) {
	long, short := parsed("75s/65s/5s"), parsed("15s/10s/2s")
	old := Behavior{Release: Never, Standby: CountsOwnLease}
	for name, tc := range map[string]struct {
		behavior        Behavior
		leader, standby timers.Triple
		want            bool
	}{
		"a shorter lease":              {old, long, short, true},
		"a version that is not known":  {Behavior{Standby: MayCountOwnLease}, long, short, true},
		"a longer lease":               {old, short, long, false},
		"a lease that covers the stop": {old, long, parsed("70s/60s/5s"), false},
		"a standby that reads it":      {Behavior{Release: Never, Standby: ReadsRecord}, long, short, false},
	} {
		if got := tc.behavior.IsUnsafeToMix(tc.leader, tc.standby); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
