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
		{name: "only recognized containers are patched and reported",
			annotations: on, containers: containers{proxy, attacher, resizer}, want: "attacher=leader-election resizer=leader-election"},
		{name: "--leader-elect alone shows no dialect", annotations: on, containers: containers{manager}, want: "manager=Unrecognized"},
		{name: "all three timer flags show the dialect", annotations: on, containers: containers{proxy, hasFlags}, want: "manager=leader-elect"},
		{name: "the flags of two dialects show neither",
			annotations: on, containers: containers{withLine(manager, nil, strings.Fields(electFlags+" "+electionFlags)...)}, want: "manager=Unrecognized"},
		{name: "every container is reported if none is patched",
			annotations: on, containers: containers{fixed, shell}, want: "mesh-proxy=NotConfigurable manager=ShellCommand"},
		{name: "a recognized skip is reported",
			annotations: on, containers: containers{attacher, old, shell}, want: "attacher=leader-election resizer=UnsupportedVersion"},
		{name: "a program without timers is not reported", annotations: on, containers: containers{attacher, fixed}, want: "attacher=leader-election"},
		{name: "a program without the profile's timers is not reported",
			annotations: on, containers: containers{attacher, ttlOnly}, want: "attacher=leader-election"},
		{name: "another command in the image", annotations: on, containers: containers{withLine(attacher, []string{"/probe"})}, want: "attacher=Unrecognized"},
		{name: "a shell in a known image",
			annotations: on, containers: containers{withImage(shell, attacher.Image), resizer}, want: "manager=ShellCommand resizer=leader-election"},
		{name: "the environment gets through a shell", annotations: on, containers: containers{withImage(shell, "acme/by-env")}, want: "manager=by-env"},

		{name: "a dialect for the only container",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{manager}, want: "manager=leader-elect"},
		{name: "a dialect does not default to the first container",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{proxy, manager}, want: "AmbiguousContainer"},
		{name: "a dialect for the default container",
			annotations: annotations{p: "default", d: "leader-elect", defaultContainerKey: "manager"}, containers: containers{proxy, manager}, want: "manager=leader-elect"},
		{name: "a default container that is gone",
			annotations: annotations{p: "default", d: "leader-elect", defaultContainerKey: "x"}, containers: containers{proxy, manager}, want: "AmbiguousContainer"},
		{name: "no command and no args",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{withLine(manager, nil)}, want: "manager=NoCommand"},
		{name: "a shell", annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{shell}, want: "manager=ShellCommand"},
		{name: "a shell behind env",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{withLine(manager, []string{"env", "sh", "-c", "/ctl"})}, want: "manager=ShellCommand"},
		{name: "an unknown dialect", annotations: annotations{p: "default", d: "leaderelect"}, containers: containers{manager}, want: "manager=UnknownDialect"},
		{name: "the catalog outranks the dialect",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{attacher}, want: "attacher=leader-election"},
		{name: "a skip of the catalog outranks the dialect",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{old}, want: "resizer=UnsupportedVersion"},
		{name: "the dialect outranks the flags", annotations: annotations{p: "default", d: "by-env"}, containers: containers{hasFlags}, want: "manager=by-env"},

		{name: "a wrapper in a known image", annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{prober}, want: "manager=ShellCommand"},
		{name: "a wrapper as the first arg in a known image",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{withLine(prober, nil, "/bin/prober")}, want: "manager=ShellCommand"},
		{name: "name=dialect gives flags to a wrapper",
			annotations: annotations{p: "default", c: "manager=leader-elect"}, containers: containers{prober}, want: "manager=leader-elect"},
		{name: "a wrapper that has the flags already gets timers", annotations: annotations{p: "default", d: "leader-elect"}, labelled: false,
			containers: containers{withLine(prober, prober.Command, hasFlags.Args...)}, want: "manager=leader-elect"},
		{name: "the environment gets through a wrapper", annotations: annotations{p: "default", d: "by-env"}, containers: containers{prober}, want: "manager=by-env"},
		{name: "another subcommand is no wrapper", annotations: annotations{p: "default", d: "leader-elect"}, labelled: false,
			containers: containers{withLine(withImage(manager, "contour"), []string{"contour"}, "other")}, want: "manager=leader-elect"},

		{name: "node before a flag may be a subcommand",
			annotations: on, containers: containers{withLine(manager, nil, "node", "--endpoint=x")}, want: "manager=Unrecognized"},
		{name: "node before a flag and its value may be a subcommand",
			annotations: on, containers: containers{withLine(manager, nil, "node", "--endpoint", "x")}, want: "manager=Unrecognized"},
		{name: "env before a flag may be a subcommand",
			annotations: on, containers: containers{withLine(manager, nil, "env", "--v=2")}, want: "manager=Unrecognized"},
		{name: "node with no script is a subcommand",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{withLine(manager, nil, "node", "--endpoint=x")}, want: "manager=leader-elect"},
		{name: "node with a script gets no flags",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{withLine(manager, nil, "node", "app.js")}, want: "manager=ShellCommand"},
		{name: "python with a script in a flag gets no flags",
			annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{withLine(manager, nil, "python", "-mkopf")}, want: "manager=ShellCommand"},
		{name: "a dialect can say that node is a subcommand",
			annotations: on, containers: containers{withLine(withImage(manager, "acme/driver"), nil, "node", "--endpoint", "x")}, want: "manager=leader-elect"},
		{name: "node as the command is the interpreter",
			annotations: on, containers: containers{withLine(manager, []string{"node"}, "--endpoint=x")}, want: "manager=ShellCommand"},

		{name: "only the named containers are patched",
			annotations: annotations{p: "default", c: "resizer"}, containers: containers{attacher, resizer}, want: "resizer=leader-election"},
		{name: "the dialect is for the named containers",
			annotations: annotations{p: "default", c: "manager", d: "leader-elect"}, containers: containers{proxy, manager}, want: "manager=leader-elect"},
		{name: "name=dialect outranks the catalog",
			annotations: annotations{p: "default", c: "resizer=csi-resizer"}, containers: containers{old}, want: "resizer=leader-election"},
		{name: "a named container is reported",
			annotations: annotations{p: "default", c: "attacher,manager,mesh-proxy"}, containers: containers{attacher, manager, fixed},
			want: "attacher=leader-election manager=Unrecognized mesh-proxy=NotConfigurable"},
		{name: "a misspelt container name",
			annotations: annotations{p: "default", c: "atacher, resizer"}, containers: containers{attacher, resizer}, want: "resizer=leader-election atacher=UnknownContainer"},
		{name: "values as people write them",
			annotations: annotations{p: " default\n", c: "'manager = leader-elect,\r\n attacher, attacher,'", d: ""}, containers: containers{attacher, manager},
			want: "manager=leader-elect attacher=leader-election"},

		{name: "not opted in", annotations: annotations{d: "leader-elect", c: "?"}, containers: containers{attacher}, want: ""},
		{name: "opted out", annotations: annotations{p: "none", inheritedKey: "?"}, labelled: true, containers: containers{attacher}, want: ""},
		{name: "an unknown profile", annotations: annotations{p: "true"}, containers: containers{attacher}, want: "UnknownProfile"},
		{name: "an empty profile", annotations: annotations{p: ""}, labelled: true, containers: containers{attacher}, want: "InvalidAnnotation"},
		{name: "a mirror Pod", annotations: annotations{p: "default", corev1.MirrorPodAnnotationKey: ""}, labelled: true, containers: containers{attacher}, want: ""},

		{name: "an inherited profile",
			annotations: annotations{inheritedKey: `{"leasetune.io/profile":"default","leasetune.io/later":"x"}`}, containers: containers{attacher}, want: "attacher=leader-election"},
		{name: "the Pod's own annotation outranks an inherited one",
			annotations: annotations{c: "resizer", inheritedKey: `{"leasetune.io/containers":"attacher","leasetune.io/profile":"fast"}`}, labelled: false,
			containers: containers{attacher, resizer}, want: "resizer=leader-election"},
		{name: "an inherited opt-out",
			annotations: annotations{inheritedKey: `{"leasetune.io/profile":"none"}`}, labelled: true, containers: containers{attacher}, want: ""},
		{name: "a revision does not opt in", annotations: annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, containers: containers{attacher}, want: ""},
		{name: "a revision does not opt out",
			annotations: annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, labelled: true, containers: containers{attacher}, want: "attacher=leader-election"},
		{name: "a revision does not get an unknown program reported",
			annotations: annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, labelled: true, containers: containers{manager}, want: ""},
		{name: "an inherited annotation that is not a JSON object",
			annotations: annotations{inheritedKey: "null"}, containers: containers{attacher}, want: "InvalidAnnotation"},

		{name: "by label, the recognized containers are patched",
			labelled: true, containers: containers{proxy, attacher, hasFlags}, want: "attacher=leader-election manager=leader-elect"},
		{name: "by label, an unknown program is not reported", labelled: true, containers: containers{proxy, shell}, want: ""},
		{name: "by label, a program without timers is not reported", labelled: true, containers: containers{fixed}, want: ""},
		{name: "by label, a program without the profile's timers is not reported", labelled: true, containers: containers{ttlOnly}, want: ""},
		{name: "by label, an unsupported version is reported", labelled: true, containers: containers{proxy, old}, want: "resizer=UnsupportedVersion"},
		{name: "by label, with a dialect",
			annotations: annotations{d: "leader-elect"}, labelled: true, containers: containers{manager}, want: "manager=leader-elect"},
		{name: "by label, a harmful lease", labelled: true, containers: containers{attacher, kubeVIP}, want: "attacher=leader-election vip=UnsafeTimers"},
		{name: "by label, a revision does not accept the harm",
			annotations: annotations{inheritedKey: `{"leasetune.io/revision":"1"}`}, labelled: true, containers: containers{kubeVIP}, want: "vip=UnsafeTimers"},
		{name: "by label, with another container's dialect", annotations: annotations{d: "leader-elect", defaultContainerKey: "manager"}, labelled: true,
			containers: containers{manager, kubeVIP}, want: "manager=leader-elect vip=UnsafeTimers"},
		{name: "by label, a harm of the user's dialect", labelled: true, containers: containers{withImage(manager, "acme/gate")}, want: "manager=UnsafeTimers"},
		{name: "by label, a version that comes to harm",
			labelled: true, containers: containers{withImage(resizer, "kyverno/kyverno:v1.18.2")}, want: "resizer=UnsafeTimers"},
		{name: "by label, an unknown version may come to harm",
			labelled: true, containers: containers{withLine(withImage(resizer, "kyverno/kyverno:nightly"), nil, "--leaderElectionRetryPeriod=2s")}, want: "resizer=UnsafeTimers"},
		{name: "by label, latest is the newest version",
			labelled: true, containers: containers{withImage(resizer, "kyverno/kyverno:latest")}, want: "resizer=kyverno-admission-controller"},
		{name: "by label, a version that comes to no harm",
			labelled: true, containers: containers{withImage(resizer, "kyverno/kyverno:v1.19.0")}, want: "resizer=kyverno-admission-controller"},
		{name: "by label, another program's dialect does not accept the harm",
			annotations: annotations{d: "leader-elect"}, labelled: true, containers: containers{kubeVIP}, want: "vip=UnsafeTimers"},
		{name: "by label, the program's own dialect accepts the harm",
			annotations: annotations{d: "kube-vip"}, labelled: true, containers: containers{kubeVIP}, want: "vip=kube-vip"},
		{name: "an annotation accepts the harm", annotations: on, labelled: true, containers: containers{kubeVIP}, want: "vip=kube-vip"},
		{name: "naming the container accepts the harm", annotations: annotations{c: "vip"}, labelled: true, containers: containers{kubeVIP}, want: "vip=kube-vip"},
		{name: "by label and annotation, an unknown program is reported",
			annotations: on, labelled: true, containers: containers{manager}, want: "manager=Unrecognized"},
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

	patched, _ := admit(t, pod, threeTimers)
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
		{annotations: annotations{p: "default", d: "leader-election"}, containers: containers{attacher}, want: ""},
		{annotations: annotations{p: "default", c: "attacher=leader-election"}, containers: containers{attacher}, want: ""},
		{annotations: annotations{p: "default"}, containers: containers{manager}, want: `container "manager" gets no timers (Unrecognized): no dialect lists image "controller:latest" ` +
			"with this command, and an unknown flag would crash it; if its --help shows timer flags, name their dialect in leasetune.io/dialect, and since --help does not show variables, look for those in its manual"},
		{annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{proxy, manager}, want: `no timers are set (AmbiguousContainer): ` +
			`leasetune.io/dialect could be meant for any of "mesh-proxy", "manager"; name the container in leasetune.io/containers`},
		{annotations: annotations{p: "default", d: "leaderelect"}, containers: containers{manager}, want: `container "manager" gets no timers (UnknownDialect): ` +
			`no dialect is named "leaderelect"; write "leader-elect"`},
		{annotations: annotations{p: "default", c: "atacher"}, containers: containers{resizer, attacher}, want: `container "atacher" gets no timers (UnknownContainer): ` +
			`the Pod has no such container; in leasetune.io/containers, write "attacher"`},
		{annotations: annotations{p: "default", c: "setup"}, containers: containers{attacher}, want: `container "setup" gets no timers (UnknownContainer): ` +
			"leasetune.io/containers names an init container that is not a sidecar; name one that keeps running"},
		{annotations: annotations{p: "default", c: "a\nb"}, containers: containers{attacher}, want: `no timers are set (InvalidAnnotation): ` +
			`leasetune.io/containers holds "a\nb"; write NAME or NAME=DIALECT in lower case, with commas between them`},
		{annotations: annotations{p: "default", c: "a=b,a"}, containers: containers{attacher}, want: `no timers are set (InvalidAnnotation): ` +
			`leasetune.io/containers names "a" twice, in different ways; keep one`},
		{annotations: annotations{p: "default", c: ","}, containers: containers{attacher}, want: "no timers are set (InvalidAnnotation): " +
			"leasetune.io/containers names no container; name one, or remove the annotation"},
		{annotations: annotations{p: "default", c: strings.Repeat("a,", 2049)}, containers: containers{attacher}, want: "no timers are set (InvalidAnnotation): " +
			"leasetune.io/containers is over 4 KiB; name fewer containers"},
		{annotations: annotations{p: "default", c: "attacher=leader-elect"}, containers: containers{attacher}, want: `container "attacher": dialect "leader-elect" is used as asked, ` +
			`though its image speaks "leader-election"; if the program does not start, remove the dialect from leasetune.io/containers`},
		{annotations: annotations{p: "default", c: "resizer=leader-election"}, containers: containers{withImage(withLine(resizer, nil, "--v=2"), "external-secrets/external-secrets:v2.0.0")},
			want: `container "resizer": dialect "leader-election" is used as asked, though its image alone gives UnsupportedVersion; ` +
				"if the program does not start, remove the dialect from leasetune.io/containers"},
		{annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{attacher, manager}, want: `leasetune.io/dialect "leader-elect" is used for no container; ` +
			"remove it, or write NAME=DIALECT in leasetune.io/containers, which outranks the catalog"},
		{annotations: annotations{p: "default", d: "leader-elect"}, containers: containers{prober}, want: `container "manager" gets no timers (ShellCommand): ` +
			`its command runs "prober", and the program of its image is "kube-controller-manager"; ` +
			`make that the command, or write NAME=DIALECT in leasetune.io/containers if "prober" takes the flags itself`},
		{annotations: annotations{p: "default", c: "manager=leader-elect"}, containers: containers{prober}, want: `container "manager": dialect "leader-elect" is used as asked, ` +
			`though its command runs "prober", and the program of its image is "kube-controller-manager"; ` +
			"if the program does not start, remove the dialect from leasetune.io/containers"},
		{annotations: annotations{p: "default"}, containers: containers{withImage(resizer, "nvidia/gpu-operator"+digest)}, want: `container "resizer" gets no timers (UnknownVersion): ` +
			`"nvidia-gpu-operator" takes timers only in versions >=1.10.0, and the image's tag names no version; use a tag that does, such as v1.2.3 before any digest, ` +
			"or write leasetune.io/dialect: nvidia-gpu-operator if this build takes them"},
		{annotations: annotations{p: "default", d: "nvidia-gpu-operator"}, containers: containers{withImage(resizer, "nvidia/gpu-operator"+digest)}, want: `container "resizer": ` + standbyWarning},
		{annotations: annotations{p: "default"}, containers: containers{withImage(resizer, "kedacore/keda"+digest)}, want: `container "resizer": its version is assumed to be >=2.8.0, ` +
			"since the image's tag names none, and another may ignore the timers; use a tag that names it, such as v1.2.3 before any digest\n" +
			`container "resizer": ` + standbyWarning},
		{annotations: annotations{p: "default"}, containers: containers{withImage(resizer, "cert-manager-controller"+digest)}, want: `container "resizer": ` + standbyWarning},
		{annotations: annotations{p: "default", "leasetune.io/container": "x"}, containers: containers{attacher},
			want: `the annotation "leasetune.io/container" means nothing to leasetune; write "leasetune.io/containers"`},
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
	if got := PlanPod(newPod(nil, kubeVIP), Namespace{OptedIn: true, Policies: threeTimers.Policies}).Skips; len(got) != 1 || got[0].Message != want {
		t.Errorf("by label: %v", got)
	}
	for _, a := range []annotations{{ProfileKey: "default"}, {ProfileKey: "default", containersKey: "vip=leader-elect"}} {
		patched, plan := admit(t, newPod(a, kubeVIP), threeTimers)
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
		{lease: "15s", container: kubeVIP, want: "vip=kube-vip"},
		{lease: "16s", container: kubeVIP, want: "vip=UnsafeTimers"},
		{lease: "48s", container: kyverno, want: "resizer=kyverno-admission-controller"},
		{lease: "49s", container: kyverno, want: "resizer=UnsafeTimers"},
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
		"kedacore/keda" + digest: {containersKey: "attacher=keda-operator"},
		"acme/fork" + digest:     {dialectKey: "keda-operator"},
	} {
		got := PlanPod(newPod(key, withImage(attacher, image)), Namespace{OptedIn: true}).Warnings
		if len(got) != 2 || !strings.Contains(got[0], "its version is assumed to be >=2.8.0") || !strings.HasSuffix(got[1], standbyWarning) {
			t.Errorf("%s: %q", image, got)
		}
	}
}
