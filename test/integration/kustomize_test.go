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

// kustomizeBuild runs the real kustomize over some workloads, with the manual's transformer.
func kustomizeBuild(t *testing.T, workloads ...string) (cluster.Output, error) {
	t.Helper()
	tools, err := cluster.Tool(t.Context(), "kustomize")
	check(t, err)
	dir := t.TempDir()
	for name, text := range (stringMap{
		"kustomization.yaml": "resources: [workloads.yaml]\ntransformers: [leasetune.yaml]\n",
		"leasetune.yaml":     transformer(t),
		"workloads.yaml":     strings.Join(workloads, "---"),
		"policy.yaml":        policyJSON(t, cluster.Namespace, stringMap{"preset": "openshift"}),
	}) {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), filepath.Join(tools, "kustomize"), "build", "--enable-alpha-plugins", "--enable-exec", dir)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + dir, "PATH=" + filepath.Dir(binary)}, &stdout, &stderr
	err = cmd.Run()
	return cluster.Output{Stdout: stdout.String(), Stderr: stderr.String()}, err
}

func transformer(t *testing.T) string {
	t.Helper()
	return manual.Find(t, "docs/render.md", "config.kubernetes.io/function")
}

func TestRenderIsAKRMFunction(t *testing.T) {
	parallel(t)
	named := func(name, image, annotations string) string {
		return strings.Replace(workloadYAML("Deployment", image, annotations, "{a: b}"), "name: w,", "name: "+name+",", 1)
	}
	controller := named("controller", "quay.io/jetstack/cert-manager-controller:v1.21.3", "{}")
	out, err := kustomizeBuild(t, controller, named("webhook", "quay.io/jetstack/cert-manager-webhook:v1.21.3", "{}"), named("old", "csi-attacher:v3.1.0", "{}"))
	if err != nil || strings.Count(out.Stdout, "kind: Deployment\n") != 3 || strings.Count(out.Stdout, "- --leader-election-lease-duration=137s\n") != 1 ||
		!strings.Contains(out.Stderr, `Deployment "old": container "main" gets no timers (UnsupportedVersion)`) {
		t.Errorf("%v: %v", err, out)
	}

	out, err = kustomizeBuild(t, controller, named("old", "csi-attacher:v3.1.0", optIn))
	if err == nil || out.Stdout != "" || !strings.Contains(out.Stderr, "(UnsupportedVersion)") {
		t.Errorf("with a skip in something annotated: %v: %v", err, out)
	}
}
