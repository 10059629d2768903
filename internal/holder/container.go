package holder

import (
	"slices"
	"time"

	"github.com/leasetune/leasetune/policy/election"
)

// chooseContainer fills in the container of a holder whose Pod or workload is known.
func (m *Matcher) chooseContainer(h *Holder, l *claimedLease, known holdings) {
	h.Container = l.likeliestContainer(h.Pod, known)
	if h.Container != "" {
		if h.Certainty == OfPod {
			h.Certainty = OfContainer
		}
		return
	}
	left := filter(h.Pod.containers, func(c container) bool { return c.isRecognized() && c.mayElect() && !known.withOwnLease[c.name] })
	if len(left) == 1 && !m.elections.NamesLease(l.Name) {
		h.Likely = left[0].name
	}
}

// likeliestContainer names the container that holds the Lease, by the first kind of evidence that fits any container.
// It returns "" if that evidence fits several containers. Most of the evidence is names, which are enough for a report,
// but not for acting: see couldHold.
func (l *claimedLease) likeliestContainer(pod *PodFacts, known holdings) string {
	if electing := filter(pod.containers, container.mayElect); len(electing) == 1 {
		return electing[0].name
	}
	for _, fits := range []func(container) bool{
		l.nameFits,
		l.identityFits,
		func(c container) bool { return c.NamesLeaseAfterDriver() && known.drivers[l.Name] },
	} {
		found := filter(pod.containers, fits)
		if len(found) == 1 {
			return found[0].name
		}
		if len(found) > 1 {
			return ""
		}
	}
	if possible := pod.couldHold(l.Name); len(possible) == 1 {
		return possible[0].name
	}
	// Infer the holder only if the one remaining container is recognized. An unrecognized container may hold no Lease
	// at all, in which case this is another container's second Lease.
	left := filter(pod.containers, func(c container) bool { return c.mayElect() && !known.withOwnLease[c.name] })
	if len(left) == 1 && left[0].isRecognized() {
		return left[0].name
	}
	return ""
}

func (c container) mayElect() bool {
	return c.Elector != election.NoElector
}

// couldHold returns the containers that cannot be ruled out as the holder of a Lease. A container is ruled out only if
// its program holds no election, or can take no Lease of this name whatever its settings. Lease names only tell
// containers apart, so a name never rules out a Pod's only container.
func (p *PodFacts) couldHold(lease string) []container {
	// A Lease whose name has a CSI sidecar's fixed prefix cannot also be the Lease that is named after the driver.
	isSidecarLease := slices.ContainsFunc(p.containers, func(c container) bool { return c.HasFixedNames && c.NamesLease(lease) })
	return filter(p.containers, func(c container) bool {
		mayHaveName := !c.HasFixedNames || c.NamesLease(lease) || c.IsOtherLease(lease) || (c.NamesLeaseAfterDriver() && !isSidecarLease)
		return c.mayElect() && (mayHaveName || len(p.containers) == 1)
	})
}

// isNoElection reports whether the Lease is a temporary lock rather than an election. Such a lock is recognized by its
// name, or by having been last renewed while an init container ran. A container's finishedAt is precise only to the
// second.
func (l *claimedLease) isNoElection(h Holder) bool {
	if slices.ContainsFunc(h.Pod.containers, func(c container) bool { return c.IsOtherLease(l.Name) }) {
		return true
	}
	renewed := l.Spec.RenewTime
	if h.Certainty == OfWorkload || renewed == nil || slices.ContainsFunc(h.Pod.containers, l.nameFits) {
		return false
	}
	return renewed.After(h.Pod.initBegan) && renewed.Time.Before(h.Pod.initEnded.Add(time.Second))
}

// dropAbandonedLeases clears the holder of a Lease left behind by an earlier version of a program, which used another
// Lease name. Such a Lease has expired, was last renewed before the current Pod was created, and belongs to a container
// that now leads through another Lease. All unknown containers of a workload count as one container.
func (m *Matcher) dropAbandonedLeases(holders []Holder) {
	type place struct{ workload, container string }
	leads := map[place]bool{}
	for i, h := range holders {
		if h.Pod != nil && !h.IsNoElection && !m.leases[i].isExpired {
			leads[place{h.Pod.Workload, h.Container}] = true
		}
	}
	for i, h := range holders {
		l := m.leases[i]
		if !h.IsGone || h.IsNoElection || !l.isExpired || l.Spec.RenewTime == nil {
			continue
		}
		// A program that holds Leases under its node's name has one for each address, and each needs a leader of its own.
		isOneOfMany := slices.ContainsFunc(h.Pod.containers, func(c container) bool {
			return l.nameFits(c) && slices.ContainsFunc(c.Holders, func(form election.Form) bool { return form.NamesNode() && !form.HasRandomPart() })
		})
		if !isOneOfMany && leads[place{h.Pod.Workload, h.Container}] && l.Spec.RenewTime.Time.Before(h.Pod.created) {
			holders[i] = unknownHolder
		}
	}
}
