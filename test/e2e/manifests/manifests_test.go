// Package manifests checks what kustomize makes of deploy, against the real types of every object. It needs no cluster.
package manifests

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const deploy = "../../../deploy"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// build returns the objects of a kustomization.
func build(t *testing.T, folder string) []runtime.Object {
	t.Helper()
	assets, err := cluster.Assets(t.Context())
	check(t, err)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), filepath.Join(assets, "kubectl"), "kustomize", folder)
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", folder, err, &stderr)
	}
	return decode(t, out)
}

// decode fails on any field that the objects' types do not have.
func decode(t *testing.T, out []byte) []runtime.Object {
	t.Helper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme, certmanagerv1.AddToScheme, monitoringv1.AddToScheme)
	check(t, builder.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	var objects []runtime.Object
	for document := range bytes.SplitSeq(out, []byte("\n---\n")) {
		object, _, err := decoder.Decode(document, nil, nil)
		check(t, err)
		objects = append(objects, object)
	}
	return objects
}

// overlay builds a kustomization that lies beside a copy of deploy.
func overlay(t *testing.T, kustomization string) []runtime.Object {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS(deploy)))
	check(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o600))
	return build(t, dir)
}

func all[T metav1.Object](objects []runtime.Object) []T {
	var found []T
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// find returns the object of a type and name, or the only one of that type.
func find[T metav1.Object](t *testing.T, objects []runtime.Object, name ...string) T {
	t.Helper()
	found := slices.DeleteFunc(all[T](objects), func(object T) bool { return name != nil && object.GetName() != name[0] })
	if len(found) != 1 {
		t.Fatal(fmt.Sprintf("there are %d of %T", len(found), *new(T)), name)
	}
	return found[0]
}
