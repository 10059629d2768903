package rollout

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/status"
)

// dueAt reads a status every ten seconds for an hour, and returns the seconds at which a rollout is due.
// A rollout that succeeds makes the workload Current until the next edit.
func dueAt(edits []int, staleFrom int, outcome error) (due []int) {
	pacer, version, state := Pacer{Quiet: time.Minute}, 0, status.Current
	for second := 0; second < 3600; second += 10 {
		if slices.Contains(edits, second) {
			version, state = version+1, status.Stale
		} else if second == staleFrom {
			state = status.Missed
		}
		now := time.Unix(int64(1000+second), 0)
		// Another namespace's policy is edited all the time.
		digests := map[string]string{"": strconv.Itoa(version), "other": strconv.Itoa(second)}
		st := &status.Status{Policies: kube.Policies{Digests: digests}, Rows: []*status.Row{{State: state}}}
		if pacer.Due(st, now) == nil {
			continue
		}
		due = append(due, second)
		if pacer.Ended(outcome, now); outcome == nil {
			state = status.Current
		}
	}
	return due
}

func TestPacer(t *testing.T) {
	for name, tc := range map[string]struct{ got, want []int }{
		"three edits in a minute give one rollout": {got: dueAt([]int{100, 130, 160}, -1, nil), want: []int{220}},
		"edits far apart give one each":            {got: dueAt([]int{100, 500}, -1, nil), want: []int{160, 560}},
		"a missed Pod waits its own quiet period":  {got: dueAt(nil, 1000, nil), want: []int{1060}},
		"failures slow it down":                    {got: dueAt([]int{100}, -1, errors.New("no")), want: []int{160, 280, 520, 1000, 1960}},
		"until the policy changes":                 {got: dueAt([]int{100, 3400}, -1, errors.New("no")), want: []int{160, 280, 520, 1000, 1960, 3460, 3580}},
	} {
		if !slices.Equal(tc.got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, tc.got, tc.want)
		}
	}
}
