package holder

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
)

// evidence is the reason why a Pod has a claim on a Lease.
type evidence int

const (
	// byName means that the holder identity contains the Pod's own name or hostname.
	byName evidence = iota
	// byNode means that the identity contains the name of the Pod's node, which other Pods on that node could also
	// write.
	byNode
	// byFormerPod means that the identity contains the name of an earlier Pod of the same workload.
	byFormerPod
	// byFormerReplicaSet means that the identity contains the name of a Pod from an earlier ReplicaSet of the workload.
	byFormerReplicaSet
	// byLeaseName means that the Lease has expired, and that a program in the Pod is known to use a Lease of this name.
	byLeaseName
	// byForm means that the identity names no Pod or node, but has the form that a program in the Pod writes.
	byForm
)

// claim says that a Pod may be the holder of a Lease, and why.
type claim struct {
	pod      *PodFacts
	evidence evidence
	// predatesPod is set if the Lease was written before the Pod was created. The writer was then an earlier Pod on the
	// same node.
	predatesPod bool
	// isByGeneratedName is set if the identity has the name of a Deployment's Pod, with its template's hash.
	isByGeneratedName bool
}

// namesPodOrNode reports whether the identity names the Pod itself or its node, and not only its workload.
func (c claim) namesPodOrNode() bool {
	return c.evidence == byName || c.evidence == byNode
}

// claimedLease is a Lease, with the claims that Pods have on it.
type claimedLease struct {
	*coordinationv1.Lease
	isExpired bool
	claims    []claim
	// forms are the identity forms, from all dialects, that the holder identity matches.
	forms []election.Form
}

// reading is one way to interpret a holder identity as containing the name of a host or a node.
type reading struct {
	lease *claimedLease
	// form is nil for the usual forms, which any program may write.
	form *election.Form
	// isNode is set if the form contains the node's name even when the Pod does not use the host's network.
	isNode bool
	// isPrefix is set if the name is only a prefix of the identity. A prefix proves nothing unless the name is unique.
	isPrefix bool
	// lacksDomain is set if a domain follows the prefix, as when the identity has the full hostname of a node with a
	// short name.
	lacksDomain bool
	// precedesUUID is set if nothing but a dash and a UUID follows the prefix.
	precedesUUID bool
}

// Matcher ties Leases to Pods. It is given every Lease first, and then each Pod in turn. The work for one Pod does not
// grow with the number of held Leases, and the Matcher keeps only the Pods that have a claim.
type Matcher struct {
	leases []*claimedLease
	// elections holds the identity forms and Lease names of all dialects.
	elections election.Known
	// readings is indexed by the name of the host or the node.
	readings map[string][]reading
	// formerPods indexes the Leases by the prefix of the holder's name, which all Pods of one workload share.
	formerPods map[namePrefix][]*claimedLease
	// expired holds the expired Leases, and anonymous holds the Leases whose identity names no Pod or node. Both are
	// indexed by namespace.
	expired, anonymous map[string][]*claimedLease
	// seenTemplates holds the Pod templates whose workload-wide claims have been made. The first Pod of each template
	// makes the claims.
	seenTemplates map[podTemplate]bool
	// claimants lists the workloads that have made the same workload-wide claim.
	claimants map[workloadClaim][]string
	// podsPerName counts the Pods of a namespace that go by one name.
	podsPerName map[types.NamespacedName]int
}

// namePrefix is the start of a holder's name, together with the namespace of the holder's Lease.
type namePrefix struct {
	namespace, text string
	evidence        evidence
}

// podTemplate identifies the Pods of a workload that were created from one template.
type podTemplate struct {
	workload, generateName string
}

// workloadClaim identifies what a workload-wide claim rests on: a prefix of Pod names, or a program that runs in a
// namespace.
type workloadClaim struct {
	namePrefix
	podNamespace string
}

// addClaimant notes that a workload makes a claim, and reports whether the claim should be added to the Leases. Only the
// first two workloads with the same claim count. Two workloads already make a Lease ambiguous, and more would make the
// work grow with the square of the cluster's size.
func (m *Matcher) addClaimant(key workloadClaim, workload string) bool {
	claimants := m.claimants[key]
	if len(claimants) == 2 || slices.Contains(claimants, workload) {
		return false
	}
	m.claimants[key] = append(claimants, workload)
	return true
}

// maxPodsPerName is how many Pods of one namespace may claim Leases under one name. The limit is above the number of Pods on a node.
// That many Pods make a Lease ambiguous already, and more Pods would make the work grow with the square of what a tenant writes.
const maxPodsPerName = 128

// countUnderName counts a Pod that goes by a name, and reports whether the Pod is within the limit of its namespace.
func (m *Matcher) countUnderName(pod *PodFacts, name string) bool {
	key := types.NamespacedName{Namespace: pod.Namespace, Name: name}
	m.podsPerName[key]++
	return m.podsPerName[key] <= maxPodsPerName
}

// readingsFor returns the readings of a name by which a Pod goes.
func (m *Matcher) readingsFor(pod *PodFacts, name string) []reading {
	name = election.Normalize(name)
	if m.readings[name] == nil || !m.countUnderName(pod, name) {
		return nil
	}
	return m.readings[name]
}

// NewMatcher returns a Matcher for the Leases. IsElection must be true for each Lease.
func NewMatcher(leases []*coordinationv1.Lease, dialects *dialect.Set, now time.Time) *Matcher {
	m := &Matcher{
		elections:     dialects.Elections(),
		readings:      map[string][]reading{},
		formerPods:    map[namePrefix][]*claimedLease{},
		expired:       map[string][]*claimedLease{},
		anonymous:     map[string][]*claimedLease{},
		seenTemplates: map[podTemplate]bool{},
		claimants:     map[workloadClaim][]string{},
		podsPerName:   map[types.NamespacedName]int{},
	}
	for _, lease := range leases {
		l := &claimedLease{Lease: lease, isExpired: HasRunOut(lease, now)}
		m.leases = append(m.leases, l)
		m.index(l)
	}
	return m
}

// maxIdentity bounds the work for one Lease. No identity that is made from a hostname is longer.
const maxIdentity = 512

// index adds a Lease to each index under which a Pod may later claim the Lease.
func (m *Matcher) index(l *claimedLease) {
	identity := IdentityOf(l.Lease)
	if len(identity) > maxIdentity {
		identity = ""
	}
	for _, form := range election.Usual {
		if named, ok := form.Match(identity, l.Name); ok {
			m.addReading(named.Host, reading{lease: l})
		}
	}
	for _, form := range m.elections.Forms {
		named, ok := form.Match(identity, l.Name)
		if !ok {
			continue
		}
		l.forms = append(l.forms, form)
		if name := cmp.Or(named.Host, named.Node); name != "" && !form.IsUsual() {
			m.addReading(name, reading{lease: l, form: &form, isNode: named.Node != ""})
		}
	}
	host, _, _ := strings.Cut(identity, "_")
	for i, char := range identity[:min(len(identity), maxHostname+1)] {
		if strings.ContainsRune("-./:@", char) {
			name := election.Normalize(identity[:i])
			prefix := reading{lease: l, isPrefix: true, lacksDomain: char == '.' && !isIPAddress(host), precedesUUID: dashAndUUID.MatchString(identity[i:])}
			m.readings[name] = append(m.readings[name], prefix)
		}
	}
	if l.isExpired {
		m.expired[l.Namespace] = append(m.expired[l.Namespace], l)
	}
	if slices.ContainsFunc(l.forms, election.Form.NamesNobody) {
		m.anonymous[l.Namespace] = append(m.anonymous[l.Namespace], l)
	}
}

const uuidPattern = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	dashAndUUID = regexp.MustCompile(`^-` + uuidPattern + `$`)
	// generatedName takes a Pod's name apart into its generateName, and five random characters or an ordinal.
	generatedName = regexp.MustCompile(`^(.+-|.{58})(?:[a-z0-9]{5}|[0-9]{1,4})$`)
	// replicaSetName removes the pod-template-hash from the generateName of a ReplicaSet's Pods. A hash differs from a
	// word by having a digit, or no vowel.
	replicaSetName = regexp.MustCompile(`^(.+-)(?:[a-z]{0,9}[0-9][a-z0-9]{0,9}|[b-df-hj-np-tv-xz]{5,10})-$`)
)

// maxGenerateName is the length at which the API server cuts a generateName.
const maxGenerateName = 58

// startOfGeneratedName returns the part of a generateName that the API server puts into a name.
func startOfGeneratedName(generateName string) string {
	return generateName[:min(len(generateName), maxGenerateName)]
}

func (m *Matcher) addReading(name string, r reading) {
	m.readings[name] = append(m.readings[name], r)
	generated := generatedName.FindStringSubmatch(name)
	if generated == nil || r.isNode {
		return
	}
	for _, prefix := range prefixesOf(r.lease.Namespace, generated[1], true) {
		m.formerPods[prefix] = append(m.formerPods[prefix], r.lease)
	}
}

// prefixesOf returns the prefixes that a generateName shares with the names of the workload's other Pods.
func prefixesOf(namespace, generateName string, isOwnedByReplicaSet bool) []namePrefix {
	prefixes := []namePrefix{{namespace: namespace, text: startOfGeneratedName(generateName), evidence: byFormerPod}}
	if workload := replicaSetName.FindStringSubmatch(generateName); workload != nil && isOwnedByReplicaSet {
		prefixes = append(prefixes, namePrefix{namespace: namespace, text: workload[1], evidence: byFormerReplicaSet})
	}
	return prefixes
}

// Consider records the claims of a Pod. It reports whether the Pod has any, and so whether a Holder may refer to the
// Pod.
func (m *Matcher) Consider(pod *PodFacts) (hasClaims bool) {
	add := func(l *claimedLease, c claim) {
		hasClaims = true
		c.pod = pod
		if len(l.claims) == 0 || l.claims[len(l.claims)-1] != c {
			l.claims = append(l.claims, c)
		}
	}
	m.claimByName(pod, add)
	m.claimByNode(pod, add)
	key := podTemplate{pod.Workload, pod.generateName}
	if !m.seenTemplates[key] {
		m.seenTemplates[key] = true
		m.claimForWorkload(pod, add)
	}
	return hasClaims
}

func (p *PodFacts) hasTemplateHash() bool {
	return p.isOwnedByReplicaSet && replicaSetName.MatchString(p.generateName)
}

// ownNames returns the Pod's name and hostnames. The name of its node is not among them.
func (p *PodFacts) ownNames() []string {
	names := []string{p.Name}
	if !p.onHostNetwork && p.hostname != p.Name {
		names = append(names, p.hostname)
	}
	if !p.onHostNetwork && p.fullHostname != "" {
		names = append(names, p.fullHostname)
	}
	return names
}

func (m *Matcher) claimByName(pod *PodFacts, add func(*claimedLease, claim)) {
	for _, name := range pod.ownNames() {
		isUnique := pod.hasUniqueName && name == pod.Name
		for _, r := range m.readingsFor(pod, name) {
			isWholeName := !r.isPrefix || r.precedesUUID || (name == pod.fullHostname && r.lacksDomain)
			switch {
			case r.isNode || !pod.mayWrite(r.form):
				// No claim: this reading names a node, or no program in the Pod writes its form.
			case isUnique:
				add(r.lease, claim{evidence: byName, isByGeneratedName: pod.hasTemplateHash()})
			case !isWholeName || !pod.mayUseNamespaceOf(r.lease):
				// No claim: a name that other Pods may share must match in full, and in a namespace that the Pod would use.
			case r.lease.predates(pod):
				add(r.lease, claim{evidence: byFormerPod})
			default:
				add(r.lease, claim{evidence: byName})
			}
		}
	}
}

// claimByNode compares the node's name whole. Either that name or the identity may lack the domain that the other has,
// but two names that merely start alike, such as cp1.east and cp1.west, are different nodes.
func (m *Matcher) claimByNode(pod *PodFacts, add func(*claimedLease, claim)) {
	if !pod.onHostNetwork && !pod.writesForm(election.Form.NamesNode) {
		return
	}
	for _, name := range []string{pod.node, pod.shortNodeName()} {
		for _, r := range m.readingsFor(pod, name) {
			isWholeName := name != "" && (!r.isPrefix || (r.lacksDomain && name == pod.node))
			seesNodeName := pod.onHostNetwork || r.isNode
			if isWholeName && seesNodeName && pod.mayWrite(r.form) {
				add(r.lease, claim{evidence: byNode, predatesPod: r.lease.predates(pod)})
			}
		}
	}
}

// claimForWorkload makes the claims that any Pod of the workload would make.
func (m *Matcher) claimForWorkload(pod *PodFacts, add func(*claimedLease, claim)) {
	for _, namespace := range slices.Compact([]string{pod.Namespace, metav1.NamespaceSystem}) {
		m.claimByFormerPods(pod, namespace, add)
		for _, c := range pod.containers {
			if !c.isRecognized() {
				continue
			}
			program := namePrefix{namespace: namespace, text: c.program, evidence: byLeaseName}
			isAdded := m.addClaimant(workloadClaim{program, pod.Namespace}, pod.Workload)
			if isAdded {
				m.claimByLeaseName(c, namespace, add)
			}
		}
	}
	m.claimByForm(pod, add)
}

func (m *Matcher) claimByFormerPods(pod *PodFacts, namespace string, add func(*claimedLease, claim)) {
	for _, prefix := range prefixesOf(namespace, election.Normalize(pod.generateName), pod.isOwnedByReplicaSet) {
		leases := m.formerPods[prefix]
		if leases == nil {
			continue
		}
		isAdded := m.addClaimant(workloadClaim{prefix, pod.Namespace}, pod.Workload)
		if !isAdded {
			continue
		}
		hasTemplateHash := pod.hasTemplateHash()
		for _, l := range leases {
			add(l, claim{evidence: prefix.evidence, isByGeneratedName: hasTemplateHash})
		}
	}
}

func (m *Matcher) claimByForm(pod *PodFacts, add func(*claimedLease, claim)) {
	if !pod.writesForm(election.Form.NamesNobody) || !m.countUnderName(pod, "") {
		return
	}
	for _, l := range m.anonymous[pod.Namespace] {
		if slices.ContainsFunc(pod.containers, l.identityNamesNoPod) {
			add(l, claim{evidence: byForm})
		}
	}
}

func (m *Matcher) claimByLeaseName(c container, namespace string, add func(*claimedLease, claim)) {
	for _, l := range m.expired[namespace] {
		if l.nameFits(c) {
			add(l, claim{evidence: byLeaseName})
		}
	}
}

// mayWrite reports whether a program in the Pod writes identities of this form. A nil form stands for the usual forms,
// which any Pod may write.
func (p *PodFacts) mayWrite(form *election.Form) bool {
	return form == nil || slices.ContainsFunc(p.containers, func(c container) bool { return c.HasForm(*form) })
}

// writesForm reports whether a program in the Pod has an identity form of its own that fits.
func (p *PodFacts) writesForm(fits func(election.Form) bool) bool {
	return slices.ContainsFunc(p.containers, func(c container) bool { return slices.ContainsFunc(c.Holders, fits) })
}

// mayUseNamespaceOf reports whether the Lease is in a namespace where the Pod's programs would keep a Lease.
func (p *PodFacts) mayUseNamespaceOf(l *claimedLease) bool {
	return l.Namespace == p.Namespace || l.Namespace == metav1.NamespaceSystem
}

// filter returns the items that fit, or nil if none does.
func filter[T any](items []T, fits func(T) bool) (found []T) {
	for _, item := range items {
		if fits(item) {
			found = append(found, item)
		}
	}
	return found
}

// predates reports whether the Lease was written before the Pod existed. A holder with a random part in its identity
// acquires the Lease anew in each Pod, so acquireTime decides. A holder without a random part mistakes its
// predecessor's Lease for its own and only renews it, so renewTime decides.
func (l *claimedLease) predates(pod *PodFacts) bool {
	since := l.Spec.RenewTime
	hasRandomPart := strings.Contains(IdentityOf(l.Lease), "_") || l.identityIsRandomIn(pod)
	if hasRandomPart {
		since = cmp.Or(l.Spec.AcquireTime, since)
	}
	return since != nil && since.Time.Before(pod.created)
}

// identityIsRandomIn reports whether the identity has a form with a random part, which a program in the Pod writes.
func (l *claimedLease) identityIsRandomIn(pod *PodFacts) bool {
	return slices.ContainsFunc(l.forms, func(form election.Form) bool { return form.HasRandomPart() && pod.mayWrite(&form) })
}

// isNewAtEachStartOf reports whether the container is known to run a program whose identity has this form, and is new at each start.
func (l *claimedLease) isNewAtEachStartOf(c container) bool {
	return !c.IsHint && slices.ContainsFunc(l.forms, func(form election.Form) bool {
		// The usual form matches any text after an underscore.
		return form.HasRandomPart() && c.HasForm(form) && (!form.IsUsual() || endsInUUID.MatchString(IdentityOf(l.Lease)))
	})
}

// nameFits reports whether the container's program is known to use a Lease of this name.
func (l *claimedLease) nameFits(c container) bool {
	return c.NamesLease(l.Name)
}

// identityFits reports whether the identity has a form that is particular to the container's program.
func (l *claimedLease) identityFits(c container) bool {
	return slices.ContainsFunc(l.forms, func(form election.Form) bool { return !form.IsUsual() && c.HasForm(form) })
}

// identityNamesNoPod is like identityFits, but counts only the forms that name no Pod or node.
func (l *claimedLease) identityNamesNoPod(c container) bool {
	return slices.ContainsFunc(l.forms, func(form election.Form) bool { return form.NamesNobody() && c.HasForm(form) })
}
