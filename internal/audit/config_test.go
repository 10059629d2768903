package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/fixture"
)

func configMap(name string, data stringMap) []runtime.Object {
	return []runtime.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}, Data: data}}
}

// mounting returns a change that mounts a volume in a Pod's first container.
func mounting(source corev1.VolumeSource, path, subPath string) fixture.Pods {
	return fixture.Pods{func(pod *corev1.Pod) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: source}}
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: path, SubPath: subPath}}
	}}
}

// mountingOften returns a change that mounts the ConfigMap settings in many folders.
func mountingOften(times int) fixture.Pods {
	return fixture.Pods{func(pod *corev1.Pod) {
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
	gateway := fixture.App{Containers: fixture.Running("envoyproxy/gateway:v1.9.0 server --config-path=/config/envoy-gateway.yaml"), Pods: mounting(fromSettings, "/config", "")}
	with := func(file string, seconds int32) *Election {
		f := fixture.Leading(gateway, fixture.Lease{Name: "5b9825d2.gateway.envoyproxy.io", Seconds: seconds})
		f.Others = configMap("settings", stringMap{"envoy-gateway.yaml": "kind: EnvoyGateway\n" + file})
		return electionOf(t, f, 0)
	}
	before := with("", 15)
	fixture.Same(t, "15s/10s/2s defaults 8s 23.8s", findingOf(before).Timers)
	pasted := strings.Join(before.Fix.Lines, "\n")

	fixture.Same(t, &Fix{
		Kind: "NotConfigurable", Message: "its config has timers that survive, and its Lease does not show them yet; restart it",
		Commands: []string{"kubectl rollout restart -n team deployment/a"},
	}, with(pasted, 15).Fix)

	restarted := with(pasted, 108)
	fixture.Same(t, Survives, restarted.Verdict)
	fixture.Same(t, "108s/65s/5s config 60s 130s", findingOf(restarted).Timers)
}

func TestWhichFileIsAProgramsConfig(t *testing.T) {
	const (
		long      = "leaderElection: {leaseDuration: 75s, renewDeadline: 65s, retryPeriod: 5s}"
		survives  = "Survives 75s/65s/5s config 60s 97s"
		unread    = "The timers in the config of team deployment/a are not known: "
		unreached = unread + "no ConfigMap that its container mounts has them, and leasetune reads no Secret and no image"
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
		pods       fixture.Pods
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
			args: "--config=/own/c.yaml", pods: mounting(fromSettings, "/etc", ""), data: stringMap{"c.yaml": long}, want: "Unknown ", note: unreached,
		},
		"a Secret": {
			args: "--config=/etc/c.yaml", pods: mounting(corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "settings"}}, "/etc", ""),
			data: stringMap{"c.yaml": long}, want: "Unknown ", note: unreached,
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
			pods: fixture.Pods{func(pod *corev1.Pod) {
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
			f := fixture.Leading(fixture.App{Containers: fixture.Running("kueue:v0.14.0 " + tc.args), Pods: tc.pods}, fixture.Lease{Name: "c1f6bfd2.kueue.x-k8s.io", Seconds: 75})
			f.Others, f.Forbidden = configMap("settings", tc.data), tc.forbidden
			report := auditOf(t, f, 0)
			e := report.Elections[0]
			fixture.Same(t, tc.want, string(e.Verdict)+" "+findingOf(e).Timers)
			fixture.Same(t, tc.note, strings.Join(report.Notes, "\n"))
		})
	}
}

func TestAConfigMapThatIsReadThroughTheAPIServer(t *testing.T) {
	knative := fixture.App{Containers: fixture.Running("knative.dev/serving/cmd/controller:v1.20.0")}
	verdict := func(f fixture.Cluster, outage time.Duration) string {
		e := electionOf(t, f, outage)
		return string(e.Verdict) + " " + findingOf(e).Timers
	}
	f := fixture.Leading(knative, fixture.Lease{Name: "controller.route.00-of-01", Seconds: 60})
	fixture.Same(t, "Survives 60s/40s/10s defaults 30s 104s", verdict(f, 20*time.Second))

	f.Forbidden = []string{"team/configmaps"}
	fixture.Same(t, "Unknown ", verdict(f, 20*time.Second))
	fixture.Same(t, "Exposed 60s/40s/10s defaults 30s 104s", verdict(f, 40*time.Second))

	knative.Containers[0].Env = []corev1.EnvVar{{Name: "CONFIG_LEADERELECTION_NAME", Value: "own"}}
	f = fixture.Leading(knative, fixture.Lease{Name: "controller.route.00-of-01", Seconds: 75})
	f.Others = configMap("own", stringMap{"lease-duration": "75s", "renew-deadline": "65s", "retry-period": "5s"})
	fixture.Same(t, "Survives 75s/65s/5s config 60s 97s", verdict(f, 0))
}

func TestAConfigMapIsReadOnce(t *testing.T) {
	f := fixture.Cluster{Others: configMap("settings", stringMap{"c.yaml": "leaderElection: {leaseDuration: 75s, renewDeadline: 65s, retryPeriod: 5s}"})}
	for _, name := range []string{"a", "b"} {
		f.Apps = append(f.Apps, fixture.App{Name: name, Containers: fixture.Running("kueue:v0.14.0"), Pods: mountingOften(600)})
		f.Leases = append(f.Leases, fixture.Lease{Name: name, Holder: name + "-5d8f7b6c4-x2x2b", Seconds: 75})
	}
	c := f.Connect()
	report, err := auditThrough(t, c)
	if err != nil {
		t.Fatal(err)
	}
	fixture.Same(t, 2, report.Summary.Verdicts[Survives])
	// The other request is for the record of outages.
	fixture.Same(t, 2, requests(c, "get configmaps"))
}
