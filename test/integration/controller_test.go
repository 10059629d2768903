package integration

import (
	"errors"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// The controller runs under the shipped ServiceAccount. With -n it would need other rights, so it has a cluster to itself.
func TestTheControllerGivesOneRolloutForThreeEdits(t *testing.T) {
	parallelWhileQuiet(t)
	env := newEnvironment(t)
	env.needs(t, "kube-controller-manager")
	f := env.newFleet(t, nil)
	f.add("Deployment", "a", optIn)
	controller, metrics, err := env.StartController(t.Context(), binary, "--interval=200ms", "--quiet-period=10s", "--leader-elect-lease-duration=80s")
	check(t, err)
	shows := func(lines ...string) {
		t.Helper()
		eventually(t, func() error {
			check(t, controller.Running())
			text, err := metrics(t.Context())
			for _, line := range lines {
				if !strings.Contains(text, "\n"+line+"\n") {
					return errors.Join(errors.New("the metrics lack "+line), err, errors.New(controller.Log()))
				}
			}
			return nil
		})
	}
	shows(`leasetune_containers{state="Current"} 1`, `leasetune_containers{state="Stale"} 0`, "leasetune_disagreeing_leases 0")
	if got := env.kubectl(t, "", "get", "lease", "leasetune-controller", "-n", "leasetune-system", "-o", "jsonpath={.spec.leaseDurationSeconds}").Stdout; got != "80" {
		t.Errorf("its Lease lasts %s", got)
	}

	f.lead("x", f.pod("a").Name, 75)
	shows(`leasetune_leases{verdict="Survives"} 1`, `leasetune_leases{verdict="Exposed"} 0`)
	f.kubectl("", "delete lease x")

	// Only its config file shows that one leader survives, and the other has no Lease.
	others := env.newFleet(t, nil)
	others.addLeadersThatNeedMoreThanALease()
	shows(`leasetune_leases{verdict="Survives"} 1`, `leasetune_leases{verdict="Exposed"} 1`, `leasetune_leases{verdict="Unknown"} 0`)
	if rows := others.audited(""); len(rows) != 2 || rows["c1f6bfd2.kueue.x-k8s.io"].Verdict != "Survives" || rows["old-lock"].Verdict != "Exposed" {
		t.Errorf("audit disagrees with the controller: %v", rows)
	}

	f.setPreset("openshift", "137s/107s/26s")
	shows(`leasetune_containers{state="Stale"} 1`)
	f.setPreset("kubernetes", "15s/10s/2s")
	f.setPreset("fast", "6s/4s/1s")
	shows(`leasetune_containers{state="Current"} 1`, `leasetune_restarts_total{result="Restarted"} 1`, `leasetune_restarts_total{result="Failed"} 0`)
	check(t, is(new(f.pod("a")), "6s/4s/1s from "+f.ns+"/leasetune-policy"))
	if n := f.revisions(); n != 2 {
		t.Errorf("it has %d revisions", n)
	}
	check(t, controller.Stop())
}

func (f *fleet) addLeadersThatNeedMoreThanALease() {
	f.t.Helper()
	kueue := containerOf("kueue:v0.14.0", "--config=/etc/kueue/config.yaml")
	kueue.VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/etc/kueue"}}
	pod := f.deploy("kueue", func(d *appsv1.Deployment) {
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "config"}}
		d.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: source}}}
	}, kueue)
	f.lead("c1f6bfd2.kueue.x-k8s.io", pod.Name+"_uuid", 137)
	record := resourcelock.LeaderElectionRecord{
		HolderIdentity: f.deploy("old", nil, containerOf("acme/old")).Name + "_uuid", LeaseDurationSeconds: 15, RenewTime: metav1.NewTime(time.Now().Add(time.Hour)),
	}
	for _, cm := range []*corev1.ConfigMap{
		{ObjectMeta: metav1.ObjectMeta{Name: "config"}, Data: stringMap{"config.yaml": "leaderElection: {leaseDuration: 137s, renewDeadline: 107s, retryPeriod: 26s}"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "old-lock", Annotations: stringMap{resourcelock.LeaderElectionRecordAnnotationKey: toJSON(f.t, record)}}},
	} {
		check(f.t, errorOf(f.env.Client.CoreV1().ConfigMaps(f.ns).Create(f.t.Context(), cm, metav1.CreateOptions{})))
	}
}
