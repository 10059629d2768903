package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	surviveKey   = "survive"
	failoverKey  = "failover"
	presetKey    = "preset"
	timerPrefix  = "timer."
	dialectsKey  = "dialects.yaml"
	overridesKey = "namespaceOverrides"
)

var (
	profileKeys   = []string{surviveKey, failoverKey, presetKey, string(timers.LeaseDuration), string(timers.RenewDeadline), string(timers.RetryPeriod)}
	clusterKeys   = []string{dialectsKey, overridesKey, NamespacesKey, RulesKey}
	reservedNames = []string{NoProfile, "timer", "dialects"}
)

// key is a parsed key of the ConfigMap. A misspelt key gets the profile and the field that its author most likely meant.
// The typo then invalidates only that profile, and the field is not also reported as missing.
type key struct {
	written string
	// profile is empty for a key of the whole cluster.
	profile string
	field   string
	problem string
}

// String returns the key as it was written, in quotes if it is not a valid ConfigMap key.
func (k key) String() string {
	if len(validation.IsConfigMapKey(k.written)) > 0 {
		return text.Quote(k.written)
	}
	return k.written
}

// splitKey splits a key such as "ci.preset" into its profile ("ci"), its prefix as written ("ci.") and its field. A key
// without a profile prefix belongs to the default profile.
func splitKey(written string) (profile, prefix, field string) {
	head, rest, dotted := strings.Cut(written, ".")
	if !dotted || strings.EqualFold(head, "timer") {
		return DefaultProfile, "", written
	}
	return cmp.Or(strings.ToLower(head), DefaultProfile), written[:len(head)+1], rest
}

func parseKey(written string) key {
	if slices.Contains(clusterKeys, written) {
		return key{written: written, field: written}
	}
	profile, prefix, field := splitKey(written)
	field, problem := checkField(prefix, field)
	if problem != "" {
		if nearest, ok := text.Nearest(written, clusterKeys); ok {
			return key{written: written, field: nearest, problem: "is not a policy key; write " + nearest}
		}
	}
	k := key{written: written, profile: profile, field: field, problem: problem}
	if prefix == "" {
		return k
	}
	head := strings.TrimSuffix(prefix, ".")
	switch {
	case len(validation.IsDNS1123Label(head)) > 0:
		k.problem = fmt.Sprintf("names the profile %s, which is not a DNS label; write up to 63 lower-case letters, digits and dashes",
			text.Quote(head))
	case slices.Contains(reservedNames, head):
		k.problem = fmt.Sprintf("names the profile %q, which is reserved; choose another name", head)
	}
	return k
}

// checkField returns the field that the author most likely meant, and what is wrong with the field as written.
func checkField(prefix, field string) (meant, problem string) {
	if name, ok := strings.CutPrefix(field, timerPrefix); ok {
		if err := timers.Name(name).Validate(); err != nil {
			return field, "has a bad name: " + err.Error()
		}
		if timers.Name(name).InTriple() {
			return name, "is a leader-election timer; write " + prefix + name
		}
		return field, ""
	}
	switch {
	case slices.Contains(profileKeys, field):
		return field, ""
	case slices.Contains(clusterKeys, field):
		return field, "is for the whole cluster, not for one profile; write " + field
	}
	choices := profileKeys
	if _, name, ok := strings.Cut(field, "."); ok && timers.Name(name).Validate() == nil {
		choices = append(slices.Clone(choices), timerPrefix+name)
	}
	if nearest, ok := text.Nearest(field, choices); ok {
		return nearest, "is not a policy key; write " + prefix + nearest
	}
	return field, "is not a policy key; write " + strings.Join(profileKeys, ", ") + " or timer.NAME, with or without a profile before it"
}
