package webhook

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leasetune/leasetune/policy/reason"
)

// objectKind and result label leasetune_admissions_total. docs/monitoring.md explains their values.
type (
	objectKind string
	result     string
)

const (
	kindPod       objectKind = "pod"
	kindWorkload  objectKind = "workload"
	kindPolicy    objectKind = "policy"
	kindNodeClaim objectKind = "nodeclaim"

	patched   result = "patched"
	skipped   result = "skipped"
	unchanged result = "unchanged"
	refused   result = "refused"
)

// admissions counts answered requests. No label value comes from a user's text, so the number of series is fixed.
type admissions struct {
	*prometheus.CounterVec
}

func newAdmissions(registry prometheus.Registerer) admissions {
	a := admissions{prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "leasetune_admissions_total",
		Help: "Admission requests answered, by the kind of object, the result, and the reason for the first skip.",
	}, []string{"kind", "result", "reason", "dry_run"})}
	registry.MustRegister(a)

	// A series must exist at 0 for increase() to see its first event.
	a.series(kindPod, patched, "", false)
	for _, code := range reason.Codes() {
		a.series(kindPod, skipped, code, false)
	}
	a.series(kindWorkload, skipped, reason.InternalError, false)
	a.series(kindPolicy, skipped, reason.InternalError, false)
	return a
}

func (a admissions) series(kind objectKind, r result, code reason.Code, dryRun bool) prometheus.Counter {
	return a.WithLabelValues(string(kind), string(r), string(code), strconv.FormatBool(dryRun))
}
