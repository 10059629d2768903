package integration

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/manual"
)

var (
	update    = flag.Bool("update", false, "Write what the commands print into testdata")
	auditPage = flag.String("audit-page", "", "Write the HTML of the audited fleet to this file, to look at in a browser")
)

const cloudNode = "ip-10-0-1-5.ec2.internal"

func onTheHostsNetwork(d *appsv1.Deployment) {
	d.Spec.Template.Spec.HostNetwork, d.Spec.Template.Spec.NodeName = true, cloudNode
}

// addEveryHolder gives a fleet each known form of holder, and each verdict.
func (f *fleet) addEveryHolder() {
	sidecars := []corev1.Container{containerOf(attacherImage), containerOf("csi-provisioner:v5.3.0"), containerOf("acme/driver")}
	outage := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

	manager := f.deploy("in-house", nil, corev1.Container{Name: "manager", Image: "acme/operator", Command: []string{"/manager"}})
	f.lead("a1b2.acme.example", manager.Name+"_uuid", 15)
	f.crash(manager, 1, outage)
	f.lead("slow.acme.example", f.deploy("in-house-slow", nil, containerOf("acme/slow")).Name+"_uuid", 137)
	f.lead("karpenter-leader-election", f.deploy("karpenter", nil, containerOf("karpenter/controller:1.8.0")).Name+"_uuid", 15)
	f.lead("c1f6bfd2.kueue.x-k8s.io", f.deploy("kueue", nil, containerOf("kueue:v0.14.0")).Name+"_uuid", 15)
	f.lead("external-resizer-old", f.deploy("old", nil, containerOf("csi-resizer:v1.0.0")).Name, 15)

	disks := f.deploy("disks", annotated("default"), sidecars...)
	f.lead("external-attacher-leader-disks-example", disks.Name, 75)
	f.lead("disks-example", "1700000000000-8081-disks-example", 75)
	f.lead("driver-lock", disks.Name, 15)

	f.deploy("files", onTheHostsNetwork, sidecars...)
	f.lead("external-attacher-leader-files-example", "ip-10-0-1-5-ec2-internal", 15)
	f.lead("files-example", "1700000000000-8081-files-example", 15)
	f.deploy("cilium", onTheHostsNetwork, containerOf("cilium/operator-generic:v1.18.0", "--leader-election-lease-duration=20s"))
	f.lead("cilium-operator-resource-lock", cloudNode+"-aB3dEfGh9k", 20)
	f.deploy("vip", onTheHostsNetwork, containerOf("kube-vip:v0.8.9", "manager"))
	f.lead("plndr-cp-lock", cloudNode, 5)

	certs := f.deploy("cert-manager", func(d *appsv1.Deployment) { d.Annotations = stringMap{"meta.helm.sh/release-name": "certs"} },
		containerOf("cert-manager-controller:v1.21.3"))
	f.lead("kube-system/cert-manager-controller", certs.Name+"-external-cert-manager-controller", 60)
	f.crash(certs, 2, outage.Add(35*time.Second))
	f.lead("istio-gateway-a", f.deploy("istiod", nil, containerOf("istio/pilot:1.31.0")).Name, 30)
	kyverno := f.deploy("kyverno", annotated("kubernetes"), containerOf("kyverno/kyverno:v1.19.0"))
	f.lead("kyverno", kyverno.Name, 18)
	f.leadUntil("kyvernopre", kyverno.Name, 12, outage)

	looping := f.deploy("looping", annotated("default"), containerOf("kedacore/keda:2.15.0"))
	f.leadUntil("operator.keda.sh", looping.Name+"_uuid", 75, time.Now().Add(-3*time.Hour))
	f.crash(looping, 41, outage.Add(time.Hour))
	f.leadUntil("uninstalled", "gone-5d8f7b6c4-x2x2x_uuid", 15, outage)
	f.lead("kube-system/kube-scheduler", "managed-control-plane_uuid", 15)
}

func matchesGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		check(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	check(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// withoutChance takes out what differs from run to run: the ends of Pods' names, and seconds since a renewal.
func withoutChance(text string) string {
	text = regexp.MustCompile(`-[a-z0-9]{6,10}-[a-z0-9]{5} -c`).ReplaceAllString(text, "-POD -c")
	return regexp.MustCompile(`for (2h59m|3h\d+m)\d+s`).ReplaceAllString(text, "for 3h")
}

func TestAuditOfAFleetWithEveryHolderAndEveryVerdict(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	f := env.newFleet(t, nil)
	f.addEveryHolder()

	out, status := f.run("audit -A -o wide")
	if status != 1 || out.Stderr != "" {
		t.Errorf("it ends with %d: %s", status, out.Stderr)
	}
	matchesGolden(t, "testdata/audit.txt", withoutChance(out.Stdout))

	t.Run("at a glance", func(t *testing.T) {
		out, _ := f.run("audit -A")
		// Sentences are wrapped at places that depend on the length of random names.
		contains(t, strings.Join(strings.Fields(out.Stdout), " "), "NS operator.keda.sh - exits Leaderless 1 NS plndr-cp-lock 2s exits Exposed 2",
			"NS files-example 5s exits Exposed plan NS", "1. NS deployment/looping: nobody renews its Lease;", "kube-system lease/kube-scheduler: only its provider can change a managed control plane")
	})
	t.Run("as JSON", func(t *testing.T) {
		out, _ := f.run("audit -A -o json")
		contains(t, strings.Join(strings.Fields(out.Stdout), ""),
			`{"namespace":"NS","name":"disks-example","holder":"1700000000000-8081-disks-example","durationSeconds":75,"verdict":"Survives","verdictWithPlan":"Survives",`+
				`"workload":{"namespace":"NS","kind":"Deployment","name":"disks"},"container":"csi-provisioner","program":"csi-provisioner","priorityLevel":"workload-low","onLoss":"exits",`+
				`"timers":{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"},"timersFrom":"container","survivesSeconds":60,"outlivesDeadConnection":true,"takeoverSeconds":97,`,
			`"summary":{"needSeconds":60,"hanging":false,"leaders":16,"verdicts":{"Abandoned":1,"Exposed":11,"Leaderless":1,"Rejoins":1,"Survives":2,"Unknown":1},`+
				`"fixable":5,"outside":1,"surviveWithPlan":6,"exposedIfHanging":13}`)
	})
	t.Run("in one namespace, for a shorter outage", func(t *testing.T) {
		out, _ := f.run("audit --survive 8s")
		contains(t, out.Stdout, "kube-system  cert-manager-controller", "6 of 16 leaders survive a 8s outage")
		// Its defaults would do, and its config is not mounted.
		contains(t, out.Stderr, "The timers in the config of NS deployment/kueue are not known")
		if strings.Contains(out.Stdout, "kube-scheduler") {
			t.Errorf("it shows another namespace's Lease:\n%s", out.Stdout)
		}
	})
	t.Run("status counts what it does not cover", func(t *testing.T) {
		out, _ := f.run("status")
		contains(t, out.Stdout, "deployment/disks  csi-provisioner  default  built-in  75s/65s/5s  75s/65s/5s  1/1  75s  Current\n",
			"\nThis list leaves out 12 Leases of workloads that are not opted in. To see whether a leader is at risk, run this, with the same --kubeconfig:\n  leasetune audit -n NS\n")
	})
	t.Run("as HTML, in which names stay text", func(t *testing.T) {
		f.lead("hostile", `<script>alert(1)</script><img src="http://x">`+"\x1b[2J\u202e", 15)
		out, status := leasetune(t, "", "audit", "-A", "-o", "html", "--kubeconfig", env.Kubeconfig)
		contains(t, out.Stdout, "<h1>2 of 16 leaders survive a 60s outage; 1 more can rejoin after it; 5 more can survive with leasetune</h1>", "<svg ", "&lt;script&gt;alert(1)", `\x1b[2J\u202e`, ">under 15s<")
		if outside := regexp.MustCompile(`<script|<img|<link|href=|url\(|ZgotmplZ|\x1b|\x{202e}`).FindString(out.Stdout); outside != "" || status != 1 {
			t.Errorf("it ends with %d, and holds %q", status, outside)
		}
	})
	t.Run("with fewer rights", func(t *testing.T) {
		if out, status := f.run("audit -A --as=auditor"); status != 2 || !strings.Contains(out.Stderr, `cannot list resource "leases"`) {
			t.Errorf("with none it ends with %d: %v", status, out)
		}
		for _, step := range []struct{ resources, want, note string }{
			{resources: "leases", want: "0 of 19 leaders survive", note: "No holder is known, so each Lease is judged by its duration alone"},
			{resources: "pods", want: "2 of 16 leaders survive", note: "What manages a workload is not known"},
			{resources: "deployments,statefulsets,daemonsets,namespaces,configmaps,endpoints," +
				"flowschemas,prioritylevelconfigurations,mutatingwebhookconfigurations,validatingwebhookconfigurations", want: "2 of 16 leaders survive a 60s outage; 1 more can rejoin after it; 5 more"},
		} {
			name := step.resources[:4]
			env.kubectl(t, "", "create", "clusterrole", name, "--verb=list", "--resource="+step.resources)
			env.kubectl(t, "", "create", "clusterrolebinding", name, "--clusterrole="+name, "--user=auditor")
			eventually(t, func() error {
				out, status := f.run("audit -A --as=auditor")
				if status != 1 || !strings.Contains(out.Stdout, step.want) || !strings.Contains(out.Stderr, step.note) || step.note == "" && out.Stderr != "" {
					return fmt.Errorf("with the right to list %s it ends with %d: %v", step.resources, status, out)
				}
				return nil
			})
		}
	})
}

func TestTheManualShowsWhatAuditPrints(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	env.seeAllNamespaces(t)
	f := env.fleetIn(t, "kube-system")
	f.lead("external-attacher-leader-ebs", f.deploy("ebs", nil, containerOf(attacherImage)).Name, 15)
	f.lead("operator.keda.sh", f.deploy("keda", annotated("default"), containerOf("kedacore/keda:2.15.0")).Name+"_uuid", 75)
	f.lead("acme-lock", f.deploy("acme", nil, containerOf("acme/manager")).Name+"_uuid", 137)

	const command = "$ leasetune audit -A\n"
	out := env.paste(t, "leasetune audit -A; test $? = 1")
	if diff := cmp.Diff(manual.Find(t, "docs/audit.md", command), command+out); diff != "" {
		t.Errorf("(-manual +got):\n%s\n%s", diff, out)
	}
}

// follow runs the commands of a fix as a user would, apart from a rollout, and returns the workload's next Pod.
// profile names the profile that the first command adds, if any.
func (f *fleet) follow(commands []string, profile string, old corev1.Pod) (next corev1.Pod) {
	f.t.Helper()
	for _, command := range commands {
		if strings.HasPrefix(command, "leasetune rollout") {
			f.kubectl("", "delete pod "+old.Name)
			continue
		}
		f.env.paste(f.t, command)
		if profile != "" {
			// The webhook's watch lags the edit by milliseconds, which a person's next command never beats.
			eventually(f.t, func() error {
				pod := f.env.createPod(f.t, f.ns, newPod(attacherImage, stringMap{profileKey: profile}), metav1.DryRunAll)
				if got := describe(pod); !strings.HasSuffix(got, clusterPolicy) {
					return errors.New(got)
				}
				return nil
			})
		}
	}
	eventually(f.t, func() error {
		next = f.pod(old.Labels["app"])
		if next.Name == old.Name {
			return errors.New("it still has its old Pod")
		}
		return nil
	})
	return next
}

func TestTheCommandsOfAFixMakeALeaderSurvive(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.removeClusterPolicyAfter(t)
	onTemplate := func(d *appsv1.Deployment) { d.Spec.Template.Annotations = stringMap{profileKey: "fast"} }
	byOperator := func(d *appsv1.Deployment) {
		d.OwnerReferences = []metav1.OwnerReference{{APIVersion: "acme.example/v1", Kind: "Cluster", Name: "c", UID: "1"}}
	}
	for name, tc := range map[string]struct {
		change        func(*appsv1.Deployment)
		container     corev1.Container
		kind, command string
		before, after int32
	}{
		"not opted in":              {container: containerOf(attacherImage), kind: "OptIn", command: "-o plan", before: 15, after: 75},
		"opted out":                 {change: annotated("none"), container: containerOf(attacherImage), kind: "OptIn", command: "--overwrite", before: 15, after: 75},
		"a short profile":           {change: onTemplate, container: containerOf(attacherImage), kind: "LongerProfile", command: "kubectl patch", before: 6, after: 75},
		"a program that derives":    {container: containerOf("datadog/operator:1.20.0"), kind: "LongerProfile", command: "failover=504s", before: 60, after: 240},
		"an operator that owns it":  {change: byOperator, container: containerOf(attacherImage), kind: "OptIn", command: "-o plan", before: 15, after: 75},
		"a program with one timer ": {change: annotated("kubernetes"), container: containerOf("kyverno/kyverno:v1.19.0"), kind: "LongerProfile", command: "survive-60s", before: 18, after: 90},
	} {
		t.Run(name, func(t *testing.T) {
			f := env.newFleet(t, nil)
			pod := f.deploy("a", tc.change, tc.container)
			f.lead("x", pod.Name, tc.before)
			fix := f.audited("")["x"].Fix
			if fix.Kind != tc.kind || !strings.Contains(strings.Join(fix.Commands, "\n"), tc.command) {
				t.Fatalf("the fix is %+v", fix)
			}
			f.lead("x", f.follow(fix.Commands, regexp.MustCompile(`survive-\d+s(-failover-\d+s)?`).FindString(fix.Message), pod).Name, tc.after)
			if out, status := f.run("audit"); status != 0 || !strings.HasPrefix(out.Stdout, "1 of 1 leaders survive a 60s outage\n") {
				t.Errorf("after %q it ends with %d: %v", fix.Commands, status, out)
			}
		})
	}
}
