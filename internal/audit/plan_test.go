package audit

import (
	"cmp"
	"maps"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

func teamWith(labels stringMap) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", Labels: labels}}
}

func planOf(t *testing.T, f fixture.Cluster, form PlanForm, outage time.Duration) (*Report, Plan) {
	t.Helper()
	report := New(f.Snapshot(t, snapshot.ForPlan()), Outage{Length: outage, Hangs: f.Hangs})
	plan, err := report.Plan(form)
	if err != nil {
		t.Fatal(err)
	}
	return report, plan
}

// planned is what a plan says.
type planned struct {
	Data      stringMap
	Survivors int
}

// plannedFor expects one ConfigMap, and no obstacle.
func plannedFor(t *testing.T, f fixture.Cluster, outage time.Duration) planned {
	t.Helper()
	report, plan := planOf(t, f, AsManifest, outage)
	var object corev1.ConfigMap
	if err := yaml.UnmarshalStrict([]byte(plan.Text), &object); err != nil || object.Kind != "ConfigMap" || strings.Contains(plan.Text, "\n---\n") || plan.Obstacles != nil {
		t.Fatalf("%v: %+v", err, plan)
	}
	return planned{Data: object.Data, Survivors: report.Summary.SurviveWithPlan}
}

// together returns a cluster in which each app holds the Lease at its index, and is named after that.
func together(apps []fixture.App, leases ...fixture.Lease) fixture.Cluster {
	for i := range apps {
		apps[i].Name = string(rune('a' + i))
		leases[i].Holder = apps[i].Name + "-5d8f7b6c4-x2x2b"
	}
	return fixture.Cluster{Apps: apps, Leases: leases}
}

// merged returns a policy with the keys of all the parts.
func merged(parts ...stringMap) stringMap {
	data := stringMap{}
	for _, part := range parts {
		maps.Copy(data, part)
	}
	return data
}

func under(policy stringMap) func(*fixture.Cluster) {
	return func(f *fixture.Cluster) { f.Policy = policy }
}

func inTeam(f *fixture.Cluster) { f.Namespace = "team" }

var twoKeys = stringMap{"survive": "60s", "namespaces": "*"}

func TestThePlan(t *testing.T) {
	kyverno := func(version string) fixture.App {
		return fixture.App{Containers: fixture.Running("kyverno/kyverno:" + version)}
	}
	kyvernos := fixture.Lease{Name: "kyverno", Seconds: 12}
	plain := fixture.Leading(fixture.App{}, fixture.Lease{})
	withLongNeighbor := together([]fixture.App{withTimers("acme/operator", "137s/107s/26s"), {}}, fixture.Lease{Name: "lock", Seconds: 137}, fixture.Lease{})
	usersKeys := stringMap{"ci.preset": "fast", "namespaces.preset": "fast", "namespaceOverrides": "deny", "rules.yaml": "  - {programs: [kube-vip], profile: none} # Mine."}
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		outage  time.Duration
		want    planned
	}{
		"two keys are enough":                              {cluster: plain, want: planned{twoKeys, 1}},
		"nothing is at risk, and later charts are covered": {cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}), want: planned{twoKeys, 1}},
		"a program that derives its timers":                {cluster: fixture.Leading(kyverno("v1.19.0"), kyvernos), want: planned{twoKeys, 1}},
		"a program that long timers harm":                  {cluster: together([]fixture.App{kyverno("v1.18.2"), {}}, kyvernos, fixture.Lease{}), want: planned{twoKeys, 1}},
		"a neighbor with long timers":                      {cluster: withLongNeighbor, want: planned{twoKeys, 2}},
		"three stored timers become a starting point, and shorten no neighbor": {
			cluster: withLongNeighbor.With(fixture.WithThreeTimers), want: planned{merged(fixture.ThreeTimers, twoKeys), 2},
		},
		"nor does the plan of a user who may not list Deployments": {
			cluster: withLongNeighbor.With(fixture.WithThreeTimers).With(func(f *fixture.Cluster) { f.Forbidden = []string{"deployments"} }),
			outage:  100 * time.Second, want: planned{merged(fixture.ThreeTimers, twoKeys, stringMap{"survive": "100s"}), 2},
		},
		"a dark path needs the time of a dial on top, with or without a request timeout": {
			cluster: together([]fixture.App{{Containers: fixture.Running("kedacore/keda:2.20.2")}, {}}, fixture.Lease{Name: "operator.keda.sh"}, fixture.Lease{}).With(fixture.Hanging),
			outage:  90 * time.Second, want: planned{merged(twoKeys, stringMap{"survive": "120s"}), 2},
		},
		"the user's keys stay":        {cluster: plain.With(under(usersKeys)), outage: 2 * time.Minute, want: planned{merged(usersKeys, twoKeys, stringMap{"survive": "120s"}), 1}},
		"so does the user's spelling": {cluster: plain.With(under(stringMap{"default.survive": "2m"})), want: planned{stringMap{"default.survive": "2m", "namespaces": "*"}, 1}},
		"the last plan counts":        {cluster: plain.With(under(stringMap{"survive": "90s"})), outage: 30 * time.Second, want: planned{merged(twoKeys, stringMap{"survive": "30s"}), 1}},
		"one namespace":               {cluster: plain.With(inTeam), want: planned{merged(twoKeys, stringMap{"namespaces": "team"}), 1}},
		"one more namespace":          {cluster: plain.With(inTeam).With(under(stringMap{"namespaces": "a\nb-*\n"})), want: planned{merged(twoKeys, stringMap{"namespaces": "a, b-*, team"}), 1}},
		"one that is listed already":  {cluster: plain.With(inTeam).With(under(twoKeys)), want: planned{twoKeys, 1}},
		"the user's rule is obeyed": {
			cluster: plain.With(under(stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: fast}\n"})),
			want:    planned{Data: merged(twoKeys, stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: fast}\n"})},
		},
		"so is an annotation": {cluster: fixture.Leading(fixture.App{Profile: "none"}, fixture.Lease{}), want: planned{Data: twoKeys}},
		"so is a label that exempts": {cluster: plain.With(func(f *fixture.Cluster) {
			f.Others = []runtime.Object{teamWith(stringMap{"leasetune.io/inject": "off"})}
		}), want: planned{Data: twoKeys}},
		"no policy reaches a static Pod": {cluster: fixture.Leading(fixture.App{Kind: workload.StaticPod}, fixture.Lease{Holder: "a"}), want: planned{Data: twoKeys}},
		"timers do not mend a probe":     {cluster: fixture.Leading(cilium(3), fixture.Lease{Name: "cilium-operator-resource-lock"}), want: planned{Data: twoKeys}},
		"timers from a policy that was reverted are kept": {
			cluster: fixture.Leading(fixture.App{Running: fixture.Flags("75s/65s/5s"), IsAdmitted: true}, fixture.Lease{Seconds: 75}), want: planned{twoKeys, 1},
		},
		"without the component, labels do the work and the key is left out": {
			cluster: plain.With(fixture.Installed(fixture.DefaultInstall)).With(func(f *fixture.Cluster) { f.IsLabelled = true }), want: planned{stringMap{"survive": "60s"}, 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := plannedFor(t, tc.cluster, tc.outage)
			fixture.Same(t, tc.want, first)
			fixture.Same(t, first, plannedFor(t, tc.cluster.With(under(first.Data)), tc.outage))
		})
	}
}

func TestThePlanRemovesWhatAnEarlierPlanGenerated(t *testing.T) {
	rule := func(program, profile string) string {
		return "- namespaces: [\"other\", \"team\"]\n  programs:\n    - " + program + "\n    - csi-resizer\n  profile: " + profile + "\n"
	}
	const marker, mine = generatedMarker + "\n", "- {programs: [descheduler], profile: openshift}\n"
	longer, none := rule("csi-attacher", "lease-90s"), rule("kube-vip", "none")
	profile := stringMap{"lease-90s.leaseDuration": "90s", "lease-90s.renewDeadline": "80s", "lease-90s.retryPeriod": "5s"}
	ownedByAnother := metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{
		Manager: "kubectl-edit", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1", FieldsType: "FieldsV1",
		FieldsV1: metav1.NewFieldsV1(`{"f:data":{"f:rules.yaml":{},"f:lease-90s.retryPeriod":{}}}`),
	}}}
	for name, tc := range map[string]struct {
		rules, want  string
		change       func(*fixture.Cluster)
		keepsProfile bool
	}{
		"only generated rules":                    {rules: marker + longer + rule("keda-operator", "lease-90s")},
		"the user's rules above":                  {rules: mine + "---\n" + marker + longer, want: mine},
		"a rule with none":                        {rules: marker + none + longer, want: marker + none},
		"the user's rule and comment below":       {rules: marker + longer + "# Mine.\n" + mine + longer, want: marker + "# Mine.\n" + mine},
		"saved on Windows, with no last line end": {rules: strings.ReplaceAll(mine+"---\n"+marker+strings.TrimSpace(longer), "\n", "\r\n"), want: strings.ReplaceAll(mine, "\n", "\r\n")},
		"the same text above the marker":          {rules: longer + "---\n" + marker + longer, want: longer, keepsProfile: true},
		"a generated rule that the user has edited": {
			rules: marker + longer + "  selector: {matchLabels: {a: b}}\n", want: marker + longer + "  selector: {matchLabels: {a: b}}\n", keepsProfile: true,
		},
		"the same, after a comment": {
			rules: marker + longer + "# Mine.\n  selector: {matchLabels: {a: b}}\n", want: marker + longer + "# Mine.\n  selector: {matchLabels: {a: b}}\n", keepsProfile: true,
		},
		"a profile that no generated rule names": {rules: mine, want: mine, keepsProfile: true},
		"a workload names the profile": {rules: marker + longer, keepsProfile: true, change: func(f *fixture.Cluster) {
			f.Apps = append(f.Apps, fixture.App{Name: "b", Profile: "lease-90s", Pods: fixture.Pods{}})
		}},
		"a Pod names the profile": {rules: marker + longer, keepsProfile: true, change: func(f *fixture.Cluster) {
			f.Apps = append(f.Apps, fixture.App{Name: "b", Kind: workload.BarePod, Profile: "lease-90s"})
		}},
		"other namespaces may name it":     {rules: marker + strings.Replace(longer, `"other", `, "", 1), keepsProfile: true, change: inTeam},
		"other namespaces keep their rule": {rules: marker + longer + none, want: marker + strings.Replace(longer, `, "team"`, "", 1) + none, keepsProfile: true, change: inTeam},
		"unread workloads may name it":     {rules: marker + longer, keepsProfile: true, change: func(f *fixture.Cluster) { f.Forbidden = []string{"daemonsets"} }},
		"an apply could not remove it":     {rules: marker + longer, keepsProfile: true, change: func(f *fixture.Cluster) { f.PolicyMeta = ownedByAnother }},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.Leading(fixture.App{}, fixture.Lease{}).With(under(merged(profile, stringMap{"rules.yaml": tc.rules})))
			if tc.change != nil {
				tc.change(&f)
			}
			data := plannedFor(t, f, 0).Data
			rules, hasRules := data["rules.yaml"]
			fixture.Same(t, tc.want, rules)
			fixture.Same(t, tc.want != "" || f.PolicyMeta.ManagedFields != nil, hasRules)
			fixture.Same(t, tc.keepsProfile, data["lease-90s.leaseDuration"] != "")
		})
	}
}

func TestThePlanWarnsOfALeaderThatLosesItsRule(t *testing.T) {
	f := fixture.Leading(fixture.App{Containers: fixture.Running("datadog/operator:1.20.0"), Running: []string{"--leader-election-lease-duration=240s"}}, fixture.Lease{Name: "datadog-operator-lock", Seconds: 240})
	f.Apps[0].Annotations = stringMap{"leasetune.io/status": `{"containers":[{"name":"operator","dialect":"datadog-operator",` +
		`"timers":{"leaseDuration":"240s","renewDeadline":"120s","retryPeriod":"60s"}}]}`}
	f.Policy = stringMap{
		"lease-240s.leaseDuration": "240s", "lease-240s.renewDeadline": "230s", "lease-240s.retryPeriod": "5s",
		"rules.yaml": generatedMarker + "\n- namespaces: [\"team\"]\n  programs:\n    - datadog-operator\n  profile: lease-240s\n",
	}
	_, plan := planOf(t, f, AsManifest, 0)
	const want = `After the plan and a rollout, team deployment/a would no longer survive: the profile "default" is too short for it, ` +
		"and under survive-60s-failover-504s a takeover can take 504s; add that profile, and opt it in"
	const removes = "The plan removes the rules that an earlier plan generated for lease-240s, so their programs get the goal of 60s. "
	if len(plan.Warnings) != 2 || !strings.HasPrefix(plan.Warnings[0].Message, removes) || plan.Warnings[1].Message != want || len(plan.Warnings[1].Commands) != 2 {
		t.Errorf("got %+v", plan.Warnings)
	}
}

func TestThePlanAsValues(t *testing.T) {
	f := fixture.Leading(fixture.App{}, fixture.Lease{}).With(under(stringMap{
		"ci.preset": "fast", "lease-90s.preset": "openshift",
		"rules.yaml": generatedMarker + "\n- namespaces: [\"team\"]\n  programs:\n    - csi-attacher\n  profile: lease-90s\n",
	})).With(fixture.Installed(fixture.DefaultInstall))
	f.PolicyMeta.Annotations = stringMap{"meta.helm.sh/release-name": "leasetune"}
	_, plan := planOf(t, f, AsValues, 0)
	fixture.Same(t, "policy:\n  ci.preset: fast\n  lease-90s.preset: null\n  namespaces: '*'\n  rules.yaml: \"\"\n  survive: 60s\n", plan.Text)
	fixture.Same(t, nil, plan.Obstacles)
}

func TestWhatStandsInAPlansWay(t *testing.T) {
	plain := fixture.Leading(fixture.App{}, fixture.Lease{})
	tracked := func(policy, namespace metav1.ObjectMeta) fixture.Cluster {
		namespace.Name = "team"
		return plain.With(func(f *fixture.Cluster) {
			f.Policy, f.PolicyMeta, f.Others = stringMap{}, policy, []runtime.Object{&corev1.Namespace{ObjectMeta: namespace}}
		})
	}
	labelled := func(pairs ...string) metav1.ObjectMeta {
		meta := metav1.ObjectMeta{}
		for _, pair := range pairs {
			key, value, _ := strings.Cut(pair, "=")
			metav1.SetMetaDataLabel(&meta, key, value)
		}
		return meta
	}
	annotated := func(annotations stringMap) metav1.ObjectMeta { return metav1.ObjectMeta{Annotations: annotations} }
	const (
		flux, applySet, argo = "kustomize.toolkit.fluxcd.io/name=infra", "applyset.kubernetes.io/part-of=set", "argocd.argoproj.io/tracking-id"
		labelTeam            = "kubectl label namespace team --overwrite leasetune.io/inject="
		protectFromFlux      = "kubectl annotate --overwrite --field-manager=flux-client-side-apply namespace team kustomize.toolkit.fluxcd.io/prune=disabled"
		protectFromArgo      = "kubectl annotate --overwrite namespace team "
	)
	exempt := func(f *fixture.Cluster) {
		f.Others = []runtime.Object{teamWith(stringMap{"leasetune.io/inject": "disabled"})}
	}
	patchedWith := func(image string) fixture.App {
		return fixture.App{Containers: fixture.Running(image), Running: fixture.Flags("75s/65s/5s"), Annotations: stringMap{"leasetune.io/status": `{"containers":[{"name":"csi-attacher",` +
			`"dialect":"leader-election","timers":{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"}}]}`}}
	}
	inArgo := annotated(stringMap{argo: "infra:/ConfigMap:leasetune-system/leasetune-policy"})
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		form    PlanForm
		outage  time.Duration
		// obstacle and warning are parts of the only such message, if there is one.
		obstacle, command, warning string
		isWithheld                 bool
	}{
		"nothing":                      {cluster: plain},
		"a default install":            {cluster: plain.With(fixture.Installed(fixture.DefaultInstall)), obstacle: "Either install the component all-namespaces", command: labelTeam + "enabled", isWithheld: true},
		"values turn the component on": {cluster: plain.With(fixture.Installed(fixture.DefaultInstall)), form: AsValues},
		"but not beside labelled-only": {cluster: plain.With(fixture.Installed(fixture.LabelledOnly)), form: AsValues, obstacle: "replace labelled-only", command: labelTeam + "enabled", isWithheld: true},
		"an annotation under labelled-only": {
			cluster: fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}).With(fixture.Installed(fixture.LabelledOnly)), obstacle: "replace labelled-only", command: labelTeam + "enabled", isWithheld: true,
		},
		"an annotation under a default install":   {cluster: fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}).With(fixture.Installed(fixture.DefaultInstall)), warning: "The plan does not set namespaces"},
		"an empty cluster with a default install": {cluster: fixture.Cluster{Installation: fixture.DefaultInstall}, obstacle: "The plan would do nothing", isWithheld: true},
		"an empty namespace with a default install": {
			cluster: fixture.Cluster{Installation: fixture.DefaultInstall, Namespace: "team"}, obstacle: "The plan needs the namespace team", command: labelTeam + "enabled", isWithheld: true,
		},
		"an empty namespace with the component": {cluster: fixture.Cluster{Namespace: "team"}},
		"an exempt namespace": {
			cluster: plain.With(inTeam).With(exempt), obstacle: "exempts the namespace team", command: "kubectl label namespace team leasetune.io/inject-", isWithheld: true,
		},
		"an annotation in a namespace that is left out and exempt": {cluster: fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}).With(fixture.Installed(fixture.WithoutTeam)).With(exempt)},
		"one namespace's plan lowers the cluster's goal": {
			cluster: plain.With(inTeam).With(under(stringMap{"survive": "90s"})), outage: 30 * time.Second, warning: "lowers survive from 90s to 30s for every namespace",
		},
		"an old build that would lose its timers": {
			cluster:  fixture.Leading(patchedWith("csi-attacher:v4.2.0"), fixture.Lease{Seconds: 75}).With(fixture.WithThreeTimers).With(func(f *fixture.Cluster) { f.IsLabelled = true }),
			obstacle: "The plan would remove the timers that leasetune gave to team deployment/a: it runs with 75s/65s/5s", warning: "The label leasetune.io/inject is on", isWithheld: true,
		},
		"Argo CD renders the chart": {
			cluster: tracked(metav1.ObjectMeta{Annotations: stringMap{"helm.sh/resource-policy": "keep"}, ManagedFields: []metav1.ManagedFieldsEntry{{
				Manager: "argocd-controller", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1", FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1("{}"),
			}}}, metav1.ObjectMeta{}),
			obstacle: "Helm owns the policy", command: "leasetune audit -A -o values", isWithheld: true,
		},
		"timers that a rollout would strip": {
			cluster:  fixture.Leading(fixture.App{Running: fixture.Flags("75s/65s/5s"), IsAdmitted: true}, fixture.Lease{Seconds: 75}).With(fixture.Installed(fixture.DefaultInstall)),
			obstacle: "The plan needs the namespace team", command: labelTeam + "enabled", isWithheld: true,
		},
		"a namespace that is left out": {cluster: plain.With(fixture.Installed(fixture.WithoutTeam)), form: AsValues, obstacle: "without-kube-system", command: labelTeam + "disabled", isWithheld: true},
		"no installation":              {cluster: plain.With(fixture.Installed(fixture.NotInstalled)), obstacle: "leasetune is not installed", command: "leasetune audit -A -o values"},
		"values for an installation":   {cluster: plain.With(fixture.Installed(fixture.NotInstalled)), form: AsValues},
		"an installation that may not be read": {
			cluster: plain.With(func(f *fixture.Cluster) { f.Forbidden = []string{"mutatingwebhookconfigurations"} }), obstacle: "whether that is installed is not known",
		},
		"no namespace for the policy": {cluster: plain.With(func(f *fixture.Cluster) { f.PolicyNamespace = "nope" }), obstacle: "its namespace does not exist"},
		"Helm owns the policy": {
			cluster:  tracked(annotated(stringMap{"meta.helm.sh/release-name": "leasetune"}), metav1.ObjectMeta{}),
			obstacle: "Helm owns the policy", command: "leasetune audit -A -o values", isWithheld: true,
		},
		"Helm would have to adopt it": {cluster: plain.With(under(stringMap{})), form: AsValues, warning: "--take-ownership"},
		"a labelled Namespace":        {cluster: plain.With(func(f *fixture.Cluster) { f.IsLabelled = true }), warning: "The label leasetune.io/inject is on the namespace team. "},
		"Flux":                        {cluster: tracked(labelled(flux), labelled(flux)), obstacle: "Flux tracks the namespace team", command: protectFromFlux, isWithheld: true},
		"Flux, and values":            {cluster: tracked(labelled(flux), labelled(flux)), form: AsValues, obstacle: "Flux tracks", command: protectFromFlux, isWithheld: true},
		"Flux, and another namespace's plan": {
			cluster: tracked(labelled(flux), labelled(flux)).With(func(f *fixture.Cluster) { f.Namespace = "other" }), obstacle: "Flux tracks", command: protectFromFlux, isWithheld: true,
		},
		"Flux, once it is protected": {cluster: tracked(labelled(flux), labelled(flux, "kustomize.toolkit.fluxcd.io/prune=disabled"))},
		"another Kustomization":      {cluster: tracked(labelled(flux), labelled(flux+"2"))},
		"an ApplySet": {
			cluster: tracked(labelled(applySet), labelled(applySet)), obstacle: "ApplySet", command: "kubectl label namespace team applyset.kubernetes.io/part-of-", isWithheld: true,
		},
		"Argo CD, with other options": {
			cluster:  tracked(inArgo, annotated(stringMap{argo: "infra:/Namespace:team/team", "argocd.argoproj.io/sync-options": "Prune=true, A=$(b)"})),
			obstacle: "Argo CD tracks", command: protectFromArgo + "'argocd.argoproj.io/sync-options=A=$(b),Prune=false,Delete=false'", isWithheld: true,
		},
		"Argo CD, by its label": {
			cluster:  tracked(labelled("app.kubernetes.io/instance=infra"), labelled("app.kubernetes.io/instance=infra")),
			obstacle: "Argo CD tracks", command: protectFromArgo + "argocd.argoproj.io/sync-options=Prune=false,Delete=false", isWithheld: true,
		},
		"Argo CD, once it is protected": {cluster: tracked(inArgo, annotated(stringMap{argo: "infra:/Namespace:team/team", "argocd.argoproj.io/sync-options": "Prune=false"}))},
	} {
		t.Run(name, func(t *testing.T) {
			_, plan := planOf(t, tc.cluster, cmp.Or(tc.form, AsManifest), tc.outage)
			fixture.Same(t, tc.isWithheld, plan.Text == "")
			holds := func(notices []Notice, part string) bool {
				return (part == "" && notices == nil) || (part != "" && len(notices) == 1 && strings.Contains(notices[0].Message, part))
			}
			if !holds(plan.Obstacles, tc.obstacle) || !holds(plan.Warnings, tc.warning) {
				t.Fatalf("got %+v and %+v", plan.Obstacles, plan.Warnings)
			}
			if tc.obstacle != "" {
				fixture.Same(t, tc.command, strings.Join(plan.Obstacles[0].Commands, "\n"))
			}
		})
	}
}

func TestStatusAndAuditSayWhyListedPodsAreMissed(t *testing.T) {
	for i, want := range map[fixture.Installation]string{
		fixture.AllNamespaces: "",
		fixture.DefaultInstall: "Some Pods get no timers: the policy has the key namespaces, but the webhook is called only for annotated Pods and labelled namespaces, " +
			"so it misses all other Pods; install the component all-namespaces (allNamespaces.enabled in the chart)",
		fixture.WithoutTeam: "Some Pods get no timers: the policy's key namespaces covers team, but the webhook's namespaceSelector leaves that out, " +
			"as with the component without-kube-system; to accept that, label it leasetune.io/inject=disabled",
	} {
		f := fixture.Leading(fixture.App{}, fixture.Lease{}).With(under(twoKeys)).With(fixture.Installed(i))
		st := status.New(f.Snapshot(t, snapshot.ForStatus()))
		fixture.Same(t, status.Missed, st.Rows[0].State)
		fixture.Same(t, want, strings.Join(st.Notes, "\n"))
		fixture.Same(t, want, strings.Join(auditOf(t, f, 0).Notes, "\n"))
	}
}

func TestThereIsNoPlanWithoutTheFacts(t *testing.T) {
	for want, change := range map[string]func(*fixture.Cluster){
		"a plan must see the policies, the namespaces and the Pods: pods is forbidden":       func(f *fixture.Cluster) { f.Forbidden = []string{"pods"} },
		"a plan must see the policies, the namespaces and the Pods: configmaps is forbidden": func(f *fixture.Cluster) { f.Forbidden = []string{"configmaps"} },
		"a plan keeps what the policy says, and leasetune-system/leasetune-policy is invalid": func(f *fixture.Cluster) {
			f.Policy = stringMap{"ci.preset": "quick"}
		},
		"with the plan's keys the policy would be invalid: the policy holds": func(f *fixture.Cluster) {
			f.Policy = stringMap{"rules.yaml": strings.Repeat("#", 64<<10-20)}
		},
		"with the plan's keys the policy would be invalid: failover 100s cannot be met together with survive 120s": func(f *fixture.Cluster) {
			f.Policy = stringMap{"survive": "60s", "failover": "100s"}
		},
	} {
		f := fixture.Leading(fixture.App{}, fixture.Lease{}).With(change)
		report := New(f.Snapshot(t, snapshot.ForPlan()), Outage{Length: 2 * time.Minute})
		if _, err := report.Plan(AsManifest); err == nil || !strings.HasPrefix(err.Error(), want) || report.PlanCommands != nil {
			t.Errorf("got %v and %q, want %s", err, report.PlanCommands, want)
		}
	}
}

func TestThePlansSteps(t *testing.T) {
	const rollout = "leasetune rollout -A"
	plain := fixture.Leading(fixture.App{}, fixture.Lease{})
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		want    []string
	}{
		"the component":  {plain, []string{"Run this", applyPlan, rollout}},
		"an eviction":    {fixture.Leading(fixture.App{Kind: "CloneSet"}, fixture.Lease{Holder: "a-x2x2b"}), []string{"Run this", applyPlan, rollout + " --evict"}},
		"only a restart": {fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}), []string{"Run this", rollout}},
		"nothing to do":  {fixture.Leading(fixture.Tuned, fixture.Lease{Seconds: 75}), []string{""}},
		"no installation": {plain.With(fixture.Installed(fixture.NotInstalled)), []string{
			"Install leasetune with the component all-namespaces (allNamespaces.enabled in the chart), and then run this", applyPlan, rollout,
		}},
		"a default install": {plain.With(fixture.Installed(fixture.DefaultInstall)), []string{
			"No label is needed if you install the component all-namespaces (allNamespaces.enabled in the chart). Run this",
			labelCommand, applyPlan, rollout,
		}},
		"Helm's policy": {
			plain.With(under(stringMap{})).With(func(f *fixture.Cluster) { f.PolicyMeta.Annotations = stringMap{"meta.helm.sh/release-name": "a"} }),
			[]string{"Helm owns the policy, so upgrade its release with the values that audit prints, before the rollout. Run this", "leasetune audit -A -o values", rollout},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := auditOf(t, tc.cluster, 0)
			fixture.Same(t, tc.want, append([]string{report.PlanIntroduction}, report.PlanCommands...))
		})
	}
}
