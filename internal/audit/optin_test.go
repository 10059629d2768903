package audit

import (
	"testing"

	"github.com/leasetune/leasetune/internal/fixture"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/workload"
)

const (
	applyPlan     = "leasetune audit -A -o plan | kubectl apply --server-side -f -"
	byPlan        = "it is not opted in; the plan opts its namespace in"
	orLabel       = "; or opt in every recognized program of its namespace"
	labelCommand  = "kubectl label namespace team --overwrite leasetune.io/inject=enabled"
	inItsManifest = "add the annotation leasetune.io/profile: default to its Pod template, where its manifest is kept"
)

var byHelm = metav1.ObjectMeta{Labels: stringMap{"app.kubernetes.io/managed-by": "Helm"}}

func TestNoCommandAnnotatesAWorkloadThatAToolKeeps(t *testing.T) {
	for name, tc := range map[string]struct {
		meta        metav1.ObjectMeta
		undoesEdits bool
	}{
		"OLM's label":        {meta: metav1.ObjectMeta{Labels: stringMap{"olm.owner": "op.v1"}}, undoesEdits: true},
		"an operator":        {meta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "Cluster"}}}, undoesEdits: true},
		"the add-on manager": {meta: metav1.ObjectMeta{Labels: stringMap{"addonmanager.kubernetes.io/mode": "Reconcile"}}, undoesEdits: true},
		"a Helm release":     {meta: metav1.ObjectMeta{Annotations: stringMap{"meta.helm.sh/release-name": "disks"}}},
		"a rendered chart":   {meta: byHelm},
		"Flux":               {meta: metav1.ObjectMeta{Labels: stringMap{"kustomize.toolkit.fluxcd.io/name": "apps"}}},
		"Argo CD's label":    {meta: metav1.ObjectMeta{Labels: stringMap{"argocd.argoproj.io/instance": "apps"}}},
		"Argo CD's tracker":  {meta: metav1.ObjectMeta{Annotations: stringMap{"argocd.argoproj.io/tracking-id": "id"}}},
	} {
		t.Run(name, func(t *testing.T) {
			rollout := "leasetune rollout -n team deployment/a"
			if tc.undoesEdits {
				rollout += " --evict"
			}
			cluster := fixture.Leading(fixture.App{Meta: tc.meta}, fixture.Lease{})
			fixture.Same(t, &Fix{Kind: FixOptIn, InPlan: true, Message: byPlan, Commands: []string{applyPlan, rollout}}, electionOf(t, cluster, 0).Fix)

			cluster.Others = []runtime.Object{teamWith(stringMap{"leasetune.io/inject": "disabled"})}
			fixture.Same(t, &Fix{Kind: FixOptIn, Message: inItsManifest + "; or label its namespace leasetune.io/inject=enabled"}, electionOf(t, cluster, 0).Fix)
		})
	}
}

func TestTheWayToOptInSuitsTheWorkload(t *testing.T) {
	const orRule = "; or put the rule {programs: [csi-attacher], namespaces: [\"team\"], profile: default} first in the policy's rules.yaml"
	ruledOut := stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: none}"}
	testFixes(t, map[string]fixCase{
		"a Deployment that nothing manages": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}),
			want:    Fix{Kind: FixOptIn, InPlan: true, Message: byPlan, Commands: []string{applyPlan, "leasetune rollout -n team deployment/a"}},
		},
		"a Deployment in an exempt namespace": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}).With(func(f *fixture.Cluster) {
				f.Others = []runtime.Object{teamWith(stringMap{"leasetune.io/inject": "off"})}
			}),
			want: Fix{Kind: FixOptIn, Message: "opt it in", Commands: []string{"kubectl annotate deployment/a -n team leasetune.io/profile=default"}},
		},
		"a DaemonSet that has opted out": {
			cluster: fixture.Leading(fixture.App{Kind: workload.DaemonSet, Profile: "none"}, fixture.Lease{Holder: "a-x2x2b"}),
			want:    Fix{Kind: FixOptIn, Message: "opt it in", Commands: []string{"kubectl annotate daemonset/a -n team --overwrite leasetune.io/profile=default"}},
		},
		"a Deployment that may not be read": {
			cluster: fixture.Leading(fixture.App{Meta: byHelm}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.Forbidden = []string{"deployments"} }),
			want:    Fix{Kind: FixOptIn, InPlan: true, Message: byPlan, Commands: []string{applyPlan, "leasetune rollout -n team deployment/a --evict"}},
		},
		"a static Pod": {
			cluster: fixture.Leading(fixture.App{Kind: workload.StaticPod}, fixture.Lease{Holder: "a"}),
			want:    Fix{Kind: FixOptIn, Message: "it is a static Pod, so write the timers into its file with leasetune render; see " + recipe},
		},
		"a bare Pod": {
			cluster: fixture.Leading(fixture.App{Kind: workload.BarePod}, fixture.Lease{Holder: "a"}),
			want:    Fix{Kind: FixOptIn, Message: "create the Pod again with the annotation leasetune.io/profile: default"},
		},
		"a kind that passes no annotations on": {
			cluster: fixture.Leading(fixture.App{Kind: "CloneSet"}, fixture.Lease{Holder: "a-x2x2b"}),
			want:    Fix{Kind: FixOptIn, InPlan: true, Message: byPlan, Commands: []string{applyPlan, "leasetune rollout -n team cloneset/a --evict"}},
		},
		"a StatefulSet whose name a shell would run": {
			cluster: fixture.Leading(fixture.App{Kind: workload.StatefulSet, Name: "a;$(touch x)", Pods: fixture.Pods{named("p")}}, fixture.Lease{Holder: "p"}),
			want:    Fix{Kind: FixOptIn, InPlan: true, Message: byPlan, Commands: []string{applyPlan, "leasetune rollout -n team"}},
		},
		"a kind that passes no annotations on, and that has opted out": {
			cluster: fixture.Leading(fixture.App{Kind: "CloneSet", Annotations: stringMap{"leasetune.io/profile": "none"}}, fixture.Lease{Holder: "a-x2x2b"}),
			want:    Fix{Kind: FixOptIn, Message: inItsManifest},
		},
		"a chart that has opted out, which no label would override": {
			cluster: fixture.Leading(fixture.App{Meta: byHelm, Annotations: stringMap{"leasetune.io/profile": "none"}}, fixture.Lease{}),
			want:    Fix{Kind: FixOptIn, Message: inItsManifest},
		},
		"a chart that a rule leaves out of a labelled namespace": {
			cluster: fixture.Leading(fixture.App{Meta: byHelm}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.Policy, f.IsLabelled = ruledOut, true }),
			want:    Fix{Kind: FixOptIn, Message: inItsManifest + orRule},
		},
		"a chart that a rule would leave out if its namespace were labelled": {
			cluster: fixture.Leading(fixture.App{Meta: byHelm}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.Policy = ruledOut }),
			want:    Fix{Kind: FixOptIn, Message: inItsManifest + orRule + ", and label its namespace leasetune.io/inject=enabled"},
		},
	})
}
