package webhook

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/randfill"

	"github.com/leasetune/leasetune/policy/inject"
)

// This fails if the planner comes to read a field that decodedPod lacks.
func TestTheFieldsThatAreNotDecodedChangeNoPlan(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(4, 4))}
	// Random managed fields would not be JSON.
	fill := randfill.NewWithSeed(4).NumElements(1, 2).SkipFieldsWithPattern(regexp.MustCompile("ManagedFields")).Fill
	inFull := func(containers []corev1.Container) []corev1.Container {
		for i, c := range containers {
			full := &containers[i]
			fill(full)
			full.Name, full.Image, full.Command, full.Args, full.Env, full.RestartPolicy = c.Name, c.Image, c.Command, c.Args, c.Env, c.RestartPolicy
		}
		return containers
	}
	for i := range 500 {
		drawn := g.pod()
		whole := &corev1.Pod{ObjectMeta: drawn.ObjectMeta}
		whole.Name = "controller"
		fill(&whole.Spec)
		whole.Spec.Containers, whole.Spec.InitContainers = inFull(drawn.Spec.Containers), inFull(drawn.Spec.InitContainers)
		sent, err := json.Marshal(whole)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := decodePod(sent)
		if err != nil {
			t.Fatal(err)
		}
		ns := inject.Namespace{Policies: propertyPolicies.View("team"), OptedIn: i%2 == 0}
		if diff := cmp.Diff(inject.PlanPod(whole, ns), inject.PlanPod(decoded, ns)); diff != "" {
			t.Fatalf("%v\nthe plan differs (-whole +decoded):\n%s", decoded, diff)
		}
	}
}

func TestManagedFieldsAloneAreMetadataToKeep(t *testing.T) {
	req := create("", "Pod", `{"metadata":{"managedFields":[{"manager":"kubectl"}]},"spec":{"containers":[{"name":"a","image":"csi-attacher"}]}}`)
	got := admitted(t, req, send(t, handlersOver(views{}), "/mutate-namespace-pods", req))
	if !strings.Contains(got, `"managedFields":[{"manager":"kubectl"}]`) || !strings.Contains(got, "leasetune.io/status") {
		t.Errorf("got %s", got)
	}
}
