// Package controller reads the status at an interval, serves it as metrics, and can restart workloads that lack their timers.
package controller

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/rollout"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
)

// Options are the controller's flags.
type Options struct {
	Interval, Survive    time.Duration
	Rollout, Evict       bool
	QuietPeriod, Timeout time.Duration
}

// Controller lists at an interval and caches nothing, so its memory does not grow with the cluster's Pods.
type Controller struct {
	Options
	cluster kube.Cluster
	// notes are those of the latest reading.
	notes []string

	// The gauges have series only while the controller leads, so a standby reports nothing.
	containers, disagreeing, leases, readAt *prometheus.GaugeVec
	restarts                                *prometheus.CounterVec
}

// New returns a controller that does nothing until it is started.
func New(cluster kube.Cluster, o Options, registry prometheus.Registerer) *Controller {
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	c := &Controller{
		Options: o, cluster: cluster,
		containers:  gauge("leasetune_containers", "Containers of opted-in workloads, by their state in leasetune status.", "state"),
		disagreeing: gauge("leasetune_disagreeing_leases", "Leases whose duration is not the one that their holder was given."),
		leases:      gauge("leasetune_leases", "Leases of leader elections, by their verdict in leasetune audit. Those held from outside any Pod are left out.", "verdict"),
		readAt:      gauge("leasetune_status_timestamp_seconds", "When the status was last read, or else when the controller began to lead, in Unix time."),
		restarts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "leasetune_restarts_total", Help: "Workloads that the controller has tried to restart, by the result.",
		}, []string{"result"}),
	}
	c.restarts.WithLabelValues(string(rollout.Restarted))
	c.restarts.WithLabelValues(string(rollout.Failed))
	registry.MustRegister(c.containers, c.disagreeing, c.leases, c.readAt, c.restarts)
	return c
}

// Start reads the status until ctx ends. A rollout runs in its own goroutine, so that the metrics stay current meanwhile.
func (c *Controller) Start(ctx context.Context) error {
	pacer := rollout.Pacer{Quiet: c.QuietPeriod}
	ticker := time.NewTicker(c.Interval)
	defer ticker.Stop()
	defer c.withdrawGauges()
	// Set the timestamp now, so that an alert on its age also fires if the status can never be read.
	c.readAt.WithLabelValues().SetToCurrentTime()
	// running receives the result of the rollout in progress. It is nil while there is no rollout.
	var running chan error
	for {
		s, err := snapshot.Take(ctx, c.cluster, snapshot.ForRollout().WithVerdicts())
		if err == nil {
			st := status.New(s)
			c.logNewNotes(s.Notes())
			c.publish(st, audit.New(s, audit.Outage{Length: c.Survive}).Summary)
			due := pacer.Due(st, time.Now())
			if due != nil && c.Rollout && running == nil {
				running = make(chan error, 1)
				go func(ended chan<- error) { ended <- c.roll(ctx, due) }(running)
			}
		} else if ctx.Err() == nil {
			log.Log.Error(err, "Could not read the status")
		}
		select {
		case <-ticker.C:
		case err := <-running:
			running = nil
			pacer.Ended(err, time.Now())
		case <-ctx.Done():
			if running != nil {
				<-running
			}
			return nil
		}
	}
}

func (c *Controller) withdrawGauges() {
	for _, gauge := range []*prometheus.GaugeVec{c.containers, c.disagreeing, c.leases, c.readAt} {
		gauge.Reset()
	}
}

// logNewNotes logs what could not be looked at, unless the reading before had the same note. A missing permission can make the
// metrics differ from an audit.
func (c *Controller) logNewNotes(notes []string) {
	for _, note := range notes {
		if !slices.Contains(c.notes, note) {
			log.Log.Info("Could not read everything", "note", note)
		}
	}
	c.notes = notes
}

func (c *Controller) publish(st *status.Status, summary audit.Summary) {
	counts := map[status.State]float64{}
	var disagreeing float64
	for _, row := range st.Rows {
		counts[row.State]++
		if row.Lease != nil && row.Lease.Disagrees {
			disagreeing++
		}
	}
	for _, state := range status.States() {
		c.containers.WithLabelValues(string(state)).Set(counts[state])
	}
	for verdict, count := range summary.Verdicts {
		c.leases.WithLabelValues(string(verdict)).Set(float64(count))
	}
	c.disagreeing.WithLabelValues().Set(disagreeing)
	c.readAt.WithLabelValues().SetToCurrentTime()
}

func (c *Controller) roll(ctx context.Context, due *status.Status) error {
	plan, err := rollout.New(ctx, c.cluster, due)
	if err != nil {
		log.Log.Error(err, "Could not plan a rollout")
		return err
	}
	if c.Evict {
		plan.AllowEviction()
	}
	err = plan.Run(ctx, rollout.Options{Timeout: c.Timeout, Progress: func(w workload.Workload, message string) {
		log.Log.Info("Rolling out", "namespace", w.Namespace, "workload", w.String(), "progress", message)
	}})
	hasFailed := func(step *rollout.Step) bool { return step.Result == rollout.Failed }
	if err != nil && !slices.ContainsFunc(plan.Steps, hasFailed) {
		log.Log.Error(err, "Could not begin a rollout")
	}
	for _, step := range plan.Steps {
		if step.Result == rollout.Restarted || step.Result == rollout.Failed {
			c.restarts.WithLabelValues(string(step.Result)).Inc()
		}
		if step.IsLeftBehind() {
			log.Log.Info("Left a workload behind", "namespace", step.Namespace, "workload", step.String(), "result", step.Result, "why", step.Message)
		}
	}
	return err
}
