package rollout

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
)

// runningPod has one program that takes its timers as flags, and one that takes them as variables.
func runningPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "StatefulSet", Controller: new(true)}}},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{
				{
					Name: "attacher", Image: "csi-attacher:v4.10.0", Args: []string{"--leader-election-lease-duration", "75s", "--timeout=30s"},
					VolumeMounts: []corev1.VolumeMount{{Name: "kube-api-access-aaaaa"}},
				},
				{Name: "keda", Image: "kedacore/keda:2.15.0", Env: []corev1.EnvVar{{Name: "KEDA_OPERATOR_LEADER_ELECTION_LEASE_DURATION", Value: "75s"}, {Name: "A"}}},
			},
			Volumes: []corev1.Volume{{Name: "kube-api-access-aaaaa"}},
		},
	}
}

func TestWhatAReplacementChangesBesidesTheTimers(t *testing.T) {
	for name, tc := range map[string]struct {
		// change edits the template, and admit does to both Pods what Kubernetes or a webhook would.
		change, admit func(*corev1.Pod)
		want          string
	}{
		"it has other timers": {change: func(next *corev1.Pod) {
			next.Spec.Containers[0].Args = []string{"--leader-election-lease-duration=6s", "--timeout=30s", "--leader-election-retry-period=1s"}
			next.Spec.Containers[1].Env[0].Value = "6s"
		}},
		"it has no timers any more": {change: func(next *corev1.Pod) {
			next.Spec.Containers[0].Args, next.Spec.Containers[1].Env = []string{"--timeout=30s"}, next.Spec.Containers[1].Env[1:]
		}},
		"it has another token, node and default toleration": {change: func(next *corev1.Pod) {
			next.Spec.Volumes[0].Name, next.Spec.Containers[0].VolumeMounts[0].Name = "kube-api-access-bbbbb", "kube-api-access-bbbbb"
		}, admit: func(pod *corev1.Pod) {
			pod.Spec.NodeName, pod.Spec.Tolerations = pod.Name, []corev1.Toleration{{Key: "node.kubernetes.io/" + pod.Name}}
		}},
		"a mesh rewrites an annotation of its template": {
			change: func(next *corev1.Pod) { next.Annotations = map[string]string{"prometheus.io/port": "8080"} },
			admit:  func(pod *corev1.Pod) { pod.Annotations = map[string]string{"prometheus.io/port": "15020"} },
		},
		"a webhook tells it its name": {change: func(*corev1.Pod) {}, admit: func(pod *corev1.Pod) {
			pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "OTEL_RESOURCE_ATTRIBUTES", Value: pod.Name}}
		}},
		"a webhook adds a sidecar that is told its name": {change: func(*corev1.Pod) {}, admit: func(pod *corev1.Pod) {
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "proxy", Args: []string{pod.Name}})
		}},
		"its volumes are in another order": {change: func(*corev1.Pod) {}, admit: func(pod *corev1.Pod) {
			pod.Spec.Volumes = map[string][]corev1.Volume{"old": {{Name: "a"}, {Name: "b"}}, "next": {{Name: "b"}, {Name: "a"}}}[pod.Name]
		}},
		"its claim is named after it": {change: func(*corev1.Pod) {}, admit: func(pod *corev1.Pod) {
			claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-" + pod.Name}
			pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}}}
		}},
		"it has lost a variable": {
			change: func(next *corev1.Pod) { next.Spec.Containers[1].Env = next.Spec.Containers[1].Env[:1] },
			want:   "the field env of the container keda",
		},
		"its template pins it to a node": {change: func(next *corev1.Pod) { next.Spec.NodeName = "other" }, want: "the field spec.nodeName"},
		"its template tolerates a lost node": {
			change: func(next *corev1.Pod) {
				next.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeUnreachable}}
			},
			want: "the field spec.tolerations",
		},
		"its template only asks for a restart": {change: func(next *corev1.Pod) {
			next.Annotations = map[string]string{"leasetune.io/inherited": "{}", "kubectl.kubernetes.io/restartedAt": "now"}
		}},
		"it has another image": {
			change: func(next *corev1.Pod) { next.Spec.Containers[0].Image = "csi-attacher:v4.11.0" },
			want:   `the container attacher would go from "csi-attacher:v4.10.0" to "csi-attacher:v4.11.0"`,
		},
		"it has another duration that is no timer": {
			change: func(next *corev1.Pod) { next.Spec.Containers[0].Args[2] = "--timeout=60s" },
			want:   "the field args of the container attacher",
		},
		"it has other resources": {
			change: func(next *corev1.Pod) {
				next.Spec.Containers[1].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
			},
			want: "the field resources of the container keda",
		},
		"it lacks a container": {
			change: func(next *corev1.Pod) { next.Spec.Containers = next.Spec.Containers[:1] },
			want:   "which containers it has, or their order",
		},
		"it has a new init container": {
			change: func(next *corev1.Pod) { next.Spec.InitContainers = []corev1.Container{{Name: "migrate"}} },
			want:   "which containers it has, or their order",
		},
		"it has another ServiceAccount": {
			change: func(next *corev1.Pod) { next.Spec.ServiceAccountName = "other" },
			want:   "the field spec.serviceAccountName",
		},
		"its template has a new label": {
			change: func(next *corev1.Pod) { next.Labels = map[string]string{"canary": ""} },
			want:   `the label "canary"`,
		},
		"its template has a new checksum": {
			change: func(next *corev1.Pod) { next.Annotations = map[string]string{"checksum/config": "2"} },
			want:   `the annotation "checksum/config"`,
		},
	} {
		old, template := runningPod(), runningPod()
		tc.change(template)
		next := template.DeepCopy()
		old.Name, next.Name = "old", "next"
		if tc.admit != nil {
			tc.admit(old)
			tc.admit(next)
		}
		live := liveWorkload{claims: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}}}
		live.Template = &corev1.PodTemplateSpec{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		if got := changeBesidesTimers(live, old, next, dialect.Builtin()); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
