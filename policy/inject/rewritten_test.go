package inject

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var keda = corev1.Container{Name: "keda", Image: "ghcr.io/kedacore/keda:2.15.0", Command: []string{"/keda"}}

const kedaMirror = "mirror.example/all/kedacore-keda"

// rewritten admits a Pod, and gives its first container another image, as a later webhook would.
func rewritten(t *testing.T, pod *corev1.Pod, ns Namespace, image string) *corev1.Pod {
	t.Helper()
	pod, _ = admit(t, pod, ns)
	pod.Spec.Containers[0].Image = image
	return pod
}

func TestASecondPassChangesNothingAfterARewrite(t *testing.T) {
	on, unsynced := annotations{ProfileKey: "default"}, Namespace{OptedIn: true}
	unsynced.Policies.Unsynced = true
	for _, tc := range []struct {
		name        string
		pod         *corev1.Pod
		ns          Namespace
		image, want string
	}{
		{name: "an old version",
			pod: newPod(on, withImage(attacher, "csi-attacher:v3.1.0")), ns: Namespace{}, image: "csi-attacher" + digest, want: "attacher=UnsupportedVersion"},
		{name: "a fork, on a mirror with the original's path", pod: newPod(on, withLine(withImage(manager, "gardener/autoscaler/cluster-autoscaler:v1.32.1"),
			[]string{"cluster-autoscaler"})), ns: Namespace{}, image: "mirror.example/cluster-autoscaler:v1.32.1", want: "manager=UnsupportedVersion"},
		{name: "an unknown program",
			pod: newPod(on, withImage(attacher, "acme/my-attacher:v4.0.0")), ns: Namespace{}, image: "csi-attacher:v4.0.0", want: "attacher=Unrecognized"},
		{name: "an unknown program that the status does not report",
			pod: newPod(on, withImage(attacher, "acme/my-attacher"), resizer), ns: Namespace{}, image: "csi-attacher", want: "resizer=leader-election"},
		{name: "a program that the lease harms", pod: newPod(nil, kubeVIP), ns: Namespace{OptedIn: true}, image: "mirror.example/all/vip", want: "vip=UnsafeTimers"},
		{name: "a version that comes to no harm", pod: newPod(nil, withImage(attacher, "kyverno/kyverno:v1.19.0")), ns: Namespace{OptedIn: true},
			image: "kyverno/kyverno" + digest, want: "attacher=kyverno-admission-controller"},
		{name: "a version that must be named", pod: newPod(on, withImage(attacher, "external-secrets/external-secrets:v2.8.0")), ns: Namespace{},
			image: "external-secrets/external-secrets" + digest, want: "attacher=leader-election"},
		{name: "a mirror", pod: newPod(on, keda), ns: Namespace{}, image: kedaMirror, want: "keda=keda-operator"},
		{name: "a mirror, by label", pod: newPod(nil, keda), ns: Namespace{OptedIn: true}, image: kedaMirror, want: "keda=keda-operator"},
		{name: "a mirror, beside a dialect that the catalog outranks", pod: newPod(annotations{ProfileKey: "default", dialectKey: "leader-elect"}, keda),
			ns: Namespace{}, image: kedaMirror, want: "keda=keda-operator"},
		{name: "a skip of the whole Pod", pod: newPod(nil, keda), ns: unsynced, image: kedaMirror, want: "PolicyNotSynced"},
	} {
		pod := rewritten(t, tc.pod, tc.ns, tc.image)
		if got, patch := summary(t, pod), PlanPod(pod, tc.ns).Patch; got != tc.want || patch != nil {
			t.Errorf("%s: the status says %s, and a second pass gives %v", tc.name, got, patch)
		}
	}
}

func TestAContainerThatALaterWebhookAddsGetsItsTimers(t *testing.T) {
	pod := rewritten(t, newPod(annotations{ProfileKey: "default"}, keda), Namespace{}, kedaMirror)
	pod.Spec.Containers = slices.Insert(pod.Spec.Containers, 0, attacher)
	pod, _ = admit(t, pod, Namespace{})
	if summary(t, pod) != "attacher=leader-election keda=keda-operator" {
		t.Errorf("got %s", summary(t, pod))
	}
}

func TestACopyOfAPodWithAnotherVersion(t *testing.T) {
	on := annotations{ProfileKey: "default"}
	upgraded, _ := admit(t, rewritten(t, newPod(on, withImage(attacher, "csi-attacher:v3.1.0")), Namespace{}, attacher.Image), Namespace{})
	if got := strings.Join(upgraded.Spec.Containers[0].Args, " "); got != "--v=2 "+electionFlags || summary(t, upgraded) != "attacher=leader-election" {
		t.Errorf("a skip outlives an upgrade: %s", upgraded.Annotations[statusKey])
	}

	downgraded, plan := admit(t, rewritten(t, newPod(on, attacher), Namespace{}, "csi-attacher:v3.1.0"), Namespace{})
	want := []string{`container "attacher": its timers were chosen for the image "registry.k8s.io/sig-storage/csi-attacher:v4.10.0", ` +
		"and it now has another version; check that this one takes them"}
	if diff := cmp.Diff(want, plan.Warnings); diff != "" || summary(t, downgraded) != "attacher=leader-election" {
		t.Errorf("%s (-want +got):\n%s", summary(t, downgraded), diff)
	}
}

func TestAForgedStatusGivesNoContainerItsFirstTimers(t *testing.T) {
	const forged = `{"containers":[{"name":"c","dialect":"leader-election","timers":{"leaseDuration":"1s"}}],"images":{"c":"IMAGE"}}`
	for _, tc := range []struct {
		profile, image, claimed, want string
	}{
		{profile: "default", image: "acme/stranger", claimed: "csi-attacher:v4.10.0", want: "c=Unrecognized"},
		{profile: "default", image: "csi-attacher:v3.1.0", claimed: "csi-attacher:v4.10.0", want: "c=UnsupportedVersion"},
		{profile: "default", image: "csi-attacher:v3.1.0", claimed: "csi-attacher:v3.1.0" + digest, want: "c=UnsupportedVersion"},
		{profile: "", image: "acme/stranger", claimed: "csi-attacher:v4.10.0", want: ""},
		{profile: "", image: "kyverno/kyverno" + digest, claimed: "kyverno/kyverno:v1.19.0", want: "c=UnknownVersion"},
		{profile: "none", image: "csi-attacher:v4.10.0", claimed: "csi-attacher:v4.10.0", want: ""},
	} {
		pod := newPod(annotations{statusKey: strings.Replace(forged, "IMAGE", tc.claimed, 1)}, corev1.Container{Name: "c", Image: tc.image, Args: []string{"--v=2"}})
		if tc.profile != "" {
			pod.Annotations[ProfileKey] = tc.profile
		}
		if got, _ := admit(t, pod, Namespace{OptedIn: true}); summary(t, got) != tc.want || !cmp.Equal(pod.Spec, got.Spec) {
			t.Errorf("%+v gives %s, and %q", tc, summary(t, got), got.Spec.Containers[0].Args)
		}
	}
}

func TestAForgedStatusAddsNoFlagAndHidesNoHarm(t *testing.T) {
	claiming := func(image string) annotations {
		return annotations{statusKey: `{"images":{"attacher":"` + image + `"}}`}
	}
	labelled := Namespace{OptedIn: true, Policies: threeTimers.Policies}

	pod := newPod(claiming(attacher.Image), withLine(withImage(attacher, "acme/stranger"), nil, "--leader-election-lease-duration=15s"))
	if got, _ := admit(t, pod, labelled); !cmp.Equal(pod.Spec, got.Spec) {
		t.Errorf("one flag brings the others: %q", got.Spec.Containers[0].Args)
	}

	pod = newPod(claiming("kyverno/kyverno:v1.19.0"), withLine(withImage(attacher, "kyverno/kyverno:v1.18.2"), nil, "--leaderElectionRetryPeriod=2s"))
	if got, _ := admit(t, pod, labelled); summary(t, got) != "attacher=UnsafeTimers" {
		t.Errorf("another version's harm is passed by: %s", summary(t, got))
	}

	pod = rewritten(t, newPod(nil, withImage(attacher, "kyverno/kyverno:v1.19.0")), labelled, "kyverno/kyverno:v1.18.2")
	if got := PlanPod(pod, labelled).Warnings; !strings.Contains(strings.Join(got, "\n"), "a lease of 78s is unsafe") {
		t.Errorf("a downgraded copy is warned of %q", got)
	}

	pod = rewritten(t, newPod(optedIn, withImage(attacher, "kyverno/kyverno:v1.19.0")), Namespace{}, "kyverno/kyverno:v1.18.2")
	if got := outcomeOf(t, pod, Namespace{}); !strings.HasPrefix(got, "48s/40s/8s ") {
		t.Errorf("under a goal, a downgraded copy gets %s", got)
	}
}

func TestInspectGoesByTheFirstImage(t *testing.T) {
	on := annotations{ProfileKey: "default"}
	old, own := withImage(attacher, "csi-attacher:v3.1.0"), withImage(manager, "acme/by-env")
	for _, tc := range []struct {
		name      string
		container corev1.Container
		image     string
		today     Namespace
		want      string
	}{
		{name: "a skipped container stays skipped", container: old, image: "csi-attacher" + digest, today: Namespace{}, want: "UnsupportedVersion"},
		{name: "a container with its timers is current", container: keda, image: kedaMirror, today: Namespace{}, want: "current"},
		{name: "an edit of the policy",
			container: keda, image: kedaMirror, today: Namespace{Policies: clusterPolicy(map[string]string{"preset": "fast"})}, want: "behind"},
		{name: "a new dialect", container: own, image: "mirror.example/all/acme-by-env", today: Namespace{Policies: testPolicies}, want: "behind"},
		{name: "an upgrade in place", container: old, image: attacher.Image, today: Namespace{}, want: "behind"},
	} {
		pod := rewritten(t, newPod(on, tc.container), Namespace{}, tc.image)
		template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers{tc.container}}}
		for _, owner := range []*Owner{nil, {Meta: &metav1.ObjectMeta{Annotations: on}, Template: template}} {
			c, got := Inspect(pod, owner, tc.today).Containers[0], "behind"
			if c.Skip != nil {
				got = string(c.Skip.Reason)
			} else if c.Current {
				got = "current"
			}
			if got != tc.want {
				t.Errorf("%s, with the owner %v: it is %s", tc.name, owner, got)
			}
		}
	}
}

// The status is as it was written before it recorded images, and before a label left kube-vip alone.
func TestInspectShowsHarmfulTimersThatAPodStillHas(t *testing.T) {
	c := kubeVIP
	c.Env = []corev1.EnvVar{{Name: "vip_leaseduration", Value: "75"}, {Name: "vip_renewdeadline", Value: "65"}, {Name: "vip_retryperiod", Value: "5"}}
	pod := newPod(annotations{statusKey: `{"profile":"default","source":"built-in","containers":[{"name":"vip","dialect":"kube-vip",` +
		`"timers":{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"}}]}`}, c)
	got := Inspect(pod, nil, Namespace{OptedIn: true}).Containers
	running, _ := got[0].Running.Triple()
	if len(got) != 1 || got[0].Skip.Reason != "UnsafeTimers" || running.String() != "75s/65s/5s" || !strings.HasPrefix(got[0].Warnings[0], "it still runs with") {
		t.Errorf("got %+v", got)
	}
}
