package webhook

import (
	"fmt"
	"strings"
	"testing"

	evanphx "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
)

const (
	annotatedPod = `{"metadata":{"generateName":"csi-","annotations":{"leasetune.io/profile":"default"}},` +
		`"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0"}]}}`

	// fastFlags and fastStatus are JSON, for the container "a" under the policy of teamPolicy.
	fastFlags  = `"--leader-election-lease-duration=6s","--leader-election-renew-deadline=4s","--leader-election-retry-period=1s"`
	fastStatus = `"leasetune.io/status":"{\"profile\":\"default\",\"source\":\"team/leasetune-policy\",\"containers\":[{\"name\":\"a\",` +
		`\"dialect\":\"leader-election\",\"timers\":{\"leaseDuration\":\"6s\",\"renewDeadline\":\"4s\",\"retryPeriod\":\"1s\"},` +
		`\"own\":{\"leaseDuration\":\"15s\",\"renewDeadline\":\"10s\",\"retryPeriod\":\"5s\"}}],` +
		`\"images\":{\"a\":\"csi-attacher:v4.10.0\"}}"`
)

var teamPolicy = views{"team": {Namespace: parsePolicy("team", map[string]string{"preset": "fast"})}}

// No Pod here names its namespace: only the request does.
func TestThePatchFitsTheJSONThatWasSent(t *testing.T) {
	// In want, FLAGS and STATUS stand for what the webhook adds.
	for name, tc := range map[string]struct{ pod, want string }{
		"no annotations, no args": {
			pod:  `{"metadata":{"generateName":"csi-"},"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0"}]}}`,
			want: `{"metadata":{"generateName":"csi-","annotations":{STATUS}},"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0","args":[FLAGS]}]}}`,
		},
		"no metadata; a command, but no args": {
			pod:  `{"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0","command":["/csi-attacher"]}]}}`,
			want: `{"metadata":{"annotations":{STATUS}},"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0","command":["/csi-attacher",FLAGS]}]}}`,
		},
		"null and empty": {
			pod:  `{"metadata":{"name":"p","annotations":null},"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0","command":[],"args":null}]}}`,
			want: `{"metadata":{"name":"p","annotations":{STATUS}},"spec":{"containers":[{"name":"a","image":"csi-attacher:v4.10.0","command":[],"args":[FLAGS]}]}}`,
		},
		"fields newer than our types": {
			pod: `{"metadata":{"name":"p","new":1},"spec":{"new":{},"containers":[{"name":"a","image":"csi-attacher:v4.10.0","new":[2],"args":["--v=2"]}]}}`,
			want: `{"metadata":{"name":"p","new":1,"annotations":{STATUS}},` +
				`"spec":{"new":{},"containers":[{"name":"a","image":"csi-attacher:v4.10.0","new":[2],"args":["--v=2",FLAGS]}]}}`,
		},
	} {
		for _, dryRun := range []bool{false, true} {
			req := create("", "Pod", tc.pod)
			req.DryRun = &dryRun
			got := admitted(t, req, send(t, handlersOver(teamPolicy), "/mutate-namespace-pods", req))
			want := strings.NewReplacer("FLAGS", fastFlags, "STATUS", fastStatus).Replace(tc.want)
			if !evanphx.Equal([]byte(got), []byte(want)) {
				t.Errorf("%s, dry run %v:\ngot  %s\nwant %s", name, dryRun, got, want)
			}
		}
	}
}

func TestOnlyTheCreationOfAPodIsPatched(t *testing.T) {
	for name, change := range map[string]func(*admissionv1.AdmissionRequest){
		"":              func(*admissionv1.AdmissionRequest) {},
		"an update":     func(r *admissionv1.AdmissionRequest) { r.Operation = admissionv1.Update },
		"a subresource": func(r *admissionv1.AdmissionRequest) { r.SubResource = "status" },
		"another kind":  func(r *admissionv1.AdmissionRequest) { r.Kind.Group = "example.com" },
		"a mirror Pod": func(r *admissionv1.AdmissionRequest) {
			r.Object.Raw = []byte(strings.Replace(annotatedPod, `"annotations":{`, `"annotations":{"kubernetes.io/config.mirror":"x",`, 1))
		},
	} {
		for _, path := range []string{"/mutate-pods", "/mutate-namespace-pods"} {
			req := create("", "Pod", annotatedPod)
			change(&req)
			if response := send(t, handlersOver(views{}), path, req); !response.Allowed || (response.Patch != nil) != (name == "") {
				t.Errorf("%q at %s: %v", name, path, response)
			}
		}
	}
}

func TestAPanicIsRecordedOnlyOnAPodThatAsked(t *testing.T) {
	handlers := handlersOver(panicking{})
	req := create("", "Pod", annotatedPod)
	want := strings.Replace(annotatedPod, `"annotations":{`, `"annotations":{"leasetune.io/status":`+
		`"{\"reason\":\"InternalError\",\"message\":\"leasetune failed on this Pod; report it as a bug, with the webhook's log\"}",`, 1)
	if got := admitted(t, req, send(t, handlers, "/mutate-pods", req)); !evanphx.Equal([]byte(got), []byte(want)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	req = create("", "Pod", `{"spec":{"containers":[{"name":"a","image":"nginx"}]}}`)
	if response := send(t, handlers, "/mutate-namespace-pods", req); !response.Allowed || response.Patch != nil {
		t.Errorf("a stranger gets %v", response)
	}
}

func TestConcurrentPodsKeepToTheirOwnProfiles(t *testing.T) {
	data := map[string]string{}
	for i := range 16 {
		data[fmt.Sprintf("p%d.preset", i)] = "fast"
		data[fmt.Sprintf("p%d.leaseDuration", i)] = fmt.Sprintf("%ds", 100+i)
	}
	handlers := handlersOver(views{"team": {Cluster: parsePolicy("system", data)}})
	for i := range 16 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			req := create("", "Pod", strings.Replace(annotatedPod, "default", fmt.Sprint("p", i), 1))
			for range 50 {
				got := admitted(t, req, send(t, handlers, "/mutate-pods", req))
				if !strings.Contains(got, fmt.Sprintf(`["--leader-election-lease-duration=%ds",`, 100+i)) ||
					!strings.Contains(got, fmt.Sprintf(`{\"profile\":\"p%d\"`, i)) {
					t.Fatal(got)
				}
			}
		})
	}
}
