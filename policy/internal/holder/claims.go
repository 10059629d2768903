package holder

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/election"
)

// ground is why a Pod has a claim on a Lease.
type ground int

const (
	// byName: the identity has the Pod's own name.
	byName ground = iota
	// byNode: the identity has the name of the Pod's node, as it would for other Pods there too.
	byNode
	// byFormerPod: the identity has the name of an earlier Pod of the same workload.
	byFormerPod
	// byFormerReplicaSet is the same, for a Pod that an earlier ReplicaSet of the workload made.
	byFormerReplicaSet
	// byLeaseName: the Lease has run out, and has the name that a program of the Pod gives its own.
	byLeaseName
	// byForm: the identity names nobody, but has the form that a program of the Pod writes.
	byForm
)

type claim struct {
	pod    *Pod
	ground ground
	// predatesPod is set where the record is older than the Pod, so that an earlier one on its node wrote it.
	predatesPod bool
}

// record is a Lease, with the claims on it.
type record struct {
	*coordinationv1.Lease
	hasRunOut bool
	claims    []claim
	// forms are those of the dialects that the identity fits.
	forms []election.Form
}

// reading is one way to read the identity of a record.
type reading struct {
	*record
	// form is nil for one that any program may have.
	form *election.Form
	// isNode is set where the form has the node's name even outside the host's network.
	isNode bool
	// isStart is set where the name is only how the identity starts. That proves nothing unless the name is unique.
	isStart bool
	// lacksDomain is set beside that where a dot follows, as in the full host name of a node with a short name.
	lacksDomain bool
}

// Matcher ties Leases to Pods. It is given every Lease first, and then each Pod in turn. Its work for a Pod does not
// grow with the number of Leases that are held, and it keeps only the Pods that have a claim.
type Matcher struct {
	records []*record
	// elections are those of all dialects.
	elections election.Known
	// readings are found by the host or the node that they name.
	readings map[string][]reading
	// formerPods are found by the start of their holder's name, which the Pods of one workload share.
	formerPods map[namePrefix][]*record
	// runOut has the records that have run out, and nameless those whose identity names nobody. Both are by namespace.
	runOut, nameless map[string][]*record
	// examples has the workloads whose claims as a whole have been made, by the first of their Pods.
	examples map[example]bool
	// alike has workloads that would make the same claims as a whole.
	alike map[likeness][]string
}

// namePrefix is how the name of a holder starts, with the namespace of its Lease.
type namePrefix struct {
	namespace, text string
	ground          ground
}

// example stands for the Pods of a workload that were made from one template.
type example struct {
	workload, generateName string
}

// likeness is what a claim of a whole workload rests on: a namePrefix, or the programs that it runs in a namespace.
type likeness struct {
	namePrefix
	podNamespace string
}

// isWorthClaiming is true for the first two workloads that are alike. Those leave a Lease ambiguous between them,
// and the claims of any more would only make the work grow with the square of the cluster.
func (m *Matcher) isWorthClaiming(l likeness, workload string) bool {
	claimants := m.alike[l]
	if len(claimants) == 2 || slices.Contains(claimants, workload) {
		return false
	}
	m.alike[l] = append(claimants, workload)
	return true
}

// NewMatcher takes Leases for which IsElection holds.
func NewMatcher(leases []*coordinationv1.Lease, dialects *dialect.Set, now time.Time) *Matcher {
	m := &Matcher{
		elections: dialects.Elections(),
		readings:  map[string][]reading{}, formerPods: map[namePrefix][]*record{}, runOut: map[string][]*record{}, nameless: map[string][]*record{},
		examples: map[example]bool{}, alike: map[likeness][]string{},
	}
	for _, lease := range leases {
		r := &record{Lease: lease, hasRunOut: HasRunOut(lease, now)}
		m.records = append(m.records, r)
		m.index(r)
	}
	return m
}

// maxIdentity bounds the work for one Lease. No host's name, with whatever a program adds to it, is longer.
const maxIdentity = 512

func (m *Matcher) index(r *record) {
	identity := IdentityOf(r.Lease)
	if len(identity) > maxIdentity {
		identity = ""
	}
	for _, form := range election.Usual {
		if named, ok := form.Match(identity, r.Name); ok {
			m.addReading(named.Host, reading{record: r})
		}
	}
	for _, form := range m.elections.Forms {
		named, ok := form.Match(identity, r.Name)
		if !ok {
			continue
		}
		r.forms = append(r.forms, form)
		if name := cmp.Or(named.Host, named.Node); name != "" {
			m.addReading(name, reading{record: r, form: &form, isNode: named.Node != ""})
		}
	}
	for i, char := range identity[:min(len(identity), maxHostname+1)] {
		if strings.ContainsRune("-./:@", char) {
			name := election.Normal(identity[:i])
			m.readings[name] = append(m.readings[name], reading{record: r, isStart: true, lacksDomain: char == '.'})
		}
	}
	if r.hasRunOut {
		m.runOut[r.Namespace] = append(m.runOut[r.Namespace], r)
	}
	if slices.ContainsFunc(r.forms, election.Form.NamesNobody) {
		m.nameless[r.Namespace] = append(m.nameless[r.Namespace], r)
	}
}

var (
	// generatedName takes a Pod's name apart into its generateName, and five random characters or an ordinal.
	generatedName = regexp.MustCompile(`^(.+-|.{58})(?:[a-z0-9]{5}|[0-9]{1,4})$`)
	// replicaSetName takes the hash of a template off the generateName of a ReplicaSet's Pods. A hash is no word:
	// it has a digit, or no vowel.
	replicaSetName = regexp.MustCompile(`^(.+-)(?:[a-z]{0,9}[0-9][a-z0-9]{0,9}|[b-df-hj-np-tv-xz]{5,10})-$`)
)

// maxGenerateName is the length at which the API server cuts a generateName.
const maxGenerateName = 58

func (m *Matcher) addReading(name string, r reading) {
	m.readings[name] = append(m.readings[name], r)
	generated := generatedName.FindStringSubmatch(name)
	if generated == nil || r.isNode {
		return
	}
	for _, prefix := range prefixesOf(r.Namespace, generated[1], true) {
		m.formerPods[prefix] = append(m.formerPods[prefix], r.record)
	}
}

// prefixesOf returns what a generateName has in common with those of the same workload's other Pods.
func prefixesOf(namespace, generateName string, ofReplicaSet bool) []namePrefix {
	prefixes := []namePrefix{{namespace, generateName[:min(len(generateName), maxGenerateName)], byFormerPod}}
	if workload := replicaSetName.FindStringSubmatch(generateName); workload != nil && ofReplicaSet {
		prefixes = append(prefixes, namePrefix{namespace, workload[1], byFormerReplicaSet})
	}
	return prefixes
}

// Consider records the claims of a Pod. It reports whether there are any, and so whether a Holder may have this Pod.
func (m *Matcher) Consider(pod *Pod) (hasClaims bool) {
	add := func(r *record, c claim) {
		c.pod, hasClaims = pod, true
		if len(r.claims) == 0 || r.claims[len(r.claims)-1] != c {
			r.claims = append(r.claims, c)
		}
	}
	m.claimByName(pod, add)
	m.claimByNode(pod, add)
	if key := (example{pod.Workload, pod.generateName}); !m.examples[key] {
		m.examples[key] = true
		m.claimForWorkload(pod, add)
	}
	return hasClaims
}

func (m *Matcher) claimByName(pod *Pod, add func(*record, claim)) {
	names := []string{pod.Name}
	if !pod.onHostNetwork && pod.hostname != pod.Name {
		names = append(names, pod.hostname)
	}
	for _, name := range names {
		isUnique := pod.hasUniqueName && name == pod.Name
		for _, r := range m.readings[election.Normal(name)] {
			switch {
			case r.isNode || !pod.mayWrite(r.form):
			case isUnique:
				add(r.record, claim{ground: byName})
			case r.isStart || !pod.isNear(r.record):
			case r.predates(pod):
				add(r.record, claim{ground: byFormerPod})
			default:
				add(r.record, claim{ground: byName})
			}
		}
	}
}

func (m *Matcher) claimByNode(pod *Pod, add func(*record, claim)) {
	// A node's host name may lack the domain that its name has.
	short, _, _ := strings.Cut(pod.node, ".")
	for _, name := range slices.Compact([]string{pod.node, short}) {
		for _, r := range m.readings[election.Normal(name)] {
			if name != "" && (!r.isStart || r.lacksDomain) && (pod.onHostNetwork || r.isNode) && pod.mayWrite(r.form) {
				add(r.record, claim{ground: byNode, predatesPod: r.predates(pod)})
			}
		}
	}
}

// claimForWorkload makes the claims that any Pod of the workload would make.
func (m *Matcher) claimForWorkload(pod *Pod, add func(*record, claim)) {
	for _, namespace := range slices.Compact([]string{pod.Namespace, metav1.NamespaceSystem}) {
		for _, prefix := range prefixesOf(namespace, election.Normal(pod.generateName), pod.ofReplicaSet) {
			if records := m.formerPods[prefix]; records != nil && m.isWorthClaiming(likeness{prefix, pod.Namespace}, pod.Workload) {
				for _, r := range records {
					add(r, claim{ground: prefix.ground})
				}
			}
		}
		for _, c := range pod.containers {
			if c.isRecognized() && m.isWorthClaiming(likeness{namePrefix{namespace, c.program, byLeaseName}, pod.Namespace}, pod.Workload) {
				m.claimByLeaseName(c, namespace, add)
			}
		}
	}
	if slices.ContainsFunc(pod.containers, func(c container) bool { return slices.ContainsFunc(c.Holders, election.Form.NamesNobody) }) {
		for _, r := range m.nameless[pod.Namespace] {
			if slices.ContainsFunc(pod.containers, r.hasNamelessFormOf) {
				add(r, claim{ground: byForm})
			}
		}
	}
}

func (m *Matcher) claimByLeaseName(c container, namespace string, add func(*record, claim)) {
	for _, r := range m.runOut[namespace] {
		if r.hasNameOf(c) {
			add(r, claim{ground: byLeaseName})
		}
	}
}

// mayWrite reports whether a program of the Pod has the form. Any may have nil, which stands for the usual ones.
func (p *Pod) mayWrite(form *election.Form) bool {
	return form == nil || slices.ContainsFunc(p.containers, func(c container) bool { return c.HasForm(*form) })
}

// isNear reports whether the Lease is where the Pod's programs would keep one.
func (p *Pod) isNear(r *record) bool {
	return r.Namespace == p.Namespace || r.Namespace == metav1.NamespaceSystem
}

func (p *Pod) containersThat(fits func(container) bool) (found []container) {
	for _, c := range p.containers {
		if fits(c) {
			found = append(found, c)
		}
	}
	return found
}

// predates reports whether the record was written before the Pod existed. A holder with a random part in its identity
// acquires the Lease anew in each Pod. One without takes its predecessor's record for its own, and only renews it.
func (r *record) predates(pod *Pod) bool {
	since := r.Spec.RenewTime
	hasRandomPart := strings.Contains(IdentityOf(r.Lease), "_") ||
		slices.ContainsFunc(r.forms, func(form election.Form) bool { return form.HasRandomPart() && pod.mayWrite(&form) })
	if hasRandomPart {
		since = cmp.Or(r.Spec.AcquireTime, since)
	}
	return since != nil && since.Time.Before(pod.created)
}

// hasNameOf reports whether the Lease has a name that the container's program gives its own.
func (r *record) hasNameOf(c container) bool {
	return c.NamesLease(r.Name)
}

// hasFormOf reports whether the identity has a form that is particular to the container's program.
func (r *record) hasFormOf(c container) bool {
	return slices.ContainsFunc(r.forms, c.HasForm)
}

func (r *record) hasNamelessFormOf(c container) bool {
	return slices.ContainsFunc(r.forms, func(form election.Form) bool { return form.NamesNobody() && c.HasForm(form) })
}
