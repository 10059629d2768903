package handover

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	events "k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/release"
)

// The values of the metric's result label.
const (
	released     = "released"
	wouldRelease = "dry_run"
	declined     = "declined"
	failed       = "failed"
)

// reporter reports the judgment for each Lease in logs, metrics and Events. It is safe for concurrent use.
type reporter struct {
	isDryRun  bool
	events    events.EventRecorder
	handovers *prometheus.CounterVec
	ready     prometheus.Gauge

	mu sync.Mutex
	// last maps each Lease's key to the judgment that was last reported. It prevents repeats, since a Lease is
	// considered again whenever its Pod changes.
	last map[string]reportedJudgment
}

// reportedJudgment identifies one judgment for one termination of a holder.
type reportedJudgment struct {
	pod           types.UID
	endReportedAt time.Time
	refusal       release.Refusal
}

func newReporter(o Options) *reporter {
	r := &reporter{
		isDryRun: o.DryRun, events: o.Events, last: map[string]reportedJudgment{},
		handovers: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "leasetune_handovers_total", Help: "Leases whose holder seemed to have ended, by what came of it, and by the reason where it was declined.",
		}, []string{"result", "reason"}),
		ready: prometheus.NewGauge(prometheus.GaugeOpts{Name: "leasetune_handover_ready", Help: "1 once this replica of the handover has read the cluster."}),
	}
	// A series that starts at zero lets increase() see its first count.
	for _, result := range []string{released, wouldRelease, failed} {
		r.handovers.WithLabelValues(result, "")
	}
	for _, why := range release.Refusals() {
		r.handovers.WithLabelValues(declined, string(why))
	}
	o.Metrics.MustRegister(r.handovers, r.ready)
	return r
}

func (r *reporter) forget(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.last, key)
}

// remember records a judgment, and reports whether it differs from the last judgment for the same Lease.
func (r *reporter) remember(key string, j judgment) bool {
	s := reportedJudgment{pod: j.holder.UID, endReportedAt: j.holder.LastEndReportedAt(), refusal: j.refusal}
	r.mu.Lock()
	defer r.mu.Unlock()
	isNew := r.last[key] != s
	r.last[key] = s
	return isNew
}

func (r *reporter) report(key string, lease *coordinationv1.Lease, j judgment) {
	if j.holder == nil {
		return
	}
	isNew := r.remember(key, j)
	wasWritten := j.refusal == "" && !r.isDryRun
	if !isNew && !wasWritten {
		return
	}
	pod := j.holder.Namespace + "/" + j.holder.Name
	logger := log.Log.WithValues("lease", key, "pod", pod)
	switch {
	case j.refusal != "":
		r.handovers.WithLabelValues(declined, string(j.refusal)).Inc()
		logger.Info("Did not release a Lease", "reason", j.refusal)
	case r.isDryRun:
		r.handovers.WithLabelValues(wouldRelease, "").Inc()
		logger.Info("Would release a Lease, but for --dry-run")
	default:
		r.handovers.WithLabelValues(released, "").Inc()
		logger.Info("Released a Lease")
		r.events.Eventf(lease, corev1.EventTypeNormal, "Released", "released the Lease, since the kubelet reports that its holder in the Pod %s has ended, and the renewals have stopped", pod)
	}
}

func (r *reporter) failed(lease *coordinationv1.Lease, err error) {
	r.handovers.WithLabelValues(failed, "").Inc()
	log.Log.Error(err, "Could not release a Lease", "lease", lease.Namespace+"/"+lease.Name)
}
