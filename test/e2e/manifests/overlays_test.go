package manifests

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/webhook"
)

func selects(t *testing.T, selector *metav1.LabelSelector, set labels.Set) bool {
	t.Helper()
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	check(t, err)
	return selector == nil || parsed.Matches(set)
}

// webhooks returns those of both configurations, and the annotations of each.
func webhooks(t *testing.T, objects []runtime.Object) (hooks []admissionv1.MutatingWebhook, annotations []map[string]string) {
	t.Helper()
	mutating, validating := find[*admissionv1.MutatingWebhookConfiguration](t, objects), find[*admissionv1.ValidatingWebhookConfiguration](t, objects)
	hooks = slices.Clone(mutating.Webhooks)
	for _, w := range validating.Webhooks {
		hooks = append(hooks, admissionv1.MutatingWebhook{
			Name: w.Name, ClientConfig: w.ClientConfig, FailurePolicy: w.FailurePolicy, TimeoutSeconds: w.TimeoutSeconds, NamespaceSelector: w.NamespaceSelector,
		})
	}
	return hooks, []map[string]string{mutating.Annotations, validating.Annotations}
}

// takeComponent parts the objects of an optional component from the rest.
func takeComponent(objects []runtime.Object, name string) (own, rest []runtime.Object) {
	for _, o := range objects {
		if o.(metav1.Object).GetLabels()["app.kubernetes.io/component"] == name {
			own = append(own, o)
		} else {
			rest = append(rest, o)
		}
	}
	return own, rest
}

// checkWiring follows the names along the path from the API server to the Pod, and from the Pod to the policy.
func checkWiring(t *testing.T, objects []runtime.Object) {
	selfSigned, objects := takeSelfSigned(objects)
	controller, objects := takeComponent(objects, "controller")
	handover, objects := takeComponent(objects, "handover")
	if len(controller) > 0 {
		checkController(t, controller, objects)
	}
	if len(handover) > 0 {
		checkHandover(t, handover, objects)
	}
	service, deployment := find[*corev1.Service](t, objects), find[*appsv1.Deployment](t, objects)
	pod := deployment.Spec.Template
	hooks, annotations := webhooks(t, objects)
	var paths []string
	for i, w := range hooks {
		paths = append(paths, *w.ClientConfig.Service.Path)
		same(t, w.Name+"'s Service", w.ClientConfig.Service.Namespace+"/"+w.ClientConfig.Service.Name, service.Namespace+"/"+service.Name)
		same(t, w.Name+"'s failure policy and timeout", fmt.Sprint(*w.FailurePolicy, *w.TimeoutSeconds), "Ignore2")
		if mutates := i < 4; mutates {
			same(t, w.Name+"'s reinvocation", *w.ReinvocationPolicy, admissionv1.IfNeededReinvocationPolicy)
			same(t, w.Name+" sees our own", selects(t, w.ObjectSelector, pod.Labels) || selects(t, w.ObjectSelector, deployment.Labels), false)
		}
	}
	served := slices.Sorted(maps.Keys(webhook.Handlers(webhook.Config{Metrics: prometheus.NewRegistry()})))
	if len(hooks) < len(served) {
		served = slices.DeleteFunc(served, func(path string) bool { return path == "/mutate-nodeclaims" })
	}
	same(t, "the paths", fmt.Sprint(slices.Sorted(slices.Values(paths))), fmt.Sprint(served))
	for _, a := range annotations {
		same(t, "the annotation for AKS", a["admissions.enforcer/disabled"], "true")
	}

	same(t, "the Service's port", fmt.Sprintln(service.Spec.Ports[0].Port, service.Spec.Ports[0].TargetPort.StrVal), fmt.Sprintln(443, pod.Spec.Containers[0].Ports[0].Name))
	same(t, "the Service selects the Pod", selects(t, &metav1.LabelSelector{MatchLabels: service.Spec.Selector}, pod.Labels), true)
	same(t, "the budget selects the Pod", selects(t, find[*policyv1.PodDisruptionBudget](t, objects).Spec.Selector, pod.Labels), true)
	same(t, "the spread selects the Pod", selects(t, pod.Spec.TopologySpreadConstraints[0].LabelSelector, pod.Labels), true)
	same(t, "the priority", pod.Spec.PriorityClassName, find[*schedulingv1.PriorityClass](t, objects).Name)
	same(t, "the namespace", deployment.Namespace, find[*corev1.Namespace](t, objects).Name)
	subject := find[*rbacv1.ClusterRoleBinding](t, objects).Subjects[0]
	same(t, "who is bound", subject.Namespace+"/"+subject.Name, deployment.Namespace+"/"+pod.Spec.ServiceAccountName)
	same(t, "what it may read", fmt.Sprint(find[*rbacv1.ClusterRole](t, objects).Rules[0].ResourceNames), "[leasetune-policy]")
	for _, cm := range all[*corev1.ConfigMap](objects) {
		same(t, "the policy", cm.Namespace+"/"+cm.Name, deployment.Namespace+"/leasetune-policy")
	}

	for _, schema := range all[*flowcontrolv1.FlowSchema](objects) {
		same(t, "the schema's level", schema.Spec.PriorityLevelConfiguration.Name, find[*flowcontrolv1.PriorityLevelConfiguration](t, objects).Name)
	}

	if len(selfSigned) > 0 {
		checkSelfSigned(t, selfSigned, objects)
		return
	}
	if len(all[*certmanagerv1.Certificate](objects)) > 0 {
		checkCertificates(t, objects)
		return
	}
	for _, w := range hooks {
		same(t, w.Name+"'s caBundle", string(w.ClientConfig.CABundle), "your CA goes here")
	}
	same(t, "what is left of cert-manager and the CA's Secret",
		len(all[*certmanagerv1.Issuer](objects))+len(all[*corev1.Secret](objects))+len(annotations[0])+len(annotations[1])-2, 0)
}

func takeSelfSigned(objects []runtime.Object) (own, rest []runtime.Object) {
	for _, o := range objects {
		if strings.Contains(o.(metav1.Object).GetName(), "-self-signed") {
			own = append(own, o)
		} else {
			rest = append(rest, o)
		}
	}
	return own, rest
}

func checkSelfSigned(t *testing.T, objects, others []runtime.Object) {
	secret, deployment := find[*corev1.Secret](t, objects), find[*appsv1.Deployment](t, others)
	pod, name := deployment.Spec.Template.Spec, find[*corev1.Service](t, others).Name
	env := map[string]string{}
	for _, variable := range pod.Containers[0].Env {
		env[variable.Name] = variable.Value
	}
	same(t, "the Secret", secret.Namespace+"/"+secret.Name, deployment.Namespace+"/"+env["SECRET_NAME"])
	same(t, "the mounted Secret", pod.Volumes[0].Secret.SecretName, secret.Name)
	same(t, "the Secret that it may write", fmt.Sprint(find[*rbacv1.Role](t, objects).Rules[0].ResourceNames), "["+secret.Name+"]")
	same(t, "the Service's name", env["SERVICE_NAME"], name)
	same(t, "the configuration's name", find[*admissionv1.ValidatingWebhookConfiguration](t, others).Name, name)
	same(t, "the configurations that it may write", fmt.Sprint(find[*rbacv1.ClusterRole](t, objects).Rules[0].ResourceNames), "["+name+"]")
	for _, subject := range slices.Concat(find[*rbacv1.RoleBinding](t, objects).Subjects, find[*rbacv1.ClusterRoleBinding](t, objects).Subjects) {
		same(t, "who is bound for the certificate", subject.Namespace+"/"+subject.Name, deployment.Namespace+"/"+pod.ServiceAccountName)
	}
	_, annotations := webhooks(t, others)
	same(t, "what is left of cert-manager", len(all[*certmanagerv1.Issuer](others))+len(annotations[0])+len(annotations[1])-2, 0)
}

// checkOwnAccount checks a component that runs the webhook's image under a ServiceAccount of its own.
func checkOwnAccount(t *testing.T, objects, others []runtime.Object) corev1.PodTemplateSpec {
	deployment, webhook := find[*appsv1.Deployment](t, objects), find[*appsv1.Deployment](t, others)
	pod := deployment.Spec.Template
	same(t, "the component's image", pod.Spec.Containers[0].Image, webhook.Spec.Template.Spec.Containers[0].Image)
	same(t, "the webhook selects the component", selects(t, webhook.Spec.Selector, pod.Labels), false)
	account := webhook.Namespace + "/" + find[*corev1.ServiceAccount](t, objects).Name
	same(t, "the component's account", deployment.Namespace+"/"+pod.Spec.ServiceAccountName, account)
	subjects := find[*rbacv1.ClusterRoleBinding](t, objects).Subjects
	for _, binding := range all[*rbacv1.RoleBinding](objects) {
		subjects = slices.Concat(subjects, binding.Subjects)
	}
	for _, subject := range subjects {
		same(t, "who is bound for the component", subject.Namespace+"/"+subject.Name, account)
	}
	return pod
}

func checkHandover(t *testing.T, objects, others []runtime.Object) {
	pod := checkOwnAccount(t, objects, others)
	same(t, "the handover's replicas", *find[*appsv1.Deployment](t, objects).Spec.Replicas, 2)
	same(t, "the handover's priority", pod.Spec.PriorityClassName, find[*schedulingv1.PriorityClass](t, others).Name)
	same(t, "the handover's spread selects it", selects(t, pod.Spec.TopologySpreadConstraints[0].LabelSelector, pod.Labels), true)
}

func checkController(t *testing.T, objects, others []runtime.Object) {
	pod, role := checkOwnAccount(t, objects, others), find[*rbacv1.ClusterRole](t, objects)
	same(t, "the controller's own election is bound", len(all[*rbacv1.RoleBinding](objects)), 1)
	same(t, "what the controller may read of the core group", fmt.Sprint(role.Rules[0].Resources, role.Rules[0].Verbs, role.Rules[1].Resources),
		"[configmaps] [get list] [endpoints namespaces pods]")
	writes := slices.ContainsFunc(role.Rules[1:], func(rule rbacv1.PolicyRule) bool {
		// Creating a review stores nothing.
		isReview := fmt.Sprint(rule.APIGroups, rule.Resources, rule.Verbs) == "[authorization.k8s.io] [subjectaccessreviews] [create]"
		return !isReview && !slices.Equal(rule.Verbs, []string{"list"}) && !slices.Equal(rule.Verbs, []string{"list", "watch"})
	})
	record, onRecord := find[*corev1.ConfigMap](t, objects), find[*rbacv1.Role](t, objects).Rules[2]
	same(t, "the record", fmt.Sprint(record.Name, record.Data), "leasetune-outagesmap[]")
	same(t, "what the controller may do to ConfigMaps of its namespace", fmt.Sprint(onRecord.ResourceNames, onRecord.Verbs), "[leasetune-outages] [get update]")
	same(t, "the controller may do more than read and review", writes, slices.Contains(pod.Spec.Containers[0].Args, "--rollout"))
}

func checkCertificates(t *testing.T, objects []runtime.Object) {
	service := find[*corev1.Service](t, objects)
	hooks, annotations := webhooks(t, objects)
	from := annotations[0]["cert-manager.io/inject-ca-from"]
	same(t, "the other configuration's CA", annotations[1]["cert-manager.io/inject-ca-from"], from)
	for _, w := range hooks {
		same(t, w.Name+"'s caBundle", string(w.ClientConfig.CABundle), "")
	}

	serving := find[*certmanagerv1.Certificate](t, objects, strings.TrimPrefix(from, service.Namespace+"/"))
	same(t, "the certificate's names", fmt.Sprint(serving.Spec.DNSNames), "["+service.Name+"."+service.Namespace+".svc]")
	same(t, "the mounted Secret", find[*appsv1.Deployment](t, objects).Spec.Template.Spec.Volumes[0].Secret.SecretName, serving.Spec.SecretName)
	issuer := find[*certmanagerv1.Issuer](t, objects, serving.Spec.IssuerRef.Name)
	ca := find[*certmanagerv1.Certificate](t, objects, issuer.Name)
	same(t, "the issuer's Secret", issuer.Spec.CA.SecretName, ca.Spec.SecretName)
	same(t, "the CA signs itself", ca.Spec.IsCA && find[*certmanagerv1.Issuer](t, objects, ca.Spec.IssuerRef.Name).Spec.SelfSigned != nil, true)
	same(t, "the CA's key", ca.Spec.PrivateKey.RotationPolicy, certmanagerv1.RotationPolicyNever)
	const day = 24 * time.Hour
	same(t, "their lives", [3]time.Duration{ca.Spec.Duration.Duration, serving.Spec.Duration.Duration, serving.Spec.RenewBefore.Duration},
		[3]time.Duration{3650 * day, 30 * day, 10 * day})
}

func TestEveryOverlayIsWiredUp(t *testing.T) {
	t.Run("default", func(t *testing.T) { checkWiring(t, build(t, deploy+"/default")) })
	components, err := os.ReadDir(deploy + "/components")
	check(t, err)
	for _, component := range components {
		t.Run(component.Name(), func(t *testing.T) { checkWiring(t, build(t, filepath.Join(deploy, "examples", component.Name()))) })
	}
	const (
		others = "deploy/components/host-network, deploy/components/without-kube-system, deploy/components/monitoring, deploy/components/lease-priority, " +
			"deploy/components/controller-evict, deploy/components/handover, deploy/components/karpenter, deploy/components/labelled-only"
		policy = "configMapGenerator: [{name: leasetune-policy, literals: [preset=fast], options: {disableNameSuffixHash: true}}]\n"
	)
	for name, kustomization := range map[string]string{
		"a namespace alone": "namespace: a\nresources: [deploy/default]\ntransformers: [deploy/components/renamed]",
		"all with cert-manager": policy + "namespace: a\nnamePrefix: b-\nnameSuffix: -c\nresources: [deploy/default]\n" +
			"components: [" + others + "]\ntransformers: [deploy/components/renamed]",
		"all self-signed": policy + "namespace: a\nnamePrefix: b-\nnameSuffix: -c\nresources: [deploy/default]\n" +
			"components: [deploy/components/self-signed, " + others + "]\ntransformers: [deploy/components/renamed/self-signed]",
		"all without": policy + "namespace: a\nnamePrefix: b-\nresources: [deploy/default, deploy/examples/own-certificate/ca.yaml]\n" +
			"components: [deploy/components/own-certificate, " + others + "]\ntransformers: [deploy/components/renamed/policy]",
	} {
		t.Run(name, func(t *testing.T) { checkWiring(t, overlay(t, kustomization)) })
	}
}

func TestTheDefaultIsAvailableAndConfined(t *testing.T) {
	objects := build(t, deploy+"/default")
	deployment := find[*appsv1.Deployment](t, objects)
	container := deployment.Spec.Template.Spec.Containers[0]
	same(t, "replicas", *deployment.Spec.Replicas, 2)
	same(t, "the budget", find[*policyv1.PodDisruptionBudget](t, objects).Spec.MaxUnavailable.IntValue(), 1)
	same(t, "the Pod Security level", find[*corev1.Namespace](t, objects).Labels["pod-security.kubernetes.io/enforce"], "restricted")
	same(t, "a read-only root", *container.SecurityContext.ReadOnlyRootFilesystem, true)
	same(t, "the port", container.Ports[0].ContainerPort, 10250)
	same(t, "requests and limits", len(container.Resources.Requests)+len(container.Resources.Limits), 4)
	same(t, "policies", len(all[*corev1.ConfigMap](objects)), 0)
}

func TestTheHostsNetworkMovesEveryPort(t *testing.T) {
	container := find[*appsv1.Deployment](t, build(t, deploy+"/examples/host-network")).Spec.Template.Spec.Containers[0]
	usual := find[*appsv1.Deployment](t, build(t, deploy+"/default")).Spec.Template.Spec.Containers[0].Ports
	for i, flag := range []string{"webhook", "metrics", "health-probe"} {
		port := container.Ports[i]
		if port.Name != usual[i].Name || port.ContainerPort == usual[i].ContainerPort ||
			!slices.Contains(container.Args, fmt.Sprintf("--%s-bind-address=:%d", flag, port.ContainerPort)) {
			t.Errorf("the port %v does not fit %q", port, container.Args)
		}
	}
}

func TestWithoutKubeSystem(t *testing.T) {
	hooks, _ := webhooks(t, build(t, deploy+"/examples/without-kube-system"))
	usual, _ := webhooks(t, build(t, deploy+"/default"))
	for i, w := range hooks {
		for _, inject := range []string{"enabled", ""} {
			in := func(name string) labels.Set {
				return labels.Set{corev1.LabelMetadataName: name, "leasetune.io/inject": inject}
			}
			same(t, w.Name+" sees kube-system", selects(t, w.NamespaceSelector, in("kube-system")), false)
			same(t, w.Name+" sees another", selects(t, w.NamespaceSelector, in("team")), selects(t, usual[i].NamespaceSelector, in("team")))
		}
	}
}

func TestLabelledOnlyAndWithoutKubeSystemCombineInEitherOrder(t *testing.T) {
	const labelled, without = "deploy/components/labelled-only", "deploy/components/without-kube-system"
	for _, components := range []string{labelled + ", " + without, without + ", " + labelled} {
		hooks, _ := webhooks(t, overlay(t, "resources: [deploy/default]\ncomponents: ["+components+"]"))
		called := func(namespace, inject string) (names string) {
			for _, w := range hooks[:3] {
				if len(w.Rules) > 0 && selects(t, w.NamespaceSelector, labels.Set{corev1.LabelMetadataName: namespace, "leasetune.io/inject": inject}) {
					names += w.Name + " "
				}
			}
			return names
		}
		same(t, "who is called in a labelled namespace", called("team", "enabled"), "namespace-pods.leasetune.io workloads.leasetune.io ")
		same(t, "who is called elsewhere", called("team", "")+called("kube-system", "enabled"), "")
	}
}

func TestEachPodMeetsOneWebhookAtMost(t *testing.T) {
	const everywhere, without = "deploy/components/all-namespaces", "deploy/components/without-kube-system"
	const annotatedOnly, labelled, unlabelled = "pods.leasetune.io", "namespace-pods.leasetune.io", "unlabelled-pods.leasetune.io"
	for components, want := range map[string][4]string{
		"":                          {annotatedOnly, labelled, annotatedOnly, annotatedOnly},
		everywhere:                  {unlabelled, labelled, annotatedOnly, unlabelled},
		everywhere + ", " + without: {unlabelled, labelled, annotatedOnly, ""},
		without + ", " + everywhere: {unlabelled, labelled, annotatedOnly, ""},
	} {
		hooks, _ := webhooks(t, overlay(t, "resources: [deploy/default]\ncomponents: ["+components+"]"))
		var got [4]string
		for i, namespace := range []labels.Set{{}, {"leasetune.io/inject": "enabled"}, {"leasetune.io/inject": "disabled"}, {corev1.LabelMetadataName: "kube-system"}} {
			for _, w := range hooks {
				if len(w.Rules) > 0 && w.Rules[0].Resources[0] == "pods" && selects(t, w.NamespaceSelector, namespace) {
					got[i] += w.Name
				}
			}
		}
		same(t, "who is called with ["+components+"]", got, want)
	}
}

func TestThePodMonitorFindsTheMetrics(t *testing.T) {
	objects := build(t, deploy+"/examples/monitoring")
	monitor, deployment := find[*monitoringv1.PodMonitor](t, objects), find[*appsv1.Deployment](t, objects)
	same(t, "its namespace", monitor.Namespace, deployment.Namespace)
	same(t, "it selects the Pod", selects(t, &monitor.Spec.Selector, deployment.Spec.Template.Labels), true)
	same(t, "its port", *monitor.Spec.PodMetricsEndpoints[0].Port, deployment.Spec.Template.Spec.Containers[0].Ports[1].Name)
}
