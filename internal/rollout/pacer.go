package rollout

import (
	"slices"
	"time"

	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

// maxBackoff is how often the pause after failures may double, starting from the quiet period.
const maxBackoff = 6

// Pacer decides when workloads may be restarted unattended. Only Quiet needs to be set.
type Pacer struct {
	// Quiet is how long a workload must have lacked the policy's timers, with no edit to a policy that applies to it.
	// So a burst of edits causes one rollout, and a workload that is already rolling out has time to finish.
	Quiet time.Duration

	notBefore time.Time
	failures  int
	behind    map[workload.Workload]sighting
}

// sighting records when a workload was first seen to lack the timers of the policies with the given digest.
type sighting struct {
	digest string
	at     time.Time
}

// Due must be called with each status that is read. It returns the part of the status to roll out now, or nil.
func (p *Pacer) Due(st *status.Status, now time.Time) *status.Status {
	p.recordSightings(st, now)
	isEarly := func(w workload.Workload) bool {
		seen, isBehind := p.behind[w]
		return !isBehind || now.Sub(seen.at) < p.Quiet
	}
	due := *st
	due.Rows = slices.DeleteFunc(slices.Clone(st.Rows), func(row *status.Row) bool { return isEarly(row.Workload) })
	if now.Before(p.notBefore) || slices.ContainsFunc(st.Restarting, isEarly) || len(due.Rows)+len(due.Restarting) == 0 {
		return nil
	}
	return &due
}

// recordSightings notes since when each workload has needed a restart. A policy edit restarts the quiet period of the
// workloads that it applies to, and ends the pause after failures.
func (p *Pacer) recordSightings(st *status.Status, now time.Time) {
	behind := map[workload.Workload]sighting{}
	for _, w := range needingRestart(st) {
		seen, wasBehind := p.behind[w]
		digest := st.Policies.Digest(w.Namespace)
		isEdited := wasBehind && seen.digest != digest
		if !wasBehind || isEdited {
			seen = sighting{digest: digest, at: now}
		}
		if isEdited {
			p.notBefore = now
			p.failures = 0
		}
		behind[w] = seen
	}
	p.behind = behind
}

// Ended records the outcome of a rollout. The pause doubles after each failure, until a policy changes.
func (p *Pacer) Ended(err error, now time.Time) {
	if err == nil {
		p.failures = 0
	} else {
		p.failures = min(p.failures+1, maxBackoff)
	}
	p.notBefore = now.Add(p.Quiet << p.failures)
}
