package audit

import (
	"fmt"
	"testing"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/status"
)

func TestAMissingPermissionIsANoteOrAnError(t *testing.T) {
	refusal := func(resource, verb string) string {
		return resource + ` is forbidden: User "u" cannot ` + verb + " it; ask for that permission"
	}
	const (
		noPolicies  = "Policies, your own dialects and the labels of namespaces may be left out: "
		noOwners    = "What manages a workload is not known, so a fix may not suit it: "
		noLocks     = "Leaders that lock a ConfigMap or an Endpoints object may be left out: "
		noPods      = "No holder is known, so each Lease is judged by its duration alone: "
		noNamespace = "there is no namespace nope, so the built-in presets are assumed; if leasetune is installed elsewhere, pass that namespace as --policy-namespace"
	)
	noSystemLeases := "Leases in kube-system are left out: " + refusal("leases.coordination.k8s.io", "list")
	for name, tc := range map[string]struct {
		cluster fixture.Cluster
		// audit and status are each command's notes, or else its error.
		audit, status []string
	}{
		"every permission": {},
		"no Leases": {
			cluster: fixture.Cluster{Forbidden: []string{"leases"}},
			audit:   []string{"error: " + refusal("leases.coordination.k8s.io", "list")},
			status:  []string{"error: " + refusal("leases.coordination.k8s.io", "list")},
		},
		"no Leases in kube-system": {
			cluster: fixture.Cluster{Namespace: "team", Forbidden: []string{"kube-system/leases"}},
			audit:   []string{noSystemLeases},
			status:  []string{noSystemLeases},
		},
		"no Pods": {
			cluster: fixture.Cluster{Forbidden: []string{"pods"}},
			audit:   []string{noPods + refusal("pods", "list")},
			status:  []string{"error: " + refusal("pods", "list")},
		},
		"no StatefulSets and no DaemonSets": {
			cluster: fixture.Cluster{Forbidden: []string{"statefulsets", "daemonsets"}},
			audit:   []string{noOwners + refusal("statefulsets.apps", "list") + "; " + refusal("daemonsets.apps", "list")},
			status:  []string{"error: " + refusal("statefulsets.apps", "list") + "\n" + refusal("daemonsets.apps", "list")},
		},
		"no policies and no Pods": {
			cluster: fixture.Cluster{Forbidden: []string{"configmaps", "pods"}},
			audit: []string{
				noPolicies + refusal("configmaps", "list"), noLocks + refusal("configmaps", "list"), noPods + refusal("pods", "list"),
				"The record of outages is left out: " + refusal("configmaps", "get"),
			},
			status: []string{"error: " + refusal("configmaps", "list")},
		},
		"no Deployment of the handover": {
			cluster: fixture.Cluster{Namespace: "team", Forbidden: []string{"leasetune-system/deployments"}},
		},
		"a policy namespace that does not exist": {
			cluster: fixture.Cluster{PolicyNamespace: "nope"},
			audit:   []string{noNamespace},
			status:  []string{noNamespace},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := auditThrough(t, tc.cluster.Connect())
			if err != nil {
				report = &Report{Notes: []string{fmt.Sprint("error: ", err)}}
			}
			fixture.Same(t, tc.audit, report.Notes)
			if s, err := snapshot.Take(t.Context(), tc.cluster.Connect(), snapshot.ForRollout()); err != nil {
				fixture.Same(t, tc.status, []string{fmt.Sprint("error: ", err)})
			} else {
				fixture.Same(t, tc.status, status.New(s).Notes)
			}
		})
	}
}
