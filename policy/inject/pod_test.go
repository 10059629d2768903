package inject

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
)

// summary writes a Pod's status as its own reason, and then each container with its dialect or reason.
func summary(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	value, ok := pod.Annotations[statusKey]
	if !ok {
		return ""
	}
	var s struct {
		Reason     string
		Containers []struct{ Name, Dialect, Reason string }
	}
	if err := json.Unmarshal([]byte(value), &s); err != nil {
		t.Fatal(err)
	}
	words := []string{s.Reason}
	for _, c := range s.Containers {
		words = append(words, c.Name+"="+cmp.Or(c.Dialect, c.Reason))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func TestWhichContainersAndWhichDialect(t *testing.T) {
	const p, c, d = ProfileKey, containersKey, dialectKey
	on := annotations{p: "default"}
	hasFlags := withLine(manager, nil, strings.Fields(strings.ReplaceAll(electFlags, "5s", "1s"))...)
	shell := withLine(manager, []string{"/bin/bash", "-ec"}, "exec /ctl")
	old := withImage(resizer, "csi-resizer:v1.0.0")
	fixed, ttlOnly := withImage(proxy, "acme/fixed"), withImage(proxy, "acme/ttl-only")

	for _, tc := range []struct {
		name        string
		annotations annotations
		labelled    bool
		containers  containers
		want        string
	}{
		{"every recognized container, and no word of the rest", on, false, containers{proxy, attacher, resizer}, "attacher=leader-election resizer=leader-election"},
		{"--leader-elect proves nothing", on, false, containers{manager}, "manager=Unrecognized"},
		{"all three flags do", on, false, containers{proxy, hasFlags}, "manager=leader-elect"},
		{"two dialects' flags", on, false, containers{withLine(manager, nil, strings.Fields(electFlags+" "+electionFlags)...)}, "manager=Unrecognized"},
		{"nothing patched", on, false, containers{fixed, shell}, "mesh-proxy=NotConfigurable manager=ShellCommand"},
		{"a recognized skip is reported", on, false, containers{attacher, old, shell}, "attacher=leader-election resizer=UnsupportedVersion"},
		{"a program without timers is not", on, false, containers{attacher, fixed}, "attacher=leader-election"},
		{"nor is one without the profile's", on, false, containers{attacher, ttlOnly}, "attacher=leader-election"},
		{"another command in the image", on, false, containers{withLine(attacher, []string{"/probe"})}, "attacher=Unrecognized"},
		{"a shell in a known image", on, false, containers{withImage(shell, attacher.Image), resizer}, "manager=ShellCommand resizer=leader-election"},
		{"the environment gets through a shell", on, false, containers{withImage(shell, "acme/by-env")}, "manager=by-env"},

		{"a dialect for the only container", annotations{p: "default", d: "leader-elect"}, false, containers{manager}, "manager=leader-elect"},
		{"never simply the first", annotations{p: "default", d: "leader-elect"}, false, containers{proxy, manager}, "AmbiguousContainer"},
		{"the default container", annotations{p: "default", d: "leader-elect", defaultContainerKey: "manager"}, false, containers{proxy, manager}, "manager=leader-elect"},
		{"a default container that is gone", annotations{p: "default", d: "leader-elect", defaultContainerKey: "x"}, false, containers{proxy, manager}, "AmbiguousContainer"},
		{"no command and no args", annotations{p: "default", d: "leader-elect"}, false, containers{withLine(manager, nil)}, "manager=NoCommand"},
		{"a shell", annotations{p: "default", d: "leader-elect"}, false, containers{shell}, "manager=ShellCommand"},
		{"a shell behind env", annotations{p: "default", d: "leader-elect"}, false, containers{withLine(manager, []string{"env", "sh", "-c", "/ctl"})}, "manager=ShellCommand"},
		{"an unknown dialect", annotations{p: "default", d: "leaderelect"}, false, containers{manager}, "manager=UnknownDialect"},
		{"the catalog outranks the dialect", annotations{p: "default", d: "leader-elect"}, false, containers{attacher}, "attacher=leader-election"},
		{"even where it skips", annotations{p: "default", d: "leader-elect"}, false, containers{old}, "resizer=UnsupportedVersion"},
		{"the dialect outranks the flags", annotations{p: "default", d: "by-env"}, false, containers{hasFlags}, "manager=by-env"},

		{"a wrapper in a known image", annotations{p: "default", d: "leader-elect"}, false, containers{prober}, "manager=ShellCommand"},
		{"the same as the first arg", annotations{p: "default", d: "leader-elect"}, false, containers{withLine(prober, nil, "/bin/prober")}, "manager=ShellCommand"},
		{"name=dialect outranks that", annotations{p: "default", c: "manager=leader-elect"}, false, containers{prober}, "manager=leader-elect"},
		{"so do flags that it has already", annotations{p: "default", d: "leader-elect"}, false,
			containers{withLine(prober, prober.Command, hasFlags.Args...)}, "manager=leader-elect"},
		{"the environment gets through a wrapper", annotations{p: "default", d: "by-env"}, false, containers{prober}, "manager=by-env"},
		{"another subcommand is no wrapper", annotations{p: "default", d: "leader-elect"}, false,
			containers{withLine(withImage(manager, "contour"), []string{"contour"}, "other")}, "manager=leader-elect"},

		{"node may be a subcommand", on, false, containers{withLine(manager, nil, "node", "--endpoint=x")}, "manager=Unrecognized"},
		{"also before a value", on, false, containers{withLine(manager, nil, "node", "--endpoint", "x")}, "manager=Unrecognized"},
		{"and so may env", on, false, containers{withLine(manager, nil, "env", "--v=2")}, "manager=Unrecognized"},
		{"with no script, it is one", annotations{p: "default", d: "leader-elect"}, false, containers{withLine(manager, nil, "node", "--endpoint=x")}, "manager=leader-elect"},
		{"with a script, it gets no flags", annotations{p: "default", d: "leader-elect"}, false, containers{withLine(manager, nil, "node", "app.js")}, "manager=ShellCommand"},
		{"nor with one in a flag", annotations{p: "default", d: "leader-elect"}, false, containers{withLine(manager, nil, "python", "-mkopf")}, "manager=ShellCommand"},
		{"a dialect can say that it is one", on, false, containers{withLine(withImage(manager, "acme/driver"), nil, "node", "--endpoint", "x")}, "manager=leader-elect"},
		{"as the command, it is the interpreter", on, false, containers{withLine(manager, []string{"node"}, "--endpoint=x")}, "manager=ShellCommand"},

		{"only those named", annotations{p: "default", c: "resizer"}, false, containers{attacher, resizer}, "resizer=leader-election"},
		{"the dialect is for those named", annotations{p: "default", c: "manager", d: "leader-elect"}, false, containers{proxy, manager}, "manager=leader-elect"},
		{"name=dialect outranks the catalog", annotations{p: "default", c: "resizer=csi-resizer"}, false, containers{old}, "resizer=leader-election"},
		{"a named container is reported", annotations{p: "default", c: "attacher,manager,mesh-proxy"}, false, containers{attacher, manager, fixed},
			"attacher=leader-election manager=Unrecognized mesh-proxy=NotConfigurable"},
		{"a misspelt name", annotations{p: "default", c: "atacher, resizer"}, false, containers{attacher, resizer}, "resizer=leader-election atacher=UnknownContainer"},
		{"values as people write them", annotations{p: " default\n", c: "'manager = leader-elect,\r\n attacher, attacher,'", d: ""}, false, containers{attacher, manager},
			"manager=leader-elect attacher=leader-election"},

		{"not opted in", annotations{d: "leader-elect", c: "?"}, false, containers{attacher}, ""},
		{"opted out", annotations{p: "none", inheritedKey: "?"}, true, containers{attacher}, ""},
		{"an unknown profile", annotations{p: "true"}, false, containers{attacher}, "UnknownProfile"},
		{"an empty profile", annotations{p: ""}, true, containers{attacher}, "InvalidAnnotation"},
		{"a mirror Pod", annotations{p: "default", corev1.MirrorPodAnnotationKey: ""}, true, containers{attacher}, ""},

		{"inherited", annotations{inheritedKey: `{"leasetune.io/profile":"default","leasetune.io/later":"x"}`}, false, containers{attacher}, "attacher=leader-election"},
		{"the Pod's own key wins", annotations{c: "resizer", inheritedKey: `{"leasetune.io/containers":"attacher","leasetune.io/profile":"fast"}`}, false,
			containers{attacher, resizer}, "resizer=leader-election"},
		{"an inherited opt-out", annotations{inheritedKey: `{"leasetune.io/profile":"none"}`}, true, containers{attacher}, ""},
		{"a revision does not opt in", annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, false, containers{attacher}, ""},
		{"nor out", annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, true, containers{attacher}, "attacher=leader-election"},
		{"nor does it make a Pod ours", annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, true, containers{manager}, ""},
		{"inherited is no object", annotations{inheritedKey: "null"}, false, containers{attacher}, "InvalidAnnotation"},

		{"by label", nil, true, containers{proxy, attacher, hasFlags}, "attacher=leader-election manager=leader-elect"},
		{"by label, a stranger", nil, true, containers{proxy, shell}, ""},
		{"by label, no timers", nil, true, containers{fixed}, ""},
		{"by label, none of the profile's", nil, true, containers{ttlOnly}, ""},
		{"by label, a skip", nil, true, containers{proxy, old}, "resizer=UnsupportedVersion"},
		{"by label, with a dialect", annotations{d: "leader-elect"}, true, containers{manager}, "manager=leader-elect"},
		{"by label, a harmful lease", nil, true, containers{attacher, kubeVIP}, "attacher=leader-election vip=UnsafeTimers"},
		{"by label, with a revision", annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, true, containers{kubeVIP}, "vip=UnsafeTimers"},
		{"by label, with another container's dialect", annotations{d: "leader-elect", defaultContainerKey: "manager"}, true,
			containers{manager, kubeVIP}, "manager=leader-elect vip=UnsafeTimers"},
		{"by label, a harm of the user's dialect", nil, true, containers{withImage(manager, "acme/gate")}, "manager=UnsafeTimers"},
		{"by label, a version that comes to harm", nil, true, containers{withImage(resizer, "kyverno/kyverno:v1.18.2")}, "resizer=UnsafeTimers"},
		{"by label, a version that may", nil, true, containers{withImage(resizer, "kyverno/kyverno:latest")}, "resizer=UnsafeTimers"},
		{"by label, a version that does not", nil, true, containers{withImage(resizer, "kyverno/kyverno:v1.19.0")}, "resizer=kyverno-admission-controller"},
		{"by label, with a dialect that is not its own", annotations{d: "leader-elect"}, true, containers{kubeVIP}, "vip=UnsafeTimers"},
		{"by label, with its own dialect", annotations{d: "kube-vip"}, true, containers{kubeVIP}, "vip=kube-vip"},
		{"an annotation accepts the harm", on, true, containers{kubeVIP}, "vip=kube-vip"},
		{"so does naming the container", annotations{c: "vip"}, true, containers{kubeVIP}, "vip=kube-vip"},
		{"by label and annotation", on, true, containers{manager}, "manager=Unrecognized"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			pod := newPod(tc.annotations, tc.containers...)
			patched, plan := admit(t, pod, Namespace{Policies: testPolicies, OptedIn: tc.labelled})
			got := summary(t, patched)
			if got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
			if tc.want == "" && len(plan.Patch)+len(plan.Warnings) > 0 {
				t.Errorf("a Pod that is none of ours gets %+v", plan)
			}
			for i, before := range pod.Spec.Containers {
				// Dialects are in lower case, and reasons are not.
				hasDialect := slices.ContainsFunc(strings.Fields(got), func(word string) bool {
					return strings.HasPrefix(word, before.Name+"=") && word == strings.ToLower(word)
				})
				if changed := !gocmp.Equal(before, patched.Spec.Containers[i]); changed != hasDialect {
					t.Errorf("container %s: changed is %v", before.Name, changed)
				}
			}
		})
	}
}

func TestSidecarsArePatchedAndOtherInitContainersAreNot(t *testing.T) {
	pod := newPod(annotations{ProfileKey: "default", dialectKey: "leader-elect"}, manager)
	pod.Spec.InitContainers = containers{resizer, attacher}
	pod.Spec.InitContainers[1].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)

	patched, _ := admit(t, pod, Namespace{})
	var got []string
	for _, c := range slices.Concat(patched.Spec.InitContainers, patched.Spec.Containers) {
		got = append(got, strings.Join(c.Args, " "))
	}
	if diff := gocmp.Diff([]string{"", "--v=2 " + electionFlags, "--leader-elect " + electFlags}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAPolicyThatCannotServeTouchesOnlyRecognizedPodsOfALabelledNamespace(t *testing.T) {
	for want, view := range map[string]policy.View{
		"InvalidPolicy":   clusterPolicy(map[string]string{"preset": "broken"}),
		"PolicyNotSynced": {Unsynced: true},
	} {
		ns := Namespace{Policies: view, OptedIn: true}
		pod := newPod(nil, attacher)
		if patched, _ := admit(t, pod, ns); summary(t, patched) != want || !gocmp.Equal(pod.Spec, patched.Spec) {
			t.Errorf("want %s and the spec as it was, got %+v", want, patched)
		}
		if plan := PlanPod(newPod(nil, manager), ns); plan.Patch != nil {
			t.Errorf("%s: a stranger gets %v", want, plan.Patch)
		}
	}
}

func TestWarnings(t *testing.T) {
	const p, c, d = ProfileKey, containersKey, dialectKey
	for _, tc := range []struct {
		annotations annotations
		containers  containers
		want        string
	}{
		{annotations{p: "default", d: "leader-election"}, containers{attacher}, ""},
		{annotations{p: "default", c: "attacher=leader-election"}, containers{attacher}, ""},
		{annotations{p: "default"}, containers{manager}, `container "manager" gets no timers (Unrecognized): no dialect lists image "controller:latest" ` +
			"with this command, and an unknown flag would crash it; if its --help shows timer flags, name their dialect in leasetune.io/dialect, and since --help does not show variables, look for those in its manual"},
		{annotations{p: "default", d: "leader-elect"}, containers{proxy, manager}, `no timers are set (AmbiguousContainer): ` +
			`leasetune.io/dialect could be meant for any of "mesh-proxy", "manager"; name the container in leasetune.io/containers`},
		{annotations{p: "default", d: "leaderelect"}, containers{manager}, `container "manager" gets no timers (UnknownDialect): ` +
			`no dialect is named "leaderelect"; write "leader-elect"`},
		{annotations{p: "default", c: "atacher"}, containers{resizer, attacher}, `container "atacher" gets no timers (UnknownContainer): ` +
			`the Pod has no such container; in leasetune.io/containers, write "attacher"`},
		{annotations{p: "default", c: "setup"}, containers{attacher}, `container "setup" gets no timers (UnknownContainer): ` +
			"leasetune.io/containers names an init container that is not a sidecar; name one that keeps running"},
		{annotations{p: "default", c: "a\nb"}, containers{attacher}, `no timers are set (InvalidAnnotation): ` +
			`leasetune.io/containers holds "a\nb"; write NAME or NAME=DIALECT in lower case, with commas between them`},
		{annotations{p: "default", c: "a=b,a"}, containers{attacher}, `no timers are set (InvalidAnnotation): ` +
			`leasetune.io/containers names "a" twice, in different ways; keep one`},
		{annotations{p: "default", c: ","}, containers{attacher}, "no timers are set (InvalidAnnotation): " +
			"leasetune.io/containers names no container; name one, or remove the annotation"},
		{annotations{p: "default", c: strings.Repeat("a,", 2049)}, containers{attacher}, "no timers are set (InvalidAnnotation): " +
			"leasetune.io/containers is over 4 KiB; name fewer containers"},
		{annotations{p: "default", c: "attacher=leader-elect"}, containers{attacher}, `container "attacher": dialect "leader-elect" is used as asked, ` +
			`though its image speaks "leader-election"; if the program does not start, remove the dialect from leasetune.io/containers`},
		{annotations{p: "default", c: "resizer=leader-election"}, containers{withImage(withLine(resizer, nil, "--v=2"), "csi-resizer:v1.0.0")},
			`container "resizer": dialect "leader-election" is used as asked, though its image alone gives UnsupportedVersion; ` +
				"if the program does not start, remove the dialect from leasetune.io/containers"},
		{annotations{p: "default", d: "leader-elect"}, containers{attacher, manager}, `leasetune.io/dialect "leader-elect" is used for no container; ` +
			"remove it, or write NAME=DIALECT in leasetune.io/containers, which outranks the catalog"},
		{annotations{p: "default", d: "leader-elect"}, containers{prober}, `container "manager" gets no timers (ShellCommand): ` +
			`its command runs "prober", and the program of its image is "kube-controller-manager"; ` +
			`make that the command, or write NAME=DIALECT in leasetune.io/containers if "prober" takes the flags itself`},
		{annotations{p: "default", c: "manager=leader-elect"}, containers{prober}, `container "manager": dialect "leader-elect" is used as asked, ` +
			`though its command runs "prober", and the program of its image is "kube-controller-manager"; ` +
			"if the program does not start, remove the dialect from leasetune.io/containers"},
		{annotations{p: "default"}, containers{withImage(resizer, "nvidia/gpu-operator"+digest)}, `container "resizer": its version is assumed to be >=1.10.0, ` +
			"since the image's tag names none, and another may exit on the timers or ignore them; use a tag that names it, such as v1.2.3 before any digest"},
		{annotations{p: "default"}, containers{withImage(resizer, "cert-manager-controller"+digest)}, ""},
		{annotations{p: "default", "leasetune.io/container": "x"}, containers{attacher},
			`the annotation "leasetune.io/container" means nothing to leasetune; write "leasetune.io/containers"`},
	} {
		pod := newPod(tc.annotations, tc.containers...)
		pod.Spec.InitContainers = containers{{Name: "setup"}}
		if got := strings.Join(PlanPod(pod, Namespace{}).Warnings, "\n"); got != tc.want {
			t.Errorf("%.80q:\ngot  %s\nwant %s", tc.annotations, got, tc.want)
		}
	}
}

func TestALabelAndAnAnnotationSayTheSameOfAHarm(t *testing.T) {
	const want = `a lease of 75s is unsafe for "kube-vip": only the leader announces its address, which can be the API server's, ` +
		"so after a crash nothing answers there until the lease has run out; choose with leasetune.io/profile on the workload: " +
		"a profile that gives it a lease of at most 15s, none to keep its own timers, or any other to accept that"
	if got := PlanPod(newPod(nil, kubeVIP), Namespace{OptedIn: true}).Skips; len(got) != 1 || got[0].Message != want {
		t.Errorf("by label: %v", got)
	}
	for _, a := range []annotations{{ProfileKey: "default"}, {ProfileKey: "default", containersKey: "vip=leader-elect"}} {
		patched, plan := admit(t, newPod(a, kubeVIP), Namespace{})
		var s struct{ Containers []struct{ Warnings []string } }
		if err := json.Unmarshal([]byte(patched.Annotations[statusKey]), &s); err != nil {
			t.Fatal(err)
		}
		if plan.Skips != nil || plan.Warnings[0] != `container "vip": `+want || s.Containers[0].Warnings[0] != want {
			t.Errorf("%v gives %q, and the status %v", a, plan.Warnings, s)
		}
	}
}

func TestALabelSetsALeaseThatIsHarmless(t *testing.T) {
	kyverno := withImage(resizer, "kyverno/kyverno:v1.18.2")
	for _, tc := range []struct {
		lease     string
		container corev1.Container
		want      string
	}{
		{"15s", kubeVIP, "vip=kube-vip"},
		{"16s", kubeVIP, "vip=UnsafeTimers"},
		{"48s", kyverno, "resizer=kyverno-admission-controller"},
		{"49s", kyverno, "resizer=UnsafeTimers"},
	} {
		ns := Namespace{OptedIn: true, Policies: clusterPolicy(map[string]string{"preset": "kubernetes", "leaseDuration": tc.lease})}
		if patched, _ := admit(t, newPod(nil, tc.container), ns); summary(t, patched) != tc.want {
			t.Errorf("%s under a lease of %s: %s", tc.container.Image, tc.lease, summary(t, patched))
		}
	}
}

func TestAUsersDialectKeepsTheCatalogsHarmUnlessItHasItsOwn(t *testing.T) {
	for harm, want := range map[string]string{"": "vip=UnsafeTimers", ", harm: []": "vip=leader-elect"} {
		ns := Namespace{OptedIn: true, Policies: clusterPolicy(map[string]string{"dialects.yaml": "- {name: mine, images: [kube-vip], speaks: leader-elect" + harm + "}"})}
		if patched, _ := admit(t, newPod(nil, kubeVIP), ns); summary(t, patched) != want {
			t.Errorf("with %q: %s", harm, summary(t, patched))
		}
	}
}

func TestAVersionIsAssumedWithAWarningHoweverTheDialectIsFound(t *testing.T) {
	for image, key := range map[string]annotations{
		"csi-attacher" + digest: {containersKey: "attacher=leader-election"},
		"acme/fork" + digest:    {dialectKey: "csi-attacher"},
	} {
		got := PlanPod(newPod(key, withImage(attacher, image)), Namespace{OptedIn: true}).Warnings
		if len(got) != 1 || !strings.Contains(got[0], "its version is assumed to be >=3.3.0") {
			t.Errorf("%s: %q", image, got)
		}
	}
}
