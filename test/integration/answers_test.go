package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

func TestAuditPrintsTheLinesForAConfigFile(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	const lease = "c1f6bfd2.kueue.x-k8s.io"
	kueue := f.deploy("kueue", annotated("openshift"), containerOf("registry.k8s.io/kueue/kueue:v0.14.0")).Name + "_uuid"
	f.lead(lease, kueue, 15)
	f.lead("tekton-pipelines-controller.run.00-of-01", f.deploy("tekton", nil, containerOf("tektoncd/pipeline/cmd/controller:v1.5.0")).Name+"_uuid", 60)

	out, _ := leasetune(t, "", "audit", "-o=wide", "-n", f.ns, "--kubeconfig", env.Kubeconfig)
	contains(t, out.Stdout,
		"its Lease should then last 137s\n     leaderElection:\n       leaseDuration: 137s\n       renewDeadline: 107s\n       retryPeriod: 26s\n",
		"its Lease should then last 140s\n     data:\n       lease-duration: 140s\n       renew-deadline: 65s\n       retry-period: 5s\n")
	out, _ = leasetune(t, "", "audit", "-n", f.ns, "--survive=2m", "-o=html", "--kubeconfig", env.Kubeconfig)
	contains(t, out.Stdout, "<pre>data:\n  lease-duration: 260s\n  renew-deadline: 125s\n  retry-period: 5s</pre>")

	f.lead(lease, kueue, 137)
	if got := f.audited("")[lease]; got.Verdict == "Exposed" {
		t.Errorf("once its Lease shows the lines: %+v", got)
	}
}

func TestAuditGivesTheFiguresOfFixedTimers(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.lead("ray-operator-leader", f.deploy("ray", nil, containerOf("quay.io/kuberay/operator:v1.4.2")).Name+"_uuid", 15)
	out, _ := f.run("audit -o wide")
	contains(t, out.Stdout, "  15s/10s/2s  defaults  8s  23.8s  0  exits  Exposed", "its timers are fixed; ask its authors")
	out, _ = f.run("audit -o json")
	contains(t, out.Stdout, "its timers are fixed at 15s/10s/2s")
}

// scaffold is what a kubebuilder main.go has around the lines of the recipe.
const scaffold = `package main

import (
	"flag"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	var enableLeaderElection bool
	flag.BoolVar(&enableLeaderElection, "leader-elect", false, "Enable leader election")
	RECIPE
	if err == nil {
		err = mgr.Start(ctrl.SetupSignalHandler())
	}
	panic(err)
}
`

func TestRecipeToMakeAnOperatorTunable(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	// Outside a Pod, a manager must be told its Lease's namespace. Its metrics would take a port on every address.
	source := strings.Replace(scaffold, "RECIPE", manual.Find(t, "docs/recipes.md", "ctrl.NewManager"), 1)
	source = strings.Replace(source, "// Your other options stay.", `LeaderElectionID: "tunable", LeaderElectionNamespace: "kube-system", Metrics: server.Options{BindAddress: "0"},`, 1)
	source = strings.Replace(source, `"time"`, `"time"; "sigs.k8s.io/controller-runtime/pkg/metrics/server"`, 1)
	file := filepath.Join(t.TempDir(), "main.go")
	check(t, os.WriteFile(file, []byte(source), 0o600))
	manager, err := cluster.Build(t.Context(), t.TempDir(), file)
	check(t, err)

	help, err := env.Shell(t.Context(), manager+" --help")
	check(t, err)
	if out, _ := leasetune(t, help, "detect"); out.Stdout != "leader-elect\n" {
		t.Errorf("detect says %v", out)
	}
	pod := newPod("acme/operator:v1", stringMap{profileKey: "openshift", "leasetune.io/dialect": "leader-elect"})
	pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args = []string{"/manager"}, []string{"--leader-elect"}
	args := env.createPod(t, env.newNamespace(t, nil), pod).Spec.Containers[0].Args
	process, err := env.StartProgram(manager, args, "KUBECONFIG="+env.Kubeconfig)
	check(t, err)
	env.undoAfter(t, "delete", "lease", "tunable", "-n", "kube-system")
	defer process.Kill()
	leaseLasts(t, env.Cluster, "tunable", 137)
}
