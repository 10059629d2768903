package holder

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/election"
)

// This file is for callers that ask about one Pod, and do not have the others at hand.

// matcherOf leaves out whether a Lease has run out, which is not the question here.
func matcherOf(dialects *dialect.Set, leases ...*coordinationv1.Lease) *Matcher {
	return NewMatcher(leases, dialects, time.Time{})
}

// IsHeldBy reports whether a Lease may be held by this very Pod, as far as that can be told without any other Pod.
// It may if its identity names the Pod, or names nobody and was first written after the Pod was made.
func IsHeldBy(lease *coordinationv1.Lease, pod *corev1.Pod, dialects *dialect.Set) bool {
	if IdentityOf(lease) == "" || !IsElection(lease) {
		return false
	}
	m, described := matcherOf(dialects, lease), Describe(pod, pod.Name, inject.Programs(pod, dialects))
	m.Consider(described)
	r := m.records[0]
	return slices.ContainsFunc(r.claims, func(c claim) bool {
		return c.ground == byName ||
			c.ground == byNode && !c.predatesPod && (lease.Namespace == pod.Namespace || r.isNamedFor(described)) ||
			c.ground == byForm && !r.predates(described)
	})
}

// Naming says what of a Pod the identity of a Lease names, and so which other Pods could have written the same.
type Naming int

const (
	// UniqueName is a generated name, which no other Pod of the namespace has had.
	UniqueName Naming = iota
	// ReusableName is a name that an earlier or a later Pod may have, as in a StatefulSet.
	ReusableName
	// Hostname is spec.hostname, or a name that was cut short. Any number of Pods may have it.
	Hostname
	// NodeName is that of the Pod's node.
	NodeName
)

// Tie is what a Lease would say of its holder, if one Pod were the only one.
type Tie struct {
	Holder
	// Naming is of use for OfContainer and OfPod.
	Naming Naming
	// IsNewAtEachStart is set where the identity has a random part, so that no later process takes the record for its own.
	IsNewAtEachStart bool
}

// endsInUUID needs the underscore, since a node's own name may end in a UUID.
var endsInUUID = regexp.MustCompile(`_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// TieTo ties a Lease to one Pod, by names alone. It compares no times, since those of a Lease and of a Pod's creation
// come from different clocks. The neighbors are other Leases that the Pod may hold, which can tell its containers apart.
func TieTo(pod *Pod, lease *coordinationv1.Lease, neighbors []*coordinationv1.Lease, dialects *dialect.Set) Tie {
	ageless := *pod
	ageless.created = time.Time{}
	m := matcherOf(dialects, append([]*coordinationv1.Lease{lease}, neighbors...)...)
	m.Consider(&ageless)
	r, identity := m.records[0], IdentityOf(lease)
	t := Tie{Holder: m.Holders()[0]}
	switch {
	case r.claimsThat(func(c claim) bool { return c.ground == byName }) == nil:
		t.Naming = NodeName
	case !strings.Contains(election.Normal(identity), election.Normal(pod.Name)):
		t.Naming = Hostname
	case !pod.hasUniqueName:
		t.Naming = ReusableName
	}
	t.IsNewAtEachStart = endsInUUID.MatchString(identity) ||
		slices.ContainsFunc(r.forms, func(form election.Form) bool { return form.HasRandomPart() && pod.mayWrite(&form) })
	return t
}

// KeysOf returns keys under which to index a Lease. A Pod that TieTo can tie it to has one of them among its Keys.
func KeysOf(lease *coordinationv1.Lease, dialects *dialect.Set) []string {
	m := matcherOf(dialects, lease)
	keys := slices.Collect(maps.Keys(m.readings))
	if len(m.nameless) > 0 {
		keys = append(keys, namelessKey(lease.Namespace))
	}
	return keys
}

func namelessKey(namespace string) string {
	return namespace + "/"
}

// MaySeeNodeName reports whether a program of the Pod may write the node's name as its own.
func (p *Pod) MaySeeNodeName() bool {
	return p.onHostNetwork || slices.ContainsFunc(p.containers, func(c container) bool { return slices.ContainsFunc(c.Holders, election.Form.NamesNode) })
}

// Keys returns the names by which a Lease may know the Pod.
func (p *Pod) Keys() []string {
	keys := []string{p.Name, p.hostname}
	if p.MaySeeNodeName() {
		short, _, _ := strings.Cut(p.node, ".")
		keys = append(keys, p.node, short)
	}
	for _, c := range p.containers {
		if slices.ContainsFunc(c.Holders, election.Form.NamesNobody) {
			keys = append(keys, namelessKey(p.Namespace))
		}
	}
	for i, key := range keys {
		keys[i] = election.Normal(key)
	}
	slices.Sort(keys)
	return slices.Compact(slices.DeleteFunc(keys, func(key string) bool { return key == "" }))
}
