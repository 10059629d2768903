package audit

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/fixture"
)

func TestTheRecordReplacesTheGuess(t *testing.T) {
	const record = `{"version":1,"outages":[{"start":"2026-03-01T11:00:00Z","end":"2026-03-01T11:00:40Z","omitted":{"Saved":7},` +
		`"leaders":[{"namespace":"other","name":"lock","outcome":"Lost"},{"namespace":"team","name":"gone","outcome":"Saved"}]}]}`
	const when = "An outage began at 2026-03-01 11:00:00 UTC and lasted 40s. "
	for name, tc := range map[string]struct {
		// data is nil if there is no ConfigMap.
		data      stringMap
		namespace string
		want      string
	}{
		"no record":       {want: "1 guesses, [], []"},
		"an empty record": {data: stringMap{}, want: "0 guesses, [], []"},
		"a record":        {data: stringMap{"outages.json": record}, want: "0 guesses, [" + when + "It ended 1 of 9 leaders, and leasetune saved 8.], []"},
		"one namespace": {
			data: stringMap{"outages.json": record}, namespace: "team",
			want: "0 guesses, [" + when + "It ended 0 of 1 leader, and leasetune saved 1.], " +
				"[The record of outages has no room for the name of every leader, so only an audit with -A counts them all]",
		},
		"a damaged record": {
			data: stringMap{"outages.json": "{"},
			want: "1 guesses, [], [The record of outages is left out: leasetune-system/leasetune-outages: outages.json is damaged; " +
				"the controller moves it to the key damaged, and starts a new record]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.Cluster{Namespace: tc.namespace}
			for _, app := range []string{"a", "b"} {
				f.Apps = append(f.Apps, fixture.App{Name: app, Pods: fixture.Pods{fixture.Exited(1, 255, "Error", time.Hour)}})
				f.Leases = append(f.Leases, fixture.Lease{Name: app, Holder: app + "-5d8f7b6c4-x2x2b"})
			}
			if tc.data != nil {
				f.Others = []runtime.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "leasetune-system", Name: "leasetune-outages"}, Data: tc.data}}
			}
			r := auditOf(t, f, 0)
			fixture.Same(t, tc.want, fmt.Sprintf("%d guesses, %v, %v", len(r.Incidents), r.Outages, r.Notes))
		})
	}
}
