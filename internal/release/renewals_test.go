package release

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// write is one version of a Lease. The times are in milliseconds: arrived by the watcher's clock, and the others by the
// holder's.
type write struct {
	arrived, renewed, acquired int64
	holder                     string
}

// every returns writes that arrive as they are made.
func every(times ...int64) (writes []write) {
	for _, at := range times {
		writes = append(writes, write{arrived: at, renewed: at})
	}
	return writes
}

func TestHowOftenAHolderRenews(t *testing.T) {
	for name, tc := range map[string]struct {
		writes []write
		want   time.Duration
	}{
		"the Lease was only listed":               {writes: every(0)},
		"one renewal at once after acquiring":     {writes: every(0, 10)},
		"two renewals after acquiring":            {writes: every(0, 10, 2010), want: 2 * time.Second},
		"the holder's pace varies":                {writes: every(0, 1000, 6000, 6100, 6200), want: 5 * time.Second},
		"the holder has just survived an outage":  {writes: every(0, 2000, 42_000, 44_000, 46_000), want: 40 * time.Second},
		"an outage is three renewals in the past": {writes: every(0, 2000, 42_000, 44_000, 46_000, 48_000), want: 2 * time.Second},
		"a watch that lagged delivers a bunch": {
			writes: []write{{}, {arrived: 9000, renewed: 2000}, {arrived: 9001, renewed: 4000}, {arrived: 9002, renewed: 6000}},
			want:   2 * time.Second,
		},
		"the holder's timestamps claim a faster pace": {
			writes: []write{{}, {arrived: 5000, renewed: 1}, {arrived: 10_000, renewed: 2}},
			want:   5 * time.Second,
		},
		"only the Lease's labels were edited": {writes: []write{{}, {arrived: 2000}, {arrived: 4000}, {arrived: 6000}}},
		"another holder has taken over":       {writes: append(every(0, 2000, 4000), write{arrived: 6000, renewed: 6000, holder: "other"})},
		"the same holder has acquired anew":   {writes: append(every(0, 2000, 4000), write{arrived: 6000, renewed: 6000, acquired: 6000})},
	} {
		var r Renewals
		var previous *coordinationv1.Lease
		for _, w := range tc.writes {
			lease := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{
				HolderIdentity: new("op" + w.holder),
				AcquireTime:    new(metav1.NewMicroTime(time.UnixMilli(w.acquired))), RenewTime: new(metav1.NewMicroTime(time.UnixMilli(w.renewed))),
			}}
			r, previous = r.After(previous, lease, time.UnixMilli(w.arrived)), lease
		}
		if last := time.UnixMilli(tc.writes[len(tc.writes)-1].arrived); r.Period() != tc.want || !r.lastWrite.Equal(last) {
			t.Errorf("%s: the period is %s, want %s; the last write is at %v, want %v", name, r.Period(), tc.want, r.lastWrite, last)
		}
	}
}
