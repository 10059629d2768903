package election

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/leasetune/leasetune/policy/timers"
)

// onset is how an outage begins.
type onset struct {
	// phase is how long after a renewal it begins.
	phase time.Duration
	// followsTraffic is set if the connection carries another request just before, as it does in a program that also watches.
	followsTraffic bool
}

func onsets(retry time.Duration) []onset {
	return []onset{{phase: ms}, {phase: retry / 2}, {phase: retry - ms}, {phase: retry - ms, followsTraffic: true}}
}

// outlives reports whether client-go's elector, with its real client and transport, still leads after an outage.
func outlives(t *testing.T, b Behavior, triple timers.Triple, f fault, o onset, length time.Duration) (leads bool) {
	synctest.Test(t, func(t *testing.T) {
		w := newWire(t, f, time.Now().Add(triple.Retry+o.phase), length)
		config := &rest.Config{Host: "https://api", TLSClientConfig: rest.TLSClientConfig{Insecure: true}, Dial: w.dial}
		config.ContentType = "application/json"
		if b.RequestTimeout == HalfRenewDeadline {
			config.Timeout = halfTimeout(triple)
		}
		client := coordinationclient.NewForConfigOrDie(config)
		if o.followsTraffic {
			time.AfterFunc(time.Until(w.from)-instant, func() { _, _ = client.Leases("a").Get(t.Context(), "a", metav1.GetOptions{}) })
		}
		stopped := make(chan struct{})
		go leaderelection.RunOrDie(logr.NewContext(t.Context(), logr.Discard()), leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta: metav1.ObjectMeta{Namespace: "a", Name: "a"}, Client: client,
				LockConfig: resourcelock.ResourceLockConfig{Identity: "a"},
			},
			LeaseDuration: triple.Lease, RenewDeadline: triple.Renew, RetryPeriod: triple.Retry,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() { close(stopped) }},
		})
		select {
		case <-stopped:
		case <-time.After(time.Until(w.until) + triple.Renew + 2*triple.Retry):
			leads = true
		}
	})
	return leads
}

// forClients runs f for timers on both sides of each limit of the transport, with and without a request timeout.
func forClients(t *testing.T, f func(t *testing.T, b Behavior, triple timers.Triple)) {
	for deadConnection, triples := range map[time.Duration][]string{
		0: {
			"6s/4s/1s", "12s/10s/300ms", "4s/2s/100ms", "15s/10s/2s", "45s/42s/1s", "46s/43s/3s", "55s/47s/1s", "65s/56s/4s", "75s/65s/5s", "95s/62s/2s",
			"90s/75s/15s", "105s/95s/5s", "137s/107s/26s", "300s/240s/60s",
		},
		2 * sec: {"6s/4s/1s"},
		4 * sec: {"15s/10s/2s", "45s/42s/1s", "75s/65s/5s"},
	} {
		for _, triple := range triples {
			for _, timeout := range []RequestTimeout{NoTimeout, HalfRenewDeadline} {
				t.Run(fmt.Sprintf("%s, timeout %s, deadConnection %s", triple, timeout, deadConnection), func(t *testing.T) {
					if deadConnection != 0 {
						half := strconv.Itoa(int(deadConnection / 2 / sec))
						t.Setenv("HTTP2_READ_IDLE_TIMEOUT_SECONDS", half)
						t.Setenv("HTTP2_PING_TIMEOUT_SECONDS", half)
					}
					f(t, Behavior{RequestTimeout: timeout, DeadConnection: deadConnection}, parsed(triple))
				})
			}
		}
	}
}

func TestEachFigureHoldsOnTheRealTransport(t *testing.T) {
	forClients(t, func(t *testing.T, b Behavior, triple timers.Triple) {
		g := b.Guarantees(triple)
		for f, figure := range map[fault]time.Duration{isDown: g.Outage, stalls: g.Outage, swallows: g.HangingOutage, dialHangs: g.HangingOutage} {
			// A shorter outage can end at a worse moment.
			for _, length := range []time.Duration{figure - ms, figure * 9 / 10, figure * 2 / 3} {
				for _, o := range onsets(triple.Retry) {
					if length > 0 && !outlives(t, b, triple, f, o, length) {
						t.Errorf("%s for %s with the onset %+v, and the leader stops; its figure is %s", f, length, o, figure)
					}
				}
			}
		}
	})
}

func TestWhichTimersOutliveADeadConnection(t *testing.T) {
	forClients(t, func(t *testing.T, b Behavior, triple timers.Triple) {
		always := true
		for _, o := range onsets(triple.Retry) {
			always = always && outlives(t, b, triple, deadConnection, o, 2*triple.Lease)
		}
		if said := b.Guarantees(triple).OutlivesDeadConnection; said != always {
			t.Errorf("that it outlives a dead connection is said to be %t, and is %t", said, always)
		}
	})
}

func TestALongerDarkPathCanEndTheLeader(t *testing.T) {
	for _, written := range []string{"75s/65s/5s", "95s/62s/2s", "65s/56s/4s"} {
		triple := parsed(written)
		if length := NoRelease.Guarantees(triple).HangingOutage + 2*sec; outlives(t, NoRelease, triple, dialHangs, onset{phase: triple.Retry - ms}, length) {
			t.Errorf("%s outlives a dark path of %s at the worst phase, so its figure is too low", triple, length)
		}
	}
}

func TestTheRateLimiterShortensTheOutageOfAShortRetryPeriod(t *testing.T) {
	triple := parsed("12s/10s/300ms")
	if got := NoRelease.Guarantees(triple).Outage; got != 9400*ms {
		t.Errorf("it is said to survive %s", got)
	}
	everStops := false
	for _, phase := range phases(triple.Retry) {
		everStops = everStops || !outlives(t, NoRelease, triple, isDown, onset{phase: phase}, 9900*ms)
	}
	if !everStops {
		t.Error("it outlives 9.9s, so the rate limiter is not in its way")
	}
}

func TestAGoalForADarkPathOutlivesIt(t *testing.T) {
	for dark := sec; dark <= 10*time.Minute; dark += sec {
		survive := SurviveForHanging(dark)
		for _, b := range []Behavior{NoRelease, {}} {
			if fitted := Fit(Program{Behavior: b}, Goal{Survive: survive}); b.Guarantees(fitted.Timers).HangingOutage < dark {
				t.Fatalf("survive: %s gives %s, which does not outlive a dark path of %s", survive, fitted.Timers, dark)
			}
		}
		if within := HangingWithin(survive); within < dark || SurviveForHanging(within) > survive {
			t.Fatalf("survive: %s is for a dark path of %s, and is said to allow %s", survive, dark, within)
		}
	}
}
