package node

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/manual"
)

// clusterScoped lists every object that belongs to no namespace, apart from those that come and go with Services.
const clusterScoped = `kubectl get -o name "$(kubectl api-resources --namespaced=false --verbs=list -o name |
	grep -v -e componentstatuses -e ipaddresses | paste -sd,)"`

// The steps build on each other, as a user's would.
func TestTheDefaultInstall(t *testing.T) {
	before := sh(t, clusterScoped)
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{name: "one apply installs it", run: install},
		{name: "a real kube-scheduler holds its Lease for the policy's duration", run: scheduler},
		{name: "a rolling restart misses no Pod", run: restart},
		{name: "a renewal misses no Pod", run: renew},
		{name: "it stays within its limits under a burst of large Pods", run: burst},
		{name: "with both replicas gone every Pod is admitted, and it comes back", run: outage},
		{name: "applying it again changes nothing", run: reapply},
		{name: "make deploy upgrades it, and misses no Pod", run: upgrade},
		{name: "the documented uninstall leaves nothing", run: func(t *testing.T) { uninstall(t, before) }},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func install(t *testing.T) {
	sh(t, "kubectl apply -k deploy/default --warnings-as-errors")
	sh(t, "leasetune doctor --wait")
	settled(t, 2)
	newPodsGet(t, "75s")
	// images.sh gives `make image` this version.
	if got := sh(t, "kubectl exec deployment/leasetune -n leasetune-system -- /leasetune version"); !strings.HasPrefix(got, "leasetune v0.98.7 go") {
		t.Errorf("the image's version is %q", got)
	}
	if got := sh(t, manual.Find(t, "docs/troubleshooting.md", "kubectl run probe")); !strings.Contains(got, "lease-duration=75s") {
		t.Errorf("the manual's probe prints %s", got)
	}
	sh(t, `kubectl apply -f deploy/policy.yaml
		kubectl patch configmap leasetune-policy -n leasetune-system -p '{"data":{"survive":"75s"}}'`)
	newPodsGet(t, "90s")
}

func scheduler(t *testing.T) {
	sh(t, `kubectl create clusterrolebinding e2e-scheduler --clusterrole=cluster-admin --serviceaccount=default:default
		kubectl create deployment scheduler --image=localhost/kube-scheduler:v1.34.3 --replicas=0 -- kube-scheduler --secure-port=0
		kubectl annotate deployment scheduler leasetune.io/profile=default
		kubectl scale deployment scheduler --replicas=1`)
	eventually(t, func() error {
		lease, err := client.CoordinationV1().Leases("kube-system").Get(t.Context(), "kube-scheduler", metav1.GetOptions{})
		if err == nil && (*lease.Spec.LeaseDurationSeconds != 130 || !strings.HasPrefix(*lease.Spec.HolderIdentity, "scheduler-")) {
			t.Fatalf("the Lease is %v", lease.Spec)
		}
		return err
	})
	sh(t, "kubectl scale deployment scheduler --replicas=0; kubectl delete clusterrolebinding e2e-scheduler")
}

func restart(t *testing.T) {
	old := replicas(t)
	missesNoPod(t, func() {
		sh(t, "kubectl rollout restart deployment leasetune -n leasetune-system")
		settled(t, 2, old...)
	})
}

func caBundle(t *testing.T) []byte {
	t.Helper()
	configuration, err := client.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(t.Context(), "leasetune", metav1.GetOptions{})
	check(t, err)
	return configuration.Webhooks[0].ClientConfig.CABundle
}

// servedCertificate shakes hands with a replica as the API server would.
func servedCertificate(t *testing.T, pod corev1.Pod, caBundle []byte) string {
	t.Helper()
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "leasetune.leasetune-system.svc"}}
	dialer.Config.RootCAs.AppendCertsFromPEM(caBundle)
	conn, err := dialer.DialContext(t.Context(), "tcp", net.JoinHostPort(pod.Status.PodIP, "10250"))
	check(t, err)
	defer func() { _ = conn.Close() }()
	return string(conn.(*tls.Conn).ConnectionState().PeerCertificates[0].Raw)
}

func renew(t *testing.T) {
	// This is what cmctl renew does.
	renewWith(t, `kubectl patch certificate leasetune -n leasetune-system --subresource=status --type=json \
		-p '[{"op":"add","path":"/status/conditions/-","value":{"type":"Issuing","status":"True","reason":"ManuallyTriggered","lastTransitionTime":"'$(date -u +%FT%TZ)'"}}]'`)
}

func renewWith(t *testing.T, command string) {
	pods, bundle := replicas(t), caBundle(t)
	old := servedCertificate(t, pods[0], bundle)
	missesNoPod(t, func() {
		sh(t, command)
		for _, pod := range pods {
			eventually(t, func() error {
				if servedCertificate(t, pod, bundle) == old {
					return fmt.Errorf("%s serves the old certificate", pod.Name)
				}
				return nil
			})
		}
	})
	if string(caBundle(t)) != string(bundle) {
		t.Error("the caBundle has changed")
	}
	settled(t, 2)
}

func outage(t *testing.T) {
	old := replicas(t)
	// The label would send the webhook's own Pods to it. The cordon holds them back while others are created.
	sh(t, `kubectl label namespace leasetune-system leasetune.io/inject=enabled
		kubectl cordon node
		kubectl delete pods --all -n leasetune-system`)
	for range 20 {
		if lease, err := leaseOfNewPod(t.Context(), metav1.DryRunAll); err != nil || lease != "" {
			t.Fatalf("got the lease %q, %v", lease, err)
		}
	}
	sh(t, "kubectl uncordon node")
	settled(t, 2, old...)
	newPodsGet(t, "90s")

	failures := sh(t, "kubectl get --raw /metrics | grep ^apiserver_admission_webhook_fail_open_count")
	if !strings.Contains(failures, `name="pods.leasetune.io"`) || strings.Contains(failures, "namespace-pods") {
		t.Errorf("only the annotated Pods should have tried the webhook:\n%s", failures)
	}
	sh(t, "kubectl label namespace leasetune-system leasetune.io/inject-")
}

func reapply(t *testing.T) {
	const state = `kubectl get -k deploy/default -o jsonpath='{range .items[*]}{.kind} {.metadata.uid} {.metadata.labels} {.spec}{.webhooks}{.rules}{"\n"}{end}'
		kubectl get configmap leasetune-policy -n leasetune-system -o yaml`
	before := sh(t, state)
	for _, command := range []string{"diff", "apply", "apply --server-side"} {
		sh(t, "kubectl "+command+" -k deploy/default")
		if after := sh(t, state); after != before {
			t.Errorf("after kubectl %s:\n%s\nbefore:\n%s", command, after, before)
		}
	}
	newPodsGet(t, "90s")
}

func upgrade(t *testing.T) {
	const tree = "git -c safe.directory='*' status --porcelain 2>&1 || true"
	old, before := replicas(t), sh(t, tree)
	missesNoPod(t, func() {
		sh(t, "make deploy IMG=registry.example/leasetune:v2")
		if image := settled(t, 2, old...)[0].Spec.Containers[0].Image; image != "registry.example/leasetune:v2" {
			t.Errorf("it runs %s", image)
		}
	})
	if after := sh(t, tree); after != before {
		t.Errorf("the work tree has changed:\n%s", after)
	}
}

func uninstall(t *testing.T, before string) {
	sh(t, "kubectl annotate deployment scheduler leasetune.io/profile-")
	if left := sh(t, "kubectl get deployment scheduler -o jsonpath='{.spec.template.metadata.annotations}'"); left != "" {
		t.Errorf("the template keeps %s", left)
	}
	sh(t, manual.Find(t, "docs/install.md", "kubectl delete mutatingwebhookconfigurations"))
	newPodsGet(t, "")
	if after := sh(t, clusterScoped); after != before {
		t.Errorf("the cluster has:\n%s\nand had:\n%s", after, before)
	}
}
