package integration

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	webhookserver "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/webhook"
)

// writesGoThrough creates what every webhook would see, and expects an annotated Pod to be as described.
func writesGoThrough(t *testing.T, annotatedPod string) {
	t.Helper()
	plain, labelled := newNamespace(t, nil), newNamespace(t, optedIn)
	check(t, is(createPod(t, plain, newPod(attacherImage, stringMap{profileKey: "default"})), annotatedPod))
	check(t, is(createPod(t, labelled, newPod(attacherImage, nil)), "untouched"))
	kubectl(t, workloadYAML("Deployment", attacherImage, "{leasetune.io/profile: fast}", "null"), "create", "-n", plain, "-f", "-")
	applyPolicy(t, plain, stringMap{"preset": "fast"})
}

func TestEverythingIsAdmittedWhileTheWebhookIsDown(t *testing.T) {
	whileDown(t, func() { writesGoThrough(t, "untouched") })
}

type panicking struct{}

func (panicking) View(string) policy.View { panic("a bug") }

// The binary has no switch that makes it panic, so its handlers run here, at its address, over policies that do.
func TestEverythingIsAdmittedWhileTheWebhookPanics(t *testing.T) {
	host, digits, err := net.SplitHostPort(hook.Address)
	check(t, err)
	port, err := strconv.Atoi(digits)
	check(t, err)
	server := webhookserver.NewServer(webhookserver.Options{Host: host, Port: port, CertDir: hook.CertDir})
	for path, handler := range webhook.Handlers(webhook.Config{
		Policies: panicking{}, PolicyNamespace: cluster.Namespace, Events: &record.FakeRecorder{}, Metrics: prometheus.NewRegistry(),
	}) {
		server.Register(path, handler)
	}
	whileDown(t, func() {
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- server.Start(ctx) }()
		defer func() {
			stop()
			check(t, <-stopped)
		}()
		newPodsGet(t, "default", "default", "skipped: InternalError")
		writesGoThrough(t, "skipped: InternalError")
	})
}

func TestTheWebhookIsNotReadyUntilItHasReadThePolicies(t *testing.T) {
	binding, err := control.Client.RbacV1().ClusterRoleBindings().Get(t.Context(), "leasetune", metav1.GetOptions{})
	check(t, err)
	whileDown(t, func() {
		kubectl(t, "", "delete", "clusterrolebinding", binding.Name)
		defer func() {
			binding.ResourceVersion = ""
			check(t, errorOf(control.Client.RbacV1().ClusterRoleBindings().Create(t.Context(), binding, metav1.CreateOptions{})))
		}()
		eventually(t, func() error {
			if _, err := control.Kubectl(t.Context(), "", "--kubeconfig", hook.Kubeconfig, "auth", "can-i", "list", "configmaps/leasetune-policy"); err == nil {
				return errors.New("the ServiceAccount may still list policies")
			}
			return nil
		})

		check(t, hook.Launch())
		defer func() { check(t, hook.Stop()) }()
		newPodsGet(t, "default", "default", "skipped: PolicyNotSynced")
		check(t, hook.Probe(t.Context(), "/healthz"))
		if err := hook.Probe(t.Context(), "/readyz"); err == nil || !strings.Contains(err.Error(), "[-]policies failed") {
			t.Errorf("/readyz: %v", err)
		}
	})
}

func TestTheWebhookServesOnAfterSIGTERM(t *testing.T) {
	whileDown(t, func() {
		check(t, hook.Start(t.Context(), "--shutdown-delay=1h"))
		defer hook.Kill()
		hook.Terminate()
		eventually(t, func() error {
			if !strings.Contains(hook.Log(), "Serving on before shutdown") {
				return errors.New("the signal has not arrived")
			}
			return nil
		})
		for range 20 {
			check(t, is(createPod(t, "default", newPod(attacherImage, stringMap{profileKey: "fast"}), metav1.DryRunAll), "6s/4s/1s from built-in"))
		}
		if status, closes := post(t, strings.NewReader(emptyReview)); status != http.StatusOK || !closes {
			t.Errorf("an answer has the status %d; that it closes its connection is %v", status, closes)
		}
	})
}
