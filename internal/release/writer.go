package release

import (
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/holder"
)

// This file rules out that a process which still runs has written the Lease. The Lease's timestamps can only forbid a
// release: the handover also needs to have seen the renewals stop.

// suspect is a Pod that may have written the Lease.
type suspect struct {
	*Pod
	tie holder.Tie
}

func (c Case) suspect(p *Pod) suspect {
	return suspect{Pod: p, tie: holder.TieTo(p.holderPod, c.Lease, c.Neighbors, c.Dialects)}
}

// isNamed reports whether the holder identity points to this very Pod, and not just to its workload.
func (s suspect) isNamed() bool {
	return s.tie.Certainty == holder.OfContainer || s.tie.Certainty == holder.OfPod
}

// writers returns the containers that could hold the Lease.
func (s suspect) writers() []container {
	return slices.DeleteFunc(slices.Clone(s.containers), func(c container) bool {
		_, couldHold := s.tie.CouldHold[c.name]
		return !couldHold
	})
}

// hasProofOfEnd reports whether the kubelet has seen the whole Pod terminate, or the container that the Lease is tied to.
func (s suspect) hasProofOfEnd() bool {
	return s.HasEnded || slices.ContainsFunc(s.writers(), func(c container) bool { return c.name == s.tie.Container && c.lastRun != nil })
}

// endReportedAt returns when the last of the containers that could hold the Lease was reported to have terminated.
func (s suspect) endReportedAt() time.Time {
	return lastEndReportedAt(s.writers())
}

// lastRun returns the period that covers the terminated runs of the containers that could hold the Lease.
func (s suspect) lastRun() (span run) {
	for _, c := range s.writers() {
		if c.lastRun == nil {
			continue
		}
		if span.finished.IsZero() || c.lastRun.started.Before(span.started) {
			span.started = c.lastRun.started
		}
		if c.lastRun.finished.After(span.finished) {
			span.finished = c.lastRun.finished
		}
	}
	return span
}

// mayBeWrittenBy reports whether the suspect's terminated run can have written the Lease. If other Pods may have had
// the same name, a Lease from before the run was written by one of those Pods.
func (c Case) mayBeWrittenBy(s suspect) bool {
	ended, renewed := s.lastRun(), c.Lease.Spec.RenewTime
	if renewed == nil || !renewed.Time.Before(ended.finished.Add(time.Second)) {
		return false
	}
	return s.tie.Naming == holder.UniqueName || !c.likelyWriterAliveTime(s).Before(ended.started)
}

// writerAliveTime returns the earliest time at which the process that last wrote the Lease is known to have been running, if
// that process is in the suspect. A process whose identity is new at each start acquired the Lease itself, so that time is
// acquireTime. Any other process may have mistaken its predecessor's record for its own and only renewed it, so that time is
// renewTime. Only a dialect can say that an identity is new: a program may keep its UUID in a volume, or be given it.
func (c Case) writerAliveTime(s suspect) time.Time {
	return c.aliveTime(s, s.tie.IsNewAtEachStart && !s.mayRunInitOrEphemeral)
}

// likelyWriterAliveTime is like writerAliveTime, but believes any identity that looks random. It may only forbid a release.
func (c Case) likelyWriterAliveTime(s suspect) time.Time {
	return c.aliveTime(s, s.tie.LooksRandom)
}

// aliveTime never takes the Pod's own UID for the random part of an identity.
func (c Case) aliveTime(s suspect, isNewAtEachStart bool) time.Time {
	if isNewAtEachStart && c.Lease.Spec.AcquireTime != nil && !strings.Contains(holder.IdentityOf(c.Lease), string(s.UID)) {
		return c.Lease.Spec.AcquireTime.Time
	}
	return c.Lease.Spec.RenewTime.Time
}

// isWrittenAfterEndOf reports whether a write has arrived since the suspect's termination was reported, which shows that
// someone else is the holder. The time of the last write only grows, so such a termination is vetoed for good.
// A holder that wrote after the previous termination was not the process that terminated then, so the latest termination
// does not count as that holder's either.
func (c Case) isWrittenAfterEndOf(s suspect) bool {
	outlivedPreviousEnd := func(w container) bool {
		return c.likelyWriterAliveTime(s).Before(w.previousEnd.finished) && !c.Renewals.lastWrite.Before(w.previousEnd.reportedAt)
	}
	writers := s.writers()
	return !c.Renewals.lastWrite.Before(s.endReportedAt()) || (len(writers) == 1 && outlivedPreviousEnd(writers[0]))
}

// clockTolerance allows for a slow renewal, and for a watch that lags.
const clockTolerance = 10 * time.Second

// timestampsFitClockOf reports whether the Lease's timestamps can have come from the clock of the suspect's node. If
// so, the time from the last renewal to the termination is no longer by the timestamps than by the watcher's clock. A
// program that writes its local time as if it were UTC fails this check. Its next run could otherwise pass for the
// terminated run.
func (c Case) timestampsFitClockOf(s suspect) bool {
	byTimestamps := s.lastRun().finished.Sub(c.Lease.Spec.RenewTime.Time)
	asSeen := max(s.endReportedAt().Sub(c.Renewals.lastWrite), 0)
	return byTimestamps <= asSeen+clockTolerance
}

// writerMayBeAliveIn reports whether a process that is still running in the Pod p can have written the Lease. A process
// cannot have done so if it started after the writer was known to be running. Those times can be compared only if p is
// on the same node as the terminated holder, and the Lease is timed by that node's clock.
func (c Case) writerMayBeAliveIn(p, ended suspect) bool {
	isOtherUnscheduledPod := p.Node == "" && p.UID != ended.UID
	writers := p.writers()
	switch {
	case p.HasEnded || isOtherUnscheduledPod || (len(writers) == 0 && !p.mayRunInitOrEphemeral):
		return false
	case p.Node != ended.Node || !c.timestampsFitClockOf(ended) || (p.mayRunInitOrEphemeral && p.UID != ended.UID):
		return true
	}
	alive := c.writerAliveTime(p)
	return slices.ContainsFunc(writers, func(w container) bool { return !alive.Before(w.liveSince) })
}

// keysOfRivals returns the keys of which each rival has at least one.
func (c Case) keysOfRivals(s suspect) []string {
	keys := holder.KeysOf(c.Lease, c.Dialects)
	if s.tie.Naming == holder.NodeName {
		keys = append(keys, holder.HostNetworkKey)
	}
	return keys
}

// rivalsOf returns the other Pods that can go by the holder's identity, and in which a process that is still running
// may have written the Lease. A rival may be in any namespace, and run any image.
func (c Case) rivalsOf(s suspect) (rivals []suspect) {
	keys := c.keysOfRivals(s)
	for _, p := range c.Others {
		sharesAKey := slices.ContainsFunc(p.Keys(), func(key string) bool { return slices.Contains(keys, key) })
		if p.UID == s.UID || !sharesAKey {
			continue
		}
		rival := c.suspect(p)
		// An unknown program on the holder's node may write the node's name in any form. And a machine of any node may have that
		// name as its hostname.
		sharesNodeName := s.tie.Naming == holder.NodeName && (p.Node == s.Node || rival.tie.IsOnHostNetwork)
		if (rival.tie.HasPodsName || rival.tie.HasNodesName || sharesNodeName) && c.writerMayBeAliveIn(rival, s) {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// mayCompete reports whether a rival prevents the release. A rival that the identity names always prevents it. So does any other
// rival, unless its ServiceAccount is known to lack the permission to write the Lease. A static Pod has no ServiceAccount, and
// prevents the release if its program is known to use this Lease.
func (c Case) mayCompete(rival suspect) bool {
	if rival.serviceAccount.Name == "" {
		return rival.isNamed() || rival.tie.IsNamedForPod
	}
	mayWrite, isKnown := c.MayWrite[rival.serviceAccount]
	return rival.isNamed() || mayWrite || !isKnown
}
