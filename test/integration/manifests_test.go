package integration

import (
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// shipped returns the one object of a kind in deploy/default.
func shipped[T any](t *testing.T, env *environment, kind string) T {
	t.Helper()
	objects, err := env.Manifests(t.Context())
	check(t, err)
	var found []T
	for _, object := range objects {
		if object.GetKind() == kind {
			var typed T
			check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
			found = append(found, typed)
		}
	}
	if len(found) != 1 {
		t.Fatalf("deploy/default has %d of %s", len(found), kind)
	}
	return found[0]
}

func TestTheDeploymentFitsTheDefaultsOfServe(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	help, err := exec.CommandContext(t.Context(), binary, "serve", "--help").Output()
	check(t, err)
	container := shipped[appsv1.Deployment](t, env, "Deployment").Spec.Template.Spec.Containers[0]
	ports := stringMap{}
	for _, port := range container.Ports {
		ports[port.Name] = fmt.Sprint(":", port.ContainerPort)
	}
	for flag, want := range (stringMap{
		"cert-dir":                  container.VolumeMounts[0].MountPath,
		"webhook-bind-address":      ports["webhook"],
		"metrics-bind-address":      ports["metrics"],
		"health-probe-bind-address": ports[container.ReadinessProbe.HTTPGet.Port.StrVal],
	}) {
		if !regexp.MustCompile(`--` + flag + ` .*\(default "` + regexp.QuoteMeta(want) + `"\)`).Match(help) {
			t.Errorf("the default of --%s is not %q", flag, want)
		}
	}
	check(t, env.hook.Probe(t.Context(), container.ReadinessProbe.HTTPGet.Path))
	check(t, env.hook.Probe(t.Context(), container.LivenessProbe.HTTPGet.Path))
}
