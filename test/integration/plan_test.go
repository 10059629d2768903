package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

// paste runs a printed command in a shell, in which leasetune is the binary under test.
func paste(t *testing.T, command string) string {
	t.Helper()
	out, err := control.Shell(t.Context(), "PATH="+filepath.Dir(binary)+":$PATH; "+command)
	check(t, err)
	return out
}

func auditAll(t *testing.T, flags ...string) (cluster.Output, int) {
	t.Helper()
	return leasetune(t, "", append([]string{"audit", "-A", "--kubeconfig", control.Kubeconfig}, flags...)...)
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

func auditCharts(t *testing.T, flags ...string) (report auditedCharts) {
	t.Helper()
	out, _ := auditAll(t, append(flags, "-o", "json")...)
	check(t, json.Unmarshal([]byte(out.Stdout), &report))
	return report
}

func TestFromTheChartsThroughThePlanToASecondAudit(t *testing.T) {
	inAClusterOfItsOwn(t)
	installCharts(t)

	first, status := auditAll(t)
	if status != 1 || first.Stderr != "" {
		t.Errorf("the first audit ends with %d: %s", status, first.Stderr)
	}
	matchesGolden(t, "testdata/fleet.txt", first.Stdout)
	if lines := strings.Count(first.Stdout, "\n"); lines > 75 || regexp.MustCompile(`.{121}`).MatchString(first.Stdout) {
		t.Errorf("it has %d lines, or one of over 120 columns", lines)
	}
	if *auditPage != "" {
		page, _ := auditAll(t, "-o", "html")
		check(t, os.WriteFile(*auditPage, []byte(page.Stdout), 0o600))
	}
	before, _ := auditAll(t, "-o", "json")

	plan, status := auditAll(t, "-o", "plan")
	if status != 0 || plan.Stderr != "" {
		t.Errorf("the plan ends with %d: %s", status, plan.Stderr)
	}
	matchesGolden(t, "testdata/fleet-plan.yaml", plan.Stdout)
	predicted := stringMap{}
	for _, l := range auditCharts(t, "--policy", saved(t, plan.Stdout)).Leases {
		predicted[l.Name] = l.PreviewedVerdict
	}

	commands := auditCharts(t).PlanCommands
	paste(t, commands[0])
	paste(t, commands[1])

	eventually(t, func() error {
		verdicts := stringMap{}
		for _, l := range auditCharts(t).Leases {
			verdicts[l.Name] = l.Verdict
		}
		if diff := cmp.Diff(predicted, verdicts); diff != "" {
			return fmt.Errorf("(-predicted +got):\n%s", diff)
		}
		return nil
	})
	withTimers := 0
	for _, l := range auditCharts(t).Leases {
		if l.TimersFrom == "container" {
			withTimers++
		}
		if strings.HasPrefix(l.Program, "kyverno") && l.Timers.RetryPeriod != "15s" {
			t.Errorf("%s has the retry period %s", l.Name, l.Timers.RetryPeriod)
		}
	}
	second, _ := auditAll(t)
	headline, _, _ := strings.Cut(second.Stdout, "; 4 more can rejoin after it\n")
	if withTimers != 21 || !strings.HasPrefix(plan.Stdout, "# With this plan, "+headline+".\n") {
		t.Errorf("%d containers have timers, and the second audit is:\n%s", withTimers, second.Stdout)
	}
	if again, _ := auditAll(t, "-o", "plan"); again.Stdout != plan.Stdout {
		t.Errorf("a second plan differs (-first +second):\n%s", cmp.Diff(plan.Stdout, again.Stdout))
	}
	paste(t, "leasetune audit -A -o plan | kubectl diff --server-side -f - && leasetune status -A")

	t.Run("restarted Pods are no worse than the baseline", func(t *testing.T) {
		out, status := auditAll(t, "--baseline", saved(t, before.Stdout))
		if status != 0 || !strings.HasSuffix(out.Stdout, "\n\nNo leader is new and at risk, or worse than in the baseline.\n") {
			t.Errorf("it ends with %d: %v", status, out)
		}
	})
	t.Run("a leader that has lost its timers is", func(t *testing.T) {
		after, _ := auditAll(t, "-o", "json")
		paste(t, "kubectl label namespace keda leasetune.io/inject- && leasetune rollout -n keda")
		eventually(t, func() error {
			out, status := auditAll(t, "--baseline", saved(t, after.Stdout))
			if status != 1 || !strings.HasSuffix(out.Stdout, "\n\nWorse than in the baseline:\n  keda/operator.keda.sh is Exposed, and was Survives\n") {
				return fmt.Errorf("it ends with %d: %v", status, out)
			}
			return nil
		})
	})
}

func TestAPlanKeepsWhatOthersHaveWritten(t *testing.T) {
	const rules = "- {programs: [kube-vip], profile: none}\n"
	for way, apply := range map[string]string{
		"client-side apply": "kubectl apply -f -",
		"server-side apply": "kubectl apply --server-side -f -",
		"another manager":   "kubectl apply --server-side --field-manager=flux -f -",
	} {
		t.Run(way, func(t *testing.T) {
			removeClusterPolicyAfter(t)
			f := newFleet(t, nil)
			f.lead("kyverno", f.deploy("kyverno", nil, containerOf("kyverno/kyverno:v1.19.0")).Name, 12)
			const own = `"labels":{"team":"a"},"annotations":{"owner":"b"}`
			for _, object := range []string{
				fmt.Sprintf(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":%q,%s}}`, f.ns, own),
				fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q,"namespace":%q,%s},"data":{"survive":"30s","ci.preset":"fast","rules.yaml":%q}}`,
					policy.ConfigMapName, cluster.Namespace, own, rules),
			} {
				paste(t, apply+" <"+saved(t, object))
			}

			plan, _ := leasetune(t, "", "audit", "-n", f.ns, "--survive=60s", "-o", "plan", "--kubeconfig", control.Kubeconfig)
			args := []string{"apply", "--server-side", "-f", "-"}
			if way == "another manager" {
				contains(t, plan.Stderr, `The policy's rules.yaml was written by "flux", so kubectl apply will report a conflict.`)
				if _, err := control.Kubectl(t.Context(), plan.Stdout, args...); err == nil || strings.Contains(plan.Stdout, "team: a") {
					t.Errorf("there is no conflict, or the plan takes over a label:\n%s", plan.Stdout)
				}
				args = append(args, "--force-conflicts")
			} else if plan.Stderr != "" {
				t.Error(plan.Stderr)
			}
			kubectl(t, plan.Stdout, args...)

			ns, err := control.Client.CoreV1().Namespaces().Get(t.Context(), f.ns, metav1.GetOptions{})
			check(t, err)
			cm, err := control.Client.CoreV1().ConfigMaps(cluster.Namespace).Get(t.Context(), policy.ConfigMapName, metav1.GetOptions{})
			check(t, err)
			got := strings.Join([]string{
				ns.Labels["team"], ns.Annotations["owner"], ns.Labels["leasetune.io/inject"], cm.Labels["team"], cm.Annotations["owner"],
				cm.Data["ci.preset"], cm.Data["survive-60s.survive"],
			}, " ")
			if got != "a b enabled a b fast 60s" || !strings.HasPrefix(cm.Data["rules.yaml"], rules) {
				t.Errorf("it leaves %s and %q", got, cm.Data)
			}
		})
	}
}

func TestLocksOtherThanLeasesGetRows(t *testing.T) {
	f := newFleet(t, nil)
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
