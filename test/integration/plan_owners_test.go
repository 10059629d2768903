package integration

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// printedCommands finds the commands that stand, indented, under a sentence.
func printedCommands(text string) (commands []string) {
	for _, match := range regexp.MustCompile(`(?m)^  (\S.*)$`).FindAllStringSubmatch(text, -1) {
		commands = append(commands, match[1])
	}
	return commands
}

// withoutAPlan expects audit to print no plan, to say a text, and to name one command, which it returns.
func (env *environment) withoutAPlan(t *testing.T, text string, args ...string) string {
	t.Helper()
	out, status := leasetune(t, "", append([]string{"audit", "--kubeconfig", env.Kubeconfig}, args...)...)
	commands := printedCommands(out.Stderr)
	if status != 1 || out.Stdout != "" || !strings.Contains(strings.Join(strings.Fields(out.Stderr), " "), text) || len(commands) != 1 {
		t.Fatalf("it ends with %d: %v", status, out)
	}
	return commands[0]
}

func TestThePlanBesideWhatOthersHaveWritten(t *testing.T) {
	parallelFirst(t)
	env := newEnvironment(t)
	t.Run("a default install needs a label", env.testADefaultInstallNeedsALabel)
	env.seeAllNamespaces(t)
	t.Run("it keeps what others have written", env.testAPlanKeepsWhatOthersHaveWritten)
	t.Run("an ApplySet prunes no Namespace", env.testAnApplySetPrunesNoNamespace)
	t.Run("a deleted namespace stays deleted", env.testADeletedNamespaceStaysDeleted)
	t.Run("the commands that protect from Flux and Argo CD work", env.testTheProtectionsFromFluxAndArgo)
}

func (env *environment) testADefaultInstallNeedsALabel(t *testing.T) {
	env.removeClusterPolicyAfter(t)
	f := env.newFleet(t, nil)
	f.lead("x", f.deploy("a", nil, containerOf(attacherImage)).Name, 15)
	env.paste(t, env.withoutAPlan(t, "Either install the component all-namespaces", "-A", "-o", "plan"))
	env.paste(t, regexp.MustCompile(`.*-o plan.*`).FindString(manual.Find(t, "README.md", "-o plan")))
	env.labelledPodsGet(t, f.ns, "105s/95s/5s from "+clusterPolicy)
	env.fails(t, "", "")
	env.paste(t, "kubectl label namespace "+f.ns+" leasetune.io/inject-")
}

func (env *environment) testAPlanKeepsWhatOthersHaveWritten(t *testing.T) {
	const rules = "- {programs: [kube-vip], profile: none}\n"
	for way, apply := range map[string]string{
		"client-side apply": "kubectl apply -f -",
		"server-side apply": "kubectl apply --server-side -f -",
		"another manager":   "kubectl apply --server-side --field-manager=flux -f -",
	} {
		t.Run(way, func(t *testing.T) {
			env.removeClusterPolicyAfter(t)
			env.paste(t, apply+" <"+saved(t, fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q,"namespace":%q,`+
				`"labels":{"team":"a"},"annotations":{"owner":"b"}},"data":{"survive":"30s","ci.preset":"fast","rules.yaml":%q}}`, policy.ConfigMapName, cluster.Namespace, rules)))

			plan, _ := env.auditAll(t, "--survive=60s", "-o", "plan")
			args := []string{"apply", "--server-side", "-f", "-"}
			if way == "another manager" {
				contains(t, plan.Stderr, `The policy's survive was written by "flux", so kubectl apply will report a conflict.`)
				if _, err := env.Kubectl(t.Context(), plan.Stdout, args...); err == nil || strings.Contains(plan.Stdout, "team: a") {
					t.Errorf("there is no conflict, or the plan takes over a label:\n%s", plan.Stdout)
				}
				args = append(args, "--force-conflicts")
			} else if plan.Stderr != "" {
				t.Error(plan.Stderr)
			}
			env.kubectl(t, plan.Stdout, args...)

			cm, err := env.Client.CoreV1().ConfigMaps(cluster.Namespace).Get(t.Context(), policy.ConfigMapName, metav1.GetOptions{})
			check(t, err)
			got := strings.Join([]string{cm.Labels["team"], cm.Annotations["owner"], cm.Data["ci.preset"], cm.Data["survive"], cm.Data["namespaces"], cm.Data["rules.yaml"]}, " ")
			if got != "a b fast 60s * "+rules {
				t.Errorf("it leaves %s", got)
			}
		})
	}
}

// earlierPlan is a plan as the last release printed it, with a generated rule, and a Namespace.
const earlierPlan = `apiVersion: v1
data:
  lease-90s.leaseDuration: 90s
  lease-90s.renewDeadline: 80s
  lease-90s.retryPeriod: 5s
  rules.yaml: |
    # Added by leasetune audit -o plan. Put your own rules above this line, so that they come first.
    - namespaces: ["%[1]s"]
      programs:
        - csi-attacher
      profile: lease-90s
kind: ConfigMap
metadata:
  name: leasetune-policy
  namespace: leasetune-system
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    leasetune.io/inject: enabled
  name: %[1]s
`

func (env *environment) testAnApplySetPrunesNoNamespace(t *testing.T) {
	env.removeClusterPolicyAfter(t)
	const apply = "KUBECTL_APPLYSET=true kubectl apply --server-side --prune --applyset=plan -n leasetune-system -f "
	ns := env.newNamespace(t, nil)
	env.paste(t, apply+saved(t, fmt.Sprintf(earlierPlan, ns)))
	env.labelledPodsGet(t, ns, "90s/80s/5s from "+clusterPolicy)

	tracks := "An ApplySet of kubectl tracks the namespace " + ns + " together with the policy"
	env.withoutAPlan(t, tracks, "-A", "-o", "plan")
	env.withoutAPlan(t, tracks, "-A", "-o", "values")
	env.withoutAPlan(t, tracks, "-n", "default", "-o", "plan")
	env.paste(t, "kubectl label namespace "+ns+" leasetune.io/inject-")
	protect := env.withoutAPlan(t, tracks, "-A", "-o", "plan")
	env.paste(t, "kubectl label namespace "+ns+" leasetune.io/inject=enabled && "+protect)

	// The second plan would repeat kubectl's own label, if it took that for the user's.
	for range 2 {
		plan, status := env.auditAll(t, "-o", "plan")
		if contains(t, plan.Stderr, "The label leasetune.io/inject is on the namespace "+ns); status != 0 {
			t.Fatalf("it ends with %d", status)
		}
		if out := env.paste(t, apply+saved(t, plan.Stdout)); strings.Contains(out, "pruned") {
			t.Error(out)
		}
	}
	got := env.paste(t, "kubectl get configmap leasetune-policy -n leasetune-system -o jsonpath={.data}; kubectl get namespace "+ns+" -o jsonpath={.status.phase}")
	if got != `{"namespaces":"*","survive":"60s"}Active` {
		t.Errorf("the policy and the Namespace are %s", got)
	}
	env.paste(t, "kubectl label namespace "+ns+" leasetune.io/inject-")
}

func (env *environment) testADeletedNamespaceStaysDeleted(t *testing.T) {
	env.removeClusterPolicyAfter(t)
	ns := env.newNamespace(t, nil)
	plan := env.paste(t, "leasetune audit -o plan -n "+ns)
	// This control plane has no namespace controller, so the test does its last step.
	env.paste(t, fmt.Sprintf(`kubectl delete namespace %[1]s --wait=false && echo '{"kind":"Namespace","apiVersion":"v1","metadata":{"name":"%[1]s"}}' |
		kubectl replace --raw /api/v1/namespaces/%[1]s/finalize -f -`, ns))
	env.kubectl(t, plan, "apply", "--server-side", "-f", "-")
	if got := env.paste(t, "kubectl get namespace --ignore-not-found "+ns); got != "" {
		t.Errorf("it is back: %s", got)
	}
}

func (env *environment) testTheProtectionsFromFluxAndArgo(t *testing.T) {
	for tool, mark := range (stringMap{
		"Flux":    "label %s kustomize.toolkit.fluxcd.io/name=infra kustomize.toolkit.fluxcd.io/namespace=flux-system",
		"Argo CD": "annotate %s argocd.argoproj.io/tracking-id=infra:any",
	}) {
		t.Run(tool, func(t *testing.T) {
			ns := env.newNamespace(t, nil)
			env.applyPolicy(t, cluster.Namespace, stringMap{"survive": "60s"})
			env.paste(t, "kubectl "+fmt.Sprintf(mark, "namespace/"+ns)+" && kubectl "+fmt.Sprintf(mark, "configmap/leasetune-policy -n leasetune-system"))
			env.paste(t, env.withoutAPlan(t, tool+" tracks the namespace "+ns, "-A", "-o", "plan"))
			env.paste(t, "leasetune audit -A -o plan")
		})
	}
}

func TestThePlanForAPolicyThatHelmOwns(t *testing.T) {
	parallel(t)
	env := &environment{Cluster: newCluster(t)}
	for tool := range helmScripts(t) {
		tools, err := cluster.Tool(t.Context(), tool)
		check(t, err)
		helm := fmt.Sprintf("set -e; export PATH='%s':$PATH; ln -sfn \"$PWD/deploy\" '%[2]s/deploy'; cd '%[2]s'; ", tools, t.TempDir())
		rules, _, _ := strings.Cut(strings.SplitN(fmt.Sprintf(earlierPlan, "team"), "data:\n", 2)[1], "kind:")
		env.paste(t, helm+"helm install leasetune deploy/chart -n leasetune-system --create-namespace --set selfSigned.enabled=true -f "+saved(t, "policy:\n"+rules))

		if command := env.withoutAPlan(t, "Helm owns the policy", "-A", "-o", "plan"); command != "leasetune audit -A -o values" {
			t.Errorf("it points to %s", command)
		}
		const data = "kubectl get configmap leasetune-policy -n leasetune-system -o jsonpath={.data}"
		env.paste(t, helm+manual.Find(t, "docs/audit.md", "helm upgrade"))
		if got := env.paste(t, data); got != `{"namespaces":"*","rules.yaml":"","survive":"90s"}` {
			t.Errorf("with %s, the policy is %s", tool, got)
		}
		env.paste(t, helm+"helm upgrade leasetune deploy/chart -n leasetune-system --reuse-values --set policy.survive=2m")
		if got := env.paste(t, data); got != `{"namespaces":"*","rules.yaml":"","survive":"2m"}` {
			t.Errorf("with %s, after other values the policy is %s", tool, got)
		}
		if got := env.paste(t, "kubectl get mutatingwebhookconfiguration leasetune -o jsonpath={.webhooks[3].rules[0].resources}"); got != `["pods"]` {
			t.Errorf("with %s, the values have not turned all-namespaces on: %s", tool, got)
		}
		env.paste(t, helm+"helm uninstall leasetune -n leasetune-system; kubectl delete configmap leasetune-policy -n leasetune-system")
	}
}
