package release

import (
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/holder"
)

// This file rules out that a process which still runs has written the Lease. The Lease's timestamps can only forbid a
// release: the handover also needs to have seen the renewals stop.

// candidateWriter is a Pod that may have written the Lease.
type candidateWriter struct {
	*PodState
	match holder.PodMatch
}

func (c Case) asWriter(p *PodState) candidateWriter {
	return candidateWriter{PodState: p, match: holder.MatchPod(p.holderPod, c.Lease, c.Neighbors, c.Dialects)}
}

// isNamed reports whether the holder identity points to this very Pod, and not just to its workload.
func (w candidateWriter) isNamed() bool {
	return w.match.Certainty == holder.OfContainer || w.match.Certainty == holder.OfPod
}

// writers returns the containers that could hold the Lease.
func (w candidateWriter) writers() []container {
	return slices.DeleteFunc(slices.Clone(w.containers), func(c container) bool {
		_, couldHold := w.match.CouldHold[c.name]
		return !couldHold
	})
}

// hasProofOfEnd reports whether the kubelet has seen the whole Pod terminate, or the container that the Lease is tied to.
func (w candidateWriter) hasProofOfEnd() bool {
	return w.HasEnded || slices.ContainsFunc(w.writers(), func(c container) bool { return c.name == w.match.Container && c.lastRun != nil })
}

// endReportedAt returns when the last of the containers that could hold the Lease was reported to have terminated.
func (w candidateWriter) endReportedAt() time.Time {
	return lastEndReportedAt(w.writers())
}

// lastRun returns the period that covers the terminated runs of the containers that could hold the Lease.
func (w candidateWriter) lastRun() (span run) {
	for _, c := range w.writers() {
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

// mayBeWrittenBy reports whether the candidate's terminated run can have written the Lease. If other Pods may have had
// the same name, a Lease from before the run was written by one of those Pods.
func (c Case) mayBeWrittenBy(w candidateWriter) bool {
	ended, renewed := w.lastRun(), c.Lease.Spec.RenewTime
	if renewed == nil || !renewed.Time.Before(ended.finished.Add(time.Second)) {
		return false
	}
	return w.match.Naming == holder.UniqueName || !c.likelyWriterAliveTime(w).Before(ended.started)
}

// writerAliveTime returns the earliest time at which the process that last wrote the Lease is known to have been running, if
// that process is in the candidate. A process whose identity is new at each start acquired the Lease itself, so that time is
// acquireTime. Any other process may have mistaken its predecessor's record for its own and only renewed it, so that time is
// renewTime. Only a dialect can say that an identity is new: a program may keep its UUID in a volume, or be given it.
func (c Case) writerAliveTime(w candidateWriter) time.Time {
	return c.aliveTime(w, w.match.IsNewAtEachStart && !w.mayRunInitOrEphemeral)
}

// likelyWriterAliveTime is like writerAliveTime, but believes any identity that looks random. It may only forbid a release.
func (c Case) likelyWriterAliveTime(w candidateWriter) time.Time {
	return c.aliveTime(w, w.match.LooksRandom)
}

// aliveTime never takes the Pod's own UID for the random part of an identity.
func (c Case) aliveTime(w candidateWriter, isNewAtEachStart bool) time.Time {
	if isNewAtEachStart && c.Lease.Spec.AcquireTime != nil && !strings.Contains(holder.IdentityOf(c.Lease), string(w.UID)) {
		return c.Lease.Spec.AcquireTime.Time
	}
	return c.Lease.Spec.RenewTime.Time
}

// isWrittenAfterEndOf reports whether a write has arrived since the candidate's termination was reported, which shows that
// someone else is the holder. The time of the last write only grows, so such a termination is vetoed for good.
// A holder that wrote after the previous termination was not the process that terminated then, so the latest termination
// does not count as that holder's either.
func (c Case) isWrittenAfterEndOf(w candidateWriter) bool {
	outlivedPreviousEnd := func(ctr container) bool {
		return c.likelyWriterAliveTime(w).Before(ctr.previousEnd.finished) && !c.Renewals.lastWrite.Before(ctr.previousEnd.reportedAt)
	}
	writers := w.writers()
	return !c.Renewals.lastWrite.Before(w.endReportedAt()) || (len(writers) == 1 && outlivedPreviousEnd(writers[0]))
}

// clockTolerance allows for a slow renewal, and for a watch that lags.
const clockTolerance = 10 * time.Second

// timestampsFitClockOf reports whether the Lease's timestamps can have come from the clock of the candidate's node. If
// so, the time from the last renewal to the termination is no longer by the timestamps than by the watcher's clock. A
// program that writes its local time as if it were UTC fails this check. Its next run could otherwise pass for the
// terminated run.
func (c Case) timestampsFitClockOf(w candidateWriter) bool {
	byTimestamps := w.lastRun().finished.Sub(c.Lease.Spec.RenewTime.Time)
	asSeen := max(w.endReportedAt().Sub(c.Renewals.lastWrite), 0)
	return byTimestamps <= asSeen+clockTolerance
}

// writerMayBeAliveIn reports whether a process that is still running in the Pod p can have written the Lease. A process
// cannot have done so if it started after the writer was known to be running. Those times can be compared only if p is
// on the same node as the terminated holder, and the Lease is timed by that node's clock.
func (c Case) writerMayBeAliveIn(p, ended candidateWriter) bool {
	isOtherUnscheduledPod := p.Node == "" && p.UID != ended.UID
	writers := p.writers()
	switch {
	case p.HasEnded || isOtherUnscheduledPod || (len(writers) == 0 && !p.mayRunInitOrEphemeral):
		return false
	case p.Node != ended.Node || !c.timestampsFitClockOf(ended) || (p.mayRunInitOrEphemeral && p.UID != ended.UID):
		return true
	}
	alive := c.writerAliveTime(p)
	return slices.ContainsFunc(writers, func(ctr container) bool { return !alive.Before(ctr.liveSince) })
}

// keysOfRivals returns the keys of which each rival has at least one.
func (c Case) keysOfRivals(w candidateWriter) []string {
	keys := holder.KeysOf(c.Lease, c.Dialects)
	if w.match.Naming == holder.NodeName {
		keys = append(keys, holder.HostNetworkKey)
	}
	return keys
}

// rivalsOf returns the other Pods that can go by the holder's identity, and in which a process that is still running
// may have written the Lease. A rival may be in any namespace, and run any image.
func (c Case) rivalsOf(w candidateWriter) (rivals []candidateWriter) {
	keys := c.keysOfRivals(w)
	for _, p := range c.Others {
		sharesAKey := slices.ContainsFunc(p.Keys(), func(key string) bool { return slices.Contains(keys, key) })
		if p.UID == w.UID || !sharesAKey {
			continue
		}
		rival := c.asWriter(p)
		// An unknown program on the holder's node may write the node's name in any form. And a machine of any node may have that
		// name as its hostname.
		sharesNodeName := w.match.Naming == holder.NodeName && (p.Node == w.Node || rival.match.IsOnHostNetwork)
		if (rival.match.HasPodsName || rival.match.HasNodesName || sharesNodeName) && c.writerMayBeAliveIn(rival, w) {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// mayCompete reports whether a rival prevents the release. A rival that the identity names always prevents it. So does any other
// rival, unless its ServiceAccount is known to lack the permission to write the Lease. A static Pod has no ServiceAccount, and
// prevents the release if its program is known to use this Lease.
func (c Case) mayCompete(rival candidateWriter) bool {
	if rival.serviceAccount.Name == "" {
		return rival.isNamed() || rival.match.IsNamedForPod
	}
	mayWrite, isKnown := c.MayWrite[rival.serviceAccount]
	return rival.isNamed() || mayWrite || !isKnown
}
