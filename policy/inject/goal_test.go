package inject

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var optedIn = annotations{ProfileKey: "default"}

const standbyWarning = "its tag names no version, and in older versions a standby counts its own lease, so replicas with different timers " +
	"could lead together; put the version into the tag, as in v1.2.3 before any digest"

// withFlags gives a container the flags of a generic dialect, with timers such as 75s/65s/5s.
func withFlags(c corev1.Container, dialect, triple string) corev1.Container {
	values := strings.Split(triple, "/")
	return withLine(c, c.Command, fmt.Sprintf("--%s-lease-duration=%s", dialect, values[0]),
		fmt.Sprintf("--%s-renew-deadline=%s", dialect, values[1]), fmt.Sprintf("--%s-retry-period=%s", dialect, values[2]))
}

func withEnv(c corev1.Container, env ...corev1.EnvVar) corev1.Container {
	c.Env = env
	return c
}

// outcomeOf describes what admission did to a Pod's only container: the reason of a skip, or its timers with "stays" if its
// spec is unchanged, and then each warning.
func outcomeOf(t *testing.T, pod *corev1.Pod, ns Namespace) string {
	t.Helper()
	patched, _ := admit(t, pod, ns)
	var s status
	if err := json.Unmarshal([]byte(patched.Annotations[statusKey]), &s); err != nil || len(s.Containers) != 1 {
		t.Fatalf("the status is %q: %v", patched.Annotations[statusKey], err)
	}
	c, isUnchanged := s.Containers[0], patched.Spec.String() == pod.Spec.String()
	if c.Skip != nil {
		if !isUnchanged {
			t.Errorf("a skipped container is patched: %v", patched.Spec.Containers[0])
		}
		return string(c.Reason)
	}
	words := []string{fmt.Sprint(c.Timers)}
	if triple, ok := c.Timers.Triple(); ok {
		words[0] = triple.String()
	}
	if isUnchanged {
		words = append(words, "stays")
	}
	return strings.Join(append(words, c.Warnings...), " ")
}

func TestWhatTheDefaultGoalGives(t *testing.T) {
	program := func(image string, command ...string) corev1.Container {
		return corev1.Container{Name: "main", Image: image, Command: command}
	}
	autoscaler := program("registry.k8s.io/autoscaling/cluster-autoscaler"+digest, "./cluster-autoscaler")
	fromConfigMap := &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{Key: "lease"}}
	for name, tc := range map[string]struct {
		container   corev1.Container
		annotations annotations
		want        string
	}{
		"a CSI sidecar":                     {container: attacher, want: "75s/65s/5s"},
		"kube-scheduler":                    {container: scheduler, want: "108s/65s/5s"},
		"kube-scheduler 1.25":               {container: withImage(scheduler, "kube-scheduler:v1.25.3"), want: "CountsOwnLease"},
		"kube-scheduler, rendered earlier":  {container: withFlags(scheduler, "leader-elect", "75s/65s/5s"), want: "108s/65s/5s"},
		"an unknown program":                {container: manager, annotations: annotations{dialectKey: "leader-elect"}, want: "140s/65s/5s"},
		"Strimzi 0.50":                      {container: strimzi, want: "106s/65s/5s"},
		"Strimzi 0.49":                      {container: withImage(strimzi, "strimzi/operator:0.49.1"), want: "CountsOwnLease"},
		"descheduler":                       {container: program("descheduler:v0.36.0", "/bin/descheduler"), want: "137s/107s/26s stays"},
		"the klusterlet":                    {container: program("open-cluster-management/registration-operator:v1.0.0", "/registration-operator", "agent"), want: "137s/107s/26s stays"},
		"csi-attacher with long flags":      {container: withFlags(attacher, "leader-election", "300s/240s/10s"), want: "300s/240s/10s stays"},
		"some long flags over its defaults": {container: withLine(attacher, nil, "--leader-election-lease-duration=5m", "--leader-election-renew-deadline=4m"), want: "300s/240s/5s stays"},
		"an unknown program with one flag": {
			container: withLine(manager, nil, "--leader-elect-renew-deadline=70s"), annotations: annotations{dialectKey: "leader-elect"}, want: "147s/70s/2s",
		},
		"one flag that is too long to keep": {
			container: withLine(manager, nil, "--leader-elect-renew-deadline=120s"), annotations: annotations{dialectKey: "leader-elect"}, want: "UnknownTimers",
		},
		"long flags through variables": {
			container: withEnv(withFlags(attacher, "leader-election", "$(L)/$(D)/10s"), corev1.EnvVar{Name: "L", Value: "300s"}, corev1.EnvVar{Name: "D", Value: "240s"}),
			want:      "300s/240s/10s stays",
		},
		"a flag from a ConfigMap": {
			container: withEnv(withFlags(attacher, "leader-election", "$(L)/240s/10s"), corev1.EnvVar{Name: "L", ValueFrom: fromConfigMap}), want: "UnknownTimers",
		},
		"a variable from a ConfigMap": {
			container: withEnv(strimzi, corev1.EnvVar{Name: "STRIMZI_LEADER_ELECTION_LEASE_DURATION_MS", ValueFrom: fromConfigMap}), want: "UnknownTimers",
		},
		"a script may hide its timers": {container: program("descheduler:v0.36.0", "sh", "-c", "descheduler --leader-elect-renew-deadline=5s"), want: "ShellCommand"},
		"Kyverno 1.19":                 {container: program("kyverno/kyverno:v1.19.1"), want: "90s/75s/15s"},
		"Kyverno 1.18, even annotated": {
			container: program("kyverno/kyverno:v1.18.2"),
			want: `48s/40s/8s it survives an outage of 32s, which is 28s short of the goal, because a lease of over 48s is unsafe for "kyverno-admission-controller" ` +
				"in versions <1.19.0: a new leader that takes over more than 100s after the last heartbeat empties the webhook rules, and enforces no policy for about 10s; " +
				"only a profile of three timers overrides that",
		},
		"Datadog": {
			container: program("datadog/operator:1.20.0"),
			want: "85s/42.5s/21.25s it survives an outage of 21.25s, which is 38.75s short of the goal, because a takeover would take over 180s; " +
				"to meet the goal, give it a profile with failover: 504s",
		},
		"kube-vip, even annotated":       {container: kubeVIP, want: "UnsafeTimers"},
		"kube-vip with a forced dialect": {container: kubeVIP, annotations: annotations{containersKey: "vip=leader-elect"}, want: "UnsafeTimers"},
		"ingress-nginx":                  {container: program("ingress-nginx/controller:v1.13.0", "/nginx-ingress-controller"), want: "Rejoins"},
		"cilium-operator": {
			container: cilium(3),
			want: "38s/21s/1s it survives an outage of 20s, which is 40s short of the goal, because its liveness probe asks the API server, " +
				"so the kubelet may restart it 20s into an outage, whatever its timers; to survive 60s, raise that probe's failureThreshold from 3 to 7",
		},
		"cilium-operator with that probe":  {container: cilium(7), want: "108s/65s/5s"},
		"a bare digest":                    {container: autoscaler, want: "UnknownVersion"},
		"a bare digest with the flags":     {container: withFlags(autoscaler, "leader-elect", "15s/10s/2s"), want: "140s/65s/5s " + standbyWarning},
		"a bare digest with its dialect":   {container: autoscaler, annotations: annotations{dialectKey: "cluster-autoscaler"}, want: "140s/65s/5s " + standbyWarning},
		"a bare digest with a generic one": {container: autoscaler, annotations: annotations{dialectKey: "leader-elect"}, want: "140s/65s/5s " + standbyWarning},
		"a bare digest with another one":   {container: autoscaler, annotations: annotations{dialectKey: "leader-election"}, want: "UnknownVersion"},
		"latest":                           {container: withImage(autoscaler, "cluster-autoscaler:latest"), want: "140s/65s/5s"},
		"leasetune's own controller":       {container: program("leasetune:dev", "/leasetune", "controller"), want: "Rejoins"},
	} {
		t.Run(name, func(t *testing.T) {
			pod := newPod(annotations{ProfileKey: "default"}, tc.container)
			maps.Copy(pod.Annotations, tc.annotations)
			if got := outcomeOf(t, pod, Namespace{}); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestAProgramThatIsLeftAloneStillGetsItsOtherTimers(t *testing.T) {
	ns := Namespace{Policies: clusterPolicy(map[string]string{"timer.registrationTTL": "30m"})}
	old := corev1.Container{Name: "main", Image: "cluster-autoscaler:v1.26.2", Command: []string{"./cluster-autoscaler"}}
	if got, want := outcomeOf(t, newPod(optedIn, old), ns), "map[registrationTTL:30m0s] its leader election is left alone (CountsOwnLease): "; !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestAProgramThatRejoinsIsNoFinding(t *testing.T) {
	nginx := corev1.Container{Name: "main", Image: "ingress-nginx/controller:v1.13.0", Args: []string{"/nginx-ingress-controller"}}
	if _, plan := admit(t, newPod(optedIn, nginx), Namespace{}); len(plan.Skips) != 1 || len(plan.Warnings) != 1 || len(plan.Findings()) != 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestTimersThatStayKeepTheirStatusWhenTheImageIsPinned(t *testing.T) {
	pod, _ := admit(t, newPod(optedIn, corev1.Container{Name: "main", Image: "descheduler:v0.36.0", Command: []string{"/bin/descheduler"}}), Namespace{})
	pod.Spec.Containers[0].Image = "descheduler" + digest
	if again := PlanPod(pod, Namespace{}).Patch; len(again) > 0 {
		t.Errorf("a second pass gives %v", again)
	}
}

func TestACopyOfAPatchedPodIsPlannedFromItsOwnTimers(t *testing.T) {
	under := func(survive string) Namespace {
		return Namespace{Policies: clusterPolicy(map[string]string{"survive": survive})}
	}
	long, _ := admit(t, newPod(optedIn, attacher), under("5m"))
	if got := outcomeOf(t, long, under("60s")); got != "75s/65s/5s" {
		t.Errorf("under a shorter goal it gets %s", got)
	}
	if got := outcomeOf(t, long, under("5s")); got != "15s/10s/5s" {
		t.Errorf("under a goal that its own timers meet it gets %s", got)
	}
	long.Spec.Containers[0] = withFlags(attacher, "leader-election", "300s/240s/10s")
	if got := outcomeOf(t, long, under("60s")); got != "300s/240s/10s stays" {
		t.Errorf("with flags that its author has changed since, it gets %s", got)
	}
}

// asPatchedEarlier returns a Pod as it was admitted before the status had the program's own timers.
func asPatchedEarlier(c corev1.Container, dialect string) *corev1.Pod {
	return newPod(annotations{ProfileKey: "default", statusKey: fmt.Sprintf(
		`{"profile":"default","source":"built-in","containers":[{"name":%q,"dialect":%q,"timers":{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"}}],"images":{%[1]q:%[3]q}}`,
		c.Name, dialect, c.Image)}, withFlags(c, dialect, "75s/65s/5s"))
}

func TestWhatAFreshPodWouldGet(t *testing.T) {
	under := func(data ...string) Namespace {
		keys := map[string]string{}
		for _, pair := range data {
			key, value, _ := strings.Cut(pair, "=")
			keys[key] = value
		}
		return Namespace{Policies: clusterPolicy(keys)}
	}
	admitted := func(c corev1.Container, ns Namespace) *corev1.Pod {
		pod, _ := admit(t, newPod(optedIn, c), ns)
		return pod
	}
	var (
		descheduler  = corev1.Container{Name: "main", Image: "descheduler:v0.36.0", Command: []string{"/bin/descheduler"}}
		longAttacher = withFlags(attacher, "leader-election", "300s/240s/10s")
		oldScheduler = withImage(scheduler, "kube-scheduler:v1.25.3")
		pinned       = withImage(attacher, "csi-attacher"+digest)
		exact        = threeTimers
	)
	const mix = " unsafe"
	for name, tc := range map[string]struct {
		pod *corev1.Pod
		// template is the container in the owner's template. If it has no name, the Pod has no owner.
		template corev1.Container
		isOut    bool
		ns       Namespace
		want     string
	}{
		"a shorter goal":                     {pod: admitted(attacher, under("survive=5m")), want: "stale 75s/65s/5s"},
		"own timers that stay":               {pod: admitted(descheduler, Namespace{}), template: descheduler, want: "current 137s/107s/26s"},
		"those need no restart":              {pod: newPod(optedIn, descheduler), want: "current 137s/107s/26s"},
		"nor does their opt-out":             {pod: admitted(longAttacher, Namespace{}), template: longAttacher, isOut: true},
		"own timers that were overwritten":   {pod: admitted(longAttacher, exact), want: "stale 300s/240s/10s"},
		"earlier, with the same timers now":  {pod: asPatchedEarlier(attacher, "leader-election"), template: attacher, want: "current 75s/65s/5s"},
		"earlier, with no owner":             {pod: asPatchedEarlier(attacher, "leader-election"), want: "current 75s/65s/5s"},
		"earlier, under a shorter goal":      {pod: asPatchedEarlier(attacher, "leader-election"), ns: under("survive=24s"), want: "stale 33s/26s/2s"},
		"earlier, with a release":            {pod: asPatchedEarlier(scheduler, "leader-elect"), template: scheduler, want: "stale 108s/65s/5s"},
		"earlier, with longer defaults":      {pod: asPatchedEarlier(descheduler, "leader-elect"), want: "stale 137s/107s/26s"},
		"earlier, with longer flags":         {pod: asPatchedEarlier(longAttacher, "leader-election"), template: longAttacher, want: "stale 300s/240s/10s"},
		"earlier, under the same three":      {pod: asPatchedEarlier(scheduler, "leader-elect"), template: scheduler, ns: exact, want: "current 75s/65s/5s"},
		"earlier, with a bare digest":        {pod: asPatchedEarlier(pinned, "leader-election"), template: pinned, want: "UnknownVersion" + mix},
		"earlier, with a digest and flags":   {pod: asPatchedEarlier(pinned, "leader-election"), template: withFlags(pinned, "leader-election", "15s/10s/5s"), want: "current 75s/65s/5s"},
		"earlier, counting its own lease":    {pod: asPatchedEarlier(oldScheduler, "leader-elect"), template: oldScheduler, want: "CountsOwnLease" + mix},
		"the way out, with three timers":     {pod: asPatchedEarlier(oldScheduler, "leader-elect"), template: oldScheduler, ns: exact, want: "current 75s/65s/5s"},
		"the way out, with all replicas new": {pod: admitted(oldScheduler, Namespace{}), template: oldScheduler, want: "CountsOwnLease"},
		"counting its own lease, opted out":  {pod: admitted(oldScheduler, exact), template: oldScheduler, isOut: true, want: "stale 0s/0s/0s" + mix},
		"counting its own lease, shortened":  {pod: admitted(oldScheduler, exact), ns: under("preset=fast"), want: "stale 6s/4s/1s" + mix},
		"counting its own lease, lengthened": {pod: admitted(oldScheduler, exact), ns: under("preset=openshift"), want: "stale 137s/107s/26s"},
		"reading the record, and opted out":  {pod: admitted(scheduler, Namespace{}), template: scheduler, isOut: true, want: "stale 0s/0s/0s"},
	} {
		var owner *Owner
		if tc.template.Name != "" {
			owner = &Owner{Meta: &metav1.ObjectMeta{Annotations: optedIn}, Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers{tc.template}}}}
		}
		if tc.isOut {
			owner.Meta.Annotations = nil
		}
		var got string
		for _, c := range Inspect(tc.pod, owner, tc.ns).Containers {
			wanted, _ := c.Wanted.Triple()
			got = map[bool]string{true: "current ", false: "stale "}[c.Current] + wanted.String()
			if c.Skip != nil {
				got = string(c.Skip.Reason)
			}
			if c.UnsafeRestart != "" {
				got += mix
			}
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
