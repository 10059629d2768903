package inject

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
)

func TestCommandLines(t *testing.T) {
	// Lines are "command | args", and NEW stands for the three flags.
	for line, want := range map[string]string{
		"| --leader-elect true": "| NEW --leader-elect true",
		"| run --v=2 -- extra":  "| run --v=2 NEW -- extra",
		"tini -- /ctl |":        "tini -- /ctl NEW |",
		"/ctl --leader-elect |": "/ctl --leader-elect NEW |",
		"/ctl -leader-elect-lease-duration 20s | --leader-elect-retry-period=3s": "/ctl --leader-elect-lease-duration=75s | " +
			"--leader-elect-retry-period=5s --leader-elect-renew-deadline=65s",
		"| --allow=a --allow=b --bind=$(POD_IP):80 --note=$$(X)": "| --allow=a --allow=b --bind=$(POD_IP):80 --note=$$(X) NEW",
	} {
		command, args, _ := strings.Cut(line, "|")
		c := withLine(manager, strings.Fields(command), strings.Fields(args)...)
		patched, _ := admit(t, newPod(annotations{ProfileKey: "default", dialectKey: "leader-elect"}, c), threeTimers)
		c = patched.Spec.Containers[0]
		if got := strings.Join(slices.Concat(c.Command, []string{"|"}, c.Args), " "); got != strings.Replace(want, "NEW", electFlags, 1) {
			t.Errorf("%s\ngot  %s\nwant %s", line, got, want)
		}
	}
}

func TestEnvironment(t *testing.T) {
	type env = []corev1.EnvVar
	lease, renew := corev1.EnvVar{Name: "LEASE", Value: "75s"}, corev1.EnvVar{Name: "RENEW", Value: "65s"}
	other := corev1.EnvVar{Name: "OTHER", Value: "$(LEASE)"}
	fromField := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}
	for name, tc := range map[string]struct{ before, want env }{
		"no env":                 {before: nil, want: env{lease, renew}},
		"only other variables":   {before: env{other}, want: env{other, lease, renew}},
		"a timer with valueFrom": {before: env{{Name: "LEASE", ValueFrom: fromField}, other}, want: env{lease, other, renew}},
		"repeated timers":        {before: env{{Name: "RENEW"}, {Name: "LEASE"}, other, lease, {Name: "RENEW", Value: "1s"}}, want: env{renew, lease, other}},
	} {
		c := corev1.Container{Name: "c", Image: "acme/by-env", Env: tc.before}
		patched, _ := admit(t, newPod(nil, c), Namespace{Policies: testPolicies, OptedIn: true})
		c.Env = tc.want
		if diff := cmp.Diff(c, patched.Spec.Containers[0]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestARestoredPodGetsCurrentValuesAndNothingMore(t *testing.T) {
	old := strings.Fields(strings.Replace(electionFlags, "=75s", "=99s", 1))
	pod := newPod(annotations{ProfileKey: "default", statusKey: `{"profile":"old"}`}, proxy, withLine(attacher, nil, old...))
	want := []jsonpatch.Operation{
		{Operation: "replace", Path: "/spec/containers/1/args/0", Value: "--leader-election-lease-duration=75s"},
		{Operation: "add", Path: "/metadata/annotations/leasetune.io~1status", Value: `{"profile":"default","source":"system/leasetune-policy","containers":[` +
			`{"name":"attacher","dialect":"leader-election","timers":{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"},` +
			`"own":{"leaseDuration":"99s","renewDeadline":"65s","retryPeriod":"5s"}}],` +
			`"images":{"attacher":"registry.k8s.io/sig-storage/csi-attacher:v4.10.0","mesh-proxy":"mesh/proxy:1"}}`},
	}
	if _, plan := admit(t, pod, threeTimers); !cmp.Equal(want, plan.Patch) {
		t.Errorf("(-want +got):\n%s", cmp.Diff(want, plan.Patch))
	}

	pod.Annotations[ProfileKey] = "none"
	want = []jsonpatch.Operation{{Operation: "remove", Path: "/metadata/annotations/leasetune.io~1status"}}
	if _, plan := admit(t, pod, threeTimers); !cmp.Equal(want, plan.Patch) {
		t.Errorf("opted out (-want +got):\n%s", cmp.Diff(want, plan.Patch))
	}
}

func TestAContainerWithEndlessRepeatsIsSkipped(t *testing.T) {
	repeating := withLine(attacher, nil, slices.Repeat([]string{"--leader-election-retry-period=1s"}, 1001)...)
	plan := PlanPod(newPod(annotations{ProfileKey: "default"}, repeating), threeTimers)
	const want = `container "attacher" gets no timers (InvalidTimers): it repeats its timers so often that setting them takes over 1000 edits; remove the repeats`
	if len(plan.Patch) != 1 || !slices.Equal(plan.Warnings, []string{want}) {
		t.Errorf("got %d operations, and %q", len(plan.Patch), plan.Warnings)
	}
}
