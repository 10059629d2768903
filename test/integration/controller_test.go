package integration

import (
	"errors"
	"strings"
	"testing"
)

// The controller runs under the shipped ServiceAccount. With -n it would need other rights, so it has a cluster to itself.
func TestTheControllerGivesOneRolloutForThreeEdits(t *testing.T) {
	parallelWhileQuiet(t)
	env := newEnvironment(t)
	env.needs(t, "kube-controller-manager")
	f := env.newFleet(t, nil)
	f.add("Deployment", "a", optIn)
	controller, metrics, err := env.StartController(t.Context(), binary, "--interval=200ms", "--quiet-period=10s", "--leader-elect-lease-duration=80s")
	check(t, err)
	shows := func(lines ...string) {
		t.Helper()
		eventually(t, func() error {
			check(t, controller.Running())
			text, err := metrics(t.Context())
			for _, line := range lines {
				if !strings.Contains(text, "\n"+line+"\n") {
					return errors.Join(errors.New("the metrics lack "+line), err, errors.New(controller.Log()))
				}
			}
			return nil
		})
	}
	shows(`leasetune_containers{state="Current"} 1`, `leasetune_containers{state="Stale"} 0`, "leasetune_disagreeing_leases 0")
	if got := env.kubectl(t, "", "get", "lease", "leasetune-controller", "-n", "leasetune-system", "-o", "jsonpath={.spec.leaseDurationSeconds}").Stdout; got != "80" {
		t.Errorf("its Lease lasts %s", got)
	}

	f.lead("x", f.pod("a").Name, 75)
	shows(`leasetune_leases{verdict="Survives"} 1`, `leasetune_leases{verdict="Exposed"} 0`)
	f.kubectl("", "delete lease x")

	f.setPreset("openshift", "137s/107s/26s")
	shows(`leasetune_containers{state="Stale"} 1`)
	f.setPreset("kubernetes", "15s/10s/2s")
	f.setPreset("fast", "6s/4s/1s")
	shows(`leasetune_containers{state="Current"} 1`, `leasetune_restarts_total{result="Restarted"} 1`, `leasetune_restarts_total{result="Failed"} 0`)
	check(t, is(new(f.pod("a")), "6s/4s/1s from "+f.ns+"/leasetune-policy"))
	if n := f.revisions(); n != 2 {
		t.Errorf("it has %d revisions", n)
	}
	check(t, controller.Stop())
}
