package inject

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"
)

func fieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

// A plan that depends on one value of a field would pass any test with random Pods, so this reads the planner's source.
// It goes by names alone, and so needs to be told of a name that means something else there.
func TestThePlannerNamesNoFieldThatPodFieldsDrops(t *testing.T) {
	var f PodFields
	kept := fieldNames[ContainerFields]()
	for _, part := range []reflect.Type{reflect.TypeOf(f.Metadata), reflect.TypeOf(f.Spec)} {
		for field := range part.Fields() {
			kept = append(kept, field.Name)
		}
	}
	// This is read of a workload's own metadata, which the webhook decodes whole.
	kept = append(kept, "DeletionTimestamp")
	all := slices.Concat(fieldNames[metav1.ObjectMeta](), fieldNames[corev1.PodSpec](), fieldNames[corev1.Container](), []string{"Status"})

	own, _ := filepath.Glob("*.go")
	dialects, _ := filepath.Glob("../dialect/*.go")
	seen := map[string]bool{}
	for _, path := range slices.Concat(own, dialects) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			name := strings.TrimPrefix(selector.Sel.Name, "Get")
			seen[name] = true
			if slices.Contains(all, name) && !slices.Contains(kept, name) {
				t.Errorf("%s reads %s; add it to PodFields", path, name)
			}
		}
	}
	for _, name := range kept {
		if !seen[name] {
			t.Errorf("nothing reads %s", name)
		}
	}
}

// The fields that matter are set by hand, and all others at random.
func TestDecodingAndTrimmingChangeNoPlan(t *testing.T) {
	// Random managed fields would not be JSON.
	fill := randfill.NewWithSeed(5).NilChance(0).NumElements(1, 2).SkipFieldsWithPattern(regexp.MustCompile("ManagedFields")).Fill
	whole := Owner{Meta: &metav1.ObjectMeta{}, Template: &corev1.PodTemplateSpec{}}
	fill(whole.Meta)
	fill(whole.Template)
	whole.Meta.Annotations = annotations{ProfileKey: "fast"}
	whole.Template.Labels = map[string]string{"tier": "edge"}
	whole.Template.Annotations = annotations{dialectKey: "leader-elect", defaultContainerKey: "manager"}
	byEnv := corev1.Container{Name: "by-env", Image: "acme/by-env", Env: []corev1.EnvVar{{Name: "LEASE", Value: "1s"}}}
	sidecar := attacher
	sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	inFull := func(all ...corev1.Container) containers {
		for i, c := range all {
			fill(&all[i])
			all[i].Name, all[i].Image, all[i].Command, all[i].Args, all[i].Env, all[i].RestartPolicy = c.Name, c.Image, c.Command, c.Args, c.Env, c.RestartPolicy
		}
		return all
	}
	whole.Template.Spec.Containers, whole.Template.Spec.InitContainers = inFull(byEnv, manager), inFull(resizer, sidecar)

	written, err := json.Marshal(whole.Template)
	if err != nil {
		t.Fatal(err)
	}
	var decoded PodFields
	if err := json.Unmarshal(written, &decoded); err != nil {
		t.Fatal(err)
	}
	ns := Namespace{Policies: testPolicies}
	want := PlanManifest(whole, ns, "")
	if len(want.Patch) != 8 {
		t.Fatalf("three containers should get timers, and the patch is %v", want.Patch)
	}
	for name, owner := range map[string]*Owner{"decoded": {Meta: whole.Meta, Template: decoded.Template()}, "trimmed": whole.Trimmed()} {
		if diff := cmp.Diff(want, PlanManifest(*owner, ns, "")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if diff := cmp.Diff(decoded.Template(), owner.Template, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s has other fields than PodFields (-want +got):\n%s", name, diff)
		}
	}
}
