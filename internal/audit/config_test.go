package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func configMap(name string, data stringMap) []runtime.Object {
	return []runtime.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}, Data: data}}
}

// mounting returns a change that mounts a volume in a Pod's first container.
func mounting(source corev1.VolumeSource, path, subPath string) pods {
	return pods{func(pod *corev1.Pod) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: source}}
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: path, SubPath: subPath}}
	}}
}

// mountingOften returns a change that mounts the ConfigMap settings in many folders.
func mountingOften(times int) pods {
	return pods{func(pod *corev1.Pod) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: fromSettings}}
		for i := range times {
			pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "config", MountPath: fmt.Sprint("/etc/", i)})
		}
	}}
}

var (
	settings     = corev1.LocalObjectReference{Name: "settings"}
	fromSettings = corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: settings}}
)

func TestPastingTheLinesChangesTheVerdict(t *testing.T) {
	gateway := app{containers: running("envoyproxy/gateway:v1.9.0 server --config-path=/config/envoy-gateway.yaml"), pods: mounting(fromSettings, "/config", "")}
	with := func(file string, seconds int32) *Election {
		f := leading(gateway, lease{name: "5b9825d2.gateway.envoyproxy.io", seconds: seconds})
		f.others = configMap("settings", stringMap{"envoy-gateway.yaml": "kind: EnvoyGateway\n" + file})
		return f.election(t, 0)
	}
	before := with("", 15)
	same(t, "15s/10s/2s defaults 8s 23.8s", findingOf(before).Timers)
	pasted := strings.Join(before.Fix.Lines, "\n")

	same(t, &Fix{
		Kind: "NotConfigurable", Message: "its config has timers that survive, and its Lease does not show them yet; restart it",
		Commands: []string{"kubectl rollout restart -n team deployment/a"},
	}, with(pasted, 15).Fix)

	restarted := with(pasted, 108)
	same(t, Survives, restarted.Verdict)
	same(t, "108s/65s/5s config 60s 130s", findingOf(restarted).Timers)
}

func TestWhichFileIsAProgramsConfig(t *testing.T) {
	const (
		long     = "leaderElection: {leaseDuration: 75s, renewDeadline: 65s, retryPeriod: 5s}"
		survives = "Survives 75s/65s/5s config 60s 97s"
		unread   = "The timers in the config of team deployment/a are not known: "
		unseen   = unread + "no ConfigMap that its container mounts has them, and leasetune reads no Secret and no image"
	)
	renamed := corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: settings, Items: []corev1.KeyToPath{{Key: "key", Path: "sub/c.yaml"}}}},
	}}}
	var manySources []corev1.VolumeProjection
	for i := range 201 {
		manySources = append(manySources, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: corev1.LocalObjectReference{Name: fmt.Sprint("c", i)}}})
	}
	for name, tc := range map[string]struct {
		args       string
		pods       pods
		data       stringMap
		forbidden  []string
		want, note string
	}{
		"a file mounted by its subPath":    {args: "--config=/c.yaml", pods: mounting(fromSettings, "/c.yaml", "key"), data: stringMap{"key": long}, want: survives},
		"a projected key of another name":  {args: "--config /etc/sub/c.yaml", pods: mounting(renamed, "/etc", ""), data: stringMap{"key": long}, want: survives},
		"a relative path":                  {args: "--config=c.yaml", pods: mounting(fromSettings, "/", ""), data: stringMap{"c.yaml": long}, want: survives},
		"no flag, and files of every kind": {pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.conf": long, "log": "a: ["}, want: survives},
		"a file as Windows saves it": {
			pods: mounting(fromSettings, "/etc", ""), want: survives,
			data: stringMap{"c.yaml": "\ufeff---\r\nleaderElection:\r\n  leaseDuration: \"75s\"\r\n  renewDeadline: 65s\r\n  retryPeriod: 5s\r\n"},
		},
		"a long lease beside the default deadline": {
			args: "--config=/etc/c.yaml", pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": "leaderElection: {leaseDuration: 75s}"},
			want: "Exposed 75s/10s/2s config 8s 83.8s",
		},
		"a file that the flag does not name": {
			args: "--config=/own/c.yaml", pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": long}, want: "Unknown ", note: unseen,
		},
		"a Secret": {
			args: "--config=/etc/c.yaml", pods: mounting(corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "settings"}}, "/etc", ""),
			data: stringMap{"c.yaml": long}, want: "Unknown ", note: unseen,
		},
		"two files that disagree": {
			pods: mounting(fromSettings, "/etc", ""), data: stringMap{"a.yaml": long, "b.yaml": "leaderElection: {leaseDuration: 75s}"},
			want: "Unknown ", note: unread + "two files that its container mounts give it different timers",
		},
		"a file that is not YAML": {
			pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": long + "}"}, want: "Unknown ", note: unread + `"/etc/c.yaml" is not valid YAML`,
		},
		"a value that is no duration": {
			pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": strings.Replace(long, "65s", "65", 1)}, want: "Unknown ",
			note: unread + `"/etc/c.yaml" has a value of leaderElection.renewDeadline that is not written as in the lines that leasetune audit prints`,
		},
		"a file that is too large": {
			pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": long + strings.Repeat("\n", 300<<10)}, want: "Unknown ",
			note: unread + `"/etc/c.yaml" has over 256 KiB, which is more than leasetune reads`,
		},
		"a file that is too deep": {
			args: "--config=/etc/c.yaml", pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": long + "\na: " + strings.Repeat("[", 20_000)}, want: "Unknown ",
			note: unread + `"/etc/c.yaml" is nested over 100 deep, which is more than leasetune reads`,
		},
		"too many mounts": {
			pods: mountingOften(1001), data: stringMap{"c.yaml": long}, want: "Unknown ",
			note: unread + "its container mounts over 1000 ConfigMaps and items, which is more than leasetune reads",
		},
		"too many ConfigMaps": {
			want: "Unknown ", note: unread + "the leaders of its namespace mount over 200 ConfigMaps, which is more than leasetune reads",
			pods: mounting(corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: manySources}}, "/etc", ""),
		},
		"a file that is mounted over a folder's": {
			args: "--config=/etc/c.yaml", data: stringMap{"c.yaml": "leaderElection: {leaseDuration: 75s}", "key": long}, want: survives,
			pods: pods{func(pod *corev1.Pod) {
				mounting(fromSettings, "/etc/c.yaml", "key")[0](pod)
				pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "config", MountPath: "/etc"})
			}},
		},
		"a ConfigMap that may not be read": {
			pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": long}, forbidden: []string{"team/configmaps"}, want: "Unknown ",
			note: unread + `configmaps is forbidden: User "u" cannot get it; ask for that permission`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := leading(app{containers: running("kueue:v0.14.0 " + tc.args), pods: tc.pods}, lease{name: "c1f6bfd2.kueue.x-k8s.io", seconds: 75})
			f.others, f.forbidden = configMap("settings", tc.data), tc.forbidden
			report := f.audit(t, 0)
			e := report.Elections[0]
			same(t, tc.want, string(e.Verdict)+" "+findingOf(e).Timers)
			same(t, tc.note, strings.Join(report.Notes, "\n"))
		})
	}
}

func TestAConfigMapThatIsReadThroughTheAPIServer(t *testing.T) {
	knative := app{containers: running("knative.dev/serving/cmd/controller:v1.20.0")}
	verdict := func(f fixture, outage time.Duration) string {
		e := f.election(t, outage)
		return string(e.Verdict) + " " + findingOf(e).Timers
	}
	f := leading(knative, lease{name: "controller.route.00-of-01", seconds: 60})
	same(t, "Survives 60s/40s/10s defaults 30s 104s", verdict(f, 20*time.Second))

	f.forbidden = []string{"team/configmaps"}
	same(t, "Unknown ", verdict(f, 20*time.Second))
	same(t, "Exposed 60s/40s/10s defaults 30s 104s", verdict(f, 40*time.Second))

	knative.containers[0].Env = []corev1.EnvVar{{Name: "CONFIG_LEADERELECTION_NAME", Value: "own"}}
	f = leading(knative, lease{name: "controller.route.00-of-01", seconds: 75})
	f.others = configMap("own", stringMap{"lease-duration": "75s", "renew-deadline": "65s", "retry-period": "5s"})
	same(t, "Survives 75s/65s/5s config 60s 97s", verdict(f, 0))
}

func TestAConfigMapIsReadOnce(t *testing.T) {
	f := fixture{others: configMap("settings", stringMap{"c.yaml": "leaderElection: {leaseDuration: 75s, renewDeadline: 65s, retryPeriod: 5s}"})}
	for _, name := range []string{"a", "b"} {
		f.apps = append(f.apps, app{name: name, containers: running("kueue:v0.14.0"), pods: mountingOften(600)})
		f.leases = append(f.leases, lease{name: name, holder: name + "-5d8f7b6c4-x2x2b", seconds: 75})
	}
	c := f.cluster()
	report, err := c.Audit(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	same(t, 2, report.Summary.Verdicts[Survives])
	same(t, 1, requests(c, "get configmaps"))
}
