package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy/timers"
)

// Prepare finds the elections of a target in c.Namespace, which is lease/NAME or a workload as status prints it, and
// predicts how they fare if their renewals are refused. It only reads. Without force, it refuses a leader that is not predicted to
// survive, and one whose drill may do harm.
// A length of zero stands for the outage that the cluster's profile default states.
func Prepare(ctx context.Context, c kube.Cluster, target string, length time.Duration, force bool) (*Drill, error) {
	d, s, err := begin(ctx, c, length, snapshot.ForDrill())
	if err != nil {
		return nil, err
	}
	var risks []string
	for _, lease := range leasesOf(s, c.Namespace, target) {
		l, subject, err := d.predict(ctx, s, lease)
		if err != nil {
			return nil, err
		}
		subject.IsForced = force
		d.subjects, d.Predictions = append(d.subjects, subject), append(d.Predictions, fmt.Sprintf("%s: audit predicts %s", subject.Lease, subject.Prediction))
		for _, risk := range l.risks(subject) {
			risks = append(risks, fmt.Sprintf("%s %s", subject.Lease, risk))
		}
	}
	switch {
	case d.subjects == nil:
		return nil, noElectionOf(s, c.Namespace, target)
	case risks != nil && !force:
		if refusal := s.Forbidden[snapshot.Writers]; refusal != nil {
			risks = append(risks, "whether a Pod of another namespace may write it was not checked ("+refusal.Error()+")")
		}
		return nil, fmt.Errorf("%s; pass --force to drill it all the same", strings.Join(risks, "; "))
	}
	return d, nil
}

// begin reads the cluster, and returns a drill that has its length and no subjects yet.
func begin(ctx context.Context, c kube.Cluster, length time.Duration, needs snapshot.Needs) (*Drill, *snapshot.Snapshot, error) {
	switch {
	case length != 0 && !canDrill(length):
		return nil, nil, fmt.Errorf("--for is %s; write from %s to %s", timers.Format(length), timers.Format(shortestOutage), timers.Format(longestOutage))
	case c.Namespace == corev1.NamespaceNodeLease:
		return nil, nil, errors.New("a node's Lease is never drilled, since its Pods would be evicted; name the Lease of an election")
	}
	d := &Drill{cluster: c}
	s, err := d.read(ctx, needs)
	if err != nil {
		return nil, nil, err
	}
	if d.length = cmp.Or(length, s.Policies.ClusterGoal().Survive); !canDrill(d.length) {
		return nil, nil, fmt.Errorf("the cluster's policy says to survive %s, and a drill lasts from %s to %s; pass --for",
			timers.Format(d.length), timers.Format(shortestOutage), timers.Format(longestOutage))
	}
	return d, s, nil
}

// predict returns what the audit expects of a Lease's holder in this drill.
func (d *Drill) predict(ctx context.Context, s *snapshot.Snapshot, lease snapshot.Lease) (leader, subject, error) {
	l := leader{Lease: lease, Prospect: audit.ProspectOf(s, lease, d.length), outage: d.length}
	subject := l.subject()
	err := d.distrustUnproven(ctx, &subject, lease)
	return l, subject, err
}

// distrustUnproven withdraws the prediction that a leader survives, if its Pod is in another namespace and may not write the Lease.
// A report believes some such Pods by their names, which a tenant can copy from a holder outside the cluster.
func (d *Drill) distrustUnproven(ctx context.Context, subject *subject, l snapshot.Lease) error {
	if subject.Predicted != Survived || l.Pod == nil || l.Pod.Namespace == l.Namespace {
		return nil
	}
	account := types.NamespacedName{Namespace: l.Pod.Namespace, Name: l.Pod.ServiceAccount}
	may, err := kube.MayWriteLease(ctx, d.cluster.Client, account, subject.Lease)
	if err != nil && !kube.LacksPermission(err) {
		return err
	}
	if !may {
		subject.Predicted = ""
		subject.Prediction = fmt.Sprintf("nothing, since no SubjectAccessReview shows that the ServiceAccount %s may write its Lease", account)
	}
	return nil
}

func canDrill(length time.Duration) bool {
	return length >= shortestOutage && length <= longestOutage
}

// noElectionOf returns the error for a target that is not known to lead. A workload's name never stands for an ambiguous Lease.
func noElectionOf(s *snapshot.Snapshot, namespace, target string) error {
	for _, l := range s.Leases {
		if slices.ContainsFunc(l.Claimants, func(p *snapshot.Pod) bool { return p.Namespace == namespace && p.Workload.String() == target }) {
			return fmt.Errorf("the holder of %s/%s is ambiguous: %s; to drill it, name lease/%[2]s with -n %[1]s", l.Namespace, l.Name, l.WhyAmbiguous())
		}
	}
	return fmt.Errorf("%.320q leads no election that uses a Lease in the namespace %s; see leasetune audit -A -o wide, and name its lease/NAME", target, namespace)
}

// read looks at every namespace, if it may, since what guards a leader depends on all the Pods that claim its Lease.
func (d *Drill) read(ctx context.Context, needs snapshot.Needs) (*snapshot.Snapshot, error) {
	everywhere := d.cluster
	everywhere.Namespace = ""
	s, err := snapshot.Take(ctx, everywhere, needs)
	if kube.LacksPermission(err) && d.cluster.Namespace != "" {
		d.Notes = snapshot.AppendRefusal(d.Notes, "A holder in another namespace is not seen", err)
		s, err = snapshot.Take(ctx, d.cluster, needs)
	}
	if err != nil {
		return nil, err
	}
	d.Notes = snapshot.AppendRefusal(d.Notes, "Your own dialects may be left out", s.Forbidden[snapshot.Policies])
	d.Notes = snapshot.AppendRefusal(d.Notes, "Leases in kube-system are left out", s.Forbidden[snapshot.SystemLeases])
	return s, nil
}

// leasesOf returns the Leases of a workload, or the Lease that is named. A named Lease is in the namespace, or is held by a Pod there.
func leasesOf(s *snapshot.Snapshot, namespace, target string) (found []snapshot.Lease) {
	for _, l := range s.Leases {
		isNamed := target == "lease/"+l.Name
		if isNamed && l.Namespace == namespace {
			return []snapshot.Lease{l}
		}
		if l.Pod != nil && l.Pod.Namespace == namespace && (isNamed || l.Pod.Workload.String() == target) {
			found = append(found, l)
		}
	}
	return found
}
