package dialect

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func probing(path string, periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path}}, PeriodSeconds: periodSeconds, FailureThreshold: failures}
}

func TestWhatAnOutageDoesToAProgram(t *testing.T) {
	own := mustParse(t, `
- {name: my-cilium, images: [mine/cilium/operator], speaks: leader-election}
- {name: my-keda, images: [mine/kedacore/keda], speaks: leader-elect, outage: [{requestTimeout: none, onLoss: idles}]}
`)
	const cilium = "cilium/operator-generic:v1.20.0"
	exec := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"check"}}}, PeriodSeconds: 5}
	for name, tc := range map[string]struct {
		container corev1.Container
		want      string
	}{
		"a CSI sidecar has no timeout":              {corev1.Container{Image: "csi-attacher:v4.8.0"}, "none exits {0s 0}"},
		"a version with controller-runtime's":       {corev1.Container{Image: "kedacore/keda:2.17.0"}, "halfRenewDeadline exits {0s 0}"},
		"an older version is promised no timeout":   {corev1.Container{Image: "kedacore/keda:2.16.1"}, " exits {0s 0}"},
		"nor is a tag that names no version":        {corev1.Container{Image: "kedacore/keda:nightly"}, " exits {0s 0}"},
		"latest is the newest version":              {corev1.Container{Image: "kedacore/keda:latest"}, "halfRenewDeadline exits {0s 0}"},
		"only a known version rejoins":              {corev1.Container{Image: "kyverno/cleanup-controller:nightly"}, "none idles {0s 0}"},
		"istiod rejoins":                            {corev1.Container{Image: "istio/pilot:1.31.0"}, "none rejoins {0s 0}"},
		"an old Kyverno idles":                      {corev1.Container{Image: "kyverno/kyverno:v1.12.3"}, "none idles {0s 0}"},
		"a new Kyverno exits":                       {corev1.Container{Image: "kyverno/kyverno:v1.19.0"}, "none exits {0s 0}"},
		"a probe of the path that asks":             {corev1.Container{Image: cilium, LivenessProbe: probing("/healthz?verbose", 15, 8)}, "halfRenewDeadline exits {15s 8}"},
		"a probe with the API server's defaults":    {corev1.Container{Image: cilium, LivenessProbe: probing("healthz", 0, 0)}, "halfRenewDeadline exits {10s 3}"},
		"a probe whose command may ask":             {corev1.Container{Image: cilium, LivenessProbe: exec}, "halfRenewDeadline exits {5s 3}"},
		"a probe of another path":                   {corev1.Container{Image: cilium, LivenessProbe: probing("/metrics", 10, 3)}, "halfRenewDeadline exits {0s 0}"},
		"a probe of a program that does not ask":    {corev1.Container{Image: "csi-attacher:v4.8.0", LivenessProbe: probing("/healthz", 10, 3)}, "none exits {0s 0}"},
		"a user's dialect keeps the catalog's":      {corev1.Container{Image: "mine/cilium/operator:v1.20.0", LivenessProbe: probing("/healthz", 10, 3)}, "halfRenewDeadline exits {10s 3}"},
		"a user's own facts outrank the catalog's ": {corev1.Container{Image: "mine/kedacore/keda:2.20.0"}, "none idles {0s 0}"},
	} {
		facts := ElectionIn(&tc.container, own.Program(&tc.container))
		if got := fmt.Sprintf("%s %s %v", facts.RequestTimeout, facts.OnLoss, facts.Probe); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestTheFactsOfAnOutageAreChecked(t *testing.T) {
	for outage, want := range map[string]string{
		"[{requestTimeout: half}]": `outage[0].requestTimeout "half" is not known; write "halfRenewDeadline"`,
		"[{onLoss: exit}]":         `outage[0].onLoss "exit" is not known; write "exits"`,
		"[{release: yes}]":         `outage[0].release "yes" is not known; write one of "onCancel", "never"`,
		"[{standby: readRecord}]":  `outage[0].standby "readRecord" is not known; write "readsRecord"`,
		"[{releaseGate: Gate}]":    `outage[0].releaseGate "Gate" is not the name of a feature gate beside release: never`,
		"[{probe: healthz}]":       `outage[0].probe "healthz" is not an HTTP path; write one such as /healthz`,
		"[{onloss: exits}]":        `outage[0]: "onloss" is not a field; write "onLoss"`,
		"[{versions: new}]":        `outage[0].versions "new" is not a range`,
		"{onLoss: exits}":          "write a list, such as [{requestTimeout: none, onLoss: exits}]",
	} {
		if _, problems := Parse("", "- {name: a, speaks: leader-elect, outage: "+outage+"}"); len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%s gives %q, want %q", outage, problems, want)
		}
	}
}

func TestWhatMakesTwoLeadersOfAProgram(t *testing.T) {
	own := mustParse(t, `
- {name: my-scheduler, images: [mine/kube-scheduler], speaks: leader-elect}
- {name: my-mended, images: [mended/kube-scheduler], speaks: leader-elect, outage: [{release: never, standby: readsRecord}]}
- {name: mine, images: [acme/mine], speaks: leader-elect, outage: [{versions: ">=2.0.0", release: never, standby: readsRecord}]}
`)
	const attacher, digest = "csi-attacher:v4.12.0", "@sha256:0000000000000000000000000000000000000000000000000000000000000000"
	gates := func(value string) []string { return []string{"--feature-gates=" + value} }
	for name, tc := range map[string]struct {
		container corev1.Container
		want      string
	}{
		"a CSI sidecar":                          {corev1.Container{Image: attacher}, "never readsRecord"},
		"its gate":                               {corev1.Container{Image: attacher, Args: gates("A=true,ReleaseLeaderElectionOnExit=true")}, "onCancel readsRecord"},
		"every alpha gate":                       {corev1.Container{Image: attacher, Args: gates("AllAlpha=true")}, "onCancel readsRecord"},
		"its gate, turned off":                   {corev1.Container{Image: attacher, Args: gates("ReleaseLeaderElectionOnExit=false")}, "never readsRecord"},
		"its gate, turned off and on":            {corev1.Container{Image: attacher, Args: gates("ReleaseLeaderElectionOnExit=false,ReleaseLeaderElectionOnExit=true")}, "onCancel readsRecord"},
		"another gate":                           {corev1.Container{Image: attacher, Args: gates("Topology=true")}, "never readsRecord"},
		"the last scheduler that counts its own": {corev1.Container{Image: "kube-scheduler:v1.26.15"}, "onCancel countsOwnLease"},
		"the first that reads the record":        {corev1.Container{Image: "kube-scheduler:v1.27.0"}, "onCancel readsRecord"},
		"the newest":                             {corev1.Container{Image: "kube-scheduler"}, "onCancel readsRecord"},
		"a bare digest may be any version":       {corev1.Container{Image: "argo-rollouts" + digest}, "onCancel mayCountOwnLease"},
		"a version that no longer releases":      {corev1.Container{Image: "argo-rollouts:v1.7.0"}, "never readsRecord"},
		"a version outside the entry":            {corev1.Container{Image: "csi-attacher:v3.0.0"}, " countsOwnLease"},
		"a user's dialect keeps the catalog's":   {corev1.Container{Image: "mine/kube-scheduler:v1.25.3"}, "onCancel countsOwnLease"},
		"a user's own facts outrank those":       {corev1.Container{Image: "mended/kube-scheduler:v1.25.3"}, "never readsRecord"},
		"a digest is promised nothing":           {corev1.Container{Image: "acme/mine" + digest}, " "},
	} {
		b := own.Program(&tc.container).BehaviorIn(&tc.container)
		if got := fmt.Sprintf("%s %s", b.Release, b.Standby); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
