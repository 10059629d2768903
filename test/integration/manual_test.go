package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// excerptOf finds the comment with which a block says that it is part of a file.
var excerptOf = regexp.MustCompile(`^# (\S+\.yaml)\n`)

// A block of a new kind fails here, until this test knows what to do with it.
func TestTheProductAcceptsEveryManifestInTheManual(t *testing.T) {
	parallel(t)
	// The manifests name namespaces, and the cluster's policy, that other tests use.
	env := newEnvironment(t)
	manifests := 0
	for _, block := range manual.Blocks(t) {
		if block.Language != "yaml" && !strings.Contains(block.Text, "apiVersion") && block.Language != "" {
			continue
		}
		t.Run(fmt.Sprint(filepath.Base(block.Page), ":", block.Line), func(t *testing.T) {
			switch excerpt := excerptOf.FindStringSubmatch(block.Text); {
			case block.Text == transformer(t):
				// TestRenderIsAKRMFunction gives this to kustomize.
			case slices.Contains(callerFiles(t), block.Text):
				// TestOnlyACallerWithACertificateIsAnswered gives these to kube-apiserver.
			case strings.Contains(block.Text, "deploy/chart"):
				env.hasValuesOfTheChart(t, block.Text)
			case strings.HasPrefix(block.Text, "policy:"):
				env.isAccepted(t, env.paste(t, "'"+helm4(t)+"' template leasetune deploy/chart -n leasetune-system -s templates/policy.yaml -f "+saved(t, block.Text)))
			case strings.HasPrefix(block.Text, "apiVersion:"):
				manifests++
				env.isAccepted(t, block.Text)
			case strings.HasPrefix(block.Text, "resources:"):
				env.isAnOverlay(t, block.Text)
			case excerpt != nil:
				file, err := os.ReadFile(filepath.Join("../..", excerpt[1]))
				if check(t, err); !strings.Contains(string(file), strings.TrimPrefix(block.Text, excerpt[0])) {
					t.Errorf("%s does not hold this", excerpt[1])
				}
			case block.Page == "docs/getting-started.md" && block.Language == "console":
				// TestGettingStarted compares this with what a real cluster prints.
			case strings.HasPrefix(block.Text, "matchConditions:"):
				// TestALeaderOutlivesAWebhookThatHangsOnceTheFixIsPasted compares this with the fix.
			case block.Text == recipe(t, "extraArgs"):
				// This is kubeadm's. TestRecipeForTheControlPlane gives its flags to kube-apiserver.
			default:
				t.Errorf("nothing checks this block:\n%s", block.Text)
			}
		})
	}
	if manifests == 0 {
		t.Error("found no manifest")
	}
}

func TestTheReadmeShowsTheArgumentsOfItsPolicy(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	env.kubectl(t, "", "create", "namespace", "demo")
	env.kubectl(t, "", "create", "deployment", "scheduler", "-n", "demo", "--image=registry.k8s.io/kube-scheduler:v1.34.3", "--", "kube-scheduler")
	env.paste(t, manual.Find(t, "README.md", "kubectl annotate"))
	env.kubectl(t, manual.Find(t, "README.md", "kind: ConfigMap"), "apply", "-f", "-")
	deployment, err := env.Client.AppsV1().Deployments("demo").Get(t.Context(), "scheduler", metav1.GetOptions{})
	check(t, err)
	eventually(t, func() error {
		pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
		pod.Name = "scheduler"
		container := env.createPod(t, "demo", pod, metav1.DryRunAll).Spec.Containers[0]
		got := slices.Concat(container.Command[1:], container.Args)
		if !slices.Equal(got, strings.Fields(manual.Find(t, "README.md", "--leader-elect-lease-duration"))) {
			return fmt.Errorf("a new Pod gets %q", got)
		}
		return nil
	})
}

// isAccepted gives manifests to the API server and the webhook, and to render. Neither may refuse them or warn.
func (env *environment) isAccepted(t *testing.T, manifests string) {
	t.Helper()
	// The webhook says this of each new policy, which shows that it was asked.
	const expected = "Warning: leasetune: running Pods keep their timers; "
	env.kubectl(t, "", "delete", "configmaps", "--all-namespaces", "--field-selector=metadata.name=leasetune-policy")
	policies, warnings := strings.Count(manifests, "  name: leasetune-policy\n"), env.kubectl(t, manifests, "apply", "-f", "-").Stderr
	if strings.Count(warnings, expected) != policies || strings.Count(warnings, "\n") != policies {
		t.Errorf("for %d policies, kubectl apply says:\n%s", policies, warnings)
	}

	file := filepath.Join(t.TempDir(), "manifests.yaml")
	check(t, os.WriteFile(file, []byte(manifests), 0o600))
	args := []string{"render", "--profile", "default", "-f", file, "-f", "-"}
	if policies > 0 {
		args = append(args, "--policy", file)
	}
	if namespace := regexp.MustCompile(`\n  namespace: "?([\w-]+)`).FindStringSubmatch(manifests); namespace != nil {
		args = append(args, "--namespace", namespace[1])
	}
	pod := strings.Replace(staticPod("kube-scheduler", "v1.34.3"), "  namespace: kube-system\n", "", 1)
	if out, status := leasetune(t, pod, args...); status != 0 || out.Stderr != "" {
		t.Errorf("render ends with %d:\n%s", status, out.Stderr)
	}
}

// hasValuesOfTheChart gives Helm the values of an Argo CD Application or a Flux HelmRelease.
func (env *environment) hasValuesOfTheChart(t *testing.T, manifest string) {
	t.Helper()
	var release struct {
		Spec struct {
			Values json.RawMessage
			Source struct {
				Helm struct{ ValuesObject json.RawMessage }
			}
		}
	}
	check(t, yaml.Unmarshal([]byte(manifest), &release))
	values := filepath.Join(t.TempDir(), "values.json")
	check(t, os.WriteFile(values, slices.Concat(release.Spec.Values, release.Spec.Source.Helm.ValuesObject), 0o600))
	out, err := env.Shell(t.Context(), helm4(t)+" template leasetune deploy/chart -f "+values)
	check(t, err)
	contains(t, out, `image: "registry.example.com/leasetune:v1"`, "--self-signed-secret", "name: leasetune-handover", `"namespaces": "*"`)
}

// helm4 returns the path of that program.
func helm4(t *testing.T) string {
	t.Helper()
	tools, err := cluster.Tool(t.Context(), "helm-4")
	check(t, err)
	return filepath.Join(tools, "helm")
}

// isAnOverlay builds a kustomization in a folder beside deploy. It must give the Deployment an image of the user's.
func (env *environment) isAnOverlay(t *testing.T, kustomization string) {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS("../../deploy")))
	check(t, os.Mkdir(filepath.Join(dir, "overlay"), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "overlay", "kustomization.yaml"), []byte(kustomization), 0o600))
	if out := env.kubectl(t, "", "kustomize", filepath.Join(dir, "overlay")); out.Stderr != "" || !strings.Contains(out.Stdout, "image: registry.example.com/leasetune:") {
		t.Errorf("got %v", out)
	}
}
