package rollout

import (
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/workload"
)

func TestWhichErrorsAreDenials(t *testing.T) {
	for name, tc := range map[string]struct {
		err  error
		want bool
	}{
		"no error":                         {},
		"a missing permission":             {err: unauthorized},
		"an API server that is down":       {err: down},
		"a full quota":                     {err: denied, want: true},
		"an invalid object":                {err: refusal(http.StatusUnprocessableEntity, "invalid"), want: true},
		"a bad request":                    {err: refusal(http.StatusBadRequest, "bad"), want: true},
		"a webhook's denial with any code": {err: refusal(http.StatusTeapot, `admission webhook "w" denied the request`), want: true},
	} {
		t.Run(name, func(t *testing.T) { expect(t, tc.want, isDenial(tc.err)) })
	}
}

func TestThePodOfADryRun(t *testing.T) {
	type parts struct {
		Labels  map[string]string
		Owners  []metav1.OwnerReference
		Volumes []corev1.Volume
	}
	itself := []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "a", UID: "a", Controller: new(true)}}
	for name, tc := range map[string]struct {
		workload *appsv1.StatefulSet
		old      *corev1.Pod
		want     parts
	}{
		"without an old Pod the workload owns it": {workload: statefulSet(), want: parts{Owners: itself}},
		"of the old Pod it takes the owner, and only the labels that a controller adds": {
			workload: statefulSet(func(s *appsv1.StatefulSet) { s.Spec.Template.Labels = map[string]string{"app": "a"} }),
			old: new(missedPod("old", func(pod *corev1.Pod) {
				pod.Labels["role"], pod.OwnerReferences[0].BlockOwnerDeletion = "leader", new(true)
			})),
			want: parts{Labels: map[string]string{"app": "a", "pod-template-hash": "hash"}, Owners: missedPod("old").OwnerReferences},
		},
		"a claim replaces the volume of its name": {
			workload: statefulSet(func(s *appsv1.StatefulSet) {
				s.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data"}, {Name: "scratch"}}
				s.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}}
			}),
			want: parts{Owners: itself, Volumes: []corev1.Volume{
				{Name: "scratch"}, {Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}},
			}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := newPod(workloadOf(workload.StatefulSet), withPods(tc.workload), tc.old)
			expect(t, tc.want, parts{Labels: pod.Labels, Owners: pod.OwnerReferences, Volumes: pod.Spec.Volumes})
		})
	}
}
