package webhook

import (
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
)

func TestWhichWorkloadsInherit(t *testing.T) {
	const (
		metadata = `"metadata":{"annotations":{"leasetune.io/profile":"fast"}}`
		object   = `{` + metadata + `,"spec":{"template":{"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0"}]}}}}`
	)
	update, scale := create("apps", "Deployment", object), create("apps", "Deployment", object)
	update.Operation, scale.SubResource = admissionv1.Update, "scale"
	for _, tc := range []struct {
		req  admissionv1.AdmissionRequest
		want bool
	}{
		{req: create("apps", "Deployment", object), want: true},
		{req: create("apps", "StatefulSet", object), want: true},
		{req: create("apps", "DaemonSet", object), want: true},
		{req: update, want: true},
		{req: scale, want: false},
		{req: create("apps", "ReplicaSet", object), want: false},
		{req: create("batch", "Job", object), want: false},
		{req: create("example.com", "Deployment", object), want: false},
		{req: create("apps", "Deployment", `{`+metadata+`}`), want: false},
	} {
		response := send(t, handlersOver(views{}), "/mutate-workloads", tc.req)
		got := admitted(t, tc.req, response)
		inherits := strings.Contains(got, `"template":{"metadata":{"annotations":{"leasetune.io/inherited":"{\"leasetune.io/profile\":\"fast\"}"}}`)
		if inherits != tc.want || (response.Patch != nil) != tc.want || response.Warnings != nil {
			t.Errorf("%s %s %s: got %s, with warnings %q", tc.req.Operation, tc.req.Kind, tc.req.SubResource, got, response.Warnings)
		}
	}
}
