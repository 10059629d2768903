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
	// Quiet is how long a workload must have been behind, with no edit to a policy that bears on it.
	// So a burst of edits gives one rollout, and a workload that is already rolling out gets the time to.
	Quiet time.Duration

	notBefore time.Time
	failures  int
	behind    map[audit.Workload]sighting
}

// sighting is when a workload was first seen to be behind the policies of that digest.
type sighting struct {
	digest string
	at     time.Time
}

// Due takes each status as it is read, and returns the part of it that is to be rolled out now, or nil.
func (p *Pacer) Due(status *audit.Status, now time.Time) *audit.Status {
	workloads := slices.Clone(status.Restarting)
	for _, row := range status.Rows {
		if row.State.IsBehind() {
			workloads = append(workloads, row.Workload)
		}
	}
	behind := map[audit.Workload]sighting{}
	for _, w := range workloads {
		seen, wasBehind := p.behind[w]
		if digest := status.Policies.Digest(w.Namespace); !wasBehind || seen.digest != digest {
			seen = sighting{digest, now}
			if wasBehind {
				p.notBefore, p.failures = now, 0
			}
		}
		behind[w] = seen
	}
	p.behind = behind

	isEarly := func(w audit.Workload) bool {
		seen, isBehind := behind[w]
		return !isBehind || now.Sub(seen.at) < p.Quiet
	}
	due := *status
	due.Rows = slices.DeleteFunc(slices.Clone(status.Rows), func(row *audit.Row) bool { return isEarly(row.Workload) })
	if now.Before(p.notBefore) || slices.ContainsFunc(status.Restarting, isEarly) || len(due.Rows)+len(due.Restarting) == 0 {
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
