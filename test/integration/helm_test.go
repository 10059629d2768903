package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// helmScripts returns the manual's commands for each version of Helm, by the name of its tool.
func helmScripts(t *testing.T) stringMap {
	t.Helper()
	return stringMap{
		"helm-3": manual.Find(t, "docs/render.md", "--post-renderer-args"),
		"helm-4": manual.Find(t, "docs/render.md", "helm plugin install"),
	}
}

func TestRenderIsAHelmPostRenderer(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	for tool, script := range helmScripts(t) {
		t.Run(tool, func(t *testing.T) {
			tools, err := cluster.Tool(t.Context(), tool)
			check(t, err)
			dir, ns := t.TempDir(), env.newNamespace(t, nil)
			check(t, os.MkdirAll(filepath.Join(dir, "chart", "templates"), 0o700))
			check(t, os.CopyFS(filepath.Join(dir, "deploy", "helm-plugin"), os.DirFS("../../deploy/helm-plugin")))
			files := stringMap{"Chart.yaml": "{apiVersion: v2, name: chart, version: 0.1.0}"}
			const certManager = "quay.io/jetstack/cert-manager-"
			for name, image := range (stringMap{"controller": certManager + "controller:v1.21.3", "webhook": certManager + "webhook:v1.21.3", "www": "nginx:1.29"}) {
				manifest := workloadYAML("Deployment", image, "null", "null")
				files["templates/"+name+".yaml"] = strings.NewReplacer("name: w,", "name: "+name+",", "app: w", "app: "+name).Replace(manifest)
			}
			for name, text := range files {
				check(t, os.WriteFile(filepath.Join(dir, "chart", name), []byte(text), 0o600))
			}

			cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
			path := strings.Join([]string{tools, filepath.Dir(binary), os.Getenv("PATH")}, string(os.PathListSeparator))
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + path, "KUBECONFIG=" + env.Kubeconfig, "HELM_NAMESPACE=" + ns}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			const want = "--leader-election --leader-election-lease-duration=140s --leader-election-renew-deadline=65s --leader-election-retry-period=5s" +
				" --leader-election --leader-election"
			if got := env.kubectl(t, "", "get", "deployments", "-n", ns, "-o", "jsonpath={.items[*].spec.template.spec.containers[0].args[*]}").Stdout; got != want {
				t.Errorf("the controller, its webhook and the web server have %q", got)
			}
		})
	}
}

func TestTheChartLeavesThePolicyToItsUser(t *testing.T) {
	parallel(t)
	// The chart's cluster-scoped objects have the names of those that the other tests use.
	own := newCluster(t)
	for tool := range helmScripts(t) {
		tools, err := cluster.Tool(t.Context(), tool)
		check(t, err)
		run := func(script string) string {
			t.Helper()
			out, err := own.Shell(t.Context(), "set -e; export PATH='"+tools+"':$PATH HELM_NAMESPACE="+tool+"; "+strings.ReplaceAll(script, "kubectl", "kubectl -n "+tool))
			check(t, err)
			return out
		}
		const upgrade = "helm upgrade --install any deploy/chart --create-namespace --reset-values --set selfSigned.enabled=true"
		if notes := run(upgrade); !strings.HasSuffix(notes, "\n  leasetune doctor --wait=5m --policy-namespace="+tool+"\n") {
			t.Errorf("%s prints:\n%s", tool, notes)
		}
		run(`kubectl patch secret leasetune-self-signed -p '{"stringData":{"tls.crt":"kept"}}'`)
		for _, step := range []struct{ script, want string }{
			{script: "kubectl create configmap leasetune-policy --from-literal=preset=fast; " + upgrade + " --set replicas=3", want: "fast"},
			{script: "helm rollback any 1", want: "fast"},
			{script: "kubectl delete configmap leasetune-policy; " + upgrade + " --set policy.preset=openshift", want: "openshift"},
			{script: "helm rollback any 1", want: "openshift"},
			{script: upgrade + " --set policy.preset=kubernetes", want: "kubernetes"},
			{script: upgrade, want: "kubernetes"},
		} {
			run(step.script)
			got := run("kubectl get configmap/leasetune-policy secret/leasetune-self-signed -o jsonpath='{.items[*].data}'")
			if got != `{"preset":"`+step.want+`"} {"tls.crt":"a2VwdA=="}` {
				t.Errorf("with %s, after %s: %s", tool, step.script, got)
			}
		}
		run("helm uninstall any; kubectl get configmap leasetune-policy")
	}
}
