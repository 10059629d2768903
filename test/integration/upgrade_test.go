package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// releaseWithoutGoals is the last release that gave every program the same three timers.
const releaseWithoutGoals = "72d0034"

// buildRelease compiles leasetune as it was at a commit. It has the flags of make build, and so shares that build cache.
func buildRelease(t *testing.T, commit string) string {
	t.Helper()
	root, err := cluster.Root()
	check(t, err)
	if err := exec.CommandContext(t.Context(), "git", "-C", root, "cat-file", "-e", commit).Run(); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("this checkout lacks the commit %s; clone with git, or run git fetch --unshallow", commit)
	}
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "sh", "-c", `git -C "$1" archive "$2" | tar -x && CGO_ENABLED=0 go build -trimpath -o leasetune ./cmd/leasetune`, "sh", root, commit)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", commit, err, out)
	}
	return filepath.Join(dir, "leasetune")
}

// states returns each row of status as its workload and container, and then its state.
func (f *fleet) states() stringMap {
	f.t.Helper()
	out, _ := f.run("status -o json")
	var status struct {
		Workloads []struct{ Name, Container, State, Reason, UnsafeRestart string }
	}
	check(f.t, json.Unmarshal([]byte(out.Stdout), &status))
	states := stringMap{}
	for _, row := range status.Workloads {
		state := strings.TrimSpace(row.State + " " + row.Reason)
		if row.UnsafeRestart != "" {
			state += ", unsafe to restart"
		}
		states[row.Name+" "+row.Container] = state
	}
	return states
}

func TestAnUpgradeToGoalsAndARollback(t *testing.T) {
	parallelFirst(t)
	const oldAttacher = "registry.k8s.io/sig-storage/csi-attacher:v4.2.0"
	released := buildRelease(t, releaseWithoutGoals)
	env := newEnvironment(t)
	check(t, env.hook.Replace(t.Context(), released))
	f := env.newFleet(t, nil)
	f.add("Deployment", "same", optIn)
	f.add("Deployment", "releases", optIn, attacherImage, "vpa-updater:1.7.3")
	f.add("Deployment", "longer", optIn, attacherImage, "descheduler:v0.36.0", "--leader-election", "/bin/descheduler")
	f.add("Deployment", "old", optIn, attacherImage, oldAttacher)
	f.add("Deployment", "both", optIn, attacherImage, oldAttacher, "containers: [", "containers: [{name: updater, image: 'vpa-updater:1.7.3'}, ")
	f.add("Deployment", "digest", optIn, attacherImage, "ghcr.io/kubernetes-sigs/lws/lws@sha256:"+strings.Repeat("0", 64))
	uids := func() string { return f.kubectl("", "get pods -o jsonpath={.items[*].metadata.uid}") }
	expectStates := func(when string, want stringMap) {
		t.Helper()
		if diff := cmp.Diff(want, f.states()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", when, diff)
		}
	}
	goal := stringMap{"survive": "90s"}

	if out, err := env.Kubectl(t.Context(), policyJSON(t, cluster.Namespace, goal), "apply", "-f", "-"); err == nil || !strings.Contains(out.Stderr, "survive is not a policy key") {
		t.Errorf("before the upgrade, a goal gives %v", out)
	}

	before := uids()
	check(t, env.hook.Replace(t.Context(), binary))
	expectStates("after the upgrade", stringMap{
		"same main": "Current", "releases main": "Stale", "longer main": "Stale", "digest main": "Skipped UnknownVersion",
		"old main": "Skipped CountsOwnLease, unsafe to restart", "both main": "Skipped CountsOwnLease, unsafe to restart", "both updater": "Stale",
	})
	const waysOut = "NS deployment/old main: do not restart its Pods one at a time: it runs with 75s/65s/5s from leasetune, and a standby of this version counts its own lease, " +
		"so a new Pod with 15s/10s/5s could lead beside it; either give it a profile with the three timers 75s/65s/5s, or stop all its replicas together"
	if out, status := f.run("status"); status != 1 || !strings.Contains(out.Stdout, waysOut) {
		t.Errorf("status ends with %d: %v", status, out)
	}

	env.applyPolicy(t, cluster.Namespace, threeTimers)
	expectStates("with a stored copy of the three timers", stringMap{
		"same main": "Current", "releases main": "Current", "longer main": "Current", "digest main": "Skipped UnknownVersion",
		"old main": "Current", "both main": "Current", "both updater": "Current",
	})
	if after := uids(); after != before {
		t.Errorf("the upgrade has replaced Pods: %s, and before %s", after, before)
	}

	env.applyPolicy(t, cluster.Namespace, goal)
	env.newPodsGet(t, f.ns, "default", "105s/95s/5s from "+clusterPolicy)
	both := f.pod("both").UID
	out, status := f.run("rollout --evict")
	if status != 1 || strings.Count(out.Stdout, "  Restarted  ") != 3 || f.pod("both").UID != both ||
		!strings.Contains(out.Stdout, "deployment/both  CannotRestart  a restart could give its container main two leaders: ") {
		t.Errorf("rollout ends with %d: %v", status, out)
	}
	f.kubectl("", "scale deployment old both --replicas=0")
	f.kubectl("", "wait pods -l app=old --for=delete")
	f.kubectl("", "wait pods -l app=both --for=delete")
	f.kubectl("", "scale deployment old both --replicas=1")
	f.pod("old")
	f.pod("both")
	expectStates("once all replicas have stopped together", stringMap{
		"same main": "Current", "releases main": "Current", "longer main": "Current", "digest main": "Skipped UnknownVersion",
		"old main": "Skipped CountsOwnLease", "both main": "Skipped CountsOwnLease", "both updater": "Current",
	})

	before = uids()
	check(t, env.hook.Replace(t.Context(), released))
	env.newPodsGet(t, f.ns, "default", "skipped: InvalidPolicy")
	check(t, env.hook.Replace(t.Context(), binary))
	env.kubectl(t, "", "patch", "configmap", "leasetune-policy", "-n", cluster.Namespace, "-p", `{"data":{"survive":null}}`)
	check(t, env.hook.Replace(t.Context(), released))
	env.newPodsGet(t, f.ns, "default", "75s/65s/5s from built-in")
	if err := env.releasedStatus(t, released, f.ns, "deployment/same main default built-in 75s/65s/5s 105s/95s/5s 0/1 - Stale"); err != nil || uids() != before {
		t.Errorf("after a rollback: %v", err)
	}
}

// releasedStatus checks that an earlier command line reads the Pods that this release has patched.
func (env *environment) releasedStatus(t *testing.T, released, namespace, want string) error {
	t.Helper()
	out, _ := exec.CommandContext(t.Context(), released, "status", "--kubeconfig", env.Kubeconfig, "-n", namespace).CombinedOutput()
	if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
		return fmt.Errorf("its status is:\n%s", out)
	}
	return nil
}
