package holder

import (
	"slices"
	"time"
)

// chooseContainer fills in the container of a holder whose Pod or workload is known.
func (m *Matcher) chooseContainer(h *Holder, r *record, known holdings) {
	h.Container, h.IsInferred = r.sureContainer(h.Pod, known)
	if h.Container != "" {
		if h.Certainty == OfPod {
			h.Certainty = OfContainer
		}
		return
	}
	left := h.Pod.containersThat(func(c container) bool { return c.isRecognized() && !known.hasLease(c) })
	if len(left) == 1 && !m.isOfAKnownProgram(r) {
		h.Likely = left[0].name
	}
}

// sureContainer names the container that holds the Lease, by the first kind of evidence that fits any container. It
// returns "" if that evidence fits several containers.
func (r *record) sureContainer(pod *Pod, known holdings) (name string, isInferred bool) {
	if len(pod.containers) == 1 {
		return pod.containers[0].name, false
	}
	for _, fits := range []func(container) bool{
		r.hasNameOf,
		r.hasFormOf,
		func(c container) bool { return c.NamesLeaseAfterDriver() && known.drivers[r.Name] },
	} {
		found := pod.containersThat(fits)
		if len(found) == 1 {
			return found[0].name, false
		}
		if len(found) > 1 {
			return "", false
		}
	}
	// Infer the holder only if the one remaining container is recognized. An unrecognized container may hold no Lease
	// at all, in which case this is another container's second Lease.
	left := pod.containersThat(func(c container) bool { return !known.hasLease(c) })
	if len(left) == 1 && left[0].isRecognized() {
		return left[0].name, true
	}
	return "", false
}

// hasLease reports whether the container's own Lease is among the holdings.
func (h holdings) hasLease(c container) bool {
	return h.withOwnLease[c.name]
}

// isNoElection reports whether the Lease is a temporary lock rather than an election. Such a lock is recognized by its
// name, or by having been last renewed while an init container ran. A container's finishedAt is precise only to the
// second.
func (r *record) isNoElection(h Holder) bool {
	if slices.ContainsFunc(h.Pod.containers, func(c container) bool { return c.IsOtherLease(r.Name) }) {
		return true
	}
	renewed := r.Spec.RenewTime
	if h.Certainty == OfWorkload || renewed == nil || len(h.Pod.containersThat(r.hasNameOf)) > 0 {
		return false
	}
	return renewed.After(h.Pod.initBegan) && renewed.Time.Before(h.Pod.initEnded.Add(time.Second))
}

// dropLeftOvers clears the holder of a Lease left behind by an earlier version of a program, which used another Lease
// name. Such a Lease has expired, was last renewed before the current Pod was created, and belongs to a container that
// now leads through another Lease. All unknown containers of a workload count as one container.
func (m *Matcher) dropLeftOvers(holders []Holder) {
	type place struct{ workload, container string }
	leads := map[place]bool{}
	for i, h := range holders {
		if h.Pod != nil && !h.IsNoElection && !m.records[i].hasRunOut {
			leads[place{h.Pod.Workload, h.Container}] = true
		}
	}
	for i, h := range holders {
		r := m.records[i]
		if !h.IsGone || h.IsNoElection || !r.hasRunOut || r.Spec.RenewTime == nil {
			continue
		}
		if leads[place{h.Pod.Workload, h.Container}] && r.Spec.RenewTime.Time.Before(h.Pod.created) {
			holders[i] = nobody
		}
	}
}
