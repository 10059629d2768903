package timers

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseTriple(t *testing.T) {
	for name, tc := range map[string]struct {
		written        string
		wantValues     Values
		wantViolations []Violation
	}{
		"a valid triple":      {written: "15s/10s/2s", wantValues: Triple{Lease: 15 * sec, Renew: 10 * sec, Retry: 2 * sec}.Values()},
		"text with two parts": {written: "15s/10s"},
		"an unreadable timer hides no other violation": {
			written:    "10s/10s/2",
			wantValues: Values{LeaseDuration: 10 * sec, RenewDeadline: 10 * sec},
			wantViolations: []Violation{
				{Timer: RetryPeriod, Message: `"2" has no unit; write 2s`},
				{Timer: LeaseDuration, Message: "10s must exceed renewDeadline (10s); raise it or lower renewDeadline"},
			},
		},
	} {
		values, violations := ParseTriple(tc.written)
		if diff := cmp.Diff(tc.wantValues, values) + cmp.Diff(tc.wantViolations, violations); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
