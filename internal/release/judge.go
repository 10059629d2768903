package release

import (
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
)

// Refusal is the reason why a Lease is left to expire. It is empty if no rule forbids a release.
type Refusal string

// docs/handover.md explains each refusal. The values are label values of a metric, and must not change.
const (
	notOptedIn              Refusal = "NotOptedIn"
	notAnOrdinaryElection   Refusal = "NotAnOrdinaryElection"
	holderUnknown           Refusal = "HolderUnknown"
	noProofOfEnd            Refusal = "NoProofOfEnd"
	anotherContainerMayHold Refusal = "AnotherContainerMayHold"
	invalidPolicy           Refusal = "InvalidPolicy"
	releaseWouldNotHelp     Refusal = "ReleaseWouldNotHelp"
	writerMayBeAlive        Refusal = "RecordMayBeAnothers"
	notSeenRenewed          Refusal = "NotSeenRenewed"
	writtenAfterEnd         Refusal = "WrittenAfterEnd"
	// Judge also returns PodMayNotUpdate until the caller has filled in MayWrite, and NotSeenSilent until the caller has
	// filled in Silence.
	PodMayNotUpdate Refusal = "PodMayNotUpdate"
	NotSeenSilent   Refusal = "NotSeenSilent"
)

// longestPeriod is twice the retry period of the slowest preset. It bounds the requests that one termination can cause.
const longestPeriod = 2 * time.Minute

// Refusals returns every refusal, in the order of the rules.
func Refusals() []Refusal {
	return []Refusal{
		notOptedIn, notAnOrdinaryElection, holderUnknown, noProofOfEnd, anotherContainerMayHold, invalidPolicy, releaseWouldNotHelp,
		writerMayBeAlive, notSeenRenewed, writtenAfterEnd, PodMayNotUpdate, NotSeenSilent,
	}
}

// Case asks whether a Lease may be released because of the termination of one Pod, or of a container in it.
type Case struct {
	Lease *coordinationv1.Lease
	// Neighbors are the Leases with the same namespace and holder identity, such as the Leases of a Pod's CSI sidecars.
	Neighbors []*coordinationv1.Lease
	Renewals  Renewals
	// Silence is how long the Lease has gone without a write since the termination was reported, while the API server
	// was seen to admit writes to it.
	Silence time.Duration

	Pod       *PodState
	IsOptedIn bool
	// Others must include every Pod, existing or deleted, that has one of the KeysOfRivals and existed when the Lease
	// was written. It may include Pod too.
	Others []*PodState
	// MayWrite says whether a ServiceAccount may update or patch the Lease. A missing answer never allows a release.
	MayWrite map[types.NamespacedName]bool

	Dialects *dialect.Set
}

// Judge returns the first rule that forbids the release, or "" if the Lease may be released.
func Judge(c Case) Refusal {
	w := c.asWriter(c.Pod)
	couldHold := slices.Collect(maps.Values(w.match.CouldHold))
	switch {
	case !c.IsOptedIn:
		return notOptedIn
	case !holder.IsElection(c.Lease) || holder.IsCoordinated(c.Lease) || w.match.IsNoElection:
		return notAnOrdinaryElection
	case !w.isNamed() || len(couldHold) == 0:
		return holderUnknown
	case !w.hasProofOfEnd():
		return noProofOfEnd
	case !w.HasEnded && (len(couldHold) > 1 || w.mayRunInitOrEphemeral):
		// Silence would prove nothing. A live holder is silent too while it is stalled, and leads until its deadline.
		return anotherContainerMayHold
	case slices.ContainsFunc(couldHold, func(f election.Facts) bool { return f.IsInDoubt }):
		return invalidPolicy
	case slices.ContainsFunc(couldHold, gainsNothingByRelease):
		return releaseWouldNotHelp
	case !c.mayBeWrittenBy(w) || c.writerMayBeAliveIn(w, w):
		return writerMayBeAlive
	case c.Renewals.Period() == 0 || c.Renewals.Period() > min(holder.DurationOf(c.Lease), longestPeriod):
		return notSeenRenewed
	case c.isWrittenAfterEndOf(w):
		return writtenAfterEnd
	case slices.ContainsFunc(c.rivalsOf(w), c.mayCompete):
		return writerMayBeAlive
	case !c.MayWrite[w.serviceAccount]:
		return PodMayNotUpdate
	case c.Silence < c.NeededSilence():
		return NotSeenSilent
	}
	return ""
}

// gainsNothingByRelease reports whether a standby of the program would not take a released Lease at its next try.
//
// The comments on election.Elector say why a release does not help three of the electors. With a double lock, whose second
// object still names the old holder, client-go starts its wait again. With kubert or kube-lease-manager, both the standby and
// the restarted leader could lead after a release. So could a program that works on without its Lease.
func gainsNothingByRelease(f election.Facts) bool {
	takesReleasedLease := f.Elector == "" || f.Elector == election.ClientGo || f.Elector == election.Fabric8
	return !takesReleasedLease || f.OnLoss == election.Continues || (f.Lock != "" && f.Lock != election.Leases)
}

// Concerns reports whether the Pod resembles the Lease's holder enough for a refusal to be worth reporting.
func (c Case) Concerns() bool {
	match := c.asWriter(c.Pod).match
	isTied := match.Certainty != holder.OfNothing && !match.IsGone
	return isTied || (match.HasPodsName && c.Lease.Namespace == c.Pod.Namespace)
}

// NeededSilence returns the least Silence that allows a release.
func (c Case) NeededSilence() time.Duration {
	return election.Silence(c.Renewals.Period())
}

// Naming says which of the Pod's names the holder identity has, and so where Others are to be found.
func (c Case) Naming() holder.Naming {
	return c.asWriter(c.Pod).match.Naming
}

// KeysOfRivals returns the keys by which to find Others.
func (c Case) KeysOfRivals() []string {
	return c.keysOfRivals(c.asWriter(c.Pod))
}

// ServiceAccounts returns the ServiceAccounts for which MayWrite needs an answer.
func (c Case) ServiceAccounts() (accounts []types.NamespacedName) {
	w := c.asWriter(c.Pod)
	for _, p := range append(c.rivalsOf(w), w) {
		if p.serviceAccount.Name != "" && !slices.Contains(accounts, p.serviceAccount) {
			accounts = append(accounts, p.serviceAccount)
		}
	}
	return accounts
}
