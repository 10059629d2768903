package dialect

import (
	"time"

	"github.com/leasetune/leasetune/policy/internal/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// elector is an election.Elector, as it is written in an Entry.
type elector string

var electors = []string{
	string(election.ClientGo), string(election.Fabric8), string(election.JavaClient), string(election.Kubert), string(election.KubeLeaseManager),
	string(election.NoElector),
}

// checkElector returns a skip for a valid triple with which the program's elector would still refuse to start. A valid
// triple meets client-go's rules, but fabric8 requires a renew deadline above 2.2 times the retry period.
func (d *Dialect) checkElector(t timers.Triple) *reason.Skip {
	least := t.Retry + timers.RoundUp(t.Retry+t.Retry/5, time.Millisecond)
	if d.election.Elector == election.Fabric8 && t.Renew <= least {
		return reason.Skipf(reason.InvalidTimers,
			"renewDeadline %s must exceed 2.2 × retryPeriod (%s) for this program's elector, %s; raise it or lower retryPeriod",
			timers.Format(t.Renew), timers.Format(least), election.Fabric8)
	}
	return nil
}
