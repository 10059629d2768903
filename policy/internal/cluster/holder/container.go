package holder

import (
	"slices"
	"time"

	"github.com/leasetune/leasetune/policy/internal/election"
)

// chooseContainer fills in the container of a holder whose Pod or workload is known.
func (m *Matcher) chooseContainer(h *Holder, r *record, known holdings) {
	h.Container = r.likeliestContainer(h.Pod, known)
	if h.Container != "" {
		if h.Certainty == OfPod {
			h.Certainty = OfContainer
		}
		return
	}
	left := filter(h.Pod.containers, func(c container) bool { return c.isRecognized() && c.mayElect() && !known.withOwnLease[c.name] })
	if len(left) == 1 && !m.elections.NamesLease(r.Name) {
		h.Likely = left[0].name
	}
}

// likeliestContainer names the container that holds the Lease, by the first kind of evidence that fits any container.
// It returns "" if that evidence fits several containers. Most of the evidence is names, which are enough for a report,
// but not for acting: see couldHold.
func (r *record) likeliestContainer(pod *Pod, known holdings) string {
	if electing := filter(pod.containers, container.mayElect); len(electing) == 1 {
		return electing[0].name
	}
	for _, fits := range []func(container) bool{
		r.hasNameOf,
		r.hasFormOf,
		func(c container) bool { return c.NamesLeaseAfterDriver() && known.drivers[r.Name] },
	} {
		found := filter(pod.containers, fits)
		if len(found) == 1 {
			return found[0].name
		}
		if len(found) > 1 {
			return ""
		}
	}
	if possible := pod.couldHold(r.Name); len(possible) == 1 {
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

// couldHold returns the containers that are not known to leave a Lease alone. That is known only of a program that
// holds no election, or that can take no Lease of this name whatever its settings. Names only tell containers apart,
// so they do not rule out a Pod's only container.
func (p *Pod) couldHold(lease string) []container {
	// A Lease that has a CSI sidecar's fixed prefix cannot also have just the name of the driver.
	isNoDriversName := slices.ContainsFunc(p.containers, func(c container) bool { return c.HasFixedNames && c.NamesLease(lease) })
	return filter(p.containers, func(c container) bool {
		mayHaveName := !c.HasFixedNames || c.NamesLease(lease) || c.IsOtherLease(lease) || (c.NamesLeaseAfterDriver() && !isNoDriversName)
		return c.mayElect() && (mayHaveName || len(p.containers) == 1)
	})
}

// isNoElection reports whether the Lease is a temporary lock rather than an election. Such a lock is recognized by its
// name, or by having been last renewed while an init container ran. A container's finishedAt is precise only to the
// second.
func (r *record) isNoElection(h Holder) bool {
	if slices.ContainsFunc(h.Pod.containers, func(c container) bool { return c.IsOtherLease(r.Name) }) {
		return true
	}
	renewed := r.Spec.RenewTime
	if h.Certainty == OfWorkload || renewed == nil || slices.ContainsFunc(h.Pod.containers, r.hasNameOf) {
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
