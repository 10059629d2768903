package dialect

import (
	"time"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// elector is the library with which a program holds its election. Empty means client-go, whose rules every policy meets.
type elector string

// fabric8 is the Java client. It requires a renew deadline above 2.2 times the retry period, where client-go requires
// 1.2 times.
const fabric8 elector = "fabric8"

var electors = []string{"client-go", string(fabric8)}

// check returns a skip for a valid triple with which the elector would still refuse to start.
func (e elector) check(t timers.Triple) *reason.Skip {
	least := t.Retry + timers.RoundUp(t.Retry+t.Retry/5, time.Millisecond)
	if e == fabric8 && t.Renew <= least {
		return reason.Skipf(reason.InvalidTimers,
			"renewDeadline %s must exceed 2.2 × retryPeriod (%s) for this program's elector, %s; raise it or lower retryPeriod",
			timers.Format(t.Renew), timers.Format(least), e)
	}
	return nil
}
