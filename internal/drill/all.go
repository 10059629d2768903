package drill

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
)

// PrepareAll is like Prepare for every leader in c.Namespace, or in all namespaces if that is empty. It spares each leader that
// Prepare would refuse, and each that an audit does not expect to survive.
func PrepareAll(ctx context.Context, c kube.Cluster, length time.Duration) (*Drill, error) {
	d, s, err := begin(ctx, c, length, snapshot.ForDrill().WithVerdicts())
	if err != nil {
		return nil, err
	}
	d.Notes = snapshot.AppendRefusal(d.Notes, "Leaders that lock a ConfigMap or an Endpoints object may be left out", s.Forbidden[snapshot.Locks])
	leases := map[types.NamespacedName]snapshot.Lease{}
	for _, l := range s.Leases {
		leases[types.NamespacedName{Namespace: l.Namespace, Name: l.Name}] = l
	}
	for _, e := range audit.New(s, audit.Outage{Length: d.length}).Elections {
		lease := leases[types.NamespacedName{Namespace: e.Namespace, Name: e.Name}]
		if e.Verdict == audit.Abandoned || !isIn(c.Namespace, lease) {
			continue
		}
		l, subject, err := d.predict(ctx, s, lease)
		if err != nil {
			return nil, err
		}
		why := l.whySpared(subject, e)
		if why == "" {
			d.subjects = append(d.subjects, subject)
			continue
		}
		spared := Spared{Namespace: e.Namespace, Name: e.Name, Verdict: e.Verdict, IsOutside: e.IsOutside, Reason: why}
		if e.Verdict == audit.Survives && subject.Predicted != Survived {
			spared.Verdict = audit.Unknown
		}
		d.spared = append(d.spared, spared)
	}
	// The quickest leader goes first and alone. The slowest follow, so that none of those is left to run alone at the end.
	slices.SortStableFunc(d.subjects, func(a, b subject) int { return cmp.Compare(b.RetryPeriod, a.RetryPeriod) })
	if last := len(d.subjects) - 1; last > 0 {
		d.subjects = slices.Insert(d.subjects[:last], 0, d.subjects[last])
	}
	return d, nil
}

// isIn reports whether a leader runs in a namespace. If its Pod is not known, it goes by the Lease, and by the Pods that claim that.
func isIn(namespace string, l snapshot.Lease) bool {
	if l.Pod != nil {
		return namespace == "" || l.Pod.Namespace == namespace
	}
	return namespace == "" || l.Namespace == namespace || slices.ContainsFunc(l.Claimants, func(p *snapshot.Pod) bool { return p.Namespace == namespace })
}

// whySpared returns "" for a leader that is to be drilled.
func (l leader) whySpared(s subject, e *audit.Election) string {
	switch risks := l.risks(s); {
	case e.IsOutside:
		return "no Pod is known to hold its Lease, so it does not count"
	case e.Verdict == audit.Leaderless:
		return "nobody holds its Lease"
	case e.Verdict == audit.Rejoins:
		return "it competes again after an outage, so it has nothing to lose"
	case e.Verdict == audit.Exposed:
		return "it is not expected to survive the outage, and leasetune audit gives the fix"
	case l.Lock != "":
		return fmt.Sprintf("it locks one of the %s, and only a Lease can be drilled", l.Lock)
	case risks != nil:
		return "it " + strings.Join(risks, ", and ") + "; to drill it all the same, name it and pass --force"
	case e.Verdict != audit.Survives:
		return "the audit cannot tell whether it survives"
	}
	return ""
}

// estimate returns about how long RunInTurns takes if every leader survives.
func (d *Drill) estimate(atOnce int) time.Duration {
	if d.subjects == nil {
		return 0
	}
	// A trial watches up to two renewals, waits for one more before the outage, and for two after it. That is about four periods.
	timeOf := func(s subject) time.Duration { return leadTime + d.length + 4*s.RetryPeriod }
	busyUntil := make([]time.Duration, min(atOnce, len(d.subjects)))
	for _, s := range d.subjects[1:] {
		busyUntil[slices.Index(busyUntil, slices.Min(busyUntil))] += timeOf(s)
	}
	return (timeOf(d.subjects[0]) + slices.Max(busyUntil)).Round(10 * time.Second)
}
