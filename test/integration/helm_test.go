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
	for tool, script := range helmScripts(t) {
		t.Run(tool, func(t *testing.T) {
			tools, err := cluster.Tool(t.Context(), tool)
			check(t, err)
			dir, ns := t.TempDir(), newNamespace(t, nil)
			check(t, os.MkdirAll(filepath.Join(dir, "chart", "templates"), 0o700))
			files := stringMap{"Chart.yaml": "{apiVersion: v2, name: chart, version: 0.1.0}"}
			for _, name := range []string{"controller", "webhook"} {
				manifest := workloadYAML("Deployment", "quay.io/jetstack/cert-manager-"+name+":v1.21.3", "null", "null")
				files["templates/"+name+".yaml"] = strings.NewReplacer("name: w,", "name: "+name+",", "app: w", "app: "+name).Replace(manifest)
			}
			for name, text := range files {
				check(t, os.WriteFile(filepath.Join(dir, "chart", name), []byte(text), 0o600))
			}

			cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
			path := strings.Join([]string{tools, filepath.Dir(binary), os.Getenv("PATH")}, string(os.PathListSeparator))
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + path, "KUBECONFIG=" + control.Kubeconfig, "HELM_NAMESPACE=" + ns}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			const want = "--leader-election --leader-election-lease-duration=75s --leader-election-renew-deadline=65s --leader-election-retry-period=5s" +
				" --leader-election"
			if got := kubectl(t, "", "get", "deployments", "-n", ns, "-o", "jsonpath={.items[*].spec.template.spec.containers[0].args[*]}").Stdout; got != want {
				t.Errorf("the controller and the webhook have %q", got)
			}
		})
	}
}
