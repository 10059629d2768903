package main

import (
	"strings"
	"testing"
)

func deploymentOf(image, metadata string) string {
	return strings.Replace(deployment(metadata), "csi-attacher:v4.10.0", image, 1)
}

func TestRenderInject(t *testing.T) {
	inFolderWith(t, map[string]string{"bad.yaml": policyFile("", "ci.preset: fasst")})
	const at, old = `standard input:6: Deployment "w": `, "csi-attacher:v3.1.0"
	const unsupported = at + `container "main" gets no timers (UnsupportedVersion): ` +
		`"csi-attacher" takes timers in versions >=3.3.0, and this is 3.1.0; upgrade to one of those versions` + "\n"
	controller := deploymentOf("quay.io/jetstack/cert-manager-controller:v1.21.3", "")
	for _, tc := range []struct {
		// second is a document after cert-manager's controller, and is printed as it is.
		name, second, flags, triple, stderr string
		status                              int
	}{
		{name: "an unknown program", second: deploymentOf("quay.io/jetstack/cert-manager-webhook:v1.21.3", "")},
		{name: "an opt-out", second: deployment("annotations: {leasetune.io/profile: none}")},
		{name: "a skip", second: deploymentOf(old, ""), stderr: unsupported},
		{name: "a skip in something annotated", second: deploymentOf(old, optIn), stderr: unsupported, status: 1},
		{name: "a skip in a named container", second: deploymentOf(old, "annotations: {leasetune.io/containers: main}"), stderr: unsupported, status: 1},
		{name: "a skip in a labelled Namespace", stderr: unsupported,
			second: deploymentOf(old, "") + "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: default, labels: {leasetune.io/inject: enabled}}\n"},
		{name: "a program that a goal would harm", second: deploymentOf("csiaddons/k8s-controller:v0.12.0", ""), stderr: at + `container "main" gets no timers (UnsafeTimers): ` +
			`a goal leaves it alone, since a lease of over 15s is unsafe for "csi-addons-controller": only the leader fences a lost node and promotes a replicated volume, ` +
			"so after a crash both wait until the lease has run out; annotate it with the profile none, or accept that harm with a profile that sets all three timers\n"},
		{name: "a workload that cannot be read", second: strings.Replace(deployment(""), "-v=2", "80", 1),
			stderr: at + `spec.template.spec.containers."main".args holds a value of the type number; write text, in quotes` + "\n"},
		{name: "a workload that cannot be read, and opts out", second: strings.Replace(deployment("annotations: {leasetune.io/profile: none}"), "-v=2", "80", 1),
			stderr: at + `spec.template.spec.containers."main".args holds a value of the type number; write text, in quotes` + "\n"},
		{name: "an apiVersion that is gone", second: strings.Replace(deployment(""), "apps/v1", "extensions/v1beta1", 1),
			stderr: at + "no cluster serves this kind with this apiVersion; write apps/v1\n"},
		{name: "--profile names the profile that the label gives", second: deploymentOf("nginx", ""), flags: "--profile fast", triple: "6s/4s/1s"},
		{name: "an invalid policy", second: "kind: Other\n", flags: "--policy bad.yaml", status: 1,
			stderr: `bad.yaml:1: ConfigMap "leasetune-policy": ci.preset "fasst" is not a preset; write "fast"` + "\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if tc.triple == "" {
				tc.triple = "140s/65s/5s"
			}
			want := commandResult{stdout: withTimers(controller, tc.triple) + "---\n" + tc.second, stderr: tc.stderr, status: tc.status}
			want.check(t, controller+"---\n"+tc.second, strings.Fields("render --inject "+tc.flags)...)
		})
	}

	for in, want := range map[string]string{controller: "UnknownProfile", "kind: Other\n": `--profile: no profile is named "fasst"`} {
		if got := runWith(strings.NewReader(in), "render", "--inject", "--profile", "fasst"); got.status != 1 || !strings.Contains(got.stderr, want) {
			t.Errorf("with a misspelt profile: %v", got)
		}
	}
	commandResult{
		stdout: "kind: Other\n",
		stderr: "the input holds no program that leasetune recognizes and that has not opted out, so nothing changes; see leasetune dialects\n",
	}.check(t, "kind: Other\n", "render", "--inject")
}

func TestInjectSaysThatAProgramsTimersAreFixed(t *testing.T) {
	in := deploymentOf("quay.io/kuberay/operator:v1.4.2", "")
	commandResult{
		stdout: in,
		stderr: `standard input:1: Deployment "w": container "main" gets no timers (NotConfigurable): "kuberay": its timers are fixed at 15s/10s/2s, ` +
			"with no setting; if your build has one, describe it in dialects.yaml\n",
	}.check(t, in, "render", "--inject")
}

func TestRenderSaysWhatTheTimersBuyAndSucceeds(t *testing.T) {
	in := deploymentOf("datadog/operator:1.20.0", "")
	commandResult{
		stdout: strings.Replace(in, "-v=2", `-v=2, "--leader-election-lease-duration=85s"`, 1),
		stderr: `standard input:1: Deployment "w": container "main": it survives an outage of 21.25s, which is 38.75s short of the goal, ` +
			"because a takeover would take over 180s; to meet the goal, give it a profile with failover: 504s\n",
	}.check(t, in, "render", "-f", "-", "--profile", "default")
}

func TestRenderLeavesAProgramThatRejoinsAloneAndSucceeds(t *testing.T) {
	in := deploymentOf("registry.k8s.io/ingress-nginx/controller:v1.13.0", "")
	commandResult{
		stdout: in,
		stderr: `standard input:1: Deployment "w": container "main" gets no timers (Rejoins): it rejoins its election after an outage, ` +
			"so longer timers would only slow a takeover; to set its timers all the same, give it a profile of three timers\n",
	}.check(t, in, "render", "-f", "-", "--profile", "default")
}
