// Package policy reads the leasetune-policy ConfigMaps, and resolves a profile's name to its goal or its timers.
package policy

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/text"
)

const (
	// ConfigMapName is the name of every policy. A fixed name lets RBAC confine the webhook to policies.
	ConfigMapName = "leasetune-policy"
	// DefaultNamespace is where deploy/default looks for the cluster's policy.
	DefaultNamespace = "leasetune-system"
	// DefaultProfile is the profile of keys without a prefix, and of Pods that their namespace opts in.
	DefaultProfile = "default"
	// NoProfile is the name with which a Pod opts out.
	NoProfile = "none"
	// RulesKey is the key of the cluster's policy that holds its rules.
	RulesKey = "rules.yaml"
	// PageSize is how many policies to list at a time. A ConfigMap that is full of short keys takes megabytes between
	// being decoded and being parsed, so the usual pages of 500 could exceed a Pod's memory limit.
	PageSize = 10

	maxSize = 64 << 10
)

// CatalogKey is an annotation with which the dry run of a policy asks the webhook for the digest of its catalog.
// The answer is a warning that starts with this key.
const CatalogKey = "leasetune.io/catalog"

// Policy is a parsed ConfigMap, valid or not. It never changes, so it is safe for concurrent use.
//
// Profiles are stored as they were written, and a profile's few keys are parsed each time the profile is requested.
// That way a policy takes about its own size in memory, whatever its shape.
type Policy struct {
	// source is the ConfigMap's namespace and name.
	source    string
	isCluster bool

	// items holds every key except the cluster-wide keys of the cluster's policy, which are in clusterData.
	items       packed
	clusterData map[string]string
	dialects    *dialect.Set
	rules       []rule
	// namespaces are the names that the policy opts in, in which * stands for any text.
	namespaces []string
	// denyOverrides is set where namespaces' policies are to be ignored.
	denyOverrides bool

	// clusterProblems are the problems in the values of dialects.yaml, namespaces, namespaceOverrides and rules.yaml.
	clusterProblems []string
	// sizeProblem is set if the policy is too large. None of its profiles can then be used.
	sizeProblem string
	// overridesProblem is set if namespaceOverrides is invalid. No profile of a namespace's policy can then be used.
	overridesProblem string
	// rulesProblem is set if rules.yaml is invalid. No rule can then be used.
	rulesProblem string
}

// Parse reads a policy. A ConfigMap in clusterNamespace is the cluster's policy, and any other is the policy of its own
// namespace. A problem invalidates only the part of the policy that contains it.
func Parse(cm *corev1.ConfigMap, clusterNamespace string) *Policy {
	p := &Policy{source: cm.Namespace + "/" + cm.Name, isCluster: cm.Namespace == clusterNamespace, dialects: dialect.Builtin()}
	if p.isCluster {
		// dialects.yaml, namespaces and namespaceOverrides affect every namespace, so they are read even from a policy that
		// is too large.
		p.readClusterKeys(cm.Data)
		p.clusterData = map[string]string{}
	}
	if size := sizeOf(cm); size > maxSize {
		p.sizeProblem = fmt.Sprintf("the policy holds %d bytes, and the limit is 64 KiB; remove profiles or dialects", size)
		p.clusterProblems = nil
		if _, hasRules := cm.Data[RulesKey]; hasRules {
			p.rulesProblem = p.sizeProblem
		}
		return p
	}
	items := make([]item, 0, len(cm.Data)+len(cm.BinaryData))
	for _, name := range slices.Sorted(maps.Keys(cm.Data)) {
		if p.isCluster && slices.Contains(clusterKeys, name) {
			p.clusterData[name] = cm.Data[name]
		} else {
			items = append(items, item{key: name, value: cm.Data[name]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cm.BinaryData)) {
		items = append(items, item{key: name, isBinary: true})
	}
	p.items = pack(items)
	if p.isCluster {
		p.findMisplacedKeys(items)
	}
	if file, ok := cm.Data[RulesKey]; ok && p.isCluster {
		p.readRules(file)
	}
	return p
}

// SameData reports whether two ConfigMaps hold the same policy, whatever their metadata.
func SameData(a, b *corev1.ConfigMap) bool {
	return maps.Equal(a.Data, b.Data) && maps.EqualFunc(a.BinaryData, b.BinaryData, bytes.Equal)
}

func sizeOf(cm *corev1.ConfigMap) int {
	size := 0
	for name, value := range cm.Data {
		size += len(name) + len(value)
	}
	for name, value := range cm.BinaryData {
		size += len(name) + len(value)
	}
	return size
}

func (p *Policy) readClusterKeys(data map[string]string) {
	if file, ok := data[dialectsKey]; ok {
		var problems []string
		p.dialects, problems = dialect.Parse(p.source+": "+dialectsKey, file)
		for _, problem := range problems {
			p.clusterProblems = append(p.clusterProblems, dialectsKey+" "+problem)
		}
	}
	p.readNamespaces(data[NamespacesKey])
	if value, ok := data[overridesKey]; ok {
		value = text.Clean(value)
		switch value {
		case "allow":
		case "deny":
			p.denyOverrides = true
		default:
			p.overridesProblem = overridesKey + " " + text.Quote(value) + " is not a choice; write allow or deny"
			p.clusterProblems = append(p.clusterProblems, p.overridesProblem)
		}
	}
}

// findMisplacedKeys looks for a namespaceOverrides or a rules.yaml that is misspelt, or is under binaryData.
func (p *Policy) findMisplacedKeys(items []item) {
	for _, it := range items {
		k := p.keyOf(it)
		switch {
		case k.profile == "" && k.field == overridesKey:
			p.overridesProblem = k.String() + " " + k.problem
		case k.field == RulesKey:
			p.rulesProblem = k.String() + " " + k.problem
		}
	}
}

// keyOf parses an item's key. Valid cluster-wide keys are not kept as items, so a key that belongs to no profile is
// always returned with a problem.
func (p *Policy) keyOf(it item) key {
	k := parseKey(it.key)
	switch {
	case it.isBinary:
		k.problem = "is under binaryData; save it as UTF-8 text, under data"
	case k.profile == "" && k.problem == "":
		k.problem = "is for the cluster's policy only, since a namespace chooses nothing but durations; remove it here"
	}
	return k
}

// profile reads a profile, up to its first problem. It returns nil if the policy has no key of that profile.
func (p *Policy) profile(name string) *profile {
	found := newProfile(name)
	for it := range p.items.group(name) {
		if k := p.keyOf(it); k.profile == name {
			found.set(k, it.value)
		}
		if len(found.problems) > 0 {
			return found
		}
	}
	if len(found.keys) == 0 {
		return nil
	}
	found.finish()
	return found
}

// profiles yields each profile, in the order of their names.
func (p *Policy) profiles() iter.Seq[*profile] {
	return func(yield func(*profile) bool) {
		for name := range p.items.names() {
			if found := p.profile(name); found != nil && !yield(found) {
				return
			}
		}
	}
}

// profileNames returns the names of the profiles, without reading their values.
func (p *Policy) profileNames() (names []string) {
	for name := range p.items.names() {
		for it := range p.items.group(name) {
			if p.keyOf(it).profile == name {
				names = append(names, name)
				break
			}
		}
	}
	return names
}

// Source returns the ConfigMap's namespace and name.
func (p *Policy) Source() string {
	return p.source
}

// Data returns a copy of the ConfigMap's data. It is complete only if the policy has no problems.
func (p *Policy) Data() map[string]string {
	data := map[string]string{}
	maps.Copy(data, p.clusterData)
	for name := range p.items.names() {
		for it := range p.items.group(name) {
			data[it.key] = it.value
		}
	}
	return data
}

// Profiles returns each profile that is valid.
func (p *Policy) Profiles() map[string]Profile {
	valid := map[string]Profile{}
	for found := range p.profiles() {
		if len(found.problems) == 0 {
			valid[found.name] = found.resolved(p.source)
		}
	}
	return valid
}
