package manifests

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// valuesOf has the values that stand for each component.
var valuesOf = map[string]string{
	"all-namespaces":      "allNamespaces: {enabled: true}",
	"client-ca":           "clientCA: {enabled: true}",
	"controller":          "controller: {enabled: true}",
	"controller-evict":    "controller: {enabled: true, rollout: true, evict: true}",
	"controller-rollout":  "controller: {enabled: true, rollout: true}",
	"handover":            "handover: {enabled: true}",
	"host-network":        "hostNetwork: {enabled: true}",
	"karpenter":           "karpenter: {enabled: true}",
	"labelled-only":       "labelledOnly: {enabled: true}",
	"lease-priority":      "leasePriority: {enabled: true}",
	"monitoring":          "monitoring: {enabled: true}",
	"own-certificate":     "ownCertificate: {enabled: true, ca: your CA goes here}",
	"self-signed":         "selfSigned: {enabled: true}",
	"without-kube-system": "withoutKubeSystem: {enabled: true}",
}

// helm is one major version of Helm, by the name of its tool.
type helm string

func forEachHelm(t *testing.T, test func(*testing.T, helm)) {
	for _, h := range []helm{"helm-3", "helm-4"} {
		t.Run(string(h), func(t *testing.T) { test(t, h) })
	}
}

func (h helm) try(t *testing.T, release, namespace, values string) ([]byte, error) {
	t.Helper()
	tools, err := cluster.Tool(t.Context(), string(h))
	check(t, err)
	cmd := exec.CommandContext(t.Context(), filepath.Join(tools, "helm"), "template", release, deploy+"/chart", "-n", namespace, "--kube-version=1.30.3", "-f", "-")
	cmd.Env, cmd.Stdin = []string{"HOME=" + t.TempDir()}, strings.NewReader(values)
	return cmd.CombinedOutput()
}

func (h helm) template(t *testing.T, release, namespace, values string) []runtime.Object {
	t.Helper()
	out, err := h.try(t, release, namespace, values)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if again, _ := h.try(t, release, namespace, values); !bytes.Equal(out, again) {
		t.Error("it renders differently the second time")
	}
	return decode(t, out)
}

// byName leaves out Helm's own labels, and the Namespace, which helm install makes.
func byName(objects []runtime.Object) map[string]runtime.Object {
	named := map[string]runtime.Object{}
	for _, object := range objects {
		meta := object.(metav1.Object)
		for _, label := range []string{"app.kubernetes.io/instance", "app.kubernetes.io/managed-by", "helm.sh/chart"} {
			delete(meta.GetLabels(), label)
		}
		if _, isNamespace := object.(*corev1.Namespace); !isNamespace {
			named[fmt.Sprintf("%T %s/%s", object, meta.GetNamespace(), meta.GetName())] = object
		}
	}
	return named
}

func TestTheChartIsWhatKustomizeMakes(t *testing.T) {
	components, err := os.ReadDir(deploy + "/components")
	check(t, err)
	forEachHelm(t, func(t *testing.T, h helm) {
		compare := func(name string, fromKustomize, fromHelm []runtime.Object) {
			if diff := cmp.Diff(byName(fromKustomize), byName(fromHelm)); diff != "" {
				t.Errorf("%s (-kustomize +helm):\n%s", name, diff)
			}
		}
		compare("default", build(t, deploy+"/default"), h.template(t, "leasetune", "leasetune-system", ""))
		for _, component := range components {
			// What renamed does for kustomize, Helm does with a release's namespace.
			if name := component.Name(); name != "renamed" {
				compare(name, build(t, deploy+"/examples/"+name), h.template(t, "leasetune", "leasetune-system", valuesOf[name]))
			}
		}

		compare("another namespace", overlay(t, "namespace: a\nresources: [deploy/default]\ntransformers: [deploy/components/renamed]"),
			h.template(t, "1.other", "a", ""))
		var folders, values []string
		for name := range strings.FieldsSeq("self-signed client-ca host-network controller-evict handover karpenter labelled-only lease-priority without-kube-system monitoring") {
			folders, values = append(folders, "deploy/components/"+name), append(values, valuesOf[name])
		}
		compare("many at once", overlay(t, "resources: [deploy/default]\ncomponents: ["+strings.Join(folders, ", ")+"]"),
			h.template(t, strings.Repeat("a", 53), "leasetune-system", strings.Join(values, "\n")))
		everywhere := overlay(t, "resources: [deploy/default]\ncomponents: [deploy/components/karpenter, deploy/components/all-namespaces, deploy/components/without-kube-system]")
		fromTheKey := h.template(t, "leasetune", "leasetune-system", "policy: {namespaces: [a, 'b-*'], survive: null}\n"+valuesOf["karpenter"]+"\n"+valuesOf["without-kube-system"])
		stored := find[*corev1.ConfigMap](t, fromTheKey, "leasetune-policy")
		same(t, "the policy", fmt.Sprint(stored.Data), "map[namespaces:a, b-*]")
		compare("the key namespaces", append(everywhere, stored), fromTheKey)
		// YAML would take this name for a number, which the objects' types refuse.
		h.template(t, "leasetune", "123", strings.Join(values, "\n"))
	})
}

func TestTheChartsValuesReachEveryPod(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0", 64)
	values := `
image: {repository: registry.example.com/leasetune, tag: v1, digest: "` + digest + `", pullPolicy: Always}
imagePullSecrets: [{name: pull}]
replicas: 3
resources: {limits: {memory: 1Gi}}
tolerations: [{operator: Exists}]
affinity: {podAntiAffinity: {}}
nodeSelector: {pool: system}
commonLabels: {team: platform, app.kubernetes.io/name: other}
podLabels: {tier: "1", app.kubernetes.io/component: other}
podAnnotations: {note: "a: b"}
priorityClassName: system-cluster-critical
handover: {enabled: true}
controller: {enabled: true}
policy:
  ci.preset: fast
  dialects.yaml: "# {{ text }}\n"
  rules.yaml: [{programs: ["csi-*"], profile: ci}]
`
	forEachHelm(t, func(t *testing.T, h helm) {
		objects := h.template(t, "leasetune", "platform", values)
		for _, o := range all[metav1.Object](objects) {
			same(t, o.GetName()+"'s labels", o.GetLabels()["team"]+" "+o.GetLabels()["app.kubernetes.io/name"], "platform leasetune")
		}
		for _, name := range []string{"leasetune", "leasetune-handover", "leasetune-controller"} {
			d := find[*appsv1.Deployment](t, objects, name)
			meta, pod := d.Spec.Template.ObjectMeta, d.Spec.Template.Spec
			same(t, name+" selects its Pods", selects(t, d.Spec.Selector, meta.Labels), true)
			same(t, name+"'s Pod", fmt.Sprintln(pod.Containers[0].Image, pod.Containers[0].ImagePullPolicy, pod.ImagePullSecrets, pod.Tolerations[0].Operator,
				pod.Affinity != nil, pod.NodeSelector, pod.PriorityClassName, meta.Labels["team"], meta.Labels["tier"], meta.Annotations),
				"registry.example.com/leasetune:v1@"+digest+" Always [{pull}] Exists true map[kubernetes.io/os:linux pool:system] system-cluster-critical platform 1 map[note:a: b]\n")
		}
		webhook := find[*appsv1.Deployment](t, objects, "leasetune").Spec
		same(t, "the webhook's size", fmt.Sprint(*webhook.Replicas, webhook.Template.Spec.Containers[0].Resources.Limits.Memory()), "3 1Gi")
		same(t, "its own priority classes", len(all[*schedulingv1.PriorityClass](objects)), 0)
		numbered := find[*appsv1.Deployment](t, h.template(t, "leasetune", "platform", "image: {tag: 20261226}"))
		same(t, "an image with a build number", numbered.Spec.Template.Spec.Containers[0].Image, "leasetune:20261226")
		want := map[string]string{"ci.preset": "fast", "dialects.yaml": "# {{ text }}\n", "rules.yaml": "- profile: ci\n  programs:\n  - csi-*"}
		same(t, "the policy's difference", cmp.Diff(want, find[*corev1.ConfigMap](t, objects, "leasetune-policy").Data), "")
	})
}

func TestABlankValueIsAsIfItWereAbsent(t *testing.T) {
	blank := strings.Fields(`podLabels commonLabels podAnnotations policy imagePullSecrets tolerations affinity priorityClassName selfSigned
		ownCertificate clientCA handover leasePriority karpenter allNamespaces labelledOnly withoutKubeSystem hostNetwork monitoring controller`)
	forEachHelm(t, func(t *testing.T, h helm) {
		got := h.template(t, "leasetune", "a", strings.Join(blank, ":\n")+":\n")
		same(t, "the difference", cmp.Diff(h.template(t, "leasetune", "a", ""), got), "")
	})
}

func TestTheHostsPortsAreValues(t *testing.T) {
	forEachHelm(t, func(t *testing.T, h helm) {
		objects := h.template(t, "leasetune", "a", "hostNetwork: {enabled: true, ports: {webhook: 9443, metrics: null}}")
		container := find[*appsv1.Deployment](t, objects).Spec.Template.Spec.Containers[0]
		want := []corev1.ContainerPort{
			{Name: "webhook", ContainerPort: 9443, HostPort: 9443},
			{Name: "metrics", ContainerPort: 10281, HostPort: 10281},
			{Name: "health", ContainerPort: 10282, HostPort: 10282},
		}
		same(t, "the ports' difference", cmp.Diff(want, container.Ports), "")
		same(t, "it listens there", slices.Contains(container.Args, "--webhook-bind-address=:9443"), true)
	})
}

func TestTheChartRefusesBadValues(t *testing.T) {
	forEachHelm(t, func(t *testing.T, h helm) {
		for values, want := range map[string]string{
			"policy: {namespaces: '*'}\n" + valuesOf["labelled-only"]: "turn labelledOnly off",
			"image:":                                                     "image",
			"hostNetwork: {ports: {webhook: 443}}":                       "webhook",
			"hostNetwork: {ports: {webhook: 10281}}":                     "give each a port of its own",
			"replicaCount: 3":                                            "replicaCount",
			"handover: {enable: true}":                                   "enable",
			"resources: {limit: {cpu: 1}}":                               "limit",
			"policy: {leaseDuration: 60}":                                "leaseDuration",
			"controller: {evict: true}":                                  "controller.evict needs controller.rollout",
			"ownCertificate: {enabled: true}":                            "--set-file ownCertificate.ca",
			valuesOf["self-signed"] + "\n" + valuesOf["own-certificate"]: "enable one of them",
		} {
			if out, err := h.try(t, "leasetune", "a", values); err == nil || !strings.Contains(string(out), want) {
				t.Errorf("%s gives %v:\n%.500s", values, err, out)
			}
		}
	})
}
