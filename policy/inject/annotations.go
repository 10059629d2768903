package inject

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

// The keys that other packages read or write. docs/annotations.md explains each key.
const (
	ProfileKey  = keyPrefix + "profile"
	RevisionKey = keyPrefix + "revision"
	// RolloutKey marks a workload whose restart has yet to succeed. Pods do not inherit this annotation.
	RolloutKey = keyPrefix + "rollout"
)

const (
	keyPrefix     = "leasetune.io/"
	containersKey = keyPrefix + "containers"
	dialectKey    = keyPrefix + "dialect"
	inheritedKey  = keyPrefix + "inherited"
	statusKey     = keyPrefix + "status"

	maxContainersSize = 4 << 10
)

var (
	// optInKeys are the annotations that users write to ask for timers.
	optInKeys = []string{ProfileKey, containersKey, dialectKey}
	// inheritableKeys pass from a workload to its Pods.
	inheritableKeys = append([]string{RevisionKey}, optInKeys...)
	knownKeys       = append([]string{inheritedKey, statusKey, RolloutKey}, inheritableKeys...)
)

// OptInKeys returns the annotations with which people ask for timers.
func OptInKeys() []string {
	return slices.Clone(optInKeys)
}

// IsOptedIn reports whether a Pod with these annotations is opted in, given whether its namespace is. A Pod whose
// annotations are invalid is not opted in.
func IsOptedIn(annotations map[string]string, isNamespaceOptedIn bool) bool {
	in, skip := readOptIn(annotations, Namespace{OptedIn: isNamespaceOptedIn})
	return in != nil && skip == nil
}

// ProfilesNamedIn returns the profiles that the annotations of a Pod or a workload name, be they its own or inherited.
func ProfilesNamedIn(annotations map[string]string) (names []string) {
	inherited, _ := withInherited(pick(annotations, []string{inheritedKey}))
	for _, name := range []string{annotations[ProfileKey], inherited[ProfileKey]} {
		if name != "" {
			names = append(names, text.Clean(name))
		}
	}
	return names
}

// optIn is what a Pod asks for.
type optIn struct {
	profile string
	// containers is nil where the Pod names none.
	containers []namedContainer
	dialect    string
	// hasProfile is set where an annotation names the profile, and not the namespace.
	hasProfile bool
	// isByLabelOnly is set where only the namespace asks for timers. Unrecognized containers are then not reported.
	isByLabelOnly bool
}

// namedContainer is one item of leasetune.io/containers.
type namedContainer struct {
	name, dialect string
}

// readOptIn returns nil, and no skip, for a Pod that is not opted in or that opts out.
func readOptIn(annotations map[string]string, ns Namespace) (*optIn, *reason.Skip) {
	if text.Clean(annotations[ProfileKey]) == policy.NoProfile {
		return nil, nil
	}
	values, skip := withInherited(annotations)
	if skip != nil {
		return nil, skip
	}
	profile, hasProfile := values[ProfileKey]
	containers := text.Clean(values[containersKey])
	in := &optIn{profile: text.Clean(profile), hasProfile: hasProfile, dialect: text.Clean(values[dialectKey])}
	switch {
	case in.profile == policy.NoProfile:
		return nil, nil
	case !hasProfile && !ns.OptedIn:
		return nil, nil
	case !hasProfile:
		in.profile = cmp.Or(ns.Profile, policy.DefaultProfile)
		in.isByLabelOnly = containers == "" && in.dialect == ""
		if in.profile == policy.NoProfile && !ns.Policies.HasRules() {
			return nil, nil
		}
	case in.profile == "":
		return nil, reason.Skipf(reason.InvalidAnnotation, "%s is empty; write a profile's name, such as default, or none to opt out", ProfileKey)
	}
	in.containers, skip = parseContainers(containers)
	return in, skip
}

// withInherited returns the annotations that a Pod inherits from its workload, overridden by the Pod's own.
func withInherited(annotations map[string]string) (map[string]string, *reason.Skip) {
	values := map[string]string{}
	var err error
	if inherited, ok := annotations[inheritedKey]; ok {
		err = json.Unmarshal([]byte(inherited), &values)
	}
	// The JSON value null decodes without an error, and sets the map to nil.
	if err != nil || values == nil {
		return nil, reason.Skipf(reason.InvalidAnnotation,
			"%s is not a JSON object of strings; remove it from the Pod template, and annotate the workload", inheritedKey)
	}
	maps.Copy(values, pick(annotations, optInKeys))
	return values, nil
}

func parseContainers(value string) ([]namedContainer, *reason.Skip) {
	if len(value) > maxContainersSize {
		return nil, reason.Skipf(reason.InvalidAnnotation, "%s is over 4 KiB; name fewer containers", containersKey)
	}
	var named []namedContainer
	for item := range strings.SplitSeq(value, ",") {
		item = text.Clean(item)
		if item == "" {
			continue
		}
		name, dialect, hasDialect := strings.Cut(item, "=")
		c := namedContainer{name: text.Clean(name), dialect: text.Clean(dialect)}
		if !isDNSLabel(c.name) || hasDialect && !isDNSLabel(c.dialect) {
			return nil, reason.Skipf(reason.InvalidAnnotation,
				"%s holds %s; write NAME or NAME=DIALECT in lower case, with commas between them", containersKey, text.Quote(item))
		}
		i := slices.IndexFunc(named, func(other namedContainer) bool { return other.name == c.name })
		switch {
		case i < 0:
			named = append(named, c)
		case named[i] != c:
			return nil, reason.Skipf(reason.InvalidAnnotation, "%s names %q twice, in different ways; keep one", containersKey, c.name)
		}
	}
	if named == nil && value != "" {
		return nil, reason.Skipf(reason.InvalidAnnotation, "%s names no container; name one, or remove the annotation", containersKey)
	}
	return named, nil
}

func isDNSLabel(word string) bool {
	return len(validation.IsDNS1123Label(word)) == 0
}

// pick returns a new map of the annotations that have one of the keys.
func pick(annotations map[string]string, keys []string) map[string]string {
	picked := map[string]string{}
	for _, key := range keys {
		if value, ok := annotations[key]; ok {
			picked[key] = value
		}
	}
	return picked
}

// misspeltKeys returns a warning for each unknown annotation that has the prefix leasetune.io/.
func misspeltKeys(annotations map[string]string) []string {
	var warnings []string
	for key := range annotations {
		if strings.HasPrefix(key, keyPrefix) && !slices.Contains(knownKeys, key) {
			warnings = append(warnings, fmt.Sprintf("the annotation %s means nothing to leasetune; %s", text.Quote(key), text.Advise(key, optInKeys)))
		}
	}
	slices.Sort(warnings)
	return warnings
}
