package store

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

// policiesMetric names no namespace, so that the number of series is fixed. The log names each invalid policy.
var policiesMetric = prometheus.NewDesc("leasetune_policies",
	"Policy ConfigMaps, by scope and validity. Absent until they have been read.", []string{"scope", "valid"}, nil)

// Describe implements prometheus.Collector.
func (s *Store) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- policiesMetric
}

// Collect implements prometheus.Collector.
func (s *Store) Collect(metrics chan<- prometheus.Metric) {
	if !s.Synced() {
		return
	}
	type series struct{ isCluster, valid bool }
	counts := map[series]float64{}
	for _, object := range s.informer.GetStore().List() {
		p := object.(*parsed)
		counts[series{isCluster: p.Namespace == s.clusterNamespace, valid: len(p.problems) == 0}]++
	}
	for scope, isCluster := range map[string]bool{"cluster": true, "namespace": false} {
		for _, valid := range []bool{true, false} {
			count := counts[series{isCluster: isCluster, valid: valid}]
			metrics <- prometheus.MustNewConstMetric(policiesMetric, prometheus.GaugeValue, count, scope, strconv.FormatBool(valid))
		}
	}
}
