package render

import (
	"strings"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/text"
)

const (
	ownAnnotations = "/metadata/annotations"
	ownLabels      = "/metadata/labels"
)

// setting is a key of leasetune's, wherever in an object it is written.
type setting struct {
	// place is the JSON pointer of the mapping that has the key. A value that is not text, such as true, is "?".
	place, key, value string
}

// mayHoldOptIn saves decoding an object that has no key of leasetune's. It looks for no slash, since JSON may escape one.
func mayHoldOptIn(object *manifest.Object) bool {
	return object.Mentions("leasetune.io")
}

// settingsOf finds the keys at any depth of an object.
func settingsOf(object *manifest.Object, keys ...string) (found []setting) {
	if !mayHoldOptIn(object) {
		return nil
	}
	for _, key := range keys {
		for _, mapping := range object.PartsWith(key) {
			value, err := manifest.Decode[string](mapping, "/"+strings.ReplaceAll(key, "/", "~1"))
			if err != nil {
				value = "?"
			}
			found = append(found, setting{place: mapping.Part, key: key, value: text.Clean(value)})
		}
	}
	return found
}

// isMetadata reports whether the setting is among labels or annotations, such as a chart's podAnnotations.
// A selector or a schema may have the same keys, but they are no opt-in there.
func (s setting) isMetadata() bool {
	return strings.HasSuffix(strings.ToLower(s.place), "annotations") || strings.HasSuffix(s.place, ownLabels)
}

// wouldOptNamespaceIn reports whether the setting would opt Pods in, if it were a label of their Namespace.
func (s setting) wouldOptNamespaceIn() bool {
	return s.isMetadata() && policy.LabelOf(map[string]string{s.key: s.value}) == policy.Enabled
}
