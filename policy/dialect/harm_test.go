package dialect

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestHarm(t *testing.T) {
	d, _ := mustParse(t, `
- name: gate
  speaks: leader-elect
  harm:
    - {maxLease: 1m, effect: the gate opens.}
    - {maxLease: 20s, versions: ">=2.0.0 <3.0.0", effect: the gate jams}
`).Named("gate")
	const advice = "; choose with leasetune.io/profile on the workload: a profile that gives it a lease of at most LIMIT, " +
		"none to keep its own timers, or any other to accept that"
	opens := `a lease of 61s is unsafe for "gate": the gate opens` + strings.Replace(advice, "LIMIT", "60s", 1)
	jams := `a lease of 61s is unsafe for "gate" in versions >=2.0.0 <3.0.0: the gate jams` + strings.Replace(advice, "LIMIT", "20s", 1)
	for _, tc := range []struct {
		image   string
		seconds time.Duration
		want    string
	}{
		{image: "gate:v1.0.0", seconds: 60, want: ""},
		{image: "gate:v1.0.0", seconds: 61, want: opens},
		{image: "gate:v3.0.0", seconds: 61, want: opens},
		{image: "gate:v2.5.0", seconds: 20, want: ""},
		{image: "gate:v2.5.0", seconds: 61, want: jams},
		{image: "gate:v2.0.0-rc.1", seconds: 61, want: jams},
		{image: "gate:v3.0.0-rc.1", seconds: 61, want: jams},
		{image: "gate:latest", seconds: 61, want: opens},
		{image: "gate:nightly", seconds: 61, want: strings.Replace(jams, "<3.0.0", "<3.0.0, which an image with no version in its tag may be", 1)},
	} {
		if got := d.HarmTo(&corev1.Container{Image: tc.image}).Of(tc.seconds * time.Second); got != tc.want {
			t.Errorf("%s with %ds:\ngot  %s\nwant %s", tc.image, tc.seconds, got, tc.want)
		}
	}
}
