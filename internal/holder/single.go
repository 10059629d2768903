package holder

import (
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
)

// This file serves callers that ask about one Pod, and do not have the other Pods at hand.

// matcherWithoutExpiry returns a Matcher for which no held Lease has expired, since expiry does not matter to this
// file's callers.
func matcherWithoutExpiry(dialects *dialect.Set, leases ...*coordinationv1.Lease) *Matcher {
	return NewMatcher(leases, dialects, time.Time{})
}

// IsHeldBy reports whether a Lease may be held by this very Pod, judging without knowledge of any other Pod. That is so
// if the identity names the Pod. It is also so if the identity names only the Pod's node, or has a form that the Pod
// writes, and the Lease was written after the Pod was created.
func IsHeldBy(lease *coordinationv1.Lease, pod *corev1.Pod, dialects *dialect.Set) bool {
	if IdentityOf(lease) == "" || !IsElection(lease) {
		return false
	}
	m := matcherWithoutExpiry(dialects, lease)
	described := Describe(pod, pod.Name, inject.Programs(pod, dialects))
	m.Consider(described)
	l := m.leases[0]
	return slices.ContainsFunc(l.claims, func(c claim) bool {
		switch c.evidence {
		case byName:
			return true
		case byNode:
			return !c.predatesPod && (lease.Namespace == pod.Namespace || l.isNamedFor(described))
		case byForm:
			return !l.predates(described)
		default:
			return false
		}
	})
}

// Naming says which of a Pod's names a holder identity contains, and so which other Pods could have written the same
// identity.
type Naming int

const (
	// UniqueName is a generated name, which no other Pod of the namespace has had.
	UniqueName Naming = iota
	// ReusableName is a name that an earlier or a later Pod may have, as in a StatefulSet.
	ReusableName
	// Hostname is spec.hostname, or a Pod name that was truncated. Any number of Pods may share it.
	Hostname
	// NodeName is the name of the Pod's node.
	NodeName
)

// PodMatch describes the holder of a Lease under the assumption that one given Pod is the only candidate.
type PodMatch struct {
	Holder
	// Naming is meaningful only for OfContainer and OfPod.
	Naming Naming
	// LooksRandom is set if the identity seems to have a random part. A program may keep such a part across its restarts.
	LooksRandom bool
	// IsNewAtEachStart is set if the dialect of each container that could hold the Lease says that such an identity is new at each
	// start. No later process in the Pod can then mistake the Lease for its own.
	IsNewAtEachStart bool
	// IsOnHostNetwork is set if the Pod may go by its machine's hostname. No object shows that, and it may be the name of any node.
	IsOnHostNetwork bool
	// IsNamedForPod is set if a program in the Pod is known to use a Lease of this name.
	IsNamedForPod bool
	// HasPodsName is set if the identity starts with the Pod's name or hostname, even where that is too little to tie
	// the Lease to the Pod. HasNodesName is set if it has the name of the Pod's node, as a program in the Pod may write it.
	HasPodsName, HasNodesName bool
	// CouldHold maps each container that cannot be ruled out as the holder to the facts of its election.
	CouldHold map[string]election.Facts
}

// endsInUUID matches the random suffix of an identity. The underscore is required, since a node's own name may end in a
// UUID.
var endsInUUID = regexp.MustCompile(`_` + uuidPattern + `$`)

// MatchPod ties a Lease to one Pod, by names alone, so its caller must ask whether the Pod may write the Lease. It ignores the
// Pod's creation time, which comes from a different clock than the Lease's times. The neighbors are other Leases that the Pod may
// hold. The names of CSI sidecars' Leases end in the driver's name, and so show which Lease belongs to the provisioner.
func MatchPod(pod *PodFacts, lease *coordinationv1.Lease, neighbors []*coordinationv1.Lease, dialects *dialect.Set) PodMatch {
	withoutCreationTime := *pod
	withoutCreationTime.created = time.Time{}
	leases, suffix := []*coordinationv1.Lease{lease}, "-"+lease.Name
	for _, neighbor := range neighbors {
		if strings.HasSuffix(neighbor.Name, suffix) {
			leases = append(leases, neighbor)
		}
	}
	m := matcherWithoutExpiry(dialects, leases...)
	m.Consider(&withoutCreationTime)
	l := m.leases[0]
	identity := IdentityOf(lease)
	match := PodMatch{
		Holder: m.Holders(func(*PodFacts, *coordinationv1.Lease) bool { return true })[0], CouldHold: map[string]election.Facts{},
		LooksRandom: endsInUUID.MatchString(identity) || l.identityIsRandomIn(pod), IsOnHostNetwork: pod.onHostNetwork, IsNamedForPod: l.isNamedFor(pod),
	}
	match.IsNewAtEachStart = match.LooksRandom
	for _, c := range pod.couldHold(lease.Name) {
		match.CouldHold[c.name] = c.Facts
		match.IsNewAtEachStart = match.IsNewAtEachStart && l.isNewAtEachStartOf(c)
	}
	match.HasPodsName = slices.ContainsFunc(pod.ownNames(), func(name string) bool {
		return slices.ContainsFunc(m.readings[election.Normalize(name)], func(read reading) bool { return read.lease == l })
	})
	match.HasNodesName = l.hasClaim(byNode)
	switch {
	case !l.hasClaim(byName):
		match.Naming = NodeName
	case !strings.Contains(election.Normalize(identity), election.Normalize(pod.Name)):
		match.Naming = Hostname
	case !pod.hasUniqueName:
		match.Naming = ReusableName
	}
	return match
}

// KeysOf returns the keys under which to index a Lease. If MatchPod can tie the Lease to a Pod, then at least one of these
// keys is among the Pod's Keys.
func KeysOf(lease *coordinationv1.Lease, dialects *dialect.Set) []string {
	m := matcherWithoutExpiry(dialects, lease)
	var keys []string
	for name, readings := range m.readings {
		keys = append(keys, name)
		if slices.ContainsFunc(readings, func(r reading) bool { return !r.isPrefix }) {
			keys = append(keys, wholeNameKey(name))
		}
	}
	if len(m.anonymous) > 0 {
		keys = append(keys, anonymousKey(lease.Namespace))
	}
	return keys
}

// wholeNameKey is the key of a name that is the whole host of an identity, and not just a prefix. A prefix would match
// too many Pods, since the names of many nodes may start alike.
func wholeNameKey(name string) string {
	return name + "$"
}

// anonymousKey is the key of every identity in a namespace that names no Pod or node.
func anonymousKey(namespace string) string {
	return namespace + "/"
}

// HostNetworkKey is among the Keys of every Pod on the host's network. It is not among the keys of any Lease,
// which are in lower case.
const HostNetworkKey = "HostNetwork"

// Keys returns the names by which a holder identity may refer to the Pod.
func (p *PodFacts) Keys() []string {
	keys := p.ownNames()
	maySeeNodeName := p.onHostNetwork || p.hasNodeNameEnv || p.writesForm(election.Form.NamesNode)
	if maySeeNodeName {
		keys = append(keys, p.node)
		if short := p.shortNodeName(); short != "" {
			keys = append(keys, wholeNameKey(short))
		}
	}
	if p.writesForm(election.Form.NamesNobody) {
		keys = append(keys, anonymousKey(p.Namespace))
	}
	for i, key := range keys {
		keys[i] = election.Normalize(key)
	}
	if p.onHostNetwork {
		keys = append(keys, HostNetworkKey)
	}
	slices.Sort(keys)
	return slices.Compact(slices.DeleteFunc(keys, func(key string) bool { return key == "" }))
}
