package webhook

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// rewriter is another webhook, which gives each image another name. It leaves alone one that it has written itself.
type rewriter struct {
	name    string
	rewrite func(image string) string
}

var (
	zeroDigest = "@sha256:" + strings.Repeat("0", 64)

	rewriters = []rewriter{
		{name: "a mirror", rewrite: func(image string) string { return "mirror.example/" + strings.TrimPrefix(image, "mirror.example/") }},
		{name: "a tag and a digest", rewrite: func(image string) string { return strings.TrimSuffix(image, zeroDigest) + zeroDigest }},
		{name: "a digest alone", rewrite: func(image string) string {
			name, _, _ := strings.Cut(strings.TrimSuffix(image, zeroDigest), ":")
			return name + zeroDigest
		}},
		{name: "a flat mirror", rewrite: func(image string) string {
			return "mirror.example/all-" + strings.TrimPrefix(image, "mirror.example/all-")
		}},
	}
)

func allContainers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

func (r rewriter) admit(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for _, list := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range list {
			list[i].Image = r.rewrite(list[i].Image)
		}
	}
	return pod
}

func admitPod(t *testing.T, handlers map[string]http.Handler, path string, pod *corev1.Pod) *corev1.Pod {
	t.Helper()
	sent, err := json.Marshal(pod)
	if err != nil {
		t.Fatal(err)
	}
	req := create("", "Pod", string(sent))
	var after corev1.Pod
	if err := json.Unmarshal([]byte(admitted(t, req, send(t, handlers, path, req))), &after); err != nil {
		t.Fatal(err)
	}
	return &after
}

func sameCommandLine(a, b corev1.Container) bool {
	return slices.Equal(a.Command, b.Command) && slices.Equal(a.Args, b.Args) && slices.Equal(a.Env, b.Env)
}

// drawPod returns a Pod whose images are valid, so that a rewriter has something to work on. It has no status.
func (g generator) drawPod() *corev1.Pod {
	for {
		pod := g.pod()
		delete(pod.Annotations, statusKey)
		isOdd := func(c corev1.Container) bool { return !slices.Contains(propertyImages, c.Image) }
		if !slices.ContainsFunc(allContainers(pod), isOdd) {
			return pod
		}
	}
}

func TestARewriteAfterOursChangesNoCommandLineAndNoStatus(t *testing.T) {
	g, handlers, patched := generator{rand.New(rand.NewPCG(6, 6))}, handlersOver(propertyPolicies), 0
	for i := range 1000 {
		path, r := podPaths[i%2], rewriters[i/2%len(rewriters)]
		came := g.drawPod()
		alone := admitPod(t, handlers, path, came)
		rewritten := r.admit(alone)
		if got := admitPod(t, handlers, path, rewritten); !equality.Semantic.DeepEqual(got, rewritten) {
			t.Fatalf("%s after ours, on %v (-first pass +second):\n%s", r.name, came.Annotations, cmp.Diff(rewritten, got))
		}
		if !slices.EqualFunc(allContainers(came), allContainers(alone), sameCommandLine) {
			patched++
		}
	}
	if patched < 150 {
		t.Errorf("only %d Pods got timers", patched)
	}
}

// A webhook before ours can take the version or the name out of an image, and then leasetune sees just what it would
// if the user had written that. So there are two exceptions, and in neither is it silent or guessing.
func TestARewriteBeforeOursGivesTheSameCommandLineOrNone(t *testing.T) {
	g, handlers, seen := generator{rand.New(rand.NewPCG(7, 7))}, handlersOver(propertyPolicies), map[string]int{}
	for i := range 1000 {
		path, before := podPaths[i%2], rewriters[i/2%len(rewriters)]
		came := g.drawPod()
		want := allContainers(admitPod(t, handlers, path, came))
		got := admitPod(t, handlers, path, before.admit(came))
		// The API server goes round once more, after a webhook behind ours has changed the Pod.
		got = admitPod(t, handlers, path, rewriters[g.IntN(len(rewriters))].admit(got))
		for j, c := range allContainers(got) {
			sent := allContainers(came)[j]
			_, namesDialect := came.Annotations["leasetune.io/dialect"]
			switch {
			case sameCommandLine(c, want[j]):
				seen["the same"]++
			case sameCommandLine(c, sent):
				seen["unchanged"]++
			case before.name == "a digest alone" && strings.Contains(warningsAbout(t, got, c.Name), "its version is assumed"):
				seen["the version is assumed"]++
			case before.name == "a flat mirror" && (namesDialect || slices.ContainsFunc(slices.Concat(sent.Command, sent.Args), timerFlag.MatchString)):
				seen["the annotation or the flags decide"]++
			default:
				t.Fatalf("%s before ours, on %v (-without it +with it):\n%s", before.name, got.Annotations, cmp.Diff(want[j], c))
			}
		}
	}
	if len(seen) != 4 {
		t.Errorf("the generator reached only %v", seen)
	}
}

func warningsAbout(t *testing.T, pod *corev1.Pod, container string) string {
	t.Helper()
	var status struct {
		Containers []struct {
			Name     string
			Warnings []string
		}
	}
	if err := json.Unmarshal([]byte(pod.Annotations[statusKey]), &status); err != nil {
		t.Fatal(err)
	}
	for _, c := range status.Containers {
		if c.Name == container {
			return strings.Join(c.Warnings, "\n")
		}
	}
	return ""
}
