package webhook

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leasetune/leasetune/policy/reason"
)

// subject and result label leasetune_admissions_total. docs/monitoring.md explains their values.
type (
	subject string
	result  string
)

const (
	aPod       subject = "pod"
	aWorkload  subject = "workload"
	aPolicy    subject = "policy"
	aNodeClaim subject = "nodeclaim"

	patched   result = "patched"
	skipped   result = "skipped"
	unchanged result = "unchanged"
	refused   result = "refused"
)

// admissions counts answers. No label holds a user's text, so the number of series is fixed.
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
	a.series(aPod, patched, "", false)
	for _, code := range reason.Codes() {
		a.series(aPod, skipped, code, false)
	}
	a.series(aWorkload, skipped, reason.InternalError, false)
	a.series(aPolicy, skipped, reason.InternalError, false)
	return a
}

func (a admissions) series(s subject, r result, code reason.Code, dryRun bool) prometheus.Counter {
	return a.WithLabelValues(string(s), string(r), string(code), strconv.FormatBool(dryRun))
}
