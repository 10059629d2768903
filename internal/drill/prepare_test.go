package drill

import (
	"fmt"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"
)

func refusalOfDrill(t *testing.T, f fixture.Cluster, namespace, target string) string {
	t.Helper()
	f.Namespace = namespace
	_, err := Prepare(t.Context(), f.Connect(), target, time.Minute, false)
	return fmt.Sprint(err)
}

func TestABorrowedHostnameLiftsNoGuard(t *testing.T) {
	const claimants = "any of these could hold the Lease: kube-system daemonset/vip, team deployment/a"
	f := fixture.BorrowedHostname()
	fixture.Same(t, "kube-system/plndr-cp-lock may lose its election (audit predicts nothing, since its timers are not known, and its lease is 75s); "+
		"kube-system/plndr-cp-lock has an ambiguous holder ("+claimants+"); "+
		"kube-system/plndr-cp-lock is held by a program that a pause harms; pass --force to drill it all the same",
		refusalOfDrill(t, f, "kube-system", "lease/plndr-cp-lock"))
	fixture.Same(t, "the holder of kube-system/plndr-cp-lock is ambiguous: "+claimants+"; to drill it, name lease/plndr-cp-lock with -n kube-system",
		refusalOfDrill(t, f, "team", "deployment/a"))
}

func TestOnlyALeaderThatIsPredictedToSurviveIsDrilledWithoutForce(t *testing.T) {
	needsForce := func(lease, since string) string {
		return lease + " may lose its election (audit predicts nothing, since " + since + "); pass --force to drill it all the same"
	}
	notKnown := needsForce("team/lock", "its timers are not known, and its lease is 75s")
	inSystem := fixture.Leading(fixture.Tuned, fixture.Lease{Namespace: "kube-system", Name: "lock", Seconds: 75})
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		want    string
	}{
		"known timers that survive": {cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Name: "lock", Seconds: 75}), want: "<nil>"},
		"an unknown program":        {cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/op")}, fixture.Lease{Name: "lock", Seconds: 75}), want: notKnown},
		"a holder outside any Pod":  {cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Name: "lock", Holder: "laptop", Seconds: 75}), want: notKnown},
		"a Pod that is gone": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Name: "lock", Holder: "a-5d8f7b6c4-zzzzz", Seconds: 75}), want: needsForce("team/lock", "the Pod that wrote its Lease is gone"),
		},
		"a Pod that may write a Lease of kube-system": {cluster: inSystem.With(func(f *fixture.Cluster) { f.Writers = []string{"team"} }), want: "<nil>"},
		"a Pod that may have copied the name of its holder": {
			cluster: inSystem, want: needsForce("kube-system/lock", "no SubjectAccessReview shows that the ServiceAccount team/default may write its Lease"),
		},
	} {
		t.Run(name, func(t *testing.T) { fixture.Same(t, tc.want, refusalOfDrill(t, tc.cluster, "team", "lease/lock")) })
	}
}

func TestTheOutageIsThatOfTheClustersDefault(t *testing.T) {
	for name, tc := range map[string]struct {
		policy     map[string]string
		flag, want time.Duration
	}{
		"no policy":              {want: time.Minute},
		"a goal":                 {policy: map[string]string{"survive": "90s"}, want: 90 * time.Second},
		"a flag":                 {policy: map[string]string{"survive": "90s"}, flag: 20 * time.Second, want: 20 * time.Second},
		"another profile's goal": {policy: map[string]string{"ci.survive": "90s"}, want: time.Minute},
		"three timers":           {policy: map[string]string{"preset": "fast"}, want: time.Minute},
	} {
		f := fixture.Cluster{Apps: []fixture.App{{}}, Leases: []fixture.Lease{{}}, Policy: tc.policy, Namespace: "team"}
		d, err := Prepare(t.Context(), f.Connect(), "deployment/a", tc.flag, true)
		if err != nil || d.length != tc.want {
			t.Errorf("%s: got %+v and %v, want an outage of %s", name, d, err, tc.want)
		}
	}
}
