package inject

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
)

func TestStatusFormat(t *testing.T) {
	ns := Namespace{Policies: clusterPolicy(map[string]string{"preset": "fast"})}
	const images = `"images":{"attacher":"registry.k8s.io/sig-storage/csi-attacher:v4.10.0","resizer":"csi-resizer:v1.0.0"}}`
	for profile, want := range map[string]string{
		"default": `{"profile":"default","source":"system/leasetune-policy","containers":[` +
			`{"name":"attacher","dialect":"leader-election","timers":{"leaseDuration":"6s","renewDeadline":"4s","retryPeriod":"1s"},` +
			`"own":{"leaseDuration":"15s","renewDeadline":"10s","retryPeriod":"5s"}},` +
			`{"name":"resizer","reason":"UnsupportedVersion","message":"\"csi-resizer\" takes timers in versions >=1.3.0, and this is 1.0.0; upgrade to one of those versions"}],` + images,
		"fasst": `{"profile":"fasst","reason":"UnknownProfile",` +
			`"message":"no profile is named \"fasst\"; add it to the leasetune-policy ConfigMap, or write \"fast\"",` + images,
	} {
		patched, _ := admit(t, newPod(annotations{ProfileKey: profile}, attacher, withImage(resizer, "csi-resizer:v1.0.0")), ns)
		if got := patched.Annotations[statusKey]; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestALongStatusKeepsItsSkips(t *testing.T) {
	pod := newPod(annotations{ProfileKey: "default"})
	for i := range 99 {
		c := attacher
		c.Name = fmt.Sprint("attacher-", i)
		pod.Spec.Containers = append(pod.Spec.Containers, c)
	}
	pod.Spec.Containers = append(pod.Spec.Containers, withImage(resizer, "csi-resizer:v1.0.0"))

	patched, _ := admit(t, pod, Namespace{})
	value := patched.Annotations[statusKey]
	var s struct {
		Containers []struct{ Reason string }
		Images     map[string]string
		Omitted    int
	}
	if err := json.Unmarshal([]byte(value), &s); err != nil {
		t.Fatal(err)
	}
	if len(value) > 4096 || len(value) < 3900 || len(s.Containers)+s.Omitted != 100 || s.Containers[len(s.Containers)-1].Reason != "UnsupportedVersion" {
		t.Errorf("%d bytes: %s", len(value), value)
	}
	if s.Images["resizer"] != "csi-resizer:v1.0.0" {
		t.Errorf("the skipped container's image is not recorded: %v", s.Images)
	}
	if got := strings.Join(patched.Spec.Containers[98].Args, " "); got != "--v=2 "+electionFlags {
		t.Errorf("a container that the status omits has %s", got)
	}
}

func TestStatusIsLeftOutWhereItWouldMakeThePodInvalid(t *testing.T) {
	small, _ := admit(t, newPod(annotations{ProfileKey: "default"}, attacher), Namespace{})
	room := apivalidation.TotalAnnotationSizeLimitB - len(ProfileKey+"default"+statusKey+small.Annotations[statusKey]+"big")

	for size, wantStatus := range map[int]bool{room: true, room + 1: false} {
		pod := newPod(annotations{ProfileKey: "default", statusKey: "old", "big": strings.Repeat("x", size)}, attacher)
		patched, plan := admit(t, pod, Namespace{})
		if err := apivalidation.ValidateAnnotationsSize(patched.Annotations); err != nil {
			t.Error(err)
		}
		if _, hasStatus := patched.Annotations[statusKey]; hasStatus != wantStatus || (len(plan.Warnings) == 0) != wantStatus {
			t.Errorf("with %d bytes: has a status: %v; warnings: %q", size, hasStatus, plan.Warnings)
		}
		if got := strings.Join(patched.Spec.Containers[0].Args, " "); got != "--v=2 "+electionFlags {
			t.Errorf("with %d bytes: args are %s", size, got)
		}
	}
}
