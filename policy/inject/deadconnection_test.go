package inject

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/timers"
)

const (
	idleVariable = "HTTP2_READ_IDLE_TIMEOUT_SECONDS"
	pingVariable = "HTTP2_PING_TIMEOUT_SECONDS"
)

// kuberay has fixed timers.
var kuberay = corev1.Container{Name: "ray", Image: "quay.io/kuberay/operator:v1.4.2"}

// labelledWith returns an opted-in namespace whose profile default has the goal of a minute, and this deadConnection if any.
func labelledWith(deadConnection string) Namespace {
	data := map[string]string{"survive": "60s", "dialects.yaml": "- {name: db, images: [acme/db], fixed: true, defaults: [15s/10s/2s], database: true}"}
	if deadConnection != "" {
		data["timer.deadConnection"] = deadConnection
	}
	return Namespace{Policies: clusterPolicy(data), OptedIn: true}
}

func withVariables(c corev1.Container, pairs ...string) corev1.Container {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		c.Env = append(c.Env, corev1.EnvVar{Name: name, Value: value})
	}
	return c
}

// pingsOf returns the values of the two variables.
func pingsOf(pod *corev1.Pod) string {
	var values []string
	for _, variable := range pod.Spec.Containers[0].Env {
		if variable.Name == idleVariable || variable.Name == pingVariable {
			values = append(values, variable.Value)
		}
	}
	return strings.Join(values, "+")
}

func TestWhichContainersGetDeadConnection(t *testing.T) {
	withEnvFrom := func(c corev1.Container) corev1.Container {
		c.EnvFrom = []corev1.EnvFromSource{{Prefix: "A"}}
		return c
	}
	image := func(name string) corev1.Container { return corev1.Container{Name: "main", Image: name} }
	for name, tc := range map[string]struct {
		container corev1.Container
		ownerKind string
		// want has the variables' values, and warning is a part of what admission says.
		want, warning string
	}{
		"a program with flags":           {container: attacher, want: "2+2"},
		"a program with other variables": {container: withVariables(attacher, "A=b"), want: "2+2"},
		"timers through variables too":   {container: corev1.Container{Name: "a", Image: "argoproj/workflow-controller:v3.7.0", Command: []string{"workflow-controller"}}, want: "2+2"},
		"fixed timers":                   {container: kuberay, want: "2+2", warning: "its leader election is left alone (NotConfigurable): "},
		"timers in a config file":        {container: image("kueue:v0.14.0"), want: "2+2", warning: "left alone (NotConfigurable)"},
		"a version without flags":        {container: image("csi-attacher:v3.0.0"), want: "2+2", warning: "left alone (UnsupportedVersion)"},
		"a program that rejoins":         {container: withLine(image("ingress-nginx/controller:v1.13.0"), nil, "/nginx-ingress-controller"), want: "2+2", warning: "left alone (Rejoins)"},
		"values of its own":              {container: withVariables(kuberay, idleVariable+"=10", pingVariable+"=5"), want: "10+5", warning: "left alone"},
		"one value of its own":           {container: withVariables(attacher, idleVariable+"=0"), want: "0"},
		"envFrom":                        {container: withEnvFrom(attacher), warning: "it does not get timer.deadConnection, since its envFrom may"},
		"envFrom and fixed timers":       {container: withEnvFrom(kuberay)},
		"a DaemonSet":                    {container: attacher, ownerKind: "DaemonSet", warning: "since a DaemonSet would restart on every node"},
		"a StatefulSet":                  {container: attacher, ownerKind: "StatefulSet", want: "2+2"},
		"a database":                     {container: image("acme/db")},
		"a program with a harm":          {container: image("kyverno/kyverno:v1.18.0"), warning: "since a pause in its election harms it"},
		"a program that a goal harms":    {container: kubeVIP, warning: "UnsafeTimers"},
		"another elector":                {container: strimzi},
		"a program with no election":     {container: image("prometheus-operator/prometheus-operator:v0.80.0")},
		"a sidecar with no election":     {container: image("istio/proxyv2:1.27.0")},
		"an unknown program with flags":  {container: withLine(manager, nil, strings.Fields(electFlags)...)},
	} {
		t.Run(name, func(t *testing.T) {
			pod := newPod(nil, tc.container)
			pod.OwnerReferences = []metav1.OwnerReference{{Kind: tc.ownerKind}}
			admitted, plan := admit(t, pod, labelledWith("4s"))
			warnings := strings.Join(plan.Warnings, "\n")
			if got := pingsOf(admitted); got != tc.want || !strings.Contains(warnings, tc.warning) || (tc.warning == "") != (warnings == "") {
				t.Errorf("got %q and the warnings %q, want %q and %q", got, warnings, tc.want, tc.warning)
			}

			// It gets all else as it would without that timer, and no restart would give it more.
			without, _ := admit(t, pod, labelledWith(""))
			if got, want := admitted.Spec.Containers[0], without.Spec.Containers[0]; fmt.Sprint(got.Args, got.Command) != fmt.Sprint(want.Args, want.Command) ||
				!strings.HasPrefix(fmt.Sprint(got.Env), strings.TrimSuffix(fmt.Sprint(want.Env), "]")) || pingsOf(without) != pingsOf(pod) {
				t.Errorf("got %v, and without that timer %v", got, want)
			}
			for _, c := range Inspect(admitted, nil, labelledWith("4s")).Containers {
				if !c.Current && c.Skip == nil {
					t.Errorf("the admitted Pod is behind: %+v", c)
				}
			}
		})
	}
}

func TestEachVariableGetsHalfInWholeSeconds(t *testing.T) {
	for written, want := range map[string]string{"1ms": "1+1 rounded up to 2s", "2s": "1+1", "3s": "2+2 rounded up to 4s", "10s": "5+5", "24h": "43200+43200"} {
		admitted, plan := admit(t, newPod(nil, attacher), labelledWith(written))
		parts := []string{pingsOf(admitted)}
		for _, warning := range plan.Warnings {
			_, rest, _ := strings.Cut(warning, "deadConnection is")
			rest, _, _ = strings.Cut(rest, ",")
			parts = append(parts, rest)
		}
		if got := strings.Join(parts, ""); got != want {
			t.Errorf("%s gives %q, want %q", written, got, want)
		}
	}
}

func TestARunningPodAgainstDeadConnection(t *testing.T) {
	own := withVariables(kuberay, idleVariable+"=10", pingVariable+"=5")
	annotated := annotations{ProfileKey: "default"}
	for name, tc := range map[string]struct {
		container   corev1.Container
		annotations annotations
		// before is the profile's deadConnection at admission, and now is today's.
		before, now string
		isDaemonSet bool
		// want says whether the container is current, and has the timer as it is wanted and as it runs.
		want string
	}{
		"the timer is new":                     {container: attacher, now: "4s", want: "false 4s 0s"},
		"the timer is new to fixed timers":     {container: kuberay, now: "4s", want: "false 4s 0s"},
		"the timer is as it was":               {container: kuberay, before: "4s", now: "4s", want: "true 4s 4s"},
		"the timer has changed":                {container: kuberay, before: "4s", now: "10s", want: "false 10s 4s"},
		"the timer is gone":                    {container: attacher, before: "4s", want: "false 0s 4s"},
		"the timer is gone from fixed timers":  {container: kuberay, before: "4s", want: "false 0s 4s"},
		"the same, with an annotation":         {container: kuberay, annotations: annotated, before: "4s", want: "false 0s 4s"},
		"own values, and the timer is new":     {container: own, now: "4s", want: "true 15s 15s"},
		"own values, and the timer changes":    {container: own, before: "4s", now: "10s", want: "true 15s 15s"},
		"own values, and the timer is gone":    {container: own, before: "4s"},
		"own values that equal the profile's":  {container: withVariables(attacher, idleVariable+"=2", pingVariable+"=2"), before: "4s", now: "10s", want: "true 4s 4s"},
		"own values beside flags, and it goes": {container: withVariables(attacher, idleVariable+"=2"), before: "4s", want: "true 0s 0s"},
		"a DaemonSet, and the timer is new":    {container: attacher, now: "4s", isDaemonSet: true, want: "true 0s 0s"},
		"a harm, and the timer is new":         {container: corev1.Container{Name: "a", Image: "kyverno/kyverno:v1.18.0"}, now: "4s", want: "true 0s 0s"},
	} {
		owner := Owner{Meta: &metav1.ObjectMeta{Annotations: tc.annotations}, Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers{tc.container}}}, IsDaemonSet: tc.isDaemonSet}
		pod, _ := admit(t, podOf(owner), labelledWith(tc.before))
		for with, owner := range map[string]*Owner{"its owner": &owner, "no owner": nil} {
			var got []string
			for _, c := range Inspect(pod, owner, labelledWith(tc.now)).Containers {
				got = append(got, fmt.Sprint(c.Current, " ", c.Wanted[timers.DeadConnection], " ", c.Running[timers.DeadConnection]))
				if c.Skip != nil {
					t.Errorf("%s, with %s: it is skipped: %+v", name, with, c.Skip)
				}
			}
			if got := strings.Join(got, "; "); got != tc.want {
				t.Errorf("%s, with %s: got %q, want %q", name, with, got, tc.want)
			}
		}
	}
}

func TestAProgramWithFixedTimersStaysUnreportedUnderAnInvalidPolicy(t *testing.T) {
	if plan := PlanPod(newPod(nil, kuberay), labelledWith("soon")); len(plan.Patch)+len(plan.Warnings) > 0 {
		t.Errorf("got %+v", plan)
	}
}
