package rollout

import (
	"slices"
	"time"

	"github.com/leasetune/leasetune/policy/audit"
)

// maxBackoff bounds the pause after failures, as a power of two times the quiet period.
const maxBackoff = 6

// Pacer decides when workloads may be restarted with nobody watching. Its zero value needs only Quiet.
type Pacer struct {
	// Quiet is how long the policies must have been left alone, and a workload have been behind.
	// So a burst of edits gives one rollout, and a workload that is already rolling out gets the time to.
	Quiet time.Duration

	version   string
	notBefore time.Time
	failures  int
	since     map[audit.Workload]time.Time
}

// Due takes each status as it is read, and returns the part of it that is to be rolled out now, or nil.
func (p *Pacer) Due(status *audit.Status, now time.Time) *audit.Status {
	if p.since == nil || status.Policies.Version != p.version {
		p.version, p.notBefore, p.failures = status.Policies.Version, now.Add(p.Quiet), 0
	}
	since := map[audit.Workload]time.Time{}
	for _, row := range status.Rows {
		if row.IsBehind() {
			if since[row.Workload] = p.since[row.Workload]; since[row.Workload].IsZero() {
				since[row.Workload] = now
			}
		}
	}
	p.since = since

	due := *status
	due.Rows = slices.DeleteFunc(slices.Clone(status.Rows), func(row *audit.Row) bool {
		first, isBehind := since[row.Workload]
		return (!isBehind || now.Sub(first) < p.Quiet) && !slices.Contains(status.Restarting, row.Workload)
	})
	if now.Before(p.notBefore) || len(due.Rows)+len(due.Restarting) == 0 {
		return nil
	}
	return &due
}

// Ended takes the outcome of a rollout. After a failure the pause doubles, until a policy changes.
func (p *Pacer) Ended(err error, now time.Time) {
	if p.failures = min(p.failures+1, maxBackoff); err == nil {
		p.failures = 0
	}
	p.notBefore = now.Add(p.Quiet << p.failures)
}
