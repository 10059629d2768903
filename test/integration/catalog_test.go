package integration

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

// catalogCase is an item of testdata/catalog.yaml, which explains the fields.
type catalogCase struct {
	Entry, Image, Line, Gets, Skip string
}

func (c catalogCase) container() corev1.Container {
	command, args, _ := strings.Cut(c.Line, "|")
	image := strings.Replace(c.Image, "DIGEST", "sha256:"+strings.Repeat("0", 64), 1)
	return corev1.Container{Name: "main", Image: image, Command: strings.Fields(command), Args: strings.Fields(args)}
}

func catalogCases(t *testing.T) []catalogCase {
	t.Helper()
	paths, err := filepath.Glob("testdata/catalog/*.yaml")
	check(t, err)
	var all []catalogCase
	for _, path := range append(paths, "testdata/catalog.yaml") {
		file, err := os.ReadFile(path)
		check(t, err)
		var cases []catalogCase
		check(t, yaml.UnmarshalStrict(file, &cases))
		all = append(all, cases...)
	}
	return all
}

// leasetune runs the real binary, and returns its exit status too.
func leasetune(t *testing.T, stdin string, args ...string) (cluster.Output, int) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "GORACE=halt_on_error=1 atexit_sleep_ms=0"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cluster.Output{Stdout: stdout.String(), Stderr: stderr.String()}, cmd.ProcessState.ExitCode()
}

// settingsOf returns a container's words, and then its variables.
func settingsOf(c corev1.Container) string {
	all := slices.Concat(c.Command, c.Args)
	for _, variable := range c.Env {
		all = append(all, variable.Name+"="+variable.Value)
	}
	return strings.Join(all, " ")
}

func TestTheWebhookAndRenderAgreeOnTheCatalog(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	cases, ns := catalogCases(t), env.newNamespace(t, nil)
	list := corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
	for i, tc := range cases {
		list.Items = append(list.Items, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "case-" + strconv.Itoa(i), Annotations: stringMap{profileKey: "openshift"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{tc.container()}},
		})
	}
	manifests, err := yaml.Marshal(list)
	check(t, err)
	out, status := leasetune(t, string(manifests), "render", "-f", "-")
	var rendered corev1.PodList
	if err := yaml.UnmarshalStrict([]byte(out.Stdout), &rendered); err != nil || status != 1 || len(rendered.Items) != len(cases) {
		t.Fatalf("render ends with %d and %d Pods: %v\n%s", status, len(rendered.Items), err, out.Stderr)
	}

	for i, tc := range cases {
		admitted := env.createPod(t, ns, &list.Items[i], metav1.DryRunAll)
		got, other := admitted.Spec.Containers[0], rendered.Items[i].Spec.Containers[0]
		if diff := cmp.Diff(got.Command, other.Command) + cmp.Diff(got.Args, other.Args) + cmp.Diff(got.Env, other.Env); diff != "" {
			t.Errorf("%s (-webhook +render):\n%s", tc.Image, diff)
		}
		var status struct {
			Containers []struct {
				Reason, Message string
				Warnings        []string
			}
		}
		check(t, json.Unmarshal([]byte(admitted.Annotations[statusKey]), &status))
		skip := status.Containers[0]
		if want := strings.TrimSpace(settingsOf(tc.container()) + " " + tc.Gets); settingsOf(got) != want || skip.Reason != tc.Skip {
			t.Errorf("%s:\ngot  %q %v\nwant %q %s", tc.Image, settingsOf(got), skip, want, tc.Skip)
		}
		// render has a line for the skip, or one for each warning, and no other.
		about := strconv.Quote(admitted.Name) + `: container "main"`
		var lines []string
		for _, warning := range skip.Warnings {
			lines = append(lines, about+": "+warning+"\n")
		}
		if tc.Skip != "" {
			lines = append(lines, about+" gets no timers ("+skip.Reason+"): "+skip.Message+"\n")
		}
		isUnsaid := func(line string) bool { return !strings.Contains(out.Stderr, line) }
		if strings.Count(out.Stderr, strconv.Quote(admitted.Name)+": ") != len(lines) || slices.ContainsFunc(lines, isUnsaid) {
			t.Errorf("%s: render does not say just %q", tc.Image, lines)
		}
	}
}

func TestEveryCatalogEntryHasACase(t *testing.T) {
	covered := map[string]bool{}
	for _, tc := range catalogCases(t) {
		d, skip := dialect.Builtin().ByImage(new(tc.container()))
		covered[tc.Entry] = d != nil && d.Name() == tc.Entry || skip != nil && strings.HasPrefix(skip.Message, strconv.Quote(tc.Entry)+": ")
		if tc.Entry != "" && !covered[tc.Entry] {
			t.Errorf("%s is not recognized as %s", tc.Image, tc.Entry)
		}
	}
	for _, e := range dialect.Catalog() {
		if !covered[e.Name] || e.Source == "" || e.Read == "" || len(e.Binaries) == 0 && e.NotConfigurable == "" {
			t.Errorf("%s needs a case, a source, the version that was read, and binaries", e.Name)
		}
	}
}
