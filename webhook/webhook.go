// Package webhook answers the API server's admission requests.
package webhook

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// Policies gives the policies that bear on a namespace, without an API call.
type Policies interface {
	View(namespace string) policy.View
}

// Handlers returns each webhook by its path in deploy/default. The cluster's policy is the one in clusterNamespace.
func Handlers(policies Policies, clusterNamespace string) map[string]http.Handler {
	return map[string]http.Handler{
		"/mutate-pods":           failOpen(podHandler{policies: policies}.answer),
		"/mutate-namespace-pods": failOpen(podHandler{policies: policies, namespaceOptedIn: true}.answer),
		"/mutate-workloads":      failOpen(workloadHandler{policies}.answer),
		"/validate-policy":       failOpen(policyHandler{policies, clusterNamespace}.answer),
	}
}

// failOpen admits the object unchanged when answer fails or panics. Left to itself, controller-runtime would answer
// either with a denial, which failurePolicy: Ignore does not cover.
func failOpen(answer func(context.Context, admission.Request) (admission.Response, error)) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, req admission.Request) admission.Response {
		response, err := recovering(func() (admission.Response, error) { return answer(ctx, req) })
		if err != nil {
			log.FromContext(ctx).Error(err, "Admitted an object unchecked")
			return allow(inject.Plan{Warnings: []string{"InternalError: the object is admitted unchecked; report it as a bug, with the webhook's log"}})
		}
		return response
	})}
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

func allow(plan inject.Plan) admission.Response {
	return admission.Response{Patches: plan.Patch, AdmissionResponse: admissionv1.AdmissionResponse{Allowed: true, Warnings: signed(plan.Warnings)}}
}

// signed says who is speaking, since kubectl prints a warning with no word of where it came from.
func signed(warnings []string) []string {
	var all []string
	for _, warning := range warnings {
		all = append(all, "leasetune: "+warning)
	}
	return all
}

// isWrite reports whether the request creates or updates an object itself.
func isWrite(req admission.Request) bool {
	return req.SubResource == "" && (req.Operation == admissionv1.Create || req.Operation == admissionv1.Update)
}
