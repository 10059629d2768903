//go:build outage

package outage

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// BenchmarkAStarvedLeader measures what timer.deadConnection costs a leader that has a tenth of a core, and more work than that
// allows. A ping whose answer is read too late ends a connection that was sound. Run it on an idle machine:
//
//	go test -tags=outage -run=^$ -bench=Starved -benchtime=1x ./test/outage
func BenchmarkAStarvedLeader(b *testing.B) {
	ctx := interruptible(b)
	s := newSite(ctx, b, must(cluster.Start(ctx)))
	const leaders, lasts = 3, time.Minute
	for _, busy := range []int{2, 10, 20, 40} {
		b.Run(fmt.Sprint(busy, " busy goroutines"), func(b *testing.B) {
			type group struct {
				link     *cluster.Link
				electors []elector
			}
			namespace, groups := s.newNamespace(b), map[string]*group{}
			for name, with := range map[string]setting{"without": columns[0], "with": columns[1]} {
				g := &group{link: s.link(b)}
				for i := range leaders {
					e := s.startElector(b, with, g.link.Kubeconfig, namespace, fmt.Sprint(name, "-", i), fmt.Sprint("--busy=", busy), fmt.Sprint("--timeout=", with.Renew/2))
					g.electors = append(g.electors, e)
					go throttle(e, time.Now().Add(lasts))
				}
				groups[name] = g
			}
			s.lastUntil(b, time.Now().Add(lasts))
			for name, g := range groups {
				b.ReportMetric(float64(g.link.Connections()-leaders)/leaders, "reconnects-"+name)
				b.ReportMetric(float64(leaders-len(s.stillLeading(b, namespace, g.electors))), "exits-"+name)
			}
		})
	}
}

// throttle lets a process run for 10 ms in each 100 ms, as a CPU limit of 100m does.
func throttle(e elector, until time.Time) {
	for e.Running() == nil && time.Now().Before(until) {
		_ = syscall.Kill(e.PID(), syscall.SIGSTOP)
		time.Sleep(90 * time.Millisecond)
		_ = syscall.Kill(e.PID(), syscall.SIGCONT)
		time.Sleep(10 * time.Millisecond)
	}
}
