package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// paste runs a printed command in a shell, in which leasetune is the binary under test.
func (env *environment) paste(t *testing.T, command string) string {
	t.Helper()
	out, err := env.Shell(t.Context(), "PATH="+filepath.Dir(binary)+":$PATH; "+command)
	check(t, err)
	return out
}

func (env *environment) auditAll(t *testing.T, flags ...string) (cluster.Output, int) {
	t.Helper()
	return leasetune(t, "", append([]string{"audit", "-A", "--kubeconfig", env.Kubeconfig}, flags...)...)
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

type auditedCharts struct {
	Leases []struct {
		Name, Verdict, PreviewedVerdict, Program, TimersFrom string
		Timers                                               struct{ RetryPeriod string }
	}
	PlanCommands []string
}

func (env *environment) auditCharts(t *testing.T, flags ...string) (report auditedCharts) {
	t.Helper()
	out, _ := env.auditAll(t, append(flags, "-o", "json")...)
	check(t, json.Unmarshal([]byte(out.Stdout), &report))
	return report
}

func TestFromTheChartsThroughThePlanToASecondAudit(t *testing.T) {
	parallelFirst(t)
	env := newEnvironment(t)
	env.seeAllNamespaces(t)
	env.installCharts(t)
	const everything = "kubectl get namespaces,deployments,statefulsets -A -o jsonpath='{.items[*].metadata.uid}'"

	first, status := env.auditAll(t)
	if status != 1 || first.Stderr != "" {
		t.Errorf("the first audit ends with %d: %s", status, first.Stderr)
	}
	matchesGolden(t, "testdata/fleet.txt", first.Stdout)
	if lines := strings.Count(first.Stdout, "\n"); lines > 75 || regexp.MustCompile(`.{121}`).MatchString(first.Stdout) {
		t.Errorf("it has %d lines, or one of over 120 columns", lines)
	}
	wide, _ := env.auditAll(t, "-o", "wide")
	// The advice follows the table, and ends with the hazards.
	adviceOf := regexp.MustCompile(`(?s)\n\n1\. .*\n\nHazards`).FindString
	if adviceOf(wide.Stdout) == "" || adviceOf(wide.Stdout) != adviceOf(first.Stdout) || strings.Count(wide.Stdout, "-o plan") != 1 {
		t.Errorf("-o wide has other advice, or repeats the plan's command:\n%s", wide.Stdout)
	}
	if *auditPage != "" {
		page, _ := env.auditAll(t, "-o", "html")
		check(t, os.WriteFile(*auditPage, []byte(page.Stdout), 0o600))
	}
	before, _ := env.auditAll(t, "-o", "json")

	plan, status := env.auditAll(t, "-o", "plan")
	if status != 0 || plan.Stderr != "" {
		t.Errorf("the plan ends with %d: %s", status, plan.Stderr)
	}
	matchesGolden(t, "testdata/fleet-plan.yaml", plan.Stdout)
	predicted := env.previewedVerdicts(t, plan.Stdout)
	values, _ := env.auditAll(t, "-o", "values")
	if !strings.HasSuffix(values.Stdout, "\npolicy:\n  namespaces: '*'\n  survive: 60s\n") || !maps.Equal(predicted, env.previewedVerdicts(t, values.Stdout)) {
		t.Errorf("these values predict other verdicts, or are not two:\n%s", values.Stdout)
	}
	if preview, _ := env.auditAll(t, "--policy", saved(t, plan.Stdout)); !strings.HasPrefix(preview.Stdout, "With that policy and a rollout, 22 of 31 leaders survive") {
		t.Errorf("the preview does not start with its own count:\n%s", preview.Stdout)
	}
	hanging, _ := env.auditAll(t, "--survive=90s", "--hanging", "-o", "plan")
	for name, verdict := range env.previewedVerdicts(t, hanging.Stdout, "--survive=60s") {
		if predicted[name] == "Survives" && verdict != "Survives" {
			t.Errorf("under the plan for a longer outage that hangs, %s is %s", name, verdict)
		}
	}

	commands := env.auditCharts(t).PlanCommands
	env.paste(t, commands[0])
	env.labelledPodsGet(t, "default", "75s/65s/5s from "+clusterPolicy)
	env.paste(t, commands[1])

	eventually(t, func() error {
		verdicts := stringMap{}
		for _, l := range env.auditCharts(t).Leases {
			verdicts[l.Name] = l.Verdict
		}
		if diff := cmp.Diff(predicted, verdicts); diff != "" {
			return fmt.Errorf("(-predicted +got):\n%s", diff)
		}
		return nil
	})
	withTimers := 0
	for _, l := range env.auditCharts(t).Leases {
		if l.TimersFrom == "container" {
			withTimers++
		}
		if strings.HasPrefix(l.Program, "kyverno") && l.Timers.RetryPeriod != "15s" {
			t.Errorf("%s has the retry period %s", l.Name, l.Timers.RetryPeriod)
		}
	}
	second, _ := env.auditAll(t)
	headline, _, _ := strings.Cut(second.Stdout, "; 4 more can rejoin after it\n")
	if withTimers != 21 || !strings.HasPrefix(plan.Stdout, "# With this plan, "+headline+".\n") {
		t.Errorf("%d containers have timers, and the second audit is:\n%s", withTimers, second.Stdout)
	}
	if again, _ := env.auditAll(t, "-o", "plan"); again.Stdout != plan.Stdout {
		t.Errorf("a second plan differs (-first +second):\n%s", cmp.Diff(plan.Stdout, again.Stdout))
	}
	env.paste(t, "leasetune audit -A -o plan | kubectl diff --server-side -f - && leasetune status -A")

	t.Run("restarted Pods are no worse than the baseline", func(t *testing.T) {
		out, status := env.auditAll(t, "--baseline", saved(t, before.Stdout))
		if status != 0 || !strings.HasSuffix(out.Stdout, "\n\nNo leader is new and at risk, or worse than in the baseline.\n") {
			t.Errorf("it ends with %d: %v", status, out)
		}
	})
	t.Run("a leader that has lost its timers is", func(t *testing.T) {
		after, _ := env.auditAll(t, "-o", "json")
		env.paste(t, "kubectl label namespace keda leasetune.io/inject=disabled")
		env.labelledPodsGet(t, "keda", "untouched")
		env.paste(t, "leasetune rollout -n keda")
		eventually(t, func() error {
			out, status := env.auditAll(t, "--baseline", saved(t, after.Stdout))
			if status != 1 || !strings.HasSuffix(out.Stdout, "\n\nWorse than in the baseline:\n  keda/operator.keda.sh is Exposed, and was Survives\n") {
				return fmt.Errorf("it ends with %d: %v", status, out)
			}
			return nil
		})
	})
	t.Run("a later namespace is covered", func(t *testing.T) {
		f := env.newFleet(t, nil)
		f.add("Deployment", "later", "null")
		check(t, is(new(f.pod("later")), "75s/65s/5s from "+clusterPolicy))
	})
	objects := env.paste(t, everything)
	t.Run("a plan after a revert keeps the leaders protected", func(t *testing.T) {
		env.paste(t, "kubectl delete -f "+saved(t, plan.Stdout))
		env.labelledPodsGet(t, "default", "untouched")
		env.paste(t, commands[0])
		env.labelledPodsGet(t, "default", "75s/65s/5s from "+clusterPolicy)
		env.paste(t, "leasetune status -A")
	})
	t.Run("the last plan counts", func(t *testing.T) {
		env.paste(t, "for goal in 90s 30s; do leasetune audit -A --survive $goal -o plan | kubectl apply --server-side -f -; done")
		env.labelledPodsGet(t, "default", "39s/32s/2s from "+clusterPolicy)
		if got := env.paste(t, "kubectl get configmap leasetune-policy -n leasetune-system -o jsonpath={.data}"); got != `{"namespaces":"*","survive":"30s"}` {
			t.Errorf("the policy is %s", got)
		}
		env.paste(t, "leasetune rollout -A && leasetune status -A")
		leaseLasts(t, env.Cluster, "external-attacher-leader-ebs-csi-aws-com", 39)
	})
	t.Run("deleting the plan deletes only the policy", func(t *testing.T) {
		if got := env.paste(t, "kubectl delete -f "+saved(t, plan.Stdout)); strings.Count(got, "\n") != 1 || !strings.HasPrefix(got, `configmap "leasetune-policy" deleted`) {
			t.Errorf("kubectl says %s", got)
		}
		if env.paste(t, everything) != objects || strings.Contains(env.paste(t, "kubectl get namespaces"), "Terminating") {
			t.Error("a Namespace or a workload has gone")
		}
	})
}

func (env *environment) previewedVerdicts(t *testing.T, file string, flags ...string) stringMap {
	t.Helper()
	verdicts := stringMap{}
	for _, l := range env.auditCharts(t, append(flags, "--policy", saved(t, file))...).Leases {
		verdicts[l.Name] = l.PreviewedVerdict
	}
	return verdicts
}

func TestLocksOtherThanLeasesGetRows(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	for kind, image := range (stringMap{"Endpoints": "nfs-subdir-external-provisioner:v4.0.2", "ConfigMap": "aws-load-balancer-controller:v2.4.7"}) {
		name := strings.ToLower(kind)
		record := fmt.Sprintf(`{"holderIdentity":"%s_uuid","leaseDurationSeconds":15,"acquireTime":"2100-01-01T00:00:00Z","renewTime":"2100-01-01T00:00:00Z"}`,
			f.deploy(name, nil, containerOf(image)).Name)
		f.kubectl(fmt.Sprintf(`{"apiVersion":"v1","kind":%q,"metadata":{"name":"lock-%s","annotations":{"control-plane.alpha.kubernetes.io/leader":%q}}}`,
			kind, name, record), "create -f -")
	}
	out, status := f.run("audit")
	contains(t, out.Stdout, "0 of 2 leaders", "NS  configmaps/lock-configmap  8s  exits  Exposed  1\n", "NS  endpoints/lock-endpoints  8s  exits  Exposed  1\n")
	if status != 1 {
		t.Errorf("it ends with %d", status)
	}
}
