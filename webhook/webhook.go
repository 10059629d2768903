package webhook

import (
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
)

// PolicySource returns the policies that apply to a namespace, without an API call.
type PolicySource interface {
	View(namespace string) policy.View
}

// Config is what the webhooks work with.
type Config struct {
	Policies PolicySource
	// PolicyNamespace holds the cluster's policy.
	PolicyNamespace string
	// Events must never block. The recorder from NewRecorder meets that requirement.
	Events  record.EventRecorder
	Metrics prometheus.Registerer
	// Draining is closed once the process has been told to stop. From then on, each answer closes its connection.
	Draining <-chan struct{}
}

// Handlers maps each URL path in the webhook configurations under deploy to its handler.
func Handlers(c Config) map[string]http.Handler {
	counts := newAdmissions(c.Metrics)
	serve := func(kind objectKind, decide decider) http.Handler {
		return reviewServer{draining: c.Draining, answer: func(req admission.Request) decision {
			d := failOpen(decide, req)
			result, code := d.result()
			counts.series(kind, result, code, isDryRun(req)).Inc()
			return d
		}}
	}
	podsOf := func(label policy.Label) http.Handler {
		return serve(kindPod, func(req admission.Request) (decision, error) { return c.decidePod(req, label) })
	}
	return map[string]http.Handler{
		// Without the component all-namespaces, this path is called for unlabelled namespaces too. It cannot tell those from
		// the exempt ones, so only annotations count on it.
		"/mutate-pods":            podsOf(policy.Exempt),
		"/mutate-namespace-pods":  podsOf(policy.Enabled),
		"/mutate-unlabelled-pods": podsOf(policy.Unlabelled),
		"/mutate-workloads":       serve(kindWorkload, c.decideWorkload),
		"/mutate-nodeclaims":      serve(kindNodeClaim, c.decideNodeClaim),
		"/validate-policy":        serve(kindPolicy, c.decidePolicy),
	}
}

type decider func(admission.Request) (decision, error)

// decision is a webhook's answer to a request. The zero value admits the object unchanged.
type decision struct {
	inject.Plan
	// refusal is only ever set for a policy.
	refusal *metav1.Status
}

func (d decision) result() (result, reason.Code) {
	switch {
	case d.refusal != nil:
		return refused, reason.InvalidPolicy
	case len(d.Skips) > 0:
		return skipped, d.Skips[0].Reason
	case len(d.Patch) > 0:
		return patched, ""
	}
	return unchanged, ""
}

// failOpen admits the object unchanged when decide fails or panics.
func failOpen(decide decider, req admission.Request) decision {
	d, err := recovering(func() (decision, error) { return decide(req) })
	if err != nil {
		logFor(req).Error(err, "Admitted an object unchecked")
		skip := reason.Skip{Reason: reason.InternalError, Message: "the object is admitted unchecked; report it as a bug, with the webhook's log"}
		return decision{Plan: inject.Plan{
			Skips:    []inject.Skip{{Skip: skip}},
			Warnings: []string{string(skip.Reason) + ": " + skip.Message},
		}}
	}
	return d
}

// recovering turns a panic in f into an error.
func recovering[T any](f func() (T, error)) (result T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}

// logFor returns a logger that names the request's object. Logs hold only names, since args and env may hold secrets.
func logFor(req admission.Request) logr.Logger {
	return log.Log.WithValues("kind", req.Kind.Kind, "namespace", req.Namespace, "name", req.Name)
}

// isWrite reports whether the request creates or updates an object, and not one of its subresources.
func isWrite(req admission.Request) bool {
	return req.SubResource == "" && (req.Operation == admissionv1.Create || req.Operation == admissionv1.Update)
}

func isDryRun(req admission.Request) bool {
	return req.DryRun != nil && *req.DryRun
}
