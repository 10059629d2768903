package handover

import (
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/holder"
)

// refusal is why a Lease is left to run out. It is empty where nothing speaks against a release.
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

// record is a Lease, with the other Leases that have the same identity.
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

// isNamed reports whether the record's identity leads to this Pod, and not just to its workload.
func (s suspect) isNamed() bool {
	return s.tie.Certainty == holder.OfContainer || s.tie.Certainty == holder.OfPod
}

// isContainerSure is false where any of the Pod's containers may have written the record.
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

// judge decides whether a record can be that of the suspect's ended process, and of no later one in the same Pod.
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
	if !r.fits(s, ended) || r.mayLiveIn(s, s) {
		return mayBeAnothers
	}
	return ""
}

// rivals returns the other Pods, present or gone, that go by a name in the record's identity, and in which a process
// that still lives can have written it. They may be of any namespace, and run any image.
func (r record) rivals(s suspect, pods []*pod) (rivals []suspect) {
	keys := holder.KeysOf(r.Lease, dialect.Builtin())
	for _, p := range pods {
		if p.UID == s.UID || !slices.ContainsFunc(p.described.Keys(), func(key string) bool { return slices.Contains(keys, key) }) {
			continue
		}
		if rival := r.suspect(p); r.mayLiveIn(rival, s) {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// provenRun returns when the holder ran, if the kubelet has seen it end: the whole Pod, or the one container.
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

// fits reports whether a run can have written the record, which is then by the same clock as the run's own times.
// Under a name that others have had, a record from before the run is one of theirs.
func (r record) fits(s suspect, ended run) bool {
	renewed := r.Spec.RenewTime
	if renewed == nil || !renewed.Time.Before(ended.finished.Add(time.Second)) {
		return false
	}
	return s.tie.Naming == holder.UniqueName || !r.writerLivedAt(s).Before(ended.started)
}

// writerLivedAt returns the earliest time at which the process that last wrote the record is known to have lived.
// A process with an identity of its own acquired the Lease itself. Any other may have taken its predecessor's record
// for its own, and only renewed it. That includes one whose UUID is its Pod's.
func (r record) writerLivedAt(s suspect) time.Time {
	isItsOwn := s.tie.IsNewAtEachStart && !strings.Contains(holder.IdentityOf(r.Lease), string(s.UID))
	if isItsOwn && r.Spec.AcquireTime != nil {
		return r.Spec.AcquireTime.Time
	}
	return r.Spec.RenewTime.Time
}

// mayLiveIn reports whether a process that still lives in a Pod can have written the record. It cannot if it started
// after the writer was known to live. Only a Pod on the ended holder's node has a clock by which to tell.
func (r record) mayLiveIn(p, ended suspect) bool {
	if p.hasEnded || p.node == "" && p.UID != ended.UID {
		return false
	}
	lived := r.writerLivedAt(ended)
	return p.node != ended.node || slices.ContainsFunc(p.writers(), func(c container) bool { return !lived.Before(c.liveSince) })
}
