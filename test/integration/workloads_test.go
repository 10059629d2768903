package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}

// workloadYAML returns a workload named "w". Its annotations and those of its template are YAML flow mappings.
func workloadYAML(kind, image, annotations, templateAnnotations string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: %s
metadata: {name: w, annotations: %s}
spec:
  selector: {matchLabels: {app: w}}
  template:
    metadata: {labels: {app: w}, annotations: %s}
    spec:
      tolerations: [{operator: Exists}]
      containers: [{name: main, image: %q, args: [--leader-election]}]
`, kind, annotations, templateAnnotations, image)
}

// addNode gives DaemonSets somewhere to run.
func (env *environment) addNode(tb testing.TB) {
	tb.Helper()
	_, err := env.Client.CoreV1().Nodes().Create(tb.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		check(tb, err)
	}
}

// settlesOn waits until the namespace has one Pod, as described. It plays the kubelet, so that rollouts go on.
func (env *environment) settlesOn(t *testing.T, namespace, want string) {
	t.Helper()
	pods := env.Client.CoreV1().Pods(namespace)
	eventually(t, func() error {
		list, err := pods.List(t.Context(), metav1.ListOptions{})
		check(t, err)
		for _, pod := range list.Items {
			if _, err := pods.Patch(t.Context(), pod.Name, types.MergePatchType, []byte(podReady), metav1.PatchOptions{}, "status"); err != nil {
				return err
			}
		}
		if len(list.Items) != 1 {
			return fmt.Errorf("there are %d Pods", len(list.Items))
		}
		return is(&list.Items[0], want)
	})
}

func (env *environment) get(t *testing.T, namespace, kind, path string) string {
	t.Helper()
	return env.kubectl(t, "", "get", "-n", namespace, kind, "w", "-o", "jsonpath="+path).Stdout
}

func TestAnnotatingAWorkloadRollsOutAndUndoes(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.addNode(t)
	for _, kind := range workloadKinds {
		t.Run(kind, func(t *testing.T) {
			ns := env.newNamespace(t, nil)
			podsAre := func(want string) {
				t.Run("its Pod is "+want, func(t *testing.T) {
					env.needs(t, "kube-controller-manager")
					env.settlesOn(t, ns, want)
				})
			}
			env.kubectl(t, workloadYAML(kind, attacherImage, "null", "null"), "create", "-n", ns, "-f", "-")
			original := env.get(t, ns, kind, "{.spec.template}")
			podsAre("untouched")

			if out := env.kubectl(t, "", "annotate", "-n", ns, kind, "w", profileKey+"=fast"); out.Stderr != "" {
				t.Errorf("warnings: %s", out.Stderr)
			}
			const inherited = `"annotations":{"leasetune.io/inherited":"{\"leasetune.io/profile\":\"fast\"}"},`
			if got, want := env.get(t, ns, kind, "{.spec.template}"), strings.Replace(original, `"metadata":{`, `"metadata":{`+inherited, 1); got != want {
				t.Errorf("the annotated template:\ngot  %s\nwant %s", got, want)
			}
			podsAre("6s/4s/1s from built-in")

			env.kubectl(t, "", "annotate", "-n", ns, kind, "w", profileKey+"-")
			if got := env.get(t, ns, kind, "{.spec.template}"); got != original {
				t.Errorf("the restored template:\ngot  %s\nwant %s", got, original)
			}
			podsAre("untouched")
		})
	}
}

func TestWritingAnUnchangedManifestStartsNoRollout(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	for _, kind := range workloadKinds {
		t.Run(kind, func(t *testing.T) {
			ns := env.newNamespace(t, nil)
			manifest := workloadYAML(kind, attacherImage, "{leasetune.io/profile: fast}", "{team: a}")
			env.kubectl(t, manifest, "apply", "--server-side", "-n", ns, "-f", "-")
			first := env.get(t, ns, kind, "{.spec.template}")
			if !strings.Contains(first, "leasetune.io/inherited") {
				t.Fatalf("nothing was inherited: %s", first)
			}
			env.kubectl(t, manifest, "apply", "--server-side", "-n", ns, "-f", "-")
			if generation := env.get(t, ns, kind, "{.metadata.generation}"); generation != "1" {
				t.Errorf("after server-side apply, the generation is %s", generation)
			}
			// An operator overwrites the whole template, with no leasetune.io/inherited in it.
			env.kubectl(t, "", "patch", "-n", ns, kind, "w", "--type=json", "-p", `[{"op":"replace","path":"/spec/template/metadata/annotations","value":{"team":"a"}}]`)
			if got := env.get(t, ns, kind, "{.metadata.generation} {.spec.template}"); got != "1 "+first {
				t.Errorf("after an overwrite:\ngot  %s\nwant 1 %s", got, first)
			}
		})
	}
}

func TestTemplateAnnotationsOfJobsAndCronJobs(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.needs(t, "kube-controller-manager")
	const jobSpec = `{template: {metadata: {annotations: {leasetune.io/profile: kubernetes}},
    spec: {restartPolicy: Never, containers: [{name: main, image: "` + attacherImage + `", args: [--leader-election]}]}}}`

	ns := env.newNamespace(t, nil)
	env.kubectl(t, "apiVersion: batch/v1\nkind: Job\nmetadata: {name: w}\nspec: "+jobSpec, "create", "-n", ns, "-f", "-")
	env.settlesOn(t, ns, "15s/10s/2s from built-in")

	ns = env.newNamespace(t, nil)
	env.kubectl(t, "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: w}\nspec: {schedule: '* * * * *', concurrencyPolicy: Forbid, jobTemplate: {spec: "+jobSpec+"}}",
		"create", "-n", ns, "-f", "-")
	// A run that looks missed starts at once.
	missed := fmt.Sprintf(`{"status":{"lastScheduleTime":%q}}`, time.Now().Add(-2*time.Minute).UTC().Format(time.RFC3339))
	env.kubectl(t, "", "patch", "-n", ns, "cronjob", "w", "--subresource=status", "--type=merge", "-p", missed)
	env.settlesOn(t, ns, "15s/10s/2s from built-in")
}

func TestAWorkloadThatWouldBeSkippedPrintsAWarning(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	const want = `Warning: leasetune: container "main" gets no timers (Unrecognized): no dialect lists image "controller:latest" with this command, ` +
		"and an unknown flag would crash it; if its --help shows timer flags, name their dialect in leasetune.io/dialect, and since --help does not show variables, look for those in its manual\n"
	const on = "{leasetune.io/profile: default}"
	for _, manifest := range []string{
		workloadYAML("Deployment", "controller:latest", on, "null"),
		workloadYAML("StatefulSet", "controller:latest", "null", on),
	} {
		if got := env.kubectl(t, manifest, "apply", "-n", env.newNamespace(t, nil), "-f", "-").Stderr; got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func TestRolloutUndoWarnsThatTheAnnotationStillApplies(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.needs(t, "kube-controller-manager")
	env.addNode(t)
	for _, kind := range []string{"StatefulSet", "DaemonSet"} {
		ns := env.newNamespace(t, nil)
		env.kubectl(t, workloadYAML(kind, attacherImage, "null", "null"), "create", "-n", ns, "-f", "-")
		env.settlesOn(t, ns, "untouched")
		env.kubectl(t, "", "annotate", "-n", ns, kind, "w", profileKey+"=fast")
		env.settlesOn(t, ns, "6s/4s/1s from built-in")

		const want = "Warning: leasetune: the workload's own annotations still apply, whatever its template is set back to; " +
			"to change its timers, change or remove leasetune.io/profile on the workload\n"
		if got := env.kubectl(t, "", "rollout", "undo", "-n", ns, kind, "w").Stderr; got != want {
			t.Errorf("%s:\ngot  %swant %s", kind, got, want)
		}
		if got := env.get(t, ns, kind, "{.metadata.generation}"); got != "2" {
			t.Errorf("%s: the generation is %s", kind, got)
		}
	}
}
