package node

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const fleet = "fleet"

// statusIs waits until status prints rows that match, and ends with that exit status.
func statusIs(t *testing.T, status int, rows ...string) {
	t.Helper()
	prints(t, "leasetune status -n "+fleet, status, rows...)
}

// prints waits until a command prints lines that match, and ends with that exit status. A space stands for any number.
func prints(t *testing.T, command string, status int, lines ...string) {
	t.Helper()
	eventually(t, func() error {
		out := sh(t, command+" && echo exit 0 || echo exit $?")
		for _, line := range append(lines, fmt.Sprint("exit ", status)) {
			if !regexp.MustCompile(`(?m)^` + strings.ReplaceAll(line, " ", " +") + `$`).MatchString(out) {
				return fmt.Errorf("no line is %s:\n%s", line, out)
			}
		}
		return nil
	})
}

func setLease(t *testing.T, lease string) {
	t.Helper()
	sh(t, `kubectl patch configmap leasetune-policy -n leasetune-system -p '{"data":{"leaseDuration":"`+lease+`"}}'`)
	newPodsGet(t, lease)
}

// keepOverwriting is a small operator, which puts a Deployment's annotations and template back whenever it sees an edit.
func keepOverwriting(t *testing.T, namespace, name string) (stop func()) {
	t.Helper()
	deployments := client.AppsV1().Deployments(namespace)
	edits, err := deployments.Watch(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	check(t, err)
	go func() {
		for edit := range edits.ResultChan() {
			if d, ok := edit.Object.(*appsv1.Deployment); ok && len(d.Spec.Template.Annotations) > 0 {
				d.Annotations, d.Spec.Template.Annotations = nil, nil
				// After a conflict, the edit that caused it comes next.
				_, _ = deployments.Update(t.Context(), d, metav1.UpdateOptions{})
			}
		}
	}()
	return edits.Stop
}

func TestBringingRunningPodsInLine(t *testing.T) {
	inACopy(t)
	sh(t, `kubectl apply -k deploy/default
		leasetune doctor --wait
		kubectl create configmap leasetune-policy -n leasetune-system --from-literal=preset=fast
		kubectl create namespace fleet
		kubectl create clusterrolebinding fleet --clusterrole=cluster-admin --serviceaccount=fleet:default`)
	defer sh(t, `kubectl delete namespace/fleet clusterrolebinding/fleet; kubectl delete -k deploy/examples/controller-rollout --ignore-not-found`)
	newPodsGet(t, "6s")
	sh(t, `kubectl create deployment scheduler -n fleet --image=localhost/kube-scheduler:v1.34.3 --replicas=0 -- \
			kube-scheduler --secure-port=0 --leader-elect-resource-namespace=fleet
		kubectl annotate deployment scheduler -n fleet leasetune.io/profile=default
		kubectl scale deployment scheduler -n fleet --replicas=1`)
	row := func(wanted, running, rest string) string {
		return fmt.Sprintf("deployment/scheduler kube-scheduler default leasetune-system/leasetune-policy %s/4s/1s %s/4s/1s %s", wanted, running, rest)
	}
	statusIs(t, 0, row("6s", "6s", "1/1 6s Current"))

	t.Run("by the command", func(t *testing.T) {
		setLease(t, "8s")
		statusIs(t, 1, row("8s", "6s", "0/1 6s Stale"))
		t.Log(sh(t, "leasetune rollout -A"))
		if out := sh(t, "leasetune status -n fleet"); !regexp.MustCompile(strings.ReplaceAll(row("8s", "8s", "1/1 8s Current"), " ", " +")).MatchString(out) {
			t.Errorf("right after it:\n%s", out)
		}
	})

	t.Run("a workload that does not come up halts it", func(t *testing.T) {
		// Its program is sleep, which exits on the flags.
		sh(t, `kubectl create deployment broken -n fleet --image=localhost/pause:1 -- /bin/sleep 3600
			kubectl rollout status deployment broken -n fleet
			kubectl annotate deployment broken -n fleet leasetune.io/profile=default leasetune.io/dialect=leader-elect`)
		setLease(t, "9s")
		const generation = "kubectl get deployment scheduler -n fleet -o jsonpath={.metadata.generation}"
		before, out := sh(t, generation), sh(t, "! leasetune rollout -n fleet")
		if !regexp.MustCompile(`deployment/broken +Failed +its new Pod broken-.* CrashLoopBackOff.*last words are "sleep: invalid number.*to go back.*\ndeployment/scheduler +Pending`).MatchString(out) || sh(t, generation) != before {
			t.Errorf("got:\n%s", out)
		}
		_, wayBack, _ := strings.Cut(out, "opt it out with: ")
		wayBack, _, _ = strings.Cut(wayBack, "\n")
		sh(t, wayBack+"; kubectl rollout status deployment broken -n fleet")
	})

	t.Run("under an operator that keeps overwriting it", func(t *testing.T) {
		const owned = "leasetune status -n owned"
		sh(t, `kubectl create namespace owned
			kubectl label namespace owned leasetune.io/inject=enabled
			kubectl create clusterrolebinding owned --clusterrole=cluster-admin --serviceaccount=owned:default`)
		defer sh(t, "kubectl delete namespace/owned clusterrolebinding/owned")
		sh(t, `kubectl create deployment scheduler -n owned --image=localhost/kube-scheduler:v1.34.3 -- \
			kube-scheduler --secure-port=0 --leader-elect-resource-namespace=owned`)
		defer keepOverwriting(t, "owned", "scheduler")()
		prints(t, owned, 0, row("9s", "9s", "1/1 9s Current"))

		sh(t, "kubectl create configmap leasetune-policy -n owned --from-literal=preset=fast")
		ownRow := func(running, rest string) string {
			return "deployment/scheduler kube-scheduler default owned/leasetune-policy 6s/4s/1s " + running + "/4s/1s " + rest
		}
		prints(t, owned, 1, ownRow("9s", "0/1 9s Stale"))
		if out := sh(t, "! leasetune rollout -n owned"); !regexp.MustCompile(`CannotRestart +its owner undoes .* --evict`).MatchString(out) {
			t.Errorf("without --evict:\n%s", out)
		}
		t.Log(sh(t, "leasetune rollout -n owned --evict"))
		prints(t, owned, 0, ownRow("6s", "1/1 6s Current"))
	})

	t.Run("by the controller", func(t *testing.T) {
		sh(t, `cat >>deploy/examples/controller-rollout/kustomization.yaml <<-EOF
			patches:
			- target: {kind: Deployment, name: leasetune-controller}
			  patch: |
			    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --interval=1s}
			    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --quiet-period=5s}
			EOF
			kubectl apply -k deploy/examples/controller-rollout --warnings-as-errors`)
		statusIs(t, 0, row("9s", "9s", "1/1 9s Current"))
		setLease(t, "10s")
		statusIs(t, 0, row("10s", "10s", "1/1 10s Current"))
	})
}
