package integration

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// startSidecar runs an elector for a new Deployment, whose flags promise a renew deadline of 65s.
func (f *fleet) startSidecar(name, lease, retryPeriod string, realDeadline time.Duration) {
	f.t.Helper()
	period, err := time.ParseDuration(retryPeriod)
	check(f.t, err)
	pod := f.deploy(name, nil, containerOf(attacherImage,
		"--leader-election-lease-duration=75s", "--leader-election-renew-deadline=65s", "--leader-election-retry-period="+retryPeriod))
	rejoiner{namespace: f.ns, lease: lease, identity: pod.Name, leaseDuration: 75 * time.Second, renewDeadline: realDeadline, retryPeriod: period}.start(f.t, f.env)
}

func TestADrillOfANamespaceStartsNoMoreAfterALoss(t *testing.T) {
	parallelWhileQuiet(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.lead("short", f.deploy("short", nil, containerOf(attacherImage)).Name, 15)
	env.drillGives(t, f.ns, "-o html", 1, "<h1>0 of 1 leaders can be drilled for 60s.</h1>", "Exposed: it is not expected to survive")
	f.kubectl("", "delete lease short")
	env.drillGives(t, f.ns, "", 2, "There is no leader to drill.", "the drill has proved nothing")
	env.drillGives(t, f.ns, "--force", 2, "--force could end every leader in scope")
	if out, status := leasetune(t, "", "drill", "--kubeconfig", env.Kubeconfig); status != 2 || !strings.Contains(out.Stderr, "nothing is named to be drilled") {
		t.Errorf("a bare drill ends with %d: %v", status, out)
	}

	f.startSidecar("first", "first", "1s", 65*time.Second)
	f.startSidecar("liar", "liar", "3s", 4*time.Second)
	f.startSidecar("last", "last", "2s", 65*time.Second)
	env.drillGives(t, f.ns, "--dry-run", 0, "3 of 3 leaders will be drilled for 60s")

	var report struct {
		Drills []struct {
			Name, Outcome string
			From          time.Time
		}
	}
	out := env.drillGives(t, f.ns, "--for 10s --concurrency 1 -o json", 1, "2 of 3: "+f.ns+"/liar: Lost: ")
	check(t, json.Unmarshal([]byte(out.Stdout), &report))
	var got []string
	for _, r := range report.Drills {
		if got = append(got, r.Name+" "+r.Outcome); r.From.IsZero() != (r.Name == "last") {
			t.Errorf("the outage of %s began at %s", r.Name, r.From)
		}
	}
	if diff := cmp.Diff([]string{"liar Lost", "last NotStarted", "first Survived"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if left := env.drillObjects(t, f.ns); left > 0 {
		t.Errorf("%d objects are left", left)
	}
}
