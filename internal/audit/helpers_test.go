package audit

import (
	"cmp"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
)

type stringMap = map[string]string

// auditOf judges a cluster against an outage, which is a minute if it is zero.
func auditOf(t *testing.T, f fixture.Cluster, outage time.Duration) *Report {
	t.Helper()
	return New(f.Snapshot(t, snapshot.ForAudit()), Outage{Length: cmp.Or(outage, time.Minute), Hangs: f.Hangs})
}

// electionOf returns the verdict on a cluster's only Lease.
func electionOf(t *testing.T, f fixture.Cluster, outage time.Duration) *Election {
	t.Helper()
	elections := auditOf(t, f, outage).Elections
	if len(elections) != 1 {
		t.Fatalf("the report has %d Leases, want 1", len(elections))
	}
	return elections[0]
}

// auditThrough judges a cluster through clients that the test has changed, or will question afterwards.
func auditThrough(t *testing.T, c kube.Cluster) (*Report, error) {
	s, err := snapshot.Take(t.Context(), c, snapshot.ForAudit())
	if err != nil {
		return nil, err
	}
	return New(s, Outage{}), nil
}
