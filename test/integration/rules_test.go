package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// labelledPodsGet waits until a new Pod with no annotation is as described.
func (env *environment) labelledPodsGet(t *testing.T, namespace, want string) {
	t.Helper()
	eventually(t, func() error {
		return is(env.createPod(t, namespace, newPod(attacherImage, nil), metav1.DryRunAll), want)
	})
}

func policyFile(t *testing.T, namespace string, data stringMap) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.json")
	check(t, os.WriteFile(path, []byte(policyJSON(t, namespace, data)), 0o600))
	return path
}

func TestTheManualsRulesGiveOneNamespaceThreeResults(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	env.kubectl(t, "", "label", "namespace", "kube-system", "leasetune.io/inject=enabled")
	rules := manual.Find(t, "docs/policy.md", "rules.yaml: |")
	env.kubectl(t, rules, "apply", "-f", "-")
	env.labelledPodsGet(t, "kube-system", "137s/107s/26s from "+clusterPolicy)

	f := env.fleetIn(t, "kube-system")
	csi := f.deploy("csi", nil, containerOf(attacherImage), containerOf("acme/driver"))
	autoscaler := f.deploy("autoscaler", nil, containerOf("cluster-autoscaler:v1.34.1", "./cluster-autoscaler"))
	vip := f.deploy("vip", nil, containerOf("kube-vip:v0.8.9", "manager"))
	contains(t, csi.Annotations[statusKey], `"profile":"storage"`, `"rule":3`)
	contains(t, settingsOf(autoscaler.Spec.Containers[0]), "--leader-elect-lease-duration=140s", "--max-node-provision-time=1800s")
	if got := settingsOf(vip.Spec.Containers[0]); got != "manager" || len(vip.Annotations) > 0 {
		t.Errorf("kube-vip has %q and %v", got, vip.Annotations)
	}
	out, status := f.run("status")
	contains(t, out.Stdout, "deployment/autoscaler  cluster-autoscaler  slow-nodes (rule 2)  ", "deployment/csi  csi-attacher  storage (rule 3)  ")
	if status != 0 || strings.Contains(out.Stdout, "vip") {
		t.Errorf("status ends with %d: %v", status, out)
	}

	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte(rules), 0o600))
	rendered, _ := leasetune(t, f.kubectl("", "get deployments -o yaml"), "render", "--inject", "--policy", file)
	contains(t, rendered.Stdout, "--leader-election-lease-duration=137s", "--max-node-provision-time=1800s")

	// A rule that selects by the Pods' labels reaches the rollout too.
	env.applyPolicy(t, cluster.Namespace, stringMap{"rules.yaml": "[{programs: [kube-vip], profile: none}, {selector: {matchLabels: {app: csi}}, profile: fast}]"})
	env.labelledPodsGet(t, "kube-system", "75s/65s/5s from built-in")
	f.expect("rollout deploy/csi", 0, rolloutHeadings+"deployment/csi  Restarted  -\n")
	contains(t, settingsOf(f.pod("csi").Spec.Containers[0]), "--leader-election-lease-duration=6s")
}

func TestBadRulesAreRefusedAndNeverFallBack(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	bad := stringMap{"rules.yaml": "- {programs: [csi-atacher], profile: fsat}"}
	out, err := env.Kubectl(t.Context(), policyJSON(t, cluster.Namespace, bad), "apply", "-f", "-")
	if err == nil {
		t.Fatal("they were stored")
	}
	contains(t, out.Stderr, `write "csi-attacher"`, `write "fast"`)

	ns := env.newNamespace(t, optedIn)
	env.whileDown(t, func() { env.applyPolicy(t, cluster.Namespace, bad) })
	env.labelledPodsGet(t, ns, "skipped: InvalidPolicy")
	env.newPodsGet(t, ns, "fast", "6s/4s/1s from built-in")
}

func TestAPreviewShowsWhatAnEditWouldChange(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.add("Deployment", "a", "null")
	f.add("Deployment", "b", "null")
	f.add("Deployment", "same", optIn)
	f.lead("a", f.pod("a").Name, 75)
	preview := " --policy " + policyFile(t, cluster.Namespace, stringMap{
		"rules.yaml": "[{selector: {matchLabels: {app: a}}, profile: fast}, {profile: openshift}]",
	})
	const changes = "NS deployment/a main would be Stale, and a restart would take it from 75s/65s/5s to 6s/4s/1s, which is a shorter lease\n" +
		"NS deployment/b main would be Stale, and a restart would take it from 75s/65s/5s to 137s/107s/26s\n"

	// The viewer may only read, so a write would fail.
	env.kubectl(t, "", "create", "clusterrole", f.ns, "--verb=get,list", "--resource=pods,deployments,statefulsets,daemonsets,leases,namespaces,configmaps")
	env.kubectl(t, "", "create", "clusterrolebinding", f.ns, "--clusterrole="+f.ns, "--user=viewer")
	eventually(t, func() error {
		return errorOf(env.Kubectl(t.Context(), "", "auth", "can-i", "list", "pods", "--as=viewer"))
	})
	for command, want := range map[string]int{"status": 1, "audit": 0, "rollout --dry-run": 0} {
		if out, status := f.run(command + preview + " --as=viewer"); status != want || !strings.Contains(out.Stdout, changes) || strings.Contains(out.Stdout, "same main would") {
			t.Errorf("%s ends with %d: %v", command, status, out)
		}
		out, _ := f.run(command + preview + " -o json")
		contains(t, strings.Join(strings.Fields(out.Stdout), ""), `"name":"a","container":"main","state":"Stale","from":{"leaseDuration":"75s"`, `"shorterLease":true`)
	}
	if out, status := f.run("rollout" + preview); status != 2 || !strings.Contains(out.Stderr, "add --dry-run") {
		t.Errorf("without --dry-run it ends with %d: %v", status, out)
	}

	out, _ := f.run("status --policy " + policyFile(t, cluster.Namespace, stringMap{"rules.yaml": "- {profile: none}"}))
	contains(t, out.Stdout, "75s/65s/5s to its own timers, which is a shorter lease")
	out, _ = f.run("rollout --dry-run --policy " + policyFile(t, cluster.Namespace, stringMap{"timer.registrationTTL": "1"}))
	contains(t, out.Stdout, "would be Skipped (InvalidPolicy)")

	// A file stands in for the policy of its own namespace, and for no other.
	f.setPreset("fast", "6s/4s/1s")
	if out, status := f.run("status --policy " + policyFile(t, f.ns, stringMap{"preset": "default"})); status != 0 || !strings.Contains(out.Stdout, "no running Pod would need a restart") {
		t.Errorf("in place of the namespace's policy it ends with %d: %v", status, out)
	}
	out, _ = f.run("status --policy " + policyFile(t, cluster.Namespace, stringMap{"preset": "openshift"}))
	contains(t, out.Stdout, "deployment/same main would be Stale, and a restart would take it from 75s/65s/5s to 6s/4s/1s")
	if out, status := f.run("rollout --dry-run --policy " + policyFile(t, f.ns, stringMap{"preset": "fsat"})); status != 1 || !strings.Contains(out.Stderr, `write "fast"`) {
		t.Errorf("with an invalid policy it ends with %d: %v", status, out)
	}
}

func TestLabelledOnlyCallsForNothingElsewhere(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	check(t, env.hook.Apply(t.Context(), "deploy/examples/labelled-only"))
	elsewhere := env.newNamespace(t, nil)
	env.newPodsGet(t, elsewhere, "default", "untouched")
	doctor := func(want ...string) {
		t.Helper()
		out, status := leasetune(t, "", "doctor", "--kubeconfig", env.Kubeconfig)
		if contains(t, out.Stdout, want...); status != 0 {
			t.Errorf("doctor ends with %d: %v", status, out)
		}
	}
	doctor("with labelled-only", "no namespace that was looked at is labelled")

	labelled := env.newNamespace(t, optedIn)
	env.labelledPodsGet(t, labelled, "75s/65s/5s from built-in")
	doctor("in the namespace " + labelled + " gets 75s/65s/5s")
	if n := env.calls(t, "/mutate", func() {
		env.createPod(t, elsewhere, newPod(attacherImage, stringMap{profileKey: "default"}))
		env.kubectl(t, workloadYAML("Deployment", attacherImage, optIn, "null"), "create", "-n", elsewhere, "-f", "-")
	}); n != 0 {
		t.Errorf("it was called %d times", n)
	}

	// That Deployment is Missed, and no restart can change that.
	f := env.fleetIn(t, elsewhere)
	f.pod("w")
	out, _ := f.run("rollout")
	contains(t, out.Stdout, "deployment/w  CannotRestart  the webhook's namespaceSelector leaves out its namespace")
}

func TestAdviceSuitsTheOwnerAndTheRules(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	ownedByOLM := func(d *appsv1.Deployment) { d.Labels = stringMap{"olm.owner": "op.v1"} }
	f.lead("olm", f.deploy("olm", ownedByOLM, containerOf(attacherImage)).Name, 15)
	out, _ := f.run("status --discover")
	contains(t, out.Stdout, "where its manifest is kept",
		"kubectl label namespace NS --overwrite leasetune.io/inject=enabled && leasetune rollout -n NS deployment/olm --evict")

	// Where a rule would keep the label from working, the advice is another rule.
	env.applyPolicy(t, cluster.Namespace, stringMap{"rules.yaml": "- {profile: none}"})
	out, _ = f.run("audit -o wide")
	contains(t, strings.Join(strings.Fields(out.Stdout), " "), `put the rule {programs: [csi-attacher], namespaces: ["NS"], profile: default} first`)
}
