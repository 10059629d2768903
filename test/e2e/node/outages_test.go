package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/leasetune/leasetune/test/internal/manual"
)

// freeze stops a server of the control plane, by the process id that cluster.sh has noted.
func freeze(t *testing.T, server string, seconds int) {
	t.Helper()
	sh(t, fmt.Sprintf(`pid=$(cat "$E2E_DIR/node/%s.pid"); trap 'kill -CONT $pid' EXIT; kill -STOP $pid; sleep %d`, server, seconds))
}

// hasRecorded waits until audit shows a number of outages. It checks the length of the latest, and the outcomes in it.
func hasRecorded(t *testing.T, count int, length time.Duration, outcomes string) {
	t.Helper()
	var report struct {
		Outages []struct {
			Start, End time.Time
			Leaders    []struct{ Namespace, Outcome string }
		}
	}
	eventually(t, func() error {
		out := sh(t, "leasetune audit -A -o json 2>/dev/null || true")
		if err := json.Unmarshal([]byte(out), &report); err != nil || len(report.Outages) < count {
			return fmt.Errorf("audit prints %s", out)
		}
		return nil
	})
	latest := report.Outages[0]
	got := latest.End.Sub(latest.Start)
	if len(report.Outages) != count || (got-length).Abs() > 10*time.Second || fmt.Sprint(latest.Leaders) != outcomes {
		t.Fatalf("want %d outages, the latest of %s with %s; got %v", count, length, outcomes, report.Outages)
	}
	t.Logf("an outage of %s is recorded as one of %s", length, got)
}

func TestADrillOfTheClusterAndTheRecordOfOutages(t *testing.T) {
	defer sh(t, `helm uninstall leasetune -n leasetune-system --ignore-not-found; kubectl uncordon node
		kubectl delete namespaces one two three leasetune-system; kubectl delete clusterrolebinding leaders`)
	sh(t, manual.Find(t, "README.md", "helm install")+`
		leasetune doctor --wait
		kubectl delete lease kube-scheduler -n kube-system --ignore-not-found # An earlier test may have left it.
		kubectl create clusterrolebinding leaders --clusterrole=cluster-admin --serviceaccount={one,two,three}:default
		for name in one two three; do kubectl create namespace $name; done
		for name in one two; do kubectl create deployment leader -n $name `+strings.ReplaceAll(schedulerCommand, "NAMESPACE", "$name")+`; done
		kubectl create deployment leader -n three --image=localhost/manager:1 -- /manager`)
	awaitLeaders := func() {
		t.Helper()
		sh(t, "for name in one two three; do kubectl rollout status deployment leader -n $name; done")
		eventually(t, func() error {
			if out := sh(t, "leasetune audit -A -o wide || true"); !strings.HasPrefix(out, "2 of 3 leaders survive") || strings.Contains(out, "Leaderless") {
				return errors.New(out)
			}
			return nil
		})
	}
	sh(t, "for name in one two three; do kubectl wait deployment leader -n $name --for=condition=Available; done")

	// Only the outage that follows may be recorded.
	sh(t, regexp.MustCompile(`(?m)^.*-o plan.*\n.*rollout.*$`).FindString(manual.Find(t, "README.md", "-o plan")))
	awaitLeaders()
	sh(t, "kubectl drain node --pod-selector=app=leader && sleep 15 && kubectl uncordon node")
	awaitLeaders()
	drilled := sh(t, "leasetune drill -A --for 15s || echo exit $?")
	t.Log(drilled)
	for _, want := range []string{"2 of 3 leaders survived a drill of 15s; 1 not drilled", "gives the fix\n    three/manager.example", "exit 1"} {
		if !strings.Contains(drilled, want) {
			t.Fatalf("the drill lacks %q", want)
		}
	}
	const restarts = "kubectl get pods -A -l app=leader -o jsonpath={..restartCount}"
	if got := sh(t, restarts); got != "0 0 0" {
		t.Fatalf("after the drill, the restarts are %s", got)
	}

	const twoSaved = "[{three Lost} {one Saved} {two Saved}]"
	freeze(t, "kube-apiserver", 40)
	hasRecorded(t, 1, 40*time.Second, twoSaved)
	t.Log(sh(t, "leasetune audit -A || true"))

	sh(t, `for name in one two three; do kubectl rollout restart deployment leader -n $name; done
		helm upgrade leasetune deploy/chart -n leasetune-system --reuse-values --set controller.resources.requests.cpu=11m --wait`)
	awaitLeaders()
	hasRecorded(t, 1, 40*time.Second, twoSaved)

	// The new controller must have seen each leader renew.
	since := time.Now()
	election{t: t, namespace: "one", lease: "kube-scheduler"}.await("two renewals", func(s coordinationv1.LeaseSpec) bool { return s.RenewTime.Sub(since) > 10*time.Second })
	freeze(t, "etcd", 30)
	hasRecorded(t, 2, 30*time.Second, twoSaved)
	if events := sh(t, "kubectl get events -n leasetune-system --field-selector reason=Outage -o name"); len(strings.Fields(events)) != 2 {
		t.Errorf("the Events are %s", events)
	}
}
