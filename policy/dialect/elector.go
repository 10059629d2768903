package dialect

import (
	"time"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// elector is the library with which a program holds its election. Empty means client-go, whose rules every policy meets.
type elector string

// fabric8 is the Java client. It adds the jitter to the retry period, where client-go only compares with the jitter.
const fabric8 elector = "fabric8"

var electors = []string{"client-go", string(fabric8)}

// check returns a skip for a valid triple with which the elector would still refuse to start.
func (e elector) check(t timers.Triple) *reason.Skip {
	if least := t.Retry + timers.RoundUp(t.Retry+t.Retry/5, time.Millisecond); e == fabric8 && t.Renew <= least {
		return reason.Skipf(reason.InvalidTimers,
			"renewDeadline %s must exceed 2.2 × retryPeriod (%s) for this program's elector, %s; raise it or lower retryPeriod",
			timers.Format(t.Renew), timers.Format(least), e)
	}
	return nil
}
