package recorder

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/outages"
)

// each returns changed copies of players.
func each(players []player, change func(*player)) (changed []player) {
	for _, p := range players {
		changed = append(changed, p.with(change))
	}
	return changed
}

func TestWhatIsAnOutage(t *testing.T) {
	fault := during{100, 140}
	onOneNode := []player{tuned("a", "n1"), tuned("b", "n1"), untuned("c", "n1")}
	spread := []player{tuned("a", "n1"), tuned("b", "n2"), untuned("c", "n3")}
	refused := func(p *player) { p.refused = fault }
	var bystanders []player
	for i := range 100 {
		bystanders = append(bystanders, player{name: fmt.Sprint("other-", i), lease: 75, renew: 65, retry: 5})
	}
	const twoSaved = "100 to 140: c Lost a Saved b Saved"
	for name, tc := range map[string]struct {
		world world
		want  string
	}{
		"nothing happens":                                          {world: world{leaders: spread}},
		"the API server is away":                                   {world: world{leaders: onOneNode, outage: fault}, want: twoSaved},
		"the API server is away, and shows no Lease":               {world: world{leaders: onOneNode, outage: fault, hidesAPIServer: true}, want: twoSaved},
		"the API server is away, and there is no leader":           {world: world{outage: fault}, want: "100 to 140:"},
		"the API server is away for ten minutes":                   {world: world{leaders: spread, outage: during{100, 700}}, want: "100 to 700: a Lost b Lost c Lost"},
		"the API server is away for three seconds":                 {world: world{leaders: spread, outage: during{100, 103}}},
		"the API server is away just after the controller's start": {world: world{leaders: onOneNode, outage: during{16, 54}}, want: "20 to 50: c Lost a Saved b Saved"},
		"the API server is away in a drill":                        {world: world{leaders: spread, outage: fault, drilled: during{90, 150}}, want: twoSaved},
		"the controller stays cut off after an outage":             {world: world{leaders: spread, outage: fault, cutOff: during{100, 190}}, want: twoSaved},
		"the controller is cut off":                                {world: world{leaders: spread, cutOff: during{100, 400}}},
		"the controller is cut off, and loses its watch":           {world: world{leaders: spread, cutOff: during{100, 400}, losesHistory: true}},
		"the controller is cut off with its node":                  {world: world{leaders: each(onOneNode, refused), cutOff: fault}},
		"the controller's watch is late":                           {world: world{leaders: spread, lateWatch: during{100, 400}}},
		"only the API server reaches itself":                       {world: world{leaders: each(spread, refused), cutOff: fault}, want: twoSaved},
		"a webhook refuses the leaders of several nodes":           {world: world{leaders: each(spread, refused)}, want: twoSaved},
		"a webhook refuses every Lease of a one-node cluster":      {world: world{leaders: each(onOneNode, refused), ownRefused: fault}, want: twoSaved},
		"a webhook refuses every Lease for ten minutes": {
			world: world{leaders: each(spread, func(p *player) { p.refused = during{100, 700} }), ownRefused: during{100, 700}}, want: "100 to 700: a Lost b Lost c Lost",
		},
		"the same, on one node": {
			world: world{leaders: each(onOneNode, func(p *player) { p.refused = during{100, 700} }), ownRefused: during{100, 700}}, want: "100 to 700: a Lost b Lost c Lost",
		},
		"long timers outlive five minutes of that": {
			world: world{leaders: each(spread, func(p *player) {
				*p = patient(p.name, p.node)
				p.lease, p.renew, p.refused = 330, 305, during{100, 400}
			})},
			want: "100 to 400: a Survived b Survived c Survived",
		},
		"renewals fail, and then the API server is restarted": {
			world: world{leaders: each(spread, func(p *player) { p.refused = during{100, 340} }), ownRefused: during{100, 340}, outage: during{300, 340}},
			want:  "100 to 340: a Lost b Lost c Lost",
		},
		"the controller's node is cut off twice": {
			world: world{leaders: each(onOneNode, func(p *player) { p.refused, p.refusedAgain = fault, during{160, 210} }), cutOff: fault, cutOffAgain: during{160, 210}},
		},
		"a node is lost, and the leaders' Pods are not known": {world: world{leaders: each(spread, func(p *player) { p.app, p.renew, p.refused = nil, 65, fault })}},
		"a node is lost":                   {world: world{leaders: append(each(onOneNode, refused), tuned("d", "n2"))}},
		"one tenant's Leases are refused":  {world: world{leaders: each(spread, func(p *player) { p.namespace, p.refused = "tenant", fault })}},
		"a few of many leaders pause":      {world: world{leaders: append(each(spread, refused), bystanders...)}},
		"two leaders pause":                {world: world{leaders: each(spread[:2], refused)}},
		"a drill refuses several leaders":  {world: world{leaders: each(spread, refused), drilled: during{95, 140}}},
		"a rollout or a drain stops them":  {world: world{leaders: each(spread, func(p *player) { p.stoppedAt = 100 })}},
		"they crash, and then do not lead": {world: world{leaders: each(spread, func(p *player) { p.crashAt, p.crashCode = 100, 1 })}},
		"their clocks step forward":        {world: world{leaders: each(spread, func(p *player) { p.clock, p.clockFrom = 40, 100 })}},
		"their clocks step back":           {world: world{leaders: each(spread, func(p *player) { p.clock, p.clockFrom = -40, 100 })}},
		"their clocks are wrong all along": {world: world{leaders: each(spread, func(p *player) { p.clock = -3600 }), outage: fault}, want: twoSaved},
	} {
		t.Run(name, func(t *testing.T) {
			var want []string
			if tc.want != "" {
				want = []string{tc.want}
			}
			fixture.Same(t, want, describe(tc.world.record(t)))
		})
	}
}

func TestWhatBecameOfALeader(t *testing.T) {
	fault := during{100, 140}
	rejoining := player{name: "a", lease: 30, renew: 15, retry: 7, app: &fixture.App{Containers: fixture.Running("istio/pilot:1.27.0 discovery")}}
	for name, tc := range map[string]struct {
		leader player
		world  world
		// want is empty if the leader is not in the record.
		want outages.Outcome
	}{
		"our timers outlive what its own would not":    {leader: tuned("a", "n"), world: world{outage: fault}, want: outages.Saved},
		"its own timers might have outlived it":        {leader: tuned("a", "n"), world: world{outage: during{100, 114}}, want: outages.Survived},
		"its own timers are the long ones":             {leader: patient("a", "n"), world: world{outage: fault}, want: outages.Survived},
		"no Pod holds its Lease":                       {leader: tuned("a", "n").with(func(p *player) { p.app = nil }), world: world{outage: fault}, want: outages.Survived},
		"it renews while the controller has no watch":  {leader: tuned("a", "n"), world: world{outage: fault, cutOff: during{100, 142}, losesHistory: true}, want: outages.Survived},
		"it exits, and resumes under its identity":     {leader: untuned("a", "n"), world: world{outage: fault}, want: outages.Lost},
		"the same, before its kubelet has reported it": {leader: untuned("a", "n"), world: world{outage: fault, kubeletIsLate: true}, want: outages.Lost},
		"it rejoins, and gets its own Lease back":      {leader: rejoining, world: world{outage: fault, kubeletIsLate: true}, want: outages.Survived},
		"its probe ends it":                            {leader: tuned("a", "n").with(func(p *player) { p.crashAt, p.crashCode = 130, 137 }), world: world{outage: fault}, want: outages.Lost},
		"it is rolled out right after the outage":      {leader: tuned("a", "n").with(func(p *player) { p.stoppedAt = 152 }), world: world{outage: fault}, want: outages.Survived},
		"it had stopped before the outage":             {leader: tuned("a", "n").with(func(p *player) { p.stoppedAt = 70 }), world: world{outage: fault}},
	} {
		t.Run(name, func(t *testing.T) {
			// These two renew so seldom that they show the outage to a controller that has lost its watch.
			witness := player{name: "apiserver-b", namespace: "kube-system", lease: 3600, renew: 3600, retry: 12}
			tc.world.leaders = []player{tc.leader, witness, witness.with(func(p *player) { p.name = "apiserver-c" })}
			recorded := tc.world.record(t)
			if len(recorded) != 1 {
				t.Fatalf("it records %q", describe(recorded))
			}
			var got outages.Outcome
			for _, l := range recorded[0].Leaders {
				got += l.Outcome
			}
			fixture.Same(t, tc.want, got)
		})
	}
}

func TestAStallHasItsWholeLengthAtEveryPhase(t *testing.T) {
	for start := 100; start < 110; start++ {
		recorded := world{leaders: []player{tuned("a", "n")}, outage: during{start, start + 40}, isStall: true}.record(t)
		if len(recorded) != 1 || (time.Duration(recorded[0].Length())-40*time.Second).Abs() > probeInterval || recorded[0].Count(outages.Saved) != 1 {
			t.Errorf("a stall of 40s from %d is recorded as %v", start, recorded)
		}
	}
}

func TestTheTimelineOfALeader(t *testing.T) {
	recorded := world{leaders: []player{tuned("a", "n")}, outage: during{100, 140}}.record(t)
	fixture.Same(t, []outages.Outage{outages.New(at(100), at(140), []outages.Leader{
		{Namespace: "a", Name: "a", Outcome: outages.Saved, RenewedAfter: 41, OwnLimit: 15},
	})}, recorded)
}

func TestATenantsDeletedLeasesAreForgotten(t *testing.T) {
	tr := tracker{leases: map[types.NamespacedName]*history{}}
	for i := range 2 * maxDeleted {
		p := player{name: fmt.Sprint("lease-", i), namespace: "tenant", lease: 15}
		for second, stamp := range []time.Time{at(0), at(1), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)} {
			tr.write(p.write(stamp, second), at(second), true)
		}
		tr.remove(nameOf(p.stored), at(3))
	}
	fixture.Same(t, maxDeleted, len(tr.leases))
	tr.forget(at(4).Add(memory))
	fixture.Same(t, 0, len(tr.leases)+tr.deleted)
}
