package audit

import (
	"maps"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

func teamWith(labels stringMap) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", Labels: labels}}
}

// planned is what a plan says.
type planned struct {
	Data       stringMap
	Namespaces []string
	Survivors  int
}

func (f fixture) plan(t *testing.T, outage time.Duration) planned {
	t.Helper()
	report := f.audit(t, outage)
	manifests, _, err := report.Plan()
	if err != nil {
		t.Fatal(err)
	}
	p := planned{Survivors: report.Summary.SurviveWithPlan}
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var object corev1.ConfigMap
		if err := yaml.UnmarshalStrict([]byte(document+"\n"), &object); err != nil {
			t.Fatal(err)
		}
		if object.Kind == "Namespace" {
			p.Namespaces = append(p.Namespaces, object.Name)
		} else {
			p.Data = object.Data
		}
	}
	return p
}

// together returns a cluster in which each app holds the Lease at its index, and is named after that.
func together(apps []app, leases ...lease) fixture {
	for i := range apps {
		apps[i].name = string(rune('a' + i))
		leases[i].holder = apps[i].name + "-5d8f7b6c4-x2x2b"
	}
	return fixture{apps: apps, leases: leases}
}

func profileOf(name, lease, renew string, more stringMap) stringMap {
	data := stringMap{name + ".leaseDuration": lease, name + ".renewDeadline": renew, name + ".retryPeriod": "5s"}
	maps.Copy(data, more)
	return data
}

// merged returns a policy with the keys of all the parts.
func merged(parts ...stringMap) stringMap {
	data := stringMap{}
	for _, part := range parts {
		maps.Copy(data, part)
	}
	return data
}

// goalFor returns the keys with which a plan gives a program a goal of its own.
func goalFor(program, survive string) stringMap {
	name := "survive-" + survive
	return stringMap{name + ".survive": survive, "rules.yaml": planMarker + "\n" + ruleFor(program, name)}
}

func ruleFor(program, profile string) string {
	return "- namespaces: [\"team\"]\n  programs:\n    - " + program + "\n  profile: " + profile + "\n"
}

func TestThePlan(t *testing.T) {
	const marker = planMarker + "\n"
	team := []string{"team"}
	kyverno := func(version string) app { return app{containers: running("kyverno/kyverno:" + version)} }
	resizer := app{name: "b", containers: running("csi-resizer:v2.0.0 " + strings.Join(flags("137s/107s/26s"), " "))}
	kyvernos := lease{name: "kyverno", seconds: 12}
	strimzi := leading(app{containers: running("strimzi/operator:1.2.0")}, lease{name: "strimzi-cluster-operator"})
	withoutResizer := merged(threeTimers, stringMap{"rules.yaml": marker + ruleFor("csi-resizer", "none")})
	for name, tc := range map[string]struct {
		cluster fixture
		outage  time.Duration
		want    planned
	}{
		"a label is enough":  {cluster: leading(app{}, lease{}), want: planned{Namespaces: team, Survivors: 1}},
		"nothing is at risk": {cluster: leading(tuned, lease{seconds: 75}), want: planned{Survivors: 1}},
		"an annotated workload needs only a restart": {
			cluster: leading(app{profile: "default"}, lease{}), want: planned{Survivors: 1},
		},
		"a program that derives its timers needs no rule": {cluster: leading(kyverno("v1.19.0"), kyvernos), want: planned{Namespaces: team, Survivors: 1}},
		"nor does fabric8": {cluster: strimzi, want: planned{Namespaces: team, Survivors: 1}},
		"under three timers, a program that derives its own gets a goal": {
			cluster: leading(kyverno("v1.19.0"), kyvernos).with(withThreeTimers),
			want:    planned{Data: merged(threeTimers, goalFor("kyverno-admission-controller", "60s")), Namespaces: team, Survivors: 1},
		},
		"so does a program that would overlap": {
			cluster: strimzi.with(withThreeTimers),
			want:    planned{Data: merged(threeTimers, goalFor("strimzi-cluster-operator", "60s")), Namespaces: team, Survivors: 1},
		},
		"even in a namespace that has the label already": {
			cluster: strimzi.with(withThreeTimers).with(func(f *fixture) { f.isLabelled = true }),
			want:    planned{Data: merged(threeTimers, goalFor("strimzi-cluster-operator", "60s")), Namespaces: team, Survivors: 1},
		},
		"a neighbor that three timers would let overlap is left alone": {
			cluster: fixture{apps: []app{{}, {name: "b", containers: running("vpa-updater:1.7.3")}}, leases: []lease{{}}, policy: threeTimers},
			want:    planned{Data: merged(threeTimers, stringMap{"rules.yaml": marker + ruleFor("vpa-updater", "none")}), Namespaces: team, Survivors: 1},
		},
		"a program that needs a longer takeover gets a goal that says so": {
			cluster: leading(app{containers: running("datadog/operator:1.20.0")}, lease{name: "datadog-operator-lock", seconds: 60}),
			want: planned{
				Data: stringMap{
					"survive-60s-failover-504s.survive": "60s", "survive-60s-failover-504s.failover": "504s",
					"rules.yaml": marker + ruleFor("datadog-operator", "survive-60s-failover-504s"),
				},
				Namespaces: team, Survivors: 1,
			},
		},
		"requests that hang need twice the deadline": {
			cluster: leading(app{containers: running("kedacore/keda:2.20.2")}, lease{name: "operator.keda.sh"}).with(hanging),
			want:    planned{Data: goalFor("keda-operator", "120s"), Namespaces: team, Survivors: 1},
		},
		"a program that long timers harm is no reason for a label": {cluster: leading(kyverno("v1.18.2"), kyvernos)},
		"nor is one that rejoins": {
			cluster: leading(app{containers: running("ingress-nginx/controller:v1.13.0 /nginx-ingress-controller")}, lease{name: "ingress-nginx-leader", seconds: 30}),
		},
		"a goal cannot harm it, so it needs no rule in a namespace that is labelled for another": {
			cluster: together([]app{kyverno("v1.18.2"), {}}, kyvernos, lease{}), want: planned{Namespaces: team, Survivors: 1},
		},
		"under three timers, it is left out of that namespace": {
			cluster: together([]app{kyverno("v1.18.2"), {}}, kyvernos, lease{}).with(withThreeTimers),
			want:    planned{Data: merged(threeTimers, stringMap{"rules.yaml": marker + ruleFor("kyverno-admission-controller", "none")}), Namespaces: team, Survivors: 1},
		},
		"a goal shortens no neighbor": {
			cluster: together([]app{withTimers("acme/operator", "137s/107s/26s"), {}}, lease{name: "lock", seconds: 137}, lease{}),
			want:    planned{Namespaces: team, Survivors: 2},
		},
		"under three timers, a leader that survives with its own keeps them": {
			cluster: together([]app{withTimers("csi-resizer:v2.0.0", "137s/107s/26s"), {}}, lease{name: "external-resizer-disks", seconds: 137}, lease{}).with(withThreeTimers),
			want:    planned{Data: withoutResizer, Namespaces: team, Survivors: 2},
		},
		"so does a workload whose Lease is not seen": {
			cluster: fixture{apps: []app{{}, resizer}, leases: []lease{{}}, policy: threeTimers},
			want:    planned{Data: withoutResizer, Namespaces: team, Survivors: 1},
		},
		"so does a workload whose Lease is released": {
			cluster: fixture{apps: []app{{}, resizer}, leases: []lease{{}, {name: "external-resizer-disks", seconds: 1, isReleased: true}}, policy: threeTimers},
			want:    planned{Data: withoutResizer, Namespaces: team, Survivors: 1},
		},
		"if no rule can name that leader, its namespace is left alone": {
			cluster: together([]app{withTimers("acme/operator", "137s/107s/26s"), {}}, lease{name: "lock", seconds: 137}, lease{}).with(withThreeTimers),
			want:    planned{Data: threeTimers, Survivors: 1},
		},
		"so it is if that rule would stop the other leader too": {
			cluster: together([]app{withTimers(attacher, "137s/107s/26s"), {}}, lease{name: "external-attacher-leader-files", seconds: 137}, lease{}).with(withThreeTimers),
			want:    planned{Data: threeTimers, Survivors: 1},
		},
		"the user's keys stay, and the user's rules come first": {
			cluster: leading(app{}, lease{}).with(func(f *fixture) {
				f.policy = stringMap{"ci.preset": "fast", "namespaceOverrides": "deny", "rules.yaml": "  - {programs: [kube-vip], profile: none} # Mine."}
			}),
			outage: 2 * time.Minute,
			want: planned{
				Data: merged(stringMap{"survive-120s.survive": "120s"}, stringMap{
					"ci.preset": "fast", "namespaceOverrides": "deny",
					"rules.yaml": "  - {programs: [kube-vip], profile: none} # Mine.\n---\n" + marker + ruleFor("csi-attacher", "survive-120s"),
				}),
				Namespaces: team, Survivors: 1,
			},
		},
		"a new rule outranks that of an earlier plan": {
			cluster: leading(app{}, lease{}).with(func(f *fixture) {
				f.isLabelled, f.policy = true, profileOf("lease-90s", "90s", "80s", stringMap{"rules.yaml": marker + ruleFor("csi-attacher", "lease-90s")})
			}),
			outage: 2 * time.Minute,
			want: planned{
				Data: merged(stringMap{"survive-120s.survive": "120s"}, profileOf("lease-90s", "90s", "80s", stringMap{
					"rules.yaml": marker + ruleFor("csi-attacher", "survive-120s") + ruleFor("csi-attacher", "lease-90s"),
				})),
				Namespaces: team, Survivors: 1,
			},
		},
		"the user's rule is obeyed": {
			cluster: leading(app{}, lease{}).with(func(f *fixture) { f.policy = stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: fast}\n"} }),
			want:    planned{Data: stringMap{"rules.yaml": "- {programs: [csi-attacher], profile: fast}\n"}},
		},
		"so is an annotation":           {cluster: leading(app{profile: "none"}, lease{})},
		"so is another value of label":  {cluster: leading(app{}, lease{}).with(func(f *fixture) { f.others = []runtime.Object{teamWith(stringMap{"leasetune.io/inject": "off"})} })},
		"no label reaches a static Pod": {cluster: leading(app{kind: StaticPod}, lease{holder: "a"})},
		"timers do not mend a probe":    {cluster: leading(cilium(3), lease{name: "cilium-operator-resource-lock"}), want: planned{Namespaces: team}},
	} {
		t.Run(name, func(t *testing.T) {
			first := tc.cluster.plan(t, tc.outage)
			same(t, tc.want, first)

			tc.cluster.policy, tc.cluster.isLabelled = first.Data, first.Namespaces != nil
			same(t, first, tc.cluster.plan(t, tc.outage))
		})
	}
}

func TestNamespacesShareARule(t *testing.T) {
	f := together([]app{{}, {namespace: "other"}}, lease{}, lease{namespace: "other"})
	want := planMarker + "\n" + strings.Replace(ruleFor("csi-attacher", "survive-120s"), `"team"`, `"other", "team"`, 1)
	same(t, want, f.plan(t, 2*time.Minute).Data["rules.yaml"])
}

func TestAPlanWarnsThatItsPolicyHasNowhereToGo(t *testing.T) {
	_, warnings, _ := leading(app{}, lease{}).with(func(f *fixture) { f.policyNamespace = "nope" }).audit(t, 2*time.Minute).Plan()
	same(t, []string{"kubectl apply will refuse the policy, since its namespace does not exist. " +
		"It still labels the namespaces, so run no rollout until the policy is in place."}, warnings)
}

func TestTheFixSaysWhyThePlanLeavesANamespaceAlone(t *testing.T) {
	f := together([]app{{meta: byHelm}, withTimers("acme/operator", "137s/107s/26s")}, lease{}, lease{name: "lock", seconds: 137}).with(withThreeTimers)
	want := annotateAsHelm + "; the plan leaves its namespace alone, since deployment/b would do worse, " +
		"so annotate that with the profile that it should keep, or none, and plan again"
	same(t, &Fix{Kind: FixOptIn, Message: want}, f.audit(t, 0).Elections[0].Fix)

	f.apps[1].profile = "none"
	same(t, planned{Data: threeTimers, Namespaces: []string{"team"}, Survivors: 2}, f.plan(t, 0))
}

func TestThereIsNoPlanWithoutTheFacts(t *testing.T) {
	for want, change := range map[string]func(*fixture){
		"a plan must see the policies, the namespaces and the Pods: pods is forbidden":       func(f *fixture) { f.forbidden = []string{"pods"} },
		"a plan must see the policies, the namespaces and the Pods: configmaps is forbidden": func(f *fixture) { f.forbidden = []string{"configmaps"} },
		"a plan keeps what the policy says, and leasetune-system/leasetune-policy is invalid": func(f *fixture) {
			f.policy = stringMap{"ci.preset": "quick"}
		},
		"with the plan's rules the policy would be invalid: the policy holds": func(f *fixture) {
			f.policy = stringMap{"rules.yaml": strings.Repeat("#", 64<<10-20)}
		},
	} {
		report := leading(app{}, lease{}).with(change).audit(t, 2*time.Minute)
		if _, _, err := report.Plan(); err == nil || !strings.HasPrefix(err.Error(), want) || report.PlanCommands != nil {
			t.Errorf("got %v and %q, want %s", err, report.PlanCommands, want)
		}
	}
}

func TestThePlansCommands(t *testing.T) {
	const apply = "leasetune audit -A -o plan | kubectl apply --server-side -f -"
	same(t, []string{apply, "leasetune rollout -A"}, leading(app{}, lease{}).audit(t, 0).PlanCommands)
	same(t, []string{apply, "leasetune rollout -A --evict"}, leading(app{kind: "CloneSet"}, lease{holder: "a-x2x2b"}).audit(t, 0).PlanCommands)
	same(t, []string{"leasetune rollout -A"}, leading(app{profile: "default"}, lease{}).audit(t, 0).PlanCommands)
	same(t, nil, leading(tuned, lease{seconds: 75}).audit(t, 0).PlanCommands)
}

func TestDiscoverAdvisesWhatAuditDoes(t *testing.T) {
	kyverno := app{containers: running("kyverno/kyverno:v1.19.0"), meta: byHelm}
	f := leading(kyverno, lease{name: "kyverno", seconds: 12}).with(withThreeTimers)
	fix, found := f.election(t, 0).Fix, f.status(t, true).Candidates[0]
	same(t, fix.Message+applyPlan+" && leasetune rollout -n team deployment/a", found.Advice+found.Command)

	if found := (fixture{apps: []app{kyverno}, policy: threeTimers}).status(t, true).Candidates[0]; !strings.Contains(found.Advice, "profile: survive-60s") {
		t.Errorf("without a Lease, the advice is %s", found.Advice)
	}
	found = leading(withTimers(attacher, "137s/107s/26s"), lease{seconds: 137}).status(t, true).Candidates[0]
	same(t, "it survives 104s with its own timers, so it need not be opted in", found.Advice+found.Command)
	found = leading(app{}, lease{seconds: 137}).status(t, true).Candidates[0]
	same(t, "it has a lease of 137s, and may do better with its own timers, so check those before you opt it in", found.Advice+found.Command)
}
