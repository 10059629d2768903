package timers

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

const (
	ms  = time.Millisecond
	sec = time.Second
)

func TestValidate(t *testing.T) {
	for _, tc := range []struct {
		values Values
		want   []Violation
	}{
		{values: Triple{sec, 121 * ms, 100 * ms}.Values(), want: nil},
		{values: Triple{24 * time.Hour, time.Hour, sec}.Values(), want: nil},
		{values: Triple{2900 * ms, 2500 * ms, 500 * ms}.Values(), want: []Violation{
			{Timer: LeaseDuration, Message: "2.9s is not a whole number of seconds, and the Lease would truncate it; write 3s"},
		}},
		{values: Triple{20 * sec, 12 * sec, 10 * sec}.Values(), want: []Violation{
			{Timer: RenewDeadline, Message: "12s must exceed 1.2 × retryPeriod (12s); raise it or lower retryPeriod"},
		}},
		{values: Triple{10 * sec, 10 * sec, 99 * ms}.Values(), want: []Violation{
			{Timer: LeaseDuration, Message: "10s must exceed renewDeadline (10s); raise it or lower renewDeadline"},
			{Timer: RetryPeriod, Message: "99ms is below 100ms; raise it"},
		}},
		{values: Values{RenewDeadline: sec, RetryPeriod: sec, "other": 25 * time.Hour}, want: []Violation{
			{Timer: RenewDeadline, Message: "1s must exceed 1.2 × retryPeriod (1.2s); raise it or lower retryPeriod"},
			{Timer: "other", Message: "90000s is over 24h; lower it"},
		}},
	} {
		if diff := cmp.Diff(tc.want, tc.values.Validate()); diff != "" {
			t.Errorf("%v (-want +got):\n%s", tc.values, diff)
		}
	}
}

// Within leasetune's own limits, a triple is valid exactly when client-go's elector takes it.
func TestValidateAgreesWithClientGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	verdicts := map[bool]int{}
	for range 5000 {
		retry := time.Duration(100+random.IntN(30_000)) * ms
		renew := retry*6/5 + time.Duration(random.IntN(3)-1)*ms
		triple := Triple{renew.Truncate(sec) + time.Duration(random.IntN(3))*sec, renew, retry}
		_, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
			LeaseDuration: triple.Lease, RenewDeadline: triple.Renew, RetryPeriod: triple.Retry,
			Lock:      &resourcelock.LeaseLock{LockConfig: resourcelock.ResourceLockConfig{Identity: "test"}},
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
		})
		violations := triple.Values().Validate()
		if (err == nil) != (len(violations) == 0) {
			t.Fatalf("%v: client-go says %v, Validate says %v", triple, err, violations)
		}
		verdicts[err == nil]++
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("the generator is lopsided: %v", verdicts)
	}
}

func TestPresets(t *testing.T) {
	got := map[string]string{}
	for _, name := range PresetNames() {
		triple, _ := Preset(name)
		got[name] = triple.String()
		if violations := triple.Values().Validate(); violations != nil {
			t.Errorf("%s is invalid: %v", name, violations)
		}
	}
	want := map[string]string{
		"default": "75s/65s/5s", "kubernetes": "15s/10s/2s", "fast": "6s/4s/1s",
		"openshift": "137s/107s/26s", "openshift-sno": "270s/240s/60s",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNearestValid(t *testing.T) {
	for invalid, want := range map[Triple]string{
		{20 * sec, 12 * sec, 10 * sec}:   "20s/13s/10s",
		{2900 * ms, 2500 * ms, 500 * ms}: "3s/2.5s/500ms",
		{10 * sec, 10 * sec, 2 * sec}:    "11s/10s/2s",
		{sec, 50 * ms, 10 * ms}:          "1s/121ms/100ms",
		{Longest, Longest, 86e3 * sec}:   "86400s/86399s/64800s",
	} {
		if got := invalid.NearestValid(); got.String() != want || got.Values().Validate() != nil {
			t.Errorf("%s: got %s, want %s", invalid, got, want)
		}
	}
}

func TestNoSuggestionIsOverALimit(t *testing.T) {
	for _, value := range []string{"99999", "25H", "0 S", "-5 s"} {
		if _, err := Parse(value); err == nil || !strings.HasSuffix(err.Error(), "; write a number and a unit (ms, s, m or h), such as 60s") {
			t.Errorf("%q: %v", value, err)
		}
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
