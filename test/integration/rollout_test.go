package integration

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const rolloutHeadings = "WORKLOAD  RESULT  MESSAGE\n"

// rolloutUntil runs a rollout, and calls then at the first line of progress that holds the text. It returns the table.
func (f *fleet) rolloutUntil(progress string, then func(*os.Process), flags ...string) (string, error) {
	f.t.Helper()
	var stdout strings.Builder
	cmd := exec.CommandContext(f.t.Context(), binary, append([]string{"rollout", "--kubeconfig", f.env.Kubeconfig, "-n", f.ns}, flags...)...)
	cmd.Stdout = &stdout
	stderr, err := cmd.StderrPipe()
	check(f.t, errors.Join(err, cmd.Start()))
	isReached := false
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if !isReached && strings.Contains(lines.Text(), progress) {
			isReached = true
			then(cmd.Process)
		}
	}
	err = cmd.Wait()
	if !isReached {
		f.t.Errorf("it never said %q: %s", progress, &stdout)
	}
	return f.tidy(stdout.String()), err
}

func TestRolloutRestartsWhatIsBehindOneAtATime(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("Deployment", "current", "{leasetune.io/profile: fast}")
	f.add("Deployment", "late", "null")
	f.add("Deployment", "left", optIn)
	f.add("DaemonSet", "stale", optIn)
	f.add("StatefulSet", "claims", optIn, "args:", "volumeMounts: [{name: data, mountPath: /data}], args:",
		"  selector:", "  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}]\n  selector:")
	env.whileDown(t, func() {
		f.kubectl("", "annotate deployment late leasetune.io/profile=fast")
		f.kubectl("", "annotate deployment left leasetune.io/profile-")
	})
	f.setPreset("kubernetes", "15s/10s/2s")
	order := []string{"daemonset/stale", "deployment/late", "deployment/left", "statefulset/claims"}
	table := func(result string) string { return rolloutHeadings + strings.Join(order, result) + result }

	before := f.revisions()
	f.expect("rollout --dry-run", 0, table("  Pending  it would be restarted\n"))
	if f.revisions() != before || f.generation("daemonset/stale") != "1" {
		t.Error("a dry run has restarted something")
	}

	var steps, want []string
	for line := range strings.Lines(f.expect("rollout", 0, table("  Restarted  -\n")).Stderr) {
		if !strings.Contains(line, "waiting for") {
			steps = append(steps, line)
		}
	}
	for _, w := range order {
		want = append(want, "NS "+w+": restarting\n", "NS "+w+": done\n")
	}
	if fmt.Sprint(steps) != fmt.Sprint(want) {
		t.Errorf("its progress is %q", steps)
	}
	if out, status := f.run("status"); status != 0 {
		t.Errorf("afterwards: %v", out)
	}
	if got := f.kubectl("", `get deployment late --show-managed-fields -o jsonpath={.metadata.managedFields[?(@.manager=="leasetune")].fieldsV1}`); got !=
		`{"f:metadata":{"f:annotations":{"f:leasetune.io/revision":{}}}}` {
		t.Errorf("the manager leasetune owns %s", got)
	}

	// An operator overwrites the template, and then the command is run again.
	before = f.revisions()
	f.kubectl("", `patch deployment late --type=json -p [{"op":"remove","path":"/spec/template/metadata/annotations"}]`)
	if out := f.expect("rollout", 0, ""); out.Stderr != "Nothing in the namespace NS is Stale or Missed.\n" {
		t.Errorf("got %s", out.Stderr)
	}
	f.kubectl("", "rollout status deployment late")
	if f.revisions() != before || f.generation("deployment/current") != "1" {
		t.Error("there was a second rollout, or one of a workload that was Current")
	}
}

func TestRolloutHaltsAndCarriesOn(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	// With Recreate the failing Pod is the only one, and is Current.
	f.add("Deployment", "a", optIn, "  selector:", "  strategy: {type: Recreate}\n  selector:")
	f.add("Deployment", "b", optIn)
	f.setPreset("fast", "6s/4s/1s")
	const untouched = "deployment/b  Pending  it is untouched\n"

	env.whileDown(t, func() {
		f.expect("rollout", 1, rolloutHeadings+"deployment/a  Failed  in a dry run the webhook does not pass its annotations on, "+
			"so the workload is left alone; run leasetune doctor\n"+untouched)
	})
	if f.revisions() != 2 {
		t.Fatal("something was restarted without the webhook")
	}

	f.held.Store("a", true)
	for range 2 {
		f.expect("rollout --timeout=1s", 1, rolloutHeadings+"deployment/a  Failed  after 6s it still waits for new Pods to be ready (0 of 1); "+
			"to go back, restore the policy and run leasetune rollout again, or opt it out with: "+
			"kubectl annotate deployment/a -n NS --overwrite leasetune.io/profile=none\n"+untouched)
	}
	f.kubectl("", "rollout pause deployment a")
	f.expect("rollout", 1, rolloutHeadings+"deployment/a  Failed  its restart has not succeeded, and it is paused; resume it with kubectl rollout resume, "+
		"and run leasetune rollout again; to give up on it, remove its annotation leasetune.io/rollout\n"+untouched)
	f.kubectl("", "rollout resume deployment a")
	f.held.Clear()
	f.expect("rollout", 0, rolloutHeadings+"deployment/a  Restarted  -\ndeployment/b  Restarted  -\n")
	if n := f.revisions(); n != 4 {
		t.Errorf("two Deployments have %d revisions", n)
	}
}

func TestRolloutGoesOnPastAFullQuota(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("Deployment", "a", optIn, "args:", "resources: {requests: {cpu: 1}}, args:")
	f.add("Deployment", "b", optIn, "args:", "resources: {requests: {cpu: 1m}}, args:")
	f.setPreset("fast", "6s/4s/1s")
	f.kubectl("", "create quota q --hard=cpu=1")
	f.kubectl("", `patch quota q --subresource=status -p {"status":{"hard":{"cpu":"1"},"used":{"cpu":"500m"}}}`)
	if out, status := f.run("rollout"); status != 1 ||
		!regexp.MustCompile(`deployment/a  CannotRestart  in a dry run its new Pod is refused .*exceeded quota.*\ndeployment/b  Restarted`).MatchString(out.Stdout) {
		t.Errorf("it ends with %d: %v", status, out)
	}
}

func TestRolloutReplacesAPodThatABadDialectBroke(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("Deployment", "a", optIn)
	first := f.pod("a")
	setDialect := func(speaks string) {
		env.applyPolicy(t, cluster.Namespace, stringMap{"dialects.yaml": "- {name: d, images: [csi-attacher], speaks: " + speaks + "}"})
		eventually(t, func() error {
			if got := env.createPod(t, f.ns, namedPod("p", stringMap{profileKey: "default"}), "All"); !strings.Contains(got.Annotations[statusKey], `"`+speaks+`"`) {
				return errors.New("the webhook has not seen the dialect")
			}
			return nil
		})
	}
	setDialect("leader-elect")
	f.held.Store("a", true)
	if out, status := f.run("rollout --timeout=1s"); status != 1 {
		t.Fatalf("with the bad dialect it ends with %d: %v", status, out)
	}
	setDialect("leader-election")
	// The broken Pod never becomes ready, and its replacement does.
	f.held.Store(f.pendingPod("a").Name, true)
	f.held.Delete("a")
	f.expect("rollout", 0, rolloutHeadings+"deployment/a  Restarted  -\n")
	check(t, is(new(f.pod("a")), "75s/65s/5s from built-in"))
	if f.pod("a").UID == first.UID {
		t.Error("it still has its first Pod")
	}
}

func TestRolloutWaitsForTheLeaseAcrossAnInterruption(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("Deployment", "a", optIn)
	f.add("Deployment", "b", optIn)
	f.hold("lease", f.pod("a").Name, 75)
	f.setPreset("fast", "6s/4s/1s")

	untilItWaits := func(then func(*os.Process)) (string, error) {
		return f.rolloutUntil("waiting for a new Pod to hold the Lease "+f.ns+"/lease", func(p *os.Process) {
			if f.generation("deployment/b") != "1" {
				t.Error("the next one was touched")
			}
			then(p)
		})
	}
	if out, err := untilItWaits(func(p *os.Process) { check(t, p.Signal(os.Interrupt)) }); err == nil || !strings.Contains(out, "interrupted; run leasetune rollout again") {
		t.Fatalf("%v: %s", err, out)
	}
	// The time allowed is the timeout, the old lease, and 4.4 retry periods.
	f.hold("lease", "an-old-pod", 1)
	if out, status := f.run("rollout --timeout=1s"); status != 1 || !strings.Contains(out.Stdout, "after 7s it still waits for a new Pod to hold the Lease NS/lease; ") {
		t.Errorf("it ends with %d: %v", status, out)
	}
	if out, err := untilItWaits(func(*os.Process) { f.hold("lease", f.pod("a").Name, 6) }); err != nil || !strings.Contains(out, "Restarted") {
		t.Fatalf("%v: %s", err, out)
	}
	if got := f.kubectl("", "get replicasets -l app=a -o name"); strings.Count(got, "\n") != 2 {
		t.Errorf("it was restarted more than once: %s", got)
	}
}
