package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/workload"
)

func rowsOf(r *Report) (rows []string) {
	for _, e := range r.Elections {
		f := findingOf(e)
		workload, _, _ := strings.Cut(f.Holder, " ")
		rows = append(rows, fmt.Sprint(e.Name, " ", orDash(string(e.Lock)), " ", e.DurationSeconds, " ", orDash(workload), " ", e.Verdict))
	}
	return rows
}

func TestLocksOtherThanLeases(t *testing.T) {
	held := fixture.HeldFor(15)
	inJava := func(duration string) string {
		return `{"holderIdentity":"` + fixture.PodOfA + `","leaseDuration":` + duration + `,"acquireTime":"NOW","renewTime":"NOW"}`
	}
	for name, tc := range map[string]struct {
		locks  []runtime.Object
		leases []fixture.Lease
		want   []string
	}{
		"an Endpoints object":       {locks: []runtime.Object{fixture.LockIn("Endpoints", "nfs", held)}, want: []string{"nfs endpoints 15 deployment/a Exposed"}},
		"a ConfigMap":               {locks: []runtime.Object{fixture.LockIn("ConfigMap", "nfs", held)}, want: []string{"nfs configmaps 15 deployment/a Exposed"}},
		"fabric8's duration":        {locks: []runtime.Object{fixture.LockIn("ConfigMap", "j", inJava(`"PT1M15S"`))}, want: []string{"j configmaps 75 deployment/a Unknown"}},
		"fabric8's older duration":  {locks: []runtime.Object{fixture.LockIn("ConfigMap", "j", inJava("15.000000000"))}, want: []string{"j configmaps 15 deployment/a Exposed"}},
		"a record that is not JSON": {locks: []runtime.Object{fixture.LockIn("ConfigMap", "nfs", "{")}},
		"a record with no duration": {locks: []runtime.Object{fixture.LockIn("ConfigMap", "nfs", "{}")}},
		"a lock that was released without its times": {
			locks: []runtime.Object{fixture.LockIn("ConfigMap", "old", `{"holderIdentity":"","leaseDurationSeconds":0,"acquireTime":null,"renewTime":null}`)},
			want:  []string{"old configmaps 0 - Abandoned"},
		},
		"a double lock is one election": {
			locks: []runtime.Object{fixture.LockIn("ConfigMap", "nfs", held)}, leases: []fixture.Lease{{Name: "nfs"}}, want: []string{"nfs - 15 deployment/a Exposed"},
		},
		"a Lease that was left behind for a lock": {
			locks: []runtime.Object{fixture.LockIn("ConfigMap", "nfs", held)}, leases: []fixture.Lease{{Name: "nfs", RenewedAgo: time.Hour}},
			want: []string{"nfs configmaps 15 deployment/a Exposed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.Cluster{Apps: []fixture.App{{Containers: fixture.Running("nfs-subdir-external-provisioner:v4.0.2")}}, Leases: tc.leases, Others: tc.locks}
			fixture.Same(t, tc.want, rowsOf(auditOf(t, f, 0)))
		})
	}
}

func TestLocksThatMayNotBeListedAreNoAllClear(t *testing.T) {
	notes := auditOf(t, fixture.Cluster{Forbidden: []string{"endpoints"}}, 0).Notes
	if len(notes) != 1 || !strings.HasPrefix(notes[0], "Leaders that lock a ConfigMap or an Endpoints object may be left out: endpoints is forbidden") {
		t.Errorf("got %q", notes)
	}
}

func TestAReleasedLeaseBesideReadyPods(t *testing.T) {
	released := fixture.Lease{Name: "checks-controller", Seconds: 1, IsReleased: true, RenewedAgo: 2 * time.Hour}
	inHouse := func(name string, change func(*corev1.Pod)) fixture.App {
		return fixture.App{Name: name, Containers: fixture.Running("acme/" + name), Pods: fixture.Pods{change, change}}
	}
	const abandoned = "checks-controller - 1 - Abandoned"
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		want    []string
	}{
		"a workload that it is named after": {
			cluster: fixture.Leading(inHouse("checks", fixture.Ready), released), want: []string{"checks-controller - 1 deployment/checks Leaderless"},
		},
		"the longer of two names": {
			cluster: fixture.Cluster{Apps: []fixture.App{inHouse("checks", fixture.Ready), inHouse("checks-controller", fixture.Ready)}, Leases: []fixture.Lease{released}},
			want:    []string{"checks-controller - 1 deployment/checks-controller Leaderless"},
		},
		"a name that is only a part of a word": {cluster: fixture.Leading(inHouse("check", fixture.Ready), released), want: []string{abandoned}},
		"Pods that are not Ready":              {cluster: fixture.Leading(inHouse("checks", fixture.Unchanged), released), want: []string{"checks-controller - 1 deployment/checks Leaderless"}},
		"Pods that are terminating":            {cluster: fixture.Leading(inHouse("checks", fixture.Terminating), released), want: []string{abandoned}},
		"a workload of another namespace": {
			cluster: fixture.Leading(inHouse("checks", fixture.Ready).With(func(a *fixture.App) { a.Namespace = "other" }), released), want: []string{abandoned},
		},
		"a workload that leads through another Lease": {
			cluster: fixture.Cluster{Apps: []fixture.App{inHouse("checks", fixture.Ready)}, Leases: []fixture.Lease{released, {Name: "new", Holder: "checks-5d8f7b6c4-x2x2b"}}},
			want:    []string{"new - 15 deployment/checks Exposed", abandoned},
		},
	} {
		t.Run(name, func(t *testing.T) { fixture.Same(t, tc.want, rowsOf(auditOf(t, tc.cluster, 0))) })
	}
}

func TestTheLeasesOfCiliumsAgent(t *testing.T) {
	agent := fixture.App{
		Kind: workload.DaemonSet, Namespace: "kube-system", Name: "cilium", Pods: fixture.Pods{fixture.OnNode("one"), fixture.OnNode("two")},
		Containers: []corev1.Container{{Name: "cilium-agent", Image: "quay.io/cilium/cilium:v1.20.0", Command: []string{"cilium-agent"}}},
	}
	f := fixture.Cluster{Apps: []fixture.App{agent}, Leases: []fixture.Lease{
		{Namespace: "kube-system", Name: "cilium-l2announce-shop-web", Holder: "one"},
		{Namespace: "kube-system", Name: "cilium-l2announce-shop-api", Holder: "two", RenewedAgo: time.Hour},
		{Namespace: "kube-system", Name: "cilium-l2announce-shop-db", Holder: "gone", RenewedAgo: 48 * time.Hour},
	}}
	fixture.Same(t, []string{
		"cilium-l2announce-shop-api - 15 daemonset/cilium Leaderless",
		"cilium-l2announce-shop-db - 15 daemonset/cilium Leaderless",
		"cilium-l2announce-shop-web - 15 daemonset/cilium Exposed",
	}, rowsOf(auditOf(t, f, 0)))
}
