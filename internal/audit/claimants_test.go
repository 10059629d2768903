package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/kube"

	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/leasetune/leasetune/internal/workload"
)

// requests counts what the cluster's client has been asked, such as "get configmaps".
func requests(c kube.Cluster, request string) int {
	return len(slices.DeleteFunc(c.Client.(*fake.Clientset).Actions(), func(action clienttesting.Action) bool {
		return action.GetVerb()+" "+action.GetResource().Resource != request
	}))
}

func TestABorrowedHostnameLiftsNoGuard(t *testing.T) {
	const claimants = "any of these could hold the Lease: kube-system daemonset/vip, team deployment/a"
	f := fixture.BorrowedHostname()
	report := auditOf(t, f, 0)
	e := report.Elections[0]
	fixture.Same(t, Unknown, e.Verdict)
	fixture.Same(t, []workload.Workload{{Namespace: "kube-system", Kind: workload.DaemonSet, Name: "vip"}, {Namespace: "team", Kind: workload.Deployment, Name: "a"}}, e.Claimants)
	fixture.Same(t, []string{"The holder of kube-system/plndr-cp-lock is ambiguous: " + claimants}, report.Notes)

	fixture.Same(t, &Fix{
		Kind: FixUnknownHolder, Message: claimants + "; rename a Pod that has borrowed another's name, or give the holder's dialect this Lease among its leaseNames",
	}, electionOf(t, f, 2*time.Minute).Fix)
}

func TestALeaseThatNamesAPodOfAnotherNamespace(t *testing.T) {
	const unproven = "the Lease points to team deployment/a, which is not known to be allowed to write it"
	f := fixture.Leading(fixture.App{Pods: fixture.Pods{fixture.Ready}}, fixture.Lease{Namespace: "other"})
	report := auditOf(t, f, 0)
	fixture.Same(t, &Fix{Kind: FixUnknownHolder, Message: unproven + "; find out who writes the Lease, and set the timers there"}, report.Elections[0].Fix)
	fixture.Same(t, nil, report.PlanCommands)

	expired := electionOf(t, fixture.Leading(fixture.App{Pods: fixture.Pods{fixture.Ready}}, fixture.Lease{Namespace: "other", RenewedAgo: time.Hour}), 0)
	fixture.Same(t, "nobody has renewed its Lease for 1h0m0s, and "+unproven+"; see why nobody leads, or delete the Lease if nobody uses it", expired.Fix.Message)
	fixture.Same(t, nil, expired.Fix.Commands)

	f.Writers = []string{"team"}
	fixture.Same(t, FixOptIn, electionOf(t, f, 0).Fix.Kind)

	f.Forbidden = []string{"subjectaccessreviews"}
	report = auditOf(t, f, 0)
	fixture.Same(t, FixUnknownHolder, report.Elections[0].Fix.Kind)
	fixture.Same(t, true, strings.HasPrefix(strings.Join(report.Notes, ""), "A Pod whose Lease is in another namespace may not be taken for its holder: "))
}

func TestATenantsLeasesCauseFewReviews(t *testing.T) {
	f := fixture.Cluster{Apps: []fixture.App{{}}}
	for i := range 100 {
		f.Leases = append(f.Leases, fixture.Lease{Namespace: "other", Name: fmt.Sprint("lock-", i)})
	}
	// A denial takes two reviews, one for each verb.
	for writer, want := range map[string]int{"nobody": 20, "team": 1} {
		f.Writers = []string{writer}
		c := f.Connect()
		if _, err := auditThrough(t, c); err != nil {
			t.Fatal(err)
		}
		fixture.Same(t, want, requests(c, "create subjectaccessreviews"))
	}
}

func TestAHugePodIsReadForFewOfItsLeases(t *testing.T) {
	const leases = 200
	for size, wantTied := range map[int]int{3 << 10: leases, 200 << 10: 2} {
		f := fixture.Cluster{Apps: []fixture.App{{Containers: fixture.Running(fixture.Attacher + " --filler=" + strings.Repeat("x", size))}}}
		for i := range leases {
			f.Leases = append(f.Leases, fixture.Lease{Name: fmt.Sprint("lock-", i)})
		}
		untied := slices.DeleteFunc(auditOf(t, f, 0).Elections, func(e *Election) bool { return e.Workload != nil })
		fixture.Same(t, leases-wantTied, len(untied))
		for _, e := range untied {
			fixture.Same(t, "team deployment/a claims it, and has too large a Pod to be judged for so many Leases; find out who writes the Lease, and set the timers there", e.Fix.Message)
		}
	}
}
