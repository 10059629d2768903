package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

func borrowing(hostname string) pods {
	return pods{func(pod *corev1.Pod) { pod.Spec.Hostname = hostname }}
}

// requests counts what the cluster's client has been asked, such as "get configmaps".
func requests(c Cluster, request string) int {
	return len(slices.DeleteFunc(c.Client.(*fake.Clientset).Actions(), func(action clienttesting.Action) bool {
		return action.GetVerb()+" "+action.GetResource().Resource != request
	}))
}

func refusalOfDrill(t *testing.T, f fixture, namespace, target string) string {
	t.Helper()
	f.namespace = namespace
	_, err := f.cluster().PrepareDrill(t.Context(), target, time.Minute, false)
	return fmt.Sprint(err)
}

func TestABorrowedHostnameLiftsNoGuard(t *testing.T) {
	const claimants = "any of these could hold the Lease: kube-system daemonset/vip, team deployment/a"
	vip := app{kind: DaemonSet, namespace: "kube-system", name: "vip", containers: running("kube-vip:v0.8.9 manager"), pods: pods{onNode("node7")}}
	// The tenant's flags promise that it survives, and may even write the Lease.
	f := fixture{
		apps:    []app{vip, tuned.with(func(a *app) { a.pods = borrowing("node7") })},
		leases:  []lease{{namespace: "kube-system", name: "plndr-cp-lock", holder: "node7", seconds: 75}},
		writers: []string{"team"},
	}
	report := f.audit(t, 0)
	e := report.Elections[0]
	same(t, Unknown, e.Verdict)
	same(t, []Workload{{Namespace: "kube-system", Kind: DaemonSet, Name: "vip"}, {Namespace: "team", Kind: Deployment, Name: "a"}}, e.Claimants)
	same(t, []string{"The holder of kube-system/plndr-cp-lock is ambiguous: " + claimants}, report.Notes)

	same(t, &Fix{
		Kind: FixUnknownHolder, Message: claimants + "; rename a Pod that has borrowed another's name, or give the holder's dialect this Lease among its leaseNames",
	}, f.election(t, 2*time.Minute).Fix)

	same(t, "kube-system/plndr-cp-lock may lose its election (audit predicts nothing, since its timers are not known, and its lease is 75s); "+
		"kube-system/plndr-cp-lock has an ambiguous holder ("+claimants+"); "+
		"kube-system/plndr-cp-lock is held by a program that a pause harms; pass --force to drill it all the same",
		refusalOfDrill(t, f, "kube-system", "lease/plndr-cp-lock"))
	same(t, "the holder of kube-system/plndr-cp-lock is ambiguous: "+claimants+"; to drill it, name lease/plndr-cp-lock with -n kube-system",
		refusalOfDrill(t, f, "team", "deployment/a"))
}

func TestALeaseThatNamesAPodOfAnotherNamespace(t *testing.T) {
	const unproven = "the Lease points to team deployment/a, which is not known to be allowed to write it"
	f := leading(app{pods: pods{ready}}, lease{namespace: "other"})
	report := f.audit(t, 0)
	same(t, &Fix{Kind: FixUnknownHolder, Message: unproven + "; find out who writes the Lease, and set the timers there"}, report.Elections[0].Fix)
	same(t, nil, report.PlanCommands)

	expired := leading(app{pods: pods{ready}}, lease{namespace: "other", renewedAgo: time.Hour}).election(t, 0)
	same(t, "nobody has renewed its Lease for 1h0m0s, and "+unproven+"; see why nobody leads, or delete the Lease if nobody uses it", expired.Fix.Message)
	same(t, nil, expired.Fix.Commands)

	same(t, nil, leading(tuned, lease{namespace: "other"}).status(t, false).Rows[0].Lease)

	f.writers = []string{"team"}
	same(t, FixOptIn, f.election(t, 0).Fix.Kind)

	f.forbidden = []string{"subjectaccessreviews"}
	report = f.audit(t, 0)
	same(t, FixUnknownHolder, report.Elections[0].Fix.Kind)
	same(t, true, strings.HasPrefix(strings.Join(report.Notes, ""), "A Pod whose Lease is in another namespace may not be taken for its holder: "))
}

func TestATenantsLeasesCauseFewReviews(t *testing.T) {
	f := fixture{apps: []app{{}}}
	for i := range 100 {
		f.leases = append(f.leases, lease{namespace: "other", name: fmt.Sprint("lock-", i)})
	}
	// A denial takes two reviews, one for each verb.
	for writer, want := range map[string]int{"nobody": 20, "team": 1} {
		f.writers = []string{writer}
		c := f.cluster()
		if _, err := c.Audit(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		same(t, want, requests(c, "create subjectaccessreviews"))
	}
}

func TestAHugePodIsReadForFewOfItsLeases(t *testing.T) {
	const leases = 200
	for size, wantTied := range map[int]int{3 << 10: leases, 200 << 10: 2} {
		f := fixture{apps: []app{{containers: running(attacher + " --filler=" + strings.Repeat("x", size))}}}
		for i := range leases {
			f.leases = append(f.leases, lease{name: fmt.Sprint("lock-", i)})
		}
		untied := slices.DeleteFunc(f.audit(t, 0).Elections, func(e *Election) bool { return e.Workload != nil })
		same(t, leases-wantTied, len(untied))
		for _, e := range untied {
			same(t, "team deployment/a claims it, and has too large a Pod to be judged for so many Leases; find out who writes the Lease, and set the timers there", e.Fix.Message)
		}
	}
}

func TestOnlyALeaderThatIsPredictedToSurviveIsDrilledWithoutForce(t *testing.T) {
	needsForce := func(lease, since string) string {
		return lease + " may lose its election (audit predicts nothing, since " + since + "); pass --force to drill it all the same"
	}
	notKnown := needsForce("team/lock", "its timers are not known, and its lease is 75s")
	inSystem := leading(tuned, lease{namespace: "kube-system", name: "lock", seconds: 75})
	for name, tc := range map[string]struct {
		fixture fixture
		want    string
	}{
		"known timers that survive": {fixture: leading(tuned, lease{name: "lock", seconds: 75}), want: "<nil>"},
		"an unknown program":        {fixture: leading(app{containers: running("acme/op")}, lease{name: "lock", seconds: 75}), want: notKnown},
		"a holder outside any Pod":  {fixture: leading(tuned, lease{name: "lock", holder: "laptop", seconds: 75}), want: notKnown},
		"a Pod that is gone": {
			fixture: leading(tuned, lease{name: "lock", holder: "a-5d8f7b6c4-zzzzz", seconds: 75}), want: needsForce("team/lock", "the Pod that wrote its Lease is gone"),
		},
		"a Pod that may write a Lease of kube-system": {fixture: inSystem.with(func(f *fixture) { f.writers = []string{"team"} }), want: "<nil>"},
		"a Pod that may have copied the name of its holder": {
			fixture: inSystem, want: needsForce("kube-system/lock", "no SubjectAccessReview shows that the ServiceAccount team/default may write its Lease"),
		},
	} {
		t.Run(name, func(t *testing.T) { same(t, tc.want, refusalOfDrill(t, tc.fixture, "team", "lease/lock")) })
	}
}
