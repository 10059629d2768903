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

// lockIn returns an object of the namespace team that records a leader. NOW in the record stands for the present.
func lockIn(kind, name, record string) runtime.Object {
	return &metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "team", Name: name, CreationTimestamp: metav1.NewTime(now.Add(-time.Hour)),
			Annotations: stringMap{"control-plane.alpha.kubernetes.io/leader": strings.ReplaceAll(record, "NOW", now.Format(time.RFC3339))},
		},
	}
}

func rowsOf(r *Report) (rows []string) {
	for _, e := range r.Elections {
		f := findingOf(e)
		workload, _, _ := strings.Cut(f.Holder, " ")
		rows = append(rows, fmt.Sprint(e.Name, " ", orDash(string(e.Lock)), " ", e.DurationSeconds, " ", orDash(workload), " ", e.Verdict))
	}
	return rows
}

func TestLocksOtherThanLeases(t *testing.T) {
	const held = `{"holderIdentity":"` + podOfA + `_uuid","leaseDurationSeconds":15,"acquireTime":"NOW","renewTime":"NOW","leaderTransitions":1}`
	inJava := func(duration string) string {
		return `{"holderIdentity":"` + podOfA + `","leaseDuration":` + duration + `,"acquireTime":"NOW","renewTime":"NOW"}`
	}
	for name, tc := range map[string]struct {
		locks  []runtime.Object
		leases []lease
		want   []string
	}{
		"an Endpoints object":       {locks: []runtime.Object{lockIn("Endpoints", "nfs", held)}, want: []string{"nfs endpoints 15 deployment/a Exposed"}},
		"a ConfigMap":               {locks: []runtime.Object{lockIn("ConfigMap", "nfs", held)}, want: []string{"nfs configmaps 15 deployment/a Exposed"}},
		"fabric8's duration":        {locks: []runtime.Object{lockIn("ConfigMap", "j", inJava(`"PT1M15S"`))}, want: []string{"j configmaps 75 deployment/a Unknown"}},
		"fabric8's older duration":  {locks: []runtime.Object{lockIn("ConfigMap", "j", inJava("15.000000000"))}, want: []string{"j configmaps 15 deployment/a Exposed"}},
		"a record that is not JSON": {locks: []runtime.Object{lockIn("ConfigMap", "nfs", "{")}},
		"a record with no duration": {locks: []runtime.Object{lockIn("ConfigMap", "nfs", "{}")}},
		"a lock that was released without its times": {
			locks: []runtime.Object{lockIn("ConfigMap", "old", `{"holderIdentity":"","leaseDurationSeconds":0,"acquireTime":null,"renewTime":null}`)},
			want:  []string{"old configmaps 0 - Abandoned"},
		},
		"a double lock is one election": {
			locks: []runtime.Object{lockIn("ConfigMap", "nfs", held)}, leases: []lease{{name: "nfs"}}, want: []string{"nfs - 15 deployment/a Exposed"},
		},
		"a Lease that was left behind for a lock": {
			locks: []runtime.Object{lockIn("ConfigMap", "nfs", held)}, leases: []lease{{name: "nfs", renewedAgo: time.Hour}},
			want: []string{"nfs configmaps 15 deployment/a Exposed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture{apps: []app{{containers: running("nfs-subdir-external-provisioner:v4.0.2")}}, leases: tc.leases, others: tc.locks}
			same(t, tc.want, rowsOf(f.audit(t, 0)))
		})
	}
}

func TestLocksThatMayNotBeListedAreNoAllClear(t *testing.T) {
	notes := fixture{forbidden: []string{"endpoints"}}.audit(t, 0).Notes
	if len(notes) != 1 || !strings.HasPrefix(notes[0], "Leaders that lock a ConfigMap or an Endpoints object may be left out: endpoints is forbidden") {
		t.Errorf("got %q", notes)
	}
}

func TestAReleasedLeaseBesideReadyPods(t *testing.T) {
	released := lease{name: "checks-controller", seconds: 1, isReleased: true, renewedAgo: 2 * time.Hour}
	inHouse := func(name string, change func(*corev1.Pod)) app {
		return app{name: name, containers: running("acme/" + name), pods: pods{change, change}}
	}
	const abandoned = "checks-controller - 1 - Abandoned"
	for name, tc := range map[string]struct {
		cluster fixture
		want    []string
	}{
		"a workload that it is named after": {
			cluster: leading(inHouse("checks", ready), released), want: []string{"checks-controller - 1 deployment/checks Leaderless"},
		},
		"the longer of two names": {
			cluster: fixture{apps: []app{inHouse("checks", ready), inHouse("checks-controller", ready)}, leases: []lease{released}},
			want:    []string{"checks-controller - 1 deployment/checks-controller Leaderless"},
		},
		"a name that is only a part of a word": {cluster: leading(inHouse("check", ready), released), want: []string{abandoned}},
		"Pods that are not Ready":              {cluster: leading(inHouse("checks", unchanged), released), want: []string{"checks-controller - 1 deployment/checks Leaderless"}},
		"Pods that are terminating":            {cluster: leading(inHouse("checks", terminating), released), want: []string{abandoned}},
		"a workload of another namespace": {
			cluster: leading(inHouse("checks", ready).with(func(a *app) { a.namespace = "other" }), released), want: []string{abandoned},
		},
		"a workload that leads through another Lease": {
			cluster: fixture{apps: []app{inHouse("checks", ready)}, leases: []lease{released, {name: "new", holder: "checks-5d8f7b6c4-x2x2b"}}},
			want:    []string{"new - 15 deployment/checks Exposed", abandoned},
		},
	} {
		t.Run(name, func(t *testing.T) { same(t, tc.want, rowsOf(tc.cluster.audit(t, 0))) })
	}
}

func TestTheLeasesOfCiliumsAgent(t *testing.T) {
	agent := app{
		kind: DaemonSet, namespace: "kube-system", name: "cilium", pods: pods{onNode("one"), onNode("two")},
		containers: []corev1.Container{{Name: "cilium-agent", Image: "quay.io/cilium/cilium:v1.20.0", Command: []string{"cilium-agent"}}},
	}
	f := fixture{apps: []app{agent}, leases: []lease{
		{namespace: "kube-system", name: "cilium-l2announce-shop-web", holder: "one"},
		{namespace: "kube-system", name: "cilium-l2announce-shop-api", holder: "two", renewedAgo: time.Hour},
		{namespace: "kube-system", name: "cilium-l2announce-shop-db", holder: "gone", renewedAgo: 48 * time.Hour},
	}}
	same(t, []string{
		"cilium-l2announce-shop-api - 15 daemonset/cilium Leaderless",
		"cilium-l2announce-shop-db - 15 daemonset/cilium Leaderless",
		"cilium-l2announce-shop-web - 15 daemonset/cilium Exposed",
	}, rowsOf(f.audit(t, 0)))
}
