package audit

import (
	"fmt"
	"testing"
	"time"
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
		cluster fixture
		// audit and status are each command's notes, or else its error.
		audit, status []string
	}{
		"every permission": {},
		"no Leases": {
			cluster: fixture{forbidden: []string{"leases"}},
			audit:   []string{"error: " + refusal("leases.coordination.k8s.io", "list")},
			status:  []string{"error: " + refusal("leases.coordination.k8s.io", "list")},
		},
		"no Leases in kube-system": {
			cluster: fixture{namespace: "team", forbidden: []string{"kube-system/leases"}},
			audit:   []string{noSystemLeases},
			status:  []string{noSystemLeases},
		},
		"no Pods": {
			cluster: fixture{forbidden: []string{"pods"}},
			audit:   []string{noPods + refusal("pods", "list")},
			status:  []string{"error: " + refusal("pods", "list")},
		},
		"no StatefulSets and no DaemonSets": {
			cluster: fixture{forbidden: []string{"statefulsets", "daemonsets"}},
			audit:   []string{noOwners + refusal("statefulsets.apps", "list") + "; " + refusal("daemonsets.apps", "list")},
			status:  []string{"error: " + refusal("statefulsets.apps", "list") + "\n" + refusal("daemonsets.apps", "list")},
		},
		"no policies and no Pods": {
			cluster: fixture{forbidden: []string{"configmaps", "pods"}},
			audit:   []string{noPolicies + refusal("configmaps", "list"), noLocks + refusal("configmaps", "list"), noPods + refusal("pods", "list")},
			status:  []string{"error: " + refusal("configmaps", "list")},
		},
		"no Deployment of the handover": {
			cluster: fixture{namespace: "team", forbidden: []string{"leasetune-system/deployments"}},
		},
		"a policy namespace that does not exist": {
			cluster: fixture{policyNamespace: "nope"},
			audit:   []string{noNamespace},
			status:  []string{noNamespace},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := tc.cluster.cluster().Audit(t.Context(), time.Minute)
			if err != nil {
				report = &Report{Notes: []string{fmt.Sprint("error: ", err)}}
			}
			same(t, tc.audit, report.Notes)
			status, err := tc.cluster.cluster().Status(t.Context(), false)
			if err != nil {
				status = &Status{Notes: []string{fmt.Sprint("error: ", err)}}
			}
			same(t, tc.status, status.Notes)
		})
	}
}
