// Package policy reads the leasetune-policy ConfigMaps, and resolves a profile's name to its timers.
package policy

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	// ConfigMapName is the name of every policy. Being fixed, it lets RBAC confine the webhook to policies.
	ConfigMapName = "leasetune-policy"
	// DefaultNamespace is where deploy/default looks for the cluster's policy.
	DefaultNamespace = "leasetune-system"
	// DefaultProfile is the profile of keys without a prefix, and of Pods that their namespace opts in.
	DefaultProfile = "default"
	// NoProfile is the name with which a Pod opts out.
	NoProfile = "none"

	maxSize = 64 << 10
)

// Policy is a parsed ConfigMap, valid or not. It never changes, so it is safe for concurrent use.
type Policy struct {
	// source is the ConfigMap's namespace and name.
	source    string
	isCluster bool

	profiles map[string]*profile
	dialects *dialect.Set
	// denyOverrides is set where namespaces' policies are to be ignored.
	denyOverrides bool

	problems []string
	// unreadable and unclearOverrides are those of the problems that reach beyond one profile.
	unreadable, unclearOverrides string
}

// Parse reads a policy. It is the cluster's if it lies in clusterNamespace, and otherwise that of its own namespace.
// A problem spoils only the part of the policy that it is in.
func Parse(cm *corev1.ConfigMap, clusterNamespace string) *Policy {
	p := &Policy{
		source:    cm.Namespace + "/" + cm.Name,
		isCluster: cm.Namespace == clusterNamespace,
		profiles:  map[string]*profile{},
		dialects:  dialect.Builtin(),
	}
	if p.isCluster {
		// These two bear on every namespace, so they are read even from a policy that is too large.
		p.readClusterKeys(cm.Data)
	}
	if size := sizeOf(cm); size > maxSize {
		p.unreadable = fmt.Sprintf("the policy holds %d bytes, and the limit is 64 KiB; remove profiles or dialects", size)
		p.problems = []string{p.unreadable}
		return p
	}
	for _, name := range slices.Sorted(maps.Keys(cm.Data)) {
		p.readKey(parseKey(name), cm.Data[name])
	}
	for _, name := range slices.Sorted(maps.Keys(cm.BinaryData)) {
		p.refuse(parseKey(name), "is under binaryData; save it as UTF-8 text, under data")
	}
	for _, name := range slices.Sorted(maps.Keys(p.profiles)) {
		p.problems = append(p.problems, p.profiles[name].finish()...)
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
			p.problems = append(p.problems, dialectsKey+" "+problem)
		}
	}
	if value, ok := data[overridesKey]; ok {
		switch value = text.Clean(value); value {
		case "allow":
		case "deny":
			p.denyOverrides = true
		default:
			p.refuse(parseKey(overridesKey), text.Quote(value)+" is not a choice; write allow or deny")
		}
	}
}

func (p *Policy) readKey(k key, value string) {
	switch {
	case k.problem != "":
		p.refuse(k, k.problem)
	case k.profile != "":
		p.profile(k.profile).set(k, value)
	case !p.isCluster:
		p.refuse(k, "is for the cluster's policy only, since a namespace chooses nothing but durations; remove it here")
	}
}

// refuse records a problem with a key, against the part of the policy that the key was meant for.
func (p *Policy) refuse(k key, message string) {
	if k.profile != "" {
		p.profile(k.profile).refuse(k, message)
		return
	}
	problem := k.String() + " " + message
	p.problems = append(p.problems, problem)
	if k.field == overridesKey {
		p.unclearOverrides = problem
	}
}

func (p *Policy) profile(name string) *profile {
	if p.profiles[name] == nil {
		p.profiles[name] = &profile{name: name, keys: map[string]key{}, timers: timers.Values{}}
	}
	return p.profiles[name]
}

// Source returns the ConfigMap's namespace and name.
func (p *Policy) Source() string {
	return p.source
}

// Profiles returns the timers of each profile that is valid.
func (p *Policy) Profiles() map[string]timers.Values {
	valid := map[string]timers.Values{}
	for name, profile := range p.profiles {
		if len(profile.problems) == 0 {
			valid[name] = maps.Clone(profile.timers)
		}
	}
	return valid
}

// Problems returns everything that is wrong with the policy. Each is one line: the key, the fault, and what to do.
func (p *Policy) Problems() []string {
	return slices.Clone(p.problems)
}

// Warnings returns what a valid policy's author may not have meant. A namespace's policy is weighed against
// the cluster's, which may be nil.
func (p *Policy) Warnings(cluster *Policy) []string {
	if p.isCluster {
		cluster = p
	} else if cluster != nil && cluster.denyOverrides {
		return []string{fmt.Sprintf("this policy has no effect, since %s has %s: deny; put its profiles there", cluster.source, overridesKey)}
	}
	var mapped []string
	for _, name := range (View{Cluster: cluster}).Dialects().TimerNames() {
		if !name.InTriple() {
			mapped = append(mapped, timerPrefix+string(name))
		}
	}
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(p.profiles)) {
		warnings = append(warnings, p.profiles[name].warnings(mapped)...)
	}
	return warnings
}

// joinAnd writes a short list as prose.
func joinAnd(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
