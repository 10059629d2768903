//go:build outage

package outage

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// columns are those of the table in docs/timers.md. Each has six electors: at three phases of the retry period, with
// controller-runtime's request timeout and with none.
var columns = []setting{
	settingOf("15s/10s/2s", 0), settingOf("15s/10s/2s", 4*time.Second), settingOf("75s/65s/5s", 0), settingOf("75s/65s/5s", 4*time.Second),
}

const phases, perColumn = 3, 6

// fault is a row of that table.
type fault struct {
	// name begins the row.
	name string
	// lasts is a second under the figure that is tried. It is zero for a dead connection.
	lasts  time.Duration
	isDark bool
	// cause returns once the fault is over. The electors reach the API server over the link.
	cause func(t *testing.T, link *cluster.Link, end time.Time)
}

// isSureFor reports whether leasetune promises that a leader outlives the fault.
func (f fault) isSureFor(with setting) bool {
	promised := election.Behavior{DeadConnection: with.deadConnection}.Guarantees(with.Triple)
	switch {
	case f.lasts == 0:
		return promised.OutlivesDeadConnection
	case f.isDark:
		return f.lasts < promised.HangingOutage
	}
	return f.lasts < promised.Outage
}

// The lengths of the faults.
var (
	underUsual   = election.NoRelease.Guarantees(columns[0].Triple).Outage - time.Second
	underDefault = election.NoRelease.Guarantees(columns[2].Triple).Outage - time.Second
	underDark    = election.NoRelease.Guarantees(columns[2].Triple).HangingOutage - time.Second
)

// survivors returns how many electors of each setting outlive a fault.
func (s site) survivors(t *testing.T, f fault, settings ...setting) []int {
	t.Helper()
	link, namespace := s.link(t), s.newNamespace(t)
	var all []elector
	for column, with := range settings {
		for i := range perColumn {
			timeout, phase := time.Duration(i/phases)*with.Renew/2, time.Duration(i%phases)*with.Retry/phases
			all = append(all, s.startElector(t, with, link.Kubeconfig, namespace, fmt.Sprint(column, "-", i), fmt.Sprint("--timeout=", timeout), fmt.Sprint("--phase=", phase)))
		}
	}
	if leading := s.stillLeading(t, namespace, all); len(leading) < len(all) {
		t.Fatalf("only %d of %d electors lead before the fault", len(leading), len(all))
	}
	f.cause(t, link, time.Now().Add(f.lasts))
	counts := make([]int, len(settings))
	for _, survivor := range s.stillLeading(t, namespace, all) {
		counts[slices.Index(all, survivor)/perColumn]++
	}
	return counts
}

// tryRow expects that no promise is broken, and that the manual shows what happened.
func (s site) tryRow(t *testing.T, f fault) {
	t.Helper()
	cells := []string{f.name, "-"}
	if f.lasts > 0 {
		cells[1] = fmt.Sprint(f.lasts.Seconds(), " s")
	}
	for column, count := range s.survivors(t, f, columns...) {
		if f.isSureFor(columns[column]) && count < perColumn {
			t.Errorf("only %d electors with %v still lead, and all were promised to", count, columns[column])
		}
		cells = append(cells, fmt.Sprint(count))
	}
	row := "| " + strings.Join(cells, " | ") + " |"
	t.Log(row)
	if !strings.Contains(manual.Page(t, "docs/timers.md"), "\n"+row+"\n") {
		t.Error("docs/timers.md does not have that row")
	}
}

func (s site) tryRows(t *testing.T, faults ...fault) {
	t.Helper()
	for _, f := range faults {
		t.Run(fmt.Sprint(f.name, " for ", f.lasts), func(t *testing.T) { s.tryRow(t, f) })
	}
}

func (s site) freezing(server *cluster.Server, name string, lasts time.Duration) fault {
	return fault{name: name, lasts: lasts, cause: func(t *testing.T, _ *cluster.Link, end time.Time) {
		check(t, server.Signal(syscall.SIGSTOP))
		defer func() { check(t, server.Signal(syscall.SIGCONT)) }()
		s.lastUntil(t, end)
	}}
}

func TestLeadersOutliveAnAPIServerThatIsAway(t *testing.T) {
	t.Parallel()
	ctx := interruptible(t)
	plane := must(cluster.StartBreakable(ctx))
	s := newSite(ctx, t, plane.Cluster)
	const frozen = "The API server is frozen"
	s.tryRows(t, s.freezing(plane.APIServer, frozen, underUsual), s.freezing(plane.APIServer, frozen, underDefault), fault{
		name: "The API server is killed, and starts again", lasts: underDefault,
		// The link stands for a load balancer, so that the outage has its length however long the start takes.
		cause: func(t *testing.T, link *cluster.Link, end time.Time) {
			check(t, plane.APIServer.Signal(syscall.SIGKILL))
			link.Cut()
			s.lastUntil(t, end.Add(-40*time.Second))
			check(t, plane.APIServer.Restart())
			s.lastUntil(t, end)
			check(t, link.Restore(ctx))
		},
	})
}

func TestLeadersOutliveAnEtcdThatIsAway(t *testing.T) {
	t.Parallel()
	ctx := interruptible(t)
	plane := must(cluster.StartBreakable(ctx))
	s := newSite(ctx, t, plane.Cluster)
	const frozen = "etcd is frozen"
	s.tryRows(t, s.freezing(plane.Etcd, frozen, underUsual), s.freezing(plane.Etcd, frozen, underDefault), fault{
		// The API server reconnects with gRPC's backoff, so its outage can last nearly twice as long as etcd's.
		name: "etcd is killed, and starts again", lasts: underDefault.Truncate(2*time.Second) / 2,
		cause: func(t *testing.T, _ *cluster.Link, end time.Time) {
			check(t, plane.Etcd.Signal(syscall.SIGKILL))
			s.lastUntil(t, end)
			check(t, plane.Etcd.Restart())
		},
	})
}

func TestLeadersOutliveABrokenPath(t *testing.T) {
	t.Parallel()
	ctx := interruptible(t)
	s := newSite(ctx, t, must(cluster.Start(ctx)))
	swallowing := func(t *testing.T, link *cluster.Link, end time.Time) {
		link.Swallow()
		s.lastUntil(t, end)
		check(t, link.Heal())
	}
	dead := fault{name: "The connection dies, and a new one works", cause: swallowing}
	for _, f := range []fault{
		{name: "The API server's port is closed", lasts: underUsual, cause: func(t *testing.T, link *cluster.Link, end time.Time) {
			link.Cut()
			s.lastUntil(t, end)
			check(t, link.Restore(ctx))
		}},
		dead,
		{name: "The path is dark", lasts: underDark, isDark: true, cause: swallowing},
		{name: "The path is dark, and a dial hangs too", lasts: underDark, isDark: true, cause: func(t *testing.T, link *cluster.Link, end time.Time) {
			check(t, link.Silence(ctx))
			s.lastUntil(t, end)
			check(t, link.Heal())
		}},
	} {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			s.tryRow(t, f)
		})
	}
	t.Run("the shortest timers for a dark path outlive a dead connection", func(t *testing.T) {
		t.Parallel()
		advised, tooShort := settingOf("65s/56s/4s", 0), settingOf("45s/42s/1s", 0)
		if counts := s.survivors(t, dead, advised, tooShort); !slices.Equal(counts, []int{perColumn, 0}) || !dead.isSureFor(advised) || dead.isSureFor(tooShort) {
			t.Errorf("of the electors with %v and %v, %v still lead", advised, tooShort, counts)
		}
	})
}
