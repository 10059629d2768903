package handover

import (
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/holder"
)

// refusal is the reason why a Lease is left to expire. It is empty if no rule forbids a release.
type refusal string

// docs/handover.md explains each.
const (
	notOptedIn       refusal = "NotOptedIn"
	notAnElection    refusal = "NotAnOrdinaryElection"
	holderUnknown    refusal = "HolderUnknown"
	noProofOfEnd     refusal = "NoProofOfEnd"
	mayBeAnothers    refusal = "RecordMayBeAnothers"
	notItsPermission refusal = "PodMayNotUpdate"
)

// refusals are in the order of the rules.
var refusals = []refusal{notOptedIn, notAnElection, holderUnknown, noProofOfEnd, mayBeAnothers, notItsPermission}

// record is a Lease, together with the other Leases in its namespace that have the same holder identity.
type record struct {
	*coordinationv1.Lease
	neighbors []*coordinationv1.Lease
}

// suspect is a Pod that may have written a record.
type suspect struct {
	*pod
	tie holder.Tie
}

func (r record) suspect(p *pod) suspect {
	return suspect{p, holder.TieTo(p.described, r.Lease, r.neighbors, dialect.Builtin())}
}

// isNamed reports whether the holder identity points to this very Pod, and not just to its workload.
func (s suspect) isNamed() bool {
	return s.tie.Certainty == holder.OfContainer || s.tie.Certainty == holder.OfPod
}

// isContainerSure reports whether the holder's container is known. If not, any of the Pod's containers may have written
// the record.
func (s suspect) isContainerSure() bool {
	return s.tie.Certainty == holder.OfContainer && !s.tie.IsInferred
}

// writers returns the containers that may have written the record.
func (s suspect) writers() []container {
	if !s.isContainerSure() {
		return s.containers
	}
	i := slices.IndexFunc(s.containers, func(c container) bool { return c.name == s.tie.Container })
	return s.containers[i : i+1]
}

// judge returns a refusal unless the record can have been written by a terminated process of the suspect, and cannot
// have been written by a later process in the same Pod.
func (r record) judge(s suspect) refusal {
	if holder.IsCoordinated(r.Lease) || s.tie.IsNoElection {
		return notAnElection
	}
	if !s.isNamed() {
		return holderUnknown
	}
	ended, isProven := s.provenRun()
	if !isProven {
		return noProofOfEnd
	}
	if !r.mayBeWrittenDuring(s, ended) || r.writerMayLiveIn(s, s) {
		return mayBeAnothers
	}
	return ""
}

// rivals returns the other Pods, existing or deleted, that have a name found in the holder identity, and in which a
// process that is still running may have written the record. A rival may be in any namespace, and run any image.
func (r record) rivals(s suspect, pods []*pod) (rivals []suspect) {
	keys := holder.KeysOf(r.Lease, dialect.Builtin())
	for _, p := range pods {
		sharesAKey := slices.ContainsFunc(p.described.Keys(), func(key string) bool { return slices.Contains(keys, key) })
		if p.UID == s.UID || !sharesAKey {
			continue
		}
		if rival := r.suspect(p); r.writerMayLiveIn(rival, s) {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// provenRun returns the period in which the holder ran, if the kubelet has seen the holder terminate. If the holder's
// container is not certain, the whole Pod must have terminated.
func (s suspect) provenRun() (whole run, isProven bool) {
	if !s.hasEnded && !s.isContainerSure() {
		return run{}, false
	}
	for i, c := range s.writers() {
		if c.lastRun == nil {
			return run{}, false
		}
		if i == 0 || c.lastRun.started.Before(whole.started) {
			whole.started = c.lastRun.started
		}
		if c.lastRun.finished.After(whole.finished) {
			whole.finished = c.lastRun.finished
		}
	}
	return whole, true
}

// mayBeWrittenDuring reports whether the terminated run can have written the record. If it did, the record's times and
// the run's times come from the same clock. If other Pods may have had the same name, a record from before the run was
// written by one of those Pods.
func (r record) mayBeWrittenDuring(s suspect, ended run) bool {
	renewed := r.Spec.RenewTime
	if renewed == nil || !renewed.Time.Before(ended.finished.Add(time.Second)) {
		return false
	}
	return s.tie.Naming == holder.UniqueName || !r.writerLivedAt(s).Before(ended.started)
}

// writerLivedAt returns the earliest time at which the process that last wrote the record is known to have been
// running. A process with a unique identity acquired the Lease itself, so that time is acquireTime. Any other process
// may have mistaken its predecessor's record for its own and only renewed it, so that time is renewTime. An identity
// whose UUID is the Pod's UID is not unique to a process.
func (r record) writerLivedAt(s suspect) time.Time {
	isUniqueToProcess := s.tie.IsNewAtEachStart && !strings.Contains(holder.IdentityOf(r.Lease), string(s.UID))
	if isUniqueToProcess && r.Spec.AcquireTime != nil {
		return r.Spec.AcquireTime.Time
	}
	return r.Spec.RenewTime.Time
}

// writerMayLiveIn reports whether a process that is still running in the Pod p can have written the record. A process
// cannot have done so if it started after the writer was known to be running. Those times can be compared only if p is
// on the same node as the terminated holder, and so shares its clock.
func (r record) writerMayLiveIn(p, ended suspect) bool {
	isOtherUnscheduledPod := p.node == "" && p.UID != ended.UID
	if p.hasEnded || isOtherUnscheduledPod {
		return false
	}
	lived := r.writerLivedAt(ended)
	if p.node != ended.node {
		return true
	}
	return slices.ContainsFunc(p.writers(), func(c container) bool { return !lived.Before(c.liveSince) })
}
