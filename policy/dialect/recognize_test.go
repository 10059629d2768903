package dialect

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/reason"
)

func mustParse(t *testing.T, file string) *Set {
	t.Helper()
	s, problems := Parse("origin", file)
	if problems != nil {
		t.Fatalf("problems: %q", problems)
	}
	return s
}

// recognize returns the name of the container's dialect, or the reason for its skip, or "" where the set has neither.
func recognize(s *Set, image string, args ...string) string {
	switch d, skip := s.ByImage(&corev1.Container{Image: image, Args: args}); {
	case skip != nil:
		return string(skip.Reason)
	case d != nil:
		return d.Name()
	}
	return ""
}

const programs = `
- {name: fork, images: [acme/csi-attacher], speaks: leader-elect, versions: ">=9"}
- {name: hosted, images: [docker.io/acme/hosted], speaks: leader-elect}
- {name: agent, images: [acme/multi], binaries: [multi], subcommand: agent, speaks: leader-elect}
- {name: hub, images: [acme/multi], binaries: [multi], subcommand: hub start, speaks: leader-election}
- {name: gaps, images: [acme/gaps], versions: "1.15.5 - 1.15 || >=1.17.1", requireVersion: true, speaks: leader-elect}
- {name: renamed, images: [acme/gaps], versions: "0.3.x", speaks: leader-election, requireVersion: true}
- {name: short, images: [lookalike], speaks: leader-elect}
- {name: long, images: [other/lookalike], notConfigurable: "its timers are in its config file; set them there"}
`

func TestByImage(t *testing.T) {
	s := mustParse(t, programs)
	for _, tc := range []struct {
		image string
		args  []string
		want  string
	}{
		{image: "acme/csi-attacher:v9.0.0", want: "fork"},
		{image: "acme/csi-attacher:v4.0.0", want: "UnsupportedVersion"},
		{image: "vendor/csi-attacher:v4.0.0", want: "csi-attacher"},
		{image: "acme/hosted", want: "hosted"},
		{image: "quay.io/acme/hosted", want: ""},
		{image: "acme/multi", args: []string{"/multi", "agent"}, want: "agent"},
		{image: "acme/multi", args: []string{"hub", "start"}, want: "hub"},
		{image: "acme/multi", args: []string{"/multi", "webhook"}, want: ""},
		{image: "acme/gaps:1.15.4", want: "UnsupportedVersion"},
		{image: "acme/gaps:1.15.9", want: "gaps"},
		{image: "acme/gaps:1.17.0", want: "UnsupportedVersion"},
		{image: "acme/gaps:v2.0.0-rc.1", want: "gaps"},
		{image: "acme/gaps:v1.17.1-rc.1", want: "UnsupportedVersion"},
		{image: "acme/gaps:v0.3.9", want: "renamed"},
		{image: "acme/gaps:main", want: "UnknownVersion"},
		{image: "csi-attacher:latest", want: "csi-attacher"},
		{image: "csi-attacher:main", want: "csi-attacher"},
		{image: "csi-attacher", want: "csi-attacher"},
		{image: "csi-attacher:canary", want: "UnknownVersion"},
		{image: "csi-attacher:canary", args: []string{"--leader-election-lease-duration=15s"}, want: "UnknownVersion"},
		{
			image: "csi-attacher:canary", want: "csi-attacher",
			args: []string{"--leader-election-lease-duration=15s", "--leader-election-renew-deadline=10s", "--leader-election-retry-period=5s"},
		},
		{image: "kedacore/keda:nightly", want: "keda-operator"},
		{image: "cert-manager-controller:nightly", want: "cert-manager-controller"},
		{image: "acme/snapshot-controller:latest", want: "UnknownVersion"},
		{image: "", want: ""},
		{image: "Not An Image/csi-attacher", want: ""},
		{image: "acme/lookalike", want: "short"},
		{image: "mirror.example/other/lookalike", want: "NotConfigurable"},
	} {
		if got := recognize(s, tc.image, tc.args...); got != tc.want {
			t.Errorf("%s %q: got %q, want %q", tc.image, tc.args, got, tc.want)
		}
	}
}

func TestSkipsSayWhatToDo(t *testing.T) {
	s := mustParse(t, programs)
	byImage := func(image string) *reason.Skip {
		_, skip := s.ByImage(&corev1.Container{Image: image})
		return skip
	}
	named := func(name string) *reason.Skip {
		_, skip := s.Named(name)
		return skip
	}
	for want, got := range map[reason.Skip]*reason.Skip{
		{
			Reason: reason.UnsupportedVersion, Message: `"csi-resizer" takes timers in versions >=1.3.0, and this is 1.2.0; upgrade to one of those versions`,
		}: byImage("csi-resizer:v1.2.0"),
		{
			Reason: reason.UnknownVersion, Message: `"gaps" takes timers only in versions >=1.15.5 <=1.15 || >=1.17.1 || 0.3.x, ` +
				"and the image's tag names no version; use a tag that does, such as v1.2.3 before any digest",
		}: byImage("acme/gaps"),
		{Reason: reason.NotConfigurable, Message: `"long": its timers are in its config file; set them there`}: byImage("other/lookalike"),
		{Reason: reason.UnknownDialect, Message: `no dialect is named "leaderelect"; write "leader-elect"`}:    named("leaderelect"),
		{
			Reason: reason.UnknownDialect, Message: `no dialect is named "nothing-alike"; write one of "leader-elect", "leader-election", ` +
				`"coordinated-leadership", or add it to dialects.yaml in the cluster's policy`,
		}: named("nothing-alike"),
	} {
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

// A broken entry may have been written to correct the catalog, so the catalog must not answer in its place.
func TestBrokenDialectsSpoilOnlyWhatTheyMention(t *testing.T) {
	for name, file := range map[string]string{
		"a bad field": "- {name: fork, images: [acme/csi-attacher], speaks: leader-elect, parser: yacc}",
		"a bad key":   "- {name: fork, image: acme/csi-attacher, speaks: leader-elect}",
		"a bad type":  "- {name: fork, images: acme/csi-attacher, speaks: leader-elect}",
		"a tag":       "- {name: fork, images: ['acme/csi-attacher:v4'], speaks: leader-elect}",
		"capitals":    "- {name: fork, images: [Acme/CSI-Attacher], speaks: leader-elect}",
		"no name":     "- {title: fork, images: [acme/csi-attacher], speaks: leader-elect}",
		"an alias":    "- {name: fork, source: &image acme/csi-attacher, images: [*image], parser: yacc}",
		"a merge":     "- {<<: {name: fork, images: [acme/csi-attacher]}, parser: yacc}",
		"a repeat":    "- {name: fork, images: [acme/csi-attacher], name: fork}",
		"bad YAML":    "- {name: fork, images: [acme/csi-attacher, speaks: leader-elect",
	} {
		t.Run(name, func(t *testing.T) {
			s, problems := Parse("origin", file)
			if _, skip := s.Named("fork"); skip == nil || skip.Reason != reason.InvalidPolicy || skip.Message != "origin "+problems[0] {
				t.Errorf("by name: got %v", skip)
			}
			if got := recognize(s, "acme/csi-attacher:v4.0.0"); got != "InvalidPolicy" {
				t.Errorf("by image: got %q", got)
			}
			if got := recognize(s, "mirror.example:5000/acme/csi-attacher:v4.0.0"); got != "InvalidPolicy" {
				t.Errorf("on a mirror: got %q", got)
			}
			if got := recognize(s, "sig-storage/csi-attacher:v4.0.0"); got != "csi-attacher" {
				t.Errorf("an image with only the same last segment: got %q", got)
			}
			if got := recognize(s, "acme/csi-resizer:v1.9.0"); got != "csi-resizer" {
				t.Errorf("another image: got %q", got)
			}
			if _, skip := s.Named("leader-elect"); skip != nil {
				t.Errorf("a generic dialect: got %v", skip)
			}
		})
	}
}

func TestTheOtherFieldsOfABrokenEntrySpoilNothing(t *testing.T) {
	s, _ := Parse("origin", `
- {name: contour, images: [acme/operator, "registry.example:5000/acme/gate:descheduler"], binaries: [operator, csi-attacher],
   source: kedacore/keda, subcomand: csi-resizer, speaks: leader-elect, parser: yacc}`)
	for image, want := range map[string]string{
		"acme/operator": "InvalidPolicy", "registry.example:5000/acme/gate": "InvalidPolicy",
		"strimzi/operator": "strimzi-cluster-operator", "csi-attacher": "csi-attacher", "csi-resizer": "csi-resizer",
		"kedacore/keda": "keda-operator", "contour": "contour", "descheduler": "descheduler",
	} {
		if got := recognize(s, image); got != want {
			t.Errorf("%s: got %q, want %q", image, got, want)
		}
	}
	if _, skip := s.Named("csi-attacher"); skip != nil {
		t.Errorf("a binary's name spoils the dialect of that name: %v", skip)
	}
}

func TestTheHostOfABrokenEntryIsNoImage(t *testing.T) {
	s, _ := Parse("file", "- {name: a, images: ['csi-attacher:5000/acme/operator'], speaks: leader-elect, parser: yacc}")
	if got := recognize(s, "csi-attacher:v4.0.0"); got != "csi-attacher" {
		t.Errorf("got %s", got)
	}
	if got := recognize(s, "csi-attacher:5000/acme/operator:v1"); got != "InvalidPolicy" {
		t.Errorf("its own image gives %s", got)
	}
}
