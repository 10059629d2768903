package webhook

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
)

const statusKey = "leasetune.io/status"

var propertyPolicies = views{"team": {Cluster: parsePolicy("system", map[string]string{
	"broken.preset": "?", "ttl.timer.ttl": "30m", "fast.timer.ttl": "1m",
	"dialects.yaml": `
- {name: by-env, images: [by-env], versions: ">=1.0.0", timers: {leaseDuration: {env: TIMER_L}, renewDeadline: {env: TIMER_D}, retryPeriod: {fixed: 2s}}}
- {name: gate, images: [gate], speaks: leader-elect, harm: [{maxLease: 15s, versions: "<2.0.0", effect: it opens}]}
- {name: mixed, images: [mixed], subcommand: run, parser: kingpin, speaks: leader-elect, timers: {ttl: {env: TIMER_TTL}}}
`,
})}}

var (
	podPaths       = []string{"/mutate-pods", "/mutate-namespace-pods"}
	propertyImages = []string{
		"csi-attacher:v4.0.0", "csi-provisioner", "csi-resizer:v1.0.0", "kube-scheduler:v1.34.3", "by-env", "by-env:v0.9.0", "mixed", "controller", "gate:v1.0.0", "gate:v2.0.0",
	}
)

type generator struct{ *rand.Rand }

// one picks from the choices, or now and then makes up a string of awkward characters.
func (g generator) one(choices ...string) string {
	if g.IntN(12) > 0 {
		return choices[g.IntN(len(choices))]
	}
	awkward := []rune("-=,./~\"'\\${}()[]\n\x00\x1b aZ9é\u2028")
	made := make([]rune, g.IntN(8))
	for i := range made {
		made[i] = awkward[g.IntN(len(awkward))]
	}
	return strings.Repeat(string(made), 1+g.IntN(2)*g.IntN(2)*g.IntN(500))
}

func (g generator) words(first ...string) []string {
	var words []string
	if g.IntN(2) == 0 {
		words = strings.Fields(g.one(first...))
	}
	for range g.IntN(3) * g.IntN(4) {
		words = append(words, strings.Split(g.one(
			"--v=2", "--v 2", "--leader-elect", "true", "run", "--", "-", "", "in.yaml", "/data", "$(X)", "--note=$$(X)", "-c",
			"--leader-elect-lease-duration=1s", "-leader-elect-renew-deadline 1s", "--leader_elect_retry_period=$(P)",
			"--leader-election-lease-duration 1s", "--leader-election-retry-period=1s",
			"--leader-elect-lease-duration=1s --leader-elect-renew-deadline=1s --leader-elect-retry-period=1s",
		), " ")...)
	}
	return words
}

func (g generator) container(name string) corev1.Container {
	c := corev1.Container{
		Name:  name,
		Image: g.one(propertyImages...),
		Args:  g.words("run", "--v=2", "/ctl", "kube-scheduler"),
	}
	if g.IntN(2) == 0 {
		c.Command = append(strings.Fields(g.one("/ctl", "/csi-attacher", "kube-scheduler", "tini -- /ctl", "/go-runner", "sh -c", "env A=b")), g.words("run")...)
	}
	for range g.IntN(4) {
		c.Env = append(c.Env, corev1.EnvVar{Name: g.one("TIMER_L", "TIMER_D", "TIMER_TTL", "OTHER"), Value: g.one("1s", "75s")})
	}
	return c
}

func (g generator) pod() *corev1.Pod {
	pod := &corev1.Pod{}
	pod.Annotations = map[string]string{}
	annotate := func(chance int, key string, values ...string) {
		if g.IntN(100) < chance {
			pod.Annotations[key] = g.one(values...)
		}
	}
	annotate(75, "leasetune.io/profile", "default", "default", "default", "fast", "fast", "ttl", "broken", "none")
	annotate(20, "leasetune.io/containers", "c0", "c0=leader-elect,c1", "c1=by-env, i0=mixed", "c9")
	annotate(40, "leasetune.io/dialect", "leader-elect", "leader-election", "csi-provisioner", "by-env")
	annotate(10, "leasetune.io/inherited", `{"leasetune.io/profile":"fast"}`, `{"leasetune.io/revision":"1"}`, `{"a":1}`, "null")
	annotate(20, statusKey, "{}", `{"profile":"forged"}`,
		`{"profile":"forged","images":{"c0":"csi-attacher:v4.0.0","c1":"by-env"}}`, `{"profile":"forged","images":{"c0":"csi-resizer:v1.0.0"}}`)
	annotate(20, "kubectl.kubernetes.io/default-container", "c0", "c1")
	annotate(20, g.one("leasetune.io/other", "team"), "x")
	for i := range 1 + g.IntN(2)*g.IntN(3) {
		pod.Spec.Containers = append(pod.Spec.Containers, g.container(fmt.Sprint("c", i)))
	}
	for i := range g.IntN(2) * g.IntN(3) {
		c := g.container(fmt.Sprint("i", i))
		if g.IntN(2) == 0 {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
	}
	return pod
}

var timerFlag = regexp.MustCompile(`^--?leader[-_]elect(ion)?[-_](lease[-_]duration|renew[-_]deadline|retry[-_]period)(=|$)`)

// withoutTimers returns the Pod less its status, and less the timers of the containers that the status says were patched.
func withoutTimers(pod *corev1.Pod, patched []string) *corev1.Pod {
	pod = pod.DeepCopy()
	delete(pod.Annotations, statusKey)
	for _, list := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range list {
			c := &list[i]
			if !slices.Contains(patched, c.Name) {
				continue
			}
			c.Env = slices.DeleteFunc(c.Env, func(v corev1.EnvVar) bool { return strings.HasPrefix(v.Name, "TIMER_") })
			isValue := false
			isTimer := func(word string) bool {
				wasValue := isValue
				isValue = timerFlag.MatchString(word) && !strings.Contains(word, "=")
				return wasValue || timerFlag.MatchString(word)
			}
			c.Command, c.Args = slices.DeleteFunc(c.Command, isTimer), slices.DeleteFunc(c.Args, isTimer)
		}
	}
	return pod
}

func TestAnyPodIsAdmittedWithOnlyItsTimersAndStatusChanged(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 3))}
	handlers := handlersOver(propertyPolicies)
	seen := map[string]int{}
	for i := range 3000 {
		path := podPaths[i%2]
		before := g.pod()
		sent, err := json.Marshal(before)
		if err != nil {
			t.Fatal(err)
		}
		req := create("", "Pod", string(sent))
		response := send(t, handlers, path, req)
		result := admitted(t, req, response)

		var after corev1.Pod
		if err := json.Unmarshal([]byte(result), &after); err != nil {
			t.Fatal(err)
		}
		patched := checkStatus(t, &after, seen)
		if diff := cmp.Diff(withoutTimers(before, patched), withoutTimers(&after, patched), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s\nmore than the timers changed (-before +after):\n%s", sent, diff)
		}
		if again := send(t, handlers, path, create("", "Pod", result)); again.Patch != nil {
			t.Fatalf("%s\na second pass gives %s", sent, again.Patch)
		}
		for _, warning := range response.Warnings {
			if strings.ContainsFunc(warning, unicode.IsControl) || strings.Contains(warning, "InternalError") {
				t.Fatalf("%s\nthe warning %q", sent, warning)
			}
		}
	}
	for _, outcome := range []string{
		"leader-elect", "leader-election", "by-env", "UnknownProfile", "InvalidPolicy", "InvalidAnnotation", "UnknownContainer",
		"AmbiguousContainer", "UnknownDialect", "Unrecognized", "NotConfigurable", "UnsupportedVersion", "ShellCommand", "NoCommand", "UnsafeTimers",
	} {
		if seen[outcome] < 5 {
			t.Errorf("the generator reached %s only %d times", outcome, seen[outcome])
		}
	}
}

// checkStatus counts the dialects and reasons in a Pod's status, and returns the containers that it says were patched.
func checkStatus(t *testing.T, pod *corev1.Pod, seen map[string]int) (patched []string) {
	t.Helper()
	value, ok := pod.Annotations[statusKey]
	if profile := pod.Annotations["leasetune.io/profile"]; !ok && (profile == "default" || profile == "broken") {
		t.Fatalf("an annotated Pod has no status: %v", pod)
	} else if !ok {
		return nil
	}
	var status struct {
		Profile, Reason string
		Containers      []struct{ Name, Dialect, Reason string }
	}
	err := json.Unmarshal([]byte(value), &status)
	if err != nil || len(value) > 4096 || status.Profile == "forged" || status.Reason == "" && len(status.Containers) == 0 {
		t.Fatalf("the status %s: %v", value, err)
	}
	seen[status.Reason]++
	for _, c := range status.Containers {
		seen[c.Dialect+c.Reason]++
		if c.Dialect != "" {
			patched = append(patched, c.Name)
		}
	}
	return patched
}
