package inject

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzAnnotations(f *testing.F) {
	f.Add("default", "attacher, manager=leader-elect", "", "")
	f.Add(` "fast" `, "", "leader-election", `{"leasetune.io/containers":"manager"}`)
	f.Add("", "a=b=c,,", "by-env", `{"leasetune.io/profile":"none"}`)
	f.Fuzz(func(t *testing.T, profile, containers, dialect, inherited string) {
		given := annotations{}
		for key, value := range (annotations{ProfileKey: profile, containersKey: containers, dialectKey: dialect, inheritedKey: inherited}) {
			// An annotation comes out of JSON, so it is never anything but UTF-8.
			if value != "" && utf8.ValidString(value) {
				given[key] = value
			}
		}
		pod, plan := admit(t, newPod(given, attacher, manager), Namespace{Policies: testPolicies})
		if status, ok := pod.Annotations[statusKey]; ok && (len(status) > maxStatusSize || !json.Valid([]byte(status))) || !ok && len(plan.Patch) > 0 {
			t.Errorf("the status %q goes with %v", status, plan.Patch)
		}
		if all := strings.Join(plan.Warnings, ""); strings.ContainsFunc(all, unicode.IsControl) {
			t.Errorf("warnings: %q", all)
		}
	})
}
