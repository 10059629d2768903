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
func (env *environment) writesGoThrough(t *testing.T, annotatedPod string) {
	t.Helper()
	plain, labelled := env.newNamespace(t, nil), env.newNamespace(t, optedIn)
	check(t, is(env.createPod(t, plain, newPod(attacherImage, stringMap{profileKey: "default"})), annotatedPod))
	check(t, is(env.createPod(t, labelled, newPod(attacherImage, nil)), "untouched"))
	env.kubectl(t, workloadYAML("Deployment", attacherImage, "{leasetune.io/profile: fast}", "null"), "create", "-n", plain, "-f", "-")
	env.applyPolicy(t, plain, stringMap{"preset": "fast"})
}

func TestEverythingIsAdmittedWhileTheWebhookIsDown(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.whileDown(t, func() { env.writesGoThrough(t, "untouched") })
}

type panicking struct{}

func (panicking) View(string) policy.View { panic("a bug") }

// The binary has no switch that makes it panic, so its handlers run here, at its address, over policies that do.
func TestEverythingIsAdmittedWhileTheWebhookPanics(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	host, digits, err := net.SplitHostPort(env.hook.Address)
	check(t, err)
	port, err := strconv.Atoi(digits)
	check(t, err)
	server := webhookserver.NewServer(webhookserver.Options{Host: host, Port: port, CertDir: env.hook.CertDir})
	for path, handler := range webhook.Handlers(webhook.Config{
		Policies: panicking{}, PolicyNamespace: cluster.Namespace, Events: &record.FakeRecorder{}, Metrics: prometheus.NewRegistry(),
	}) {
		server.Register(path, handler)
	}
	env.whileDown(t, func() {
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- server.Start(ctx) }()
		defer func() {
			stop()
			check(t, <-stopped)
		}()
		env.newPodsGet(t, "default", "default", "skipped: InternalError")
		env.writesGoThrough(t, "skipped: InternalError")
	})
}

func TestTheWebhookIsNotReadyUntilItHasReadThePolicies(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	binding, err := env.Client.RbacV1().ClusterRoleBindings().Get(t.Context(), "leasetune", metav1.GetOptions{})
	check(t, err)
	env.whileDown(t, func() {
		env.kubectl(t, "", "delete", "clusterrolebinding", binding.Name)
		defer func() {
			binding.ResourceVersion = ""
			check(t, errorOf(env.Client.RbacV1().ClusterRoleBindings().Create(t.Context(), binding, metav1.CreateOptions{})))
		}()
		eventually(t, func() error {
			if _, err := env.Kubectl(t.Context(), "", "--kubeconfig", env.hook.Kubeconfig, "auth", "can-i", "list", "configmaps/leasetune-policy"); err == nil {
				return errors.New("the ServiceAccount may still list policies")
			}
			return nil
		})

		check(t, env.hook.Launch())
		defer func() { check(t, env.hook.Stop()) }()
		env.newPodsGet(t, "default", "default", "skipped: PolicyNotSynced")
		check(t, env.hook.Probe(t.Context(), "/healthz"))
		if err := env.hook.Probe(t.Context(), "/readyz"); err == nil || !strings.Contains(err.Error(), "[-]policies failed") {
			t.Errorf("/readyz: %v", err)
		}
	})
}

func TestTheWebhookServesOnAfterSIGTERM(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	env.whileDown(t, func() {
		check(t, env.hook.Start(t.Context(), "--shutdown-delay=1h"))
		defer env.hook.Kill()
		env.hook.Terminate()
		eventually(t, func() error {
			if !strings.Contains(env.hook.Log(), "Serving on before shutdown") {
				return errors.New("the signal has not arrived")
			}
			return nil
		})
		for range 20 {
			check(t, is(env.createPod(t, "default", newPod(attacherImage, stringMap{profileKey: "fast"}), metav1.DryRunAll), "6s/4s/1s from built-in"))
		}
		if status, closes := env.post(t, strings.NewReader(emptyReview)); status != http.StatusOK || !closes {
			t.Errorf("an answer has the status %d; that it closes its connection is %v", status, closes)
		}
	})
}
