package dialect

import (
	"time"

	"github.com/leasetune/leasetune/policy/internal/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// elector is an election.Elector, as it is written in an Entry. Every policy meets client-go's rules for timers.
type elector string

// fabric8 requires a renew deadline above 2.2 times the retry period, where client-go requires 1.2 times.
const fabric8 = elector(election.Fabric8)

var electors = []string{
	string(election.ClientGo), string(election.Fabric8), string(election.JavaClient), string(election.Kubert), string(election.KubeLeaseManager),
	string(election.NoElector),
}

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
