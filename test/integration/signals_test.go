package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// skippedPod belongs to a controller that need not exist.
func skippedPod(owner string) *corev1.Pod {
	pod := newPod("controller:latest", stringMap{profileKey: "default"})
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "acme.example/v1", Kind: "Operator", Name: owner, UID: types.UID(owner), Controller: new(true)}}
	return pod
}

// eventsUpTo waits for an Event on the owner "last", and returns ours by their owners. They are sent in order.
func (env *environment) eventsUpTo(t *testing.T, namespace string) (byOwner map[string]corev1.Event) {
	t.Helper()
	env.createPod(t, namespace, skippedPod("last"))
	eventually(t, func() error {
		list, err := env.Client.CoreV1().Events(namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "source=leasetune"})
		check(t, err)
		byOwner = map[string]corev1.Event{}
		for _, event := range list.Items {
			byOwner[event.InvolvedObject.Name] = event
		}
		if _, ok := byOwner["last"]; !ok {
			return errors.New("the last Event has not come")
		}
		return nil
	})
	return byOwner
}

func TestTheOwnerOfASkippedPodGetsAFewEvents(t *testing.T) {
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, nil)
	for range 30 {
		env.createPod(t, ns, skippedPod("busy"))
	}
	env.createPod(t, ns, skippedPod("dry-run"), metav1.DryRunAll)
	patched, bare := skippedPod("patched"), skippedPod("")
	patched.Spec.Containers[0].Image, bare.OwnerReferences = attacherImage, nil
	env.createPod(t, ns, patched)
	env.createPod(t, ns, bare)

	events := env.eventsUpTo(t, ns)
	busy := events["busy"]
	got := fmt.Sprintln(len(events), busy.Count, busy.Type, busy.Reason, busy.InvolvedObject.Kind, busy.InvolvedObject.UID, busy.Message)
	if want := `2 5 Warning Unrecognized Operator busy container "main" gets no timers (Unrecognized): no dialect lists image`; !strings.HasPrefix(got, want) {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestAdmissionsAreCounted(t *testing.T) {
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, optedIn)
	counts := func(labels string, f func()) {
		t.Helper()
		pattern := `leasetune_admissions_total\{` + labels + `\}`
		f()
		before := env.metric(t, pattern)
		f()
		if n := env.metric(t, pattern) - before; n != 1 {
			t.Errorf("%s went up by %d", labels, n)
		}
	}
	counts(`dry_run="false",kind="pod",reason="",result="patched"`, func() { env.createPod(t, ns, newPod(attacherImage, nil)) })
	counts(`dry_run="true",kind="pod",reason="",result="unchanged"`, func() { env.createPod(t, ns, newPod("nginx", nil), metav1.DryRunAll) })
	counts(`dry_run="false",kind="pod",reason="UnknownProfile",result="skipped"`, func() { env.createPod(t, ns, newPod("nginx", stringMap{profileKey: ns})) })
	counts(`dry_run="true",kind="workload",reason="Unrecognized",result="skipped"`, func() {
		env.kubectl(t, workloadYAML("Deployment", "nginx", "{leasetune.io/profile: fast}", "null"), "create", "--dry-run=server", "-f", "-")
	})
	counts(`dry_run="false",kind="policy",reason="InvalidPolicy",result="refused"`, func() {
		_, _ = env.Kubectl(t.Context(), policyJSON(t, ns, stringMap{"preset": "?"}), "create", "-f", "-")
	})
	env.metric(t, "go_goroutines")
	if text, err := env.hook.Metrics(t.Context()); err != nil || strings.Contains(text, ns) {
		t.Errorf("a label holds %s, or: %v", ns, err)
	}
}

func TestAnInvalidPolicyShowsInTheMetrics(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	shows := func(want string) {
		t.Helper()
		eventually(t, func() error {
			const series = `leasetune_policies\{scope="cluster",valid="%v"\}`
			if got := fmt.Sprint(env.metric(t, fmt.Sprintf(series, true)), " valid, ", env.metric(t, fmt.Sprintf(series, false)), " invalid"); got != want {
				return fmt.Errorf("got %s, want %s", got, want)
			}
			return nil
		})
	}
	shows("0 valid, 0 invalid")
	env.whileDown(t, func() { env.applyPolicy(t, cluster.Namespace, stringMap{"preset": "?"}) })
	shows("0 valid, 1 invalid")
	env.applyPolicy(t, cluster.Namespace, stringMap{"preset": "fast"})
	shows("1 valid, 0 invalid")
}

func TestTheLogHoldsNoArgumentsOrEnvironment(t *testing.T) {
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, nil)
	pods := []*corev1.Pod{newPod(attacherImage, stringMap{profileKey: "default"}), skippedPod("owner")}
	// The skip's message quotes this word.
	pods[1].Spec.Containers[0].Command = []string{"/hooks/hunter2.sh"}
	for _, pod := range pods {
		pod.Spec.Containers[0].Args = []string{"--token=hunter2"}
		pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "hunter2", Value: "hunter2"}}
		env.createPod(t, ns, pod)
	}
	// The API server refuses this one's Event, which holds that message.
	env.post(t, strings.NewReader(`{"apiVersion":"admission.k8s.io/v1","request":{"uid":"1","operation":"CREATE","namespace":"no-such-namespace","kind":{"kind":"Pod"},`+
		`"object":`+toJSON(t, pods[1])+`}}`))
	env.post(t, strings.NewReader(`{"apiVersion":"admission.k8s.io/v1","request":{"operation":"CREATE","kind":{"kind":"Pod"},"object":{"spec":{"containers":[{"args":"hunter2"}]}}}}`))
	env.post(t, strings.NewReader(`{"args":["hunter2"`))
	env.eventsUpTo(t, ns)

	for _, want := range []string{"Patched a Pod", `"reason":"ShellCommand"`, "Could not create an Event", "Admitted an object unchecked", "Refused a request"} {
		if !strings.Contains(env.hook.Log(), want) {
			t.Errorf("the log lacks %s", want)
		}
	}
	for line := range strings.Lines(env.hook.Log()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "hunter2") {
			t.Errorf("the log has %s", line)
		}
	}
}
